/* Starting generated code, by itself or as an instruction. */
#include <string.h>

#include "compiled/host.h"
#include "tensor/functions.h"
#include "tensor/kernels.h"

static wb_status run(const wb_launch *launch, const wb_field *fields, wb_call *call) {
    const wb_routine *routine = launch->routine;
    WB_SCRATCH(scratch);
    wb_loop *functions;
    WB_TAKE(functions, &scratch, routine->function_count, call);
    for (int index = 0; index < routine->function_count; index++) {
        const wb_function *function = wb_function_at(routine->functions[index]);
        WB_REQUIRE(function, call, "a routine names a function that does not exist");
        functions[index] = function->loop;
    }
    WB_SCOPED(wb_runner_release) wb_runner runner = {0};
    WB_TRY(wb_runner_start(&runner, launch, fields, functions, call));
    routine->entry(&runner.host);
    return call->status;
}

wb_status wb_launch_run(const wb_launch *launch, wb_call *call) {
    WB_REQUIRE(launch->binding_count == 0, call, "a launch with bindings needs an instruction");
    return run(launch, launch->fields, call);
}

static int64_t bytes_of(const wb_tensor *tensor) {
    return wb_tensor_size(tensor) * wb_dtype_size(tensor->dtype);
}

wb_status wb_kernel_compiled(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *out = &instruction->out;
    WB_REQUIRE(wb_tensor_holds(&instruction->inputs[0], WB_INT64, 1) &&
                   wb_tensor_is_contiguous(out),
               call, "compiled needs the address of a launch, and a contiguous output");
    const wb_launch *launch =
        (const wb_launch *)(intptr_t)*(const int64_t *)wb_tensor_data(&instruction->inputs[0]);
    WB_SCRATCH(scratch);
    wb_field *fields;
    WB_TAKE(fields, &scratch, launch->field_count, call);
    memcpy(fields, launch->fields, (size_t)launch->field_count * sizeof *fields);
    for (int index = 0; index < launch->binding_count; index++) {
        wb_binding binding = launch->bindings[index];
        WB_REQUIRE(binding.input < instruction->input_count, call, "a launch lacks an input");
        const wb_tensor *tensor = binding.input ? &instruction->inputs[binding.input] : out;
        wb_field *field = &fields[binding.field];
        int64_t bytes = wb_field_size(field) * field->components * field->item_size;
        WB_REQUIRE(wb_tensor_is_contiguous(tensor) && binding.offset + bytes <= bytes_of(tensor),
                   call, "a launch has a field that does not fit its tensor");
        void **starts;
        WB_TAKE(starts, &scratch, field->components, call);
        wb_field_lay_out(field, starts, (char *)wb_tensor_data(tensor) + binding.offset);
    }
    memset(wb_tensor_data(out), 0, (size_t)bytes_of(out));
    return run(launch, fields, call);
}
