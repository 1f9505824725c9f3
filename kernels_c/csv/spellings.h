/* Turning a field's text into a value. No function here reads past the text or minds the locale. */
#pragma once

#include "frame/column.h"
#include "wb_csv.h"

typedef struct wb_number_style {
    char decimal;
    char thousands;
    /* Whether to accept what looks more like a code than a quantity: 00731, or +4915112345678. */
    bool accept_codes;
} wb_number_style;

bool wb_parse_bool(wb_string text, int64_t *out);

/* Fails outside int64. */
bool wb_parse_integer(wb_string text, wb_number_style style, int64_t *out);

/* Rounds correctly. Fails for finite text that is too large for a float. */
bool wb_parse_float(wb_string text, wb_number_style style, double *out, unsigned *clues);

/* A date, then perhaps a time, then perhaps a zone; as units of 10^-digits seconds since 1970.
 * Fails if the value needs more digits or does not fit. */
bool wb_parse_datetime(wb_string text, wb_date_order order, int digits, int64_t *out,
                       unsigned *clues);

/* Whichever of those `kind` calls for, into eight bytes. Anything is text, and nothing is empty. */
static inline bool wb_parse_as(wb_csv_kind kind, wb_string text, wb_number_style style,
                               wb_date_order order, void *slot, unsigned *clues) {
    switch (kind) {
    case WB_CSV_BOOL:
        return wb_parse_bool(text, slot);
    case WB_CSV_INT:
        return wb_parse_integer(text, style, slot);
    case WB_CSV_FLOAT:
        return wb_parse_float(text, style, slot, clues);
    case WB_CSV_MICROSECONDS:
        return wb_parse_datetime(text, order, 6, slot, clues);
    case WB_CSV_NANOSECONDS:
        return wb_parse_datetime(text, order, 9, slot, clues);
    default:
        return kind == WB_CSV_TEXT;
    }
}

#define WB_AMOUNT_BYTES 64

/* Rewrites an amount in `buffer` as a plain number, and points `*text` at it. `*sign` is the
 * currency or percent sign that it had, or NULL. */
bool wb_amount_unwrap(wb_string *text, char thousands, char buffer[WB_AMOUNT_BYTES],
                      const char **sign, unsigned *clues);

/* The position of `text` among `words`, or -1. */
static inline int wb_null_word_find(const char *const *words, int count, wb_string text) {
    for (int word = 0; text.size > 0 && word < count; word++) {
        if (words[word][0] == text.bytes[0] &&
            wb_string_compare(text, (wb_string){words[word], (int64_t)strlen(words[word])}) == 0) {
            return word;
        }
    }
    return -1;
}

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
