#include "scaling/strips.h"

#include <math.h>

#include "frame/column.h"
#include "runtime/pool.h"
#include "scaling/loops.h"
#include "tensor/tensor.h"

enum {
    GROUP_COLUMNS = 64,
    LEAST_SEGMENT_STRIPS = 64,
    MOST_SEGMENTS = 64,
};

static wb_status check_matrix(const wb_tensor *matrix, int64_t rows, int64_t count, wb_call *call) {
    WB_TRY(wb_tensor_check(matrix, call));
    WB_REQUIRE(matrix->rank == 2 && wb_dtype_is_float(matrix->dtype) && matrix->shape[0] == rows &&
                   matrix->shape[1] == count,
               call, "expected a float matrix of the table's shape");
    return WB_OK;
}

wb_status wb_numbers_check(const wb_numbers *numbers, wb_call *call) {
    if (numbers->matrix) {
        return check_matrix(numbers->matrix, numbers->rows, numbers->count, call);
    }
    for (int64_t index = 0; index < numbers->count; index++) {
        const wb_column *column = numbers->columns[index];
        WB_REQUIRE(column->storage != WB_TEXT && column->length == numbers->rows, call,
                   "expected numeric columns of one length");
    }
    return WB_OK;
}

/* A stride that is known to be one lets the compiler vectorise the copy. */
#define COPY_ROWS(to, to_stride, from, from_stride, count)                                         \
    do {                                                                                           \
        if ((to_stride) == 1 && (from_stride) == 1) {                                              \
            for (int64_t row = 0; row < (count); row++) {                                          \
                (to)[row] = (from)[row];                                                           \
            }                                                                                      \
        } else {                                                                                   \
            for (int64_t row = 0; row < (count); row++) {                                          \
                (to)[row * (to_stride)] = (from)[row * (from_stride)];                             \
            }                                                                                      \
        }                                                                                          \
    } while (0)

static void *first_item(const wb_tensor *matrix, int64_t row, int64_t column) {
    int64_t offset = row * matrix->strides[0] + column * matrix->strides[1];
    return (char *)wb_tensor_data(matrix) + offset * wb_dtype_size(matrix->dtype);
}

void wb_strip_load(const wb_numbers *numbers, int64_t source, wb_strip *strip) {
    const wb_tensor *matrix = numbers->matrix;
    int64_t count = strip->count;
    int64_t stride = matrix ? matrix->strides[0] : 1;
    double *values = strip->values;
    if (matrix && matrix->dtype == WB_FLOAT32) {
        const float *items = first_item(matrix, strip->start, source);
        COPY_ROWS(values, 1, items, stride, count);
    } else {
        const double *items =
            matrix ? first_item(matrix, strip->start, source)
                   : wb_column_floats(numbers->columns[source], strip->start, count, values);
        COPY_ROWS(values, 1, items, stride, items == values ? 0 : count);
    }
    for (int64_t row = count; row < WB_STRIP_ROWS; row++) {
        values[row] = NAN;
    }
    if (WB_DISPATCH(wb_strips)->has_infinity(values)) {
        __atomic_store_n(&numbers->infinite[source], true, __ATOMIC_RELAXED);
    }
}

static void store(const wb_strip *strip, const wb_tensor *out) {
    int64_t count = strip->count;
    int64_t stride = out->strides[0];
    if (out->dtype == WB_FLOAT32) {
        float *items = first_item(out, strip->start, strip->column);
        COPY_ROWS(items, stride, strip->values, 1, count);
    } else {
        double *items = first_item(out, strip->start, strip->column);
        COPY_ROWS(items, stride, strip->values, 1, count);
    }
}

int64_t wb_segment_rows(const wb_numbers *numbers) {
    int64_t strips = wb_pieces(numbers->rows, MOST_SEGMENTS * WB_STRIP_ROWS);
    return WB_STRIP_ROWS * wb_max(LEAST_SEGMENT_STRIPS, strips);
}

typedef struct walk_job {
    const wb_numbers *numbers;
    wb_walk walk;
    int64_t columns;
    int64_t groups;
} walk_job;

/* A tile is one segment of a group of columns. Its strips are taken in the order of the memory. */
static wb_status walk_tile(void *context, int64_t index, int worker, wb_call *call) {
    const walk_job *job = context;
    const wb_numbers *numbers = job->numbers;
    int64_t first = index % job->groups * GROUP_COLUMNS;
    int64_t width = wb_min(GROUP_COLUMNS, job->columns - first);
    int64_t top = index / job->groups * wb_segment_rows(numbers);
    int64_t end = wb_min(numbers->rows, top + wb_segment_rows(numbers));
    int64_t depth = wb_pieces(end - top, WB_STRIP_ROWS);
    bool downwards = !numbers->matrix || numbers->matrix->strides[0] == 1;
    wb_strip strip;
    for (int64_t step = 0; step < width * depth; step++) {
        strip.column = first + (downwards ? step / depth : step % width);
        strip.start = top + WB_STRIP_ROWS * (downwards ? step % depth : step / width);
        strip.count = wb_min(WB_STRIP_ROWS, end - strip.start);
        int64_t beyond = strip.column - numbers->count;
        wb_strip_load(numbers, beyond < 0 ? strip.column : job->walk.again[beyond], &strip);
        job->walk.task(job->walk.context, &strip);
        if (job->walk.out) {
            store(&strip, job->walk.out);
        }
    }
    return WB_OK;
}

wb_status wb_numbers_walk(const wb_numbers *numbers, wb_walk walk, wb_call *call) {
    WB_TRY(wb_numbers_check(numbers, call));
    for (int64_t index = 0; index < walk.again_count; index++) {
        WB_REQUIRE(walk.again[index] >= 0 && walk.again[index] < numbers->count, call,
                   "the table has no column at that position");
    }
    int64_t columns = numbers->count + walk.again_count;
    if (walk.out) {
        WB_TRY(check_matrix(walk.out, numbers->rows, columns, call));
    }
    walk_job job = {numbers, walk, columns, wb_pieces(columns, GROUP_COLUMNS)};
    int64_t segments = wb_pieces(numbers->rows, wb_segment_rows(numbers));
    return wb_pool_run(segments * job.groups, walk_tile, &job, call);
}
