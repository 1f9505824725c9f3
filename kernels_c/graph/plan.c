#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tensor/kernels.h"
#include "wb_graph.h"

struct wb_plan {
    int64_t count;
    wb_instruction instructions[];
};

wb_status wb_plan_create(const wb_instruction *instructions, int64_t count, wb_plan **out,
                         wb_call *call) {
    WB_REQUIRE(count >= 0, call, "a plan cannot have %" PRId64 " instructions", count);
    for (int64_t index = 0; index < count; index++) {
        WB_TRY(wb_instruction_check(&instructions[index], call));
    }
    /* One spare instruction's worth of memory holds the count. */
    wb_plan *plan = wb_memory_allocate(count + 1, sizeof *instructions, call);
    if (!plan) {
        return WB_NO_MEMORY;
    }
    plan->count = count;
    for (int64_t index = 0; index < count; index++) {
        const wb_instruction *instruction = &instructions[index];
        plan->instructions[index] = *instruction;
        wb_buffer_retain(instruction->out.buffer);
        for (int input = 0; input < instruction->input_count; input++) {
            wb_buffer_retain(instruction->inputs[input].buffer);
        }
    }
    *out = plan;
    return WB_OK;
}

void wb_plan_free(wb_plan *plan) {
    for (int64_t index = 0; plan && index < plan->count; index++) {
        wb_instruction *instruction = &plan->instructions[index];
        wb_tensor_release(&instruction->out);
        for (int input = 0; input < instruction->input_count; input++) {
            wb_tensor_release(&instruction->inputs[input]);
        }
    }
    free(plan);
}

static wb_status check_port(const wb_port *port, int64_t steps, wb_call *call) {
    WB_TRY(wb_tensor_check(&port->slot, call));
    WB_TRY(wb_tensor_check(&port->stream, call));
    int64_t size = wb_tensor_size(&port->slot);
    WB_REQUIRE(port->slot.dtype == port->stream.dtype && wb_tensor_is_contiguous(&port->slot) &&
                   wb_tensor_is_contiguous(&port->stream),
               call, "a slot and its stream must be contiguous and of one dtype");
    WB_REQUIRE(size == 0 || wb_tensor_size(&port->stream) / size >= steps, call,
               "a stream is too short for %" PRId64 " steps", steps);
    return WB_OK;
}

static void transfer(const wb_port *ports, int64_t count, int64_t step, bool outputs) {
    for (const wb_port *port = ports; port < ports + count; port++) {
        if (port->is_output == outputs) {
            int64_t bytes = wb_tensor_size(&port->slot) * wb_dtype_size(port->slot.dtype);
            char *slot = wb_tensor_data(&port->slot);
            char *entry = (char *)wb_tensor_data(&port->stream) + step * bytes;
            memcpy(outputs ? entry : slot, outputs ? slot : entry, (size_t)bytes);
        }
    }
}

/* The step has a call of its own, with no `poll`, so that it cannot stop half way through an
 * update of the parameters. Only a person's own code may take any time at all, so it can be
 * cancelled; it never follows an update. */
static wb_status run_step(const wb_plan *plan, wb_call *call) {
    wb_call step = {0};
    for (int64_t index = 0; index < plan->count; index++) {
        const wb_instruction *instruction = &plan->instructions[index];
        step.poll = instruction->kernel->run == wb_kernel_compiled ? call->poll : NULL;
        wb_status status = instruction->kernel->run(instruction, &step);
        if (status != WB_OK) {
            return wb_call_fail(call, status, "%s", step.message);
        }
    }
    return WB_OK;
}

wb_status wb_plan_run(const wb_plan *plan, const wb_port *ports, int64_t port_count,
                      int64_t *cursor, int64_t stop, double seconds, wb_call *call) {
    WB_REQUIRE(*cursor >= 0, call, "a plan cannot start at step %" PRId64, *cursor);
    for (int64_t port = 0; port < port_count; port++) {
        WB_TRY(check_port(&ports[port], stop, call));
    }
    double deadline = wb_clock_seconds() + seconds;
    call->total = stop;
    while (*cursor < stop) {
        transfer(ports, port_count, *cursor, false);
        WB_TRY(run_step(plan, call));
        transfer(ports, port_count, *cursor, true);
        call->done = ++*cursor;
        if (wb_clock_seconds() >= deadline) {
            break;
        }
        WB_TRY(wb_call_check(call));
    }
    return WB_OK;
}
