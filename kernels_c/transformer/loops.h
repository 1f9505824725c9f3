/* The loops over one row of a transformer's states. */
#pragma once

#include "tensor/functions.h"

typedef struct wb_row_loops {
    /* LayerNorm, or RMSNorm if `bias` is NULL. `out` may be `in`. */
    void (*normalize)(float *out, const float *in, int64_t width, const float *gain,
                      const float *bias, float epsilon);
    /* Turns item `i` of the first half and item `i` of the second as a point in the plane. */
    void (*rotate)(float *items, int64_t half, const float *cosines, const float *sines);
    /* `sums = sums * factor + terms` */
    void (*accumulate)(float *sums, float factor, const float *terms, int64_t count);
    void (*multiply)(float *items, const float *factors, int64_t count);
    /* The largest of `least` and the items, passing over NaN. */
    float (*peak)(const float *items, int64_t count, float least);
    /* `items = max(items - peak, floor)`, which keeps NaN. */
    void (*shift)(float *items, int64_t count, float peak, float floor);
    float (*sum)(const float *items, int64_t count);
} wb_row_loops;

WB_DECLARE_VARIANTS(wb_row_loops, wb_rows);

/* A logit this far below the largest weighs nothing in float32. Stopping here keeps subnormals,
 * which some processors are slow at, out of the products that follow. */
#define WB_NEGLIGIBLE_LOGIT (-60.0f)

static inline wb_loop wb_exponential(void) {
    return wb_function_at(wb_function_find("exp", WB_FLOAT32))->loop;
}
