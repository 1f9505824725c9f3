/* Micci-Barreca's (2001) blend of a category's mean with the overall mean. */
#include <math.h>

#include "frame/codes.h"
#include "runtime/pool.h"
#include "wb_learning.h"
#include "wb_summaries.h"

typedef struct category {
    double count;
    double mean;
    double variation; /* The sum of squared deviations from `mean`. */
} category;

typedef struct encoding_job {
    const wb_column *codes;
    int64_t category_count;
    const double *target;
    double smoothing;
    const int64_t *folds;
    int64_t fold_count;
    double *encodings;
    double *out;
} encoding_job;

static inline int64_t category_of(const encoding_job *job, int64_t row) {
    const int64_t *codes = job->codes->values->data;
    return wb_column_has(job->codes, row) ? codes[row] : job->category_count;
}

/* Summarises each category from the rows outside `fold`. */
static void summarize(const encoding_job *job, int64_t fold, category *categories) {
    for (int64_t row = 0; row < job->codes->length; row++) {
        double used = !job->folds || job->folds[row] != fold;
        category *own = &categories[category_of(job, row)];
        own->count += used;
        own->mean += used * job->target[row];
    }
    for (category *own = categories; own <= categories + job->category_count; own++) {
        own->mean /= fmax(own->count, 1);
    }
    for (int64_t row = 0; job->smoothing < 0 && row < job->codes->length; row++) {
        double used = !job->folds || job->folds[row] != fold;
        category *own = &categories[category_of(job, row)];
        double deviation = used * (job->target[row] - own->mean);
        own->variation += deviation * deviation;
    }
}

static double blend(category own, category all, double smoothing) {
    if (own.count == 0 || (smoothing < 0 && all.variation == 0)) {
        return all.mean;
    }
    if (smoothing < 0) {
        smoothing = (own.variation / own.count) / (all.variation / all.count);
    }
    return all.mean + (own.mean - all.mean) * (own.count / (own.count + smoothing));
}

/* The last of the categories is that of the missing rows. */
static wb_status blend_all(const category *categories, int64_t count, double smoothing,
                           double *encodings, wb_call *call) {
    category all = {0};
    for (const category *own = categories; own < categories + count; own++) {
        all.count += own->count;
        all.mean += own->count * own->mean;
    }
    WB_REQUIRE(all.count > 0, call, "a fold leaves no rows to learn the encoding from");
    all.mean /= all.count;
    for (const category *own = categories; own < categories + count; own++) {
        double deviation = own->mean - all.mean;
        all.variation += own->variation + own->count * deviation * deviation;
    }
    for (int64_t code = 0; code < count; code++) {
        encodings[code] = blend(categories[code], all, smoothing);
    }
    encodings[count] = all.mean;
    return WB_OK;
}

wb_status wb_bins_encode(const wb_bin *bins, int64_t count, double smoothing, double *encodings,
                         wb_call *call) {
    WB_SCRATCH(scratch);
    category *categories;
    WB_TAKE_ZEROED(categories, &scratch, count, call);
    for (int64_t code = 0; code < count; code++) {
        double rows = (double)bins[code].target_rows;
        double deviation = rows > 1 ? bins[code].target_std : 0;
        if (rows > 0) {
            categories[code] =
                (category){rows, bins[code].target_mean, (rows - 1) * deviation * deviation};
        }
    }
    return blend_all(categories, count, smoothing, encodings, call);
}

/* Fold `fold_count` holds no rows, so its task learns the encodings of all of them. */
static wb_status encode_fold(void *context, int64_t fold, int worker, wb_call *call) {
    const encoding_job *job = context;
    WB_SCRATCH(scratch);
    category *categories;
    double *encodings = job->encodings;
    WB_TAKE_ZEROED(categories, &scratch, job->category_count + 1, call);
    if (fold < job->fold_count) {
        WB_TAKE(encodings, &scratch, job->category_count + 2, call);
    }
    summarize(job, fold, categories);
    WB_TRY(blend_all(categories, job->category_count + 1, job->smoothing, encodings, call));
    for (int64_t row = 0; fold < job->fold_count && row < job->codes->length; row++) {
        if (job->folds[row] == fold) {
            job->out[row] = encodings[category_of(job, row)];
        }
    }
    return WB_OK;
}

wb_status wb_target_encoding_fit(const wb_column *codes, int64_t category_count,
                                 const wb_column *target, double smoothing, const wb_column *folds,
                                 int64_t fold_count, double *encodings, wb_column *out,
                                 wb_call *call) {
    int64_t length = target->length;
    WB_REQUIRE(target->storage != WB_TEXT && !target->missing && category_count >= 0, call,
               "target encoding needs a number for each row");
    WB_TRY(wb_codes_check(codes, length, category_count, true, call));
    WB_SCRATCH(scratch);
    double *block;
    WB_TAKE(block, &scratch, length, call);
    encoding_job job = {
        .codes = codes,
        .category_count = category_count,
        .target = wb_column_floats(target, 0, length, block),
        .smoothing = smoothing,
        .encodings = encodings,
    };
    if (folds) {
        WB_TRY(wb_codes_check(folds, length, fold_count, false, call));
        WB_TRY(wb_column_start(WB_FLOAT, length, out, call));
        wb_column_finish(out);
        job.folds = folds->values->data;
        job.fold_count = fold_count;
        job.out = out->values->data;
    }
    return wb_pool_run(job.fold_count + 1, encode_fold, &job, call);
}

wb_status wb_target_encoding_apply(const wb_column *column, const wb_column *codes,
                                   const double *encodings, int64_t category_count, wb_column *out,
                                   wb_call *call) {
    WB_TRY(wb_codes_check(codes, column->length, category_count, true, call));
    WB_TRY(wb_column_start(WB_FLOAT, column->length, out, call));
    const int64_t *positions = codes->values->data;
    double *values = out->values->data;
    for (int64_t row = 0; row < column->length; row++) {
        bool known = wb_column_has(codes, row);
        values[row] =
            encodings[known ? positions[row] : category_count + wb_column_has(column, row)];
    }
    wb_column_finish(out);
    return WB_OK;
}
