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
    char delimiter;      /* A space stands for any run of spaces and tabs. */
    char decimal;
    char thousands; /* Zero for none. */
    bool padded;    /* Spaces around unquoted text are not part of it. */
    bool pad_rows;  /* A row with too few fields ends in empty ones. */
    bool verbatim;  /* An empty text field is "" rather than missing. */
    /* A null word is missing in a column that is not text. In text it is missing only if some such
     * column uses it too, or if `null_words_are_certain`. */
    const char *const *null_words;
    int null_word_count;
    bool null_words_are_certain;
    int64_t column_count;
    const wb_csv_kind *kinds; /* One request for each column. */
    const bool *skipped; /* Or NULL. Such a column's fields are not read, and its `out` is left. */
} wb_csv_options;

/* What spellings reveal besides their values. */
typedef enum wb_clue {
    WB_SPELT_FRACTION = 1, /* A decimal mark, an exponent or infinity. */
    WB_SPELT_ROUNDED = 2,  /* An integer that its float does not equal. */
    WB_SPELT_GROUPED = 4,  /* A thousands separator. */
    WB_SPELT_BRACKETS = 8, /* An accountant's negative. */
    WB_SPELT_ZONED = 16,   /* A time with an offset, which is now in UTC. */
    WB_SPELT_LOCAL = 32,   /* A time without. */
    WB_SPELT_SHORT_YEAR = 64,
    WB_SPELT_ORDERED = 128, /* A date that depends on `date_order`. */
} wb_clue;

/* What was found out about a column. */
typedef struct wb_csv_report {
    wb_csv_kind kind;
    unsigned clues;
    uint32_t null_words; /* A bit for each null word that was read as missing. */
    /* For text that is nearly all numbers: the rows that are not, and the first of them. */
    int64_t obstacle_count;
    int64_t obstacle_row;
} wb_csv_report;

/* What was found out about the rows. */
typedef struct wb_csv_outcome {
    int64_t short_rows; /* Those that `pad_rows` padded. */
    int64_t bare_rows;  /* Those with nothing but delimiters. */
    /* With WB_PARSE, where the input is broken. */
    int64_t offset; /* In bytes, or -1. */
    int64_t column; /* Or -1. */
    bool bad_encoding;
} wb_csv_outcome;

/* Fills `column_count` columns and reports.
 *
 * Lines end in LF, CRLF or CR. Blank lines are skipped, except with one column, where they are
 * missing values. A quote is special only at the start of a field. Every row has a field for each
 * column; further fields must be empty. */
wb_status wb_csv_read(const wb_csv_options *options, wb_column *const *out, wb_csv_report *reports,
                      wb_csv_outcome *outcome, wb_call *call);

/* Cuts the rows into one stretch for each `chunk_bytes` or part of that, some of which may be
 * empty, and gives where each ends. Only the place, the delimiter and the column count matter. */
wb_status wb_csv_cut(const wb_csv_options *options, int64_t *ends, wb_csv_outcome *outcome,
                     wb_call *call);

/* The order of a date that is three short numbers. */
typedef enum wb_date_order {
    WB_ISO_DATES, /* No such dates, and no month names. */
    WB_DAY_FIRST,
    WB_MONTH_FIRST,
    WB_YEAR_FIRST,
} wb_date_order;

/* One way in which a whole column might be spelt. */
typedef struct wb_text_spelling {
    wb_csv_kind kind;
    char decimal;
    char thousands;    /* Zero for none. A space or an apostrophe covers its typographic forms. */
    bool accept_codes; /* Whether 00731 is a number. */
    wb_date_order date_order;
    const char *const *null_words;
    int null_word_count;
} wb_text_spelling;

typedef struct wb_text_reading {
    int64_t misfit; /* The first row that is not spelt that way, or -1. */
    unsigned clues;
    uint32_t null_words;
    const char *sign; /* The currency or percent sign that was dropped, or NULL. Static. */
} wb_text_reading;

/* Reads a text column as values, in more spellings than `wb_csv_read` knows. A row that does not
 * fit is no failure: it is reported, and `out` stays empty. */
wb_status wb_text_read(const wb_column *column, const wb_text_spelling *spelling, wb_column *out,
                       wb_text_reading *reading, wb_call *call);
