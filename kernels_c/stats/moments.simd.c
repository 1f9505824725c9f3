#include "stats/moments.h"

#include "runtime/simd.h"

typedef WB_VECTOR(double) vector;

enum {
    LANES = WB_LANES(double),
    VECTORS = WB_MOMENT_LANES / LANES,
};

static void add_values(const double *values, const double *weights, int64_t count, wb_sum *total) {
    for (int first = 0; first < VECTORS; first++) {
        vector rounded = {0};
        vector error = {0};
        for (int64_t index = first; index < count / LANES; index += VECTORS) {
            vector value = ((const vector *)values)[index] * ((const vector *)weights)[index];
            vector sum = rounded + value;
            vector part = sum - rounded;
            error += (rounded - (sum - part)) + (value - part);
            rounded = sum;
        }
        for (int lane = 0; lane < LANES; lane++) {
            wb_sum_add(total, rounded[lane]);
            total->error += error[lane];
        }
    }
}

static void add_powers(const double *values, const double *weights, int64_t count, double center,
                       wb_sum *powers) {
    for (int first = 0; first < VECTORS; first++) {
        vector sums[4] = {0};
        for (int64_t index = first; index < count / LANES; index += VECTORS) {
            vector deviation = ((const vector *)values)[index] - center;
            vector term = ((const vector *)weights)[index];
            for (int power = 0; power < 4; power++) {
                term *= deviation;
                sums[power] += term;
            }
        }
        for (int lane = 0; lane < LANES; lane++) {
            for (int power = 0; power < 4; power++) {
                wb_sum_add(&powers[power], sums[power][lane]);
            }
        }
    }
}

const wb_moment_loops WB_VARIANT(wb_moments) = {add_values, add_powers};
