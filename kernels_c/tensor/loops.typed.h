/* The loops for one dtype; loops.simd.c includes this once for each, after defining:
 *
 *   DTYPE            its name
 *   Item             its C type
 *   CONVERT(value)   how any other type becomes an Item
 *   Total            what sums accumulate in, if it has arithmetic
 *   SMALLEST_NORMAL  if it is a float
 *
 * The loops are plain C that the compiler vectorises. */

#ifndef UNARY
/* Spelling out the common strides lets the compiler specialise the one loop body for each. */
#define UNARY(name, Input, expression)                                                             \
    WB_INLINE void NAME(name##_body)(int64_t count, void *const *data, int64_t out_stride,         \
                                     int64_t a_stride) {                                           \
        Item *restrict out = data[0];                                                              \
        const Input *as = data[1];                                                                 \
        for (int64_t index = 0; index < count; index++) {                                          \
            Input a = as[index * a_stride];                                                        \
            out[index * out_stride] = (expression);                                                \
        }                                                                                          \
    }                                                                                              \
    static void NAME(name)(int64_t count, void *const *data, const int64_t *strides) {             \
        if (strides[0] == 1 && strides[1] == 1) {                                                  \
            NAME(name##_body)(count, data, 1, 1);                                                  \
        } else {                                                                                   \
            NAME(name##_body)(count, data, strides[0], strides[1]);                                \
        }                                                                                          \
    }

#define BINARY(name, expression)                                                                   \
    WB_INLINE void NAME(name##_body)(int64_t count, void *const *data, int64_t out_stride,         \
                                     int64_t a_stride, int64_t b_stride) {                         \
        Item *restrict out = data[0];                                                              \
        const Item *as = data[1];                                                                  \
        const Item *bs = data[2];                                                                  \
        for (int64_t index = 0; index < count; index++) {                                          \
            Item a = as[index * a_stride];                                                         \
            Item b = bs[index * b_stride];                                                         \
            out[index * out_stride] = (expression);                                                \
        }                                                                                          \
    }                                                                                              \
    static void NAME(name)(int64_t count, void *const *data, const int64_t *strides) {             \
        if (strides[0] == 1 && strides[1] == 1 && strides[2] == 1) {                               \
            NAME(name##_body)(count, data, 1, 1, 1);                                               \
        } else if (strides[0] == 1 && strides[1] == 1 && strides[2] == 0) {                        \
            NAME(name##_body)(count, data, 1, 1, 0);                                               \
        } else {                                                                                   \
            NAME(name##_body)(count, data, strides[0], strides[1], strides[2]);                    \
        }                                                                                          \
    }
#endif

UNARY(from_float32, float, CONVERT(a))
UNARY(from_float64, double, CONVERT(a))
UNARY(from_int64, int64_t, CONVERT(a))
UNARY(from_bool8, uint8_t, a != 0)

#ifdef Total
BINARY(add, a + b)
BINARY(subtract, a - b)
BINARY(multiply, (a * b))
UNARY(negative, Item, -a)

/* Halving keeps the rounding error near log(count); the lanes break the chain of additions. */
static Total NAME(sum_run)(const Item *in, int64_t count) {
    enum {
        LANES = 16,
        LONGEST = 1024,
    };
    if (count > LONGEST) {
        return NAME(sum_run)(in, count / 2) + NAME(sum_run)(in + count / 2, count - count / 2);
    }
    Total lanes[LANES] = {0};
    int64_t index = 0;
    for (; index + LANES <= count; index += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] += in[index + lane];
        }
    }
    Total total = 0;
    for (int lane = 0; index > 0 && lane < LANES; lane++) {
        total += lanes[lane];
    }
    for (; index < count; index++) {
        total += in[index];
    }
    return total;
}

static void NAME(sum)(void *out, const void *in, int64_t rows, int64_t columns, int64_t stride) {
    if (stride == 1) {
        *(Item *)out = (Item)NAME(sum_run)(in, rows);
        return;
    }
    Total totals[WB_SUM_COLUMNS];
    for (int64_t column = 0; column < columns; column++) {
        totals[column] = 0;
    }
    for (int64_t row = 0; row < rows; row++) {
        const Item *items = (const Item *)in + row * stride;
        for (int64_t column = 0; column < columns; column++) {
            totals[column] += items[column];
        }
    }
    for (int64_t column = 0; column < columns; column++) {
        ((Item *)out)[column] = (Item)totals[column];
    }
}
#endif

#ifdef SMALLEST_NORMAL
BINARY(divide, a / b)
BINARY(gate, b <= 0 ? 0 : a)
UNARY(exponential, Item, exp(a))
UNARY(logarithm, Item, log(a))
UNARY(square_root, Item, sqrt(a))
/* Written so that NaN passes through, and a diverged run shows it. */
UNARY(relu, Item, a < 0 ? 0 : a)

WB_INLINE int64_t NAME(find_largest)(const Item *items, int64_t count) {
    int64_t best = 0;
    for (int64_t index = 1; index < count && !isnan(items[best]); index++) {
        best = items[index] <= items[best] ? best : index;
    }
    return best;
}

static void NAME(argmax)(int64_t *out, const void *in, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        out[row] = NAME(find_largest)((const Item *)in + row * columns, columns);
    }
}

static void NAME(softmax)(void *out, const void *in, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        const Item *logits = (const Item *)in + row * columns;
        Item *shares = (Item *)out + row * columns;
        Item largest = logits[NAME(find_largest)(logits, columns)];
        Total total = 0;
        for (int64_t column = 0; column < columns; column++) {
            shares[column] = exp(logits[column] - largest);
            total += shares[column];
        }
        for (int64_t column = 0; column < columns; column++) {
            shares[column] /= (Item)total;
        }
    }
}

static void NAME(cross_entropy)(void *out, const void *in, const int64_t *labels, int64_t rows,
                                int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        const Item *logits = (const Item *)in + row * columns;
        Item largest = logits[NAME(find_largest)(logits, columns)];
        Total total = 0;
        for (int64_t column = 0; column < columns; column++) {
            total += exp(logits[column] - largest);
        }
        ((Item *)out)[row] = log((Item)total) + (largest - logits[labels[row]]);
    }
}

static void NAME(one_hot)(void *out, const int64_t *labels, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            ((Item *)out)[row * columns + column] = column == labels[row];
        }
    }
}

/* Algorithm 2 of Loshchilov and Hutter (2019). The moments of a dead unit decay towards zero, and
 * are dropped before they turn subnormal, which would slow every later step many times over. */
static void NAME(adamw)(void *parameters, const void *gradients, void *firsts, void *seconds,
                        int64_t count, const wb_adamw_step *step) {
    Item *restrict parameter = parameters;
    const Item *restrict gradient = gradients;
    Item *restrict first = firsts;
    Item *restrict second = seconds;
    const Item first_share = (Item)(1 - step->beta1);
    const Item second_share = (Item)(1 - step->beta2);
    const Item beta2 = (Item)step->beta2;
    const Item epsilon = (Item)step->epsilon;
    const Item decay = (Item)step->decay;
    const Item step_size = (Item)step->step_size;
    const Item unbias = (Item)step->unbias;
    const Item negligible = SMALLEST_NORMAL * (1 << 24);
    for (int64_t index = 0; index < count; index++) {
        Item slope = gradient[index];
        Item mean = first[index] + first_share * (slope - first[index]);
        Item square = beta2 * second[index] + second_share * slope * slope;
        Item change = step_size * mean / (sqrt(square) * unbias + epsilon);
        first[index] = fabs(mean) < negligible ? 0 : mean;
        second[index] = square < negligible ? 0 : square;
        parameter[index] = parameter[index] * decay - change;
    }
}
#endif

static const wb_typed_loops NAME(loops) = {
    .convert_from[WB_FLOAT32] = NAME(from_float32),
    .convert_from[WB_FLOAT64] = NAME(from_float64),
    .convert_from[WB_INT64] = NAME(from_int64),
    .convert_from[WB_BOOL8] = NAME(from_bool8),
#ifdef Total
    .elementwise[WB_LOOP_ADD] = NAME(add),
    .elementwise[WB_LOOP_SUBTRACT] = NAME(subtract),
    .elementwise[WB_LOOP_MULTIPLY] = NAME(multiply),
    .elementwise[WB_LOOP_NEGATIVE] = NAME(negative),
    .sum = NAME(sum),
#endif
#ifdef SMALLEST_NORMAL
    .elementwise[WB_LOOP_DIVIDE] = NAME(divide),
    .elementwise[WB_LOOP_GATE] = NAME(gate),
    .elementwise[WB_LOOP_EXP] = NAME(exponential),
    .elementwise[WB_LOOP_LOG] = NAME(logarithm),
    .elementwise[WB_LOOP_SQRT] = NAME(square_root),
    .elementwise[WB_LOOP_RELU] = NAME(relu),
    .argmax = NAME(argmax),
    .softmax = NAME(softmax),
    .cross_entropy = NAME(cross_entropy),
    .one_hot = NAME(one_hot),
    .adamw = NAME(adamw),
#endif
};

#undef DTYPE
#undef Item
#undef CONVERT
#undef Total
#undef SMALLEST_NORMAL
