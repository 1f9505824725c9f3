#include <math.h>

#include "frame/column.h"
#include "tensor/tensor.h"
#include "wb_learning.h"

enum {
    /* Few enough rows that their part of the matrix stays in cache while the columns are visited.
     */
    STRIP_ROWS = 128
};

typedef struct packing {
    const wb_feature *features;
    int64_t count;
    const wb_tensor *matrix;
} packing;

static void pack_strip(const packing *job, int64_t start, int64_t rows) {
    void *data = wb_tensor_data(job->matrix);
    for (int64_t index = 0; index < job->count; index++) {
        wb_feature feature = job->features[index];
        double block[STRIP_ROWS];
        const double *values = wb_column_floats(feature.column, start, rows, block);
        for (int64_t row = 0; row < rows; row++) {
            double value = isnan(values[row]) ? feature.fill : values[row];
            value = value < feature.low ? feature.low : value;
            value = value > feature.high ? feature.high : value;
            /* Halving first is exact, and keeps the difference from overflowing. */
            block[row] = (value / 2 - feature.center / 2) / feature.scale * 2;
        }
        for (int64_t row = 0, at = start * job->count + index; row < rows;
             row++, at += job->count) {
            if (job->matrix->dtype == WB_FLOAT32) {
                ((float *)data)[at] = (float)block[row];
            } else {
                ((double *)data)[at] = block[row];
            }
        }
    }
}

static wb_status pack_block(void *context, int64_t start, int64_t count, wb_call *call) {
    for (int64_t row = 0; row < count; row += STRIP_ROWS) {
        pack_strip(context, start + row, wb_min(STRIP_ROWS, count - row));
    }
    return wb_call_check(call);
}

wb_status wb_features_pack(const wb_feature *features, int64_t count, const wb_tensor *matrix,
                           wb_call *call) {
    WB_TRY(wb_tensor_check(matrix, call));
    WB_REQUIRE(matrix->rank == 2 && matrix->shape[1] == count && wb_dtype_is_float(matrix->dtype) &&
                   wb_tensor_is_contiguous(matrix),
               call, "features need a contiguous float matrix with a column for each");
    for (int64_t index = 0; index < count; index++) {
        const wb_column *column = features[index].column;
        WB_REQUIRE(column->storage != WB_TEXT && column->length == matrix->shape[0], call,
                   "a feature needs a number for each row of the matrix");
    }
    return wb_blocks_run(matrix->shape[0], pack_block, &(packing){features, count, matrix}, call);
}
