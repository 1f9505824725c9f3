/* Kernels that treat each row of a contiguous tensor on its own. */
#include <inttypes.h>
#include <string.h>

#include "runtime/pool.h"
#include "tensor/kernels.h"
#include "tensor/loops.h"

enum {
    TASK_ITEMS = 1 << 14
};

typedef struct row_job row_job;

/* Computes `count` rows from `first` on. */
typedef void (*row_function)(const row_job *job, int64_t first, int64_t count);

struct row_job {
    row_function function;
    const wb_typed_loops *loops;
    int64_t rows;
    int64_t columns;
    int64_t item_size;
    char *out;
    const char *in;
    const int64_t *labels;
};

static int64_t rows_per_task(const row_job *job) {
    return wb_max(1, TASK_ITEMS / wb_max(1, job->columns));
}

static wb_status run_piece(void *context, int64_t index, int worker, wb_call *call) {
    const row_job *job = context;
    int64_t first = index * rows_per_task(job);
    job->function(job, first, wb_min(rows_per_task(job), job->rows - first));
    return WB_OK;
}

static wb_status run_rows(row_job *job, row_function function, wb_call *call) {
    job->function = function;
    return wb_pool_run(wb_pieces(job->rows, rows_per_task(job)), run_piece, job, call);
}

static int64_t row_offset(const row_job *job, int64_t row) {
    return row * job->columns * job->item_size;
}

/* Takes the rows along the last axis of `matrix`, which is the first input or the output. */
static wb_status describe_rows(const wb_instruction *instruction, const wb_tensor *matrix,
                               row_job *job, wb_call *call) {
    WB_REQUIRE(matrix->rank >= 1 && matrix->shape[matrix->rank - 1] > 0 &&
                   wb_dtype_is_float(matrix->dtype) && wb_tensor_is_contiguous(matrix),
               call, "%s needs contiguous rows of at least one float", instruction->kernel->name);
    *job = (row_job){
        .loops = wb_loops_for(matrix->dtype),
        .rows = wb_tensor_span(matrix, 0, matrix->rank - 1),
        .columns = matrix->shape[matrix->rank - 1],
        .item_size = wb_dtype_size(matrix->dtype),
        .out = wb_tensor_data(&instruction->out),
        .in = wb_tensor_data(&instruction->inputs[0]),
    };
    return WB_OK;
}

static wb_status expect_out(const wb_instruction *instruction, wb_dtype dtype, int64_t size,
                            wb_call *call) {
    WB_REQUIRE(wb_tensor_holds(&instruction->out, dtype, size), call,
               "%s needs a contiguous output of %" PRId64 " items", instruction->kernel->name,
               size);
    return WB_OK;
}

/* Checks that `labels` has one int64 per row, each below `limit`. */
static wb_status attach_labels(const wb_tensor *labels, int64_t limit, const char *noun,
                               row_job *job, wb_call *call) {
    WB_REQUIRE(wb_tensor_holds(labels, WB_INT64, job->rows), call,
               "expected one contiguous int64 %s for each of %" PRId64 " rows", noun, job->rows);
    job->labels = wb_tensor_data(labels);
    for (int64_t row = 0; row < job->rows; row++) {
        if (job->labels[row] < 0 || job->labels[row] >= limit) {
            return wb_call_fail(call, WB_INDEX, "%s %" PRId64 " is outside 0 to %" PRId64, noun,
                                job->labels[row], limit - 1);
        }
    }
    return WB_OK;
}

static void argmax_rows(const row_job *job, int64_t first, int64_t count) {
    job->loops->argmax((int64_t *)job->out + first, job->in + row_offset(job, first), count,
                       job->columns);
}

wb_status wb_kernel_argmax(const wb_instruction *instruction, wb_call *call) {
    row_job job;
    WB_TRY(describe_rows(instruction, &instruction->inputs[0], &job, call));
    WB_TRY(expect_out(instruction, WB_INT64, job.rows, call));
    return run_rows(&job, argmax_rows, call);
}

static void softmax_rows(const row_job *job, int64_t first, int64_t count) {
    int64_t offset = row_offset(job, first);
    job->loops->softmax(job->out + offset, job->in + offset, count, job->columns);
}

wb_status wb_kernel_softmax(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *logits = &instruction->inputs[0];
    row_job job;
    WB_TRY(describe_rows(instruction, logits, &job, call));
    WB_TRY(expect_out(instruction, logits->dtype, job.rows * job.columns, call));
    return run_rows(&job, softmax_rows, call);
}

static void cross_entropy_rows(const row_job *job, int64_t first, int64_t count) {
    job->loops->cross_entropy(job->out + first * job->item_size, job->in + row_offset(job, first),
                              job->labels + first, count, job->columns);
}

wb_status wb_kernel_cross_entropy(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *logits = &instruction->inputs[0];
    row_job job;
    WB_TRY(describe_rows(instruction, logits, &job, call));
    WB_TRY(expect_out(instruction, logits->dtype, job.rows, call));
    WB_TRY(attach_labels(&instruction->inputs[1], job.columns, "label", &job, call));
    return run_rows(&job, cross_entropy_rows, call);
}

static void one_hot_rows(const row_job *job, int64_t first, int64_t count) {
    job->loops->one_hot(job->out + row_offset(job, first), job->labels + first, count,
                        job->columns);
}

wb_status wb_kernel_one_hot(const wb_instruction *instruction, wb_call *call) {
    row_job job;
    WB_TRY(describe_rows(instruction, &instruction->out, &job, call));
    WB_TRY(attach_labels(&instruction->inputs[0], job.columns, "label", &job, call));
    return run_rows(&job, one_hot_rows, call);
}

/* Shuffled rows each miss the cache, so they are requested well before they are copied. */
static void take_rows(const row_job *job, int64_t first, int64_t count) {
    enum {
        LOOKAHEAD = 16,
        CACHE_LINE = 64,
        PREFETCHED_BYTES = 4 * CACHE_LINE,
    };
    int64_t bytes = row_offset(job, 1);
    for (int64_t row = first - LOOKAHEAD; row < first + count; row++) {
        if (row + LOOKAHEAD < first + count) {
            const char *later = job->in + job->labels[row + LOOKAHEAD] * bytes;
            for (int64_t byte = 0; byte < wb_min(bytes, PREFETCHED_BYTES); byte += CACHE_LINE) {
                __builtin_prefetch(later + byte);
            }
        }
        if (row >= first) {
            memcpy(job->out + row * bytes, job->in + job->labels[row] * bytes, (size_t)bytes);
        }
    }
}

wb_status wb_kernel_take(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *source = &instruction->inputs[0];
    const wb_tensor *positions = &instruction->inputs[1];
    WB_REQUIRE(source->rank >= 1 && wb_tensor_is_contiguous(source), call,
               "take needs contiguous rows");
    row_job job = {
        .rows = wb_tensor_size(positions),
        .columns = wb_tensor_span(source, 1, source->rank),
        .item_size = wb_dtype_size(source->dtype),
        .out = wb_tensor_data(&instruction->out),
        .in = wb_tensor_data(source),
    };
    WB_TRY(expect_out(instruction, source->dtype, job.rows * job.columns, call));
    WB_TRY(attach_labels(positions, source->shape[0], "row", &job, call));
    return run_rows(&job, take_rows, call);
}
