#include "csv/short_numbers.h"

#include "runtime/simd.h"

#define EACH_BYTE(value) (0x0101010101010101u * (value))

/* Eight bytes less '0', with the first in the lowest place. */
WB_INLINE uint64_t load_digits(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word ^ EACH_BYTE('0');
}

/* The top bit of the first byte that is not a digit is set, and none before it. */
WB_INLINE uint64_t other_bytes(uint64_t word) {
    return (word | (word + EACH_BYTE(0x76))) & EACH_BYTE(0x80);
}

/* The first `count` bytes, for 1 to 8, after as many zeros as it takes. */
WB_INLINE uint64_t leading(uint64_t word, uint32_t count) {
    return word << (-8 * count & 63);
}

/* The value of eight digits, by combining neighbours three times. */
WB_INLINE int64_t value_of(uint64_t word) {
    word = (word * (10 * 256 + 1) >> 8) & 0x00FF00FF00FF00FFu;
    word = (word * (100 * 65536 + 1) >> 16) & 0x0000FFFF0000FFFFu;
    return (int64_t)(word * (10000 * ((uint64_t)1 << 32) + 1) >> 32);
}

static int64_t integers(const char *text, const wb_csv_field *fields, int64_t stride, int64_t count,
                        int64_t *out) {
    for (int64_t row = 0; row < count; row++, fields += stride) {
        const char *first = text + fields->begin;
        int64_t negative = *first == '-';
        uint32_t size = fields->size - (uint32_t)negative;
        uint64_t word = load_digits(first + negative);
        uint64_t digits = leading(word, size);
        if (size - 1 > 7 || other_bytes(digits) || ((uint8_t)word | (size == 1)) == 0) {
            return row;
        }
        out[row] = (value_of(digits) ^ -negative) + negative;
    }
    return count;
}

/* The digits and the power of ten are both exact, so one division rounds correctly. */
static int64_t floats(const char *text, const wb_csv_field *fields, int64_t stride, int64_t count,
                      char decimal, double *out) {
    static const int64_t TENS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    static const double DIVISORS[2][9] = {
        {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8},
        {-1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7, -1e8},
    };
    for (int64_t row = 0; row < count; row++, fields += stride) {
        const char *first = text + fields->begin;
        uint32_t negative = *first == '-';
        first += negative;
        uint64_t whole = load_digits(first);
        uint32_t before = (uint32_t)__builtin_ctzll(other_bytes(whole) | (uint64_t)1 << 63) / 8;
        uint32_t after = fields->size - negative - before - 1;
        uint64_t fraction = leading(load_digits(first + before + 1), after);
        if (after - 1 > 7 || before == 0 || first[before] != decimal || other_bytes(fraction) ||
            ((uint8_t)whole | (before == 1)) == 0) {
            return row;
        }
        int64_t digits = value_of(leading(whole, before)) * TENS[after] + value_of(fraction);
        out[row] = (double)digits / DIVISORS[negative][after];
    }
    return count;
}

const wb_short_number_loops WB_VARIANT(wb_short_numbers) = {integers, floats};
