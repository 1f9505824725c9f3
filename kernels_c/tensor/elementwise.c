/* Walking strided operands of one shape, for every elementwise kernel. */
#include "runtime/pool.h"
#include "tensor/kernels.h"
#include "tensor/loops.h"

enum {
    MAX_OPERANDS = 3,
    TASK_ITEMS = 1 << 15,
};

/* Axes run from the innermost out. */
typedef struct walk {
    wb_loop loop;
    int operand_count;
    const wb_tensor *operands[MAX_OPERANDS];
    int64_t size;
    int rank;
    int64_t shape[WB_MAX_RANK];
    int64_t strides[WB_MAX_RANK][MAX_OPERANDS];
} walk;

/* Merges axes that every operand steps through evenly, so the inner loop is as long as it can be.
 */
static void merge_axes(walk *path) {
    const wb_tensor *out = path->operands[0];
    for (int axis = out->rank - 1; axis >= 0; axis--) {
        if (out->shape[axis] == 1) {
            continue;
        }
        int last = path->rank - 1;
        bool continues = last >= 0;
        for (int operand = 0; continues && operand < path->operand_count; operand++) {
            continues = path->operands[operand]->strides[axis] ==
                        path->strides[last][operand] * path->shape[last];
        }
        if (continues) {
            path->shape[last] *= out->shape[axis];
            continue;
        }
        for (int operand = 0; operand < path->operand_count; operand++) {
            path->strides[path->rank][operand] = path->operands[operand]->strides[axis];
        }
        path->shape[path->rank++] = out->shape[axis];
    }
    if (path->rank == 0) {
        path->shape[path->rank++] = 1;
    }
}

static wb_status walk_piece(void *context, int64_t index, int worker, wb_call *call) {
    const walk *path = context;
    int64_t end = wb_min(path->size, (index + 1) * TASK_ITEMS);
    for (int64_t position = index * TASK_ITEMS; position < end;) {
        int64_t offsets[MAX_OPERANDS] = {0};
        int64_t rest = position;
        for (int axis = 0; rest > 0; axis++) {
            for (int operand = 0; operand < path->operand_count; operand++) {
                offsets[operand] += rest % path->shape[axis] * path->strides[axis][operand];
            }
            rest /= path->shape[axis];
        }
        void *data[MAX_OPERANDS];
        for (int operand = 0; operand < path->operand_count; operand++) {
            const wb_tensor *tensor = path->operands[operand];
            data[operand] =
                (char *)wb_tensor_data(tensor) + offsets[operand] * wb_dtype_size(tensor->dtype);
        }
        int64_t count = wb_min(path->shape[0] - position % path->shape[0], end - position);
        path->loop(count, data, path->strides[0]);
        position += count;
    }
    return WB_OK;
}

static wb_status run_loop(wb_loop loop, const wb_instruction *instruction, wb_call *call) {
    const char *name = instruction->kernel->name;
    WB_REQUIRE(loop, call, "%s is not defined for this dtype", name);
    walk path = {
        .loop = loop,
        .operand_count = instruction->input_count + 1,
        .operands = {&instruction->out, &instruction->inputs[0], &instruction->inputs[1]},
        .size = wb_tensor_size(&instruction->out),
    };
    for (int input = 0; input < instruction->input_count; input++) {
        WB_REQUIRE(wb_tensor_same_shape(&instruction->inputs[input], &instruction->out), call,
                   "%s needs operands of one shape", name);
    }
    merge_axes(&path);
    return wb_pool_run(wb_pieces(path.size, TASK_ITEMS), walk_piece, &path, call);
}

wb_status wb_kernel_elementwise(const wb_instruction *instruction, wb_call *call) {
    wb_dtype dtype = instruction->out.dtype;
    for (int input = 0; input < instruction->input_count; input++) {
        WB_REQUIRE(instruction->inputs[input].dtype == dtype, call,
                   "%s needs operands of one dtype", instruction->kernel->name);
    }
    return run_loop(wb_loops_for(dtype)->elementwise[instruction->kernel->loop], instruction, call);
}

wb_status wb_kernel_copy(const wb_instruction *instruction, wb_call *call) {
    const wb_typed_loops *loops = wb_loops_for(instruction->out.dtype);
    return run_loop(loops->convert_from[instruction->inputs[0].dtype], instruction, call);
}
