/* Operations that give booleans. */
#include "frame/orderings.h"
#include "frame/pair.h"

#define ORDERING(a, b) ((a) < (b) ? WB_LESS : (a) > (b) ? WB_GREATER : WB_EQUAL)

static inline void record(const wb_pair *pair, int64_t row, int ordering) {
    uint64_t *words = pair->out->values->data;
    words[row >> 6] |= (uint64_t)((ordering & pair->operation) != 0) << (row & 63);
}

static inline uint64_t *words_from(const wb_pair *pair, int64_t start) {
    return (uint64_t *)pair->out->values->data + start / 64;
}

static wb_status compare_floats(void *context, int64_t start, int64_t count, wb_call *call) {
    const wb_pair *pair = context;
    double blocks[2][WB_BLOCK_ROWS];
    const double *left = wb_operand_floats(pair->left, start, count, blocks[0]);
    const double *right = wb_operand_floats(pair->right, start, count, blocks[1]);
    WB_DISPATCH(wb_orderings)->floats(left, right, count, pair->operation, words_from(pair, start));
    return WB_OK;
}

/* Past 2^53 an integer may round to the float, so a tie is settled in integers. */
static wb_status compare_integers_with_floats(void *context, int64_t start, int64_t count,
                                              wb_call *call) {
    const wb_pair *pair = context;
    int64_t integer_block[WB_BLOCK_ROWS];
    double float_block[WB_BLOCK_ROWS];
    const int64_t *left = wb_operand_integers(pair->left, start, count, integer_block);
    const double *right = wb_operand_floats(pair->right, start, count, float_block);
    for (int64_t index = 0; index < count; index++) {
        int ordering = ORDERING((double)left[index], right[index]);
        if ((double)left[index] == right[index]) {
            bool fits = right[index] < 0x1p63;
            ordering = fits ? ORDERING(left[index], (int64_t)right[index]) : WB_LESS;
        }
        record(pair, start + index, ordering);
    }
    return WB_OK;
}

static wb_status compare_integers_or_text(void *context, int64_t start, int64_t count,
                                          wb_call *call) {
    const wb_pair *pair = context;
    int64_t blocks[2][WB_BLOCK_ROWS];
    const int64_t *left = wb_operand_integers(pair->left, start, count, blocks[0]);
    const int64_t *right = wb_operand_integers(pair->right, start, count, blocks[1]);
    if (pair->left->storage != WB_TEXT) {
        uint64_t *words = words_from(pair, start);
        WB_DISPATCH(wb_orderings)->integers(left, right, count, pair->operation, words);
        return WB_OK;
    }
    for (int64_t index = 0; index < count; index++) {
        if (wb_column_has(pair->out, start + index)) {
            int order = wb_string_compare(wb_column_level(pair->left, left[index]),
                                          wb_column_level(pair->right, right[index]));
            record(pair, start + index, ORDERING(order, 0));
        }
    }
    return WB_OK;
}

/* Whether `column` holds floats, or is one integer that a float holds exactly. */
static bool fits_floats(const wb_column *column) {
    if (column->storage != WB_INT || column->length != 1) {
        return column->storage == WB_FLOAT;
    }
    int64_t value = *(const int64_t *)column->values->data;
    return -((int64_t)1 << 53) <= value && value <= (int64_t)1 << 53;
}

wb_status wb_column_compare(int orderings, const wb_column *left, const wb_column *right,
                            wb_column *out, wb_call *call) {
    WB_REQUIRE(orderings > 0 && orderings < (WB_LESS | WB_EQUAL | WB_GREATER), call,
               "a comparison needs one or two orderings");
    WB_REQUIRE((left->storage == WB_TEXT) == (right->storage == WB_TEXT), call,
               "text compares only with text");
    if (left->storage == WB_FLOAT && right->storage != WB_FLOAT) {
        int mirrored = (orderings & WB_EQUAL) | (orderings & WB_LESS ? WB_GREATER : 0) |
                       (orderings & WB_GREATER ? WB_LESS : 0);
        return wb_column_compare(mirrored, right, left, out, call);
    }
    wb_pair pair = {left, right, out, orderings};
    wb_block_task task = right->storage != WB_FLOAT ? compare_integers_or_text
                         : fits_floats(left)        ? compare_floats
                                                    : compare_integers_with_floats;
    return wb_pair_run(&pair, WB_BOOL, task, call);
}

wb_status wb_column_combine(wb_logic operation, const wb_column *left, const wb_column *right,
                            wb_column *out, wb_call *call) {
    WB_REQUIRE(left->storage == WB_BOOL && right->storage == WB_BOOL, call, "logic needs booleans");
    WB_TRY(wb_pair_start(&(wb_pair){left, right, out, operation}, WB_BOOL, call));
    uint64_t *values = out->values->data;
    uint64_t *validity = out->validity->data;
    for (int64_t word = 0; word < wb_bitmap_words(out->length); word++) {
        uint64_t span = wb_bitmap_span(out->length, word);
        uint64_t a = wb_operand_word(left, left->values, word);
        uint64_t b = wb_operand_word(right, right->values, word);
        uint64_t a_known = wb_operand_word(left, left->validity, word);
        uint64_t b_known = wb_operand_word(right, right->validity, word);
        if (operation == WB_AND) {
            values[word] = a & b & span;
            validity[word] |= ((~a & a_known) | (~b & b_known)) & span;
        } else if (operation == WB_OR) {
            values[word] = (a | b) & span;
            validity[word] |= ((a & a_known) | (b & b_known)) & span;
        } else {
            values[word] = (a ^ b) & span;
        }
    }
    wb_column_finish(out);
    return WB_OK;
}

wb_status wb_column_find_missing(const wb_column *column, wb_column *out, wb_call *call) {
    WB_TRY(wb_column_start(WB_BOOL, column->length, out, call));
    uint64_t *values = out->values->data;
    for (int64_t word = 0; word < wb_bitmap_words(column->length); word++) {
        values[word] =
            ~wb_operand_word(column, column->validity, word) & wb_bitmap_span(column->length, word);
    }
    wb_column_finish(out);
    return WB_OK;
}
