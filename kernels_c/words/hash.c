/* Feature hashing (Weinberger and others, 2009). Each task lists the entries of its own rows, and
 * once their number is known they are copied into the matrix. */
#include <stdlib.h>

#include "runtime/pool.h"
#include "sparse/matrix.h"
#include "words/reader.h"

enum {
    TASK_ROWS = 256,
    DIGIT_BITS = 8,
    DIGIT_VALUES = 1 << DIGIT_BITS,
    /* Up to this many, insertion beats the radix sort's fixed cost. */
    FEW_TO_SORT = 24,
};

typedef struct entry {
    int32_t bucket;
    float count;
} entry;

typedef struct piece {
    entry *entries;
    int64_t count;
    int64_t capacity;
    int64_t ends[TASK_ROWS]; /* Of each row, among `entries`. */
    int64_t start;           /* Of `entries`, in the matrix. */
} piece;

typedef struct hashing {
    const wb_column *column;
    const uint32_t *alphabet;
    uint32_t buckets;
    int phrase_words;
    wb_sparse *out;
    piece *pieces;
    int64_t piece_count;
    wb_scratch scratch;
} hashing;

/* One text's buckets, and as much room again to sort them in. */
typedef struct bucket_list {
    uint32_t *items;
    int64_t capacity;
} bucket_list;

static void release_hashing(hashing *job) {
    for (int64_t index = 0; job->pieces && index < job->piece_count; index++) {
        free(job->pieces[index].entries);
    }
    wb_scratch_release(&job->scratch);
}

static void release_list(bucket_list *list) {
    free(list->items);
}

static inline uint32_t rotate(uint32_t bits, int places) {
    return bits << places | bits >> (32 - places);
}

static inline uint32_t scramble(uint32_t block) {
    return rotate(block * 0xCC9E2D51u, 15) * 0x1B873593u;
}

/* MurmurHash3_x86_32 (Appleby, 2011) with a seed of zero, which is also scikit-learn's choice. */
static inline uint32_t murmur(wb_string text) {
    uint32_t hash = 0;
    int64_t whole = text.size / 4 * 4;
    for (int64_t at = 0; at < whole; at += 4) {
        uint32_t block;
        memcpy(&block, text.bytes + at, 4);
        hash = rotate(hash ^ scramble(block), 13) * 5 + 0xE6546B64u;
    }
    uint32_t tail = 0;
    for (int64_t at = text.size - 1; at >= whole; at--) {
        tail = tail << 8 | (uint8_t)text.bytes[at];
    }
    hash ^= scramble(tail) ^ (uint32_t)text.size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
    return hash ^ hash >> 16;
}

static inline uint32_t bucket_of(wb_string phrase, uint32_t buckets) {
    uint32_t hash = murmur(phrase);
    return (hash >> 31 ? 0 - hash : hash) % buckets;
}

static void sort_few(uint32_t *items, int64_t count) {
    for (int64_t next = 1; next < count; next++) {
        uint32_t item = items[next];
        int64_t place = next;
        for (; place > 0 && items[place - 1] > item; place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

/* Items below `limit`. The result is in `items` or in `spare`. */
static const uint32_t *sort(uint32_t *items, uint32_t *spare, int64_t count, uint32_t limit) {
    if (count <= FEW_TO_SORT) {
        sort_few(items, count);
        return items;
    }
    for (int shift = 0; (limit - 1) >> shift; shift += DIGIT_BITS) {
        int64_t places[DIGIT_VALUES + 1] = {0};
        for (int64_t index = 0; index < count; index++) {
            places[(items[index] >> shift) % DIGIT_VALUES + 1]++;
        }
        for (uint32_t digit = 1; digit < DIGIT_VALUES && digit <= (limit - 1) >> shift; digit++) {
            places[digit] += places[digit - 1];
        }
        for (int64_t index = 0; index < count; index++) {
            spare[places[(items[index] >> shift) % DIGIT_VALUES]++] = items[index];
        }
        uint32_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

static wb_status add_text(const hashing *job, const wb_reader *reader, bucket_list *list,
                          piece *own, wb_call *call) {
    int64_t most = reader->count * job->phrase_words;
    WB_TRY(wb_memory_reserve((void **)&list->items, &list->capacity, 2 * most + 1,
                             sizeof *list->items, call));
    WB_TRY(wb_memory_reserve((void **)&own->entries, &own->capacity,
                             own->count + wb_min(most, job->buckets), sizeof(entry), call));
    int64_t count = 0;
    for (int words = 1; words <= job->phrase_words; words++) {
        for (int64_t first = 0; first + words <= reader->count; first++) {
            list->items[count++] = bucket_of(wb_reader_phrase(reader, first, words), job->buckets);
        }
    }
    const uint32_t *sorted = sort(list->items, list->items + most, count, job->buckets);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end] == sorted[first]) {
            end++;
        }
        own->entries[own->count++] = (entry){(int32_t)sorted[first], (float)(end - first)};
    }
    return WB_OK;
}

static int64_t rows_of_piece(const hashing *job, int64_t index) {
    return wb_min(TASK_ROWS, job->column->length - index * TASK_ROWS);
}

static wb_status hash_piece(void *context, int64_t index, int worker, wb_call *call) {
    const hashing *job = context;
    const int32_t *codes = job->column->values->data;
    piece *own = &job->pieces[index];
    WB_READER(reader);
    WB_SCOPED(release_list) bucket_list list = {0};
    for (int64_t at = 0; at < rows_of_piece(job, index); at++) {
        int64_t row = index * TASK_ROWS + at;
        if (wb_column_has(job->column, row)) {
            wb_string text = wb_column_level(job->column, codes[row]);
            WB_TRY(text.size < WB_TASK_ROWS ? WB_OK : wb_call_check(call));
            WB_TRY(wb_reader_read(&reader, text, job->alphabet, call));
            WB_TRY(add_text(job, &reader, &list, own, call));
        }
        own->ends[at] = own->count;
    }
    return WB_OK;
}

static wb_status move_piece(void *context, int64_t index, int worker, wb_call *call) {
    const hashing *job = context;
    piece *own = &job->pieces[index];
    int64_t *ends = (int64_t *)job->out->starts->data + 1 + index * TASK_ROWS;
    int32_t *indices = (int32_t *)job->out->indices->data + own->start;
    float *values = (float *)job->out->values->data + own->start;
    for (int64_t at = 0; at < rows_of_piece(job, index); at++) {
        ends[at] = own->start + own->ends[at];
    }
    for (int64_t at = 0; at < own->count; at++) {
        indices[at] = own->entries[at].bucket;
        values[at] = own->entries[at].count;
    }
    free(own->entries);
    own->entries = NULL;
    return WB_OK;
}

wb_status wb_words_hash(const wb_column *column, const uint32_t *alphabet, int64_t buckets,
                        int phrase_words, wb_sparse *out, wb_call *call) {
    WB_REQUIRE(column->storage == WB_TEXT, call, "only text has words");
    WB_REQUIRE(1 <= buckets && buckets <= WB_MAX_BUCKETS, call, "there are from 1 to %d buckets",
               WB_MAX_BUCKETS);
    WB_REQUIRE(1 <= phrase_words && phrase_words <= WB_MAX_PHRASE_WORDS, call,
               "a phrase has from 1 to %d words", WB_MAX_PHRASE_WORDS);
    WB_SCOPED(release_hashing)
    hashing job = {.column = column,
                   .alphabet = alphabet,
                   .buckets = (uint32_t)buckets,
                   .phrase_words = phrase_words,
                   .out = out,
                   .piece_count = wb_pieces(column->length, TASK_ROWS)};
    WB_TAKE_ZEROED(job.pieces, &job.scratch, job.piece_count, call);
    WB_TRY(wb_pool_run(job.piece_count, hash_piece, &job, call));
    int64_t entries = 0;
    for (int64_t index = 0; index < job.piece_count; index++) {
        job.pieces[index].start = entries;
        entries += job.pieces[index].count;
    }
    WB_TRY(wb_sparse_start(column->length, buckets, entries, out, call));
    *(int64_t *)out->starts->data = 0;
    return wb_pool_run(job.piece_count, move_piece, &job, call);
}
