#include "tensor/kernels.h"

#include <string.h>

#include "tensor/loops.h"

static const wb_kernel KERNELS[] = {
    {"add", wb_kernel_elementwise, 2, 2, WB_LOOP_ADD},
    {"subtract", wb_kernel_elementwise, 2, 2, WB_LOOP_SUBTRACT},
    {"multiply", wb_kernel_elementwise, 2, 2, WB_LOOP_MULTIPLY},
    {"divide", wb_kernel_elementwise, 2, 2, WB_LOOP_DIVIDE},
    {"gate", wb_kernel_elementwise, 2, 2, WB_LOOP_GATE},
    {"negative", wb_kernel_elementwise, 1, 1, WB_LOOP_NEGATIVE},
    {"exp", wb_kernel_elementwise, 1, 1, WB_LOOP_EXP},
    {"log", wb_kernel_elementwise, 1, 1, WB_LOOP_LOG},
    {"sqrt", wb_kernel_elementwise, 1, 1, WB_LOOP_SQRT},
    {"relu", wb_kernel_elementwise, 1, 1, WB_LOOP_RELU},
    {"copy", wb_kernel_copy, 1, 1, 0},
    {"matmul", wb_kernel_matmul, 2, 4, 0},
    {"sum", wb_kernel_sum, 1, 1, 0},
    {"argmax", wb_kernel_argmax, 1, 1, 0},
    {"softmax", wb_kernel_softmax, 1, 1, 0},
    {"cross_entropy", wb_kernel_cross_entropy, 2, 2, 0},
    {"one_hot", wb_kernel_one_hot, 1, 1, 0},
    {"take", wb_kernel_take, 2, 2, 0},
    {"adamw", wb_kernel_adamw, 6, 6, 0},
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

wb_status wb_instruction_run(wb_instruction *instruction, wb_call *call) {
    if (!instruction->out.buffer) {
        WB_TRY(wb_tensor_reserve(&instruction->out, call));
    }
    WB_TRY(wb_instruction_check(instruction, call));
    return instruction->kernel->run(instruction, call);
}
