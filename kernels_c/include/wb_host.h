/* What the core lends to code that is generated at run time. That code includes nothing else, and
 * this header is installed with the package for it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define WB_FIELD_RANK 8

/* A piece of a parallel loop starts at a multiple of this, and keeps as many partial totals. */
#define WB_SLOTS 16

/* Elements of `components` numbers each. Number `c` of the element at `index` lies
 * `sum(index * strides)` numbers after `starts[c]`, which describes every layout. */
typedef struct wb_field {
    int rank;
    int components;
    int item_size; /* Of a field that is written: 4 or 8. */
    bool is_float;
    int64_t shape[WB_FIELD_RANK];
    int64_t strides[WB_FIELD_RANK];
    void **starts;
} wb_field;

/* One number to print. */
typedef union wb_word {
    int64_t whole;
    double real;
} wb_word;

/* An elementwise function of the tensors. It computes `count` contiguous items. `out` may be one of
 * the operands, but may not otherwise overlap them. */
typedef void (*wb_loop)(int64_t count, void *out, const void *const *operands);

typedef struct wb_host wb_host;

/* A loop whose iterations are independent. */
typedef struct wb_parallel {
    /* Runs the iterations from `start` up to `stop`, and leaves its share of the totals. */
    bool (*piece)(wb_host *host, const void *captured, int64_t start, int64_t stop, void *totals);
    const void *captured;
    int64_t count;
    int64_t cost;       /* Roughly, the operations in one iteration. */
    int64_t total_size; /* The bytes of one piece's totals. */
    /* The fields that different iterations may add to at one place. Each piece adds to a copy of
     * its own, and the copies are summed in order. */
    const int *shared;
    int shared_count;
    /* Set by `distribute`: every piece's totals, which last until the next loop. */
    int64_t pieces;
    const void *totals;
} wb_parallel;

/* Each thread has its own. A function that gives false or NULL has recorded why, and its caller
 * returns false at once. The host frees all memory. */
struct wb_host {
    const wb_field *fields;
    const wb_loop *functions;
    /* The iterations, of any loop, that are left before `poll` is due. It sets this anew. */
    int64_t patience;
    /* False if the call is cancelled, or another thread has failed. */
    bool (*poll)(wb_host *host);
    /* Records that the check at `site` found `value` outside zero up to `limit`. Gives false. */
    bool (*fail)(wb_host *host, int site, int64_t value, int64_t limit);
    bool (*print)(wb_host *host, int site, const wb_word *words);
    /* Uninitialised memory on a 64-byte boundary, which replaces what this field's number held. */
    void *(*reserve)(wb_host *host, int field, int64_t count, int64_t item_size);
    /* Gives a field row-major memory, and fills it from the row-major `source`, or with zeros. */
    bool (*allocate)(wb_host *host, int field, const int64_t *shape, const wb_field *source);
    /* Cuts the loop up by its count, cost and fields alone, and runs the pieces on the pool. */
    bool (*distribute)(wb_host *host, wb_parallel *loop);
};
