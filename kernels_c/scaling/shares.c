/* Between values and their shares of a distribution, which is known by its quantiles. */
#include "runtime/accuracy.h"
#include "scaling/strips.h"

enum {
    TERMS = 8
};

/* The share that stands for either end on a normal scale, as in scikit-learn: 5.2 deviations. */
static const double LEAST_SHARE = 1e-7 - 0x1p-52;

/* Numerators and denominators, highest power first, of Wichura's algorithm AS 241 (1988). Its
 * third pair is for shares below 1e-11, and so is not needed. */
static const double CENTRE[2][TERMS] = {
    {2.5090809287301226727e+3, 3.3430575583588128105e+4, 6.7265770927008700853e+4,
     4.5921953931549871457e+4, 1.3731693765509461125e+4, 1.9715909503065514427e+3,
     1.3314166789178437745e+2, 3.3871328727963666080e+0},
    {5.2264952788528545610e+3, 2.8729085735721942674e+4, 3.9307895800092710610e+4,
     2.1213794301586595867e+4, 5.3941960214247511077e+3, 6.8718700749205790830e+2,
     4.2313330701600911252e+1, 1},
};
static const double TAIL[2][TERMS] = {
    {7.7454501427834140764e-4, 2.2723844989269184583e-2, 2.4178072517745061177e-1,
     1.2704582524523683826e+0, 3.6478483247632046050e+0, 5.7694972214606914055e+0,
     4.6303378461565452959e+0, 1.4234371107496835773e+0},
    {1.0507500716444168432e-9, 5.4759380849953449460e-4, 1.5198666563616457197e-2,
     1.4810397642748007459e-1, 6.8976733498510000455e-1, 1.6763848301838038494e+0,
     2.0531916266377588219e+0, 1},
};

static inline double ratio(const double terms[2][TERMS], double at) {
    double above = 0;
    double below = 0;
    for (int term = 0; term < TERMS; term++) {
        above = above * at + terms[0][term];
        below = below * at + terms[1][term];
    }
    return above / below;
}

static double normal_deviate(double share) {
    double offset = share - 0.5;
    if (fabs(offset) <= 0.425) {
        return offset * ratio(CENTRE, 0.180625 - offset * offset);
    }
    double tail = offset < 0 ? share : 1 - share;
    return copysign(ratio(TAIL, sqrt(-log(tail < LEAST_SHARE ? LEAST_SHARE : tail)) - 1.6), offset);
}

/* For each value, the last of `count` ascending quantiles that it reaches, or with `strictly`
 * exceeds; or else the first. Searching for all at once lets their loads overlap. */
static inline void search(const double *quantiles, int64_t count, const wb_strip *strip,
                          bool strictly, int64_t *restrict places) {
    for (int64_t row = 0; row < strip->count; row++) {
        places[row] = 0;
    }
    for (int64_t half; (half = count / 2); count -= half) {
        for (int64_t row = 0; row < strip->count; row++) {
            double quantile = quantiles[places[row] + half];
            bool beyond = strictly ? quantile < strip->values[row] : quantile <= strip->values[row];
            places[row] += half & -(int64_t)beyond;
        }
    }
}

static void to_shares(const void *context, wb_strip *strip) {
    const wb_quantile_scale *scale = context;
    const double *quantiles = scale->quantiles + strip->column * scale->count;
    int64_t last = scale->count - 1;
    int64_t reached[WB_STRIP_ROWS];
    int64_t exceeded[WB_STRIP_ROWS];
    bool has_ties = false;
    search(quantiles, scale->count, strip, false, reached);
    for (int64_t row = 0; row < strip->count; row++) {
        double value = strip->values[row];
        int64_t place = reached[row];
        if (isnan(value) || isnan(quantiles[0])) {
            value = NAN;
        } else if (value <= quantiles[0] || place == last) {
            value = value > quantiles[0];
        } else {
            double position = (double)place;
            if (value == quantiles[place]) {
                if (!has_ties) {
                    /* The rows before this one are shares by now, but their places go unread. */
                    search(quantiles, scale->count, strip, true, exceeded);
                    has_ties = true;
                }
                position = (double)(exceeded[row] + 1 + place) / 2;
            } else {
                double below = quantiles[place] / 2;
                position += (value / 2 - below) / (quantiles[place + 1] / 2 - below);
            }
            value = position / (double)last;
        }
        strip->values[row] = scale->normal ? normal_deviate(value) : value;
    }
}

static void from_shares(const void *context, wb_strip *strip) {
    const wb_quantile_scale *scale = context;
    const double *quantiles = scale->quantiles + strip->column * scale->count;
    int64_t last = scale->count - 1;
    double margin = scale->normal ? 1e-7 : 0;
    for (int64_t row = 0; row < strip->count; row++) {
        double value = strip->values[row];
        double share = scale->normal ? erfc(-value * M_SQRT1_2) / 2 : value;
        if (!isnan(share)) {
            double position = (double)last * (share < margin ? 0 : share + margin > 1 ? 1 : share);
            int64_t place = (int64_t)position;
            strip->values[row] = wb_interpolate(
                quantiles[place], quantiles[wb_min(place + 1, last)], position - (double)place);
        }
    }
}

static wb_status walk_scale(const wb_numbers *numbers, wb_strip_task task, wb_quantile_scale scale,
                            const wb_tensor *out, wb_call *call) {
    WB_REQUIRE(scale.count >= 1, call, "a scale needs at least one quantile");
    return wb_numbers_walk(numbers, (wb_walk){task, &scale, .out = out}, call);
}

wb_status wb_numbers_to_shares(const wb_numbers *numbers, wb_quantile_scale scale,
                               const wb_tensor *out, wb_call *call) {
    return walk_scale(numbers, to_shares, scale, out, call);
}

wb_status wb_numbers_from_shares(const wb_numbers *numbers, wb_quantile_scale scale,
                                 const wb_tensor *out, wb_call *call) {
    return walk_scale(numbers, from_shares, scale, out, call);
}
