/* Reads arbitrary bytes in one chunk and in many, and requires the same result. The first bytes of
 * the input choose the options. Text columns are then read in every further spelling. */
#include <stdlib.h>

#include "frame/column.h"
#include "wb_csv.h"

enum {
    MAX_COLUMNS = 4,
    OPTION_BYTES = 4,
};

static const char *const NULL_WORDS[] = {"NA", "-1"};

typedef struct table {
    wb_call call;
    wb_csv_outcome outcome;
    wb_column columns[MAX_COLUMNS];
    wb_csv_report reports[MAX_COLUMNS];
} table;

static void release_table(table *result) {
    for (int column = 0; column < MAX_COLUMNS; column++) {
        wb_column_release(&result->columns[column]);
    }
}

static void read_table(const wb_csv_options *options, table *out) {
    wb_column *columns[] = {out->columns, out->columns + 1, out->columns + 2, out->columns + 3};
    wb_csv_read(options, columns, out->reports, &out->outcome, &out->call);
}

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static bool same_buffer(const wb_buffer *a, const wb_buffer *b) {
    return a && b ? a->size == b->size && !memcmp(a->data, b->data, (size_t)a->size) : a == b;
}

static void read_in_every_spelling(const wb_column *column, const wb_csv_options *options,
                                   wb_date_order order) {
    for (wb_csv_kind kind = WB_CSV_BOOL; kind < WB_CSV_TEXT; kind++) {
        wb_text_spelling spelling = {
            kind, options->decimal, options->thousands, options->padded, order, NULL_WORDS, 1};
        wb_text_reading reading;
        WB_COLUMN(values);
        require(wb_text_read(column, &spelling, &values, &reading, &(wb_call){0}) == WB_OK);
        require(reading.misfit >= 0 || values.length == column->length);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < OPTION_BYTES) {
        return 0;
    }
    wb_pool_resize(1, &(wb_call){0});
    wb_csv_kind kinds[MAX_COLUMNS] = {data[3] % 16 <= WB_CSV_TEXT ? data[3] % 16 : WB_CSV_EMPTY};
    wb_csv_options options = {
        .bytes = (const char *)data,
        .begin = OPTION_BYTES,
        .end = (int64_t)size,
        .chunk_bytes = 1 << 16,
        .delimiter = ",;\t "[data[0] & 3],
        .column_count = 1 + (data[0] >> 2 & 3),
        .decimal = ".,"[data[0] >> 4 & 1],
        .thousands = "\0\0\0\0,. '"[data[0] >> 5],
        .padded = data[1] & 1,
        .pad_rows = data[1] & 2,
        .verbatim = data[1] & 4,
        .null_words_are_certain = data[1] & 8,
        .null_words = NULL_WORDS,
        .null_word_count = data[1] & 8 ? 2 : 1,
        .kinds = kinds,
    };
    WB_SCOPED(release_table) table whole = {0};
    WB_SCOPED(release_table) table cut = {0};
    read_table(&options, &whole);
    options.chunk_bytes = 1 + data[2] % 64;
    read_table(&options, &cut);
    require(whole.call.status == WB_OK || whole.call.status == WB_PARSE);
    require(whole.call.status == cut.call.status);
    for (int index = 0; whole.call.status == WB_OK && index < options.column_count; index++) {
        const wb_column *a = &whole.columns[index];
        const wb_column *b = &cut.columns[index];
        require(whole.reports[index].kind == cut.reports[index].kind);
        require(same_buffer(a->values, b->values) && same_buffer(a->validity, b->validity));
        require(same_buffer(a->offsets, b->offsets) && same_buffer(a->bytes, b->bytes));
        if (a->storage == WB_TEXT) {
            read_in_every_spelling(a, &options, (wb_date_order)(data[1] >> 6));
        }
    }
    return 0;
}
