/* The commonest numbers, parsed eight digits at a time in one register. These give up on anything
 * unusual, which the functions of spellings.h then judge. They load whole words, so the text must
 * be followed by at least 16 readable bytes. */
#pragma once

#include "frame/column.h"

#define WB_EACH_BYTE(value) (0x0101010101010101u * (value))

/* Eight bytes less '0', with the first in the lowest place. */
static inline uint64_t wb_digits_load(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word ^ WB_EACH_BYTE('0');
}

/* How many of the word's leading bytes are digits. */
static inline int wb_digits_count(uint64_t word) {
    uint64_t others =
        (word | ((word & WB_EACH_BYTE(0x7F)) + WB_EACH_BYTE(0x76))) & WB_EACH_BYTE(0x80);
    return others ? __builtin_ctzll(others) / 8 : 8;
}

/* The value of the first `count` digits, for 0 to 8, by combining neighbours three times. */
static inline uint64_t wb_digits_value(uint64_t word, int count) {
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * (10 * 256 + 1) >> 8) & 0x00FF00FF00FF00FFu;
    word = (word * (100 * 65536 + 1) >> 16) & 0x0000FFFF0000FFFFu;
    return word * (10000 * ((uint64_t)1 << 32) + 1) >> 32;
}

/* An optional minus and up to eight digits. */
static inline bool wb_parse_short_integer(wb_string text, int64_t *out) {
    bool negative = text.bytes[0] == '-';
    int64_t size = text.size - negative;
    uint64_t word = wb_digits_load(text.bytes + negative);
    if ((size < 1) | (size > wb_digits_count(word)) | (((word & 0xFF) == 0) & (size > 1))) {
        return false;
    }
    *out = ((int64_t)wb_digits_value(word, (int)size) ^ -(int64_t)negative) + negative;
    return true;
}

/* An optional minus, up to seven digits, the decimal mark, and up to eight more. Both the digits
 * and the power of ten are then exact, so one division rounds correctly. */
static inline bool wb_parse_short_float(wb_string text, char decimal, double *out) {
    static const int64_t TENS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    bool negative = text.bytes[0] == '-';
    const char *first = text.bytes + negative;
    uint64_t whole = wb_digits_load(first);
    int before = wb_digits_count(whole) & 7;
    uint64_t fraction = wb_digits_load(first + before + 1);
    int64_t after = text.size - negative - before - 1;
    if ((before == 0) | (first[before] != decimal) | (after < 1) |
        (after > wb_digits_count(fraction)) | (((whole & 0xFF) == 0) & (before > 1))) {
        return false;
    }
    int64_t digits = (int64_t)wb_digits_value(whole, before) * TENS[after] +
                     (int64_t)wb_digits_value(fraction, (int)after);
    *out = (double)digits / (double)TENS[after] * (1 - 2 * negative);
    return true;
}
