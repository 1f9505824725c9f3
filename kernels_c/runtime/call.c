#include "runtime/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static const double POLL_SECONDS = 0.05;

static _Thread_local bool muted;

double wb_clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

wb_status wb_call_fail(wb_call *call, wb_status status, const char *format, ...) {
    wb_status expected = WB_OK;
    if (__atomic_compare_exchange_n(&call->status, &expected, status, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(call->message, sizeof call->message, format, arguments);
        va_end(arguments);
    }
    return status;
}

void wb_call_mute_thread(void) {
    muted = true;
}

static void poll_if_due(wb_call *call) {
    double now = wb_clock_seconds();
    if (call->polled_at == 0) {
        call->polled_at = now;
    }
    if (now - call->polled_at < POLL_SECONDS) {
        return;
    }
    call->polled_at = now;
    int64_t done = __atomic_load_n(&call->done, __ATOMIC_RELAXED);
    int64_t total = __atomic_load_n(&call->total, __ATOMIC_RELAXED);
    if (call->poll(done, total)) {
        wb_call_fail(call, WB_CANCELLED, "cancelled");
    }
}

wb_status wb_call_check(wb_call *call) {
    if (call->poll && !muted && __atomic_load_n(&call->status, __ATOMIC_RELAXED) == WB_OK) {
        poll_if_due(call);
    }
    return __atomic_load_n(&call->status, __ATOMIC_RELAXED);
}
