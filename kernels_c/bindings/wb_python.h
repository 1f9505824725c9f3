/* The only C that knows about Python. */
#pragma once

#include "wb_runtime.h"

/* Borrows memory that belongs to the Python object whose `id` is `owner`, and keeps that object
 * alive for as long as the buffer is. Call it without the GIL, as cffi does. */
wb_status wb_python_borrow(void *data, int64_t size, uintptr_t owner, wb_buffer **out,
                           wb_call *call);
