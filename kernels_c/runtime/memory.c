#include "runtime/memory.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64,
    HUGE_PAGE = 2 << 20,
};

/* Faulting in 4 KB pages takes longer than most kernels take to fill them. */
static void prefer_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    madvise(memory, size, MADV_HUGEPAGE);
#else
    (void)memory;
    (void)size;
#endif
}

static void *allocate(int64_t count, int64_t item_size, size_t header, wb_call *call) {
    int64_t size;
    void *memory = NULL;
    if (count >= 0 && !__builtin_mul_overflow(count, item_size, &size) && size < INT64_MAX / 2) {
        bool huge = size >= HUGE_PAGE;
        size_t total = (size_t)wb_max(size, 1) + header;
        if (posix_memalign(&memory, huge ? HUGE_PAGE : ALIGNMENT, total) == 0) {
            if (huge) {
                prefer_huge_pages(memory, total);
            }
            return memory;
        }
    }
    wb_call_fail(call, WB_NO_MEMORY, "cannot allocate %" PRId64 " items of %" PRId64 " bytes",
                 count, item_size);
    return NULL;
}

void *wb_memory_allocate(int64_t count, int64_t item_size, wb_call *call) {
    return allocate(count, item_size, 0, call);
}

int64_t wb_memory_installed(void) {
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

wb_status wb_memory_reserve(void **memory, int64_t *capacity, int64_t needed, int64_t item_size,
                            wb_call *call) {
    if (*memory && needed <= *capacity) {
        return WB_OK;
    }
    int64_t larger = wb_max(needed, 2 * *capacity);
    void *grown = wb_memory_allocate(larger, item_size, call);
    if (!grown) {
        return WB_NO_MEMORY;
    }
    if (*memory) {
        memcpy(grown, *memory, (size_t)(*capacity * item_size));
        free(*memory);
    }
    *memory = grown;
    *capacity = larger;
    return WB_OK;
}

static pthread_key_t thread_memory;

__attribute__((constructor)) static void create_thread_key(void) {
    pthread_key_create(&thread_memory, free);
}

void *wb_memory_of_thread(wb_call *call) {
    void *memory = pthread_getspecific(thread_memory);
    if (!memory) {
        memory = wb_memory_allocate(WB_THREAD_BYTES, 1, call);
        pthread_setspecific(thread_memory, memory);
    }
    return memory;
}

/* Each allocation starts with a pointer to the one before it. */
void *wb_scratch_take(wb_scratch *scratch, int64_t count, int64_t item_size, bool zeroed,
                      wb_call *call) {
    void **block = allocate(count, item_size, ALIGNMENT, call);
    if (!block) {
        return NULL;
    }
    *block = scratch->newest;
    scratch->newest = block;
    char *items = (char *)block + ALIGNMENT;
    return zeroed ? memset(items, 0, (size_t)(count * item_size)) : items;
}

void wb_scratch_release(wb_scratch *scratch) {
    while (scratch->newest) {
        void **block = scratch->newest;
        scratch->newest = *block;
        free(block);
    }
}
