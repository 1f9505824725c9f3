/* From a draft's slots to a column. */
#include "csv/draft.h"
#include "csv/spellings.h"

enum {
    UNSEEN = -2,
    MISSING = -1,
    /* Text is "nearly all numbers" with at most this many other values, in a tenth of its rows. */
    FEW_OBSTACLES = 5,
};

static uint32_t either_quoting(uint64_t null_words) {
    return (uint32_t)(null_words | null_words >> WB_CSV_MAX_NULL_WORDS);
}

typedef struct merge {
    const wb_draft *draft;
    uint64_t null_words;
    uint64_t null_words_used;
    bool *bad_encoding;
    wb_dictionary *levels;
} merge;

static wb_status admit(merge *job, wb_string text, bool quoted, int32_t *code, wb_call *call) {
    const wb_csv_options *options = job->draft->options;
    uint64_t word = wb_null_word_bit(options, wb_string_trim(text), quoted) & job->null_words;
    job->null_words_used |= word;
    if (word || (text.size == 0 && !options->verbatim)) {
        *code = MISSING;
        return WB_OK;
    }
    if (!wb_string_is_utf8(text)) {
        __atomic_store_n(job->bad_encoding, true, __ATOMIC_RELAXED);
        return wb_call_fail(call, WB_PARSE, "the text is not UTF-8");
    }
    return wb_dictionary_add(job->levels, text, code, call);
}

/* Visiting the rows in order numbers the levels by first appearance, whoever read which chunk. */
static wb_status merge_text(merge *job, const wb_chunk *chunks, wb_column *out, wb_call *call) {
    const wb_draft *draft = job->draft;
    WB_SCRATCH(scratch);
    int32_t *code_of[WB_MAX_THREADS] = {0};
    const int64_t *slots = draft->slots.values->data;
    int32_t *codes = out->values->data;
    for (int64_t index = 0; index < wb_chunk_count(draft->options); index++) {
        WB_TRY(wb_call_check(call));
        int worker = draft->parts[index].worker;
        const wb_dictionary *local = &draft->dictionaries[worker];
        if (!code_of[worker]) {
            WB_TAKE(code_of[worker], &scratch, 2 * local->count, call);
            for (int64_t slot = 0; slot < 2 * local->count; slot++) {
                code_of[worker][slot] = UNSEEN;
            }
        }
        wb_chunk chunk = chunks[index];
        for (int64_t row = chunk.first_row; row < chunk.first_row + chunk.rows; row++) {
            int32_t *code = &code_of[worker][slots[row]];
            if (*code == UNSEEN) {
                WB_TRY(admit(job, wb_dictionary_get(local, slots[row] / 2), slots[row] & 1, code,
                             call));
            }
            codes[row] = *code == MISSING ? 0 : *code;
            if (*code == MISSING) {
                wb_bitmap_clear(out->validity->data, row);
            }
        }
    }
    return wb_dictionary_export(job->levels, out, call);
}

static void find_obstacles(const wb_csv_options *options, const wb_column *column,
                           wb_csv_report *report) {
    wb_number_style style = {options->decimal, options->thousands, false};
    int32_t obstacles[FEW_OBSTACLES];
    int count = 0;
    for (int32_t level = 0; level < column->level_count; level++) {
        wb_string text = wb_string_trim(wb_column_level(column, level));
        double value;
        unsigned clues = 0;
        if (!wb_parse_float(text, style, &value, &clues) &&
            !wb_null_word_bit(options, text, false)) {
            if (count == FEW_OBSTACLES) {
                return;
            }
            obstacles[count++] = level;
        }
    }
    const int32_t *codes = column->values->data;
    int64_t rows = 0;
    for (int64_t row = column->length - 1; count < column->level_count && row >= 0; row--) {
        for (int obstacle = 0; obstacle < count; obstacle++) {
            if (codes[row] == obstacles[obstacle] && wb_column_has(column, row)) {
                report->obstacle_row = row;
                rows++;
            }
        }
    }
    report->obstacle_count = rows <= wb_pieces(column->length - column->missing, 10) ? rows : 0;
}

static wb_status finish_text(merge *job, const wb_chunk *chunks, wb_column *out,
                             wb_csv_report *report, wb_call *call) {
    WB_DICTIONARY(levels);
    job->levels = &levels;
    WB_TRY(wb_column_start(WB_TEXT, job->draft->slots.length, out, call));
    WB_TRY(merge_text(job, chunks, out, call));
    wb_column_finish(out);
    report->null_words = either_quoting(job->null_words_used);
    if (!wb_draft_is_requested(job->draft)) {
        find_obstacles(job->draft->options, out, report);
    }
    return WB_OK;
}

static wb_status pack_booleans(wb_column *column, wb_call *call) {
    wb_buffer *bits;
    WB_TRY(wb_bitmap_allocate(column->length, false, &bits, call));
    const int64_t *slots = column->values->data;
    for (int64_t row = 0; row < column->length; row++) {
        ((uint64_t *)bits->data)[row >> 6] |= (uint64_t)slots[row] << (row & 63);
    }
    wb_buffer_release(column->values);
    column->values = bits;
    column->storage = WB_BOOL;
    return WB_OK;
}

wb_status wb_draft_finish(wb_draft *draft, const wb_chunk *chunks, uint64_t null_words,
                          wb_column *out, wb_csv_report *report, bool *bad_encoding,
                          wb_call *call) {
    wb_csv_kind kind = draft->kind;
    *report = (wb_csv_report){.kind = kind};
    if (kind == WB_CSV_TEXT) {
        merge job = {draft, null_words, 0, bad_encoding, NULL};
        WB_TRY(finish_text(&job, chunks, out, report, call));
        wb_column_release(&draft->slots);
        return WB_OK;
    }
    report->clues = draft->clues;
    report->null_words = either_quoting(draft->null_words);
    *out = draft->slots;
    draft->slots = (wb_column){0};
    out->storage = kind == WB_CSV_FLOAT || kind == WB_CSV_EMPTY ? WB_FLOAT : WB_INT;
    wb_column_finish(out);
    return kind == WB_CSV_BOOL ? pack_booleans(out, call) : WB_OK;
}
