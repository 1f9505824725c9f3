/* Packing the operands of a product whose items are of type `Item`. */

typedef Item NAME(quad)
    __attribute__((vector_size(4 * sizeof(Item)), aligned(sizeof(Item)), may_alias));

/* Four steps of four lines that each are contiguous. */
WB_INLINE void NAME(pack_square)(Item *to, int64_t width, const Item *from, int64_t line_stride) {
    typedef NAME(quad) quad;
    quad a = *(const quad *)from;
    quad b = *(const quad *)(from + line_stride);
    quad c = *(const quad *)(from + 2 * line_stride);
    quad d = *(const quad *)(from + 3 * line_stride);
    quad ab_low = WB_SHUFFLE(Word, a, b, 0, 4, 1, 5);
    quad ab_high = WB_SHUFFLE(Word, a, b, 2, 6, 3, 7);
    quad cd_low = WB_SHUFFLE(Word, c, d, 0, 4, 1, 5);
    quad cd_high = WB_SHUFFLE(Word, c, d, 2, 6, 3, 7);
    *(quad *)to = WB_SHUFFLE(Word, ab_low, cd_low, 0, 1, 4, 5);
    *(quad *)(to + width) = WB_SHUFFLE(Word, ab_low, cd_low, 2, 3, 6, 7);
    *(quad *)(to + 2 * width) = WB_SHUFFLE(Word, ab_high, cd_high, 0, 1, 4, 5);
    *(quad *)(to + 3 * width) = WB_SHUFFLE(Word, ab_high, cd_high, 2, 3, 6, 7);
}

/* One panel, of up to `width` lines. Missing lines are zeros. */
WB_INLINE void NAME(pack_panel)(Item *restrict to, int64_t width, const Item *from, int64_t lines,
                                int64_t line_stride, int64_t steps, int64_t step_stride) {
    if (lines < width) {
        memset(to, 0, (size_t)(steps * width) * sizeof(Item));
    }
    int64_t square_lines = step_stride == 1 ? lines - lines % 4 : 0;
    int64_t square_steps = steps - steps % 4;
    for (int64_t line = 0; line < square_lines; line += 4) {
        for (int64_t step = 0; step < square_steps; step += 4) {
            NAME(pack_square)(to + step * width + line, width, from + line * line_stride + step,
                              line_stride);
        }
    }
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t step = line < square_lines ? square_steps : 0; step < steps; step++) {
            to[step * width + line] = from[line * line_stride + step * step_stride];
        }
    }
}

/* Copies `lines` lines of `depth` items into panels, in which each step of depth is `width`
 * adjacent items. It goes a few steps at a time, so that both sides are visited by cache lines. */
WB_INLINE void NAME(pack)(Item *restrict packed, int64_t width, const Item *source, int64_t lines,
                          int64_t line_stride, int64_t depth, int64_t step_stride) {
    int64_t steps_at_once = line_stride == 1 ? 8 : 64;
    int64_t lines_at_once = line_stride == 1 ? lines : width;
    for (int64_t start = 0; start < lines; start += lines_at_once) {
        for (int64_t first = 0; first < depth; first += steps_at_once) {
            int64_t steps = wb_min(steps_at_once, depth - first);
            for (int64_t line = start; line < start + lines_at_once; line += width) {
                Item *to = packed + line * depth + first * width;
                const Item *from = source + line * line_stride + first * step_stride;
                if (line_stride != 1 || lines - line < width) {
                    NAME(pack_panel)(to, width, from, wb_min(width, lines - line), line_stride,
                                     steps, step_stride);
                    continue;
                }
                for (int64_t step = 0; step < steps; step++) {
                    memcpy(to + step * width, from + step * step_stride,
                           (size_t)width * sizeof(Item));
                }
            }
        }
    }
}
