/* Checking a matrix product and sharing its tiles among the threads. */
#include "runtime/pool.h"
#include "tensor/gemm.h"
#include "tensor/kernels.h"

enum {
    /* A tile's slice of `a` and of the result fit the second-level cache together. */
    MAX_TILE_ROWS = 8 * WB_TILE_ROW_UNIT,
    MAX_TILE_COLUMNS = 8 * WB_TILE_COLUMN_UNIT,
    /* With fewer multiply-adds than this to itself, a thread costs more than it saves. */
    THREAD_WORK = 1 << 19,
};

typedef struct tiling {
    wb_product product;
    wb_dtype dtype;
    int64_t down;
    int64_t across;
} tiling;

/* Where piece `index` of `count` starts, when `length` is cut evenly at multiples of `unit`. */
static int64_t cut(int64_t length, int64_t unit, int64_t index, int64_t count) {
    int64_t units = (wb_pieces(length, unit) * index + (count - 1) / 2) / count;
    return wb_min(length, units * unit);
}

static wb_status compute_tile(void *context, int64_t index, int worker, wb_call *call) {
    const tiling *job = context;
    const wb_product *product = &job->product;
    int64_t down = index / job->across;
    int64_t across = index % job->across;
    wb_tile tile;
    tile.row = cut(product->rows, WB_TILE_ROW_UNIT, down, job->down);
    tile.rows = cut(product->rows, WB_TILE_ROW_UNIT, down + 1, job->down) - tile.row;
    tile.column = cut(product->columns, WB_TILE_COLUMN_UNIT, across, job->across);
    tile.columns =
        cut(product->columns, WB_TILE_COLUMN_UNIT, across + 1, job->across) - tile.column;
    return WB_DISPATCH(wb_gemm)->compute_tile[job->dtype](product, tile, call);
}

static wb_status run_product(tiling *job, wb_call *call) {
    const wb_product *product = &job->product;
    if (product->rows == 0 || product->columns == 0) {
        return WB_OK;
    }
    job->down = wb_pieces(product->rows, MAX_TILE_ROWS);
    job->across = wb_pieces(product->columns, MAX_TILE_COLUMNS);
    double work = (double)product->rows * (double)product->columns * (double)product->depth;
    int64_t threads = wb_pool_size();
    if (work < (double)threads * THREAD_WORK) {
        threads = (int64_t)(work / THREAD_WORK);
    }
    while (job->down * job->across < threads) {
        int64_t rows = product->rows / job->down;
        int64_t columns = product->columns / job->across;
        if (columns >= rows && columns >= 2 * WB_TILE_COLUMN_UNIT) {
            job->across++;
        } else if (rows >= 2 * WB_TILE_ROW_UNIT) {
            job->down++;
        } else {
            break;
        }
    }
    return wb_pool_run(job->down * job->across, compute_tile, job, call);
}

static wb_matrix as_matrix(const wb_tensor *tensor) {
    return (wb_matrix){wb_tensor_data(tensor), tensor->strides[0], tensor->strides[1]};
}

wb_status wb_kernel_matmul(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *a = &instruction->inputs[0];
    const wb_tensor *b = &instruction->inputs[1];
    wb_dtype dtype = a->dtype;
    bool has_bias = instruction->attributes[0] != 0;
    bool has_gate = instruction->attributes[2] != 0;
    WB_REQUIRE(a->rank == 2 && b->rank == 2 && a->shape[1] == b->shape[0] &&
                   wb_dtype_is_float(dtype) && b->dtype == dtype,
               call, "matmul needs two matrices of one float dtype whose inner sizes agree");
    const wb_tensor *out = &instruction->out;
    const wb_tensor *bias = &instruction->inputs[2];
    const wb_tensor *gate = &instruction->inputs[2 + has_bias];
    int64_t size = wb_tensor_size(out);
    WB_REQUIRE(instruction->input_count == 2 + has_bias + has_gate && out->rank == 2 &&
                   out->shape[0] == a->shape[0] && out->shape[1] == b->shape[1] &&
                   wb_tensor_holds(out, dtype, size) &&
                   (!has_bias || wb_tensor_holds(bias, dtype, b->shape[1])) &&
                   (!has_gate || wb_tensor_holds(gate, dtype, size)),
               call, "matmul needs a contiguous result, bias and gate that fit the product");
    wb_product product = {
        .rows = a->shape[0],
        .columns = b->shape[1],
        .depth = a->shape[1],
        .a = as_matrix(a),
        .b = as_matrix(b),
        .out = wb_tensor_data(out),
        .bias = has_bias ? wb_tensor_data(bias) : NULL,
        .relu = instruction->attributes[1] != 0,
        .gate = has_gate ? wb_tensor_data(gate) : NULL,
    };
    return run_product(&(tiling){.product = product, .dtype = dtype}, call);
}
