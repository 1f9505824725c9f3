/* Containers, Binder's among them, show every core of the host but may use only a few. */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/memory.h"
#include "runtime/pool.h"

static int64_t visible_processors(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

/* Reads up to two numbers from a file, leaving alone those it does not find. */
static void read_numbers(const char *path, long *first, long *second) {
    FILE *file = fopen(path, "r");
    if (file) {
        int found = fscanf(file, "%ld %ld", first, second);
        (void)found;
        fclose(file);
    }
}

static int64_t quota_in_processors(void) {
    long quota = 0;
    long period = 0;
    long unused;
    read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused);
    read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
    read_numbers("/sys/fs/cgroup/cpu.max", &quota, &period);
    return quota > 0 && period > 0 ? wb_pieces(quota, period) : INT_MAX;
}

int wb_processor_count(void) {
    return (int)wb_max(1, wb_min(visible_processors(), quota_in_processors()));
}
