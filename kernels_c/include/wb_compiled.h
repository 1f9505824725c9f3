/* Running code that was generated and compiled at run time. */
#pragma once

#include "wb_host.h"
#include "wb_tensor.h"

/* What a failed check says. */
typedef struct wb_site {
    bool is_index; /* If so, `subject` is what was indexed. Otherwise it is the message. */
    const char *subject;
    const char *place;
} wb_site;

typedef struct wb_routine {
    bool (*entry)(wb_host *host);
    const wb_site *sites;
    const int64_t *functions; /* Codes from `wb_function_find`. */
    int function_count;
    /* Runs on the calling thread. Giving false cancels the call. */
    bool (*print)(void *listener, int site, const wb_word *words);
    void *listener;
} wb_routine;

/* Where in an instruction a field lies, row-major. */
typedef struct wb_binding {
    int field;
    int input;      /* Zero stands for the output. */
    int64_t offset; /* In bytes. */
} wb_binding;

/* A routine and its fields. The caller vouches that they are those for which it was generated.
 *
 * The "compiled" kernel of instructions takes the address of one, and completes its fields by the
 * bindings. */
typedef struct wb_launch {
    const wb_routine *routine;
    const wb_field *fields;
    int field_count;
    const wb_binding *bindings;
    int binding_count;
} wb_launch;

/* Runs a launch that has no bindings. After a failure, its fields may be partly written. */
wb_status wb_launch_run(const wb_launch *launch, wb_call *call);
