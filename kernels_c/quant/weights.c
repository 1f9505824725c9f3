/* Checking weights, and converting them from one format to another. */
#include "quant/weights.h"

#include "quant/dot.h"
#include "runtime/pool.h"

enum {
    TASK_ITEMS = 1 << 16
};

void wb_weights_release(wb_weights *weights) {
    wb_buffer_release(weights->items);
    wb_buffer_release(weights->scales);
    *weights = (wb_weights){0};
}

bool wb_buffer_holds(const wb_buffer *buffer, int64_t rows, int64_t columns, int64_t item_size) {
    int64_t size;
    return buffer && rows > 0 && columns > 0 && !__builtin_mul_overflow(rows, columns, &size) &&
           !__builtin_mul_overflow(size, item_size, &size) && buffer->size == size &&
           (uintptr_t)buffer->data % (uintptr_t)item_size == 0;
}

bool wb_weights_hold(const wb_weights *weights, int64_t rows, int64_t columns) {
    int64_t blocks = wb_pieces(columns, WB_QUANT_BLOCK);
    return weights->rows == rows && weights->columns == columns &&
           (unsigned)weights->format < WB_FORMAT_COUNT &&
           wb_buffer_holds(weights->items, rows, columns, wb_format_size(weights->format)) &&
           (weights->format != WB_FORMAT_INT8 ||
            wb_buffer_holds(weights->scales, rows, blocks, sizeof(float)));
}

typedef struct conversion {
    const wb_weights *source;
    const wb_weights *out;
    int64_t rows_per_task;
} conversion;

static wb_status convert_rows(void *context, int64_t index, int worker, wb_call *call) {
    const conversion *job = context;
    const wb_dot_table *kernels = WB_DISPATCH(wb_dot);
    int64_t first = index * job->rows_per_task;
    int64_t count = wb_min(job->rows_per_task, job->source->rows - first);
    wb_weight_rows source = wb_weights_from(job->source, first);
    wb_weight_rows out = wb_weights_from(job->out, first);
    if (out.format == WB_FORMAT_FLOAT32) {
        kernels->widen(source, count, (float *)out.items);
        return WB_OK;
    }
    WB_REQUIRE(kernels->quantize(source, count, (int8_t *)out.items, (float *)out.scales), call,
               "it has NaN or infinite weights");
    return WB_OK;
}

wb_status wb_weights_convert(const wb_weights *weights, wb_format format, wb_weights *out,
                             wb_call *call) {
    int64_t rows = weights->rows;
    int64_t columns = weights->columns;
    WB_REQUIRE(wb_weights_hold(weights, rows, columns), call, "the weights do not fit their shape");
    WB_REQUIRE(format == WB_FORMAT_FLOAT32 || format == WB_FORMAT_INT8, call,
               "weights convert to float32 or int8, not to format %d", (int)format);
    *out = (wb_weights){.format = format, .rows = rows, .columns = columns};
    WB_TRY(wb_buffer_allocate(rows * columns, wb_format_size(format), &out->items, call));
    if (format == WB_FORMAT_INT8) {
        int64_t blocks = rows * wb_pieces(columns, WB_QUANT_BLOCK);
        WB_TRY(wb_buffer_allocate(blocks, sizeof(float), &out->scales, call));
    }
    conversion job = {weights, out, wb_pieces(TASK_ITEMS, columns)};
    return wb_pool_run(wb_pieces(rows, job.rows_per_task), convert_rows, &job, call);
}
