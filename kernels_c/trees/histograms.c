#include "trees/histograms.h"

#include "trees/bins.h"
#include "trees/loops.h"
#include "trees/work.h"

enum {
    MOST_BYTES = 256 << 20,
    /* A part has its own sums, so it must have enough rows to pay for adding those up. */
    PART_ROWS = 4096,
    MOST_TASKS = 32,
};

typedef struct filling {
    const wb_histograms *store;
    wb_members members;
    const wb_pair *pairs;
    double *parent;
    double *histogram;
    int64_t parts;
} filling;

static int64_t doubles_in(const wb_bins *bins) {
    return wb_bins_total(bins) * WB_SUM_WIDTH;
}

static int64_t strips_in(const wb_bins *bins) {
    return wb_pieces(bins->features, WB_STRIP);
}

/* Where a strip's sums start in a histogram, or where the last one's end. */
static int64_t strip_start(const wb_bins *bins, int64_t strip) {
    return strip < strips_in(bins) ? wb_bins_kind(bins, strip * WB_STRIP)->first * WB_SUM_WIDTH
                                   : doubles_in(bins);
}

/* A power of two, which shares out evenly among the usual numbers of threads. */
static int64_t parts_for(const wb_bins *bins, int64_t rows, int64_t shards) {
    int64_t most = wb_min(wb_min(shards, rows / PART_ROWS), MOST_TASKS / strips_in(bins));
    int64_t parts = 1;
    while (2 * parts <= most) {
        parts *= 2;
    }
    return parts;
}

static double *sums_of_part(const filling *job, int64_t part) {
    return part ? job->store->partials + (part - 1) * doubles_in(job->store->bins) : job->histogram;
}

static wb_status finish_strip(void *context, int64_t strip, int worker, wb_call *call) {
    const filling *job = context;
    int64_t start = strip_start(job->store->bins, strip);
    int64_t end = strip_start(job->store->bins, strip + 1);
    double *restrict histogram = job->histogram;
    for (int64_t part = 1; part < job->parts; part++) {
        const double *sums = sums_of_part(job, part);
        for (int64_t place = start; place < end; place++) {
            histogram[place] += sums[place];
        }
    }
    for (int64_t place = start; job->parent && place < end; place++) {
        job->parent[place] -= histogram[place];
    }
    return WB_OK;
}

static wb_status fill_strip(void *context, int64_t index, int worker, wb_call *call) {
    const filling *job = context;
    const wb_bins *bins = job->store->bins;
    int64_t strip = index / job->parts;
    int64_t part = index % job->parts;
    double *sums = sums_of_part(job, part);
    int64_t start = strip_start(bins, strip);
    memset(sums + start, 0, (size_t)(strip_start(bins, strip + 1) - start) * sizeof *sums);
    int64_t first = strip * WB_STRIP;
    int64_t features = wb_min(WB_STRIP, bins->features - first);
    uint32_t firsts[WB_STRIP] = {0};
    for (int64_t feature = 0; feature < features; feature++) {
        firsts[feature] =
            (uint32_t)(wb_bins_kind(bins, first + feature)->first - start / WB_SUM_WIDTH);
    }
    const wb_tree_loops *loops = WB_DISPATCH(wb_tree_loops);
    /* Parts interleave, since in a sorted table a node's rows crowd into neighbouring shards. */
    for (int64_t shard = part; shard < job->members.shards; shard += job->parts) {
        wb_stretch stretch = job->members.stretches[shard];
        loops->accumulate(wb_bins_of(bins, first), features, job->members.list + stretch.start,
                          stretch.end - stretch.start, job->pairs, firsts, sums + start);
    }
    return job->parts == 1 ? finish_strip(context, strip, worker, call) : WB_OK;
}

wb_status wb_histogram_make(wb_histograms *store, wb_members members, const wb_pair *pairs,
                            double *parent, double **out, wb_call *call) {
    const wb_bins *bins = store->bins;
    int64_t size = doubles_in(bins);
    *out = store->spare;
    if (store->spare) {
        memcpy(&store->spare, *out, sizeof store->spare);
    } else if (store->made < wb_max(8, MOST_BYTES / (size * (int64_t)sizeof(double)))) {
        WB_TAKE(*out, &store->memory, size, call);
        store->made++;
    } else {
        return WB_OK;
    }
    int64_t parts = parts_for(bins, members.count, members.shards);
    if (parts > 1 && !store->partials) {
        int64_t most = parts_for(bins, bins->rows, members.shards);
        WB_TAKE(store->partials, &store->memory, (most - 1) * size, call);
    }
    filling job = {store, members, pairs, parent, *out, parts};
    int64_t strips = strips_in(bins);
    WB_TRY(wb_work_run(strips * parts, strips * members.count + size / 8, fill_strip, &job, call));
    return parts > 1 ? wb_work_run(strips, parts * size / 8, finish_strip, &job, call) : WB_OK;
}

void wb_histogram_return(wb_histograms *store, double **histogram) {
    if (*histogram) {
        memcpy(*histogram, &store->spare, sizeof store->spare);
        store->spare = *histogram;
        *histogram = NULL;
    }
}
