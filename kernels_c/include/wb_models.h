/* The passes over a matrix that linear models, k-means and principal components are made of.
 *
 * Unless it says otherwise, a tensor here is contiguous float64, and one named `out` has no buffer
 * yet: it gets a new row-major one, which the caller releases even after a failure. A NaN or an
 * infinity among the rows is no failure, but it reaches the results, where the caller looks. */
#pragma once

#include "wb_tensor.h"

/* A float `matrix` with any strides, read as if `center` had been taken from each row, and each
 * row then multiplied by its one of `row_scales`. Either may be NULL. Call that A. */
typedef struct wb_design {
    const wb_tensor *matrix;
    const wb_tensor *center;
    const wb_tensor *row_scales;
} wb_design;

/* Two rows: the mean and the variance of each column of a float `matrix`, which are exact for a
 * constant one. `weights`, or a one for each row if that is NULL, add up to `weight`. */
wb_status wb_matrix_moments(const wb_tensor *matrix, const wb_tensor *weights, double weight,
                            wb_tensor *out, wb_call *call);

/* `A @ lines' + biases`. `biases` may be NULL. */
wb_status wb_design_project(const wb_design *design, const wb_tensor *lines,
                            const wb_tensor *biases, wb_tensor *out, wb_call *call);

/* `shares' @ A`. */
wb_status wb_design_combine(const wb_design *design, const wb_tensor *shares, wb_tensor *out,
                            wb_call *call);

/* A itself in the float `dtype`, with each column clipped and then scaled. `rules` has three rows:
 * the lower bounds, the upper bounds and the factors. What float32 cannot hold becomes zero. */
wb_status wb_design_standardize(const wb_design *design, const wb_tensor *rules, wb_dtype dtype,
                                wb_tensor *out, wb_call *call);

/* `A' @ A`, or with `of_rows`, `A @ A'`. Short runs of products are added in the float dtype
 * `precision`, and the runs in float64. */
wb_status wb_design_gram(const wb_design *design, bool of_rows, wb_dtype precision, wb_tensor *out,
                         wb_call *call);

/* Replaces the lower triangle of a symmetric matrix by its Cholesky factor. It gives up, with
 * `*is_definite` false, at a squared pivot that is not above its one of `floors`. */
wb_status wb_cholesky_factor(const wb_tensor *matrix, const wb_tensor *floors, bool *is_definite,
                             wb_call *call);

/* A step of iterative refinement: each row of `unknowns` gains the factored system's answer to its
 * row of `pulls - alpha * unknowns`. */
typedef struct wb_refinement {
    const wb_tensor *factor;
    const wb_tensor *unknowns;
    const wb_tensor *pulls;
    double alpha;
    double tolerance; /* A step is small if it is within this share of its row's largest item. */
    bool is_scaled;   /* Whether items are compared after multiplying by the factor's diagonal. */
} wb_refinement;

wb_status wb_cholesky_refine(const wb_refinement *refinement, bool *is_small, wb_call *call);

/* The weighted mean log loss, plus `penalty / 2` times the squares of the coefficients. A point has
 * a row of coefficients and then an intercept for each class, or one row for the second of two. */
typedef struct wb_logistic {
    wb_design design;
    const wb_tensor *labels;  /* int64 */
    const wb_tensor *weights; /* With a mean of one, or NULL. */
    /* About one over the curvature along each item of a point's row. Zero holds that item still. */
    const wb_tensor *scales;
    /* The Cholesky factor of a closer guess at the curvature among the coefficients, or NULL. */
    const wb_tensor *factor;
    double penalty;
    double tolerance; /* The search ends when no slope, times the root of its scale, exceeds it. */
} wb_logistic;

/* Where a search has got to. Start it zeroed. */
typedef struct wb_search {
    int64_t iterations;
    int64_t pairs; /* Steps remembered, counting those since overwritten. */
    double loss;
    bool is_measured; /* Whether `loss` and the gradient are those of the point. */
    bool converged;
} wb_search;

/* One iteration of L-BFGS. `memory` is a stack of points: the present one, its gradient, and then
 * pairs of a step and its change in the gradient. A call that fails takes no step. */
wb_status wb_logistic_step(const wb_logistic *problem, const wb_tensor *memory, wb_search *search,
                           wb_call *call);

/* In the functions on clusters, `matrix` is as in a design, `centers` has a row for each cluster,
 * and `weights` is NULL or not negative. */

/* `count` of the rows, chosen by greedy k-means++. Each `stream` of a seed chooses anew. With
 * `spread` false, a row's chance goes by its weight alone. */
wb_status wb_clusters_seed(const wb_tensor *matrix, const wb_tensor *weights, int64_t count,
                           bool spread, uint64_t seed, uint64_t stream, wb_tensor *out,
                           wb_call *call);

/* Each row's distance from each centre, in the dtype of `matrix`. */
wb_status wb_clusters_distances(const wb_tensor *matrix, const wb_tensor *centers, wb_tensor *out,
                                wb_call *call);

/* Writes to `labels`, which has an item for each row, the first of the nearest centres.
 * `*is_finite` is false if a row could not be placed. */
wb_status wb_clusters_assign(const wb_tensor *matrix, const wb_tensor *centers, int32_t *labels,
                             bool *is_finite, wb_call *call);

typedef struct wb_clustering {
    double inertia;  /* The weighted sum of squared distances to the nearest of `centers`. */
    double movement; /* The sum of squared distances from `centers` to the new ones. */
    int64_t changed; /* Rows whose label differs from the earlier one. */
    int64_t empty;   /* Clusters with no weight. */
    int64_t refilled;
} wb_clustering;

/* One of Lloyd's iterations: assigns the rows, and gives each cluster's mean, rounded to the dtype
 * of `matrix`. An empty cluster is refilled with the row farthest from its centre, if any is off
 * its centre. `earlier` is other labels to compare with, or NULL. */
wb_status wb_clusters_improve(const wb_tensor *matrix, const wb_tensor *weights,
                              const wb_tensor *centers, const int32_t *earlier, int32_t *labels,
                              wb_clustering *found, wb_tensor *out, wb_call *call);
