/* A lazy pthread pool. The thread that starts a loop works on it too, and idle workers join any
 * loop that has pieces left, so a loop never waits for a worker to become free. */
#include "runtime/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

/* Waking a sleeper takes about as long as one layer of a training step, so threads spin this long
 * before they sleep. Spinning longer would fight other libraries' pools for the cores. */
static const double SPIN_SECONDS = 100e-6;

enum {
    WAIT_NANOSECONDS = 20 * 1000 * 1000,
    STACK_BYTES = 4 << 20,
};

typedef struct loop {
    wb_task task;
    void *context;
    wb_call *call;
    int64_t count;
    _Atomic int64_t next_index;
    _Atomic int helpers; /* Workers inside the loop now. */
    int seats;           /* Threads that may take part. */
    int joined;          /* Threads that have. */
    struct loop *next;
} loop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    pthread_cond_t left;
    loop *loops;
    int workers;
    _Atomic uint64_t generation; /* Counts the loops ever posted. */
    _Atomic int size;
} pool = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .posted = PTHREAD_COND_INITIALIZER,
    .left = PTHREAD_COND_INITIALIZER,
};

static _Thread_local bool confined;

bool wb_pool_confine(bool is_confined) {
    bool was_confined = confined;
    confined = is_confined;
    return was_confined;
}

int wb_pool_size(void) {
    if (confined) {
        return 1;
    }
    if (pool.size == 0) {
        int processors = wb_processor_count();
        pool.size = processors < WB_MAX_THREADS ? processors : WB_MAX_THREADS;
    }
    return pool.size;
}

wb_status wb_pool_resize(int threads, wb_call *call) {
    WB_REQUIRE(threads >= 1 && threads <= WB_MAX_THREADS, call,
               "the thread count must be from 1 to %d, not %d", WB_MAX_THREADS, threads);
    pool.size = threads;
    return WB_OK;
}

static bool keep_spinning(double since) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
    return wb_clock_seconds() - since < SPIN_SECONDS;
}

static void work_on(loop *current, int worker) {
    wb_call *call = current->call;
    int64_t index;
    while ((index = current->next_index++) < current->count) {
        if (wb_call_check(call) != WB_OK ||
            current->task(current->context, index, worker, call) != WB_OK) {
            current->next_index = current->count;
            return;
        }
        __atomic_add_fetch(&call->done, 1, __ATOMIC_RELAXED);
    }
}

static loop *find_open_loop(void) {
    loop *open = pool.loops;
    while (open && (open->next_index >= open->count || open->joined == open->seats)) {
        open = open->next;
    }
    return open;
}

/* Called with the lock held, and returns with it held. */
static void await_new_loop(void) {
    uint64_t seen = pool.generation;
    pthread_mutex_unlock(&pool.lock);
    double since = wb_clock_seconds();
    while (pool.generation == seen && keep_spinning(since)) {
    }
    pthread_mutex_lock(&pool.lock);
    while (pool.generation == seen) {
        pthread_cond_wait(&pool.posted, &pool.lock);
    }
}

static void *worker_main(void *unused) {
    wb_call_mute_thread();
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        loop *open = find_open_loop();
        if (!open) {
            await_new_loop();
            continue;
        }
        int worker = open->joined++;
        open->helpers++;
        pthread_mutex_unlock(&pool.lock);
        work_on(open, worker);
        pthread_mutex_lock(&pool.lock);
        /* The loop lives on its starter's stack, and may be gone right after this. */
        open->helpers--;
        pthread_cond_broadcast(&pool.left);
    }
    return unused;
}

/* Only the forking thread exists in the child, so the pool starts again from nothing. */
static void reset_after_fork(void) {
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.posted, NULL);
    pthread_cond_init(&pool.left, NULL);
    pool.loops = NULL;
    pool.workers = 0;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, reset_after_fork);
}

/* Workers block every signal, so that Ctrl-C reaches a thread that can act on it. If the system
 * refuses a thread, loops are only slower. */
static void start_workers(int wanted) {
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    while (pool.workers < wanted && pthread_create(&thread, &attributes, worker_main, NULL) == 0) {
        pool.workers++;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void post(loop *current) {
    pthread_mutex_lock(&pool.lock);
    if (pool.workers < current->seats - 1) {
        start_workers(current->seats - 1);
    }
    current->next = pool.loops;
    pool.loops = current;
    pthread_cond_broadcast(&pool.posted);
    pool.generation++;
    pthread_mutex_unlock(&pool.lock);
}

static void withdraw(loop *current) {
    pthread_mutex_lock(&pool.lock);
    loop **link = &pool.loops;
    while (*link && *link != current) {
        link = &(*link)->next;
    }
    if (*link) {
        *link = current->next;
    }
    pthread_mutex_unlock(&pool.lock);
}

/* Keeps polling while it waits, since a helper's last piece may be a long one. */
static void await_helpers(loop *current) {
    double since = wb_clock_seconds();
    while (current->helpers > 0 && keep_spinning(since)) {
    }
    while (current->helpers > 0) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += WAIT_NANOSECONDS;
        deadline.tv_sec += deadline.tv_nsec / 1000000000;
        deadline.tv_nsec %= 1000000000;
        pthread_mutex_lock(&pool.lock);
        if (current->helpers > 0) {
            pthread_cond_timedwait(&pool.left, &pool.lock, &deadline);
        }
        pthread_mutex_unlock(&pool.lock);
        wb_call_check(current->call);
    }
}

wb_status wb_pool_run(int64_t count, wb_task task, void *context, wb_call *call) {
    int threads = wb_pool_size();
    loop current = {
        .task = task,
        .context = context,
        .call = call,
        .count = count,
        .seats = count < threads ? (int)count : threads,
        .joined = 1,
    };
    __atomic_add_fetch(&call->total, count, __ATOMIC_RELAXED);
    if (current.seats <= 1) {
        work_on(&current, 0);
    } else {
        post(&current);
        work_on(&current, 0);
        withdraw(&current);
        await_helpers(&current);
    }
    return __atomic_load_n(&call->status, __ATOMIC_RELAXED);
}
