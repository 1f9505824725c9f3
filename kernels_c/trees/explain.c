/* Exact Shapley values for trees (Lundberg, Erion and Lee, 2018), in time linear in the depth.
 *
 * On the way to a leaf, let z be the share of the cover that passes all of one feature's splits,
 * and s be 1 if the row passes them and 0 if not. With f(t) = z + (s - z) t, the leaf adds
 *
 *     value * integral from 0 to 1 of (s - z) / f(t) * (product of every feature's f(t)) dt
 *
 * to that feature. The integrand is a polynomial, so Gauss-Legendre quadrature is exact. As in
 * Linear TreeSHAP (Yu and others, 2022), products go down the tree and their sums come back up, and
 * each edge takes the change that it makes to (s - z) / f. */
#include <math.h>

#include "runtime/pool.h"
#include "trees/tree.h"

enum {
    TASK_ROWS = 16
};

/* What the splits so far say of one feature. */
typedef struct passage {
    double share; /* z */
    double taken; /* s */
} passage;

typedef struct level {
    int64_t place;
    int64_t children_seen;
    passage before; /* Of the node's feature, above the node. */
} level;

typedef struct explanation {
    const wb_tree *const *trees;
    int64_t count;
    const wb_bins *bins;
    int64_t outputs;
    double *contributions;
    int64_t depth;
    int64_t points;
    double *positions;
    double *weights;
    double *means;
} explanation;

/* One task's way down a tree. For each level, `products` has a number for each point, and `sums`
 * has one for each output and point. */
typedef struct descent {
    const explanation *job;
    level *levels;
    passage *passages;
    double *products;
    double *sums;
    double *changes;
} descent;

/* Newton's method on the Legendre polynomial, moved to the interval from 0 to 1. */
static void find_quadrature(int64_t points, double *positions, double *weights) {
    for (int64_t point = 0; point < points; point++) {
        double x = cos(M_PI * (point + 0.75) / (points + 0.5));
        double slope = 1;
        for (int step = 0; step < 8; step++) {
            double value = 1;
            double previous = 0;
            for (int64_t degree = 1; degree <= points; degree++) {
                double next = ((2 * degree - 1) * x * value - (degree - 1) * previous) / degree;
                previous = value;
                value = next;
            }
            slope = points * (x * value - previous) / (x * x - 1);
            x -= value / slope;
        }
        positions[point] = (1 - x) / 2;
        weights[point] = 1 / ((1 - x * x) * slope * slope);
    }
}

static double child_share(const wb_node *nodes, const wb_node *parent, int64_t side) {
    const wb_node *children = &nodes[parent->left];
    return children[side].cover / ((double)children[0].cover + children[1].cover);
}

/* Goes from the node at `depth` to its next child, and notes what that edge changes. */
static void descend(descent *path, const wb_tree *tree, int64_t row, int64_t depth) {
    const explanation *job = path->job;
    level *here = &path->levels[depth];
    const wb_node *node = (const wb_node *)tree->nodes->data + here->place;
    int64_t side = here->children_seen++;
    uint16_t bin = wb_cells_at(wb_bins_of(job->bins, node->feature), row);
    passage old = here->before;
    passage new = {old.share * child_share(tree->nodes->data, node, side),
                   old.taken * (wb_node_sends_left(node, tree->sets->data, bin) != side)};
    path->passages[node->feature] = new;
    here[1] = (level){.place = node->left + side};
    double *products = path->products + depth * job->points;
    double *changes = path->changes + depth * job->points;
    for (int64_t point = 0; point < job->points; point++) {
        double t = job->positions[point];
        double old_inverse = 1 / (old.share + (old.taken - old.share) * t);
        double factor = new.share + (new.taken - new.share) * t;
        products[job->points + point] = products[point] * factor * old_inverse;
        changes[point] = job->weights[point] *
                         ((new.taken - new.share) / factor - (old.taken - old.share) * old_inverse);
    }
}

/* Comes back to the node at `depth` from a child, and credits the node's feature. */
static void ascend(descent *path, const wb_tree *tree, int64_t depth, double *contributions) {
    const explanation *job = path->job;
    const wb_node *node = (const wb_node *)tree->nodes->data + path->levels[depth].place;
    const double *changes = path->changes + depth * job->points;
    int64_t size = tree->outputs * job->points;
    for (int64_t output = 0; output < tree->outputs; output++) {
        double *sums = path->sums + depth * size + output * job->points;
        double credit = 0;
        for (int64_t point = 0; point < job->points; point++) {
            credit += changes[point] * sums[size + point];
            sums[point] += sums[size + point];
        }
        contributions[output * (job->bins->features + 1) + node->feature] += credit;
    }
    path->passages[node->feature] = path->levels[depth].before;
}

/* Without recursion, since a tree can be as deep as its table is long. */
static void explain_row(descent *path, const wb_tree *tree, int64_t row, double *contributions) {
    const wb_node *nodes = tree->nodes->data;
    int64_t points = path->job->points;
    path->levels[0] = (level){0};
    for (int64_t depth = 0;;) {
        level *here = &path->levels[depth];
        const wb_node *node = &nodes[here->place];
        bool is_leaf = wb_node_is_leaf(nodes, here->place);
        if (here->children_seen == 0) {
            here->before = path->passages[node->feature];
            double *sums = path->sums + depth * tree->outputs * points;
            for (int64_t output = 0; output < tree->outputs; output++) {
                double value = is_leaf ? wb_tree_values(tree, node)[output] : 0;
                for (int64_t point = 0; point < points; point++) {
                    *sums++ = value * path->products[depth * points + point];
                }
            }
        }
        if (!is_leaf && here->children_seen < 2) {
            descend(path, tree, row, depth++);
        } else if (depth > 0) {
            ascend(path, tree, --depth, contributions);
        } else {
            return;
        }
    }
}

static wb_status explain_rows(void *context, int64_t index, int worker, wb_call *call) {
    const explanation *job = context;
    int64_t features = job->bins->features;
    int64_t cells = (job->depth + 1) * job->points;
    WB_SCRATCH(scratch);
    descent path = {.job = job};
    WB_TAKE(path.levels, &scratch, job->depth + 1, call);
    WB_TAKE(path.passages, &scratch, features, call);
    WB_TAKE(path.products, &scratch, cells, call);
    WB_TAKE(path.changes, &scratch, cells, call);
    WB_TAKE(path.sums, &scratch, cells * job->outputs, call);
    for (int64_t feature = 0; feature < features; feature++) {
        path.passages[feature] = (passage){1, 1};
    }
    for (int64_t point = 0; point < job->points; point++) {
        path.products[point] = 1;
    }
    int64_t end = wb_min(job->bins->rows, (index + 1) * TASK_ROWS);
    for (int64_t row = index * TASK_ROWS; row < end; row++) {
        double *contributions = job->contributions + row * job->outputs * (features + 1);
        for (int64_t number = 0; number < job->count; number++) {
            const wb_tree *tree = job->trees[number];
            int64_t first = number * tree->outputs % job->outputs;
            explain_row(&path, tree, row, contributions + first * (features + 1));
            WB_TRY(wb_call_check(call));
        }
        for (int64_t output = 0; output < job->outputs; output++) {
            contributions[output * (features + 1) + features] += job->means[output];
        }
    }
    return WB_OK;
}

static wb_status add_mean(const wb_tree *tree, double *means, wb_call *call) {
    WB_SCRATCH(scratch);
    double *shares;
    WB_TAKE(shares, &scratch, tree->node_count, call);
    const wb_node *nodes = tree->nodes->data;
    shares[0] = 1;
    for (int64_t place = 0; place < tree->node_count; place++) {
        const wb_node *node = &nodes[place];
        if (wb_node_is_leaf(nodes, place)) {
            for (int64_t output = 0; output < tree->outputs; output++) {
                means[output] += shares[place] * wb_tree_values(tree, node)[output];
            }
        } else {
            shares[node->left] = shares[place] * child_share(nodes, node, 0);
            shares[node->left + 1] = shares[place] * child_share(nodes, node, 1);
        }
    }
    return wb_call_check(call);
}

wb_status wb_trees_explain(const wb_tree *const *trees, int64_t count, const wb_bins *bins,
                           int64_t outputs, double *contributions, wb_call *call) {
    WB_TRY(wb_trees_check(trees, count, bins->features, outputs, call));
    WB_SCRATCH(scratch);
    explanation job = {.trees = trees,
                       .count = count,
                       .bins = bins,
                       .outputs = outputs,
                       .contributions = contributions};
    WB_TAKE_ZEROED(job.means, &scratch, outputs, call);
    for (int64_t number = 0; number < count; number++) {
        job.depth = wb_max(job.depth, trees[number]->depth);
        WB_TRY(add_mean(trees[number], job.means + number * trees[0]->outputs % outputs, call));
    }
    job.points = wb_pieces(wb_max(1, wb_min(job.depth, bins->features)), 2);
    WB_TAKE(job.positions, &scratch, job.points, call);
    WB_TAKE(job.weights, &scratch, job.points, call);
    find_quadrature(job.points, job.positions, job.weights);
    return wb_pool_run(wb_pieces(bins->rows, TASK_ROWS), explain_rows, &job, call);
}
