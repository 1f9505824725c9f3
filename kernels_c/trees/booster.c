/* Gradient boosting with Newton steps (Friedman, 2001; Chen and Guestrin, 2016). */
#include <math.h>
#include <stdlib.h>

#include "runtime/random.h"
#include "trees/examples.h"
#include "trees/grower.h"
#include "trees/loops.h"
#include "trees/tree.h"
#include "trees/work.h"

enum {
    SHARD_ROWS = 8192,
    MOST_SHARDS = 32,
};

/* A Newton step is the inverse of a probability where a class is rare, and far overshoots. */
static const double LONGEST_STEP_IN_LOG_ODDS = 10;

struct wb_booster {
    wb_examples examples;
    wb_tree_rules rules;
    wb_units units;
    int64_t outputs;
    int64_t shards;
    double subsample;
    uint64_t seed;
    double total_weight;
    double *scores;
    wb_pair *pairs; /* Those of one output are together. */
    double losses[MOST_SHARDS];
    wb_grower *growers[WB_MAX_THREADS];
};

wb_status wb_booster_create(const wb_examples *examples, const wb_tree_rules *rules,
                            double subsample, uint64_t seed, double *scores, wb_booster **out,
                            wb_call *call) {
    WB_TRY(wb_examples_check(examples, call));
    wb_booster *booster = *out = wb_memory_allocate(1, sizeof *booster, call);
    if (!booster) {
        return WB_NO_MEMORY;
    }
    int64_t rows = examples->bins->rows;
    wb_units units = wb_examples_units(examples);
    *booster = (wb_booster){.examples = *examples,
                            .rules = *rules,
                            .units = units,
                            .outputs = wb_examples_outputs(examples),
                            .shards = 1,
                            .subsample = subsample,
                            .seed = seed,
                            .scores = scores};
    while (booster->shards < MOST_SHARDS && 2 * booster->shards * SHARD_ROWS <= rows) {
        booster->shards *= 2;
    }
    for (int64_t row = 0; row < rows; row++) {
        booster->total_weight += wb_examples_weight(examples, row) * units.weight;
    }
    wb_tree_rules *own = &booster->rules;
    own->min_weight *= units.weight;
    own->l2 *= units.weight;
    own->category_smoothing *= units.weight;
    own->category_l2 *= units.weight;
    own->l1 = own->l1 * units.weight * units.target;
    own->min_gain = own->min_gain * units.weight * units.target * units.target;
    booster->pairs = wb_memory_allocate(rows * booster->outputs, sizeof(wb_pair), call);
    return booster->pairs ? WB_OK : WB_NO_MEMORY;
}

static void dismiss_growers(wb_booster *booster) {
    for (int worker = 0; worker < WB_MAX_THREADS; worker++) {
        if (booster->growers[worker]) {
            wb_grower_close(booster->growers[worker]);
            free(booster->growers[worker]);
            booster->growers[worker] = NULL;
        }
    }
}

void wb_booster_release(wb_booster *booster) {
    if (booster) {
        dismiss_growers(booster);
        free(booster->pairs);
        free(booster);
    }
}

static void squared_error(const wb_booster *booster, int64_t start, int64_t count, float *losses) {
    for (int64_t row = start; row < start + count; row++) {
        double error = booster->examples.targets[row] - booster->scores[row];
        float residual = (float)(error * booster->units.target);
        booster->pairs[row] = (wb_pair){1, residual};
        losses[row - start] = residual * residual;
    }
}

/* `odds` is working space for the rows' classes. */
static void cross_entropy(const wb_booster *booster, int64_t start, int64_t count, float *odds,
                          float *losses) {
    int64_t classes = booster->outputs;
    const double *labels = booster->examples.targets + start;
    for (int64_t row = 0; row < count; row++) {
        const double *scores = booster->scores + (start + row) * classes;
        double highest = scores[0];
        for (int64_t label = 1; label < classes; label++) {
            highest = scores[label] > highest ? scores[label] : highest;
        }
        for (int64_t label = 0; label < classes; label++) {
            odds[row * classes + label] = (float)(scores[label] - highest);
        }
        losses[row] = -odds[row * classes + (int64_t)labels[row]];
    }
    WB_DISPATCH(wb_tree_loops)->exponentiate(odds, count * classes);
    /* All the classes move at once, which Friedman allows for by this factor. */
    double stiffening = (double)classes / (double)(classes - 1);
    for (int64_t row = 0; row < count; row++, odds += classes) {
        double total = 0;
        for (int64_t label = 0; label < classes; label++) {
            total += odds[label];
        }
        losses[row] += (float)log(total);
        for (int64_t label = 0; label < classes; label++) {
            double share = odds[label] / total;
            double curvature = stiffening * share * (1 - share);
            booster->pairs[label * booster->examples.bins->rows + start + row] =
                (wb_pair){curvature > 1e-18 ? (float)curvature : 1e-18f,
                          (float)((label == (int64_t)labels[row]) - share)};
        }
    }
}

static void weigh(const wb_booster *booster, int64_t start, int64_t count, float *losses) {
    for (int64_t row = 0; row < count; row++) {
        float weight = (float)(booster->examples.weights[start + row] * booster->units.weight);
        losses[row] *= weight;
        for (int64_t output = 0; output < booster->outputs; output++) {
            wb_pair *pair = &booster->pairs[output * booster->examples.bins->rows + start + row];
            *pair = (wb_pair){pair->weight * weight, pair->target * weight};
        }
    }
}

static double add_up(const float *values, int64_t count) {
    double lanes[8] = {0};
    int64_t index = 0;
    for (; index + 8 <= count; index += 8) {
        for (int lane = 0; lane < 8; lane++) {
            lanes[lane] += values[index + lane];
        }
    }
    double sum = 0;
    for (int lane = 0; lane < 8; lane++) {
        sum += lanes[lane] + (index + lane < count ? values[index + lane] : 0);
    }
    return sum;
}

static wb_status measure_shard(void *context, int64_t shard, int worker, wb_call *call) {
    wb_booster *booster = context;
    const wb_examples *examples = &booster->examples;
    int64_t block = wb_max(1, WB_BLOCK_ROWS / booster->outputs);
    int64_t end = examples->bins->rows * (shard + 1) / booster->shards;
    WB_SCRATCH(scratch);
    float *odds;
    WB_TAKE(odds, &scratch, block * booster->outputs, call);
    double loss = 0;
    for (int64_t start = examples->bins->rows * shard / booster->shards; start < end;
         start += block) {
        int64_t count = wb_min(block, end - start);
        float losses[WB_BLOCK_ROWS];
        if (examples->classes == 0) {
            squared_error(booster, start, count, losses);
        } else if (examples->classes == 2) {
            WB_DISPATCH(wb_tree_loops)
                ->logistic(booster->scores + start, examples->targets + start, count,
                           booster->pairs + start, losses);
        } else {
            cross_entropy(booster, start, count, odds, losses);
        }
        if (examples->weights) {
            weigh(booster, start, count, losses);
        }
        loss += add_up(losses, count);
    }
    booster->losses[shard] = loss;
    return WB_OK;
}

wb_status wb_booster_measure(wb_booster *booster, double *loss, wb_call *call) {
    WB_TRY(wb_pool_run(booster->shards, measure_shard, booster, call));
    double sum = 0;
    for (int64_t shard = 0; shard < booster->shards; shard++) {
        sum += booster->losses[shard];
    }
    *loss = sum / booster->total_weight / booster->units.target / booster->units.target;
    return WB_OK;
}

static double newton_step(const wb_booster *booster, wb_side side) {
    double size = wb_target_shrink(side.target, booster->rules.l1);
    size = size > 0 ? size / (side.weight + side.l2) / booster->units.target : 0;
    return copysign(booster->examples.classes ? fmin(size, LONGEST_STEP_IN_LOG_ODDS) : size,
                    side.target);
}

typedef struct update {
    const wb_grower *grower;
    const wb_tree *tree;
    double *scores;
    int64_t stride;
} update;

/* The rows that the tree was grown on are already sorted into its leaves. */
static wb_status update_shard(void *context, int64_t shard, int worker, wb_call *call) {
    const update job = *(const update *)context;
    const wb_row_lists *lists = &job.grower->lists;
    const double *values = job.tree->values->data;
    for (int64_t leaf = 0; leaf < job.grower->leaf_count; leaf++) {
        wb_stretch stretch = lists->stretches[leaf * lists->shards + shard];
        double value = values[leaf];
        for (int64_t index = stretch.start; index < stretch.end; index++) {
            job.scores[lists->list[index] * job.stride] += value;
        }
    }
    wb_stretch rest = lists->left_out[shard];
    wb_tree_walk(job.tree, lists->bins, lists->list + rest.start, rest.end - rest.start, job.scores,
                 job.stride);
    return WB_OK;
}

typedef struct boosting_round {
    wb_booster *booster;
    uint64_t key;
    double rate;
    wb_tree *const *trees;
} boosting_round;

static wb_status grow_output(void *context, int64_t output, int worker, wb_call *call) {
    const boosting_round *job = context;
    wb_booster *booster = job->booster;
    const wb_bins *bins = booster->examples.bins;
    wb_grower *grower = booster->growers[worker];
    if (!grower) {
        if (!(grower = booster->growers[worker] = wb_memory_allocate(1, sizeof *grower, call))) {
            return WB_NO_MEMORY;
        }
        *grower = (wb_grower){0};
        WB_TRY(wb_grower_open(grower, bins, &booster->rules, 1, booster->shards, call));
    }
    wb_growth growth = {.pairs = booster->pairs + output * bins->rows,
                        .share = booster->subsample,
                        .row_key = wb_random_key(job->key, 0),
                        .feature_key = wb_random_key(job->key, (uint64_t)output + 1)};
    wb_tree *tree = job->trees[output];
    WB_TRY(wb_grower_grow(grower, &growth, tree, call));
    double *values = tree->values->data;
    for (int64_t leaf = 0; leaf < grower->leaf_count; leaf++) {
        values[leaf] = job->rate * newton_step(booster, grower->leaves[leaf].side);
    }
    update sums = {grower, tree, booster->scores + output, booster->outputs};
    return wb_work_run(booster->shards, bins->rows, update_shard, &sums, call);
}

wb_status wb_booster_grow(wb_booster *booster, int64_t round, double rate, wb_tree *const *out,
                          wb_call *call) {
    boosting_round job = {booster, wb_random_key(booster->seed, (uint64_t)round), rate, out};
    wb_status status = wb_pool_run(booster->outputs, grow_output, &job, call);
    if (status != WB_OK) {
        dismiss_growers(booster);
    }
    return status;
}
