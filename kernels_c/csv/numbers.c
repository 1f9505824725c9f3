#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "csv/spellings.h"

enum {
    EXACT_DIGITS = 19, /* They always fit a uint64_t. */
    EXACT_POWER = 27,  /* 5^27 is below 2^63. */
    PHONE_DIGITS = 9,
    /* No more than 768 digits can affect how a float rounds. */
    DECIDING_DIGITS = 780,
    LONGEST_GROUPED = 64,
};

static inline bool is_digit(char byte) {
    return (unsigned char)(byte - '0') < 10;
}

static bool equals_ignoring_case(wb_string text, const char *lower) {
    if (text.size != (int64_t)strlen(lower)) {
        return false;
    }
    for (int64_t at = 0; at < text.size; at++) {
        if ((text.bytes[at] | 0x20) != lower[at]) {
            return false;
        }
    }
    return true;
}

bool wb_parse_bool(wb_string text, int64_t *out) {
    *out = equals_ignoring_case(text, "true");
    return *out || equals_ignoring_case(text, "false");
}

/* Copies `*text` to `buffer` without its separators, if they group its digits in threes, or
 * in the Indian way: 12,34,567. */
static bool ungroup(wb_string *text, wb_number_style style, char buffer[LONGEST_GROUPED]) {
    if (!memchr(text->bytes, style.thousands, (size_t)text->size)) {
        return true;
    }
    if (text->size > LONGEST_GROUPED) {
        return false;
    }
    int64_t at = text->bytes[0] == '-' || text->bytes[0] == '+';
    int64_t size = at;
    buffer[0] = text->bytes[0];
    int64_t leading = 0;
    int64_t usual = 3;
    for (int group = 0;; group++, at++) {
        int64_t digits = 0;
        for (; at < text->size && is_digit(text->bytes[at]); at++, digits++) {
            buffer[size++] = text->bytes[at];
        }
        bool last = at == text->size || text->bytes[at] != style.thousands;
        if (group == 0) {
            leading = digits;
        } else if (group == 1) {
            usual = digits == 2 && !last && style.thousands == ',' ? 2 : 3;
        }
        if (leading < 1 || leading > usual || (group > 0 && digits != (last ? 3 : usual))) {
            return false;
        }
        if (last) {
            break;
        }
    }
    memcpy(buffer + size, text->bytes + at, (size_t)(text->size - at));
    *text = (wb_string){buffer, size + text->size - at};
    return true;
}

/* Adds a run of digits to `*value`, which wraps, and returns where the run ends. */
static inline const char *read_digits(const char *at, const char *end, uint64_t *value) {
    for (; at < end && is_digit(*at); at++) {
        *value = *value * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

static inline bool looks_like_code(char sign, const char *digits, int64_t count, bool whole) {
    return (count > 1 && digits[0] == '0') || (whole && sign == '+' && count >= PHONE_DIGITS);
}

bool wb_parse_integer(wb_string text, wb_number_style style, int64_t *out) {
    char buffer[LONGEST_GROUPED];
    if (text.size == 0 || (style.thousands && !ungroup(&text, style, buffer))) {
        return false;
    }
    const char *end = text.bytes + text.size;
    char sign = text.bytes[0];
    const char *digits = text.bytes + (sign == '-' || sign == '+');
    uint64_t magnitude = 0;
    if (digits == end || read_digits(digits, end, &magnitude) != end ||
        (!style.accept_codes && looks_like_code(sign, digits, end - digits, true))) {
        return false;
    }
    while (end - digits > EXACT_DIGITS && *digits == '0') {
        digits++;
    }
    *out = (int64_t)(sign == '-' ? 0 - magnitude : magnitude);
    return end - digits <= EXACT_DIGITS && magnitude <= (uint64_t)INT64_MAX + (sign == '-');
}

/* `digits * 10^exponent`, rounded once, for exponents within EXACT_POWER. Small cases are a single
 * float operation on exact operands (Clinger, 1990). The rest are exact in 128 bits, where a
 * remainder becomes a sticky bit below the rounding position. */
static inline double scale_exactly(uint64_t digits, int exponent) {
    static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int power = abs(exponent);
    if (digits <= (uint64_t)1 << 53 && power <= 22) {
        return exponent < 0 ? (double)digits / TENS[power] : (double)digits * TENS[power];
    }
    uint64_t fives = 1;
    for (uint64_t base = 5, rest = (uint64_t)power; rest; rest >>= 1, base *= base) {
        fives *= rest & 1 ? base : 1;
    }
    if (exponent >= 0 || digits == 0) {
        return ldexp((double)((__uint128_t)digits * fives), power);
    }
    int shift = __builtin_clzll(digits) + 62 - __builtin_clzll(fives);
    __uint128_t numerator = (__uint128_t)digits << shift;
    uint64_t quotient = (uint64_t)(numerator / fives);
    bool inexact = (uint64_t)numerator != quotient * fives;
    return ldexp((double)(int64_t)(quotient | inexact), exponent - shift);
}

/* Hands the rare long or extreme number to the C library. Spelt with no decimal mark, it reads the
 * same in every locale. */
static double scale_slowly(const char *at, const char *end, int64_t exponent) {
    char spelling[DECIDING_DIGITS + 32] = "0";
    int size = 1;
    bool dropped = false;
    for (; at < end; at++) {
        if (!is_digit(*at) || (size == 1 && *at == '0')) {
            continue;
        }
        if (size < DECIDING_DIGITS) {
            spelling[size++] = *at;
        } else {
            dropped |= *at != '0';
            exponent++;
        }
    }
    snprintf(spelling + size, sizeof spelling - (size_t)size, "%de%" PRId64, dropped, exponent - 1);
    return strtod(spelling, NULL);
}

/* Reads what follows an `e`, stopping short of overflow at a size that no float reaches. */
static bool read_exponent(const char *at, const char *end, int64_t *out) {
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    int64_t magnitude = 0;
    const char *first = at;
    for (; at < end && is_digit(*at); at++) {
        magnitude = wb_min(magnitude * 10 + (*at - '0'), INT64_MAX / 100);
    }
    *out = negative ? -magnitude : magnitude;
    return at > first && at == end;
}

bool wb_parse_float(wb_string text, wb_number_style style, double *out, unsigned *clues) {
    char buffer[LONGEST_GROUPED];
    if (text.size == 0 || (style.thousands && !ungroup(&text, style, buffer))) {
        return false;
    }
    const char *end = text.bytes + text.size;
    char sign = text.bytes[0];
    const char *first = text.bytes + (sign == '-' || sign == '+');
    uint64_t digits = 0;
    const char *point = read_digits(first, end, &digits);
    bool has_point = point < end && *point == style.decimal;
    const char *last = has_point ? read_digits(point + 1, end, &digits) : point;
    int64_t count = last - first - has_point;
    int64_t exponent = 0;
    if (count == 0) {
        wb_string word = {first, end - first};
        *out = sign == '-' ? -INFINITY : INFINITY;
        bool infinite = equals_ignoring_case(word, "inf") || equals_ignoring_case(word, "infinity");
        *clues |= infinite ? WB_SPELT_FRACTION : 0;
        return infinite;
    }
    if ((last < end && ((*last | 0x20) != 'e' || !read_exponent(last + 1, end, &exponent))) ||
        (!style.accept_codes && looks_like_code(sign, first, point - first, point == end))) {
        return false;
    }
    exponent -= has_point ? last - point - 1 : 0;
    for (const char *at = first; count > EXACT_DIGITS && (*at == '0' || at == point); at++) {
        count -= at != point;
    }
    bool exact = count <= EXACT_DIGITS && llabs(exponent) <= EXACT_POWER;
    double value =
        exact ? scale_exactly(digits, (int)exponent) : scale_slowly(first, last, exponent);
    if (point < end) {
        *clues |= WB_SPELT_FRACTION;
    } else if (!exact || (uint64_t)value != digits) {
        *clues |= WB_SPELT_ROUNDED;
    }
    *out = sign == '-' ? -value : value;
    return !isinf(value);
}
