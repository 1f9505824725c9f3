/* Checking a product with quantized weights, and sharing it among the threads. */
#include "quant/dot.h"
#include "runtime/pool.h"
#include "tensor/kernels.h"

enum {
    TILE_ROWS = 64,
    /* A tile's weights stay in the second-level cache while its rows pass over them. */
    TILE_WEIGHTS = 1 << 16,
};

static int64_t tile_columns(const wb_dot_product *product) {
    return wb_max(1, TILE_WEIGHTS / wb_max(1, product->weights.depth));
}

static wb_status compute_tile(void *context, int64_t index, int worker, wb_call *call) {
    const wb_dot_product *product = context;
    int64_t width = tile_columns(product);
    int64_t across = wb_pieces(product->columns, width);
    int64_t row = index / across * TILE_ROWS;
    int64_t column = index % across * width;
    WB_DISPATCH(wb_dot)->compute(product, row, wb_min(TILE_ROWS, product->rows - row), column,
                                 wb_min(width, product->columns - column));
    return WB_OK;
}

wb_status wb_kernel_quantized_matmul(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *in = &instruction->inputs[0];
    const wb_tensor *weights = &instruction->inputs[1];
    const wb_tensor *scales = &instruction->inputs[2];
    const wb_tensor *out = &instruction->out;
    WB_REQUIRE(in->rank == 2 && weights->rank == 2 && out->rank == 2 &&
                   in->shape[1] == weights->shape[1] && out->shape[0] == in->shape[0] &&
                   out->shape[1] == weights->shape[0],
               call, "quantized_matmul needs matrices whose sizes agree");
    wb_dot_product product = {
        .rows = in->shape[0],
        .columns = weights->shape[0],
        .in = wb_tensor_data(in),
        .weights = {WB_FORMAT_INT8, in->shape[1], wb_tensor_data(weights), wb_tensor_data(scales)},
        .out = wb_tensor_data(out),
    };
    int64_t blocks = product.columns * wb_pieces(product.weights.depth, WB_QUANT_BLOCK);
    WB_REQUIRE(wb_tensor_holds(in, WB_FLOAT32, wb_tensor_size(in)) &&
                   wb_tensor_holds(weights, WB_INT8, wb_tensor_size(weights)) &&
                   wb_tensor_holds(scales, WB_FLOAT32, blocks),
               call, "quantized_matmul needs float32 rows, int8 weights and a scale per block");
    WB_TRY(wb_instruction_expect(instruction, WB_FLOAT32, wb_tensor_size(out), call));
    int64_t tiles =
        wb_pieces(product.rows, TILE_ROWS) * wb_pieces(product.columns, tile_columns(&product));
    return wb_pool_run(tiles, compute_tile, &product, call);
}
