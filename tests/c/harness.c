#include "harness.h"

#include "frame/dictionary.h"
#include "runtime/random.h"

static uint64_t draws;

int64_t draw(int64_t limit) {
    return (int64_t)(wb_random_bits(1, draws++) % (uint64_t)limit);
}

wb_column make_column(wb_storage storage, const double *values, int64_t length) {
    wb_column column = {0};
    WB_DICTIONARY(levels);
    SUCCEEDS(wb_column_start, storage, length, &column);
    void *data = column.values->data;
    for (int64_t row = 0; row < length; row++) {
        char text[32];
        if (isnan(values[row])) {
            wb_bitmap_clear(column.validity->data, row);
        } else if (storage == WB_FLOAT) {
            ((double *)data)[row] = values[row];
        } else if (storage == WB_INT) {
            ((int64_t *)data)[row] = (int64_t)values[row];
        } else if (storage == WB_TEXT) {
            wb_string string = {text, snprintf(text, sizeof text, "%012.0f", values[row])};
            SUCCEEDS(wb_dictionary_add, &levels, string, (int32_t *)data + row);
        } else if (values[row] != 0) {
            wb_bitmap_set(data, row);
        }
    }
    if (storage == WB_TEXT) {
        SUCCEEDS(wb_dictionary_export, &levels, &column);
    }
    wb_column_finish(&column);
    return column;
}

wb_column random_column(wb_storage storage, int64_t length, int64_t limit, int64_t gap_rate) {
    double *values = calloc((size_t)length + 1, sizeof *values);
    for (int64_t row = 0; row < length; row++) {
        values[row] = gap_rate && draw(gap_rate) == 0 ? NAN : (double)draw(limit);
    }
    wb_column column = make_column(storage, values, length);
    free(values);
    return column;
}

double cell(const wb_column *column, int64_t row) {
    double block;
    if (column->storage != WB_TEXT) {
        return *wb_column_floats(column, row, 1, &block);
    }
    if (!wb_column_has(column, row)) {
        return NAN;
    }
    char text[32] = {0};
    wb_string level = wb_column_level(column, ((const int32_t *)column->values->data)[row]);
    memcpy(text, level.bytes, (size_t)wb_min(level.size, sizeof text - 1));
    return strtod(text, NULL);
}

wb_tensor random_matrix(wb_dtype dtype, int64_t rows, int64_t columns) {
    wb_tensor matrix = {.dtype = dtype, .rank = 2, .shape = {rows, columns}};
    SUCCEEDS(wb_tensor_allocate, &matrix);
    for (int64_t index = 0; index < rows * columns; index++) {
        if (dtype == WB_FLOAT32) {
            ((float *)matrix.buffer->data)[index] = (float)(draw(9) - 4);
        } else {
            ((double *)matrix.buffer->data)[index] = (double)(draw(9) - 4);
        }
    }
    return matrix;
}

double item(const wb_tensor *matrix, int64_t row, int64_t column) {
    int64_t at = row * matrix->strides[0] + column * matrix->strides[1];
    const void *data = wb_tensor_data(matrix);
    return matrix->dtype == WB_FLOAT32   ? ((const float *)data)[at]
           : matrix->dtype == WB_FLOAT64 ? ((const double *)data)[at]
                                         : (double)((const int64_t *)data)[at];
}

int main(void) {
    for (wb_isa isa = WB_ISA_BASELINE; isa < WB_ISA_COUNT; isa++) {
        for (int threads = 1; wb_isa_available(isa) && threads <= 3; threads += 2) {
            printf("instruction set %d, %d threads\n", isa, threads);
            SUCCEEDS(wb_isa_select, isa);
            SUCCEEDS(wb_pool_resize, threads);
            run_tests();
            CHECK(wb_buffer_count() == 0);
        }
    }
    return 0;
}
