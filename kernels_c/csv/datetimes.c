#include "csv/spellings.h"

typedef struct scanner {
    const char *at;
    const char *end;
} scanner;

typedef struct moment {
    int year;
    int month;
    int day;
    int64_t seconds;  /* Since midnight, less the offset from UTC. */
    int64_t fraction; /* In units of 10^-digits seconds. */
    int digits;
    unsigned clues;
} moment;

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

static int64_t word_size(const scanner *text) {
    const char *end = text->at;
    while (end < text->end && (unsigned char)((*end | 0x20) - 'a') < 26) {
        end++;
    }
    return end - text->at;
}

/* Accepts a word that is `lower` in any case, or at least its first `least` letters. */
static bool accept_word(scanner *text, const char *lower, int64_t least) {
    int64_t size = word_size(text);
    int64_t full = (int64_t)strlen(lower);
    bool found = size <= full && size >= wb_min(least, full);
    for (int64_t at = 0; found && at < size; at++) {
        found = (text->at[at] | 0x20) == lower[at];
    }
    text->at += found ? size : 0;
    return found;
}

/* The number, from one, of the name that comes next; or zero. */
static int accept_name(scanner *text, const char *const *names, int count) {
    for (int index = 0; index < count; index++) {
        if (accept_word(text, names[index], 3)) {
            accept(text, '.');
            return index + 1;
        }
    }
    return 0;
}

static int accept_month(scanner *text) {
    static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    return accept_name(text, MONTHS, 12);
}

static void skip_punctuation(scanner *text) {
    while (text->at < text->end && *text->at && strchr(" ,./-", *text->at)) {
        text->at++;
    }
}

static bool read_meridiem(scanner *text, int *hour) {
    scanner ahead = *text;
    accept(&ahead, ' ');
    bool morning = accept_word(&ahead, "am", 2);
    if (!morning && !accept_word(&ahead, "pm", 2)) {
        return true;
    }
    *text = ahead;
    bool valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (morning ? 0 : 12);
    return valid;
}

/* Digits of the fraction past those that the unit holds must be zeros. */
static inline bool read_time(scanner *text, moment *out) {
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
            for (int place = 0; place < out->digits; place++) {
                out->fraction = out->fraction * 10 + (at_digit(text) ? *text->at++ - '0' : 0);
            }
            while (accept(text, '0')) {
            }
        }
    }
    bool valid = text->end - text->at < 2 || read_meridiem(text, &hour);
    out->seconds += 3600 * hour + 60 * minute + second;
    return valid;
}

/* Only names with one usual meaning: CST, IST and BST each have several. */
static bool accept_zone_name(scanner *text, moment *out) {
    static const struct {
        const char *name;
        int hours;
    } ZONES[] = {
        {"z", 0},   {"utc", 0},  {"gmt", 0},  {"cet", 1},  {"cest", 2}, {"eet", 2},  {"eest", 3},
        {"jst", 9}, {"est", -5}, {"edt", -4}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7},
    };
    for (size_t index = 0; index < sizeof ZONES / sizeof *ZONES; index++) {
        if (accept_word(text, ZONES[index].name, 4)) {
            out->seconds -= 3600 * ZONES[index].hours;
            return true;
        }
    }
    return false;
}

/* A zone's name, an offset, both as in "GMT+02:00", or neither. */
static inline bool read_zone(scanner *text, moment *out) {
    scanner ahead = *text;
    accept(&ahead, ' ');
    int64_t before = out->seconds;
    bool named = accept(&ahead, 'Z') || accept_zone_name(&ahead, out);
    int sign = out->seconds != before ? 0 : accept(&ahead, '+') ? 1 : -accept(&ahead, '-');
    int hours = 0;
    int minutes = 0;
    if (sign &&
        (!read_number(&ahead, named ? 1 : 2, 2, 23, &hours) ||
         ((accept(&ahead, ':') || at_digit(&ahead)) && !read_number(&ahead, 2, 2, 59, &minutes)))) {
        return false;
    }
    if (named || sign) {
        *text = ahead;
        out->seconds -= sign * (3600 * hours + 60 * minutes);
        out->clues |= WB_SPELT_ZONED;
    }
    return true;
}

static bool read_year(scanner *text, moment *out) {
    const char *start = text->at;
    if (!read_number(text, 2, 4, 9999, &out->year) || text->at - start == 3) {
        return false;
    }
    /* The pivot is that of POSIX's strptime. */
    if (text->at - start == 2) {
        out->year += out->year < 69 ? 2000 : 1900;
        out->clues |= WB_SPELT_SHORT_YEAR;
    }
    return true;
}

static inline bool read_iso_date(scanner *text, moment *out) {
    if (!read_number(text, 4, 4, 9999, &out->year) || text->at == text->end) {
        return false;
    }
    char separator = *text->at++;
    return (separator == '-' || separator == '/') && read_number(text, 1, 2, 12, &out->month) &&
           accept(text, separator) && read_number(text, 1, 2, 31, &out->day);
}

/* Three numbers in the given order, unless the first is plainly a year. */
static bool read_numbered_date(scanner *text, wb_date_order order, moment *out) {
    const char *start = text->at;
    int ignored;
    scanner ahead = *text;
    bool year_first = read_number(&ahead, 3, 4, 9999, &ignored);
    int *first = order == WB_MONTH_FIRST ? &out->month : &out->day;
    int *second = order == WB_MONTH_FIRST ? &out->day : &out->month;
    if (!year_first) {
        out->clues |= WB_SPELT_ORDERED;
        year_first = order == WB_YEAR_FIRST;
    }
    if (!(year_first ? read_year(text, out) : read_number(text, 1, 2, 31, first)) ||
        text->at == text->end) {
        return false;
    }
    char separator = *text->at++;
    if ((separator != '-' && separator != '/' && separator != '.') ||
        !read_number(text, 1, 2, 31, year_first ? &out->month : second) ||
        !accept(text, separator) ||
        !(year_first ? read_number(text, 1, 2, 31, &out->day) : read_year(text, out))) {
        return false;
    }
    /* 1.2.10 is a version number. */
    return separator != '.' || text->at - start >= 8;
}

static bool read_day(scanner *text, moment *out) {
    bool found = read_number(text, 1, 2, 31, &out->day) && !at_digit(text);
    (void)(accept_word(text, "st", 2) || accept_word(text, "nd", 2) || accept_word(text, "rd", 2) ||
           accept_word(text, "th", 2));
    skip_punctuation(text);
    return found;
}

/* 2 March 2021, Mar 2nd, 2021, 2021-Mar-02, or C's "Mar  2 10:00:00 2021"; after any weekday. */
static bool read_worded_date(scanner *text, moment *out) {
    static const char *const WEEKDAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday"};
    if (accept_name(text, WEEKDAYS, 7)) {
        skip_punctuation(text);
    }
    scanner ahead = *text;
    bool year_first = read_number(&ahead, 4, 4, 9999, &out->year);
    bool day_first = !year_first && at_digit(text);
    if (year_first) {
        *text = ahead;
        skip_punctuation(text);
    }
    if ((day_first && !read_day(text, out)) || !(out->month = accept_month(text))) {
        return false;
    }
    skip_punctuation(text);
    if (year_first) {
        return read_number(text, 1, 2, 31, &out->day);
    }
    if (!day_first && !read_day(text, out)) {
        return false;
    }
    if (text->end - text->at > 2 && text->at[2] == ':') {
        return read_time(text, out) && read_zone(text, out) && accept(text, ' ') &&
               read_number(text, 4, 4, 9999, &out->year) && text->at == text->end;
    }
    return read_year(text, out);
}

static bool read_any_date(scanner *text, wb_date_order order, moment *out) {
    scanner start = *text;
    moment blank = *out;
    if (read_numbered_date(text, order, out)) {
        return true;
    }
    *text = start;
    *out = blank;
    return read_worded_date(text, out);
}

static inline bool count_days(const moment *date, int64_t *out) {
    static const int DAYS_BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    const int days_before_1970 = 719162;
    int month = date->month;
    if (date->year == 0 || month < 1 || month > 12 || date->day == 0) {
        return false;
    }
    bool leap = date->year % 4 == 0 && (date->year % 100 != 0 || date->year % 400 == 0);
    int past = date->year - 1;
    *out = 365 * past + past / 4 - past / 100 + past / 400 + DAYS_BEFORE[month - 1] +
           (leap && month > 2) + date->day - 1 - days_before_1970;
    return date->day <= DAYS_BEFORE[month] - DAYS_BEFORE[month - 1] + (leap && month == 2);
}

bool wb_parse_datetime(wb_string spelling, wb_date_order order, int digits, int64_t *out,
                       unsigned *clues) {
    scanner text = {spelling.bytes, spelling.bytes + spelling.size};
    moment found = {.digits = digits};
    int64_t days;
    if (!(order == WB_ISO_DATES ? read_iso_date(&text, &found)
                                : read_any_date(&text, order, &found)) ||
        !count_days(&found, &days)) {
        return false;
    }
    if (text.at < text.end) {
        bool parted = accept(&text, 'T');
        while (accept(&text, ' ') || accept(&text, ',')) {
            parted = true;
        }
        if (!parted || !read_time(&text, &found) ||
            (text.at < text.end && !read_zone(&text, &found))) {
            return false;
        }
    }
    __int128_t ticks =
        (__int128_t)(days * 86400 + found.seconds) * (digits == 9 ? 1000000000 : 1000000) +
        found.fraction;
    if (text.at < text.end || ticks <= INT64_MIN || ticks > INT64_MAX) {
        return false;
    }
    *out = (int64_t)ticks;
    *clues |= found.clues | (found.clues & WB_SPELT_ZONED ? 0 : WB_SPELT_LOCAL);
    return true;
}
