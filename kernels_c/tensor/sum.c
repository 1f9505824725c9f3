#include "runtime/pool.h"
#include "tensor/kernels.h"
#include "tensor/loops.h"

enum {
    TASK_ITEMS = 1 << 16
};

/* The input as `outer` matrices of `rows` by `columns`, each summed down its columns. The unit of
 * work is a strip: up to WB_SUM_COLUMNS columns of one matrix. */
typedef struct sum_job {
    const wb_instruction *instruction;
    int64_t rows;
    int64_t columns;
    int64_t strips;
    int64_t strips_per_task;
} sum_job;

static wb_status sum_strips(void *context, int64_t index, int worker, wb_call *call) {
    const sum_job *job = context;
    const wb_tensor *out = &job->instruction->out;
    const wb_typed_loops *loops = wb_loops_for(out->dtype);
    char *to = wb_tensor_data(out);
    const char *from = wb_tensor_data(&job->instruction->inputs[0]);
    int64_t item_size = wb_dtype_size(out->dtype);
    int64_t strips_per_matrix = wb_pieces(job->columns, WB_SUM_COLUMNS);
    int64_t end = wb_min(job->strips, (index + 1) * job->strips_per_task);
    for (int64_t strip = index * job->strips_per_task; strip < end; strip++) {
        int64_t matrix = strip / strips_per_matrix;
        int64_t column = strip % strips_per_matrix * WB_SUM_COLUMNS;
        loops->sum(to + (matrix * job->columns + column) * item_size,
                   from + (matrix * job->rows * job->columns + column) * item_size, job->rows,
                   wb_min(WB_SUM_COLUMNS, job->columns - column), job->columns);
    }
    return WB_OK;
}

wb_status wb_kernel_sum(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *in = &instruction->inputs[0];
    double attribute = instruction->attributes[0];
    WB_REQUIRE(attribute >= 0 && attribute < in->rank, call, "sum has no axis %g", attribute);
    WB_REQUIRE(wb_loops_for(in->dtype)->sum, call, "sum is not defined for this dtype");
    int axis = (int)attribute;
    int64_t outer = wb_tensor_span(in, 0, axis);
    sum_job job = {
        .instruction = instruction,
        .rows = in->shape[axis],
        .columns = wb_tensor_span(in, axis + 1, in->rank),
    };
    WB_REQUIRE(wb_tensor_is_contiguous(in) &&
                   wb_tensor_holds(&instruction->out, in->dtype, outer * job.columns),
               call, "sum needs contiguous operands of matching sizes");
    int64_t strip_items = job.rows * wb_min(job.columns, WB_SUM_COLUMNS);
    job.strips = outer * wb_pieces(job.columns, WB_SUM_COLUMNS);
    job.strips_per_task = wb_max(1, TASK_ITEMS / wb_max(1, strip_items));
    return wb_pool_run(wb_pieces(job.strips, job.strips_per_task), sum_strips, &job, call);
}
