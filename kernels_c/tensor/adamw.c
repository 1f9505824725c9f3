#include <math.h>

#include "runtime/pool.h"
#include "tensor/kernels.h"
#include "tensor/loops.h"

enum {
    PARAMETER,
    GRADIENT,
    FIRST_MOMENT,
    SECOND_MOMENT,
    RATE,
    STEP,
};

enum {
    TASK_ITEMS = 1 << 14
};

typedef struct adamw_job {
    const wb_tensor *inputs;
    int64_t size;
    wb_adamw_step step;
} adamw_job;

static wb_status update_piece(void *context, int64_t index, int worker, wb_call *call) {
    const adamw_job *job = context;
    wb_dtype dtype = job->inputs[PARAMETER].dtype;
    int64_t first = index * TASK_ITEMS;
    char *data[RATE];
    for (int input = PARAMETER; input < RATE; input++) {
        data[input] = (char *)wb_tensor_data(&job->inputs[input]) + first * wb_dtype_size(dtype);
    }
    wb_loops_for(dtype)->adamw(data[PARAMETER], data[GRADIENT], data[FIRST_MOMENT],
                               data[SECOND_MOMENT], wb_min(TASK_ITEMS, job->size - first),
                               &job->step);
    return WB_OK;
}

wb_status wb_kernel_adamw(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *inputs = instruction->inputs;
    wb_dtype dtype = inputs[PARAMETER].dtype;
    int64_t size = wb_tensor_size(&inputs[PARAMETER]);
    for (int input = PARAMETER; input < RATE; input++) {
        WB_REQUIRE(wb_dtype_is_float(dtype) && wb_tensor_holds(&inputs[input], dtype, size), call,
                   "adamw needs a contiguous parameter, gradient and moments of one float dtype");
    }
    WB_REQUIRE(wb_tensor_holds(&inputs[RATE], WB_FLOAT64, 1) &&
                   wb_tensor_holds(&inputs[STEP], WB_FLOAT64, 1),
               call, "adamw needs its rate and step as float64 scalars");
    double rate = *(const double *)wb_tensor_data(&inputs[RATE]);
    double step = *(const double *)wb_tensor_data(&inputs[STEP]);
    const double *settings = instruction->attributes;
    wb_adamw_step factors = {
        .beta1 = settings[0],
        .beta2 = settings[1],
        .epsilon = settings[2],
        .decay = 1 - rate * settings[3],
        .step_size = rate / (1 - pow(settings[0], step)),
        .unbias = 1 / sqrt(1 - pow(settings[1], step)),
    };
    adamw_job job = {inputs, size, factors};
    return wb_pool_run(wb_pieces(size, TASK_ITEMS), update_piece, &job, call);
}
