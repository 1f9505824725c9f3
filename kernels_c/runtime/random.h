/* Counter-based random numbers: a value depends only on its key and position, so any thread can
 * compute any of them. The mixing function is SplitMix64's (Steele, Lea and Flood, 2014). */
#pragma once

#include <stdint.h>

static inline uint64_t wb_random_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return bits ^ (bits >> 31);
}

static inline uint64_t wb_random_bits(uint64_t key, uint64_t counter) {
    return wb_random_mix(key + (counter + 1) * 0x9E3779B97F4A7C15u);
}

/* The key of one of a seed's independent streams. */
static inline uint64_t wb_random_key(uint64_t seed, uint64_t stream) {
    return wb_random_bits(wb_random_mix(seed), stream);
}

/* In [0, 1). */
static inline double wb_random_uniform(uint64_t key, uint64_t counter) {
    return (double)(wb_random_bits(key, counter) >> 11) * 0x1p-53;
}

/* Writes 0 to `count - 1` in random order, by the inside-out Fisher-Yates shuffle. */
static inline void wb_random_order(uint64_t key, int64_t count, int64_t *order) {
    for (int64_t index = 0; index < count; index++) {
        __uint128_t scaled = (__uint128_t)wb_random_bits(key, (uint64_t)index) * (index + 1);
        int64_t other = (int64_t)(scaled >> 64);
        order[index] = index;
        order[index] = order[other];
        order[other] = index;
    }
}
