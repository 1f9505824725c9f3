/* Kernels that treat each row of a contiguous tensor on its own. */
#include "runtime/pool.h"
#include "tensor/functions.h"
#include "tensor/kernels.h"
#include "tensor/loops.h"

enum {
    /* Short rows go through each stage together, so that `exp` has whole vectors to work on. */
    TASK_ITEMS = 1 << 12
};

typedef struct row_job {
    const wb_instruction *instruction;
    const wb_typed_loops *loops;
    wb_loop exp;
    int64_t rows;
    int64_t columns;
    int64_t rows_per_task;
} row_job;

/* One task's rows. */
typedef struct piece {
    int64_t first;
    int64_t rows;
    int64_t items;
    const void *in;
    void *out;
} piece;

static void *item_at(const wb_tensor *tensor, int64_t position) {
    return (char *)wb_tensor_data(tensor) + position * wb_dtype_size(tensor->dtype);
}

static piece find_piece(const row_job *job, int64_t index, int64_t out_columns) {
    int64_t first = index * job->rows_per_task;
    int64_t rows = wb_min(job->rows_per_task, job->rows - first);
    return (piece){first, rows, rows * job->columns,
                   item_at(&job->instruction->inputs[0], first * job->columns),
                   item_at(&job->instruction->out, first * out_columns)};
}

static wb_status describe_rows(const wb_instruction *instruction, bool needs_floats, row_job *job,
                               wb_call *call) {
    const wb_tensor *in = &instruction->inputs[0];
    WB_REQUIRE(in->rank >= 1 && in->shape[in->rank - 1] > 0 && wb_tensor_is_contiguous(in) &&
                   (wb_dtype_is_float(in->dtype) || !needs_floats),
               call, "%s needs contiguous rows of at least one %s", instruction->kernel->name,
               needs_floats ? "float" : "item");
    *job = (row_job){
        .instruction = instruction,
        .loops = wb_loops_for(in->dtype),
        .exp = needs_floats ? wb_function_at(wb_function_find("exp", in->dtype))->loop : NULL,
        .rows = wb_tensor_span(in, 0, in->rank - 1),
        .columns = in->shape[in->rank - 1],
        .rows_per_task = wb_max(1, TASK_ITEMS / in->shape[in->rank - 1]),
    };
    return WB_OK;
}

static wb_status run_rows(row_job *job, wb_task task, wb_call *call) {
    return wb_pool_run(wb_pieces(job->rows, job->rows_per_task), task, job, call);
}

static wb_status find_extremes(void *context, int64_t index, int worker, wb_call *call) {
    const row_job *job = context;
    piece part = find_piece(job, index, 1);
    bool largest = job->instruction->kernel->variant == WB_REDUCE_MAX;
    job->loops->find_extremes(part.out, part.in, part.rows, job->columns, largest);
    return WB_OK;
}

wb_status wb_kernel_find_extremes(const wb_instruction *instruction, wb_call *call) {
    row_job job;
    WB_TRY(describe_rows(instruction, false, &job, call));
    WB_TRY(wb_instruction_expect(instruction, WB_INT64, job.rows, call));
    return run_rows(&job, find_extremes, call);
}

/* Taking each row's largest logit from it first means that nothing overflows. */
static void exponentiate(const row_job *job, piece part, void *shifted, void *exponentials) {
    union {
        float singles[TASK_ITEMS];
        double doubles[TASK_ITEMS];
    } peaks;
    job->loops->row_peaks(&peaks, part.in, part.rows, job->columns);
    job->loops->shift_rows(shifted, part.in, &peaks, part.rows, job->columns);
    job->exp(part.items, exponentials, (const void *[]){shifted});
}

static wb_status softmax(void *context, int64_t index, int worker, wb_call *call) {
    const row_job *job = context;
    piece part = find_piece(job, index, job->columns);
    exponentiate(job, part, part.out, part.out);
    job->loops->normalize_rows(part.out, part.rows, job->columns);
    return WB_OK;
}

wb_status wb_kernel_softmax(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *logits = &instruction->inputs[0];
    row_job job;
    WB_TRY(describe_rows(instruction, true, &job, call));
    WB_TRY(wb_instruction_expect(instruction, logits->dtype, wb_tensor_size(logits), call));
    return run_rows(&job, softmax, call);
}

static wb_status cross_entropy(void *context, int64_t index, int worker, wb_call *call) {
    const row_job *job = context;
    piece part = find_piece(job, index, 1);
    WB_SCRATCH(scratch);
    double *shifted;
    WB_TAKE(shifted, &scratch, 2 * part.items, call);
    double *exponentials = shifted + part.items;
    exponentiate(job, part, shifted, exponentials);
    job->loops->surprise(part.out, exponentials, shifted,
                         item_at(&job->instruction->inputs[1], part.first), part.rows,
                         job->columns);
    return WB_OK;
}

wb_status wb_kernel_cross_entropy(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *labels = &instruction->inputs[1];
    row_job job;
    WB_TRY(describe_rows(instruction, true, &job, call));
    WB_TRY(wb_instruction_expect(instruction, instruction->inputs[0].dtype, job.rows, call));
    WB_REQUIRE(wb_tensor_size(labels) == job.rows, call, "cross_entropy needs a label per row");
    WB_TRY(wb_positions_check(labels, job.columns, "label", call));
    return run_rows(&job, cross_entropy, call);
}
