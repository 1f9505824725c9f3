/* Numbering distinct keys, and looking other keys up among them. */
#include <stdlib.h>

#include "frame/dictionary.h"
#include "runtime/random.h"
#include "wb_table.h"

enum {
    SMALL_RANGE = 1 << 16,
    FIRST_SLOTS = 1 << 10,
    LOOKAHEAD = 16,
};

typedef struct slot {
    uint64_t key;
    int32_t number_plus_one;
} slot;

/* Keys that lie close together index `table` directly. Others are hashed into `slots`. */
typedef struct key_index {
    int64_t count;
    int32_t missing_plus_one;
    uint64_t low;
    uint64_t width;
    int32_t *table;
    uint64_t slot_mask;
    slot *slots;
    int64_t *firsts;
    int64_t first_capacity;
} key_index;

static void release_index(key_index *index) {
    free(index->table);
    free(index->slots);
    free(index->firsts);
}

static inline slot *home_of(const key_index *index, uint64_t key) {
    return &index->slots[wb_random_mix(key) & index->slot_mask];
}

static inline slot *probe(const key_index *index, uint64_t key) {
    slot *found = home_of(index, key);
    while (found->number_plus_one && found->key != key) {
        found = found == index->slots + index->slot_mask ? index->slots : found + 1;
    }
    return found;
}

static void *allocate_zeros(int64_t count, int64_t size, wb_call *call) {
    void *memory = wb_memory_allocate(count, size, call);
    return memory ? memset(memory, 0, (size_t)(count * size)) : NULL;
}

/* Makes room for a whole block of new keys, so that adding one never fails. */
static wb_status make_room(key_index *index, wb_call *call) {
    int64_t needed = index->count + WB_BLOCK_ROWS;
    WB_TRY(wb_memory_reserve((void **)&index->firsts, &index->first_capacity, needed,
                             sizeof *index->firsts, call));
    if (index->table || (index->slots && 2 * (uint64_t)needed <= index->slot_mask)) {
        return WB_OK;
    }
    key_index old = *index;
    index->slot_mask = 4 * (old.slots ? old.slot_mask + 1 : FIRST_SLOTS) - 1;
    index->slots = allocate_zeros((int64_t)index->slot_mask + 1, sizeof(slot), call);
    for (uint64_t at = 0; index->slots && old.slots && at <= old.slot_mask; at++) {
        if (old.slots[at].number_plus_one) {
            *probe(index, old.slots[at].key) = old.slots[at];
        }
    }
    free(old.slots);
    return index->slots ? WB_OK : WB_NO_MEMORY;
}

static wb_status choose_layout(const wb_column *column, key_index *index, wb_call *call) {
    uint64_t limit = (uint64_t)wb_max(SMALL_RANGE, 2 * column->length);
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (int64_t start = 0; start < column->length; start += WB_BLOCK_ROWS) {
        int64_t count = wb_min(WB_BLOCK_ROWS, column->length - start);
        uint64_t keys[WB_BLOCK_ROWS];
        wb_column_keys(column, start, count, keys);
        for (int64_t row = 0; row < count; row++) {
            if ((keys[row] < low || keys[row] > high) && wb_column_has(column, start + row)) {
                low = keys[row] < low ? keys[row] : low;
                high = keys[row] > high ? keys[row] : high;
            }
        }
        if (low <= high && high - low >= limit) {
            return make_room(index, call);
        }
    }
    index->low = low;
    index->width = low <= high ? high - low + 1 : 0;
    index->table = allocate_zeros((int64_t)index->width, sizeof *index->table, call);
    return index->table ? make_room(index, call) : WB_NO_MEMORY;
}

static wb_status build_index(const wb_column *column, key_index *index, wb_column *groups,
                             wb_call *call) {
    WB_TRY(choose_layout(column, index, call));
    WB_TRY(wb_column_start(WB_INT, column->length, groups, call));
    wb_column_finish(groups);
    int64_t *numbers = groups->values->data;
    for (int64_t start = 0; start < column->length; start += WB_BLOCK_ROWS) {
        WB_TRY(wb_call_check(call));
        WB_TRY(make_room(index, call));
        int64_t count = wb_min(WB_BLOCK_ROWS, column->length - start);
        uint64_t keys[WB_BLOCK_ROWS];
        wb_column_keys(column, start, count, keys);
        const key_index fixed = *index;
        for (int64_t row = 0; row < count; row++) {
            int32_t *entry = &index->missing_plus_one;
            if (!wb_column_has(column, start + row)) {
            } else if (fixed.slots) {
                __builtin_prefetch(home_of(&fixed, keys[wb_min(row + LOOKAHEAD, count - 1)]));
                slot *found = probe(&fixed, keys[row]);
                found->key = keys[row];
                entry = &found->number_plus_one;
            } else if (keys[row] - fixed.low < fixed.width) {
                entry = &fixed.table[keys[row] - fixed.low];
            }
            if (*entry == 0) {
                index->firsts[index->count++] = start + row;
                *entry = (int32_t)index->count;
            }
            numbers[start + row] = *entry - 1;
        }
    }
    return WB_OK;
}

typedef struct lookup {
    key_index index;
    wb_storage indexed_as;
    const wb_column *column;
    const int32_t *levels; /* For text: each level's code in the indexed column, or -1. */
    wb_column *out;
} lookup;

/* Turns a key of the column into the equal key of the indexed one, if there can be one. */
static inline bool convert_key(const lookup *job, uint64_t *key) {
    bool from_float = job->column->storage == WB_FLOAT;
    if (job->levels) {
        *key = wb_key_from_integer(job->levels[wb_key_to_integer(*key)]);
        return true;
    }
    if (from_float == (job->indexed_as == WB_FLOAT)) {
        return true;
    }
    double number = wb_key_to_number(job->column->storage, *key);
    if (!(number >= -0x1p63 && number < 0x1p63)) {
        return false;
    }
    int64_t integer = (int64_t)number;
    bool exact = from_float ? (double)integer == number : integer == wb_key_to_integer(*key);
    *key = from_float ? wb_key_from_integer(integer) : wb_key_from_float(number);
    return exact;
}

static wb_status look_up_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const lookup job = *(const lookup *)context;
    uint64_t keys[WB_BLOCK_ROWS];
    wb_column_keys(job.column, start, count, keys);
    int64_t *numbers = (int64_t *)job.out->values->data + start;
    for (int64_t row = 0; row < count; row++) {
        uint64_t key = keys[row];
        int32_t found = 0;
        if (!wb_column_has(job.column, start + row) || !convert_key(&job, &key)) {
        } else if (job.index.slots) {
            __builtin_prefetch(home_of(&job.index, keys[wb_min(row + LOOKAHEAD, count - 1)]));
            found = probe(&job.index, key)->number_plus_one;
        } else if (key - job.index.low < job.index.width) {
            found = job.index.table[key - job.index.low];
        }
        numbers[row] = found - 1;
        if (!found) {
            wb_bitmap_clear(job.out->validity->data, start + row);
        }
    }
    return WB_OK;
}

static wb_status match_levels(const wb_column *column, const wb_column *indexed, int32_t *codes,
                              wb_call *call) {
    WB_DICTIONARY(known);
    for (int64_t level = 0; level < indexed->level_count; level++) {
        int32_t code;
        WB_TRY(wb_dictionary_add(&known, wb_column_level(indexed, level), &code, call));
    }
    for (int64_t level = 0; level < column->level_count; level++) {
        codes[level] = wb_dictionary_find(&known, wb_column_level(column, level));
    }
    return WB_OK;
}

typedef struct numbering {
    wb_column groups;
    wb_column firsts;
    wb_column matches;
} numbering;

static void release_numbering(numbering *result) {
    wb_column_release(&result->groups);
    wb_column_release(&result->firsts);
    wb_column_release(&result->matches);
}

static wb_status number_column(const wb_column *key, const wb_column *probes, numbering *out,
                               wb_call *call) {
    WB_SCOPED(release_index) key_index index = {0};
    WB_TRY(build_index(key, &index, &out->groups, call));
    WB_TRY(wb_column_start(WB_INT, index.count, &out->firsts, call));
    memcpy(out->firsts.values->data, index.firsts, (size_t)index.count * sizeof *index.firsts);
    wb_column_finish(&out->firsts);
    if (!probes) {
        return WB_OK;
    }
    WB_REQUIRE((key->storage == WB_TEXT) == (probes->storage == WB_TEXT), call,
               "text matches only text");
    WB_SCRATCH(scratch);
    int32_t *levels = NULL;
    if (key->storage == WB_TEXT) {
        WB_TAKE(levels, &scratch, probes->level_count, call);
        WB_TRY(match_levels(probes, key, levels, call));
    }
    WB_TRY(wb_column_start(WB_INT, probes->length, &out->matches, call));
    lookup job = {index, key->storage, probes, levels, &out->matches};
    WB_TRY(wb_blocks_run(probes->length, look_up_block, &job, call));
    wb_column_finish(&out->matches);
    return WB_OK;
}

/* Makes `major` one key for both, in place. Each is below 2^31, so nothing overflows. */
static wb_status merge_numbers(wb_column *major, const wb_column *minor, int64_t minor_count,
                               wb_call *call) {
    if (!major->validity) {
        WB_TRY(wb_bitmap_allocate(major->length, true, &major->validity, call));
    }
    int64_t *numbers = major->values->data;
    for (int64_t row = 0; row < major->length; row++) {
        numbers[row] = numbers[row] * minor_count + ((const int64_t *)minor->values->data)[row];
        if (!wb_column_has(minor, row)) {
            wb_bitmap_clear(major->validity->data, row);
        }
    }
    wb_column_finish(major);
    return WB_OK;
}

wb_status wb_columns_group(const wb_column *const *keys, const wb_column *const *probes,
                           int64_t count, wb_column *groups, wb_column *firsts, wb_column *matches,
                           wb_call *call) {
    WB_TRY(wb_table_check(keys, count, call));
    WB_TRY(probes ? wb_table_check(probes, count, call) : WB_OK);
    WB_SCOPED(release_numbering) numbering all = {0};
    WB_TRY(number_column(keys[0], probes ? probes[0] : NULL, &all, call));
    for (int64_t index = 1; index < count; index++) {
        WB_SCOPED(release_numbering) numbering earlier = all;
        WB_SCOPED(release_numbering) numbering next = {0};
        all = (numbering){0};
        WB_TRY(number_column(keys[index], probes ? probes[index] : NULL, &next, call));
        WB_TRY(merge_numbers(&earlier.groups, &next.groups, next.firsts.length, call));
        if (probes) {
            WB_TRY(merge_numbers(&earlier.matches, &next.matches, next.firsts.length, call));
        }
        WB_TRY(number_column(&earlier.groups, probes ? &earlier.matches : NULL, &all, call));
    }
    *groups = all.groups;
    *firsts = all.firsts;
    if (probes) {
        *matches = all.matches;
    }
    all = (numbering){0};
    return WB_OK;
}
