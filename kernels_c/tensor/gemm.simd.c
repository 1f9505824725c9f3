#include "tensor/gemm.h"

#include <string.h>

#include "runtime/memory.h"
#include "runtime/simd.h"

enum {
    /* The register block is this many rows by two vectors: 12 of 16 registers, or 16 of 32. */
    BLOCK_ROWS = WB_VECTOR_BYTES == 64 ? 8 : 6,
    /* A panel of `b` stays in the first-level cache while the rows of `a` stream past it. */
    PANEL_BYTES = 16 << 10,
    /* An operand whose strides stay within this is read where it lies; a larger one is packed. */
    NEARBY_BYTES = 32 << 10,
};

#define NAME(name) WB_PASTE(name, Item)

#define Item float
#include "tensor/gemm.typed.h"
#undef Item

#define Item double
#include "tensor/gemm.typed.h"
#undef Item

const wb_gemm_table WB_VARIANT(wb_gemm) = {{
    [WB_FLOAT32] = compute_tile_float,
    [WB_FLOAT64] = compute_tile_double,
}};
