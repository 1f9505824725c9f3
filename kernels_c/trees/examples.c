#include "trees/examples.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    /* A pair holds a class number in a float. */
    MOST_CLASSES = 1 << 24,
};

wb_status wb_examples_check(const wb_examples *examples, wb_call *call) {
    int64_t classes = examples->classes;
    WB_REQUIRE(examples->bins->rows > 0, call, "trees need at least one row to learn from");
    WB_REQUIRE(classes == 0 || (classes >= 2 && classes <= MOST_CLASSES), call,
               "trees cannot learn %" PRId64 " classes", classes);
    for (int64_t row = 0; classes && row < examples->bins->rows; row++) {
        double label = examples->targets[row];
        if (!(label >= 0 && label < (double)classes)) {
            return wb_call_fail(call, WB_INDEX, "class %g is outside 0 to %" PRId64, label,
                                classes - 1);
        }
    }
    return WB_OK;
}

/* In coarse steps, so that gains stay comparable when a fit goes on with other rows. */
static double unit_for(double largest) {
    int exponent;
    frexp(largest, &exponent);
    return ldexp(1, -(exponent < -960 ? -960 : exponent / 24 * 24));
}

wb_units wb_examples_units(const wb_examples *examples) {
    double low = INFINITY;
    double high = -INFINITY;
    double heaviest = 0;
    for (int64_t row = 0; row < examples->bins->rows; row++) {
        double target = examples->targets[row];
        double weight = wb_examples_weight(examples, row);
        low = target < low ? target : low;
        high = target > high ? target : high;
        heaviest = weight > heaviest ? weight : heaviest;
    }
    /* The target nearest to zero takes away a common offset, and no outlier can move it far. */
    double center = low > 0 ? low : high < 0 ? high : 0;
    return (wb_units){center, examples->classes ? 1 : unit_for(fmax(high - center, center - low)),
                      unit_for(heaviest)};
}

wb_status wb_examples_average(const wb_examples *examples, double *means, wb_call *call) {
    WB_TRY(wb_examples_check(examples, call));
    wb_units units = wb_examples_units(examples);
    int64_t count = examples->classes ? examples->classes : 1;
    memset(means, 0, (size_t)count * sizeof *means);
    double total = 0;
    for (int64_t row = 0; row < examples->bins->rows; row++) {
        double weight = wb_examples_weight(examples, row) * units.weight;
        double target = examples->targets[row];
        total += weight;
        if (examples->classes) {
            means[(int64_t)target] += weight;
        } else {
            *means += weight * ((target - units.center) * units.target);
        }
    }
    for (int64_t index = 0; index < count; index++) {
        means[index] /= total;
    }
    *means = examples->classes ? *means : *means / units.target + units.center;
    return WB_OK;
}
