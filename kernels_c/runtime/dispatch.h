/* Choosing among the builds of a vectorised kernel.
 *
 * Each `*.simd.c` file is compiled once per instruction set, and exports one table of functions
 * under the name WB_VARIANT gives it. Callers pick a table with WB_DISPATCH. */
#pragma once

#include "wb_runtime.h"

#ifdef WB_HAVE_X86_VARIANTS
#define WB_DECLARE_VARIANTS(type, name)                                                            \
    extern const type name##_baseline, name##_avx2, name##_avx512
#define WB_DISPATCH(name)                                                                          \
    (wb_isa_current() == WB_ISA_AVX512 ? &name##_avx512                                            \
     : wb_isa_current() == WB_ISA_AVX2 ? &name##_avx2                                              \
                                       : &name##_baseline)
#else
#define WB_DECLARE_VARIANTS(type, name) extern const type name##_baseline
#define WB_DISPATCH(name) (&name##_baseline)
#endif
