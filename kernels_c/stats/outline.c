/* Outlines: a column's exact figures in a form that merges. The formulas are Pebay's (2008), in
 * long doubles, which hold the fourth power of any double. */
#include <math.h>

#include "runtime/random.h"
#include "stats/distribution.h"

static void note_hash(wb_outline *outline, uint64_t hash) {
    uint8_t *seen = &outline->registers[hash >> (64 - WB_REGISTER_BITS)];
    uint64_t rest = hash << WB_REGISTER_BITS | (uint64_t)1 << (WB_REGISTER_BITS - 1);
    uint8_t rank = (uint8_t)(__builtin_clzll(rest) + 1);
    *seen = rank > *seen ? rank : *seen;
}

static uint64_t hash_of_text(wb_string text) {
    uint64_t hash = (uint64_t)text.size;
    for (int64_t at = 0; at < text.size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, text.bytes + at, (size_t)wb_min(8, text.size - at));
        hash = wb_random_bits(word, wb_random_mix(hash));
    }
    return wb_random_bits(hash, 0);
}

/* Ertl's estimator (2017), which needs no table of corrections. No register reaches its limit. */
double wb_outline_distinct(const wb_outline *outline) {
    double empty = 0;
    double harmonic = 0;
    for (int index = 0; index < WB_REGISTERS; index++) {
        int rank = outline->registers[index];
        empty += rank == 0;
        harmonic += rank ? ldexp(1, -rank) : 0;
    }
    if (empty == WB_REGISTERS) {
        return 0;
    }
    double share = empty / WB_REGISTERS;
    double sigma = share;
    for (double weight = 1; share > 0; weight *= 2) {
        share *= share;
        sigma += share * weight;
    }
    return (double)WB_REGISTERS * WB_REGISTERS / (2 * M_LN2) / (WB_REGISTERS * sigma + harmonic);
}

static wb_status write_counts(const wb_column *like, const wb_tally *tally, wb_counts out,
                              wb_call *call) {
    WB_TRY(wb_column_from_keys(like, tally->keys, tally->size, out.values, call));
    WB_TRY(wb_column_start(WB_INT, tally->size, out.rows, call));
    for (int64_t value = 0; value < tally->size; value++) {
        ((int64_t *)out.rows->values->data)[value] = tally->counts[value];
    }
    wb_column_finish(out.rows);
    return WB_OK;
}

static void outline_text(const wb_column *column, const wb_tally *tally, wb_outline *out) {
    out->min_length = INFINITY;
    for (int64_t value = 0; value < tally->size; value++) {
        wb_string text = wb_column_level(column, wb_key_to_integer(tally->keys[value]));
        double length = (double)wb_string_length(text);
        out->min_length = fmin(out->min_length, length);
        out->max_length = fmax(out->max_length, length);
        out->total_length += length * (double)tally->counts[value];
        note_hash(out, hash_of_text(text));
    }
}

/* Overwrites `keys` and `counts`, which may be NULL, with their finite part. */
static void outline_numbers(wb_storage storage, uint64_t *keys, int64_t *counts, int64_t size,
                            wb_outline *out) {
    bool is_float = storage == WB_FLOAT;
    uint64_t zero = is_float ? wb_key_from_float(0) : wb_key_from_integer(0);
    uint64_t least = is_float ? wb_key_from_float(-INFINITY) + 1 : 0;
    uint64_t most = is_float ? wb_key_from_float(INFINITY) - 1 : UINT64_MAX;
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    int64_t zeros = 0;
    int64_t finite = 0;
    for (int64_t index = 0; index < size; index++) {
        uint64_t key = keys[index];
        int64_t rows = counts ? counts[index] : 1;
        note_hash(out, wb_random_bits(key, 0));
        if (key < least || key > most) {
            out->infinite += rows;
            continue;
        }
        zeros += key == zero ? rows : 0;
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
        if (counts) {
            counts[finite] = rows;
        }
        keys[finite++] = key;
    }
    out->zeros = zeros;
    out->lowest = lowest;
    out->highest = highest;
    if (finite > 0) {
        wb_outline_measure(storage, keys, counts, finite, out);
    }
}

static wb_status present_keys(const wb_column *column, wb_scratch *scratch, uint64_t **keys,
                              wb_call *call) {
    WB_TRY(wb_column_all_keys(column, scratch, keys, call));
    for (int64_t row = 0, kept = 0; column->missing && row < column->length; row++) {
        (*keys)[kept] = (*keys)[row];
        kept += wb_column_has(column, row);
    }
    return WB_OK;
}

/* One key from each run of `stride`, at random, so that no pattern in the rows can fool it. */
static wb_status tally_sample(const wb_column *like, const uint64_t *keys, int64_t count,
                              int64_t stride, uint64_t seed, wb_tally *out, wb_call *call) {
    int64_t size = count / stride;
    uint64_t *chosen;
    WB_TAKE(chosen, &out->memory, size, call);
    for (int64_t run = 0; run < size; run++) {
        double place = wb_random_uniform(seed, (uint64_t)run) * (double)stride;
        chosen[run] = keys[run * stride + (int64_t)place];
    }
    WB_COLUMN(sample);
    WB_TRY(wb_column_from_keys(like, chosen, size, &sample, call));
    WB_TRY(wb_tally_column(&sample, false, out, call));
    for (int64_t value = 0; value < out->size; value++) {
        out->counts[value] *= stride;
    }
    return WB_OK;
}

wb_status wb_outline_take(const wb_column *column, int64_t *stride, uint64_t seed, wb_outline *out,
                          wb_counts counts, wb_call *call) {
    /* A sample this large that hardly repeats a value is of far more than are worth counting. */
    const int64_t fewest_sampled = 4096;
    out->count = column->length - column->missing;
    out->missing = column->missing;
    *stride = wb_min(*stride, out->count / fewest_sampled);
    if (*stride > 1 && (column->storage == WB_FLOAT || column->storage == WB_INT)) {
        WB_TALLY(sample);
        uint64_t *keys;
        WB_TRY(present_keys(column, &sample.memory, &keys, call));
        WB_TRY(tally_sample(column, keys, out->count, *stride, seed, &sample, call));
        int64_t singles = 0;
        for (int64_t value = 0; value < sample.size; value++) {
            singles += sample.counts[value] == *stride;
        }
        /* Chao's (1984) lower bound on the values that it missed. */
        if (singles * singles > 2 * WB_REGISTERS * (sample.size - singles + 1)) {
            outline_numbers(column->storage, keys, NULL, out->count, out);
            return write_counts(column, &sample, counts, call);
        }
    }
    *stride = 1;
    WB_TALLY(tally);
    WB_TRY(wb_tally_column(column, false, &tally, call));
    WB_TRY(write_counts(column, &tally, counts, call));
    if (column->storage == WB_TEXT) {
        outline_text(column, &tally, out);
    } else {
        outline_numbers(column->storage, tally.keys, tally.counts, tally.size, out);
    }
    return WB_OK;
}

long double wb_dispersion_merge(wb_dispersion *into, int64_t ours, wb_dispersion other,
                                int64_t theirs) {
    long double gap = (long double)((__int128)other.origin - into->origin) +
                      ((long double)other.center - into->center) +
                      ((long double)other.shift - into->shift);
    long double share = (long double)theirs / (long double)(ours + theirs);
    long double own = into->deviation;
    long double squares = (1 - share) * own * own +
                          share * other.deviation * (long double)other.deviation +
                          share * (1 - share) * gap * gap;
    long double moved = into->shift + share * gap;
    double center = (double)(into->center + moved);
    into->shift = (double)(moved - ((long double)center - into->center));
    into->center = center;
    into->deviation = (double)sqrtl(squares);
    return gap;
}

/* The third and fourth moments around a point `offset` below the mean. */
static void add_moments(const wb_outline *part, long double share, long double offset,
                        long double moments[2]) {
    long double deviation = part->spread.deviation;
    long double second = deviation * deviation;
    long double third = part->third * second * deviation;
    moments[0] += share * (third + offset * (3 * second + offset * offset));
    moments[1] += share * (part->fourth * second * second +
                           offset * (4 * third + offset * (6 * second + offset * offset)));
}

static void merge_moments(wb_outline *into, const wb_outline *other) {
    int64_t ours = into->count - into->infinite;
    int64_t theirs = other->count - other->infinite;
    if (theirs == 0) {
        return;
    }
    into->lowest = ours && into->lowest < other->lowest ? into->lowest : other->lowest;
    into->highest = ours && into->highest > other->highest ? into->highest : other->highest;
    wb_dispersion spread = ours ? into->spread : other->spread;
    long double gap = wb_dispersion_merge(&spread, ours, other->spread, theirs);
    long double share = (long double)theirs / (long double)(ours + theirs);
    long double moments[2] = {0};
    add_moments(into, 1 - share, -share * gap, moments);
    add_moments(other, share, (1 - share) * gap, moments);
    long double unit = spread.deviation > 0 ? spread.deviation : 1;
    double n = (double)(ours + theirs);
    into->spread = spread;
    into->std = ours ? spread.deviation * sqrt(n / (n - 1)) : other->std;
    into->third = (double)(moments[0] / (unit * unit * unit));
    into->fourth = (double)(moments[1] / (unit * unit * unit * unit));
}

void wb_outline_merge(wb_outline *into, const wb_outline *other) {
    merge_moments(into, other);
    if (other->count > 0) {
        into->min_length =
            into->count ? fmin(into->min_length, other->min_length) : other->min_length;
    }
    into->max_length = fmax(into->max_length, other->max_length);
    into->total_length += other->total_length;
    into->count += other->count;
    into->missing += other->missing;
    into->infinite += other->infinite;
    into->zeros += other->zeros;
    for (int index = 0; index < WB_REGISTERS; index++) {
        uint8_t theirs = other->registers[index];
        into->registers[index] = theirs > into->registers[index] ? theirs : into->registers[index];
    }
}

wb_status wb_outline_describe(const wb_outline *outline, wb_counts counts, wb_summary *out,
                              wb_call *call) {
    WB_TALLY(tally);
    WB_TRY(wb_tally_of_counts(counts, &tally, call));
    wb_storage storage = counts.values->storage;
    wb_tally_describe(counts.values, &tally, out);
    out->count = outline->count;
    out->missing = outline->missing;
    out->infinite = outline->infinite;
    out->zeros = outline->zeros;
    if (storage == WB_TEXT && outline->count > 0) {
        out->min_length = outline->min_length;
        out->mean_length = outline->total_length / (double)outline->count;
        out->max_length = outline->max_length;
    } else if (outline->count > outline->infinite) {
        out->min = wb_key_to_number(storage, outline->lowest);
        out->max = wb_key_to_number(storage, outline->highest);
        if (storage != WB_FLOAT) {
            out->lowest = wb_key_to_integer(outline->lowest);
            out->highest = wb_key_to_integer(outline->highest);
        }
        wb_outline_finish(outline, out);
    }
    return WB_OK;
}
