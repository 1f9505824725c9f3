#include "runtime/dispatch.h"

#include "runtime/call.h"

static wb_isa current;

bool wb_isa_available(wb_isa isa) {
#ifdef WB_HAVE_X86_VARIANTS
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    if (isa == WB_ISA_AVX2) {
        return avx2;
    }
    if (isa == WB_ISA_AVX512) {
#ifdef WB_EMULATE_AVX512
        return avx2;
#else
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    }
#endif
    return isa == WB_ISA_BASELINE;
}

__attribute__((constructor)) static void choose_best(void) {
    for (wb_isa isa = WB_ISA_BASELINE; isa < WB_ISA_COUNT; isa++) {
        if (wb_isa_available(isa)) {
            current = isa;
        }
    }
}

wb_isa wb_isa_current(void) {
    return current;
}

wb_status wb_isa_select(wb_isa isa, wb_call *call) {
    WB_REQUIRE(wb_isa_available(isa), call, "instruction set %d is not available", (int)isa);
    current = isa;
    return WB_OK;
}
