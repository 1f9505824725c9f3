#include "tensor/gemm.h"

#include <string.h>

#include "runtime/memory.h"
#include "runtime/simd.h"

enum {
    /* The register block takes 12 of 16 registers, or 24 of 32. */
    BLOCK_ROWS = WB_TILE_ROW_UNIT,
    BLOCK_VECTORS = WB_VECTOR_BYTES == 64 ? 4 : 2,
    /* This much of each of a block's rows of `a` stays in the first-level cache... */
    DEPTH_BYTES = 2 << 10,
    /* ...while this much of `b` streams past it from the second. */
    SLAB_BYTES = 256 << 10,
    /* An operand whose strides stay within this is read where it lies; a larger one is packed. */
    NEARBY_BYTES = 32 << 10,
    /* Rows a multiple of this apart evict each other from the first-level cache. Packing them pays
     * if they are then used for this many columns. */
    ALIASED_BYTES = 4 << 10,
    ALIASED_COLUMNS = 512,
    PREFETCH_BYTES = 512,
};

_Static_assert(SLAB_BYTES + WB_MAX_TILE_ROWS * DEPTH_BYTES <= WB_THREAD_BYTES, "packing must fit");

#define NAME(name) WB_PASTE(name, Item)

#define Item float
#define Word uint32_t
#include "tensor/gemm.typed.h"

#define Item double
#define Word uint64_t
#include "tensor/gemm.typed.h"

/* Unsigned arithmetic gives the same bits as signed, and wraps as NumPy's does. */
#define Item uint64_t
#define Word uint64_t
#include "tensor/gemm.typed.h"

const wb_gemm_table WB_VARIANT(wb_gemm) = {{
    [WB_FLOAT32] = compute_tile_float,
    [WB_FLOAT64] = compute_tile_double,
    [WB_INT64] = compute_tile_uint64_t,
}};
