/* The matrix product for one type, `Item`, in the manner of Goto and van de Geijn (2008). `Word` is
 * the unsigned integer of its width. */
#include "tensor/pack.typed.h"

#define Vector NAME(vector)
#define Bits NAME(bits)
#define Block NAME(block)
#define LANES WB_LANES(Item)
#define PANEL_COLUMNS (BLOCK_VECTORS * LANES)
#define PANEL_DEPTH (DEPTH_BYTES / (int)sizeof(Item))
#define SLAB_ITEMS (SLAB_BYTES / (int)sizeof(Item))

typedef WB_VECTOR(Item) Vector;
typedef WB_VECTOR(Word) Bits;

/* One register block's share of the product, over one panel's depth. */
typedef struct Block {
    int64_t depth;
    int64_t rows;
    const Item *a;
    int64_t a_row_stride;
    int64_t a_depth_stride;
    const Item *b;
    int64_t b_depth_stride;
    Item *out;
    int64_t out_stride; /* That of `gate` too. */
    bool resume;        /* Whether `out` holds the sums of earlier panels. */
    bool relu;          /* These three are set for the last panel only. */
    const Item *bias;
    const Item *gate;
} Block;

WB_INLINE Vector NAME(finish)(const Block *block, Vector sum, int64_t row, int column) {
    int64_t at = row * block->out_stride + column;
    if (block->resume) {
        sum += *(const Vector *)(block->out + at);
    }
    if (block->bias) {
        sum += *(const Vector *)(block->bias + column);
    }
    if (block->relu) {
        sum = (Vector)((Bits)sum & ~(Bits)(sum <= 0));
    }
    if (block->gate) {
        sum = (Vector)((Bits)sum & ~(Bits)(*(const Vector *)(block->gate + at) <= 0));
    }
    return sum;
}

/* Rows past the last repeat it, which keeps branches out of the loop. */
WB_INLINE void NAME(multiply_shaped)(const Block *shared, int rows, int vectors) {
    const Item *a_rows[BLOCK_ROWS];
    Vector sums[BLOCK_ROWS][BLOCK_VECTORS];
#pragma GCC unroll 6
    for (int row = 0; row < rows; row++) {
        int64_t source = wb_min(row, shared->rows - 1);
        a_rows[row] = shared->a + source * shared->a_row_stride;
        __builtin_prefetch(shared->out + source * shared->out_stride);
#pragma GCC unroll 4
        for (int vector = 0; vector < vectors; vector++) {
            sums[row][vector] = (Vector){0};
        }
    }
    const int64_t a_stride = shared->a_depth_stride;
    const int64_t b_stride = shared->b_depth_stride;
    const int64_t depth = shared->depth;
    for (int64_t step = 0; step < depth; step++) {
        const Vector *b = (const Vector *)(shared->b + step * b_stride);
        __builtin_prefetch((const void *)((uintptr_t)b + PREFETCH_BYTES));
#pragma GCC unroll 6
        for (int row = 0; row < rows; row++) {
            Item a = a_rows[row][step * a_stride];
#pragma GCC unroll 4
            for (int vector = 0; vector < vectors; vector++) {
                sums[row][vector] += a * b[vector];
            }
        }
    }
    /* The stores below could alias the original, as far as the compiler knows. */
    const Block block = *shared;
#pragma GCC unroll 6
    for (int row = 0; row < rows; row++) {
#pragma GCC unroll 4
        for (int vector = 0; vector < vectors; vector++) {
            if (row < block.rows) {
                ((Vector *)(block.out + row * block.out_stride))[vector] =
                    NAME(finish)(&block, sums[row][vector], row, vector * LANES);
            }
        }
    }
}

#define SHAPE(name, rows, vectors)                                                                 \
    __attribute__((noinline)) static void NAME(name)(const Block *block) {                         \
        NAME(multiply_shaped)(block, rows, vectors);                                               \
    }
SHAPE(multiply_full, BLOCK_ROWS, BLOCK_VECTORS)
SHAPE(multiply_short, 4, BLOCK_VECTORS)
SHAPE(multiply_flat, 2, BLOCK_VECTORS)
SHAPE(multiply_half, BLOCK_ROWS, BLOCK_VECTORS / 2)
SHAPE(multiply_narrow, BLOCK_ROWS, 1)
#undef SHAPE

static void NAME(multiply)(const Block *block, int64_t columns);

/* A block whose columns do not fill its vectors goes through a wider copy. */
static void NAME(multiply_edge)(const Block *block, int64_t columns) {
    Item out[BLOCK_ROWS][PANEL_COLUMNS];
    Block staged = *block;
    staged.out = out[0];
    staged.out_stride = PANEL_COLUMNS;
    staged.resume = staged.relu = false;
    staged.bias = staged.gate = NULL;
    NAME(multiply)(&staged, columns <= LANES               ? LANES
                            : columns <= PANEL_COLUMNS / 2 ? PANEL_COLUMNS / 2
                                                           : PANEL_COLUMNS);
    for (int64_t row = 0; row < block->rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            int64_t at = row * block->out_stride + column;
            Item sum = block->resume ? out[row][column] + block->out[at] : out[row][column];
            sum = block->bias ? sum + block->bias[column] : sum;
            bool is_shut = (block->relu && sum <= 0) | (block->gate && block->gate[at] <= 0);
            block->out[at] = is_shut ? 0 : sum;
        }
    }
}

static void NAME(multiply)(const Block *block, int64_t columns) {
    if (columns == PANEL_COLUMNS) {
        (block->rows > 4   ? NAME(multiply_full)
         : block->rows > 2 ? NAME(multiply_short)
                           : NAME(multiply_flat))(block);
    } else if (columns == LANES) {
        NAME(multiply_narrow)(block);
    } else if (columns == PANEL_COLUMNS / 2) {
        NAME(multiply_half)(block);
    } else {
        NAME(multiply_edge)(block, columns);
    }
}

WB_INLINE bool NAME(is_nearby)(int64_t stride, int64_t depth) {
    return wb_max(stride, -stride) <= NEARBY_BYTES / (int64_t)sizeof(Item) / wb_max(depth, 1);
}

/* Adds to a slab of the tile the steps of depth from `first`. The first strip of `a` is in `block`,
 * and the others follow it `strip_stride` apart. */
static void NAME(add_slab)(const wb_product *product, wb_tile slab, int64_t first, Block block,
                           int64_t strip_stride, Item *packed) {
    wb_matrix b = product->b;
    const Item *panels =
        (const Item *)b.data + first * b.row_stride + slab.column * b.column_stride;
    int64_t panel_stride = 1;
    block.b_depth_stride = b.row_stride;
    if (slab.columns % PANEL_COLUMNS != 0 || b.column_stride != 1 ||
        !NAME(is_nearby)(b.row_stride, block.depth)) {
        NAME(pack)(packed, PANEL_COLUMNS, panels, slab.columns, b.column_stride, block.depth,
                   b.row_stride);
        panels = packed;
        panel_stride = block.depth;
        block.b_depth_stride = PANEL_COLUMNS;
    }
    bool is_last = first + block.depth == product->depth;
    const Item *bias = is_last ? product->bias : NULL;
    const Item *gate = is_last ? product->gate : NULL;
    const Item *strips = block.a;
    block.relu = is_last && product->relu;
    for (int64_t row = 0; row < slab.rows; row += BLOCK_ROWS) {
        int64_t start = (slab.row + row) * product->columns + slab.column;
        block.rows = wb_min(BLOCK_ROWS, slab.rows - row);
        block.a = strips + row / BLOCK_ROWS * strip_stride;
        for (int64_t column = 0; column < slab.columns; column += PANEL_COLUMNS) {
            block.b = panels + column * panel_stride;
            block.out = (Item *)product->out + start + column;
            block.bias = bias ? bias + slab.column + column : NULL;
            block.gate = gate ? gate + start + column : NULL;
            NAME(multiply)(&block, wb_min(PANEL_COLUMNS, slab.columns - column));
        }
        for (int64_t line = 0; is_last && product->activation && line < block.rows; line++) {
            int64_t at = start + line * product->columns;
            product->activation(slab.columns, (Item *)product->activated + at,
                                (const void *[]){(Item *)product->out + at});
        }
    }
}

static wb_status NAME(compute_tile)(const wb_product *product, wb_tile tile, wb_call *call) {
    Item *packed_b = wb_memory_of_thread(call);
    if (!packed_b) {
        return WB_NO_MEMORY;
    }
    Item *packed_a = packed_b + SLAB_ITEMS;
    wb_matrix a = product->a;
    bool is_aliased = a.row_stride % (ALIASED_BYTES / (int64_t)sizeof(Item)) == 0 &&
                      tile.columns >= ALIASED_COLUMNS;
    /* With no depth at all, one pass still runs, to write the zeros. */
    for (int64_t first = 0; first == 0 || first < product->depth; first += PANEL_DEPTH) {
        WB_TRY(wb_call_check(call));
        Block block = {
            .depth = wb_min(PANEL_DEPTH, product->depth - first),
            .a = (const Item *)a.data + tile.row * a.row_stride + first * a.column_stride,
            .a_row_stride = a.row_stride,
            .a_depth_stride = a.column_stride,
            .out_stride = product->columns,
            .resume = first > 0,
        };
        int64_t strip_stride = BLOCK_ROWS * a.row_stride;
        if (is_aliased || !NAME(is_nearby)(a.column_stride, block.depth)) {
            NAME(pack)(packed_a, BLOCK_ROWS, block.a, tile.rows, a.row_stride, block.depth,
                       a.column_stride);
            block.a = packed_a;
            block.a_row_stride = 1;
            block.a_depth_stride = BLOCK_ROWS;
            strip_stride = BLOCK_ROWS * block.depth;
        }
        int64_t width = SLAB_ITEMS / wb_max(block.depth, 1) / PANEL_COLUMNS * PANEL_COLUMNS;
        for (int64_t column = 0; column < tile.columns; column += width) {
            wb_tile slab = {tile.row, tile.rows, tile.column + column,
                            wb_min(width, tile.columns - column)};
            NAME(add_slab)(product, slab, first, block, strip_stride, packed_b);
        }
    }
    return WB_OK;
}

#undef Item
#undef Word
#undef Vector
#undef Bits
#undef Block
#undef LANES
#undef PANEL_COLUMNS
#undef PANEL_DEPTH
#undef SLAB_ITEMS
