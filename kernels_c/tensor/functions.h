/* The elementwise functions, built per dtype and instruction set. They take contiguous items. */
#pragma once

#include "runtime/dispatch.h"
#include "wb_host.h"
#include "wb_tensor.h"

#define WB_MAX_OPERANDS 3

typedef struct wb_function {
    const char *name;
    wb_loop loop;
    wb_dtype result;
    int operand_count;
    wb_dtype operands[WB_MAX_OPERANDS];
} wb_function;

/* Each dtype's functions. Every build lists them in the same order, and the conversions from each
 * dtype come first. */
typedef struct wb_function_table {
    struct {
        const wb_function *entries;
        int count;
    } by_dtype[WB_DTYPE_COUNT];
} wb_function_table;

WB_DECLARE_VARIANTS(wb_function_table, wb_functions);

/* The function with a code from `wb_function_find`, or NULL. */
const wb_function *wb_function_at(int64_t code);

static inline wb_loop wb_conversion(wb_dtype to, wb_dtype from) {
    return WB_DISPATCH(wb_functions)->by_dtype[to].entries[from].loop;
}
