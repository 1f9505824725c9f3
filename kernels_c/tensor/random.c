/* Random tensors. An item depends only on the seed, the stream and its own position. */
#include "runtime/random.h"

#include <math.h>

#include "runtime/pool.h"
#include "tensor/kernels.h"

enum {
    TASK_ITEMS = 1 << 14
};

typedef struct random_job {
    wb_distribution distribution;
    wb_dtype dtype;
    void *out;
    int64_t size;
    uint64_t key;
    uint64_t span;
} random_job;

/* Box and Muller (1958). */
static double normal(uint64_t key, uint64_t index) {
    double radius = sqrt(-2 * log(1 - wb_random_uniform(key, 2 * index)));
    return radius * cos(2 * M_PI * wb_random_uniform(key, 2 * index + 1));
}

/* Scales a fraction of 128 bits, so that the bias is below 2^-64 for any span. */
static uint64_t integer_below(uint64_t span, uint64_t key, uint64_t index) {
    __uint128_t high = (__uint128_t)wb_random_bits(key, 2 * index) * span;
    __uint128_t low = (__uint128_t)wb_random_bits(key, 2 * index + 1) * span;
    return (uint64_t)((high + (low >> 64)) >> 64);
}

static wb_status draw_piece(void *context, int64_t piece, int worker, wb_call *call) {
    const random_job job = *(const random_job *)context;
    uint64_t end = (uint64_t)wb_min(job.size, (piece + 1) * TASK_ITEMS);
    for (uint64_t index = (uint64_t)piece * TASK_ITEMS; index < end; index++) {
        bool is_normal = job.distribution == WB_DRAW_NORMAL;
        if (job.distribution == WB_DRAW_INTEGERS) {
            ((uint64_t *)job.out)[index] = integer_below(job.span, job.key, index);
        } else if (job.dtype == WB_FLOAT64) {
            ((double *)job.out)[index] =
                is_normal ? normal(job.key, index) : wb_random_uniform(job.key, index);
        } else {
            /* Rounding a float64 could give one. */
            ((float *)job.out)[index] =
                is_normal ? (float)normal(job.key, index)
                          : (float)(int32_t)(wb_random_bits(job.key, index) >> 40) * 0x1p-24f;
        }
    }
    return WB_OK;
}

wb_status wb_kernel_random(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *out = &instruction->out;
    const char *name = instruction->kernel->name;
    uint64_t settings[3] = {0};
    for (int input = 0; input < instruction->input_count; input++) {
        WB_REQUIRE(wb_tensor_holds(&instruction->inputs[input], WB_INT64, 1), call,
                   "%s needs int64 scalars", name);
        settings[input] = *(const uint64_t *)wb_tensor_data(&instruction->inputs[input]);
    }
    random_job job = {
        .distribution = instruction->kernel->variant,
        .dtype = out->dtype,
        .out = wb_tensor_data(out),
        .size = wb_tensor_size(out),
        .key = wb_random_key(settings[0], settings[1]),
        .span = settings[2],
    };
    if (job.distribution == WB_DRAW_ORDER) {
        return wb_tensor_fill_order(out, true, settings[0], settings[1], call);
    }
    bool is_whole = job.distribution == WB_DRAW_INTEGERS;
    wb_dtype dtype = is_whole ? WB_INT64 : out->dtype == WB_FLOAT32 ? WB_FLOAT32 : WB_FLOAT64;
    WB_TRY(wb_instruction_expect(instruction, dtype, job.size, call));
    return wb_pool_run(wb_pieces(job.size, TASK_ITEMS), draw_piece, &job, call);
}
