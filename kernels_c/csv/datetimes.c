#include "csv/spellings.h"

typedef struct scanner {
    const char *at;
    const char *end;
} scanner;

static inline bool accept(scanner *text, char byte) {
    bool found = text->at < text->end && *text->at == byte;
    text->at += found;
    return found;
}

static inline bool at_digit(const scanner *text) {
    return text->at < text->end && (unsigned char)(*text->at - '0') < 10;
}

/* Reads `least` to `most` digits that make a number no greater than `limit`. */
static inline bool read_number(scanner *text, int least, int most, int limit, int *out) {
    int count = 0;
    for (*out = 0; count < most && at_digit(text); count++) {
        *out = *out * 10 + (*text->at++ - '0');
    }
    return count >= least && *out <= limit;
}

static bool read_days(scanner *text, int64_t *out) {
    static const int DAYS_BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    const int days_before_1970 = 719162;
    int year;
    int month;
    int day;
    if (!read_number(text, 4, 4, 9999, &year) || year == 0) {
        return false;
    }
    char separator = accept(text, '/') ? '/' : '-';
    if ((separator == '-' && !accept(text, '-')) || !read_number(text, 1, 2, 12, &month) ||
        !accept(text, separator) || !read_number(text, 1, 2, 31, &day) || month == 0 || day == 0) {
        return false;
    }
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int past = year - 1;
    *out = 365 * past + past / 4 - past / 100 + past / 400 + DAYS_BEFORE[month - 1] +
           (leap && month > 2) + day - 1 - days_before_1970;
    return day <= DAYS_BEFORE[month] - DAYS_BEFORE[month - 1] + (leap && month == 2);
}

/* `*fraction` counts units of 10^-digits seconds. Further digits must be zeros. */
static bool read_time(scanner *text, int digits, int64_t *seconds, int64_t *fraction) {
    int hour;
    int minute;
    int second = 0;
    if (!read_number(text, 1, 2, 23, &hour) || !accept(text, ':') ||
        !read_number(text, 2, 2, 59, &minute)) {
        return false;
    }
    if (accept(text, ':')) {
        if (!read_number(text, 2, 2, 59, &second)) {
            return false;
        }
        if (accept(text, '.') || accept(text, ',')) {
            if (!at_digit(text)) {
                return false;
            }
            for (int place = 0; place < digits; place++) {
                *fraction = *fraction * 10 + (at_digit(text) ? *text->at++ - '0' : 0);
            }
            while (accept(text, '0')) {
            }
        }
    }
    *seconds += 3600 * hour + 60 * minute + second;
    return true;
}

static bool read_offset(scanner *text, int64_t *seconds) {
    accept(text, ' ');
    if (accept(text, 'Z') || (accept(text, 'U') && accept(text, 'T') && accept(text, 'C'))) {
        return true;
    }
    int sign = text->at[-1] == 'U' || text->at[-1] == 'T' ? 0
               : accept(text, '+')                        ? 1
                                                          : -accept(text, '-');
    int hours;
    int minutes = 0;
    if (sign == 0 || !read_number(text, 2, 2, 23, &hours) ||
        ((accept(text, ':') || at_digit(text)) && !read_number(text, 2, 2, 59, &minutes))) {
        return false;
    }
    *seconds -= sign * (3600 * hours + 60 * minutes);
    return true;
}

bool wb_parse_datetime(wb_string spelling, int digits, int64_t *out, unsigned *clues) {
    scanner text = {spelling.bytes, spelling.bytes + spelling.size};
    int64_t days;
    if (!read_days(&text, &days)) {
        return false;
    }
    int64_t seconds = days * 86400;
    int64_t fraction = 0;
    bool zoned = false;
    if (accept(&text, 'T') || accept(&text, ' ')) {
        if (!read_time(&text, digits, &seconds, &fraction)) {
            return false;
        }
        zoned = text.at < text.end;
    }
    int64_t unit = digits == 9 ? 1000000000 : 1000000;
    if ((zoned && !read_offset(&text, &seconds)) || text.at < text.end ||
        __builtin_mul_overflow(seconds, unit, out) || __builtin_add_overflow(*out, fraction, out)) {
        return false;
    }
    *clues |= zoned ? WB_SPELT_ZONED : WB_SPELT_LOCAL;
    return true;
}
