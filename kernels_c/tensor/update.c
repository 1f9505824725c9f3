/* The optimizers' kernels, each one pass over a parameter, its gradient and its moments. */
#include <math.h>

#include "runtime/pool.h"
#include "tensor/kernels.h"
#include "tensor/loops.h"

enum {
    PARAMETER,
    GRADIENT,
    RATE,
    STEP,
    MOMENTS,
};

enum {
    TASK_ITEMS = 1 << 14,
    TENSORS = 4,
};

typedef struct update_job {
    wb_update_rule rule;
    wb_dtype dtype;
    int64_t size;
    const wb_tensor *tensors[TENSORS];
    wb_update step;
} update_job;

static wb_status update_piece(void *context, int64_t index, int worker, wb_call *call) {
    const update_job *job = context;
    int64_t first = index * TASK_ITEMS;
    void *data[TENSORS] = {0};
    for (int part = 0; part < TENSORS; part++) {
        if (job->tensors[part]) {
            data[part] =
                (char *)wb_tensor_data(job->tensors[part]) + first * wb_dtype_size(job->dtype);
        }
    }
    wb_loops_for(job->dtype)
        ->update[job->rule](data, wb_min(TASK_ITEMS, job->size - first), &job->step);
    return WB_OK;
}

/* The attributes are the weight decay, the momentum, the smoothing, epsilon, and a flag. */
static wb_update read_step(wb_update_rule rule, const double *attributes, double rate,
                           double number) {
    bool decoupled = rule == WB_UPDATE_ADAM && attributes[4] != 0;
    wb_update step = {
        .step_size = rate,
        .penalty = decoupled ? 0 : attributes[0],
        .shrink = decoupled ? 1 - rate * attributes[0] : 1,
        .momentum = attributes[1],
        .smoothing = attributes[2],
        .epsilon = attributes[3],
        .nesterov = attributes[4] != 0,
    };
    if (rule == WB_UPDATE_ADAM) {
        step.step_size /= 1 - pow(step.momentum, number);
        step.unbias = 1 / sqrt(1 - pow(step.smoothing, number));
    }
    return step;
}

wb_status wb_kernel_update(const wb_instruction *instruction, wb_call *call) {
    const char *name = instruction->kernel->name;
    const wb_tensor *inputs = instruction->inputs;
    WB_REQUIRE(wb_tensor_holds(&inputs[RATE], WB_FLOAT64, 1) &&
                   wb_tensor_holds(&inputs[STEP], WB_INT64, 1),
               call, "%s needs a float64 rate and an int64 step", name);
    wb_update_rule rule = instruction->kernel->variant;
    int moments = instruction->input_count - MOMENTS;
    bool has_second = rule != WB_UPDATE_SGD;
    update_job job = {
        .rule = rule,
        .dtype = inputs[PARAMETER].dtype,
        .size = wb_tensor_size(&inputs[PARAMETER]),
        .tensors = {&inputs[PARAMETER], &inputs[GRADIENT],
                    moments > has_second ? &inputs[MOMENTS] : NULL,
                    has_second ? &inputs[MOMENTS + moments - 1] : NULL},
        .step =
            read_step(rule, instruction->attributes, *(const double *)wb_tensor_data(&inputs[RATE]),
                      (double)*(const int64_t *)wb_tensor_data(&inputs[STEP])),
    };
    for (int part = 0; part < TENSORS; part++) {
        WB_REQUIRE(!job.tensors[part] || (wb_dtype_is_float(job.dtype) &&
                                          wb_tensor_holds(job.tensors[part], job.dtype, job.size)),
                   call, "%s needs a contiguous parameter, gradient and moments of one float dtype",
                   name);
    }
    return wb_pool_run(wb_pieces(job.size, TASK_ITEMS), update_piece, &job, call);
}
