/* Numbering distinct strings in order of first appearance. */
#pragma once

#include "frame/column.h"

typedef struct wb_dictionary_slot {
    uint64_t head; /* The first eight bytes, which settle most comparisons. */
    uint32_t hash;
    int32_t code_plus_one; /* Zero in an empty slot. */
} wb_dictionary_slot;

/* Starts zeroed. One thread uses a dictionary at a time. */
typedef struct wb_dictionary {
    int64_t count;
    wb_dictionary_slot *slots;
    int64_t slot_count;
    int64_t *offsets;
    int64_t offset_capacity;
    char *bytes;
    int64_t byte_capacity;
} wb_dictionary;

#define WB_DICTIONARY(name) WB_SCOPED(wb_dictionary_release) wb_dictionary name = {0}

void wb_dictionary_release(wb_dictionary *dictionary);

/* The code of `string`, which is copied in if it is new. */
wb_status wb_dictionary_add(wb_dictionary *dictionary, wb_string string, int32_t *code,
                            wb_call *call);

/* The code of `string`, or -1. */
int32_t wb_dictionary_find(const wb_dictionary *dictionary, wb_string string);

static inline wb_string wb_dictionary_get(const wb_dictionary *dictionary, int64_t code) {
    const int64_t *offsets = dictionary->offsets;
    return (wb_string){dictionary->bytes + offsets[code], offsets[code + 1] - offsets[code]};
}

/* Copies the strings into `column` as its levels. */
wb_status wb_dictionary_export(const wb_dictionary *dictionary, wb_column *column, wb_call *call);
