/* Making columns from other libraries' memory. */
#include <inttypes.h>

#include "frame/dictionary.h"

static void copy_bits(wb_bits source, int64_t length, uint64_t *words) {
    if (!source.bits) {
        return;
    }
    for (int64_t word = 0; word < wb_bitmap_words(length); word++) {
        int64_t first = source.offset + 64 * word;
        int64_t end = source.offset + wb_min(length, 64 * (word + 1));
        __uint128_t bits = 0;
        memcpy(&bits, source.bits + first / 8, (size_t)(wb_pieces(end, 8) - first / 8));
        words[word] = (uint64_t)(bits >> first % 8) & wb_bitmap_span(length, word);
    }
}

typedef struct number_import {
    const char *source;
    wb_column *out;
} number_import;

static wb_status import_numbers(void *context, int64_t start, int64_t count, wb_call *call) {
    const number_import *import = context;
    char *values = import->out->values->data;
    if (values != import->source) {
        memcpy(values + 8 * start, import->source + 8 * start, 8 * (size_t)count);
    }
    if (import->out->storage != WB_FLOAT) {
        return WB_OK;
    }
    /* Adding one unit to the magnitude of infinity carries into the sign bit only for NaN. Most
     * blocks have none, and this test vectorises. */
    const uint64_t *bits = (const uint64_t *)values + start;
    const uint64_t past_infinity = 0x000FFFFFFFFFFFFFu;
    uint64_t any = 0;
    for (int64_t index = 0; index < count; index++) {
        any |= (bits[index] & ~WB_KEY_SIGN) + past_infinity;
    }
    for (int64_t index = 0; any & WB_KEY_SIGN && index < count; index++) {
        if (((bits[index] & ~WB_KEY_SIGN) + past_infinity) & WB_KEY_SIGN) {
            wb_bitmap_clear(import->out->validity->data, start + index);
        }
    }
    return WB_OK;
}

wb_status wb_column_from_numbers(wb_storage storage, int64_t length, wb_buffer *values,
                                 wb_bits validity, bool copy, wb_column *out, wb_call *call) {
    WB_REQUIRE(storage == WB_INT || storage == WB_FLOAT, call, "expected integers or floats");
    WB_REQUIRE(length >= 0 && length <= values->size / 8, call,
               "%" PRId64 " numbers do not fit in %" PRId64 " bytes", length, values->size);
    if (copy || (uintptr_t)values->data % 8 != 0) {
        WB_TRY(wb_column_start(storage, length, out, call));
    } else {
        *out = (wb_column){.storage = storage, .length = length};
        out->values = wb_buffer_retain(values);
        WB_TRY(wb_bitmap_allocate(length, true, &out->validity, call));
    }
    copy_bits(validity, length, out->validity->data);
    number_import import = {values->data, out};
    WB_TRY(wb_blocks_run(length, import_numbers, &import, call));
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_column_from_bits(int64_t length, wb_bits values, wb_bits validity, wb_column *out,
                              wb_call *call) {
    WB_REQUIRE(values.bits || length == 0, call, "booleans need a bitmap of values");
    WB_TRY(wb_column_start(WB_BOOL, length, out, call));
    copy_bits(values, length, out->values->data);
    copy_bits(validity, length, out->validity->data);
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_column_from_strings(int64_t length, const int64_t *offsets, const char *bytes,
                                 int64_t byte_count, wb_bits validity, wb_column *out,
                                 wb_call *call) {
    WB_TRY(wb_column_start(WB_TEXT, length, out, call));
    copy_bits(validity, length, out->validity->data);
    WB_DICTIONARY(levels);
    int32_t *codes = out->values->data;
    for (int64_t row = 0; row < length; row++) {
        if (row % WB_TASK_ROWS == 0) {
            WB_TRY(wb_call_check(call));
        }
        codes[row] = 0;
        if (wb_column_has(out, row)) {
            int64_t begin = offsets[row];
            int64_t end = offsets[row + 1];
            WB_REQUIRE(begin >= 0 && begin <= end && end <= byte_count, call,
                       "string %" PRId64 " lies outside its %" PRId64 " bytes", row, byte_count);
            wb_string string = {begin < end ? bytes + begin : "", end - begin};
            WB_TRY(wb_dictionary_add(&levels, string, &codes[row], call));
        }
    }
    wb_column_finish(out);
    return wb_dictionary_export(&levels, out, call);
}
