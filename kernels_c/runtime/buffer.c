#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/memory.h"

static _Atomic int64_t live_buffers;

wb_status wb_buffer_borrow(void *data, int64_t size, void (*release)(void *owner), void *owner,
                           wb_buffer **out, wb_call *call) {
    wb_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        return wb_call_fail(call, WB_NO_MEMORY, "cannot allocate a buffer");
    }
    *buffer = (wb_buffer){data, size, 1, release, owner};
    live_buffers++;
    *out = buffer;
    return WB_OK;
}

wb_status wb_buffer_allocate(int64_t count, int64_t item_size, wb_buffer **out, wb_call *call) {
    void *data = wb_memory_allocate(count, item_size, call);
    if (!data) {
        return WB_NO_MEMORY;
    }
    wb_status status = wb_buffer_borrow(data, count * item_size, free, data, out, call);
    if (status != WB_OK) {
        free(data);
    }
    return status;
}

wb_buffer *wb_buffer_retain(wb_buffer *buffer) {
    if (buffer) {
        __atomic_add_fetch(&buffer->references, 1, __ATOMIC_RELAXED);
    }
    return buffer;
}

void wb_buffer_release(wb_buffer *buffer) {
    if (!buffer || __atomic_sub_fetch(&buffer->references, 1, __ATOMIC_ACQ_REL) > 0) {
        return;
    }
    if (buffer->release) {
        buffer->release(buffer->owner);
    }
    free(buffer);
    live_buffers--;
}

int64_t wb_buffer_count(void) {
    return live_buffers;
}
