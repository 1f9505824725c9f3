/* Kernels that make positions, or move items by them. Every position is checked before its use. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "runtime/pool.h"
#include "tensor/kernels.h"
#include "tensor/loops.h"

enum {
    TASK_ITEMS = 1 << 14,
    STRIP_COLUMNS = 256,
};

static wb_status refuse(const char *noun, int64_t position, int64_t lowest, int64_t limit,
                        wb_call *call) {
    if (limit == 0) {
        return wb_call_fail(call, WB_INDEX, "there is no %s %" PRId64 " of an empty axis", noun,
                            position);
    }
    return wb_call_fail(call, WB_INDEX, "%s %" PRId64 " is outside %" PRId64 " to %" PRId64, noun,
                        position, lowest, limit - 1);
}

wb_status wb_positions_check(const wb_tensor *positions, int64_t limit, const char *noun,
                             wb_call *call) {
    int64_t count = wb_tensor_size(positions);
    WB_REQUIRE(wb_tensor_holds(positions, WB_INT64, count), call,
               "each %s must be a contiguous int64", noun);
    const int64_t *items = wb_tensor_data(positions);
    for (int64_t index = 0; index < count; index++) {
        if (items[index] < 0 || items[index] >= limit) {
            return refuse(noun, items[index], 0, limit, call);
        }
    }
    return WB_OK;
}

wb_status wb_kernel_iota(const wb_instruction *instruction, wb_call *call) {
    return wb_tensor_fill_order(&instruction->out, false, 0, 0, call);
}

wb_status wb_kernel_position(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *in = &instruction->inputs[0];
    const double *attributes = instruction->attributes;
    int64_t count = wb_tensor_size(in);
    WB_REQUIRE((wb_tensor_holds(in, WB_INT64, count) || wb_tensor_holds(in, WB_FLOAT64, count)) &&
                   attributes[0] >= 0 && attributes[0] <= 0x1p53,
               call, "position needs contiguous int64 or float64 items, and a length");
    WB_TRY(wb_instruction_expect(instruction, WB_INT64, count, call));
    int64_t limit = (int64_t)attributes[0];
    int64_t lowest = attributes[1] != 0 ? -limit : 0;
    const void *items = wb_tensor_data(in);
    int64_t *out = wb_tensor_data(&instruction->out);
    for (int64_t index = 0; index < count; index++) {
        int64_t position;
        if (in->dtype == WB_INT64) {
            position = ((const int64_t *)items)[index];
        } else {
            double value = ((const double *)items)[index];
            WB_REQUIRE(fabs(value) < 0x1p63 && value == trunc(value), call,
                       "an index must be a whole number, not %g", value);
            position = (int64_t)value;
        }
        if (position < lowest || position >= limit) {
            return refuse("index", position, lowest, limit, call);
        }
        out[index] = position < 0 ? position + limit : position;
    }
    return WB_OK;
}

wb_status wb_kernel_true_positions(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *mask = &instruction->inputs[0];
    int64_t count = wb_tensor_size(mask);
    int64_t wanted = wb_tensor_size(&instruction->out);
    WB_REQUIRE(wb_tensor_holds(mask, WB_BOOL8, count), call, "a mask must be contiguous booleans");
    WB_TRY(wb_instruction_expect(instruction, WB_INT64, wanted, call));
    const uint8_t *flags = wb_tensor_data(mask);
    int64_t *out = wb_tensor_data(&instruction->out);
    int64_t found = 0;
    for (int64_t index = 0; index < count && found < wanted; index++) {
        out[found] = index;
        found += flags[index] != 0;
    }
    WB_REQUIRE(found == wanted, call, "expected %" PRId64 " true items, found %" PRId64, wanted,
               found);
    return WB_OK;
}

wb_status wb_kernel_last_mention(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *positions = &instruction->inputs[0];
    int64_t length = wb_tensor_size(&instruction->out);
    WB_TRY(wb_instruction_expect(instruction, WB_INT64, length, call));
    WB_TRY(wb_positions_check(positions, length, "index", call));
    int64_t *out = wb_tensor_data(&instruction->out);
    const int64_t *items = wb_tensor_data(positions);
    for (int64_t index = 0; index < length; index++) {
        out[index] = -1;
    }
    for (int64_t index = 0, count = wb_tensor_size(positions); index < count; index++) {
        out[items[index]] = index;
    }
    return WB_OK;
}

/* `picked` has a row for each position, in each matrix of `whole`. */
typedef struct pick_job {
    wb_stack whole;
    char *picked;
    const int64_t *positions;
    int64_t count;
    int64_t task_size;
} pick_job;

static wb_status describe_pick(const wb_instruction *instruction, const wb_tensor *whole,
                               const wb_tensor *picked, pick_job *job, wb_call *call) {
    const wb_tensor *positions = &instruction->inputs[1];
    WB_TRY(wb_stack_around(instruction, whole, &job->whole, call));
    WB_TRY(wb_positions_check(positions, job->whole.rows, "index", call));
    job->picked = wb_tensor_data(picked);
    job->positions = wb_tensor_data(positions);
    job->count = wb_tensor_size(positions);
    int64_t size;
    WB_REQUIRE(!__builtin_mul_overflow(job->whole.count * job->whole.columns, job->count, &size) &&
                   wb_tensor_holds(picked, whole->dtype, size),
               call, "%s needs a contiguous row for each position", instruction->kernel->name);
    return WB_OK;
}

/* Shuffled rows each miss the cache, so they are requested well before they are copied. */
static inline void take_rows(char *out, const char *in, const int64_t *positions, int64_t count,
                             int64_t bytes) {
    enum {
        LOOKAHEAD = 16,
        CACHE_LINE = 64,
        PREFETCHED_BYTES = 4 * CACHE_LINE,
    };
    for (int64_t row = -LOOKAHEAD; row < count; row++) {
        if (row + LOOKAHEAD < count) {
            const char *later = in + positions[row + LOOKAHEAD] * bytes;
            for (int64_t byte = 0; byte < wb_min(bytes, PREFETCHED_BYTES); byte += CACHE_LINE) {
                __builtin_prefetch(later + byte);
            }
        }
        if (row >= 0) {
            memcpy(out + row * bytes, in + positions[row] * bytes, (size_t)bytes);
        }
    }
}

static wb_status take_piece(void *context, int64_t index, int worker, wb_call *call) {
    const pick_job *job = context;
    int64_t bytes = job->whole.columns * wb_dtype_size(job->whole.dtype);
    int64_t end = wb_min(job->whole.count * job->count, (index + 1) * job->task_size);
    for (int64_t row = index * job->task_size; row < end;) {
        const char *in = job->whole.data + row / job->count * job->whole.rows * bytes;
        const int64_t *positions = job->positions + row % job->count;
        int64_t count = wb_min(end - row, job->count - row % job->count);
        char *out = job->picked + row * bytes;
        /* A constant size makes each copy a single move. */
        bytes == 4   ? take_rows(out, in, positions, count, 4)
        : bytes == 8 ? take_rows(out, in, positions, count, 8)
                     : take_rows(out, in, positions, count, bytes);
        row += count;
    }
    return WB_OK;
}

wb_status wb_kernel_take(const wb_instruction *instruction, wb_call *call) {
    pick_job job;
    WB_TRY(describe_pick(instruction, &instruction->inputs[0], &instruction->out, &job, call));
    if (job.whole.columns == 0) {
        return WB_OK;
    }
    job.task_size = wb_max(1, TASK_ITEMS / job.whole.columns);
    return wb_pool_run(wb_pieces(job.whole.count * job.count, job.task_size), take_piece, &job,
                       call);
}

/* Threads take separate strips of columns, so each sum is made in the order of the positions. */
static wb_status scatter_piece(void *context, int64_t index, int worker, wb_call *call) {
    const pick_job *job = context;
    const wb_stack *whole = &job->whole;
    int64_t size = wb_dtype_size(whole->dtype);
    int64_t across = wb_pieces(whole->columns, STRIP_COLUMNS);
    int64_t end = wb_min(whole->count * across, (index + 1) * job->task_size);
    for (int64_t strip = index * job->task_size; strip < end; strip++) {
        int64_t matrix = strip / across;
        int64_t column = strip % across * STRIP_COLUMNS;
        wb_loops_for(whole->dtype)
            ->add_rows(whole->data + (matrix * whole->rows * whole->columns + column) * size,
                       job->picked + (matrix * job->count * whole->columns + column) * size,
                       job->positions, job->count, wb_min(STRIP_COLUMNS, whole->columns - column),
                       whole->columns);
    }
    return WB_OK;
}

wb_status wb_kernel_scatter_add(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *out = &instruction->out;
    pick_job job;
    WB_TRY(describe_pick(instruction, out, &instruction->inputs[0], &job, call));
    memset(job.whole.data, 0, (size_t)(wb_tensor_size(out) * wb_dtype_size(out->dtype)));
    int64_t strips = job.whole.count * wb_pieces(job.whole.columns, STRIP_COLUMNS);
    int64_t strip_items = job.count * wb_min(job.whole.columns, STRIP_COLUMNS);
    job.task_size = wb_max(1, TASK_ITEMS / wb_max(1, strip_items));
    return wb_pool_run(wb_pieces(strips, job.task_size), scatter_piece, &job, call);
}
