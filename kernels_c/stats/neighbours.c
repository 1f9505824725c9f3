#include "stats/neighbours.h"

#include <math.h>

#include "wb_stats.h"

typedef struct search {
    const wb_point *center;
    int wanted;
    double nearest[WB_MAX_NEIGHBOURS]; /* Ascending. */
    const wb_point **candidates;
    int64_t candidate_count;
} search;

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double reach(const search *state) {
    return state->nearest[state->wanted - 1];
}

/* Each slot takes the new distance, keeps its own or takes its neighbour's, with no branch. */
static inline void admit(search *state, double distance, int64_t rows) {
    for (int64_t copy = 0; copy < wb_min(rows, state->wanted); copy++) {
        double carried = distance;
        for (int slot = 0; slot < state->wanted; slot++) {
            double held = state->nearest[slot];
            state->nearest[slot] = held < carried ? held : carried;
            carried = larger(held, carried);
        }
    }
}

static inline void consider(search *state, const wb_point *point) {
    double distance = larger(fabs(point->x - state->center->x), fabs(point->y - state->center->y));
    state->candidates[state->candidate_count] = point;
    state->candidate_count += distance <= reach(state);
    admit(state, distance, point->rows);
}

/* Goes outwards in y from between `below` and `above`, both ways in turn, while points can be near.
 */
static inline void scan(search *state, const wb_point *points, int64_t first, int64_t below,
                        int64_t above, int64_t end) {
    double y = state->center->y;
    for (bool moved = true; moved;) {
        moved = false;
        if (below >= first && y - points[below].y <= reach(state)) {
            consider(state, &points[below--]);
            moved = true;
        }
        if (above < end && points[above].y - y <= reach(state)) {
            consider(state, &points[above++]);
            moved = true;
        }
    }
}

static inline void scan_other_strip(search *state, const wb_plane *plane, int64_t strip) {
    int64_t first = plane->strip_starts[strip];
    int64_t end = plane->strip_starts[strip + 1];
    int64_t place = first;
    for (int64_t count = end - first; count > 1; count -= count / 2) {
        place += plane->points[place + count / 2].y <= state->center->y ? count / 2 : 0;
    }
    scan(state, plane->points, first, place, place + 1, end);
}

wb_neighbourhood wb_plane_search(const wb_plane *plane, int64_t strip, int64_t index, int wanted,
                                 const wb_point **candidates) {
    const wb_point *center = &plane->points[index];
    search state;
    state.center = center;
    state.wanted = wanted;
    state.candidates = candidates;
    state.candidate_count = 0;
    for (int slot = 0; slot < wanted; slot++) {
        state.nearest[slot] = WB_FAR;
    }
    admit(&state, 0, center->rows - 1);
    scan(&state, plane->points, plane->strip_starts[strip], index - 1, index + 1,
         plane->strip_starts[strip + 1]);
    for (int64_t left = strip - 1;
         left >= 0 && center->x - plane->strip_highs[left] <= reach(&state); left--) {
        scan_other_strip(&state, plane, left);
    }
    for (int64_t right = strip + 1;
         right < plane->strip_count && plane->strip_lows[right] - center->x <= reach(&state);
         right++) {
        scan_other_strip(&state, plane, right);
    }

    wb_neighbourhood found = {.rows = center->rows - 1};
    for (int slot = 0; slot < wanted && state.nearest[slot] < WB_FAR; slot++) {
        found.radius = state.nearest[slot];
    }
    found.x_on_edge = found.y_on_edge = found.radius == 0;
    for (int64_t candidate = 0; candidate < state.candidate_count; candidate++) {
        const wb_point *point = candidates[candidate];
        double across = fabs(point->x - center->x);
        double up = fabs(point->y - center->y);
        bool inside = larger(across, up) <= found.radius;
        found.rows += inside * point->rows;
        found.x_on_edge |= inside & (across == found.radius);
        found.y_on_edge |= inside & (up == found.radius);
    }
    return found;
}
