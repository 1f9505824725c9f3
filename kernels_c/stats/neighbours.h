/* The nearest neighbours of points in a plane, by the larger of the two coordinate differences. */
#pragma once

#include "frame/column.h"

/* Distances this large part classes, and are never those of neighbours. */
#define WB_FAR 1e3

/* All the rows at one place. */
typedef struct wb_point {
    double x;
    double y;
    uint32_t x_group;
    uint32_t y_group;
    int64_t rows;
} wb_point;

/* The points in strips of ascending x, each in ascending y. */
typedef struct wb_plane {
    const wb_point *points;
    int64_t strip_count;
    const int64_t *strip_starts; /* And once more at the end. */
    const double *strip_lows;    /* The least and the greatest x in each. */
    const double *strip_highs;
} wb_plane;

/* The smallest closed square around a row that holds enough others, or all that are not far. */
typedef struct wb_neighbourhood {
    double radius;
    int64_t rows;   /* The others in it, which ties can make more than were asked for. */
    bool x_on_edge; /* Whether one of them differs by exactly the radius in x, */
    bool y_on_edge; /* and likewise in y. */
} wb_neighbourhood;

/* `candidates` is scratch for as many entries as there are points. */
wb_neighbourhood wb_plane_search(const wb_plane *plane, int64_t strip, int64_t index, int wanted,
                                 const wb_point **candidates);
