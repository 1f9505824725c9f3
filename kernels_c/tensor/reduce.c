/* Reductions over one axis. A long axis is cut into chunks by the shape alone, and the chunks'
 * totals are reduced in turn, which both shares the work and keeps rounding errors small. */
#include "tensor/reduce.h"

#include "runtime/pool.h"
#include "tensor/functions.h"
#include "tensor/kernels.h"

enum {
    STRIP_COLUMNS = 512,
    CHUNK_ROWS = 1 << 12,
    TASK_ITEMS = 1 << 16,
};

/* The unit of work is a strip: up to STRIP_COLUMNS columns of one chunk of one matrix. */
typedef struct reduce_job {
    wb_reduction kind;
    wb_stack in;
    char *out;
    wb_dtype out_dtype;
    int64_t chunks;
    int64_t strips_across;
    int64_t strips;
    int64_t strips_per_task;
} reduce_job;

static wb_dtype total_dtype(wb_dtype dtype) {
    return wb_dtype_is_float(dtype) ? WB_FLOAT64 : WB_INT64;
}

static wb_status reduce_strips(void *context, int64_t index, int worker, wb_call *call) {
    const reduce_job *job = context;
    const wb_stack *in = &job->in;
    const wb_typed_loops *loops = wb_loops_for(in->dtype);
    wb_loop convert = wb_conversion(job->out_dtype, total_dtype(in->dtype));
    union {
        double floats[STRIP_COLUMNS];
        int64_t integers[STRIP_COLUMNS];
    } totals;
    int64_t end = wb_min(job->strips, (index + 1) * job->strips_per_task);
    for (int64_t strip = index * job->strips_per_task; strip < end; strip++) {
        int64_t out_row = strip / job->strips_across;
        int64_t column = strip % job->strips_across * STRIP_COLUMNS;
        int64_t columns = wb_min(STRIP_COLUMNS, in->columns - column);
        int64_t row = out_row % job->chunks * CHUNK_ROWS;
        int64_t first = (out_row / job->chunks * in->rows + row) * in->columns + column;
        loops->reduce[job->kind](&totals, in->data + first * wb_dtype_size(in->dtype),
                                 wb_min(CHUNK_ROWS, in->rows - row), columns, in->columns);
        char *out = job->out + (out_row * in->columns + column) * wb_dtype_size(job->out_dtype);
        convert(columns, out, (const void *[]){&totals});
    }
    return WB_OK;
}

wb_status wb_stack_reduce(wb_stack in, wb_reduction kind, void *out, wb_dtype out_dtype,
                          wb_call *call) {
    WB_SCRATCH(scratch);
    reduce_job job = {
        .kind = kind,
        .in = in,
        .out = out,
        .out_dtype = out_dtype,
        .chunks = wb_max(1, wb_pieces(in.rows, CHUNK_ROWS)),
        .strips_across = wb_pieces(in.columns, STRIP_COLUMNS),
    };
    if (job.chunks > 1) {
        job.out_dtype = total_dtype(in.dtype);
        WB_TAKE(job.out, &scratch, in.count * job.chunks * in.columns * (int64_t)sizeof(double),
                call);
    }
    int64_t strip_items = wb_min(in.rows, CHUNK_ROWS) * wb_min(in.columns, STRIP_COLUMNS);
    job.strips = in.count * job.chunks * job.strips_across;
    job.strips_per_task = wb_max(1, TASK_ITEMS / wb_max(1, strip_items));
    WB_TRY(wb_pool_run(wb_pieces(job.strips, job.strips_per_task), reduce_strips, &job, call));
    wb_stack totals = {job.out, job.out_dtype, in.count, job.chunks, in.columns};
    return job.chunks > 1 ? wb_stack_reduce(totals, kind, out, out_dtype, call) : WB_OK;
}

wb_status wb_kernel_reduce(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *out = &instruction->out;
    wb_stack in;
    WB_TRY(wb_stack_around(instruction, &instruction->inputs[0], &in, call));
    WB_TRY(wb_instruction_expect(instruction, out->dtype, in.count * in.columns, call));
    return wb_stack_reduce(in, instruction->kernel->variant, wb_tensor_data(out), out->dtype, call);
}
