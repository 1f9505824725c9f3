/* Merging what correlations and histograms are made of. */
#include <math.h>

#include "stats/distribution.h"

static void merge_pair(wb_comoments *into, const wb_comoments *other) {
    if (into->count == 0 || other->count == 0) {
        *into = other->count ? *other : *into;
        return;
    }
    long double share = (long double)other->count / (long double)(into->count + other->count);
    long double ours = (1 - share) * into->correlation;
    long double theirs = share * other->correlation;
    long double between = share * (1 - share);
    long double unit = 1;
    for (int side = 0; side < 2; side++) {
        wb_dispersion *spread = &into->spreads[side];
        ours *= spread->deviation;
        theirs *= other->spreads[side].deviation;
        between *= wb_dispersion_merge(spread, into->count, other->spreads[side], other->count);
        unit *= spread->deviation;
    }
    into->correlation = unit > 0 ? (double)((ours + theirs + between) / unit) : 0;
    into->count += other->count;
}

void wb_comoments_merge(wb_comoments *into, const wb_comoments *other, int64_t entries) {
    for (int64_t entry = 0; entry < entries; entry++) {
        merge_pair(&into[entry], &other[entry]);
    }
}

void wb_comoments_correlate(const wb_comoments *pairs, int64_t count, double *out) {
    for (int64_t row = 0; row < count; row++) {
        for (int64_t column = 0; column <= row; column++, pairs++) {
            bool varies = pairs->spreads[0].deviation > 0 && pairs->spreads[1].deviation > 0;
            double r = row == column ? 1 : fmin(1, fmax(-1, pairs->correlation));
            out[row * count + column] = out[column * count + row] = varies ? r : NAN;
        }
    }
}

static wb_dispersion spread_of(const wb_bin *bin) {
    double n = (double)bin->target_rows;
    return (wb_dispersion){0, bin->target_mean, 0, n > 1 ? bin->target_std * sqrt((n - 1) / n) : 0};
}

void wb_bins_merge(wb_bin *into, const wb_bin *other, int64_t count) {
    for (; count > 0; count--, into++, other++) {
        int64_t rows = into->rows + other->rows;
        if (into->target_rows == 0) {
            *into = *other;
        } else if (other->target_rows > 0) {
            wb_dispersion spread = spread_of(into);
            wb_dispersion_merge(&spread, into->target_rows, spread_of(other), other->target_rows);
            into->target_rows += other->target_rows;
            double n = (double)into->target_rows;
            into->target_mean = spread.center;
            into->target_std = spread.deviation * sqrt(n / (n - 1));
        }
        into->rows = rows;
    }
}
