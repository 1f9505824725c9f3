/* Columns in the Arrow layout, and the operations that make one column from others. */
#pragma once

#include "wb_runtime.h"

/* How values are stored. Datetimes and durations are WB_INT; their unit lives with the caller. */
typedef enum wb_storage {
    WB_BOOL,  /* One bit each, least significant first. */
    WB_INT,   /* int64_t. */
    WB_FLOAT, /* double. A value that is not missing is never NaN. */
    WB_TEXT,  /* int32_t codes into a dictionary of distinct UTF-8 strings, its levels. */
} wb_storage;

/* An immutable column. It holds one reference to each buffer. Bitmaps are padded with zeros to
 * whole 64-bit words, and the value under a missing row is unspecified. */
typedef struct wb_column {
    wb_storage storage;
    int64_t length;
    int64_t missing;
    wb_buffer *values;
    wb_buffer *validity; /* A set bit for each row that is present; NULL if all are. */
    int64_t level_count; /* Text only. Some levels may be unused. */
    wb_buffer *offsets;  /* `level_count + 1` int64_t positions in `bytes`. */
    wb_buffer *bytes;
} wb_column;

/* Drops the column's references and zeroes it, so releasing twice is harmless. */
void wb_column_release(wb_column *column);

/* Someone else's bitmap, which may start inside a byte. NULL `bits` means that all are set. */
typedef struct wb_bits {
    const uint8_t *bits;
    int64_t offset;
} wb_bits;

/* A WB_INT or WB_FLOAT column over `values`, which it retains, or copies if `copy` is set. NaN
 * becomes missing. */
wb_status wb_column_from_numbers(wb_storage storage, int64_t length, wb_buffer *values,
                                 wb_bits validity, bool copy, wb_column *out, wb_call *call);

/* A WB_BOOL column copied from `values`. */
wb_status wb_column_from_bits(int64_t length, wb_bits values, wb_bits validity, wb_column *out,
                              wb_call *call);

/* A WB_TEXT column that dictionary-codes `length` strings, given as `length + 1` offsets into
 * `byte_count` bytes. */
wb_status wb_column_from_strings(int64_t length, const int64_t *offsets, const char *bytes,
                                 int64_t byte_count, wb_bits validity, wb_column *out,
                                 wb_call *call);

typedef enum wb_arithmetic {
    WB_ADD,
    WB_SUBTRACT,
    WB_MULTIPLY,
    WB_DIVIDE,
    WB_FLOOR_DIVIDE,
    WB_REMAINDER,
    WB_POWER,
} wb_arithmetic;

/* In the functions that take `left` and `right`, a column of one row stands for a scalar. */

/* Row-wise arithmetic with Python's rounding and signs. Booleans count as integers. Integers give
 * exact integers or WB_OVERFLOW, except through WB_DIVIDE, which gives floats. The result is
 * missing where an operand is, and where it is undefined. */
wb_status wb_column_calculate(wb_arithmetic operation, const wb_column *left,
                              const wb_column *right, wb_column *out, wb_call *call);

/* A comparison is the set of orderings for which it holds. */
#define WB_LESS 1
#define WB_EQUAL 2
#define WB_GREATER 4

/* Whether each row's ordering is among `orderings`; missing where an operand is. Integers compare
 * exactly with floats, and text compares with text by code point. */
wb_status wb_column_compare(int orderings, const wb_column *left, const wb_column *right,
                            wb_column *out, wb_call *call);

typedef enum wb_logic {
    WB_AND,
    WB_OR,
    WB_XOR,
} wb_logic;

/* Three-valued logic on booleans: missing unless the known operand settles the result. */
wb_status wb_column_combine(wb_logic operation, const wb_column *left, const wb_column *right,
                            wb_column *out, wb_call *call);

/* Booleans that are true where `column` is missing. */
wb_status wb_column_find_missing(const wb_column *column, wb_column *out, wb_call *call);

/* The positions of the true rows of `mask`, in order. A missing row is not true. */
wb_status wb_column_find_true(const wb_column *mask, wb_column *out, wb_call *call);

/* `length` integers from `start` in steps of `step`, which may be zero. */
wb_status wb_column_sequence(int64_t start, int64_t step, int64_t length, wb_column *out,
                             wb_call *call);

/* Gathers `rows` from each of `count` columns. A missing position gives a missing row, and one out
 * of range gives WB_INDEX. Text shares its source's levels. If `rows` is text, its codes are the
 * positions, which spreads a column of one row per level over that text's rows. */
wb_status wb_columns_take(const wb_column *const *columns, int64_t count, const wb_column *rows,
                          wb_column *const *out, wb_call *call);

/* Splits `column` into its distinct values in ascending order, and each row's position among
 * them, which is missing where the row is. */
wb_status wb_column_factorize(const wb_column *column, wb_column *distinct, wb_column *codes,
                              wb_call *call);
