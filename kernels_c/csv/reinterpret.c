/* Reading a text column as values. Each distinct text is parsed once, when a row first uses it, so
 * a spelling that does not fit is usually given up after a row or two. */
#include "csv/spellings.h"

typedef struct interpreter {
    const wb_text_spelling *spelling;
    wb_text_reading *reading;
    bool has_bare_amounts;
} interpreter;

/* A column has one currency. Percentages cannot mix with plain numbers, which might be fractions.
 */
static bool parse_amount(interpreter *state, wb_string text, void *slot, unsigned *clues) {
    const wb_text_spelling *spelling = state->spelling;
    wb_number_style style = {spelling->decimal, spelling->thousands, spelling->accept_codes};
    char buffer[WB_AMOUNT_BYTES];
    const char *sign = NULL;
    if (!wb_parse_as(spelling->kind, text, style, WB_ISO_DATES, slot, clues) &&
        !(wb_amount_unwrap(&text, style.thousands, buffer, &sign, clues) &&
          wb_parse_as(spelling->kind, text, style, WB_ISO_DATES, slot, clues))) {
        return false;
    }
    if (style.thousands && memchr(text.bytes, style.thousands, (size_t)text.size)) {
        *clues |= WB_SPELT_GROUPED;
    }
    const char *known = state->reading->sign ? state->reading->sign : sign;
    state->has_bare_amounts |= !sign && memcmp(slot, &(int64_t){0}, sizeof(int64_t)) != 0;
    state->reading->sign = known;
    return (!sign || sign == known) && !(known && *known == '%' && state->has_bare_amounts);
}

static bool interpret(interpreter *state, wb_string text, wb_column *values, int64_t level) {
    const wb_text_spelling *spelling = state->spelling;
    unsigned *clues = &state->reading->clues;
    int64_t *slot = (int64_t *)values->values->data + level;
    text = wb_string_trim(text);
    int word = wb_null_word_find(spelling->null_words, spelling->null_word_count, text);
    if (text.size == 0 || word >= 0) {
        state->reading->null_words |= word >= 0 ? 1u << word : 0;
        wb_bitmap_clear(values->validity->data, level);
        return true;
    }
    if (spelling->kind == WB_CSV_BOOL) {
        int64_t truth;
        bool fits = wb_parse_bool(text, &truth);
        ((uint64_t *)values->values->data)[level >> 6] |= (uint64_t)truth << (level & 63);
        return fits;
    }
    if (spelling->kind <= WB_CSV_FLOAT) {
        return parse_amount(state, text, slot, clues);
    }
    return wb_parse_as(spelling->kind, text, (wb_number_style){0}, spelling->date_order, slot,
                       clues) &&
           !(*clues & WB_SPELT_ZONED && *clues & WB_SPELT_LOCAL);
}

wb_status wb_text_read(const wb_column *column, const wb_text_spelling *spelling, wb_column *out,
                       wb_text_reading *reading, wb_call *call) {
    wb_csv_kind kind = spelling->kind;
    WB_REQUIRE(column->storage == WB_TEXT && kind > WB_CSV_EMPTY && kind < WB_CSV_TEXT &&
                   spelling->null_word_count <= WB_CSV_MAX_NULL_WORDS,
               call, "expected text, a kind of value, and at most %d null words",
               WB_CSV_MAX_NULL_WORDS);
    *reading = (wb_text_reading){.misfit = -1};
    WB_SCRATCH(scratch);
    WB_COLUMN(values);
    uint64_t *seen;
    WB_TAKE_ZEROED(seen, &scratch, wb_bitmap_words(column->level_count), call);
    wb_storage storage = kind == WB_CSV_BOOL ? WB_BOOL : kind == WB_CSV_FLOAT ? WB_FLOAT : WB_INT;
    WB_TRY(wb_column_start(storage, column->level_count, &values, call));
    interpreter state = {spelling, reading, false};
    for (int64_t row = 0; row < column->length; row++) {
        WB_TRY(row % WB_TASK_ROWS ? WB_OK : wb_call_check(call));
        int32_t level = ((const int32_t *)column->values->data)[row];
        if (!wb_column_has(column, row) || wb_bitmap_get(seen, level)) {
            continue;
        }
        wb_bitmap_set(seen, level);
        if (!interpret(&state, wb_column_level(column, level), &values, level)) {
            reading->misfit = row;
            return WB_OK;
        }
    }
    wb_column_finish(&values);
    return wb_column_take(&values, column, out, call);
}
