/* Histograms of whole nodes, for one output. They are worth keeping because a parent's, less one
 * child's, is the other child's: only the smaller child's rows are ever read. */
#pragma once

#include "runtime/memory.h"
#include "trees/sums.h"
#include "wb_trees.h"

/* Start it zeroed, but for `bins`. */
typedef struct wb_histograms {
    const wb_bins *bins;
    int64_t made;
    double *spare;    /* A list, linked through the start of each. */
    double *partials; /* For the threads that share one histogram's rows. */
    wb_scratch memory;
} wb_histograms;

/* Gives the histogram of a node's rows, which it also subtracts from `parent` unless that is NULL.
 * If too many are in use, it does nothing and gives NULL. */
wb_status wb_histogram_make(wb_histograms *store, wb_members members, const wb_pair *pairs,
                            double *parent, double **out, wb_call *call);

/* Takes `*histogram` back, if it is not NULL, and sets it to NULL. */
void wb_histogram_return(wb_histograms *store, double **histogram);
