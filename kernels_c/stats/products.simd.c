#include "stats/products.h"

#include <math.h>

#include "runtime/memory.h"
#include "runtime/simd.h"

typedef WB_VECTOR(double) vector;
typedef WB_VECTOR(int64_t) mask;

enum {
    LANES = WB_LANES(double),
    /* Twelve sums and four operands fill sixteen registers. */
    BLOCK_A = 4,
    BLOCK_B = 3,
};

#define SELECT(condition, yes, no)                                                                 \
    ((vector)(((mask)(condition) & (mask)(yes)) | (~(mask)(condition) & (mask)(no))))

static void survey(const double *values, int64_t count, wb_survey *out) {
    const vector zeros = {0};
    mask counts = {0};
    vector sums = zeros;
    vector lows = zeros + out->low;
    vector highs = zeros + out->high;
    for (int64_t index = 0; index < count; index += LANES) {
        vector next = zeros + NAN;
        if (index + LANES <= count) {
            next = *(const vector *)(values + index);
        } else {
            for (int64_t lane = 0; lane < count - index; lane++) {
                next[lane] = values[index + lane];
            }
        }
        /* Infinity minus itself is NaN, which then fails every comparison. */
        next += next - next;
        mask finite = (mask)(next == next);
        counts -= finite;
        sums += SELECT(finite, next, zeros);
        lows = SELECT(next < lows, next, lows);
        highs = SELECT(next > highs, next, highs);
    }
    for (int lane = 0; lane < LANES; lane++) {
        out->count += (double)counts[lane];
        out->sum += sums[lane];
        out->low = lows[lane] < out->low ? lows[lane] : out->low;
        out->high = highs[lane] > out->high ? highs[lane] : out->high;
    }
}

static void center(const double *values, int64_t count, double scale, double shift, bool gaps,
                   double *restrict out, double *restrict squares) {
    /* A tile reads more columns at once than the processor follows by itself. */
    for (int64_t index = 0; index < count; index += 8) {
        __builtin_prefetch((const void *)((uintptr_t)(values + index) + (size_t)count * 8), 0, 2);
    }
    for (int64_t index = 0; index < count; index++) {
        double centered = values[index] * scale - shift;
        centered = !gaps || centered - centered == 0 ? centered : 0;
        out[index] = centered;
        squares[index] = centered * centered;
    }
}

/* Lines past the last repeat it, which keeps branches out of the loop. */
WB_INLINE void add_block(wb_lines a, wb_lines b, int b_lines, int64_t length, double *out,
                         int64_t out_stride) {
    const vector *as[BLOCK_A];
    const vector *bs[BLOCK_B];
    vector sums[BLOCK_A][BLOCK_B] = {0};
    for (int i = 0; i < BLOCK_A; i++) {
        as[i] = (const vector *)(a.values + wb_min(i, a.count - 1) * a.stride);
    }
    for (int j = 0; j < b_lines; j++) {
        bs[j] = (const vector *)(b.values + wb_min(j, b.count - 1) * b.stride);
    }
    for (int64_t step = 0; step < length / LANES; step++) {
        for (int i = 0; i < BLOCK_A; i++) {
            for (int j = 0; j < b_lines; j++) {
                sums[i][j] += as[i][step] * bs[j][step];
            }
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_A; i++) {
#pragma GCC unroll 3
        for (int j = 0; j < b_lines; j++) {
            vector lanes = sums[i][j];
            double total = 0;
            for (int lane = 0; lane < LANES; lane++) {
                total += lanes[lane];
            }
            if (i < a.count && j < b.count) {
                out[i * out_stride + j] += total;
            }
        }
    }
}

static void add_dots(wb_lines a, wb_lines b, int64_t length, bool lower, double *out,
                     int64_t out_stride) {
    for (int64_t i = 0; i < a.count; i += BLOCK_A) {
        wb_lines a_block = {a.values + i * a.stride, a.count - i, a.stride};
        int64_t end = lower ? wb_min(b.count, i + BLOCK_A) : b.count;
        for (int64_t j = 0; j < end; j += BLOCK_B) {
            wb_lines b_block = {b.values + j * b.stride, end - j, b.stride};
            double *corner = out + i * out_stride + j;
            if (b_block.count == 1) {
                add_block(a_block, b_block, 1, length, corner, out_stride);
            } else {
                add_block(a_block, b_block, BLOCK_B, length, corner, out_stride);
            }
        }
    }
}

const wb_product_loops WB_VARIANT(wb_products) = {survey, center, add_dots};
