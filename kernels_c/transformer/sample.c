/* Drawing the next token. */
#include <math.h>

#include "runtime/memory.h"
#include "runtime/random.h"
#include "transformer/loops.h"
#include "wb_transformer.h"

typedef struct candidate {
    float logit;
    float weight;
    int64_t token;
} candidate;

static bool precedes(candidate a, candidate b) {
    return a.logit > b.logit || (a.logit == b.logit && a.token < b.token);
}

static void sift_down(candidate *heap, int64_t count, int64_t place) {
    candidate moving = heap[place];
    for (int64_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], moving)) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = moving;
}

/* Moves the likeliest candidates to the end, until there are `most` or they weigh `enough`, and
 * gives their number. This is a heapsort cut short, since few of a vocabulary are ever wanted. */
static int64_t take_likeliest(candidate *heap, int64_t count, int64_t most, double enough) {
    for (int64_t place = count / 2; place-- > 0;) {
        sift_down(heap, count, place);
    }
    int64_t taken = 0;
    double weight = 0;
    do {
        candidate best = heap[0];
        int64_t left = count - ++taken;
        heap[0] = heap[left];
        sift_down(heap, left, 0);
        heap[left] = best;
        weight += best.weight;
    } while (taken < wb_min(most, count) && weight < enough);
    return taken;
}

static double total_weight(const candidate *candidates, int64_t count) {
    double total = 0;
    for (int64_t index = 0; index < count; index++) {
        total += candidates[index].weight;
    }
    return total;
}

/* A candidate that weighs nothing is never drawn, however the sums round. */
static int64_t draw(const candidate *candidates, int64_t count, double uniform) {
    double left = uniform * total_weight(candidates, count);
    int64_t token = candidates[0].token;
    for (int64_t index = 0; index < count && left >= 0; index++) {
        token = candidates[index].weight > 0 ? candidates[index].token : token;
        left -= candidates[index].weight;
    }
    return token;
}

static wb_status weigh(const float *logits, int64_t count, float peak, double temperature,
                       wb_scratch *scratch, candidate **out, wb_call *call) {
    float *weights;
    WB_TAKE(weights, scratch, count, call);
    WB_TAKE(*out, scratch, count, call);
    for (int64_t token = 0; token < count; token++) {
        weights[token] = (float)((logits[token] - peak) / temperature);
    }
    wb_exponential()(count, weights, (const void *[]){weights});
    for (int64_t token = 0; token < count; token++) {
        (*out)[token] = (candidate){logits[token], weights[token], token};
    }
    return WB_OK;
}

wb_status wb_logits_sample(const float *logits, int64_t count, const wb_sampling *sampling,
                           int64_t step, int64_t *out, wb_call *call) {
    WB_REQUIRE(count >= 1 && isfinite(sampling->temperature) && sampling->temperature >= 0 &&
                   sampling->top_k >= 1 && sampling->top_p > 0 && sampling->top_p <= 1,
               call, "sampling needs logits, and settings that are in range");
    const wb_row_loops *loops = WB_DISPATCH(wb_rows);
    float peak = loops->peak(logits, count, -INFINITY);
    WB_REQUIRE(isfinite(peak) && !isnan(loops->sum(logits, count)), call,
               "the logits are NaN or infinite, so the model's weights are damaged");
    if (sampling->temperature == 0) {
        int64_t token = 0;
        while (token < count - 1 && logits[token] != peak) {
            token++;
        }
        *out = token;
        return WB_OK;
    }
    WB_SCRATCH(scratch);
    candidate *candidates;
    WB_TRY(weigh(logits, count, peak, sampling->temperature, &scratch, &candidates, call));
    if (sampling->top_k < count) {
        int64_t kept = take_likeliest(candidates, count, sampling->top_k, INFINITY);
        candidates += count - kept;
        count = kept;
    }
    if (sampling->top_p < 1) {
        double enough = sampling->top_p * total_weight(candidates, count);
        int64_t kept = take_likeliest(candidates, count, count, enough);
        candidates += count - kept;
        count = kept;
    }
    uint64_t key = wb_random_key(sampling->seed, 0);
    *out = draw(candidates, count, wb_random_uniform(key, (uint64_t)step));
    return WB_OK;
}
