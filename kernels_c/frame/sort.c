/* A most-significant-digit radix sort. Each pass spreads a run over the range that its keys really
 * span, so clustered keys cost no wasted passes, and after a pass or two a run fits in cache. */
#include "frame/sort.h"

#include <string.h>

#include "runtime/memory.h"
#include "runtime/pool.h"

enum {
    SHORT_RUN = 24, /* Runs up to this long are left to insertion sort. */
    /* Floats crowd into a few exponents, so a long run gets a fine digit, of whose buckets few are
     * used. If many are, scattering to them all would thrash the cache, and it is coarsened. */
    MAX_DIGIT_BITS = 17,
    CACHED_RUN = 1 << 15,
    MAX_OPEN_BUCKETS = 2048,
    MIN_DIGIT_BITS = 5, /* What a run just over SHORT_RUN gets. */
    MAX_DEPTH = 64 / MIN_DIGIT_BITS + 1,
    POLL_RUN = 1 << 14,
    PARALLEL_RUN = 1 << 17,
};

typedef struct run {
    uint64_t *keys;
    uint32_t *rows;
} run;

static inline run advance(run items, int64_t count) {
    return (run){items.keys + count, items.rows ? items.rows + count : NULL};
}

static inline void put(run to, int64_t place, uint64_t key, uint32_t row) {
    to.keys[place] = key;
    if (to.rows) {
        to.rows[place] = row;
    }
}

static void copy(run to, run from, int64_t count) {
    if (to.keys != from.keys) {
        memcpy(to.keys, from.keys, (size_t)count * sizeof *to.keys);
        if (to.rows) {
            memcpy(to.rows, from.rows, (size_t)count * sizeof *to.rows);
        }
    }
}

/* `to` may be `from`. Most keys are at most one place out, so that step takes no branch: the
 * greater of the new key and the last goes to the end, and the lesser is inserted. */
static void insertion_sort(run to, run from, int64_t count) {
    if (count == 0) {
        return;
    }
    uint64_t last_key = from.keys[0];
    uint32_t last_row = from.rows ? from.rows[0] : 0;
    for (int64_t index = 1; index < count; index++) {
        uint64_t key = from.keys[index];
        uint32_t row = from.rows ? from.rows[index] : 0;
        uint64_t in_order = -(uint64_t)(last_key <= key);
        uint64_t key_swap = (key ^ last_key) & in_order;
        uint32_t row_swap = (row ^ last_row) & (uint32_t)in_order;
        key ^= key_swap, last_key ^= key_swap;
        row ^= row_swap, last_row ^= row_swap;
        int64_t place = index - 1;
        for (; place > 0 && to.keys[place - 1] > key; place--) {
            put(to, place, to.keys[place - 1], to.rows ? to.rows[place - 1] : 0);
        }
        put(to, place, key, row);
    }
    put(to, count - 1, last_key, last_row);
}

static inline int bit_width(uint64_t value) {
    return 64 - __builtin_clzll(value);
}

static int64_t count_used(const int64_t *sizes, int64_t buckets) {
    int64_t used = 0;
    for (int64_t bucket = 0; bucket < buckets; bucket++) {
        used += sizes[bucket] > 0;
    }
    return used;
}

static wb_status sort_with_scratch(run items, run spare, run result, int64_t count, wb_call *call);

typedef struct spread {
    run items;
    run spare;
    run result;
    const int64_t *ends;
} spread;

static wb_status sort_bucket(void *context, int64_t bucket, int worker, wb_call *call) {
    const spread *job = context;
    int64_t begin = bucket ? job->ends[bucket - 1] : 0;
    return sort_with_scratch(advance(job->items, begin), advance(job->spare, begin),
                             advance(job->result, begin), job->ends[bucket] - begin, call);
}

/* Sorts `items` into `result`, which is either `items` or `spare`. `ends` has room for the
 * buckets of this pass and all deeper ones. */
static wb_status sort_run(run items, run spare, run result, int64_t count, int64_t *ends,
                          wb_call *call) {
    if (count >= POLL_RUN) {
        WB_TRY(wb_call_check(call));
    }
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    /* Taking keys in pairs halves the chains of dependent comparisons. */
    for (int64_t index = 0; index <= count / 2; index++) {
        uint64_t a = items.keys[index];
        uint64_t b = items.keys[count - 1 - index];
        uint64_t lesser = a < b ? a : b;
        uint64_t greater = a ^ b ^ lesser;
        low = lesser < low ? lesser : low;
        high = greater > high ? greater : high;
    }
    if (low == high) {
        copy(result, items, count);
        return WB_OK;
    }
    int digit_bits = (int)wb_min(MAX_DIGIT_BITS, bit_width((uint64_t)count));
    int shift = (int)wb_max(0, bit_width(high - low) - digit_bits);
    int64_t buckets = (int64_t)((high - low) >> shift) + 1;

    memset(ends, 0, (size_t)buckets * sizeof *ends);
    for (int64_t index = 0; index < count; index++) {
        ends[(items.keys[index] - low) >> shift]++;
    }
    while (count > CACHED_RUN && count_used(ends, buckets) > MAX_OPEN_BUCKETS) {
        for (int64_t bucket = 0; bucket < buckets; bucket += 2) {
            ends[bucket / 2] = ends[bucket] + (bucket + 1 < buckets ? ends[bucket + 1] : 0);
        }
        buckets = (buckets + 1) / 2;
        shift++;
    }
    int64_t total = 0;
    int64_t largest = 0;
    for (int64_t bucket = 0; bucket < buckets; bucket++) {
        int64_t size = ends[bucket];
        ends[bucket] = total;
        total += size;
        largest = wb_max(largest, size);
    }
    for (int64_t index = 0; index < count; index++) {
        uint64_t key = items.keys[index];
        int64_t place = ends[(key - low) >> shift]++;
        put(spare, place, key, items.rows ? items.rows[index] : 0);
        /* The processor follows only a few streams of writes by itself. */
        if (count > CACHED_RUN) {
            __builtin_prefetch(spare.keys + wb_min(place + 16, count), 1);
            if (items.rows) {
                __builtin_prefetch(spare.rows + wb_min(place + 32, count), 1);
            }
        }
    }

    if (count >= PARALLEL_RUN) {
        int64_t used = 0;
        for (int64_t bucket = 0; bucket < buckets; bucket++) {
            int64_t end = ends[bucket];
            if (end > (used ? ends[used - 1] : 0)) {
                ends[used++] = end;
            }
        }
        return wb_pool_run(used, sort_bucket, &(spread){spare, items, result, ends}, call);
    }
    /* Neighbouring short buckets are finished together, by one insertion sort. */
    int64_t finished = 0;
    for (int64_t bucket = 0; largest > SHORT_RUN && bucket < buckets; bucket++) {
        int64_t begin = bucket ? ends[bucket - 1] : 0;
        if (ends[bucket] - begin > SHORT_RUN) {
            insertion_sort(advance(result, finished), advance(spare, finished), begin - finished);
            WB_TRY(sort_run(advance(spare, begin), advance(items, begin), advance(result, begin),
                            ends[bucket] - begin, ends + buckets, call));
            finished = ends[bucket];
        }
    }
    insertion_sort(advance(result, finished), advance(spare, finished), count - finished);
    return WB_OK;
}

static wb_status sort_with_scratch(run items, run spare, run result, int64_t count, wb_call *call) {
    if (count <= SHORT_RUN) {
        insertion_sort(result, items, count);
        return WB_OK;
    }
    WB_SCRATCH(scratch);
    int64_t *ends;
    int64_t depth = count >= PARALLEL_RUN ? 1 : MAX_DEPTH;
    WB_TAKE(ends, &scratch, wb_min(depth << MAX_DIGIT_BITS, depth * 2 * count), call);
    return sort_run(items, spare, result, count, ends, call);
}

wb_status wb_keys_sort_with(uint64_t *keys, uint32_t *rows, int64_t count, uint64_t *space,
                            wb_call *call) {
    WB_SCRATCH(scratch);
    run items = {keys, rows};
    run spare = {space, NULL};
    if (count > SHORT_RUN && rows) {
        WB_TAKE(spare.rows, &scratch, count, call);
    }
    return sort_with_scratch(items, spare, items, count, call);
}

wb_status wb_keys_sort(uint64_t *keys, uint32_t *rows, int64_t count, wb_call *call) {
    WB_SCRATCH(scratch);
    uint64_t *space = NULL;
    if (count > SHORT_RUN) {
        WB_TAKE(space, &scratch, count, call);
    }
    return wb_keys_sort_with(keys, rows, count, space, call);
}
