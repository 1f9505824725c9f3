/* Mutual information from nearest neighbours.
 *
 * Without ties this is the first estimator of Kraskov, Stoegbauer and Grassberger (2004), and
 * against classes it is Ross's (2014). Repeated values are counted, never jittered: a neighbourhood
 * is closed, and holds every row that ties with its furthest (Mesner and Shalizi, 2021).
 *
 * A number's coordinate is the log odds of its average rank. That leaves the information unchanged,
 * and makes the estimate independent of scale, skew and outliers. */
#include <math.h>

#include "frame/sort.h"
#include "frame/tally.h"
#include "runtime/pool.h"
#include "stats/neighbours.h"
#include "wb_stats.h"

/* One column as a coordinate. The last group is that of the missing rows. */
typedef struct axis {
    wb_tally tally;
    bool is_classes;
    int64_t present;
    double *places;
    double *odds;
    int64_t *rows_before;
    uint32_t *group_at_rank;
} axis;

static void release_axis(axis *line) {
    wb_tally_release(&line->tally);
}

static wb_status make_axis(const wb_column *column, int64_t most_values, axis *out, wb_call *call) {
    wb_tally *tally = &out->tally;
    WB_TRY(wb_tally_column(column, true, tally, call));
    out->is_classes = column->storage == WB_TEXT || tally->size <= most_values;
    out->present = column->length - column->missing;
    WB_TAKE(out->places, &tally->memory, tally->size + 1, call);
    WB_TAKE(out->odds, &tally->memory, tally->size, call);
    WB_TAKE(out->rows_before, &tally->memory, tally->size + 2, call);
    WB_TAKE(out->group_at_rank, &tally->memory, column->length, call);
    int64_t before = 0;
    for (int64_t group = 0; group < tally->size; group++) {
        double middle = (double)before + (double)tally->counts[group] / 2;
        out->odds[group] = middle / ((double)out->present - middle);
        out->places[group] = out->is_classes ? 4 * WB_FAR * (double)group : log(out->odds[group]);
        out->rows_before[group] = before;
        for (int64_t end = before + tally->counts[group]; before < end; before++) {
            out->group_at_rank[before] = (uint32_t)group;
        }
    }
    out->places[tally->size] = 4 * WB_FAR * (double)(tally->size + 1);
    out->rows_before[tally->size] = before;
    out->rows_before[tally->size + 1] = column->length;
    return WB_OK;
}

static inline int64_t group_near(const axis *line, double odds) {
    double rank = (double)line->present * odds / (1 + odds);
    return line->group_at_rank[wb_min((int64_t)rank, line->present - 1)];
}

/* The other rows within `radius` of a group. Inverting the log odds lands on or beside each end. */
static inline int64_t rows_within(const axis *line, int64_t group, double radius, double factor) {
    int64_t low = group;
    int64_t high = group;
    if (!line->is_classes && group < line->tally.size) {
        const double *places = line->places;
        double center = places[group];
        low = wb_min(group, group_near(line, line->odds[group] / factor));
        high = wb_max(group, group_near(line, line->odds[group] * factor));
        low += center - places[low] > radius;
        high -= places[high] - center > radius;
        for (; center - places[low] > radius; low++) {
        }
        for (; low > 0 && center - places[low - 1] <= radius; low--) {
        }
        for (; places[high] - center > radius; high--) {
        }
        for (; places[high + 1] - center <= radius; high++) {
        }
    }
    return line->rows_before[high + 1] - line->rows_before[low] - 1;
}

static double entropy(const axis *line, int64_t length) {
    double total = 0;
    for (int64_t group = 0; group <= line->tally.size; group++) {
        double share =
            (double)(line->rows_before[group + 1] - line->rows_before[group]) / (double)length;
        total -= share > 0 ? share * log(share) : 0;
    }
    return total;
}

/* Strips hold about as many rows as keep a search to one or two of them, and never split a group.
 */
static wb_status lay_out(const axis *x, const axis *y, int64_t length, int neighbours,
                         wb_scratch *scratch, wb_plane *out, wb_call *call) {
    int64_t groups = x->tally.size + 1;
    int64_t strip_rows = x->is_classes ? 1 : (int64_t)(2 * sqrt((double)length * neighbours));
    uint32_t *strip_of;
    int64_t *starts;
    double *lows;
    double *highs;
    WB_TAKE(strip_of, scratch, groups, call);
    WB_TAKE(starts, scratch, groups + 1, call);
    WB_TAKE(lows, scratch, groups, call);
    WB_TAKE(highs, scratch, groups, call);
    int64_t strips = 0;
    for (int64_t group = 0; group < groups && x->rows_before[group] < length; group++) {
        if (strips == 0 || group == groups - 1 ||
            x->rows_before[group + 1] - starts[strips - 1] > strip_rows) {
            starts[strips] = x->rows_before[group];
            lows[strips++] = x->places[group];
        }
        highs[strips - 1] = x->places[group];
        strip_of[group] = (uint32_t)(strips - 1);
    }

    uint64_t *keys;
    wb_point *points;
    WB_TAKE(keys, scratch, length, call);
    WB_TAKE(points, scratch, length, call);
    for (int64_t row = 0; row < length; row++) {
        uint32_t group = x->tally.codes[row];
        keys[starts[strip_of[group]]++] = (uint64_t)y->tally.codes[row] << 32 | group;
    }
    int64_t count = 0;
    for (int64_t strip = 0, first = 0; strip < strips; strip++) {
        int64_t end = starts[strip];
        WB_TRY(wb_keys_sort(keys + first, NULL, end - first, call));
        starts[strip] = count;
        for (int64_t at = first; at < end; at++) {
            uint32_t across = (uint32_t)keys[at];
            uint32_t up = (uint32_t)(keys[at] >> 32);
            if (at == first || keys[at] != keys[at - 1]) {
                points[count++] = (wb_point){x->places[across], y->places[up], across, up, 0};
            }
            points[count - 1].rows++;
        }
        first = end;
    }
    starts[strips] = count;
    *out = (wb_plane){points, strips, starts, lows, highs};
    return WB_OK;
}

typedef struct information_job {
    const wb_column *const *columns;
    axis target;
    int64_t length;
    int neighbours;
    int64_t most_values;
    double *harmonic; /* Entry n is digamma(n), give or take a constant that cancels. */
    double *out;
} information_job;

static wb_status estimate(const information_job *job, const axis *x, const axis *y, double *out,
                          wb_call *call) {
    WB_SCRATCH(scratch);
    wb_plane plane;
    const wb_point **candidates;
    WB_TRY(lay_out(x, y, job->length, job->neighbours, &scratch, &plane, call));
    WB_TAKE(candidates, &scratch, job->length, call);
    const double *digamma = job->harmonic;
    double total = 0;
    for (int64_t strip = 0; strip < plane.strip_count; strip++) {
        for (int64_t at = plane.strip_starts[strip]; at < plane.strip_starts[strip + 1]; at++) {
            WB_TRY(at % WB_BLOCK_ROWS ? WB_OK : wb_call_check(call));
            const wb_point *point = &plane.points[at];
            wb_neighbourhood near = wb_plane_search(&plane, strip, at, job->neighbours, candidates);
            if (near.rows > 0) {
                double factor = exp(near.radius);
                int64_t across =
                    rows_within(x, point->x_group, near.radius, factor) + !near.x_on_edge;
                int64_t up = rows_within(y, point->y_group, near.radius, factor) + !near.y_on_edge;
                total += (double)point->rows * (digamma[near.rows] + digamma[job->length] -
                                                digamma[across] - digamma[up]);
            }
        }
    }
    double most = fmin(entropy(x, job->length), entropy(y, job->length));
    *out = fmin(most, fmax(0, total / (double)job->length));
    return WB_OK;
}

static wb_status score_column(void *context, int64_t index, int worker, wb_call *call) {
    const information_job *job = context;
    WB_SCOPED(release_axis) axis own = {0};
    WB_TRY(make_axis(job->columns[index], job->most_values, &own, call));
    job->out[index] = NAN;
    if (own.is_classes && job->target.is_classes) {
        return WB_OK;
    }
    /* Classes go along x, where each gets a strip of its own. */
    bool swapped = job->target.is_classes;
    return estimate(job, swapped ? &job->target : &own, swapped ? &own : &job->target,
                    &job->out[index], call);
}

wb_status wb_stats_neighbour_info(const wb_column *const *columns, int64_t count,
                                  const wb_column *target, int neighbours, int64_t most_values,
                                  double *out, wb_call *call) {
    WB_REQUIRE(neighbours >= 1 && neighbours <= WB_MAX_NEIGHBOURS && !target->missing &&
                   target->length > 0,
               call, "expected a target with no gaps, and from 1 to %d neighbours",
               WB_MAX_NEIGHBOURS);
    for (int64_t index = 0; index < count; index++) {
        WB_TRY(wb_table_check((const wb_column *[]){target, columns[index]}, 2, call));
    }
    WB_SCOPED(release_axis) axis line = {0};
    WB_TRY(make_axis(target, most_values, &line, call));
    information_job job = {columns, line, target->length, neighbours, most_values, NULL, out};
    WB_TAKE(job.harmonic, &line.tally.memory, job.length + 1, call);
    job.harmonic[1] = 0;
    for (int64_t n = 2; n <= job.length; n++) {
        job.harmonic[n] = job.harmonic[n - 1] + 1 / (double)(n - 1);
    }
    return wb_pool_run(count, score_column, &job, call);
}
