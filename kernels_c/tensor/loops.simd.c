#include "tensor/loops.h"

#include <float.h>
#include <tgmath.h>

#include "runtime/simd.h"

/* NAME(add) is add_float32, add_int64 and so on. */
#define NAME(name) WB_PASTE(name, DTYPE)

#define DTYPE float32
#define Item float
#define Total double
#define SMALLEST_NORMAL FLT_MIN
#define CONVERT(value) ((float)(value))
#include "tensor/loops.typed.h"

#define DTYPE float64
#define Item double
#define Total double
#define SMALLEST_NORMAL DBL_MIN
#define CONVERT(value) ((double)(value))
#include "tensor/loops.typed.h"

WB_INLINE int64_t truncate_to_int64(double value) {
    return value >= -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MIN;
}

/* Unsigned arithmetic gives the same bits as signed, and wraps as NumPy's does. */
#define DTYPE int64
#define Item uint64_t
#define Total uint64_t
#define CONVERT(value)                                                                             \
    ((uint64_t)_Generic(value, int64_t: value, default: truncate_to_int64(value)))
#include "tensor/loops.typed.h"

#define DTYPE bool8
#define Item uint8_t
#define CONVERT(value) ((value) != 0)
#include "tensor/loops.typed.h"

const wb_loop_table WB_VARIANT(wb_loops) = {{
    [WB_FLOAT32] = &loops_float32,
    [WB_FLOAT64] = &loops_float64,
    [WB_INT64] = &loops_int64,
    [WB_BOOL8] = &loops_bool8,
}};
