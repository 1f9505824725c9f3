#include "trees/rows.h"

#include "runtime/random.h"
#include "trees/tree.h"
#include "trees/work.h"

wb_status wb_row_lists_open(const wb_bins *bins, int64_t shards, int64_t most_leaves,
                            wb_scratch *scratch, wb_row_lists *out, wb_call *call) {
    out->bins = bins;
    out->shards = shards;
    WB_TAKE(out->list, scratch, bins->rows, call);
    WB_TAKE(out->space, scratch, bins->rows + shards, call);
    WB_TAKE(out->left_out, scratch, shards, call);
    WB_TAKE(out->stretches, scratch, most_leaves * shards, call);
    return WB_OK;
}

/* Deals rows to two piles without a branch: each is written to both, and one pile grows. */
typedef struct piles {
    uint32_t *kept;
    uint32_t *moved;
    const uint32_t *first_moved;
} piles;

enum {
    /* Rows that are sampled together, which is quick when all of them are in. */
    HAND = 64,
};

static inline void deal(piles *two, uint32_t row, uint64_t is_kept) {
    *two->kept = row;
    *two->moved = row;
    two->kept += is_kept;
    two->moved += 1 - is_kept;
}

static piles begin_dealing(const wb_row_lists *lists, wb_stretch whole, int worker) {
    uint32_t *space = lists->space + worker * wb_pieces(lists->bins->rows, lists->shards);
    return (piles){lists->list + whole.start, space, space};
}

/* Puts the moved rows after the kept ones. */
static void end_dealing(const wb_row_lists *lists, wb_stretch whole, piles two, wb_stretch *kept,
                        wb_stretch *moved) {
    int32_t middle = (int32_t)(two.kept - lists->list);
    memcpy(two.kept, two.first_moved, (size_t)(whole.end - middle) * sizeof(uint32_t));
    *kept = (wb_stretch){whole.start, middle};
    *moved = (wb_stretch){middle, whole.end};
}

typedef struct sampling {
    const wb_row_lists *lists;
    const wb_pair *pairs;
    double share;
    uint64_t key;
} sampling;

static wb_status sample_shard(void *context, int64_t shard, int worker, wb_call *call) {
    const sampling job = *(const sampling *)context;
    const wb_row_lists *lists = job.lists;
    wb_stretch whole = {(int32_t)(lists->bins->rows * shard / lists->shards),
                        (int32_t)(lists->bins->rows * (shard + 1) / lists->shards)};
    piles two = begin_dealing(lists, whole, worker);
    for (int64_t start = whole.start; start < whole.end; start += HAND) {
        int64_t end = wb_min(start + HAND, whole.end);
        uint64_t kept = 0;
        for (int64_t row = end - 1; row >= start; row--) {
            bool is_drawn = job.share >= 1 || wb_random_uniform(job.key, (uint64_t)row) < job.share;
            kept = 2 * kept + (is_drawn & (job.pairs[row].weight > 0));
        }
        if (kept == UINT64_MAX) {
            for (uint32_t offset = 0; offset < HAND; offset++) {
                *two.kept++ = (uint32_t)start + offset;
            }
            continue;
        }
        for (int64_t row = start; row < end; row++, kept >>= 1) {
            deal(&two, (uint32_t)row, kept & 1);
        }
    }
    end_dealing(lists, whole, two, &lists->stretches[shard], &lists->left_out[shard]);
    return WB_OK;
}

wb_status wb_row_lists_start(wb_row_lists *lists, const wb_pair *pairs, double share, uint64_t key,
                             int64_t *count, wb_call *call) {
    sampling job = {lists, pairs, share, key};
    WB_TRY(wb_work_run(lists->shards, lists->bins->rows, sample_shard, &job, call));
    *count = 0;
    for (int64_t shard = 0; shard < lists->shards; shard++) {
        *count += lists->stretches[shard].end - lists->stretches[shard].start;
    }
    return WB_OK;
}

typedef struct parting {
    const wb_row_lists *lists;
    wb_stretch *left;
    wb_stretch *right;
    const wb_node *test;
    const uint8_t *sets;
} parting;

static wb_status part_shard(void *context, int64_t shard, int worker, wb_call *call) {
    const parting *job = context;
    const wb_node test = *job->test;
    const uint8_t *sets = job->sets;
    wb_cells cells = wb_bins_of(job->lists->bins, test.feature);
    const uint32_t *list = job->lists->list;
    wb_stretch whole = job->left[shard];
    piles two = begin_dealing(job->lists, whole, worker);
    int64_t index = whole.start;
    /* Loading a few rows before storing any lets their loads overlap. */
    for (; index + 4 <= whole.end; index += 4) {
        uint32_t rows[4];
        bool are_left[4];
        for (int offset = 0; offset < 4; offset++) {
            rows[offset] = list[index + offset];
            are_left[offset] = wb_node_sends_left(&test, sets, wb_cells_at(cells, rows[offset]));
        }
        for (int offset = 0; offset < 4; offset++) {
            deal(&two, rows[offset], are_left[offset]);
        }
    }
    for (; index < whole.end; index++) {
        uint32_t row = list[index];
        deal(&two, row, wb_node_sends_left(&test, sets, wb_cells_at(cells, row)));
    }
    end_dealing(job->lists, whole, two, &job->left[shard], &job->right[shard]);
    return WB_OK;
}

wb_status wb_row_lists_split(wb_row_lists *lists, int64_t leaf, int64_t count, int64_t new_leaf,
                             const wb_node *test, const uint8_t *sets, wb_call *call) {
    parting job = {lists, lists->stretches + leaf * lists->shards,
                   lists->stretches + new_leaf * lists->shards, test, sets};
    return wb_work_run(lists->shards, count / 2, part_shard, &job, call);
}
