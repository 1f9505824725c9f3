#include "trees/split.h"

#include <math.h>

#include "frame/column.h"
#include "frame/sort.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    /* Up to this many bins, trying each against the rest is enough, and needs no extra penalty. */
    FEW_CATEGORIES = 4,
};

/* A gain below this share of the node's own score may be only rounding. */
static const double NOISE = 1e-12;

wb_status wb_occupied_allocate(int64_t most_bins, int64_t outputs, wb_scratch *scratch,
                               wb_occupied *out, wb_call *call) {
    int64_t width = wb_sums_width(outputs);
    out->outputs = outputs;
    WB_TAKE(out->bins, scratch, most_bins, call);
    WB_TAKE(out->sums, scratch, most_bins * width, call);
    WB_TAKE(out->totals, scratch, width, call);
    WB_TAKE(out->running, scratch, width, call);
    WB_TAKE(out->keys, scratch, most_bins, call);
    WB_TAKE(out->ranking, scratch, most_bins, call);
    return WB_OK;
}

/* A contest among the ways to split. The functions that take `outputs` are inlined, so that their
 * loops vanish where it is the constant 1. */
typedef struct contest {
    const wb_occupied *occupied;
    double min_rows;
    double min_weight;
    double l1;
    double l2;
    double own_score;
    double best_score;
    wb_side best_left;
} contest;

INLINE void add(double *restrict sums, const double *restrict more, int64_t outputs) {
    for (int64_t place = 0; place < wb_sums_width(outputs); place++) {
        sums[place] += more[place];
    }
}

INLINE contest open_contest(wb_occupied *occupied, const wb_tree_rules *rules, int64_t outputs) {
    int64_t width = wb_sums_width(outputs);
    double *restrict totals = memset(occupied->totals, 0, (size_t)width * sizeof(double));
    for (int64_t index = 0; index < occupied->count; index++) {
        add(totals, occupied->sums + index * width, outputs);
    }
    double squares = 0;
    for (int64_t output = 0; output < outputs; output++) {
        double size = wb_target_shrink(totals[WB_SUM_TARGETS + output], rules->l1);
        squares += size * size;
    }
    double score = squares / (totals[WB_SUM_WEIGHT] + rules->l2);
    return (contest){
        .occupied = occupied,
        .min_rows = (double)rules->min_rows,
        .min_weight = fmax(rules->min_weight, totals[WB_SUM_WEIGHT] * 0x1p-50),
        .l1 = rules->l1,
        .l2 = rules->l2,
        .own_score = score,
        .best_score = fmax(-1, score * (1 + NOISE) + rules->min_gain),
    };
}

/* Whether the split with these sums on its left is the best so far. Ties go to the earlier. */
INLINE bool enter(contest *race, const double *left, int64_t outputs) {
    const double *totals = race->occupied->totals;
    double left_squares = 0;
    double right_squares = 0;
    for (int64_t place = WB_SUM_TARGETS; place < wb_sums_width(outputs); place++) {
        double left_size = wb_target_shrink(left[place], race->l1);
        double right_size = wb_target_shrink(totals[place] - left[place], race->l1);
        left_squares += left_size * left_size;
        right_squares += right_size * right_size;
    }
    double weight = left[WB_SUM_WEIGHT];
    double other_weight = totals[WB_SUM_WEIGHT] - weight;
    double score =
        (left_squares * (other_weight + race->l2) + right_squares * (weight + race->l2)) /
        ((weight + race->l2) * (other_weight + race->l2));
    double rows = left[WB_SUM_ROWS];
    if (!(score > race->best_score && rows >= race->min_rows &&
          totals[WB_SUM_ROWS] - rows >= race->min_rows && weight >= race->min_weight &&
          other_weight >= race->min_weight)) {
        return false;
    }
    race->best_score = score;
    race->best_left = (wb_side){(int64_t)rows, weight, left[WB_SUM_TARGETS], race->l2};
    return true;
}

/* Moves `count` bins to the left one at a time: those from `first` on, or else those that `order`
 * lists `step` apart. Gives how many had moved at the best, or 0 if an earlier split is better. */
INLINE int64_t sweep(contest *race, int64_t first, const uint32_t *order, int64_t step,
                     int64_t count, int64_t outputs) {
    const wb_occupied *occupied = race->occupied;
    int64_t width = wb_sums_width(outputs);
    double single[WB_SUM_WIDTH];
    double *left = outputs == 1 ? single : occupied->running;
    memset(left, 0, (size_t)width * sizeof(double));
    int64_t best = 0;
    for (int64_t moved = 0; moved < count; moved++) {
        add(left, occupied->sums + (order ? order[moved * step] : first + moved) * width, outputs);
        best = enter(race, left, outputs) ? moved + 1 : best;
    }
    return best;
}

/* Gives whether any split won. */
static bool close_contest(const contest *race, wb_split *out) {
    const double *totals = race->occupied->totals;
    wb_side left = race->best_left;
    out->gain = left.rows ? race->best_score - race->own_score : -INFINITY;
    out->set = NULL;
    out->sides[0] = left;
    out->sides[1] =
        (wb_side){(int64_t)totals[WB_SUM_ROWS] - left.rows, totals[WB_SUM_WEIGHT] - left.weight,
                  totals[WB_SUM_TARGETS] - left.target, left.l2};
    return left.rows > 0;
}

INLINE void split_numbers(wb_occupied *occupied, const wb_tree_rules *rules, int64_t outputs,
                          wb_split *out) {
    contest race = open_contest(occupied, rules, outputs);
    const uint32_t *bins = occupied->bins;
    int64_t count = occupied->count;
    bool has_gaps = bins[0] == 0;
    /* First with the missing rows on the right, and then, if there are any, on the left. */
    int64_t end = has_gaps + sweep(&race, has_gaps, NULL, 0, count - 1, outputs);
    int64_t gaps_end = has_gaps ? sweep(&race, 0, NULL, 0, count - 1, outputs) : 0;
    if (!close_contest(&race, out)) {
        return;
    }
    end = gaps_end ? gaps_end : end;
    /* The bins between two occupied ones are shared out evenly. Missing values that the node never
     * saw go with most of its weight. */
    uint32_t last = end == count         ? UINT16_MAX
                    : bins[end - 1] == 0 ? 0
                                         : (bins[end - 1] + bins[end] - 1) / 2;
    bool gaps_go_left = has_gaps ? gaps_end > 0 : out->sides[0].weight >= out->sides[1].weight;
    uint16_t low = !gaps_go_left;
    out->test = (wb_node){.link = -1, .low = low, .span = (uint16_t)(last - low)};
}

void wb_split_numbers(wb_occupied *occupied, const wb_tree_rules *rules, wb_split *out) {
    if (occupied->outputs == 1) {
        split_numbers(occupied, rules, 1, out);
    } else {
        split_numbers(occupied, rules, occupied->outputs, out);
    }
}

/* Orders the common categories by their mean target, along which the best split of one output lies
 * (Fisher, 1958). Several outputs go by the node's heaviest class. */
static wb_status rank(wb_occupied *occupied, const wb_tree_rules *rules, int64_t *count,
                      wb_call *call) {
    int64_t width = wb_sums_width(occupied->outputs);
    int64_t leading = WB_SUM_TARGETS;
    for (int64_t place = WB_SUM_TARGETS; place < width; place++) {
        leading = occupied->totals[place] > occupied->totals[leading] ? place : leading;
    }
    *count = 0;
    for (int64_t index = 0; index < occupied->count; index++) {
        const double *sums = occupied->sums + index * width;
        if (sums[WB_SUM_ROWS] >= (double)rules->category_min_rows) {
            double mean = sums[leading] / (sums[WB_SUM_WEIGHT] + rules->category_smoothing);
            occupied->keys[*count] = wb_key_from_float(mean);
            occupied->ranking[(*count)++] = (uint32_t)index;
        }
    }
    return wb_keys_sort(occupied->keys, occupied->ranking, *count, call);
}

/* The set holds the lighter side, so categories that the node never saw go with the heavier. */
static void write_set(const wb_occupied *occupied, const uint32_t *chosen, int64_t count,
                      uint8_t *set, wb_split *out) {
    const uint32_t *bins = occupied->bins;
    memset(set, 0, bins[occupied->count - 1] / 8 + 1);
    for (int64_t index = 0; index < count; index++) {
        set[bins[chosen[index]] / 8] |= (uint8_t)(1 << bins[chosen[index]] % 8);
    }
    bool flips = out->sides[0].weight > out->sides[1].weight;
    if (flips) {
        wb_side heavier = out->sides[0];
        out->sides[0] = out->sides[1];
        out->sides[1] = heavier;
    }
    out->set = set;
    out->test = (wb_node){0};
    for (int64_t index = 0; index < occupied->count; index++) {
        uint32_t bin = bins[index];
        set[bin / 8] ^= (uint8_t)(flips << bin % 8);
        out->test.span = set[bin / 8] >> bin % 8 & 1 ? (uint16_t)bin : out->test.span;
    }
}

wb_status wb_split_categories(wb_occupied *occupied, const wb_tree_rules *rules, uint8_t *set,
                              wb_split *out, wb_call *call) {
    int64_t outputs = occupied->outputs;
    contest race = open_contest(occupied, rules, outputs);
    bool are_many = occupied->count > FEW_CATEGORIES;
    race.l2 += are_many ? rules->category_l2 : 0;
    uint32_t alone = 0;
    for (uint32_t index = 0; index < occupied->count; index++) {
        const double *sums = occupied->sums + index * wb_sums_width(outputs);
        alone = enter(&race, sums, outputs) ? index : alone;
    }
    const uint32_t *chosen = &alone;
    int64_t chosen_count = 1;
    int64_t ranked = 0;
    race.l2 = rules->l2 + rules->category_l2;
    race.min_rows = (double)wb_max(rules->min_rows, rules->group_min_rows);
    if (occupied->count >= FEW_CATEGORIES && occupied->totals[WB_SUM_ROWS] >= 2 * race.min_rows) {
        WB_TRY(rank(occupied, rules, &ranked, call));
    }
    if (ranked > 1) {
        int64_t most = wb_min(rules->group_size, (ranked + 1) / 2);
        int64_t lowest = sweep(&race, 0, occupied->ranking, 1, most, outputs);
        int64_t highest = sweep(&race, 0, occupied->ranking + ranked - 1, -1, most, outputs);
        if (lowest || highest) {
            chosen = occupied->ranking + (highest ? ranked - highest : 0);
            chosen_count = highest ? highest : lowest;
        }
    }
    if (close_contest(&race, out)) {
        write_set(occupied, chosen, chosen_count, set, out);
    }
    return WB_OK;
}
