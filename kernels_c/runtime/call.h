/* Reporting failure and polling for cancellation. */
#pragma once

#include "wb_runtime.h"

/* Records a failure unless the call already has one, and returns `status`. Safe on any thread. */
wb_status wb_call_fail(wb_call *call, wb_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The call's status, after giving the caller's `poll` its turn if one is due. The pool does this
 * between tasks; a long loop inside one task does it too. */
wb_status wb_call_check(wb_call *call);

/* Marks this thread as one of the pool's, on which `poll` must not run. */
void wb_call_mute_thread(void);

/* Seconds on a monotonic clock. */
double wb_clock_seconds(void);

/* Returns from the enclosing function if `expression` fails. */
#define WB_TRY(expression)                                                                         \
    do {                                                                                           \
        wb_status tried = (expression);                                                            \
        if (tried != WB_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Returns WB_INVALID from the enclosing function, with a message, unless `condition` holds. */
#define WB_REQUIRE(condition, call, ...)                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            wb_call_fail(call, WB_INVALID, __VA_ARGS__);                                           \
            return WB_INVALID;                                                                     \
        }                                                                                          \
    } while (0)
