#include "sparse/matrix.h"

#include <math.h>

#include "frame/column.h"

void wb_sparse_release(wb_sparse *matrix) {
    wb_buffer_release(matrix->starts);
    wb_buffer_release(matrix->indices);
    wb_buffer_release(matrix->values);
    *matrix = (wb_sparse){0};
}

wb_status wb_sparse_start(int64_t rows, int64_t columns, int64_t entries, wb_sparse *out,
                          wb_call *call) {
    WB_REQUIRE(rows <= INT32_MAX && columns <= INT32_MAX, call,
               "a sparse matrix has fewer than 2^31 rows and columns");
    out->rows = rows;
    out->columns = columns;
    WB_TRY(wb_buffer_allocate(rows + 1, sizeof(int64_t), &out->starts, call));
    WB_TRY(wb_buffer_allocate(entries, sizeof(int32_t), &out->indices, call));
    return wb_buffer_allocate(entries, sizeof(float), &out->values, call);
}

static inline wb_status check_now_and_then(int64_t row, wb_call *call) {
    return row % WB_BLOCK_ROWS ? WB_OK : wb_call_check(call);
}

static wb_status tally(const wb_sparse *matrix, int64_t *counts, wb_call *call) {
    const int64_t *starts = matrix->starts->data;
    const int32_t *indices = matrix->indices->data;
    memset(counts, 0, (size_t)matrix->columns * sizeof *counts);
    for (int64_t row = 0; row < matrix->rows; row++) {
        WB_TRY(check_now_and_then(row, call));
        for (int64_t entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
            counts[indices[entry]]++;
        }
    }
    return WB_OK;
}

wb_status wb_sparse_tally(const wb_sparse *matrix, wb_column *out, wb_call *call) {
    WB_TRY(wb_column_start(WB_INT, matrix->columns, out, call));
    WB_TRY(tally(matrix, out->values->data, call));
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_sparse_narrow(wb_sparse *matrix, const wb_column *kept, wb_call *call) {
    WB_REQUIRE(kept->storage == WB_INT && !kept->missing, call, "columns are kept by position");
    WB_SCRATCH(scratch);
    int32_t *place_plus_one;
    WB_TAKE_ZEROED(place_plus_one, &scratch, matrix->columns, call);
    const int64_t *positions = kept->values->data;
    for (int64_t place = 0, last = -1; place < kept->length; last = positions[place++]) {
        WB_REQUIRE(last < positions[place] && positions[place] < matrix->columns, call,
                   "the columns to keep must rise, and be among the matrix's");
        place_plus_one[positions[place]] = (int32_t)place + 1;
    }
    int64_t *starts = matrix->starts->data;
    int32_t *indices = matrix->indices->data;
    float *values = matrix->values->data;
    /* This pass is not cancelled, since half of it would leave no valid matrix. */
    for (int64_t row = 0, entry = 0, written = 0; row < matrix->rows; row++) {
        for (int64_t end = starts[row + 1]; entry < end; entry++) {
            int32_t place = place_plus_one[indices[entry]] - 1;
            indices[written] = place;
            values[written] = values[entry];
            written += place >= 0;
        }
        starts[row + 1] = written;
    }
    matrix->columns = kept->length;
    return WB_OK;
}

typedef struct weighing {
    const wb_sparse *matrix;
    const double *weights;
    bool is_damped;
} weighing;

static wb_status weigh_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const weighing *job = context;
    const int64_t *starts = job->matrix->starts->data;
    const int32_t *indices = job->matrix->indices->data;
    float *values = job->matrix->values->data;
    for (int64_t row = start; row < start + count; row++) {
        double squares = 0;
        for (int64_t entry = starts[row]; entry < starts[row + 1]; entry++) {
            double value = values[entry];
            value = job->is_damped && value != 1 ? 1 + log(value) : value;
            value *= job->weights[indices[entry]];
            values[entry] = (float)value;
            squares += value * value;
        }
        float scale = squares > 0 ? (float)(1 / sqrt(squares)) : 0;
        for (int64_t entry = starts[row]; entry < starts[row + 1]; entry++) {
            values[entry] *= scale;
        }
    }
    return wb_call_check(call);
}

wb_status wb_sparse_weigh(wb_sparse *matrix, const wb_column *weights, bool is_damped,
                          wb_call *call) {
    WB_REQUIRE(weights->storage == WB_FLOAT && weights->length == matrix->columns &&
                   !weights->missing,
               call, "each column needs a weight");
    weighing job = {matrix, weights->values->data, is_damped};
    return wb_blocks_run(matrix->rows, weigh_block, &job, call);
}

wb_status wb_sparse_transpose(const wb_sparse *matrix, wb_sparse *out, wb_call *call) {
    const int64_t *starts = matrix->starts->data;
    const int32_t *indices = matrix->indices->data;
    const float *values = matrix->values->data;
    WB_TRY(wb_sparse_start(matrix->columns, matrix->rows, starts[matrix->rows], out, call));
    /* Each column's cursor begins at its start, and so ends at the start of the next. */
    int64_t *cursors = (int64_t *)out->starts->data + 1;
    WB_TRY(tally(matrix, cursors, call));
    cursors[-1] = 0;
    for (int64_t column = 0, before = 0; column < matrix->columns; column++) {
        int64_t count = cursors[column];
        cursors[column] = before;
        before += count;
    }
    int32_t *new_indices = out->indices->data;
    float *new_values = out->values->data;
    for (int64_t row = 0; row < matrix->rows; row++) {
        WB_TRY(check_now_and_then(row, call));
        for (int64_t entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
            int64_t place = cursors[indices[entry]]++;
            new_indices[place] = (int32_t)row;
            new_values[place] = values[entry];
        }
    }
    return WB_OK;
}
