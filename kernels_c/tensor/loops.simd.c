#include "tensor/loops.h"

#include <float.h>
#include <tgmath.h>

#include "runtime/simd.h"

/* NAME(sum) is sum_float32, sum_int64 and so on. */
#define NAME(name) WB_PASTE(name, DTYPE)

#define DTYPE float32
#define Item float
#define SMALLEST_NORMAL FLT_MIN
#include "tensor/loops.typed.h"

#define DTYPE float64
#define Item double
#define SMALLEST_NORMAL DBL_MIN
#include "tensor/loops.typed.h"

#define DTYPE int64
#define Item int64_t
#include "tensor/loops.typed.h"

#define DTYPE int8
#define Item int8_t
#include "tensor/loops.typed.h"

const wb_loop_table WB_VARIANT(wb_loops) = {{
    [WB_FLOAT32] = &loops_float32,
    [WB_FLOAT64] = &loops_float64,
    [WB_INT64] = &loops_int64,
    [WB_INT8] = &loops_int8,
    [WB_BOOL8] = &loops_int8,
}};
