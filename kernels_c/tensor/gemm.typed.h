/* The matrix product for one float type, `Item`, in the manner of Goto and van de Geijn (2008). */

#define Vector NAME(vector)
#define Block NAME(block)
#define LANES WB_LANES(Item)
#define PANEL_COLUMNS (2 * LANES)
#define PANEL_DEPTH (PANEL_BYTES / (2 * WB_VECTOR_BYTES))

typedef WB_VECTOR(Item) Vector;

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
    int64_t out_stride;
    bool resume; /* Whether `out` holds the sums of earlier panels. */
} Block;

/* Rows past the last repeat it, which keeps branches out of the loop. */
WB_INLINE void NAME(multiply_block)(const Block *block, int vectors) {
    const Item *a_rows[BLOCK_ROWS];
    Vector *out_rows[BLOCK_ROWS];
    Vector sums[BLOCK_ROWS][2];
#pragma GCC unroll 8
    for (int row = 0; row < BLOCK_ROWS; row++) {
        int64_t source = wb_min(row, block->rows - 1);
        a_rows[row] = block->a + source * block->a_row_stride;
        out_rows[row] = (Vector *)(block->out + source * block->out_stride);
        for (int vector = 0; vector < vectors; vector++) {
            sums[row][vector] = block->resume ? out_rows[row][vector] : (Vector){0};
        }
    }
    for (int64_t step = 0; step < block->depth; step++) {
        const Vector *b = (const Vector *)(block->b + step * block->b_depth_stride);
#pragma GCC unroll 8
        for (int row = 0; row < BLOCK_ROWS; row++) {
            Item a = a_rows[row][step * block->a_depth_stride];
            for (int vector = 0; vector < vectors; vector++) {
                sums[row][vector] += a * b[vector];
            }
        }
    }
#pragma GCC unroll 8
    for (int row = 0; row < BLOCK_ROWS; row++) {
        for (int vector = 0; vector < vectors; vector++) {
            out_rows[row][vector] = sums[row][vector];
        }
    }
}

__attribute__((noinline)) static void NAME(multiply_wide)(const Block *block) {
    NAME(multiply_block)(block, 2);
}

__attribute__((noinline)) static void NAME(multiply_narrow)(const Block *block) {
    NAME(multiply_block)(block, 1);
}

/* A block with fewer columns than its vectors have lanes goes through a full-width copy. */
static void NAME(multiply_edge)(Block block, int64_t columns) {
    Item staged[BLOCK_ROWS][PANEL_COLUMNS] = {0};
    Item *out = block.out;
    int64_t stride = block.out_stride;
    for (int64_t row = 0; block.resume && row < block.rows; row++) {
        memcpy(staged[row], out + row * stride, (size_t)columns * sizeof(Item));
    }
    block.out = staged[0];
    block.out_stride = PANEL_COLUMNS;
    (columns > LANES ? NAME(multiply_wide) : NAME(multiply_narrow))(&block);
    for (int64_t row = 0; row < block.rows; row++) {
        memcpy(out + row * stride, staged[row], (size_t)columns * sizeof(Item));
    }
}

/* Copies `lines` lines of `depth` items so that each step of depth is `width` adjacent items. */
WB_INLINE void NAME(pack)(Item *restrict packed, int64_t width, const Item *source, int64_t lines,
                          int64_t line_stride, int64_t depth, int64_t depth_stride) {
    if (lines < width) {
        memset(packed, 0, (size_t)(depth * width) * sizeof(Item));
    }
    for (int64_t step = 0; step < depth; step++) {
        const Item *from = source + step * depth_stride;
        Item *to = packed + step * width;
        if (lines == width && line_stride == 1) {
            memcpy(to, from, (size_t)width * sizeof(Item));
        } else if (lines == width) {
            for (int64_t line = 0; line < width; line++) {
                to[line] = from[line * line_stride];
            }
        } else {
            for (int64_t line = 0; line < lines; line++) {
                to[line] = from[line * line_stride];
            }
        }
    }
}

/* Applies the bias, ReLU and gate while the tile is still in cache. */
static void NAME(finish_tile)(const wb_product *product, wb_tile tile) {
    for (int64_t row = tile.row; row < tile.row + tile.rows; row++) {
        int64_t offset = row * product->columns + tile.column;
        Item *restrict out = (Item *)product->out + offset;
        if (product->bias) {
            const Item *bias = (const Item *)product->bias + tile.column;
            for (int64_t column = 0; column < tile.columns; column++) {
                out[column] += bias[column];
            }
        }
        if (product->relu) {
            for (int64_t column = 0; column < tile.columns; column++) {
                out[column] = out[column] < 0 ? 0 : out[column];
            }
        }
        if (product->gate) {
            const Item *gate = (const Item *)product->gate + offset;
            for (int64_t column = 0; column < tile.columns; column++) {
                Item value = out[column];
                out[column] = gate[column] <= 0 ? 0 : value;
            }
        }
    }
}

WB_INLINE bool NAME(is_nearby)(int64_t stride, int64_t depth) {
    return wb_max(stride, -stride) <= NEARBY_BYTES / (int64_t)sizeof(Item) / wb_max(depth, 1);
}

/* Adds the steps of depth from `first` to the tile. `packed_a` is NULL to read `a` in place. */
static void NAME(add_panels)(const wb_product *product, wb_tile tile, int64_t first,
                             Item *packed_a) {
    wb_matrix a = product->a;
    wb_matrix b = product->b;
    const Item *a_tile = (const Item *)a.data + tile.row * a.row_stride + first * a.column_stride;
    Block block = {
        .depth = wb_min(PANEL_DEPTH, product->depth - first),
        .a_row_stride = packed_a ? 1 : a.row_stride,
        .a_depth_stride = packed_a ? BLOCK_ROWS : a.column_stride,
        .out_stride = product->columns,
        .resume = first > 0,
    };
    for (int64_t row = 0; packed_a && row < tile.rows; row += BLOCK_ROWS) {
        NAME(pack)(packed_a + row * block.depth, BLOCK_ROWS, a_tile + row * a.row_stride,
                   wb_min(BLOCK_ROWS, tile.rows - row), a.row_stride, block.depth, a.column_stride);
    }
    _Alignas(64) Item panel[PANEL_DEPTH * PANEL_COLUMNS];
    int64_t end = tile.column + tile.columns;
    for (int64_t column = tile.column; column < end; column += PANEL_COLUMNS) {
        int64_t columns = wb_min(PANEL_COLUMNS, end - column);
        block.b = (const Item *)b.data + first * b.row_stride + column * b.column_stride;
        block.b_depth_stride = b.row_stride;
        if (columns < PANEL_COLUMNS || b.column_stride != 1 ||
            !NAME(is_nearby)(b.row_stride, block.depth)) {
            NAME(pack)(panel, PANEL_COLUMNS, block.b, columns, b.column_stride, block.depth,
                       b.row_stride);
            block.b = panel;
            block.b_depth_stride = PANEL_COLUMNS;
        }
        for (int64_t row = 0; row < tile.rows; row += BLOCK_ROWS) {
            block.rows = wb_min(BLOCK_ROWS, tile.rows - row);
            block.a = packed_a ? packed_a + row * block.depth : a_tile + row * a.row_stride;
            block.out = (Item *)product->out + (tile.row + row) * product->columns + column;
            if (columns == PANEL_COLUMNS) {
                NAME(multiply_wide)(&block);
            } else {
                NAME(multiply_edge)(block, columns);
            }
        }
    }
}

static wb_status NAME(compute_tile)(const wb_product *product, wb_tile tile, wb_call *call) {
    WB_SCRATCH(scratch);
    Item *packed_a = NULL;
    int64_t panel_depth = wb_min(PANEL_DEPTH, product->depth);
    if (!NAME(is_nearby)(product->a.column_stride, panel_depth)) {
        WB_TAKE(packed_a, &scratch, (tile.rows + BLOCK_ROWS) * panel_depth, call);
    }
    /* With no depth at all, one pass still runs, to write the zeros. */
    for (int64_t first = 0; first == 0 || first < product->depth; first += PANEL_DEPTH) {
        WB_TRY(wb_call_check(call));
        NAME(add_panels)(product, tile, first, packed_a);
    }
    NAME(finish_tile)(product, tile);
    return WB_OK;
}

#undef Vector
#undef Block
#undef LANES
#undef PANEL_COLUMNS
#undef PANEL_DEPTH
