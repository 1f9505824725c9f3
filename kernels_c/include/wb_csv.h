/* Reading the data rows of delimited UTF-8 text. The caller finds the dialect and the header. */
#pragma once

#include "wb_frame.h"

#define WB_CSV_MAX_NULL_WORDS 32
#define WB_CSV_MAX_RECORD_BYTES 268435456

/* What a column's fields spell. A column takes the first kind that fits every one of them. */
typedef enum wb_csv_kind {
    WB_CSV_EMPTY, /* Nothing but gaps. As a request, it means "infer". */
    WB_CSV_BOOL,
    WB_CSV_INT,
    WB_CSV_FLOAT,
    WB_CSV_MICROSECONDS, /* ISO 8601 dates and times. */
    WB_CSV_NANOSECONDS,
    WB_CSV_TEXT,
} wb_csv_kind;

typedef struct wb_csv_options {
    int descriptor;    /* A file, which is read by position and never mapped, */
    const char *bytes; /* or memory, if this is not NULL. */
    int64_t begin;     /* Where the first data row starts. */
    int64_t end;
    int64_t chunk_bytes; /* How much one task reads. It never affects the result. */
    char delimiter;
    char decimal;
    char thousands; /* Zero for none. */
    bool padded;    /* Spaces around unquoted text are not part of it. */
    bool verbatim;  /* An empty text field is "" rather than missing. */
    /* A null word is missing in a column that is not text. In text it is missing only if some such
     * column uses it too, or if `null_words_are_certain`. */
    const char *const *null_words;
    int null_word_count;
    bool null_words_are_certain;
    int64_t column_count;
    const wb_csv_kind *kinds; /* One request for each column. */
} wb_csv_options;

/* What was found out about a column. */
typedef struct wb_csv_report {
    wb_csv_kind kind;
    bool zoned;          /* Its times had offsets, and are now in UTC. */
    bool rounded;        /* It is floats, and has integers too large for a float to hold exactly. */
    uint32_t null_words; /* A bit for each null word that was read as missing. */
    /* For text that is nearly all numbers: the rows that are not, and the first of them. */
    int64_t obstacle_count;
    int64_t obstacle_row;
} wb_csv_report;

/* Where the input is broken, when reading it gives WB_PARSE. */
typedef struct wb_csv_fault {
    int64_t offset; /* In bytes, or -1. */
    int64_t column; /* Or -1. */
    bool bad_encoding;
} wb_csv_fault;

/* Fills `column_count` columns and reports.
 *
 * Lines end in LF, CRLF or CR. Empty lines are skipped, except with one column, where they are
 * missing values. A quote is special only at the start of a field. Every row has a field for each
 * column; further fields must be empty. */
wb_status wb_csv_read(const wb_csv_options *options, wb_column *const *out, wb_csv_report *reports,
                      wb_csv_fault *fault, wb_call *call);
