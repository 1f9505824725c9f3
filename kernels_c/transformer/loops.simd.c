#include "transformer/loops.h"

#include <math.h>

#include "runtime/simd.h"

enum {
    LANES = WB_LANES(float)
};

typedef WB_VECTOR(int32_t) mask;

/* The sum of the items' distances from `centre`, or of their squares. */
WB_INLINE float moment(const float *items, int64_t count, float centre, bool is_squared) {
    wb_floats sums = {0};
    int64_t index = 0;
    for (; index + LANES <= count; index += LANES) {
        wb_floats distances = *(const wb_floats *)(items + index) - centre;
        wb_floats squares = distances * distances;
        sums += is_squared ? squares : distances;
    }
    float total = wb_add_lanes(sums);
    for (; index < count; index++) {
        float distance = items[index] - centre;
        total += is_squared ? distance * distance : distance;
    }
    return total;
}

static float sum(const float *items, int64_t count) {
    return moment(items, count, 0, false);
}

static void normalize(float *out, const float *in, int64_t width, const float *gain,
                      const float *bias, float epsilon) {
    float mean = bias ? sum(in, width) / (float)width : 0;
    float scale = 1 / sqrtf(moment(in, width, mean, true) / (float)width + epsilon);
    for (int64_t index = 0; index < width; index++) {
        out[index] = (in[index] - mean) * scale * gain[index] + (bias ? bias[index] : 0);
    }
}

static void rotate(float *items, int64_t half, const float *cosines, const float *sines) {
    for (int64_t index = 0; index < half; index++) {
        float x = items[index];
        float y = items[half + index];
        items[index] = x * cosines[index] - y * sines[index];
        items[half + index] = y * cosines[index] + x * sines[index];
    }
}

static void accumulate(float *restrict sums, float factor, const float *terms, int64_t count) {
    for (int64_t index = 0; index < count; index++) {
        sums[index] = sums[index] * factor + terms[index];
    }
}

static void multiply(float *restrict items, const float *factors, int64_t count) {
    for (int64_t index = 0; index < count; index++) {
        items[index] *= factors[index];
    }
}

static float peak(const float *items, int64_t count, float least) {
    wb_floats peaks = least - (wb_floats){0};
    int64_t index = 0;
    for (; index + LANES <= count; index += LANES) {
        wb_floats next = *(const wb_floats *)(items + index);
        mask is_larger = next > peaks;
        peaks = (wb_floats)((is_larger & (mask)next) | (~is_larger & (mask)peaks));
    }
    for (int lane = 0; lane < LANES; lane++) {
        least = peaks[lane] > least ? peaks[lane] : least;
    }
    for (; index < count; index++) {
        least = items[index] > least ? items[index] : least;
    }
    return least;
}

static void shift(float *items, int64_t count, float top, float bottom) {
    for (int64_t index = 0; index < count; index++) {
        float shifted = items[index] - top;
        items[index] = shifted < bottom ? bottom : shifted;
    }
}

const wb_row_loops WB_VARIANT(wb_rows) = {
    normalize, rotate, accumulate, multiply, peak, shift, sum,
};
