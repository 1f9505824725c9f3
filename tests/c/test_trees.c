#include "harness.h"
#include "trees/tree.h"

enum {
    FEATURES = 10,
    ROUNDS = 6,
    MOST_OUTPUTS = 3,
    MOST_BINS = 40,
};

/* Odd features are categories. The first and the last decide the target. */
typedef struct problem {
    wb_column columns[FEATURES];
    const wb_column *pointers[FEATURES];
    double edges[FEATURES][MOST_BINS];
    const double *level_numbers[FEATURES];
    wb_cuts cuts[FEATURES];
    wb_source source;
    wb_bins bins;
    wb_examples examples;
    int64_t outputs;
} problem;

static const double LEVEL_NUMBERS[17] = {3, NAN, 15, 99, 1, 2, 4, 5, 6, 7, 8, -1};

static const wb_tree_rules RULES = {.max_leaves = 12,
                                    .max_depth = 100,
                                    .min_rows = 1,
                                    .features_per_split = 7,
                                    .group_size = 4,
                                    .l2 = 0.5};

static void make_problem(problem *made, int64_t rows, int64_t classes) {
    *made = (problem){.outputs = classes > 2 ? classes : 1};
    for (int feature = 0; feature < FEATURES; feature++) {
        bool is_category = feature % 2;
        wb_storage storage = feature == 3  ? WB_TEXT
                             : is_category ? WB_INT
                                           : (wb_storage)((feature + 2) % 3);
        made->columns[feature] =
            random_column(storage, rows, is_category ? 17 : 90, feature % 3 * 5);
        made->level_numbers[feature] = LEVEL_NUMBERS;
        made->pointers[feature] = &made->columns[feature];
        made->cuts[feature] =
            (wb_cuts){is_category, is_category ? 16 : MOST_BINS, made->edges[feature]};
    }
    /* So that cells of both widths are tried. */
    made->cuts[1].last = classes == 2 ? 300 : 16;
    made->source = (wb_source){.rows = rows,
                               .features = FEATURES,
                               .columns = made->pointers,
                               .level_numbers = made->level_numbers};
    SUCCEEDS(wb_cuts_find, &made->source, made->cuts);
    SUCCEEDS(wb_bins_make, &made->source, made->cuts, &made->bins);
    CHECK(made->bins.cell_bytes == (classes == 2 ? 2 : 1));
    double *targets = calloc(rows, sizeof *targets);
    double *weights = calloc(rows, sizeof *weights);
    for (int64_t row = 0; row < rows; row++) {
        int64_t sum =
            (cell(&made->columns[0], row) > 40) + (int64_t)cell(&made->columns[9], row) % 3;
        targets[row] = (double)(classes ? sum % classes : sum);
        weights[row] = (double)(1 + draw(3));
    }
    made->examples = (wb_examples){&made->bins, classes, targets, weights};
}

static void release_problem(problem *made) {
    for (int feature = 0; feature < FEATURES; feature++) {
        wb_column_release(&made->columns[feature]);
    }
    wb_bins_release(&made->bins);
    free((void *)made->examples.targets);
    free((void *)made->examples.weights);
}

/* Binned, unbinned, and for a small table as the sum of the contributions. */
static void every_way_gives(const problem *given, wb_tree *const *grown, int64_t count,
                            const double *expected) {
    const wb_tree *const *trees = (const wb_tree *const *)grown;
    int64_t size = given->bins.rows * given->outputs;
    double *scores = calloc(2 * size, sizeof *scores);
    SUCCEEDS(wb_trees_predict, trees, count, &given->bins, given->outputs, scores);
    SUCCEEDS(wb_trees_predict_source, trees, count, &given->source, given->cuts, given->outputs,
             scores + size);
    for (int64_t place = 0; place < 2 * size; place++) {
        CHECK(scores[place] == expected[place % size]);
    }
    free(scores);
    if (given->bins.rows > 100) {
        return;
    }
    double *parts = calloc(size * (FEATURES + 1), sizeof *parts);
    SUCCEEDS(wb_trees_explain, trees, count, &given->bins, given->outputs, parts);
    for (int64_t place = 0; place < size; place++) {
        double sum = 0;
        for (int part = 0; part <= FEATURES; part++) {
            sum += parts[place * (FEATURES + 1) + part];
        }
        CHECK_CLOSE(sum, expected[place], 1e-9);
    }
    free(parts);
}

static void boosting_lowers_the_loss_and_predicts_its_own_scores(int64_t rows, int64_t classes) {
    problem given;
    make_problem(&given, rows, classes);
    int64_t rounds = rows > 10000 ? 1 : ROUNDS;
    double *scores = calloc(rows * given.outputs, sizeof *scores);
    wb_booster *booster = NULL;
    SUCCEEDS(wb_booster_create, &given.examples, &RULES, rows > 1 ? 0.8 : 1, 7, scores, &booster);
    wb_tree trees[ROUNDS * MOST_OUTPUTS] = {0};
    wb_tree *pointers[ROUNDS * MOST_OUTPUTS];
    for (int64_t index = 0; index < COUNT(trees); index++) {
        pointers[index] = &trees[index];
    }
    double first;
    double last;
    SUCCEEDS(wb_booster_measure, booster, &first);
    for (int64_t round = 0; round < rounds; round++) {
        SUCCEEDS(wb_booster_grow, booster, round, 0.5, pointers + round * given.outputs);
        SUCCEEDS(wb_booster_measure, booster, &last);
    }
    CHECK(last <= 0.8 * first);
    every_way_gives(&given, pointers, rounds * given.outputs, scores);
    for (int64_t index = 0; index < COUNT(trees); index++) {
        wb_tree_release(&trees[index]);
    }
    wb_booster_release(booster);
    free(scores);
    release_problem(&given);
}

static wb_forest forest_for(const problem *given, double sample_rate) {
    wb_forest forest = {given->examples, RULES, sample_rate, 1};
    forest.rules.max_leaves = INT32_MAX;
    forest.rules.l2 = 0;
    return forest;
}

static void a_full_tree_has_no_training_loss(int64_t rows, int64_t classes) {
    problem given;
    make_problem(&given, rows, classes);
    wb_forest forest = forest_for(&given, 0);
    wb_tree trees[2] = {0};
    wb_tree *pointers[] = {&trees[0], &trees[1]};
    SUCCEEDS(wb_forest_grow, &forest, 0, 2, pointers);
    double *totals = calloc(rows * (given.outputs + 1), sizeof *totals);
    double *votes = totals + rows * given.outputs;
    double loss;
    for (int number = 0; number < 2; number++) {
        SUCCEEDS(wb_forest_vote, &forest, number, &trees[number], totals, votes);
    }
    SUCCEEDS(wb_forest_measure, &given.examples, totals, votes, &loss);
    CHECK(loss == 0 && votes[rows - 1] == 2);
    every_way_gives(&given, pointers, 2, totals);
    wb_tree_release(&trees[0]);
    wb_tree_release(&trees[1]);
    free(totals);
    release_problem(&given);
}

/* The sanitizers fail this if a tree that passes the import leads anywhere that it should not. */
static void a_damaged_tree_is_refused_or_harmless(void) {
    problem given;
    make_problem(&given, 200, 0);
    wb_forest forest = forest_for(&given, 1);
    forest.rules.max_leaves = 9;
    wb_tree sound = {0};
    SUCCEEDS(wb_forest_grow, &forest, 0, 1, (wb_tree *[]){&sound});
    int refused = 0;
    for (int trial = 0; trial < 150; trial++) {
        wb_node nodes[17];
        CHECK(sound.node_count == COUNT(nodes));
        memcpy(nodes, sound.nodes->data, sizeof nodes);
        ((uint8_t *)nodes)[draw(sizeof nodes)] ^= (uint8_t)(1 << draw(8));
        wb_tree tree = {0};
        const wb_tree *trees[] = {&tree, &tree, &tree};
        wb_call call = {0};
        double scores[200 * (FEATURES + 1)] = {0};
        refused += wb_tree_import(nodes, COUNT(nodes), sound.values->data, 9, sound.sets->data,
                                  sound.sets->size, &tree, &call) ||
                   wb_trees_predict(trees, 1, &given.bins, 1, scores, &call) ||
                   wb_trees_predict(trees, 3, &given.bins, 1, scores, &call) ||
                   wb_trees_predict_source(trees, 1, &given.source, given.cuts, 1, scores, &call) ||
                   wb_trees_explain(trees, 1, &given.bins, 1, scores, &call) ||
                   wb_trees_gains(trees, 1, FEATURES, scores, &call);
        wb_tree_release(&tree);
    }
    CHECK(refused > 30 && refused < 150);
    wb_tree_release(&sound);
    release_problem(&given);
}

static bool cancel(int64_t done, int64_t total) {
    return true;
}

static void a_booster_goes_on_after_being_cancelled(void) {
    problem given;
    make_problem(&given, 50, 0);
    double scores[50] = {0};
    double loss;
    wb_booster *booster = NULL;
    wb_tree tree = {0};
    SUCCEEDS(wb_booster_create, &given.examples, &RULES, 1, 0, scores, &booster);
    SUCCEEDS(wb_booster_measure, booster, &loss);
    wb_call overdue = {.poll = cancel, .polled_at = wb_clock_seconds() - 1};
    CHECK(wb_booster_grow(booster, 0, 1, (wb_tree *[]){&tree}, &overdue) == WB_CANCELLED);
    SUCCEEDS(wb_booster_grow, booster, 0, 1, (wb_tree *[]){&tree});
    CHECK(tree.depth > 1);
    wb_tree_release(&tree);
    wb_booster_release(booster);

    given.examples.classes = 2;
    ((double *)given.examples.targets)[0] = 7;
    FAILS(WB_INDEX, "class 7 is outside 0 to 1", wb_examples_average, &given.examples, scores);
    release_problem(&given);
}

void run_tests(void) {
    const int64_t sizes[] = {1, 67, 1500};
    for (int64_t classes = 0; classes <= MOST_OUTPUTS; classes += classes ? 1 : 2) {
        for (int64_t index = 0; index < COUNT(sizes); index++) {
            boosting_lowers_the_loss_and_predicts_its_own_scores(sizes[index], classes);
            a_full_tree_has_no_training_loss(sizes[index], classes);
        }
    }
    boosting_lowers_the_loss_and_predicts_its_own_scores(33001, 2);
    a_damaged_tree_is_refused_or_harmless();
    a_booster_goes_on_after_being_cancelled();
}
