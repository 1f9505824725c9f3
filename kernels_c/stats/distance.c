#include <math.h>

#include "frame/tally.h"
#include "wb_stats.h"

wb_status wb_stats_distance(const wb_column *a, const wb_column *b, double *out, wb_call *call) {
    WB_REQUIRE(a->storage == b->storage && a->storage != WB_TEXT, call,
               "a distance needs numbers of one storage");
    WB_TALLY(first);
    WB_TALLY(second);
    WB_TRY(wb_tally_column(a, false, &first, call));
    WB_TRY(wb_tally_column(b, false, &second, call));
    double n = (double)(a->length - a->missing);
    double m = (double)(b->length - b->missing);
    double below_a = 0;
    double below_b = 0;
    double widest = 0;
    for (int64_t i = 0, j = 0; i < first.size && j < second.size;) {
        uint64_t key = first.keys[i] < second.keys[j] ? first.keys[i] : second.keys[j];
        below_a += first.keys[i] == key ? (double)first.counts[i++] : 0;
        below_b += second.keys[j] == key ? (double)second.counts[j++] : 0;
        widest = fmax(widest, fabs(below_a * m - below_b * n));
    }
    *out = n > 0 && m > 0 ? widest / (n * m) : NAN;
    return WB_OK;
}
