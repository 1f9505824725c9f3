#include "frame/orderings.h"

#include "frame/column.h"
#include "runtime/simd.h"

/* The compiler vectorises the inner loop, for which its counter has to be as wide as a value. */
#define MARK(left, OPERATOR, right)                                                                \
    for (int64_t word = 0; word < wb_bitmap_words(count); word++, left += 64, right += 64) {       \
        uint64_t rows = (uint64_t)wb_min(64, count - 64 * word);                                   \
        uint64_t bits = 0;                                                                         \
        for (uint64_t row = 0; row < rows; row++) {                                                \
            bits |= (uint64_t)(left[row] OPERATOR right[row]) << row;                              \
        }                                                                                          \
        words[word] = (bits ^ flip) & wb_bitmap_span(count, word);                                 \
    }

/* A comparison that includes equality is the opposite of one that does not. */
#define DEFINE_LOOP(name, Number)                                                                  \
    static void name(const Number *left, const Number *right, int64_t count, int orderings,        \
                     uint64_t *words) {                                                            \
        uint64_t flip = orderings & WB_EQUAL ? ~(uint64_t)0 : 0;                                   \
        int strict = (flip ? ~orderings : orderings) & (WB_LESS | WB_GREATER);                     \
        if (strict == WB_LESS) {                                                                   \
            MARK(left, <, right)                                                                   \
        } else if (strict == WB_GREATER) {                                                         \
            MARK(left, >, right)                                                                   \
        } else {                                                                                   \
            MARK(left, !=, right)                                                                  \
        }                                                                                          \
    }

DEFINE_LOOP(compare_floats, double)
DEFINE_LOOP(compare_integers, int64_t)

const wb_ordering_loops WB_VARIANT(wb_orderings) = {compare_floats, compare_integers};
