/* A column while it is being read. Each chunk writes its rows straight to their final place, as the
 * narrowest kind known to be needed so far; chunks that the column then outgrows are read again. */
#pragma once

#include "csv/records.h"
#include "frame/dictionary.h"

/* How one chunk of a column was last read. */
typedef struct wb_draft_part {
    bool done;
    uint8_t kind;
    uint8_t worker; /* Whose dictionary its text codes belong to. */
} wb_draft_part;

/* Threads only ever widen `kind` and add bits to `clues` and `null_words`, so their final values do
 * not depend on the order in which chunks are read. */
typedef struct wb_draft {
    const wb_csv_options *options;
    int64_t index;
    _Atomic wb_csv_kind kind;
    _Atomic unsigned clues;      /* WB_SPELT_ bits. */
    _Atomic uint64_t null_words; /* Those met: 32 bits for unquoted, then 32 for quoted. */
    wb_column slots;             /* Eight bytes a row, whatever the kind. */
    wb_draft_part *parts;
    wb_dictionary *dictionaries; /* One per thread. */
} wb_draft;

static inline bool wb_draft_is_requested(const wb_draft *draft) {
    return draft->options->kinds[draft->index] != WB_CSV_EMPTY;
}

/* The bit of `null_words` for this text, or zero if it is not a null word. */
uint64_t wb_null_word_bit(const wb_csv_options *options, wb_string text, bool quoted);

/* Reads the column's fields from a window that holds chunk `index`. */
wb_status wb_draft_read(wb_draft *draft, const wb_chunk *chunks, int64_t index,
                        const wb_window *window, int worker, wb_flaw *flaw, wb_call *call);

/* Makes the finished column. `null_words` are those to treat as missing in text. */
wb_status wb_draft_finish(wb_draft *draft, const wb_chunk *chunks, uint64_t null_words,
                          wb_column *out, wb_csv_report *report, bool *bad_encoding, wb_call *call);
