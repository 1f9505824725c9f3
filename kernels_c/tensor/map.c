/* Every elementwise computation, from one function to a fused chain. The whole program runs on one
 * small block of items after another, so that what is in between never leaves the cache. */
#include <inttypes.h>
#include <string.h>

#include "runtime/pool.h"
#include "tensor/functions.h"
#include "tensor/kernels.h"
#include "tensor/walk.h"

enum {
    BLOCK_BYTES = 2048,
    STEP_FIELDS = 1 + WB_MAX_OPERANDS,
    MAX_VALUES = WB_MAX_INPUTS + WB_MAX_STEPS,
    LEAST_TASK_ITEMS = 1 << 14,
    /* Threads that share a new huge page both wait for it to be cleared. */
    MOST_TASK_ITEMS = 1 << 19,
};

int64_t wb_function_find(const char *name, wb_dtype dtype) {
    for (int64_t code = dtype; dtype < WB_DTYPE_COUNT && wb_function_at(code);
         code += WB_DTYPE_COUNT) {
        if (strcmp(wb_function_at(code)->name, name) == 0) {
            return code;
        }
    }
    return -1;
}

const wb_function *wb_function_at(int64_t code) {
    const wb_function_table *table = WB_DISPATCH(wb_functions);
    int64_t dtype = code % WB_DTYPE_COUNT;
    int64_t index = code / WB_DTYPE_COUNT;
    bool exists = code >= 0 && index < table->by_dtype[dtype].count;
    return exists ? &table->by_dtype[dtype].entries[index] : NULL;
}

typedef struct step {
    const wb_function *function;
    int operands[WB_MAX_OPERANDS];
} step;

typedef struct map_job {
    int input_count;
    int step_count;
    int64_t size;
    int64_t block_items;
    int64_t task_items;
    wb_walk out;
    wb_walk inputs[WB_MAX_INPUTS];
    step steps[WB_MAX_STEPS];
} map_job;

static wb_status map_piece(void *context, int64_t index, int worker, wb_call *call) {
    const map_job *job = context;
    _Alignas(64) char blocks[MAX_VALUES][BLOCK_BYTES];
    void *values[MAX_VALUES];
    int last = job->input_count + job->step_count - 1;
    for (int value = 0; value <= last; value++) {
        values[value] = blocks[value];
    }
    int64_t start = index * job->task_items;
    int64_t end = wb_min(job->size, start + job->task_items);
    for (int64_t first = start; first < end; first += job->block_items) {
        int64_t count = wb_min(job->block_items, end - first);
        for (int input = 0; input < job->input_count; input++) {
            const wb_walk *walk = &job->inputs[input];
            if (wb_walk_is_dense(walk)) {
                values[input] = walk->data + first * walk->item_size;
            } else if (first == start || !wb_walk_is_uniform(walk)) {
                wb_walk_read(walk, first, count, values[input]);
            }
        }
        if (wb_walk_is_dense(&job->out)) {
            values[last] = job->out.data + first * job->out.item_size;
        }
        for (int number = 0; number < job->step_count; number++) {
            const int *at = job->steps[number].operands;
            const void *operands[] = {values[at[0]], values[at[1]], values[at[2]]};
            job->steps[number].function->loop(count, values[job->input_count + number], operands);
        }
        if (!wb_walk_is_dense(&job->out)) {
            wb_walk_write(&job->out, first, count, values[last]);
        }
    }
    return WB_OK;
}

/* `dtypes` holds those of the inputs, and gains those of the steps. */
static wb_status read_program(const wb_tensor *program, map_job *job, wb_dtype *dtypes,
                              wb_call *call) {
    int64_t steps = wb_tensor_size(program) / STEP_FIELDS;
    WB_REQUIRE(steps >= 1 && steps <= WB_MAX_STEPS &&
                   wb_tensor_holds(program, WB_INT64, steps * STEP_FIELDS),
               call, "a program has from 1 to %d steps of %d integers", WB_MAX_STEPS, STEP_FIELDS);
    job->step_count = (int)steps;
    const int64_t *fields = wb_tensor_data(program);
    for (int number = 0; number < steps; number++, fields += STEP_FIELDS) {
        const wb_function *function = wb_function_at(fields[0]);
        WB_REQUIRE(function, call, "there is no function %" PRId64, fields[0]);
        job->steps[number] = (step){.function = function};
        int known = job->input_count + number;
        for (int operand = 0; operand < function->operand_count; operand++) {
            int64_t value = fields[1 + operand];
            WB_REQUIRE(value >= 0 && value < known && dtypes[value] == function->operands[operand],
                       call, "%s cannot take value %" PRId64, function->name, value);
            job->steps[number].operands[operand] = (int)value;
        }
        dtypes[known] = function->result;
    }
    return WB_OK;
}

wb_status wb_kernel_map(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *out = &instruction->out;
    const wb_tensor *inputs = instruction->inputs + 1;
    map_job job;
    job.input_count = instruction->input_count - 1;
    wb_dtype dtypes[MAX_VALUES];
    for (int input = 0; input < job.input_count; input++) {
        WB_REQUIRE(wb_tensor_same_shape(&inputs[input], out), call,
                   "map needs operands of one shape");
        dtypes[input] = inputs[input].dtype;
    }
    WB_TRY(read_program(&instruction->inputs[0], &job, dtypes, call));
    int values = job.input_count + job.step_count;
    WB_REQUIRE(dtypes[values - 1] == out->dtype, call, "a program gives the wrong dtype");
    job.size = wb_tensor_size(out);
    if (job.size == 0) {
        return WB_OK;
    }
    job.block_items = BLOCK_BYTES;
    for (int value = 0; value < values; value++) {
        job.block_items = wb_min(job.block_items, BLOCK_BYTES / wb_dtype_size(dtypes[value]));
    }
    wb_walk_start(&job.out, out);
    for (int input = 0; input < job.input_count; input++) {
        wb_walk_start(&job.inputs[input], &inputs[input]);
    }
    job.task_items = LEAST_TASK_ITEMS;
    while (job.task_items < MOST_TASK_ITEMS && job.size / job.task_items >= 8 * wb_pool_size()) {
        job.task_items *= 2;
    }
    return wb_pool_run(wb_pieces(job.size, job.task_items), map_piece, &job, call);
}
