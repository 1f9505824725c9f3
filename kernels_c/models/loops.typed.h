/* The loops of `wb_model_loops` for the float type `Item`. `Word` is the integer of its width. */

#define PANEL_LINES (PANEL_VECTORS * WB_LANES(Item))

_Static_assert(WB_PANEL_UNIT % PANEL_LINES == 0 && PANEL_LINES % STRIP_LINES == 0, "panels tile");

WB_INLINE void NAME(load_row)(const Item *restrict items, int64_t stride, int64_t count,
                              const double *restrict center, double scale, double *restrict out) {
    if (center) {
        for (int64_t index = 0; index < count; index++) {
            out[index] = (items[index * stride] - center[index]) * scale;
        }
    } else {
        for (int64_t index = 0; index < count; index++) {
            out[index] = items[index * stride] * scale;
        }
    }
}

static void NAME(load)(const wb_grid *grid, wb_tile tile, double *out, int64_t out_stride) {
    const int64_t stride = grid->column_stride;
    /* Where rows are not contiguous, a few columns at a time keep their cache lines. */
    const int64_t span = stride == 1 ? tile.columns : WB_LINE_UNIT;
    for (int64_t first = 0; first < tile.columns; first += span) {
        int64_t column = tile.column + first;
        int64_t count = wb_min(span, tile.columns - first);
        const double *center = grid->center ? grid->center + column : NULL;
        for (int64_t row = tile.row; row < tile.row + tile.rows; row++) {
            const Item *items = (const Item *)grid->data + row * grid->row_stride + column * stride;
            double scale = grid->row_scales ? grid->row_scales[row] : 1;
            double *line = out + (row - tile.row) * out_stride + first;
            if (stride == 1) {
                NAME(load_row)(items, 1, count, center, scale, line);
            } else if (count == WB_LINE_UNIT) {
                NAME(load_row)(items, stride, WB_LINE_UNIT, center, scale, line);
            } else {
                NAME(load_row)(items, stride, count, center, scale, line);
            }
        }
    }
}

/* A panel is WB_PANEL_DEPTH steps, each of which has an item of each of its lines. */
static void NAME(pack)(wb_lines rows, int64_t length, bool as_lines, int64_t first, void *packed) {
    for (int64_t row = 0; row < rows.count; row++) {
        const double *restrict values = rows.values + row * rows.stride;
        int64_t at = first + row;
        if (as_lines) {
            int64_t place = at % PANEL_LINES;
            Item *restrict line = (Item *)packed + (at - place) * WB_PANEL_DEPTH + place;
            for (int64_t step = 0; step < length; step++) {
                line[step * PANEL_LINES] = (Item)values[step];
            }
            continue;
        }
        for (int64_t line = 0; line < length; line += PANEL_LINES) {
            Item *restrict step = (Item *)packed + line * WB_PANEL_DEPTH + at * PANEL_LINES;
            for (int place = 0; place < PANEL_LINES; place++) {
                step[place] = (Item)values[line + place];
            }
        }
    }
}

WB_INLINE void NAME(add_strip)(const Item *strip, const Item *panel, int vectors, int64_t depth,
                               double *out, int64_t out_stride) {
    typedef WB_VECTOR(Item) items;
    items sums[STRIP_LINES][PANEL_VECTORS] = {0};
    for (int line = 0; line < STRIP_LINES; line++) {
        __builtin_prefetch(out + line * out_stride);
        __builtin_prefetch(out + line * out_stride + PANEL_LINES - 1);
    }
    for (int64_t step = 0; step < depth; step++) {
        const items *across = (const items *)(panel + step * PANEL_LINES);
#pragma GCC unroll 4
        for (int line = 0; line < STRIP_LINES; line++) {
#pragma GCC unroll 3
            for (int part = 0; part < vectors; part++) {
                sums[line][part] += strip[step * PANEL_LINES + line] * across[part];
            }
        }
    }
#pragma GCC unroll 4
    for (int line = 0; line < STRIP_LINES; line++) {
#pragma GCC unroll 3
        for (int part = 0; part < vectors; part++) {
            Item lanes[WB_LANES(Item)];
            *(items *)lanes = sums[line][part];
#pragma GCC unroll 1
            for (int lane = 0; lane < WB_LANES(Item); lane++) {
                out[line * out_stride + part * WB_LANES(Item) + lane] += lanes[lane];
            }
        }
    }
}

static void NAME(add_products)(const void *a, int64_t a_lines, const void *b, int64_t b_lines,
                               int64_t depth, bool lower, double *out, int64_t out_stride) {
    for (int64_t column = 0; column < b_lines; column += PANEL_LINES) {
        const Item *panel = (const Item *)b + column * WB_PANEL_DEPTH;
        for (int64_t row = lower ? column : 0; row < a_lines; row += STRIP_LINES) {
            int64_t place = row % PANEL_LINES;
            const Item *strip = (const Item *)a + (row - place) * WB_PANEL_DEPTH + place;
            double *corner = out + row * out_stride + column;
            int64_t wanted = (lower ? row + STRIP_LINES : b_lines) - column;
            if (wanted <= WB_LANES(Item)) {
                NAME(add_strip)(strip, panel, 1, depth, corner, out_stride);
            } else if (wanted <= 2 * WB_LANES(Item)) {
                NAME(add_strip)(strip, panel, 2, depth, corner, out_stride);
            } else {
                NAME(add_strip)(strip, panel, PANEL_VECTORS, depth, corner, out_stride);
            }
        }
    }
}

static bool NAME(find_least)(const void *scores, const void *offsets, int64_t count,
                             int64_t columns, int32_t *out) {
    Item least[WB_MAX_BLOCK_ROWS];
    Word places[WB_MAX_BLOCK_ROWS];
    for (int64_t column = 0; column < columns; column++) {
        least[column] = INFINITY;
        places[column] = 0;
    }
    for (int64_t choice = 0; choice < count; choice++) {
        const Item *line = (const Item *)scores + choice * columns;
        Item offset = ((const Item *)offsets)[choice];
        for (int64_t column = 0; column < columns; column++) {
            Item score = line[column] + offset;
            Word is_less = -(Word)(score < least[column]);
            places[column] = (is_less & (Word)choice) | (~is_less & places[column]);
            least[column] = score < least[column] ? score : least[column];
        }
    }
    Word unplaced = 0;
    for (int64_t column = 0; column < columns; column++) {
        out[column] = (int32_t)places[column];
        unplaced |= least[column] - least[column] != 0;
    }
    return !unplaced;
}

#undef PANEL_LINES
#undef Item
#undef Word
