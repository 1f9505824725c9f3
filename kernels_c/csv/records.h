/* Cutting the input into chunks of whole records, and a chunk into fields. */
#pragma once

#include "frame/column.h"
#include "wb_csv.h"

typedef struct wb_chunk {
    int64_t begin;
    int64_t end;
    int64_t first_row;
    int64_t rows;
    int64_t short_rows; /* These two are known once it has been split. */
    int64_t bare_rows;
} wb_chunk;

/* A place in a window's text, without the quotes that were around it. */
typedef struct wb_csv_field {
    uint32_t begin;
    uint32_t size : 31;
    uint32_t quoted : 1;
} wb_csv_field;

/* One thread's copy of part of the input. Starts zeroed. */
typedef struct wb_window {
    char *text;
    int64_t text_capacity;
    uint32_t *marks;
    int64_t mark_capacity;
    wb_csv_field *fields; /* Row by row. */
    int64_t field_capacity;
} wb_window;

/* What is wrong with a chunk. It is kept apart from the call's status so that the first fault in
 * the input is the one reported, whichever thread finds its own first. */
typedef struct wb_flaw {
    bool found;
    int64_t offset;
    int64_t column;
    char message[160];
} wb_flaw;

void wb_flaw_record(wb_flaw *flaw, int64_t offset, int64_t column, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

void wb_window_release(wb_window *window);

/* The number of chunks, some of which may turn out to be empty. */
static inline int64_t wb_chunk_count(const wb_csv_options *options) {
    return wb_pieces(options->end - options->begin, options->chunk_bytes);
}

/* Finds each chunk's bytes and rows. `windows` has one entry per thread of the pool. */
wb_status wb_chunks_find(const wb_csv_options *options, wb_window *windows, wb_chunk *chunks,
                         wb_flaw *flaw, wb_call *call);

/* Loads a chunk into `window` and finds its fields. */
wb_status wb_chunk_split(const wb_csv_options *options, wb_chunk *chunk, wb_window *window,
                         wb_flaw *flaw, wb_call *call);
