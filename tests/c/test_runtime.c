#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "runtime/pool.h"

static void count_release(void *counter) {
    ++*(int *)counter;
}

static void borrowed_memory_is_released_once(void) {
    int releases = 0;
    wb_buffer *buffer;
    SUCCEEDS(wb_buffer_borrow, &releases, sizeof releases, count_release, &releases, &buffer);
    wb_buffer_release(wb_buffer_retain(buffer));
    CHECK(releases == 0);
    wb_buffer_release(buffer);
    CHECK(releases == 1);
}

static void sizes_that_overflow_are_refused(void) {
    wb_buffer *buffer = NULL;
    FAILS(WB_NO_MEMORY, "cannot allocate 9223372036854775807 items of 8 bytes", wb_buffer_allocate,
          INT64_MAX, 8, &buffer);
    FAILS(WB_NO_MEMORY, "cannot allocate -1 items of 8 bytes", wb_buffer_allocate, -1, 8, &buffer);
    CHECK(!buffer);
}

typedef struct census {
    _Atomic int64_t total;
    _Atomic bool busy[WB_MAX_THREADS];
} census;

static wb_status add_index(void *context, int64_t index, int worker, wb_call *call) {
    census *counts = context;
    CHECK(worker < wb_pool_size() && !atomic_exchange(&counts->busy[worker], true));
    counts->total += index;
    counts->busy[worker] = false;
    return WB_OK;
}

static wb_status run_inner_loop(void *context, int64_t index, int worker, wb_call *call) {
    census counts = {0};
    WB_TRY(wb_pool_run(index, add_index, &counts, call));
    CHECK(counts.total == index * (index - 1) / 2);
    return WB_OK;
}

static void *run_nested_loops(void *unused) {
    SUCCEEDS(wb_pool_run, 200, run_inner_loop, NULL);
    return unused;
}

static void loops_nest_and_run_from_several_threads(void) {
    pthread_t threads[3];
    for (int index = 0; index < COUNT(threads); index++) {
        CHECK(pthread_create(&threads[index], NULL, run_nested_loops, NULL) == 0);
    }
    for (int index = 0; index < COUNT(threads); index++) {
        pthread_join(threads[index], NULL);
    }
}

static wb_status fail_at_seven(void *context, int64_t index, int worker, wb_call *call) {
    return index == 7 ? wb_call_fail(call, WB_INDEX, "piece %d failed", (int)index) : WB_OK;
}

static bool give_up(int64_t done, int64_t total) {
    CHECK(done > 0 && done < total);
    return true;
}

static void a_failure_or_a_poll_ends_an_endless_loop(void) {
    FAILS(WB_INDEX, "piece 7 failed", wb_pool_run, INT64_MAX / 2, fail_at_seven, NULL);
    wb_call call = {.poll = give_up};
    CHECK(wb_pool_run(INT64_MAX / 2, add_index, &(census){0}, &call) == WB_CANCELLED);
}

/* Finishes only if the pieces really run side by side. */
static wb_status meet(void *context, int64_t index, int worker, wb_call *call) {
    _Atomic int *arrived = context;
    for (++*arrived; *arrived < wb_pool_size();) {
        usleep(100);
    }
    return WB_OK;
}

static void every_thread_takes_part(void) {
    SUCCEEDS(wb_pool_run, wb_pool_size(), meet, &(_Atomic int){0});
}

static void a_forked_child_gets_threads_of_its_own(void) {
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        every_thread_takes_part();
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

void run_tests(void) {
    borrowed_memory_is_released_once();
    sizes_that_overflow_are_refused();
    loops_nest_and_run_from_several_threads();
    a_failure_or_a_poll_ends_an_endless_loop();
    every_thread_takes_part();
    /* QEMU's user mode can abort when the child of a threaded process starts a thread. */
    if (!WB_UNDER_QEMU) {
        a_forked_child_gets_threads_of_its_own();
    }
}
