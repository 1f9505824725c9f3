#include "frame/members.h"
#include "runtime/random.h"
#include "wb_learning.h"
#include "wb_resampling.h"

/* Items in random order, stratum after stratum, and what each part is owed of those dealt. */
typedef struct dealer {
    int64_t *order;
    const double *shares;
    double *owed;
    int64_t part_count;
} dealer;

static wb_status start_dealing(dealer *deal, int64_t length, const wb_column *strata,
                               int64_t stratum_count, uint64_t seed, wb_scratch *scratch,
                               wb_call *call) {
    WB_REQUIRE(deal->part_count >= 1, call, "rows need at least one part to go to");
    WB_TAKE(deal->order, scratch, length, call);
    WB_TAKE_ZEROED(deal->owed, scratch, deal->part_count, call);
    wb_random_order(wb_random_key(seed, UINT64_MAX), length, deal->order);
    if (strata) {
        WB_REQUIRE(strata->length == length, call, "expected a stratum for each row");
        wb_members members;
        WB_TRY(wb_members_list(strata, stratum_count, deal->order, scratch, &members, call));
        deal->order = members.rows;
    }
    return WB_OK;
}

/* Each item goes to the part that is furthest behind its share, so any stretch of the order, and
 * with it any stratum, is shared out fairly. */
static int64_t furthest_behind(dealer *deal, double rows) {
    int64_t chosen = 0;
    for (int64_t part = 0; part < deal->part_count; part++) {
        deal->owed[part] += deal->shares[part] * rows;
        chosen = deal->owed[part] > deal->owed[chosen] ? part : chosen;
    }
    return chosen;
}

wb_status wb_rows_deal(int64_t length, const wb_column *strata, int64_t stratum_count,
                       const double *shares, int64_t part_count, bool seed_first_part,
                       uint64_t seed, wb_column *out, wb_call *call) {
    WB_TRY(wb_column_start(WB_INT, length, out, call));
    WB_SCRATCH(scratch);
    dealer deal = {.shares = shares, .part_count = part_count};
    WB_TRY(start_dealing(&deal, length, strata, stratum_count, seed, &scratch, call));
    const int64_t *stratum_of = strata ? strata->values->data : NULL;
    int64_t *parts = out->values->data;
    for (int64_t index = 0; index < length; index++) {
        int64_t row = deal.order[index];
        bool opens_stratum =
            index == 0 || (stratum_of && stratum_of[row] != stratum_of[deal.order[index - 1]]);
        int64_t chosen = furthest_behind(&deal, 1);
        parts[row] = seed_first_part && opens_stratum ? 0 : chosen;
        deal.owed[parts[row]] -= 1;
    }
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_groups_deal(const wb_column *sizes, const wb_column *strata, int64_t stratum_count,
                         const double *shares, int64_t part_count, uint64_t seed, wb_column *out,
                         wb_call *call) {
    int64_t length = sizes->length;
    WB_TRY(wb_codes_check(sizes, length, INT64_MAX, false, call));
    WB_TRY(wb_column_start(WB_INT, length, out, call));
    WB_SCRATCH(scratch);
    dealer deal = {.shares = shares, .part_count = part_count};
    WB_TRY(start_dealing(&deal, length, strata, stratum_count, seed, &scratch, call));
    bool *is_used;
    WB_TAKE_ZEROED(is_used, &scratch, part_count, call);
    const int64_t *size_of = sizes->values->data;
    int64_t *parts = out->values->data;
    int64_t unused = part_count;
    for (int64_t index = 0; index < length; index++) {
        int64_t group = deal.order[index];
        int64_t chosen = furthest_behind(&deal, (double)size_of[group]);
        while (length - index <= unused && is_used[chosen]) {
            chosen = (chosen + 1) % part_count;
        }
        unused -= !is_used[chosen];
        is_used[chosen] = true;
        parts[group] = chosen;
        deal.owed[chosen] -= (double)size_of[group];
    }
    wb_column_finish(out);
    return WB_OK;
}
