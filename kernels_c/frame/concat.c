/* Making one column from the rows of several. */
#include "frame/dictionary.h"
#include "wb_table.h"

static wb_status append_text(const wb_column *part, wb_dictionary *levels, int32_t *codes,
                             wb_call *call) {
    WB_SCRATCH(scratch);
    int32_t *known_plus_one;
    WB_TAKE_ZEROED(known_plus_one, &scratch, part->level_count, call);
    for (int64_t row = 0; row < part->length; row++) {
        int32_t level = ((const int32_t *)part->values->data)[row];
        codes[row] = 0;
        if (!wb_column_has(part, row)) {
            continue;
        }
        if (!known_plus_one[level]) {
            WB_TRY(wb_dictionary_add(levels, wb_column_level(part, level), &codes[row], call));
            known_plus_one[level] = codes[row] + 1;
        }
        codes[row] = known_plus_one[level] - 1;
    }
    return WB_OK;
}

wb_status wb_columns_concat(const wb_column *const *parts, int64_t count, wb_column *out,
                            wb_call *call) {
    WB_REQUIRE(count >= 1, call, "there are no columns to concatenate");
    wb_storage storage = parts[0]->storage;
    int64_t length = 0;
    for (int64_t index = 0; index < count; index++) {
        WB_REQUIRE(parts[index]->storage == storage, call, "the columns are not of one storage");
        length += parts[index]->length;
    }
    WB_TRY(wb_column_start(storage, length, out, call));
    WB_DICTIONARY(levels);
    void *values = out->values->data;
    for (int64_t index = 0, start = 0; index < count; start += parts[index++]->length) {
        const wb_column *part = parts[index];
        WB_TRY(wb_call_check(call));
        if (storage == WB_TEXT) {
            WB_TRY(append_text(part, &levels, (int32_t *)values + start, call));
        } else if (storage != WB_BOOL) {
            memcpy((int64_t *)values + start, part->values->data, 8 * (size_t)part->length);
        }
        for (int64_t row = 0; (part->missing || storage == WB_BOOL) && row < part->length; row++) {
            if (!wb_column_has(part, row)) {
                wb_bitmap_clear(out->validity->data, start + row);
            } else if (storage == WB_BOOL && wb_bitmap_get(part->values->data, row)) {
                wb_bitmap_set(values, start + row);
            }
        }
    }
    wb_column_finish(out);
    return storage == WB_TEXT ? wb_dictionary_export(&levels, out, call) : WB_OK;
}

wb_status wb_column_choose(const wb_column *mask, const wb_column *yes, const wb_column *no,
                           wb_column *out, wb_call *call) {
    int64_t length = mask->length;
    WB_REQUIRE(mask->storage == WB_BOOL && (yes->length == 1 || yes->length == length) &&
                   (no->length == 1 || no->length == length),
               call, "choosing needs a mask of booleans, and a value for each of its rows");
    WB_COLUMN(both);
    WB_COLUMN(rows);
    WB_TRY(wb_columns_concat((const wb_column *[]){yes, no}, 2, &both, call));
    WB_TRY(wb_column_start(WB_INT, length, &rows, call));
    wb_column_finish(&rows);
    for (int64_t row = 0; row < length; row++) {
        bool chosen = wb_column_has(mask, row) && wb_bitmap_get(mask->values->data, row);
        ((int64_t *)rows.values->data)[row] =
            (chosen ? 0 : yes->length) + ((chosen ? yes : no)->length == 1 ? 0 : row);
    }
    return wb_column_take(&both, &rows, out, call);
}
