/* Compares 64 bytes at a time and turns the matches into positions, as simdjson's first stage does
 * (Langdale and Lemire, 2019). */
#include "csv/marks.h"

#include <string.h>

#include "runtime/simd.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef WB_VECTOR(char) vector;

/* A bit for each lane of a comparison's result. */
WB_INLINE uint64_t lane_bits(vector matches) {
#if WB_VECTOR_BYTES == 64 && defined(__AVX512BW__)
    return _mm512_movepi8_mask((__m512i)matches);
#elif WB_VECTOR_BYTES == 32 && defined(__AVX2__)
    return (uint32_t)_mm256_movemask_epi8((__m256i)matches);
#elif WB_VECTOR_BYTES == 16 && defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
    /* The multiplication gathers one bit of each of eight bytes into the top byte. */
    uint64_t words[WB_VECTOR_BYTES / 8];
    memcpy(words, &matches, sizeof words);
    uint64_t bits = 0;
    for (int word = 0; word < WB_VECTOR_BYTES / 8; word++) {
        bits |= (words[word] & 0x0101010101010101u) * 0x0102040810204080u >> 56 << 8 * word;
    }
    return bits;
#endif
}

static int64_t find(const char *text, int64_t size, char delimiter, uint32_t *marks) {
    char twin = delimiter == ' ' ? '\t' : delimiter;
    int64_t count = 0;
    for (int64_t base = 0; base < size; base += 64) {
        uint64_t bits = 0;
        for (int at = 0; at < 64; at += WB_VECTOR_BYTES) {
            vector next = *(const vector *)(text + base + at);
            vector matches = (vector)((next == delimiter) | (next == twin) | (next == '"') |
                                      (next == '\n') | (next == '\r'));
            bits |= lane_bits(matches) << at;
        }
        if (size - base < 64) {
            bits &= ((uint64_t)1 << (size - base)) - 1;
        }
        /* Writing four at a time, needed or not, saves most of the mispredicted branches. */
        uint32_t *next = marks + count;
        count += __builtin_popcountll(bits);
        for (; bits; next += 4) {
            for (int step = 0; step < 4; step++) {
                next[step] = (uint32_t)base + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
                bits &= bits - 1;
            }
        }
    }
    return count;
}

const wb_mark_loops WB_VARIANT(wb_marks) = {find};
