#include "frame/members.h"
#include "wb_table.h"

typedef struct pairing {
    const wb_column *matches;
    wb_members right;
    bool keep_unmatched;
    int64_t *block_starts;
    int64_t *left_rows;
    int64_t *right_rows;
} pairing;

/* Counts a block's pairs, and writes them too once there is somewhere to. */
static wb_status pair_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const pairing *job = context;
    const int64_t *group_of = job->matches->values->data;
    int64_t *block = &job->block_starts[start / WB_BLOCK_ROWS];
    int64_t next = job->left_rows ? *block : 0;
    for (int64_t row = start; row < start + count; row++) {
        bool found = wb_column_has(job->matches, row);
        int64_t first = found ? job->right.starts[group_of[row]] : 0;
        int64_t pairs = found ? job->right.starts[group_of[row] + 1] - first : job->keep_unmatched;
        for (int64_t pair = 0; job->left_rows && pair < pairs; pair++) {
            job->left_rows[next + pair] = row;
            job->right_rows[next + pair] = found ? job->right.rows[first + pair] : -1;
        }
        next += pairs;
    }
    *block = next;
    return wb_call_check(call);
}

wb_status wb_groups_pair(const wb_column *matches, const wb_column *groups, int64_t group_count,
                         bool keep_unmatched, wb_column *left_rows, wb_column *right_rows,
                         wb_call *call) {
    WB_TRY(wb_codes_check(matches, matches->length, group_count, true, call));
    WB_SCRATCH(scratch);
    pairing job = {.matches = matches, .keep_unmatched = keep_unmatched};
    int64_t blocks = wb_pieces(matches->length, WB_BLOCK_ROWS);
    WB_TRY(wb_members_list(groups, group_count, NULL, &scratch, &job.right, call));
    WB_TAKE(job.block_starts, &scratch, blocks, call);
    WB_TRY(wb_blocks_run(matches->length, pair_block, &job, call));
    int64_t total = 0;
    for (int64_t block = 0; block < blocks; block++) {
        int64_t pairs = job.block_starts[block];
        job.block_starts[block] = total;
        total += pairs;
    }
    /* The system would grant the memory, and then kill the process for using it. */
    if (total > wb_memory_installed() / (4 * (int64_t)sizeof(int64_t))) {
        return wb_call_fail(call, WB_NO_MEMORY,
                            "the join would have %" PRId64 " rows, which is too many for memory; "
                            "its keys repeat on both sides",
                            total);
    }
    WB_TRY(wb_column_start(WB_INT, total, left_rows, call));
    WB_TRY(wb_column_start(WB_INT, total, right_rows, call));
    job.left_rows = left_rows->values->data;
    job.right_rows = right_rows->values->data;
    WB_TRY(wb_blocks_run(matches->length, pair_block, &job, call));
    for (int64_t pair = 0; keep_unmatched && matches->missing && pair < total; pair++) {
        if (job.right_rows[pair] < 0) {
            wb_bitmap_clear(right_rows->validity->data, pair);
        }
    }
    wb_column_finish(left_rows);
    wb_column_finish(right_rows);
    return WB_OK;
}
