#include "stats/bins.h"

enum {
    MAX_SEGMENTS = 32
};

wb_status wb_binner_start(const wb_column *column, const wb_column *cuts, wb_scratch *scratch,
                          wb_binner *out, wb_call *call) {
    WB_REQUIRE(cuts->storage == column->storage && cuts->bytes == column->bytes && !cuts->missing,
               call, "a histogram's cuts must be values of its column's kind");
    *out = (wb_binner){.column = column, .cut_count = cuts->length};
    WB_TRY(wb_column_all_keys(cuts, scratch, &out->cut_keys, call));
    if (column->storage == WB_TEXT) {
        WB_TAKE_ZEROED(out->level_bins, scratch, column->level_count, call);
    }
    for (int64_t cut = 0; cut < cuts->length; cut++) {
        if (out->level_bins) {
            out->level_bins[wb_key_to_integer(out->cut_keys[cut])] = (int32_t)cut + 1;
        } else {
            WB_REQUIRE(cut == 0 || out->cut_keys[cut - 1] < out->cut_keys[cut], call,
                       "a histogram's edges must increase");
        }
    }
    return WB_OK;
}

void wb_binner_place(const wb_binner *binner, int64_t start, int64_t count, int32_t *bins) {
    uint64_t keys[WB_BLOCK_ROWS];
    wb_column_keys(binner->column, start, count, keys);
    for (int64_t row = 0; row < count; row++) {
        int64_t bin = !wb_column_has(binner->column, start + row) ? binner->cut_count + 1
                      : binner->level_bins
                          ? binner->level_bins[wb_key_to_integer(keys[row])]
                          : wb_keys_rank(binner->cut_keys, binner->cut_count, keys[row]);
        bins[row] = (int32_t)bin;
    }
}

double wb_totals_origin(const wb_column *target) {
    for (int64_t row = 0; target && row < target->length; row++) {
        double block;
        double value = *wb_column_floats(target, row, 1, &block);
        if (isfinite(value)) {
            return value;
        }
    }
    return 0;
}

int64_t wb_totals_segment_rows(int64_t length) {
    return wb_max(WB_TASK_ROWS, WB_BLOCK_ROWS * wb_pieces(length, MAX_SEGMENTS * WB_BLOCK_ROWS));
}

void wb_totals_finish(const wb_totals *segments, int64_t segment_count, int64_t bin_count,
                      double origin, wb_bin *out) {
    for (int64_t bin = 0; bin < bin_count; bin++) {
        wb_totals all = {0};
        for (int64_t segment = 0; segment < segment_count; segment++) {
            wb_totals_add(&all, segments[segment * bin_count + bin]);
        }
        double n = (double)all.target_rows;
        out[bin] = (wb_bin){all.rows, all.target_rows, NAN, NAN};
        if (n >= 1) {
            out[bin].target_mean = origin + all.sum / n;
        }
        if (n >= 2) {
            out[bin].target_std = sqrt(fmax(0, all.squares - all.sum * all.sum / n) / (n - 1));
        }
    }
}
