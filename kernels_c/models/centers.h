/* The centres of clusters, as seen from their own mean. Distances come from dot products, which
 * would otherwise lose their digits for data that lies far from zero. */
#pragma once

#include "models/loops.h"

typedef struct wb_centers {
    wb_lines lines;   /* As they were given, padded. */
    wb_lines offsets; /* Less their mean. */
    double *mean;     /* One more line. */
    double *squares;  /* The squared length of each offset. */
    double *leans;    /* Twice the dot product of each offset with the mean. */
} wb_centers;

wb_status wb_centers_prepare(wb_lines lines, wb_scratch *scratch, wb_centers *centers,
                             wb_call *call);

/* Writes the squared distances from a block's rows, with a row for each. They are good to about
 * ten digits. */
void wb_centers_measure(const wb_centers *centers, wb_lines rows, double *out);
