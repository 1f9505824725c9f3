/* Every sum that a pair needs is a dot product. With each variable centred and its gaps set to
 * zero, the cross term is values . values; and a variable's count, sum and sum of squares over the
 * pair's complete rows are its mask, values and squares . the other's mask. */
#include "stats/pearson.h"

#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "stats/products.h"
#include "wb_summaries.h"

enum {
    GROUP_SIZE = 64, /* Variables whose blocks share the second-level cache. */
    LINE_ROWS = 256,
    /* The extra cache line keeps the lines from falling into the same cache sets. */
    LINE_STRIDE = LINE_ROWS + WB_LINE_UNIT,
    SEGMENT_ROWS = 32 * LINE_ROWS,
    MAX_SEGMENTS = 32,
    GLANCE_ROWS = 1 << 14,
};

/* A pair whose complete rows hold less of a variable's sum of squares than this lies far from that
 * variable's centre, and subtracting the pair's own mean would cancel too many digits. */
static const double LEAST_VARIANCE_SHARE = 1e-3;

/* Marks such a pair until it is computed again around its own centre. */
static const double UNSETTLED = 2;

typedef struct centering {
    double scale;
    double shift;
    bool has_gaps;
    bool constant;
} centering;

typedef struct matrix_job {
    const wb_variables *variables;
    const wb_product_loops *loops;
    centering *centerings;
    double least_share;
    bool glance; /* Whether a variable whose first rows vary, and are finite, is judged by them. */
    double *out;
    wb_comoments *pairs; /* If not NULL, it gets what each entry was made from. */
} matrix_job;

/* A group's block is its variables' values, then their squares, then masks. Mask 0 is all ones and
 * serves every variable that has no gaps. */
typedef struct group {
    int64_t first;
    int64_t size;
    int64_t mask_count;
    int64_t mask_of[GROUP_SIZE];
} group;

static int64_t line_count(const group *members) {
    return 2 * members->size + members->mask_count;
}

/* One tile of the matrix. Each segment of rows has its own sums: the cross terms, then for each
 * side a table of all its lines against the other side's masks. */
typedef struct tile_job {
    const matrix_job *matrix;
    group sides[2];
    bool diagonal;
    int64_t table_starts[2];
    int64_t sum_count;
    int64_t segment_rows;
    double *sums;
} tile_job;

static wb_status survey_variable(void *context, int64_t index, int worker, wb_call *call) {
    const matrix_job *job = context;
    const wb_variables *variables = job->variables;
    wb_survey found = {0, 0, INFINITY, -INFINITY};
    int64_t seen = 0;
    while (seen < variables->length) {
        int64_t count = wb_min(WB_BLOCK_ROWS, variables->length - seen);
        double block[WB_BLOCK_ROWS];
        job->loops->survey(variables->load(variables->context, index, seen, count, block), count,
                           &found);
        seen += count;
        if (job->glance && seen >= GLANCE_ROWS && found.count == (double)seen &&
            found.low < found.high) {
            break;
        }
    }
    centering *out = &job->centerings[index];
    *out = (centering){1, 0, found.count < (double)seen, !(found.low < found.high)};
    if (found.count > 0) {
        double mean =
            isfinite(found.sum) ? found.sum / found.count : found.low / 2 + found.high / 2;
        out->scale = wb_unit_scale(found.low, found.high);
        out->shift = fmin(fmax(mean, found.low), found.high) * out->scale;
    }
    return WB_OK;
}

static group make_group(const matrix_job *job, int64_t index) {
    group members = {.first = index * GROUP_SIZE, .mask_count = 1};
    members.size = wb_min(GROUP_SIZE, job->variables->count - members.first);
    for (int64_t member = 0; member < members.size; member++) {
        bool has_gaps = job->centerings[members.first + member].has_gaps;
        members.mask_of[member] = has_gaps ? members.mask_count++ : 0;
    }
    return members;
}

static void load_group(const matrix_job *job, const group *members, int64_t start, int64_t count,
                       double *lines) {
    double *masks = lines + 2 * members->size * LINE_STRIDE;
    for (int64_t row = 0; row < count; row++) {
        masks[row] = 1;
    }
    for (int64_t member = 0; member < members->size; member++) {
        int64_t variable = members->first + member;
        centering how = job->centerings[variable];
        double block[LINE_ROWS];
        const double *raw =
            job->variables->load(job->variables->context, variable, start, count, block);
        double *restrict values = lines + member * LINE_STRIDE;
        double *restrict squares = values + members->size * LINE_STRIDE;
        double *restrict mask = masks + members->mask_of[member] * LINE_STRIDE;
        job->loops->center(raw, count, how.scale, how.shift, how.has_gaps, values, squares);
        for (int64_t row = 0; how.has_gaps && row < count; row++) {
            mask[row] = raw[row] - raw[row] == 0 ? 1 : 0;
        }
    }
    for (int64_t line = 0; count % WB_LINE_UNIT && line < line_count(members); line++) {
        memset(lines + line * LINE_STRIDE + count, 0, WB_LINE_UNIT * sizeof *lines);
    }
}

static wb_status sum_segment(void *context, int64_t index, int worker, wb_call *call) {
    const tile_job *tile = context;
    const matrix_job *job = tile->matrix;
    int side_count = tile->diagonal ? 1 : 2;
    WB_SCRATCH(scratch);
    double *lines[2];
    WB_TAKE(lines[0], &scratch, line_count(&tile->sides[0]) * LINE_STRIDE, call);
    lines[1] = lines[0];
    if (!tile->diagonal) {
        WB_TAKE(lines[1], &scratch, line_count(&tile->sides[1]) * LINE_STRIDE, call);
    }
    double *sums = tile->sums + index * tile->sum_count;
    int64_t end = wb_min(job->variables->length, (index + 1) * tile->segment_rows);
    for (int64_t start = index * tile->segment_rows; start < end; start += LINE_ROWS) {
        WB_TRY(wb_call_check(call));
        int64_t count = wb_min(LINE_ROWS, end - start);
        int64_t padded = wb_pieces(count, WB_LINE_UNIT) * WB_LINE_UNIT;
        for (int side = 0; side < side_count; side++) {
            load_group(job, &tile->sides[side], start, count, lines[side]);
        }
        job->loops->add_dots((wb_lines){lines[0], tile->sides[0].size, LINE_STRIDE},
                             (wb_lines){lines[1], tile->sides[1].size, LINE_STRIDE}, padded,
                             tile->diagonal, sums, tile->sides[1].size);
        for (int side = 0; side < side_count; side++) {
            const group *other = &tile->sides[1 - side];
            wb_lines all = {lines[side], line_count(&tile->sides[side]), LINE_STRIDE};
            wb_lines masks = {lines[1 - side] + 2 * other->size * LINE_STRIDE, other->mask_count,
                              LINE_STRIDE};
            job->loops->add_dots(all, masks, padded, false, sums + tile->table_starts[side],
                                 other->mask_count);
        }
    }
    return WB_OK;
}

static double correlate(const tile_job *tile, const int64_t members[2], wb_comoments *pair) {
    double count = 0;
    double sums[2];
    double variations[2];
    bool settled = true;
    bool varies = true;
    *pair = (wb_comoments){0};
    for (int side = 0; side < 2; side++) {
        const group *own = &tile->sides[side];
        const group *other = &tile->sides[1 - side];
        int64_t member = members[side];
        centering how = tile->matrix->centerings[own->first + member];
        const double *table =
            tile->sums + tile->table_starts[side] + other->mask_of[members[1 - side]];
        count = table[(2 * own->size + own->mask_of[member]) * other->mask_count];
        if (count == 0) {
            return NAN;
        }
        double squares = table[(own->size + member) * other->mask_count];
        sums[side] = table[member * other->mask_count];
        variations[side] = how.constant ? 0 : squares - sums[side] * sums[side] / count;
        double deviation = sqrt(fmax(0, variations[side]) / count);
        pair->spreads[side] = (wb_dispersion){
            0, how.shift / how.scale, sums[side] / count / how.scale, deviation / how.scale};
        varies &= count > 1 && !how.constant;
        /* Squares can leave the safe range on a pair's own rows, or beyond a glance. */
        settled &= how.constant || (variations[side] > tile->matrix->least_share * squares &&
                                    squares > 0x1p-400 && squares < 0x1p400);
    }
    pair->count = (int64_t)count;
    if (!settled && (varies || tile->matrix->pairs)) {
        return UNSETTLED;
    }
    if (!varies) {
        return NAN;
    }
    double cross = tile->sums[members[0] * tile->sides[1].size + members[1]];
    double r = (cross - sums[0] * sums[1] / count) / sqrt(variations[0] * variations[1]);
    return pair->correlation = fmin(1, fmax(-1, r));
}

static int64_t entry_of(int64_t row, int64_t column) {
    return row * (row + 1) / 2 + column;
}

static wb_status compute_tile(void *context, int64_t index, int worker, wb_call *call) {
    const matrix_job *job = context;
    int64_t size = job->variables->count;
    int64_t groups = wb_pieces(size, GROUP_SIZE);
    if (index % groups > index / groups) {
        return WB_OK;
    }
    tile_job tile = {
        .matrix = job,
        .sides = {make_group(job, index / groups), make_group(job, index % groups)},
        .diagonal = index / groups == index % groups,
        .segment_rows = wb_max(SEGMENT_ROWS, wb_pieces(job->variables->length, MAX_SEGMENTS)),
    };
    const group *down = &tile.sides[0];
    const group *across = &tile.sides[1];
    tile.table_starts[0] = down->size * across->size;
    tile.table_starts[1] =
        tile.table_starts[0] + (tile.diagonal ? 0 : line_count(down) * across->mask_count);
    tile.sum_count = tile.table_starts[1] + line_count(across) * down->mask_count;

    WB_SCRATCH(scratch);
    int64_t segments = wb_max(1, wb_pieces(job->variables->length, tile.segment_rows));
    WB_TAKE_ZEROED(tile.sums, &scratch, segments * tile.sum_count, call);
    WB_TRY(wb_pool_run(segments, sum_segment, &tile, call));
    for (int64_t segment = 1; segment < segments; segment++) {
        for (int64_t sum = 0; sum < tile.sum_count; sum++) {
            tile.sums[sum] += tile.sums[segment * tile.sum_count + sum];
        }
    }
    for (int64_t i = 0; i < down->size; i++) {
        for (int64_t j = 0; j < (tile.diagonal ? i + 1 : across->size); j++) {
            int64_t row = down->first + i;
            int64_t column = across->first + j;
            wb_comoments unused;
            double r = correlate(&tile, (int64_t[]){i, j},
                                 job->pairs ? &job->pairs[entry_of(row, column)] : &unused);
            r = row != column ? r : job->centerings[row].constant ? NAN : 1;
            job->out[row * size + column] = job->out[column * size + row] = r;
        }
    }
    return WB_OK;
}

static wb_status compute_matrix(const wb_variables *variables, double least_share, bool glance,
                                double *out, wb_comoments *pairs, wb_call *call) {
    WB_SCRATCH(scratch);
    matrix_job job = {variables, WB_DISPATCH(wb_products), NULL, least_share, glance, out, pairs};
    WB_TAKE(job.centerings, &scratch, variables->count, call);
    WB_TRY(wb_pool_run(variables->count, survey_variable, &job, call));
    int64_t groups = wb_pieces(variables->count, GROUP_SIZE);
    return wb_pool_run(groups * groups, compute_tile, &job, call);
}

typedef struct pair {
    const wb_variables *source;
    int64_t members[2];
} pair;

/* One of a pair's variables, with a gap wherever the other has one. */
static const double *load_complete_rows(const void *context, int64_t variable, int64_t start,
                                        int64_t count, double *block) {
    const pair *both = context;
    const wb_variables *source = both->source;
    double other_block[WB_BLOCK_ROWS];
    const double *own = source->load(source->context, both->members[variable], start, count, block);
    const double *other =
        source->load(source->context, both->members[1 - variable], start, count, other_block);
    for (int64_t row = 0; row < count; row++) {
        block[row] = isfinite(other[row]) ? own[row] : NAN;
    }
    return block;
}

static wb_status settle_row(void *context, int64_t row, int worker, wb_call *call) {
    const matrix_job *job = context;
    int64_t size = job->variables->count;
    for (int64_t column = 0; column < row; column++) {
        if (job->out[row * size + column] == UNSETTLED) {
            pair both = {job->variables, {column, row}};
            wb_variables complete = {2, job->variables->length, load_complete_rows, &both, false};
            double small[4];
            wb_comoments pairs[3];
            WB_TRY(compute_matrix(&complete, 0, false, small, pairs, call));
            if (job->pairs) {
                job->pairs[entry_of(row, column)] = pairs[entry_of(1, 0)];
            }
            double r = small[1] == UNSETTLED ? NAN : small[1];
            job->out[row * size + column] = job->out[column * size + row] = r;
        }
    }
    return WB_OK;
}

static wb_status settled_matrix(const wb_variables *variables, double *out, wb_comoments *pairs,
                                wb_call *call) {
    /* A glance saves a pass over memory. What it overlooks leaves pairs unsettled. */
    bool glance = !pairs && variables->complete && variables->length > GLANCE_ROWS;
    WB_TRY(compute_matrix(variables, LEAST_VARIANCE_SHARE, glance, out, pairs, call));
    for (int64_t at = 0; glance && at < variables->count * variables->count; at++) {
        if (out[at] == UNSETTLED) {
            glance = false;
            WB_TRY(compute_matrix(variables, LEAST_VARIANCE_SHARE, glance, out, pairs, call));
        }
    }
    matrix_job job = {.variables = variables, .out = out, .pairs = pairs};
    return wb_pool_run(variables->count, settle_row, &job, call);
}

wb_status wb_pearson_matrix(const wb_variables *variables, double *out, wb_call *call) {
    return settled_matrix(variables, out, NULL, call);
}

wb_status wb_correlation_check(const wb_column *const *columns, int64_t count, wb_call *call) {
    for (int64_t index = 0; index < count; index++) {
        WB_REQUIRE(columns[index]->storage != WB_TEXT &&
                       columns[index]->length == columns[0]->length,
                   call, "correlation needs numeric columns of one length");
    }
    return WB_OK;
}

bool wb_columns_are_complete(const wb_column *const *columns, int64_t count) {
    bool complete = true;
    for (int64_t index = 0; index < count; index++) {
        complete &= columns[index]->missing == 0;
    }
    return complete;
}

static const double *load_column(const void *context, int64_t variable, int64_t start,
                                 int64_t count, double *block) {
    return wb_column_floats(((const wb_column *const *)context)[variable], start, count, block);
}

wb_status wb_stats_pearson(const wb_column *const *columns, int64_t count, double *out,
                           wb_call *call) {
    WB_TRY(wb_correlation_check(columns, count, call));
    wb_variables variables = {count, count ? columns[0]->length : 0, load_column, columns,
                              wb_columns_are_complete(columns, count)};
    return wb_pearson_matrix(&variables, out, call);
}

wb_status wb_comoments_take(const wb_column *const *columns, int64_t count, wb_comoments *out,
                            wb_call *call) {
    WB_TRY(wb_correlation_check(columns, count, call));
    WB_SCRATCH(scratch);
    double *matrix;
    WB_TAKE(matrix, &scratch, count * count, call);
    wb_variables variables = {count, count ? columns[0]->length : 0, load_column, columns, false};
    return settled_matrix(&variables, matrix, out, call);
}
