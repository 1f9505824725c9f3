#include "trees/search.h"

#include <math.h>

#include "runtime/random.h"
#include "trees/bins.h"
#include "trees/work.h"

/* One thread's working space. `table` and `marks` are all zero between uses, so that a node of few
 * rows pays for those rows and not for the feature's bins. */
typedef struct desk {
    wb_occupied occupied;
    double *table;
    uint64_t *marks;
    wb_scratch memory;
} desk;

typedef struct attempt {
    bool varies;
    wb_split split;
} attempt;

struct wb_search {
    const wb_bins *bins;
    const wb_tree_rules *rules;
    int64_t outputs;
    int64_t most_bins;
    int32_t *order;    /* Of the features. */
    attempt *attempts; /* In that order. */
    uint8_t *sets;     /* Room for one of each feature. */

    wb_members members;
    const wb_pair *pairs;
    const double *histogram;
    int64_t tried;
    desk desks[WB_MAX_THREADS];
};

wb_status wb_search_open(const wb_bins *bins, const wb_tree_rules *rules, int64_t outputs,
                         wb_scratch *scratch, wb_search **out, wb_call *call) {
    wb_search *search;
    WB_TAKE_ZEROED(search, scratch, 1, call);
    *out = search;
    search->bins = bins;
    search->rules = rules;
    search->outputs = outputs;
    for (int64_t feature = 0; feature < bins->features; feature++) {
        search->most_bins = wb_max(search->most_bins, wb_bins_kind(bins, feature)->count);
    }
    WB_TAKE(search->order, scratch, bins->features, call);
    WB_TAKE(search->attempts, scratch, bins->features, call);
    WB_TAKE(search->sets, scratch, wb_bins_total(bins) / 8 + 2 * bins->features, call);
    return WB_OK;
}

void wb_search_close(wb_search *search) {
    for (int worker = 0; search && worker < WB_MAX_THREADS; worker++) {
        wb_scratch_release(&search->desks[worker].memory);
    }
}

static wb_status furnish(const wb_search *search, desk *own, wb_call *call) {
    int64_t most = search->most_bins;
    WB_TRY(wb_occupied_allocate(most, search->outputs, &own->memory, &own->occupied, call));
    WB_TAKE_ZEROED(own->marks, &own->memory, wb_bitmap_words(most), call);
    WB_TAKE_ZEROED(own->table, &own->memory, most * wb_sums_width(search->outputs), call);
    return WB_OK;
}

static void collect_from_histogram(const double *sums, int64_t bins, wb_occupied *out) {
    int64_t count = 0;
    for (int64_t bin = 0; bin < bins; bin++, sums += WB_SUM_WIDTH) {
        out->bins[count] = (uint32_t)bin;
        memcpy(out->sums + count * WB_SUM_WIDTH, sums, WB_SUM_WIDTH * sizeof *sums);
        count += sums[WB_SUM_ROWS] > 0;
    }
    out->count = count;
}

static inline __attribute__((always_inline)) void
collect_from_rows(const wb_search *search, int64_t feature, int64_t outputs, desk *own) {
    wb_cells cells = wb_bins_of(search->bins, feature);
    const wb_members members = search->members;
    const wb_pair *pairs = search->pairs;
    int64_t width = wb_sums_width(outputs);
    double *table = own->table;
    uint64_t *marks = own->marks;
    for (int64_t shard = 0; shard < members.shards; shard++) {
        wb_stretch stretch = members.stretches[shard];
        for (int64_t index = stretch.start; index < stretch.end; index++) {
            int64_t row = members.list[index];
            int64_t bin = wb_cells_at(cells, row);
            wb_pair pair = pairs[row];
            double *sums = table + bin * width;
            wb_bitmap_set(marks, bin);
            sums[WB_SUM_ROWS] += 1;
            sums[WB_SUM_WEIGHT] += pair.weight;
            if (outputs == 1) {
                sums[WB_SUM_TARGETS] += pair.target;
            } else {
                sums[WB_SUM_TARGETS + (int64_t)pair.target] += pair.weight;
            }
        }
    }
    wb_occupied *out = &own->occupied;
    int64_t count = 0;
    int64_t words = wb_bitmap_words(wb_bins_kind(search->bins, feature)->count);
    for (int64_t word = 0; word < words; word++) {
        for (uint64_t bits = marks[word]; bits; bits &= bits - 1) {
            int64_t bin = 64 * word + __builtin_ctzll(bits);
            memcpy(out->sums + count * width, table + bin * width, (size_t)width * sizeof *table);
            memset(table + bin * width, 0, (size_t)width * sizeof *table);
            out->bins[count++] = (uint32_t)bin;
        }
        marks[word] = 0;
    }
    out->count = count;
}

static wb_status try_feature(void *context, int64_t index, int worker, wb_call *call) {
    wb_search *search = context;
    desk *own = &search->desks[worker];
    if (!own->table) {
        WB_TRY(furnish(search, own, call));
    }
    int32_t feature = search->order[search->tried + index];
    const wb_bin_kind *kind = wb_bins_kind(search->bins, feature);
    if (search->histogram) {
        const double *sums = search->histogram + kind->first * WB_SUM_WIDTH;
        collect_from_histogram(sums, kind->count, &own->occupied);
    } else if (search->outputs == 1) {
        collect_from_rows(search, feature, 1, own);
    } else {
        collect_from_rows(search, feature, search->outputs, own);
    }
    attempt *result = &search->attempts[search->tried + index];
    result->varies = own->occupied.count > 1;
    if (result->varies && kind->is_category) {
        uint8_t *set = search->sets + kind->first / 8 + 2 * feature;
        WB_TRY(wb_split_categories(&own->occupied, search->rules, set, &result->split, call));
    } else if (result->varies) {
        wb_split_numbers(&own->occupied, search->rules, &result->split);
    }
    result->split.test.feature = feature;
    return WB_OK;
}

/* The next steps of a Fisher-Yates shuffle. */
static void draw_features(wb_search *search, uint64_t key, int64_t count) {
    for (int64_t place = search->tried; place < search->tried + count; place++) {
        uint64_t bits = wb_random_bits(key, (uint64_t)place) >> 32;
        int64_t other = place + (int64_t)(bits * (uint64_t)(search->bins->features - place) >> 32);
        int32_t feature = search->order[other];
        search->order[other] = search->order[place];
        search->order[place] = feature;
    }
}

wb_status wb_search_run(wb_search *search, wb_members members, const wb_pair *pairs,
                        const double *histogram, uint64_t key, wb_split *out, wb_call *call) {
    search->members = members;
    search->pairs = pairs;
    search->histogram = histogram;
    search->tried = 0;
    int64_t features = search->bins->features;
    for (int32_t feature = 0; feature < features; feature++) {
        search->order[feature] = feature;
    }
    int64_t work = histogram ? wb_bins_total(search->bins) / features : members.count;
    int64_t wanted = search->rules->features_per_split;
    out->gain = -INFINITY;
    while (wanted > 0 && search->tried < features) {
        int64_t count = wb_min(wanted, features - search->tried);
        draw_features(search, key, count);
        /* The node's sibling is being searched meanwhile, so it takes more to be worth sharing. */
        WB_TRY(wb_work_run(count, count * work / 8, try_feature, search, call));
        for (; count > 0; count--) {
            const attempt *result = &search->attempts[search->tried++];
            wanted -= result->varies;
            if (result->varies && result->split.gain > out->gain) {
                *out = result->split;
            }
        }
    }
    return WB_OK;
}
