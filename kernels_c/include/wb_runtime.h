/* Status, buffers, threads and instruction sets: what every kernel stands on.
 *
 * These rules hold for every public function unless its declaration says otherwise.
 *
 * Failure    A function that can fail takes a `wb_call` last and returns its status. Nothing
 *            aborts or prints.
 * Ownership  Inputs are only read. An `out` column or tensor starts zeroed, and the caller
 *            releases it whether or not the call succeeds.
 * Threads    Any function may run on several threads at once, each with its own `wb_call`.
 *            Results do not depend on how many threads the pool has.
 *
 * cffi reads the headers in this folder too, so they hold plain declarations only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum wb_status {
    WB_OK,
    WB_INVALID,   /* An argument breaks the function's contract. */
    WB_INDEX,     /* A data-dependent index is out of range. */
    WB_OVERFLOW,  /* An exact result does not fit its type. */
    WB_NO_MEMORY, /* An allocation failed. */
    WB_IO,        /* The operating system refused a read. */
    WB_PARSE,     /* A file is malformed. */
    WB_CANCELLED, /* The caller's `poll` asked to stop. */
} wb_status;

/* The caller's side of one call. Start it zeroed. */
typedef struct wb_call {
    /* Optional. Long calls invoke it about every 50 ms, on the calling thread only, with the
     * tasks done and planned so far. Returning true cancels the call. */
    bool (*poll)(int64_t done, int64_t total);
    wb_status status;  /* The first failure. */
    char message[512]; /* What went wrong, when `status` is not WB_OK. */
    int64_t done;
    int64_t total;
    double polled_at;
} wb_call;

/* Reference-counted memory, either owned or borrowed. */
typedef struct wb_buffer {
    void *data;
    int64_t size; /* In bytes. */
    int64_t references;
    void (*release)(void *owner);
    void *owner;
} wb_buffer;

/* Allocates `count` uninitialised items of `item_size` bytes on a 64-byte boundary. */
wb_status wb_buffer_allocate(int64_t count, int64_t item_size, wb_buffer **out, wb_call *call);

/* Wraps someone else's memory. `release(owner)` runs when the last reference goes, on whichever
 * thread drops it; it does not run if this call fails. */
wb_status wb_buffer_borrow(void *data, int64_t size, void (*release)(void *owner), void *owner,
                           wb_buffer **out, wb_call *call);

/* Adds a reference and returns `buffer`, which may be NULL. */
wb_buffer *wb_buffer_retain(wb_buffer *buffer);

/* Drops a reference. NULL is harmless. */
void wb_buffer_release(wb_buffer *buffer);

/* The number of buffers alive in the process, for leak checks. */
int64_t wb_buffer_count(void);

/* The machine's memory in bytes. */
int64_t wb_memory_installed(void);

/* The instruction sets that vectorised kernels are compiled for, slowest first. */
typedef enum wb_isa {
    WB_ISA_BASELINE,
    WB_ISA_AVX2,
    WB_ISA_AVX512,
    WB_ISA_COUNT,
} wb_isa;

/* Whether this build has kernels for `isa` and this processor can run them. */
bool wb_isa_available(wb_isa isa);

/* The instruction set in use: the best available, unless another was selected. */
wb_isa wb_isa_current(void);

/* Overrides the choice. No other call may be running. */
wb_status wb_isa_select(wb_isa isa, wb_call *call);

#define WB_MAX_THREADS 256

/* The threads that share a large call, the caller included. Unless resized, this is the smaller of
 * the process's CPU affinity and its CPU quota. */
int wb_pool_size(void);

/* While set, the calls of this thread run on it alone. For threads that someone else has already
 * given a core each. Gives the setting before. */
bool wb_pool_confine(bool is_confined);

/* Overrides the pool's size. No other call may be running. */
wb_status wb_pool_resize(int threads, wb_call *call);
