#include "compiled/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE = 1 << 14
};

int64_t wb_field_size(const wb_field *field) {
    int64_t size = 1;
    for (int axis = 0; axis < field->rank; axis++) {
        size *= field->shape[axis];
    }
    return size;
}

void wb_field_lay_out(wb_field *field, void **starts, char *data) {
    int64_t stride = field->components;
    for (int axis = field->rank - 1; axis >= 0; axis--) {
        field->strides[axis] = stride;
        stride *= field->shape[axis];
    }
    for (int component = 0; component < field->components; component++) {
        starts[component] = data + component * field->item_size;
    }
    field->starts = starts;
}

static bool host_poll(wb_host *host) {
    host->patience = PATIENCE;
    return wb_call_check(((wb_runner *)host)->call) == WB_OK;
}

static bool host_fail(wb_host *host, int site, int64_t value, int64_t limit) {
    wb_runner *runner = (wb_runner *)host;
    const wb_site *found = &runner->launch->routine->sites[site];
    if (found->is_index) {
        wb_call_fail(runner->call, WB_INDEX,
                     "index %" PRId64 " is outside %s, whose length is %" PRId64 "\n%s", value,
                     found->subject, limit, found->place);
    } else {
        wb_call_fail(runner->call, WB_INVALID, "%s\n%s", found->subject, found->place);
    }
    return false;
}

static bool host_print(wb_host *host, int site, const wb_word *words) {
    wb_runner *runner = (wb_runner *)host;
    const wb_routine *routine = runner->launch->routine;
    if (!routine->print(routine->listener, site, words)) {
        wb_call_fail(runner->call, WB_CANCELLED, "cancelled");
    }
    return host_poll(host);
}

static void *host_reserve(wb_host *host, int field, int64_t count, int64_t item_size) {
    wb_runner *runner = (wb_runner *)host;
    wb_reserve *reserve = &runner->reserves[field];
    int64_t size;
    count = wb_max(count, 1);
    if (__builtin_mul_overflow(count, item_size, &size) || size > reserve->size) {
        free(reserve->memory);
        reserve->memory = wb_memory_allocate(count, item_size, runner->call);
        reserve->size = reserve->memory ? size : 0;
    }
    return reserve->memory;
}

static bool host_allocate(wb_host *host, int number, const int64_t *shape, const wb_field *source) {
    wb_runner *runner = (wb_runner *)host;
    wb_field *field = &runner->fields[number];
    int64_t element = field->components * field->item_size;
    /* An empty axis must not hide the overflow of the others' strides. */
    int64_t extent = element;
    for (int axis = 0; axis < field->rank; axis++) {
        field->shape[axis] = shape[axis];
        if (shape[axis] < 0 || __builtin_mul_overflow(extent, wb_max(shape[axis], 1), &extent) ||
            extent > INT64_MAX / 2) {
            wb_call_fail(runner->call, shape[axis] < 0 ? WB_INVALID : WB_NO_MEMORY,
                         "a field cannot have an axis of length %" PRId64, shape[axis]);
            return false;
        }
    }
    int64_t table = wb_whole_lines(field->components * (int64_t)sizeof(void *));
    int64_t bytes = wb_field_size(field) * element;
    char *memory = host_reserve(host, number, table + wb_max(bytes, element), 1);
    if (!memory) {
        return false;
    }
    wb_field_lay_out(field, (void **)memory, memory + table);
    if (source) {
        memcpy(memory + table, source->starts[0], (size_t)bytes);
    } else {
        memset(memory + table, 0, (size_t)bytes);
    }
    return true;
}

wb_status wb_runner_start(wb_runner *runner, const wb_launch *launch, const wb_field *fields,
                          const wb_loop *functions, wb_call *call) {
    size_t count = (size_t)launch->field_count;
    runner->launch = launch;
    runner->call = call;
    runner->fields = calloc(count + 1, sizeof *runner->fields);
    runner->reserves = calloc(count + 1, sizeof *runner->reserves);
    if (!runner->fields || !runner->reserves) {
        return wb_call_fail(call, WB_NO_MEMORY, "out of memory");
    }
    memcpy(runner->fields, fields, count * sizeof *fields);
    runner->host = (wb_host){
        .fields = runner->fields,
        .functions = functions,
        .patience = PATIENCE,
        .poll = host_poll,
        .fail = host_fail,
        .print = host_print,
        .reserve = host_reserve,
        .allocate = host_allocate,
        .distribute = wb_host_distribute,
    };
    return WB_OK;
}

void wb_runner_release(wb_runner *runner) {
    for (int index = 0; runner->reserves && index <= runner->launch->field_count; index++) {
        free(runner->reserves[index].memory);
    }
    free(runner->reserves);
    free(runner->fields);
    *runner = (wb_runner){0};
}
