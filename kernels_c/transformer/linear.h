/* Multiplying rows of states by weights. */
#pragma once

#include "runtime/memory.h"
#include "wb_host.h"
#include "wb_transformer.h"

/* `out = activation(in @ weights' + bias)`, where the activation may be NULL. */
typedef struct wb_projection {
    const wb_linear *linear;
    float *out;
    wb_loop activation;
} wb_projection;

/* How the products of one call are computed. */
typedef struct wb_multiplier {
    /* Dot products read the weights once and unpack nothing, which suits a few rows. Otherwise the
     * matrix product is used. The two add in different orders. */
    bool by_dots;
    float *widened; /* Room for a tile of weights, for each worker. */
    int64_t tile_items;
} wb_multiplier;

wb_status wb_multiplier_prepare(const wb_transformer *model, bool by_dots, wb_scratch *scratch,
                                wb_multiplier *out, wb_call *call);

/* Computes `count` projections of the same rows, in one parallel loop. */
wb_status wb_project(const wb_multiplier *multiplier, const float *in, int64_t rows,
                     const wb_projection *projections, int count, wb_call *call);
