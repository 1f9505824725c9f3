/* Parallel loops of generated code. Nothing here depends on the number of threads, so neither does
 * the order of any sum. */
#include <string.h>

#include "compiled/host.h"
#include "runtime/pool.h"

enum {
    MOST_PIECES = 128,
    /* Less work than this does not pay for handing it to another thread. */
    LEAST_OPERATIONS = 1 << 16,
    /* What it costs to copy and sum a number. Each further piece adds as much copying and gains
     * less time, so their count goes by the square root of the work over that. */
    OPERATIONS_PER_COPIED = 8,
    MOST_COPIED_BYTES = 128 << 20,
    MERGED_AT_ONCE = 4096,
};

typedef struct job {
    const wb_runner *parent;
    const wb_parallel *loop;
    int64_t length; /* The iterations of a piece. */
    char *totals;
    /* Each piece but the first has `copy_size` bytes, for its copy of each shared field in turn. */
    char *copies;
    int64_t copy_size;
    /* While merging: a field, and the second piece's copy of it. */
    const wb_field *target;
    char *first_copy;
} job;

static int64_t table_size(const wb_field *field) {
    return wb_whole_lines(field->components * (int64_t)sizeof(void *));
}

static int64_t copy_size(const wb_field *field) {
    return table_size(field) +
           wb_whole_lines(wb_max(wb_field_size(field), 1) * field->components * field->item_size);
}

static int64_t count_pieces(const wb_parallel *loop, int64_t copied_numbers, int64_t copied_bytes) {
    double operations = (double)loop->count * (double)loop->cost;
    int64_t pieces = MOST_PIECES;
    while (pieces > 1 && (operations < (double)pieces * LEAST_OPERATIONS ||
                          operations < (double)(pieces * pieces) * OPERATIONS_PER_COPIED *
                                           (double)copied_numbers ||
                          copied_bytes > MOST_COPIED_BYTES / (pieces - 1))) {
        pieces /= 2;
    }
    return pieces;
}

static wb_status run_piece(void *context, int64_t index, int worker, wb_call *call) {
    const job *work = context;
    const wb_parallel *loop = work->loop;
    const wb_runner *parent = work->parent;
    WB_SCOPED(wb_runner_release) wb_runner runner = {0};
    WB_TRY(wb_runner_start(&runner, parent->launch, parent->fields, parent->host.functions, call));
    if (index > 0) {
        char *copy = work->copies + (index - 1) * work->copy_size;
        memset(copy, 0, (size_t)work->copy_size);
        for (int shared = 0; shared < loop->shared_count; shared++) {
            wb_field *field = &runner.fields[loop->shared[shared]];
            wb_field_lay_out(field, (void **)copy, copy + table_size(field));
            copy += copy_size(field);
        }
    }
    int64_t start = index * work->length;
    int64_t stop = start + wb_min(work->length, loop->count - start);
    char *totals = work->totals + index * loop->total_size;
    return loop->piece(&runner.host, loop->captured, start, stop, totals) ? WB_OK : WB_CANCELLED;
}

static int64_t offset_of(const wb_field *field, int64_t element) {
    int64_t offset = 0;
    for (int axis = field->rank - 1; axis >= 0; axis--) {
        offset += element % field->shape[axis] * field->strides[axis];
        element /= field->shape[axis];
    }
    return offset;
}

/* Sums the copies into the first, and then adds that to the field, a row at a time. */
#define DEFINE_MERGE(name, Item)                                                                   \
    static void name(const job *work, int64_t start, int64_t stop) {                               \
        const wb_field *field = work->target;                                                      \
        int64_t width = field->components;                                                         \
        Item *restrict sums = (Item *)work->first_copy;                                            \
        for (int64_t copy = 1; copy < work->loop->pieces - 1; copy++) {                            \
            const Item *other = (const Item *)(work->first_copy + copy * work->copy_size);         \
            for (int64_t at = start * width; at < stop * width; at++) {                            \
                sums[at] += other[at];                                                             \
            }                                                                                      \
        }                                                                                          \
        int64_t row = field->rank ? field->shape[field->rank - 1] : 1;                             \
        int64_t stride = field->rank ? field->strides[field->rank - 1] : 0;                        \
        for (int64_t run; start < stop; start += run) {                                            \
            run = wb_min(row - start % row, stop - start);                                         \
            for (int component = 0; component < width; component++) {                              \
                Item *out = (Item *)field->starts[component] + offset_of(field, start);            \
                for (int64_t step = 0; step < run; step++) {                                       \
                    out[step * stride] += sums[(start + step) * width + component];                \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_MERGE(merge_float32, float)
DEFINE_MERGE(merge_float64, double)
DEFINE_MERGE(merge_int32, uint32_t)
DEFINE_MERGE(merge_int64, uint64_t)

static wb_status merge_block(void *context, int64_t index, int worker, wb_call *call) {
    static void (*const MERGES[2][2])(const job *, int64_t, int64_t) = {
        {merge_int32, merge_int64},
        {merge_float32, merge_float64},
    };
    const job *work = context;
    const wb_field *field = work->target;
    int64_t start = index * MERGED_AT_ONCE;
    int64_t stop = wb_min(start + MERGED_AT_ONCE, wb_field_size(field));
    MERGES[field->is_float][field->item_size == 8](work, start, stop);
    return WB_OK;
}

static wb_status merge_copies(job *work, wb_call *call) {
    char *copy = work->copies;
    for (int shared = 0; shared < work->loop->shared_count; shared++) {
        const wb_field *field = &work->parent->fields[work->loop->shared[shared]];
        work->target = field;
        work->first_copy = copy + table_size(field);
        WB_TRY(
            wb_pool_run(wb_pieces(wb_field_size(field), MERGED_AT_ONCE), merge_block, work, call));
        copy += copy_size(field);
    }
    return WB_OK;
}

bool wb_host_distribute(wb_host *host, wb_parallel *loop) {
    const wb_runner *runner = (const wb_runner *)host;
    loop->pieces = 0;
    if (loop->count <= 0) {
        return true;
    }
    job work = {.parent = runner, .loop = loop};
    int64_t numbers = 0;
    for (int shared = 0; shared < loop->shared_count; shared++) {
        const wb_field *field = &runner->fields[loop->shared[shared]];
        numbers += wb_field_size(field) * field->components;
        work.copy_size += copy_size(field);
    }
    int64_t groups = wb_pieces(loop->count, WB_SLOTS);
    groups = wb_pieces(groups, count_pieces(loop, numbers, work.copy_size));
    work.length = wb_min(groups, INT64_MAX / WB_SLOTS) * WB_SLOTS;
    loop->pieces = wb_pieces(loop->count, work.length);

    int64_t totals_size = wb_whole_lines(loop->pieces * loop->total_size);
    int64_t size = totals_size + (loop->pieces - 1) * work.copy_size;
    loop->totals = work.totals = host->reserve(host, runner->launch->field_count, size, 1);
    if (!work.totals) {
        return false;
    }
    if (loop->pieces == 1) {
        return loop->piece(host, loop->captured, 0, loop->count, work.totals);
    }
    work.copies = work.totals + totals_size;
    return wb_pool_run(loop->pieces, run_piece, &work, runner->call) == WB_OK &&
           merge_copies(&work, runner->call) == WB_OK;
}
