/* Keeping rows that belong together on one side of a split, and in one piece in a bootstrap. */
#pragma once

#include "wb_frame.h"
#include "wb_tensor.h"

/* Deals groups of `sizes` rows into `part_count` parts whose rows follow `shares`, giving each
 * group's part. No part is left empty while there are groups for it.
 *
 * `strata` is NULL, or gives each group a code below `stratum_count`; each stratum is then shared
 * out in about the same proportions. */
wb_status wb_groups_deal(const wb_column *sizes, const wb_column *strata, int64_t stratum_count,
                         const double *shares, int64_t part_count, uint64_t seed, wb_column *out,
                         wb_call *call);

/* Resamples are computed this many at a time, and their count is a multiple of it. */
#define WB_RESAMPLE_LANES 8

/* A bootstrap over units of rows. `units` gives each row's unit, below `unit_count` and with no
 * gaps. Each of `count` resamples draws `unit_count` units with replacement. */
typedef struct wb_bootstrap {
    const wb_column *units;
    int64_t unit_count;
    int64_t count;
    uint64_t seed;
} wb_bootstrap;

/* How often each unit is in each resample: `unit_count` rows of `count` values. */
wb_status wb_bootstrap_draw(const wb_bootstrap *bootstrap, double *draws, wb_call *call);

/* The scores of `wb_score_classes` in each resample: `count` values each of the AUC, the accuracy
 * and the log loss. An undefined score is NaN. */
wb_status wb_bootstrap_classes(const wb_bootstrap *bootstrap, const wb_tensor *probabilities,
                               const wb_tensor *labels, double *scores, wb_call *call);

/* The same for `wb_score_values` with one output: the RMSE, the MAE and R2. */
wb_status wb_bootstrap_values(const wb_bootstrap *bootstrap, const wb_tensor *predicted,
                              const wb_tensor *actual, double *scores, wb_call *call);
