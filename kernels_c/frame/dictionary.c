#include "frame/dictionary.h"

#include <stdlib.h>

#include "runtime/random.h"

enum {
    FIRST_SLOT_COUNT = 16
};

void wb_dictionary_release(wb_dictionary *dictionary) {
    free(dictionary->slots);
    free(dictionary->offsets);
    free(dictionary->bytes);
    *dictionary = (wb_dictionary){0};
}

/* Packs up to eight bytes so that strings of one size differ exactly when their words do. The
 * loads overlap rather than read past the end. */
static inline uint64_t load_word(const char *bytes, int64_t size) {
    uint64_t word = 0;
    if (size >= 8) {
        memcpy(&word, bytes, 8);
    } else if (size >= 4) {
        uint32_t first;
        uint32_t last;
        memcpy(&first, bytes, 4);
        memcpy(&last, bytes + size - 4, 4);
        word = first | (uint64_t)last << 32;
    } else if (size > 0) {
        const uint8_t *octets = (const uint8_t *)bytes;
        word = (uint64_t)(octets[0] | octets[size / 2] << 8 | octets[size - 1] << 16);
    }
    return word;
}

static inline wb_dictionary_slot describe(wb_string string) {
    uint64_t head = load_word(string.bytes, string.size);
    uint64_t hash = wb_random_bits(head, (uint64_t)string.size);
    for (int64_t at = 8; at < string.size; at += 8) {
        hash = wb_random_mix(hash ^ load_word(string.bytes + at, string.size - at));
    }
    /* With the size in its top bits, a short string's hash and head say all there is to say. */
    uint32_t size = (uint32_t)wb_min(string.size, 15);
    return (wb_dictionary_slot){head, (uint32_t)hash >> 4 | size << 28, 0};
}

/* The slot that holds `string`, or the empty one where it belongs. */
static inline wb_dictionary_slot *probe(const wb_dictionary *dictionary, wb_string string,
                                        wb_dictionary_slot wanted) {
    int64_t mask = dictionary->slot_count - 1;
    for (int64_t index = wanted.hash & mask;; index = (index + 1) & mask) {
        wb_dictionary_slot *slot = &dictionary->slots[index];
        if (slot->code_plus_one == 0) {
            return slot;
        }
        if (slot->hash == wanted.hash && slot->head == wanted.head &&
            (string.size <= 8 ||
             wb_string_compare(wb_dictionary_get(dictionary, slot->code_plus_one - 1), string) ==
                 0)) {
            return slot;
        }
    }
}

__attribute__((noinline)) static wb_status grow_slots(wb_dictionary *dictionary, wb_call *call) {
    int64_t count = wb_max(FIRST_SLOT_COUNT, 2 * dictionary->slot_count);
    wb_dictionary_slot *slots = wb_memory_allocate(count, sizeof *slots, call);
    if (!slots) {
        return WB_NO_MEMORY;
    }
    memset(slots, 0, (size_t)count * sizeof *slots);
    for (int64_t old = 0; old < dictionary->slot_count; old++) {
        wb_dictionary_slot slot = dictionary->slots[old];
        if (slot.code_plus_one) {
            int64_t index = slot.hash & (count - 1);
            while (slots[index].code_plus_one) {
                index = (index + 1) & (count - 1);
            }
            slots[index] = slot;
        }
    }
    free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_count = count;
    return WB_OK;
}

__attribute__((noinline)) static wb_status append(wb_dictionary *dictionary, wb_string string,
                                                  wb_call *call) {
    int64_t count = dictionary->count;
    if (count == INT32_MAX - 1) {
        return wb_call_fail(call, WB_OVERFLOW, "a column has more than %d distinct texts",
                            INT32_MAX - 1);
    }
    int64_t used = count ? dictionary->offsets[count] : 0;
    WB_TRY(wb_memory_reserve((void **)&dictionary->offsets, &dictionary->offset_capacity, count + 2,
                             sizeof(int64_t), call));
    WB_TRY(wb_memory_reserve((void **)&dictionary->bytes, &dictionary->byte_capacity,
                             used + string.size, 1, call));
    memcpy(dictionary->bytes + used, string.bytes, (size_t)string.size);
    dictionary->offsets[count] = used;
    dictionary->offsets[count + 1] = used + string.size;
    dictionary->count++;
    return WB_OK;
}

wb_status wb_dictionary_add(wb_dictionary *dictionary, wb_string string, int32_t *code,
                            wb_call *call) {
    /* A sparse table saves mispredicted branches, and costs little while it is small. */
    if ((dictionary->count < 1024 ? 8 : 2) * dictionary->count >= dictionary->slot_count) {
        WB_TRY(grow_slots(dictionary, call));
    }
    wb_dictionary_slot wanted = describe(string);
    wb_dictionary_slot *slot = probe(dictionary, string, wanted);
    if (slot->code_plus_one == 0) {
        WB_TRY(append(dictionary, string, call));
        *slot = wanted;
        slot->code_plus_one = (int32_t)dictionary->count;
    }
    *code = slot->code_plus_one - 1;
    return WB_OK;
}

int32_t wb_dictionary_find(const wb_dictionary *dictionary, wb_string string) {
    return dictionary->count ? probe(dictionary, string, describe(string))->code_plus_one - 1 : -1;
}

wb_status wb_dictionary_export(const wb_dictionary *dictionary, wb_column *column, wb_call *call) {
    int64_t count = dictionary->count;
    int64_t used = count ? dictionary->offsets[count] : 0;
    column->level_count = count;
    WB_TRY(wb_buffer_allocate(count + 1, sizeof(int64_t), &column->offsets, call));
    WB_TRY(wb_buffer_allocate(used, 1, &column->bytes, call));
    int64_t *offsets = column->offsets->data;
    offsets[0] = 0;
    if (count) {
        memcpy(offsets, dictionary->offsets, (size_t)(count + 1) * sizeof *offsets);
        memcpy(column->bytes->data, dictionary->bytes, (size_t)used);
    }
    return WB_OK;
}
