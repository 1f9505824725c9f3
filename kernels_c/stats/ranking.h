/* Each column sorted once into groups of equal values, for the rank correlations. */
#pragma once

#include "frame/column.h"

/* Group `groups` holds the rows that are missing or infinite. */
typedef struct wb_ranking {
    int64_t groups;
    uint32_t *group_of;
    uint32_t *rows_before; /* Per group, and once more at the end. NULL if there are no ties. */
    int64_t gap_count;
    uint32_t *gaps;
    wb_scratch memory;
} wb_ranking;

typedef struct wb_rankings {
    int64_t count;
    int64_t length;
    wb_ranking *columns;
    wb_scratch memory;
} wb_rankings;

#define WB_RANKINGS(name) WB_SCOPED(wb_rankings_release) wb_rankings name = {0}

wb_status wb_rankings_make(const wb_column *const *columns, int64_t count, wb_rankings *out,
                           wb_call *call);

void wb_rankings_release(wb_rankings *rankings);

static inline double wb_ranking_rows_before(const wb_ranking *ranks, int64_t group) {
    return ranks->rows_before ? ranks->rows_before[group] : (double)group;
}

/* Fills `counts`, which has room for `own->groups + 1`, with the size of each group among the rows
 * that `other` has too. Returns their total. */
double wb_ranking_count_complete(const wb_ranking *own, const wb_ranking *other, int64_t length,
                                 double *counts);
