/* Checking a matrix product and sharing its tiles among the threads. */
#include <math.h>
#include <string.h>

#include "runtime/pool.h"
#include "tensor/gemm.h"
#include "tensor/reduce.h"

enum {
    MAX_TILE_COLUMNS = 16 * WB_TILE_COLUMN_UNIT,
    /* With fewer multiply-adds than this to itself, a thread costs more than it saves. */
    THREAD_WORK = 1 << 19,
    /* A result this small has too few tiles to share, so a great depth is cut up instead. */
    SMALL_RESULT = 1 << 12,
    SECTION_DEPTH = 1 << 13,
};

/* `count` products of one shape, each cut into `down` by `across` tiles. */
typedef struct tiling {
    wb_product first;
    wb_dtype dtype;
    int64_t count;
    int64_t a_stride;
    int64_t b_stride;
    int64_t last_depth;
    int64_t down;
    int64_t across;
    int64_t tiles_per_task;
} tiling;

/* Where piece `index` of `count` starts, when `length` is cut evenly at multiples of `unit`. */
static int64_t cut(int64_t length, int64_t unit, int64_t index, int64_t count) {
    int64_t units = (wb_pieces(length, unit) * index + (count - 1) / 2) / count;
    return wb_min(length, units * unit);
}

static wb_status compute_tile(const tiling *job, int64_t index, wb_call *call) {
    int64_t across = index % job->across;
    int64_t down = index / job->across % job->down;
    int64_t number = index / job->across / job->down;
    int64_t size = wb_dtype_size(job->dtype);
    wb_product product = job->first;
    product.a.data = (const char *)product.a.data + number * job->a_stride * size;
    product.b.data = (const char *)product.b.data + number * job->b_stride * size;
    product.out = (char *)product.out + number * product.rows * product.columns * size;
    product.depth = number == job->count - 1 ? job->last_depth : product.depth;
    wb_tile tile;
    tile.row = cut(product.rows, WB_TILE_ROW_UNIT, down, job->down);
    tile.rows = cut(product.rows, WB_TILE_ROW_UNIT, down + 1, job->down) - tile.row;
    tile.column = cut(product.columns, WB_TILE_COLUMN_UNIT, across, job->across);
    tile.columns = cut(product.columns, WB_TILE_COLUMN_UNIT, across + 1, job->across) - tile.column;
    return WB_DISPATCH(wb_gemm)->compute_tile[job->dtype](&product, tile, call);
}

static wb_status compute_tiles(void *context, int64_t index, int worker, wb_call *call) {
    const tiling *job = context;
    int64_t end = wb_min(job->count * job->down * job->across, (index + 1) * job->tiles_per_task);
    for (int64_t tile = index * job->tiles_per_task; tile < end; tile++) {
        WB_TRY(compute_tile(job, tile, call));
    }
    return WB_OK;
}

/* Cuts the longer side until the tiles go evenly, or nearly so, among the threads. */
static wb_status run_products(tiling *job, wb_call *call) {
    const wb_product *product = &job->first;
    double work = (double)product->rows * (double)product->columns * (double)(product->depth + 8);
    int64_t threads = (int64_t)fmin(wb_pool_size(), work * (double)job->count / THREAD_WORK);
    job->down = wb_pieces(product->rows, WB_MAX_TILE_ROWS);
    job->across = wb_pieces(product->columns, MAX_TILE_COLUMNS);
    int64_t tiles;
    while ((tiles = job->count * job->down * job->across) < 4 * threads && tiles % threads != 0) {
        int64_t rows = product->rows / job->down;
        int64_t columns = product->columns / job->across;
        if (columns > rows && columns >= 2 * WB_TILE_COLUMN_UNIT) {
            job->across++;
        } else if (rows >= 4 * WB_TILE_ROW_UNIT) {
            job->down++;
        } else {
            break;
        }
    }
    job->tiles_per_task = (int64_t)fmax(1, THREAD_WORK / work);
    return wb_pool_run(wb_pieces(tiles, job->tiles_per_task), compute_tiles, job, call);
}

/* Sections of the depth become a stack of products, which are then added in order. */
static wb_status run_in_sections(tiling *job, wb_call *call) {
    wb_product *product = &job->first;
    void *out = product->out;
    int64_t size = product->rows * product->columns;
    job->count = wb_pieces(product->depth, SECTION_DEPTH);
    job->last_depth = product->depth - (job->count - 1) * SECTION_DEPTH;
    job->a_stride = SECTION_DEPTH * product->a.column_stride;
    job->b_stride = SECTION_DEPTH * product->b.row_stride;
    product->depth = SECTION_DEPTH;
    WB_SCRATCH(scratch);
    wb_stack sections = {NULL, job->dtype, 1, job->count, size};
    WB_TAKE(sections.data, &scratch, job->count * size * wb_dtype_size(job->dtype), call);
    product->out = sections.data;
    WB_TRY(run_products(job, call));
    return wb_stack_reduce(sections, WB_REDUCE_SUM, out, job->dtype, call);
}

static wb_matrix as_matrix(const wb_tensor *tensor) {
    const int64_t *strides = tensor->strides + tensor->rank - 2;
    return (wb_matrix){wb_tensor_data(tensor), strides[0], strides[1]};
}

static wb_status attach_finish(const wb_instruction *instruction, tiling *job, wb_call *call) {
    wb_product *product = &job->first;
    bool has_bias = instruction->attributes[0] != 0;
    bool has_gate = instruction->attributes[1] != 0;
    double code = instruction->attributes[2];
    bool keeps_both = instruction->attributes[3] != 0;
    const wb_tensor *bias = &instruction->inputs[2];
    const wb_tensor *gate = &instruction->inputs[2 + has_bias];
    int64_t size = product->rows * product->columns;
    WB_REQUIRE(instruction->input_count == 2 + has_bias + has_gate &&
                   (!has_bias || wb_tensor_holds(bias, job->dtype, product->columns)) &&
                   (!has_gate || wb_tensor_holds(gate, job->dtype, size)),
               call, "matmul needs a contiguous bias and gate that fit the product");
    product->bias = has_bias ? wb_tensor_data(bias) : NULL;
    product->gate = has_gate ? wb_tensor_data(gate) : NULL;
    if (code >= 0 || keeps_both) {
        const wb_function *function = fabs(code) < 0x1p31 ? wb_function_at((int64_t)code) : NULL;
        WB_REQUIRE(function && function->operand_count == 1 && function->result == job->dtype &&
                       function->operands[0] == job->dtype,
                   call, "function %g is no activation for this product", code);
        product->relu = !keeps_both && strcmp(function->name, "relu") == 0;
        product->activation = product->relu ? NULL : function->loop;
    }
    WB_TRY(wb_instruction_expect(instruction, job->dtype, job->count * size << keeps_both, call));
    product->activated = (char *)product->out + keeps_both * size * wb_dtype_size(job->dtype);
    return WB_OK;
}

wb_status wb_kernel_matmul(const wb_instruction *instruction, wb_call *call) {
    const wb_tensor *a = &instruction->inputs[0];
    const wb_tensor *b = &instruction->inputs[1];
    int stacked = a->rank == 3;
    WB_REQUIRE(a->rank == 2 + stacked && b->rank == a->rank && b->dtype == a->dtype &&
                   wb_dtype_size(a->dtype) > 1 && a->shape[stacked + 1] == b->shape[stacked] &&
                   (!stacked || a->shape[0] == b->shape[0]),
               call, "matmul needs matrices of one wide dtype whose inner sizes agree");
    tiling job = {
        .first = {.rows = a->shape[stacked],
                  .columns = b->shape[stacked + 1],
                  .depth = b->shape[stacked],
                  .a = as_matrix(a),
                  .b = as_matrix(b),
                  .out = wb_tensor_data(&instruction->out)},
        .dtype = a->dtype,
        .count = stacked ? a->shape[0] : 1,
        .a_stride = a->strides[0],
        .b_stride = b->strides[0],
        .last_depth = b->shape[stacked],
    };
    const wb_product *product = &job.first;
    double items = (double)job.count * (double)product->rows * (double)product->columns;
    WB_REQUIRE(items <= (double)wb_tensor_size(&instruction->out), call,
               "matmul needs room for its result");
    if (items == 0) {
        return WB_OK;
    }
    WB_TRY(attach_finish(instruction, &job, call));
    bool is_plain = !product->bias && !product->gate && !product->relu && !product->activation;
    WB_REQUIRE(is_plain || (!stacked && wb_dtype_is_float(job.dtype)), call,
               "only a single product of floats takes a bias, gate or activation");
    bool is_deep = job.count == 1 && items <= SMALL_RESULT && product->depth > SECTION_DEPTH;
    return is_plain && is_deep ? run_in_sections(&job, call) : run_products(&job, call);
}
