/* Building sparse matrices. */
#pragma once

#include "runtime/memory.h"
#include "wb_sparse.h"

#define WB_SPARSE(name) WB_SCOPED(wb_sparse_release) wb_sparse name = {0}

/* Allocates a matrix with room for `entries`, all uninitialised. */
wb_status wb_sparse_start(int64_t rows, int64_t columns, int64_t entries, wb_sparse *out,
                          wb_call *call);
