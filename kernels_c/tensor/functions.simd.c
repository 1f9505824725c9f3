#include "tensor/functions.h"

#include <tgmath.h>

#include "runtime/simd.h"

/* NAME(add) is add_float32, add_int64 and so on. */
#define NAME(name) WB_PASTE(name, DTYPE)

/* Each item is read before it is written, so a result that replaces an operand is no hazard. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* Defines a loop in plain C, which the compiler vectorises. `expression` uses `a`, `b` and `c`. */
#define LOOP(name, Result, First, count_of_operands, expression)                                   \
    static void NAME(name)(int64_t count, void *out, const void *const *operands) {                \
        const First *as = operands[0];                                                             \
        const Item *bs = operands[count_of_operands > 1 ? 1 : 0];                                  \
        const Item *cs = operands[count_of_operands > 2 ? 2 : 0];                                  \
        INDEPENDENT for (int64_t index = 0; index < count; index++) {                              \
            First a = as[index];                                                                   \
            __attribute__((unused)) Item b = count_of_operands > 1 ? bs[index] : 0;                \
            __attribute__((unused)) Item c = count_of_operands > 2 ? cs[index] : 0;                \
            ((Result *)out)[index] = (Result)(expression);                                         \
        }                                                                                          \
    }

/* Defines a loop over a function of whole vectors. The last few items are padded into a vector, so
 * that an item's bits do not depend on its position. `expression` uses `a` and `b`. */
#define VECTOR_LOOP(name, count_of_operands, expression)                                           \
    static void NAME(name)(int64_t count, void *out, const void *const *operands) {                \
        const Item *as = operands[0];                                                              \
        const Item *bs = operands[count_of_operands - 1];                                          \
        for (int64_t index = 0; index < count; index += WB_LANES(Item)) {                          \
            NAME(vector) a = NAME(load)(as + index, count - index);                                \
            __attribute__((unused)) NAME(vector) b = NAME(load)(bs + index, count - index);        \
            NAME(store)((Item *)out + index, count - index, expression);                           \
        }                                                                                          \
    }

WB_INLINE int64_t truncate_to_int64(double value) {
    return value >= -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MIN;
}

#define AS_INTEGER(value)                                                                          \
    _Generic(value,                                                                                \
        float: truncate_to_int64(value),                                                           \
        double: truncate_to_int64(value),                                                          \
        default: value)

#define DTYPE float32
#define CODE WB_FLOAT32
#define Item float
#define FLOAT_BITS 32
#define CONVERT(value) (value)
#include "tensor/functions.typed.h"

#define DTYPE float64
#define CODE WB_FLOAT64
#define Item double
#define FLOAT_BITS 64
#define CONVERT(value) (value)
#include "tensor/functions.typed.h"

#define DTYPE int64
#define CODE WB_INT64
#define Item int64_t
#define Wrapping uint64_t
#define CONVERT(value) AS_INTEGER(value)
#include "tensor/functions.typed.h"

#define DTYPE int8
#define CODE WB_INT8
#define Item int8_t
#define Wrapping uint8_t
#define CONVERT(value) AS_INTEGER(value)
#include "tensor/functions.typed.h"

#define DTYPE bool8
#define CODE WB_BOOL8
#define Item uint8_t
#define CONVERT(value) ((value) != 0)
#include "tensor/functions.typed.h"

#define LISTED(functions) {functions, sizeof functions / sizeof *functions}

const wb_function_table WB_VARIANT(wb_functions) = {{
    [WB_FLOAT32] = LISTED(functions_float32),
    [WB_FLOAT64] = LISTED(functions_float64),
    [WB_INT64] = LISTED(functions_int64),
    [WB_INT8] = LISTED(functions_int8),
    [WB_BOOL8] = LISTED(functions_bool8),
}};
