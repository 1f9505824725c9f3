/* Random forests (Breiman, 2001), of which a single tree is the case with nothing random.
 *
 * The bootstrap draws each row's count by itself (Oza and Russell, 2001), so whether a tree saw a
 * row can be worked out again from their two numbers. */
#include <math.h>

#include "runtime/pool.h"
#include "runtime/random.h"
#include "trees/examples.h"
#include "trees/grower.h"
#include "trees/tree.h"

typedef struct bootstrap {
    double rate;
    double chance_of_none;
    uint64_t key;
    int64_t sure_row; /* Taken at least once, so that no tree is left without rows. */
} bootstrap;

static bootstrap bootstrap_of(const wb_forest *forest, int64_t number) {
    uint64_t key = wb_random_key(forest->seed, 2 * (uint64_t)number);
    int64_t sure_row = (int64_t)(key % (uint64_t)forest->examples.bins->rows);
    return (bootstrap){forest->sample_rate, exp(-forest->sample_rate), key, sure_row};
}

static bool leaves_out(const bootstrap *sample, int64_t row) {
    return (wb_random_uniform(sample->key, (uint64_t)row) < sample->chance_of_none) &
           (row != sample->sure_row);
}

static int times_taken(const bootstrap *sample, int64_t row) {
    if (sample->rate == 0) {
        return 1;
    }
    double rest = wb_random_uniform(sample->key, (uint64_t)row);
    int times = 0;
    for (double chance = sample->chance_of_none; rest >= chance && times < 16;) {
        rest -= chance;
        chance *= sample->rate / ++times;
    }
    return times ? times : row == sample->sure_row;
}

typedef struct planter {
    wb_grower grower;
    wb_pair *pairs;
} planter;

typedef struct planting {
    const wb_forest *forest;
    wb_tree_rules rules;
    wb_units units;
    int64_t first;
    wb_tree *const *trees;
    planter *planters;
} planting;

static void make_pairs(const planting *job, const bootstrap *sample, wb_pair *pairs) {
    const wb_examples *examples = &job->forest->examples;
    wb_units units = job->units;
    for (int64_t row = 0; row < examples->bins->rows; row++) {
        double weight = wb_examples_weight(examples, row) * units.weight;
        float taken = (float)(weight > 0x1p-100 ? weight : 0x1p-100) * times_taken(sample, row);
        double target = examples->targets[row];
        target = examples->classes > 2 ? target : (target - units.center) * units.target * taken;
        pairs[row] = (wb_pair){taken, (float)target};
    }
}

/* From the targets themselves, so that a pure leaf holds its target to the last digit. */
static void fill_leaf(const planting *job, const planter *own, int64_t leaf, wb_tree *tree) {
    const double *targets = job->forest->examples.targets;
    const wb_row_lists *lists = &own->grower.lists;
    wb_stretch stretch = lists->stretches[leaf];
    double *values = (double *)tree->values->data + leaf * tree->outputs;
    memset(values, 0, (size_t)tree->outputs * sizeof *values);
    double first = targets[lists->list[stretch.start]];
    double unit = job->units.target;
    double total = 0;
    for (int64_t index = stretch.start; index < stretch.end; index++) {
        int64_t row = lists->list[index];
        double weight = own->pairs[row].weight;
        total += weight;
        if (tree->outputs > 1) {
            values[(int64_t)targets[row]] += weight;
        } else {
            *values += weight * (targets[row] * unit - first * unit);
        }
    }
    for (int64_t output = 0; output < tree->outputs; output++) {
        values[output] /= total;
    }
    *values = tree->outputs > 1 ? *values : first + *values / unit;
}

static wb_status plant(void *context, int64_t index, int worker, wb_call *call) {
    const planting *job = context;
    const wb_examples *examples = &job->forest->examples;
    planter *own = &job->planters[worker];
    if (!own->pairs) {
        int64_t outputs = wb_examples_outputs(examples);
        WB_TRY(wb_grower_open(&own->grower, examples->bins, &job->rules, outputs, 1, call));
        WB_TAKE(own->pairs, &own->grower.memory, examples->bins->rows, call);
    }
    int64_t number = job->first + index;
    bootstrap sample = bootstrap_of(job->forest, number);
    make_pairs(job, &sample, own->pairs);
    wb_growth growth = {.pairs = own->pairs,
                        .targets = examples->targets,
                        .share = 1,
                        .feature_key = wb_random_key(job->forest->seed, 2 * (uint64_t)number + 1)};
    WB_TRY(wb_grower_grow(&own->grower, &growth, job->trees[index], call));
    for (int64_t leaf = 0; leaf < own->grower.leaf_count; leaf++) {
        fill_leaf(job, own, leaf, job->trees[index]);
    }
    return WB_OK;
}

wb_status wb_forest_grow(const wb_forest *forest, int64_t first, int64_t count, wb_tree *const *out,
                         wb_call *call) {
    WB_TRY(wb_examples_check(&forest->examples, call));
    WB_REQUIRE(forest->sample_rate >= 0 && forest->sample_rate <= 1, call,
               "a forest's sample rate must be from 0 to 1, not %g", forest->sample_rate);
    WB_SCRATCH(scratch);
    planting job = {forest, forest->rules, wb_examples_units(&forest->examples), first, out, NULL};
    /* A split that gains nothing may still lead to one that does. */
    job.rules.min_gain = -INFINITY;
    job.rules.min_weight *= job.units.weight;
    int workers = wb_pool_size();
    WB_TAKE_ZEROED(job.planters, &scratch, workers, call);
    wb_status status = wb_pool_run(count, plant, &job, call);
    for (int worker = 0; worker < workers; worker++) {
        wb_grower_close(&job.planters[worker].grower);
    }
    return status;
}

typedef struct ballot {
    const wb_bins *bins;
    bootstrap sample;
    const wb_tree *tree;
    double *totals;
    double *votes;
} ballot;

static wb_status vote_on_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const ballot *job = context;
    uint32_t rows[WB_BLOCK_ROWS];
    int64_t voted = 0;
    for (int64_t row = start; row < start + count; row++) {
        bool is_voted_on = job->sample.rate == 0 || leaves_out(&job->sample, row);
        job->votes[row] += is_voted_on;
        rows[voted] = (uint32_t)row;
        voted += is_voted_on;
    }
    wb_tree_walk(job->tree, job->bins, rows, voted, job->totals, job->tree->outputs);
    return WB_OK;
}

wb_status wb_forest_vote(const wb_forest *forest, int64_t number, const wb_tree *tree,
                         double *totals, double *votes, wb_call *call) {
    const wb_bins *bins = forest->examples.bins;
    WB_REQUIRE(bins->rows > 0 && tree->features <= bins->features &&
                   tree->outputs == wb_examples_outputs(&forest->examples),
               call, "the tree is not one of this forest's");
    ballot job = {bins, bootstrap_of(forest, number), tree, totals, votes};
    return wb_blocks_run(bins->rows, vote_on_block, &job, call);
}

wb_status wb_forest_measure(const wb_examples *examples, const double *totals, const double *votes,
                            double *loss, wb_call *call) {
    int64_t outputs = wb_examples_outputs(examples);
    double sum = 0;
    double total_weight = 0;
    for (int64_t row = 0; row < examples->bins->rows; row++) {
        double count = votes ? votes[row] : 1;
        double weight = count > 0 ? wb_examples_weight(examples, row) : 0;
        double target = examples->targets[row];
        for (int64_t output = 0; output < outputs; output++) {
            double actual = outputs > 1 ? target == (double)output : target;
            double error = totals[row * outputs + output] / (count > 0 ? count : 1) - actual;
            sum += weight * error * error;
        }
        total_weight += weight;
    }
    *loss = total_weight > 0 ? sum / total_weight : NAN;
    return WB_OK;
}
