#include "crossfilter/sweep.h"

#include "runtime/simd.h"

typedef WB_VECTOR(uint8_t) bytes;
typedef WB_VECTOR(uint16_t) pairs;

/* A counter and a constant for each, and the rows themselves, fill 16 registers. */
enum {
    BINS_AT_ONCE = 7
};

WB_INLINE uint32_t total(bytes counters) {
    pairs sums = ((pairs)counters & 0xFF) + ((pairs)counters >> 8);
    uint16_t sum = 0;
    for (int lane = 0; lane < WB_LANES(uint16_t); lane++) {
        sum += sums[lane];
    }
    return sum;
}

/* It stops once every row is accounted for, which spares it the last bins: they are often empty. */
static void count_bins(const uint8_t *bins, const uint8_t *left_out, int64_t count,
                       int64_t selected, int64_t bin_count, uint32_t *rows) {
    for (int64_t first = 0; first < bin_count && selected > 0; first += BINS_AT_ONCE) {
        bytes counters[BINS_AT_ONCE] = {0};
        for (int64_t at = 0; at < count; at += WB_VECTOR_BYTES) {
            bytes next = *(const bytes *)(bins + at) | *(const bytes *)(left_out + at);
            for (int step = 0; step < BINS_AT_ONCE; step++) {
                /* A lane that matches is all ones, which is minus one. */
                counters[step] -= (bytes)(next == (uint8_t)(first + step));
            }
        }
        for (int step = 0; step < BINS_AT_ONCE; step++) {
            if (first + step < bin_count) {
                uint32_t found = total(counters[step]);
                rows[first + step] += found;
                selected -= found;
            }
        }
    }
}

const wb_sweep_loops WB_VARIANT(wb_sweep) = {WB_VECTOR_BYTES, count_bins};
