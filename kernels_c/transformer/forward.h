/* The pass through the layers. */
#pragma once

#include "transformer/linear.h"
#include "transformer/model.h"

/* Points `states` at the last state of each token, in `scratch`. A cache gets the batch's keys and
 * values, but is not advanced. `weights` is NULL, or as in `wb_attention`. */
wb_status wb_forward(const wb_transformer *model, const wb_batch *batch,
                     const wb_multiplier *multiplier, float *weights, wb_scratch *scratch,
                     float **states, wb_call *call);
