/* Choosing where a feature's bins meet. */
#include "frame/tally.h"
#include "runtime/pool.h"
#include "trees/source.h"

static wb_status copy_to_column(const wb_source *source, int64_t feature, wb_column *out,
                                wb_call *call) {
    WB_TRY(wb_column_start(WB_FLOAT, source->rows, out, call));
    for (int64_t row = 0; row < source->rows; row++) {
        wb_column_set_float(out, row, wb_source_value(source, row, feature));
    }
    wb_column_finish(out);
    return WB_OK;
}

/* At least `low` and below `high`, halfway if that can be. */
static double between(double low, double high) {
    double middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

/* A value with more than a bin's share of the rows gets a bin to itself, and the others share what
 * bins remain evenly. Gives the number of edges. */
static int64_t cut(const wb_column *column, const wb_tally *tally, int64_t max_bins,
                   double *edges) {
    const int64_t *counts = tally->counts;
    int64_t light_rows = column->length - column->missing;
    int64_t light_bins = max_bins;
    int64_t heavy = wb_pieces(light_rows, max_bins);
    for (int64_t value = 0; value < tally->size; value++) {
        light_rows -= counts[value] >= heavy ? counts[value] : 0;
        light_bins -= counts[value] >= heavy;
    }
    int64_t made = 0;
    int64_t held = 0;
    for (int64_t value = 0; value + 1 < tally->size && made + 1 < max_bins; value++) {
        bool is_heavy = counts[value] >= heavy;
        held += is_heavy ? 0 : counts[value];
        int64_t fullness = held * light_bins * (counts[value + 1] >= heavy ? 2 : 1);
        bool has_room = tally->size - value <= max_bins - made;
        double low = wb_key_to_number(column->storage, tally->keys[value]);
        double high = wb_key_to_number(column->storage, tally->keys[value + 1]);
        /* Integers beyond 2^53 can differ as keys and yet be one double. */
        if ((is_heavy || has_room || fullness >= light_rows) && low < high) {
            edges[made++] = between(low, high);
            light_rows -= held;
            light_bins -= !is_heavy;
            held = 0;
        }
    }
    return made;
}

typedef struct cutting {
    const wb_source *source;
    wb_cuts *cuts;
} cutting;

static wb_status cut_feature(void *context, int64_t feature, int worker, wb_call *call) {
    const cutting *job = context;
    wb_cuts *cuts = &job->cuts[feature];
    if (cuts->is_category) {
        return WB_OK;
    }
    const wb_column *column = wb_source_column(job->source, feature);
    WB_COLUMN(copy);
    if (!column || column->storage == WB_TEXT) {
        WB_TRY(copy_to_column(job->source, feature, &copy, call));
        column = &copy;
    }
    WB_TALLY(tally);
    WB_TRY(wb_tally_column(column, false, &tally, call));
    cuts->last = 1 + cut(column, &tally, cuts->last, cuts->edges);
    return WB_OK;
}

wb_status wb_cuts_find(const wb_source *source, wb_cuts *cuts, wb_call *call) {
    WB_TRY(wb_source_check(source, cuts, call));
    cutting job = {source, cuts};
    return wb_pool_run(source->features, cut_feature, &job, call);
}
