/* Reading and building columns. */
#pragma once

#include <string.h>

#include "runtime/memory.h"
#include "wb_frame.h"

enum {
    /* Rows that a kernel loads at a time: they fit the first-level cache, and whole bitmap words.
     */
    WB_BLOCK_ROWS = 1024,
    /* Rows in one piece of a parallel loop. */
    WB_TASK_ROWS = 64 * WB_BLOCK_ROWS,
};

#define WB_COLUMN(name) WB_SCOPED(wb_column_release) wb_column name = {0}

typedef struct wb_string {
    const char *bytes;
    int64_t size;
} wb_string;

static inline int64_t wb_bitmap_words(int64_t length) {
    return wb_pieces(length, 64);
}

static inline bool wb_bitmap_get(const uint64_t *words, int64_t index) {
    return words[index >> 6] >> (index & 63) & 1;
}

static inline void wb_bitmap_set(uint64_t *words, int64_t index) {
    words[index >> 6] |= (uint64_t)1 << (index & 63);
}

static inline void wb_bitmap_clear(uint64_t *words, int64_t index) {
    words[index >> 6] &= ~((uint64_t)1 << (index & 63));
}

/* The bits of a bitmap's `word` that stand for rows. */
static inline uint64_t wb_bitmap_span(int64_t length, int64_t word) {
    int64_t rows = length - 64 * word;
    return rows >= 64 ? UINT64_MAX : ((uint64_t)1 << rows) - 1;
}

static inline bool wb_column_has(const wb_column *column, int64_t row) {
    return !column->validity || wb_bitmap_get(column->validity->data, row);
}

static inline wb_string wb_column_level(const wb_column *column, int64_t level) {
    const int64_t *offsets = column->offsets->data;
    const char *bytes = column->bytes->data;
    return (wb_string){bytes + offsets[level], offsets[level + 1] - offsets[level]};
}

/* In code points. */
static inline int64_t wb_string_length(wb_string text) {
    int64_t length = 0;
    for (int64_t at = 0; at < text.size; at++) {
        length += (text.bytes[at] & 0xC0) != 0x80;
    }
    return length;
}

/* Negative, zero or positive. Byte order is code point order in UTF-8. */
static inline int wb_string_compare(wb_string a, wb_string b) {
    int order = memcmp(a.bytes, b.bytes, (size_t)wb_min(a.size, b.size));
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Starts a column whose rows are all present. Numbers and codes are uninitialised, and booleans
 * false. Clear the validity bits of missing rows, then call `wb_column_finish`. */
wb_status wb_column_start(wb_storage storage, int64_t length, wb_column *out, wb_call *call);

/* As `wb_column_start`, with the length and the gaps of `like`. */
wb_status wb_column_start_like(const wb_column *like, wb_storage storage, wb_column *out,
                               wb_call *call);

/* Writes a row of a float column that is being built. NaN makes it missing. */
static inline void wb_column_set_float(wb_column *column, int64_t row, double value) {
    ((double *)column->values->data)[row] = value;
    if (value != value) {
        wb_bitmap_clear(column->validity->data, row);
    }
}

/* One column of `wb_columns_take`. */
wb_status wb_column_take(const wb_column *column, const wb_column *rows, wb_column *out,
                         wb_call *call);

/* Fails unless there is at least one column, and all have the same length, below 2^31. */
wb_status wb_table_check(const wb_column *const *columns, int64_t count, wb_call *call);

/* Counts the missing rows, and drops the validity bitmap if there are none. */
void wb_column_finish(wb_column *column);

/* Gives `column` the levels of `source`. */
void wb_column_share_levels(wb_column *column, const wb_column *source);

/* A bitmap of `length` bits, all set or all clear. */
wb_status wb_bitmap_allocate(int64_t length, bool set, wb_buffer **out, wb_call *call);

/* Rows `start` to `start + count` of a column that is not text, with NaN for missing rows. The
 * result points either into the column or at `block`. */
const double *wb_column_floats(const wb_column *column, int64_t start, int64_t count,
                               double *block);

/* The same for booleans, integers and text codes. Missing rows hold anything. */
const int64_t *wb_column_integers(const wb_column *column, int64_t start, int64_t count,
                                  int64_t *block);

/* A key is an unsigned integer that orders as its value does, so one sort, tally and search serve
 * every storage. The key of text is that of its code, and the two zeros of a float share one. */
#define WB_KEY_SIGN ((uint64_t)1 << 63)

static inline uint64_t wb_key_from_integer(int64_t value) {
    return (uint64_t)value ^ WB_KEY_SIGN;
}

static inline int64_t wb_key_to_integer(uint64_t key) {
    return (int64_t)(key ^ WB_KEY_SIGN);
}

static inline uint64_t wb_key_from_float(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ ((0 - (bits >> 63)) | WB_KEY_SIGN);
}

static inline double wb_key_to_float(uint64_t key) {
    uint64_t bits = key ^ (((key >> 63) - 1) | WB_KEY_SIGN);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double wb_key_to_number(wb_storage storage, uint64_t key) {
    return storage == WB_FLOAT ? wb_key_to_float(key) : (double)wb_key_to_integer(key);
}

/* One row's key. A missing row's is anything. */
static inline uint64_t wb_column_key(const wb_column *column, int64_t row) {
    const void *values = column->values->data;
    if (column->storage == WB_FLOAT) {
        return wb_key_from_float(((const double *)values)[row]);
    }
    return wb_key_from_integer(column->storage == WB_INT    ? ((const int64_t *)values)[row]
                               : column->storage == WB_TEXT ? ((const int32_t *)values)[row]
                                                            : wb_bitmap_get(values, row));
}

/* The keys of at most WB_BLOCK_ROWS rows. Missing rows hold anything. */
void wb_column_keys(const wb_column *column, int64_t start, int64_t count, uint64_t *keys);

/* How many of the ascending `keys` are at most `key`. */
static inline int64_t wb_keys_rank(const uint64_t *keys, int64_t count, uint64_t key) {
    if (count == 0) {
        return 0;
    }
    const uint64_t *first = keys;
    while (count > 1) {
        int64_t half = count / 2;
        first += first[half] <= key ? half : 0;
        count -= half;
    }
    return first - keys + (*first <= key);
}

/* The keys of all of a column's rows. */
wb_status wb_column_all_keys(const wb_column *column, wb_scratch *scratch, uint64_t **keys,
                             wb_call *call);

/* A column of the values with these keys, stored as `like` is. */
wb_status wb_column_from_keys(const wb_column *like, const uint64_t *keys, int64_t count,
                              wb_column *out, wb_call *call);

/* Work on rows `start` to `start + count`, at most WB_BLOCK_ROWS of them. */
typedef wb_status (*wb_block_task)(void *context, int64_t start, int64_t count, wb_call *call);

/* Runs `task` on every block of `length` rows, in parallel if there are many. Blocks start on
 * bitmap words, so each may write its own bits. */
wb_status wb_blocks_run(int64_t length, wb_block_task task, void *context, wb_call *call);
