/* Widening one block of weights into registers. For `*.simd.c` files only. */
#pragma once

#include <string.h>

#include "quant/weights.h"
#include "runtime/simd.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

typedef WB_VECTOR(float) vector;
typedef WB_VECTOR(int32_t) integers;
typedef WB_VECTOR(uint32_t) bits;

enum {
    LANES = WB_LANES(float),
    BLOCK_VECTORS = WB_QUANT_BLOCK / LANES,
};

/* The weights are `scale` times the `values`. */
typedef struct block {
    union {
        vector vectors[BLOCK_VECTORS];
        float values[WB_QUANT_BLOCK];
    };
    float scale;
} block;

/* A block's items, each in 32 bits. */
typedef union extended {
    integers signed_vectors[BLOCK_VECTORS];
    bits vectors[BLOCK_VECTORS];
    int32_t items[WB_QUANT_BLOCK];
} extended;

/* On x86 a register takes one instruction, which compilers do not find from the plain loop. */
WB_INLINE extended extend(const void *items, bool are_bytes) {
    extended wide;
#if WB_VECTOR_BYTES == 64 && defined(__AVX512F__)
    for (int part = 0; part < BLOCK_VECTORS; part++) {
        wide.vectors[part] =
            (bits)(are_bytes
                       ? _mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)items + part))
                       : _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)items + part)));
    }
#elif WB_VECTOR_BYTES == 32 && defined(__AVX2__)
    for (int part = 0; part < BLOCK_VECTORS; part++) {
        wide.vectors[part] =
            (bits)(are_bytes
                       ? _mm256_cvtepi8_epi32(_mm_loadu_si64((const int8_t *)items + part * LANES))
                       : _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)items + part)));
    }
#else
    for (int item = 0; item < WB_QUANT_BLOCK; item++) {
        wide.items[item] =
            are_bytes ? ((const int8_t *)items)[item] : ((const uint16_t *)items)[item];
    }
#endif
    return wide;
}

/* Moves the exponent to float32's bias, and on to the top for infinity and NaN. A subnormal is
 * given a leading one, which a subtraction then takes away. */
WB_INLINE vector from_float16(bits halves) {
    const uint32_t rebias = (127 - 15) << 23;
    bits exponent = halves & 0x7C00;
    bits is_subnormal = (bits)(exponent == 0);
    bits magnitude = ((halves & 0x7FFF) << 13) + rebias;
    magnitude += ((bits)(exponent == 0x7C00) & rebias) + (is_subnormal & (1 << 23));
    vector leading_one = (vector)(is_subnormal & (rebias + (1 << 23)));
    return (vector)((bits)((vector)magnitude - leading_one) | (halves & 0x8000) << 16);
}

WB_INLINE void widen_block(wb_format format, const void *items, vector *out) {
    if (format == WB_FORMAT_FLOAT32) {
        for (int part = 0; part < BLOCK_VECTORS; part++) {
            out[part] = ((const vector *)items)[part];
        }
        return;
    }
    extended wide = format == WB_FORMAT_INT8 ? extend(items, true) : extend(items, false);
#pragma GCC unroll 8
    for (int part = 0; part < BLOCK_VECTORS; part++) {
        if (format == WB_FORMAT_INT8) {
            out[part] = __builtin_convertvector(wide.signed_vectors[part], vector);
        } else if (format == WB_FORMAT_BFLOAT16) {
            out[part] = (vector)(wide.vectors[part] << 16);
        } else {
            out[part] = from_float16(wide.vectors[part]);
        }
    }
}

/* Block `index` of the first row, which has `count` weights. The rest of it is zeros. */
WB_INLINE block load_block(wb_weight_rows row, int64_t index, int64_t count) {
    int64_t size = wb_format_size(row.format);
    const void *items = (const char *)row.items + index * WB_QUANT_BLOCK * size;
    union {
        float singles[WB_QUANT_BLOCK];
        uint16_t halves[WB_QUANT_BLOCK];
    } padded;
    if (count < WB_QUANT_BLOCK) {
        memset(&padded, 0, sizeof padded);
        items = memcpy(&padded, items, (size_t)(count * size));
    }
    block loaded;
    widen_block(row.format, items, loaded.vectors);
    loaded.scale = row.format == WB_FORMAT_INT8 ? row.scales[index] : 1;
    return loaded;
}

/* Runs `statement` in a copy compiled for the one format that `rows` has. */
#define FOR_FORMAT_OF(rows, statement)                                                             \
    switch ((rows).format) {                                                                       \
    case WB_FORMAT_INT8:                                                                           \
        statement;                                                                                 \
        break;                                                                                     \
    case WB_FORMAT_BFLOAT16:                                                                       \
        statement;                                                                                 \
        break;                                                                                     \
    case WB_FORMAT_FLOAT16:                                                                        \
        statement;                                                                                 \
        break;                                                                                     \
    default:                                                                                       \
        (rows).format = WB_FORMAT_FLOAT32;                                                         \
        statement;                                                                                 \
    }
