#include "tensor/kernels.h"

#include <inttypes.h>
#include <string.h>

#include "tensor/loops.h"

static const wb_kernel KERNELS[] = {
    {"map", wb_kernel_map, 2, WB_MAX_INPUTS, 0},
    {"matmul", wb_kernel_matmul, 2, 4, 0},
    {"quantized_matmul", wb_kernel_quantized_matmul, 3, 3, 0},
    {"svd", wb_kernel_svd, 1, 1, 0},
    {"eigh", wb_kernel_eigh, 1, 1, 0},
    {"solve", wb_kernel_solve, 2, 2, 0},
    {"lstsq", wb_kernel_lstsq, 2, 2, 0},
    {"sum", wb_kernel_reduce, 1, 1, WB_REDUCE_SUM},
    {"product", wb_kernel_reduce, 1, 1, WB_REDUCE_PRODUCT},
    {"max", wb_kernel_reduce, 1, 1, WB_REDUCE_MAX},
    {"min", wb_kernel_reduce, 1, 1, WB_REDUCE_MIN},
    {"argmax", wb_kernel_find_extremes, 1, 1, WB_REDUCE_MAX},
    {"argmin", wb_kernel_find_extremes, 1, 1, WB_REDUCE_MIN},
    {"softmax", wb_kernel_softmax, 1, 1, 0},
    {"cross_entropy", wb_kernel_cross_entropy, 2, 2, 0},
    {"iota", wb_kernel_iota, 0, 0, 0},
    {"position", wb_kernel_position, 1, 1, 0},
    {"true_positions", wb_kernel_true_positions, 1, 1, 0},
    {"last_mention", wb_kernel_last_mention, 1, 1, 0},
    {"take", wb_kernel_take, 2, 2, 0},
    {"scatter_add", wb_kernel_scatter_add, 2, 2, 0},
    {"uniform", wb_kernel_random, 2, 2, WB_DRAW_UNIFORM},
    {"normal", wb_kernel_random, 2, 2, WB_DRAW_NORMAL},
    {"integers", wb_kernel_random, 3, 3, WB_DRAW_INTEGERS},
    {"permutation", wb_kernel_random, 2, 2, WB_DRAW_ORDER},
    {"compiled", wb_kernel_compiled, 1, WB_MAX_INPUTS, 0},
    {"sgd", wb_kernel_update, 4, 5, WB_UPDATE_SGD},
    {"adam", wb_kernel_update, 6, 6, WB_UPDATE_ADAM},
    {"rmsprop", wb_kernel_update, 5, 6, WB_UPDATE_RMSPROP},
};

const wb_kernel *wb_kernel_find(const char *name) {
    for (size_t index = 0; index < sizeof KERNELS / sizeof *KERNELS; index++) {
        if (strcmp(KERNELS[index].name, name) == 0) {
            return &KERNELS[index];
        }
    }
    return NULL;
}

wb_status wb_instruction_check(const wb_instruction *instruction, wb_call *call) {
    const wb_kernel *kernel = instruction->kernel;
    int count = instruction->input_count;
    WB_REQUIRE(kernel, call, "an instruction has no kernel");
    WB_REQUIRE(count >= kernel->least_inputs && count <= kernel->most_inputs, call,
               "%s cannot take %d inputs", kernel->name, count);
    for (int input = 0; input < count; input++) {
        WB_TRY(wb_tensor_check(&instruction->inputs[input], call));
    }
    return wb_tensor_check(&instruction->out, call);
}

wb_status wb_instruction_expect(const wb_instruction *instruction, wb_dtype dtype, int64_t size,
                                wb_call *call) {
    WB_REQUIRE(wb_tensor_holds(&instruction->out, dtype, size), call,
               "%s needs a contiguous output of %" PRId64 " items", instruction->kernel->name,
               size);
    return WB_OK;
}

wb_status wb_stack_around(const wb_instruction *instruction, const wb_tensor *tensor,
                          wb_stack *stack, wb_call *call) {
    double attribute = instruction->attributes[0];
    WB_REQUIRE(attribute >= 0 && attribute < tensor->rank && wb_tensor_is_contiguous(tensor), call,
               "%s needs a contiguous tensor with an axis %g", instruction->kernel->name,
               attribute);
    int axis = (int)attribute;
    *stack = (wb_stack){wb_tensor_data(tensor), tensor->dtype, wb_tensor_span(tensor, 0, axis),
                        tensor->shape[axis], wb_tensor_span(tensor, axis + 1, tensor->rank)};
    return WB_OK;
}

wb_status wb_instruction_run(wb_instruction *instruction, wb_call *call) {
    if (!instruction->out.buffer) {
        WB_TRY(wb_tensor_reserve(&instruction->out, call));
    }
    WB_TRY(wb_instruction_check(instruction, call));
    return instruction->kernel->run(instruction, call);
}
