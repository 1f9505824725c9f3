/* Turning a field's text into a value. No function here reads past the text or minds the locale. */
#pragma once

#include "frame/column.h"

typedef struct wb_number_style {
    char decimal;
    char thousands;
    /* Whether to accept what looks more like a code than a quantity: 00731, or +4915112345678. */
    bool accept_codes;
} wb_number_style;

/* What a spelling reveals besides its value. */
enum {
    WB_SPELT_FRACTION = 1, /* A decimal mark, an exponent or infinity. */
    WB_SPELT_ROUNDED = 2,  /* An integer that the float does not equal. */
    WB_SPELT_ZONED = 4,
    WB_SPELT_LOCAL = 8,
};

bool wb_parse_bool(wb_string text, int64_t *out);

/* Fails outside int64. */
bool wb_parse_integer(wb_string text, wb_number_style style, int64_t *out);

/* Rounds correctly. Fails for finite text that is too large for a float. */
bool wb_parse_float(wb_string text, wb_number_style style, double *out, unsigned *clues);

/* Year, month and day, then perhaps a time, then perhaps an offset; as units of 10^-digits seconds
 * since 1970. Fails if the value needs more digits or does not fit. */
bool wb_parse_datetime(wb_string text, int digits, int64_t *out, unsigned *clues);

static inline wb_string wb_string_trim(wb_string text) {
    while (text.size > 0 && (text.bytes[0] == ' ' || text.bytes[0] == '\t')) {
        text.bytes++;
        text.size--;
    }
    while (text.size > 0 &&
           (text.bytes[text.size - 1] == ' ' || text.bytes[text.size - 1] == '\t')) {
        text.size--;
    }
    return text;
}

bool wb_string_is_utf8(wb_string text);
