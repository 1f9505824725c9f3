#include <Python.h>

#include "wb_python.h"

static void release_owner(void *owner) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DecRef(owner);
        PyGILState_Release(state);
    }
}

wb_status wb_python_borrow(void *data, int64_t size, uintptr_t owner, wb_buffer **out,
                           wb_call *call) {
    wb_status status = wb_buffer_borrow(data, size, release_owner, (void *)owner, out, call);
    if (status == WB_OK) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_IncRef((PyObject *)owner);
        PyGILState_Release(state);
    }
    return status;
}
