#include "frame/pair.h"

#include <inttypes.h>

uint64_t wb_operand_word(const wb_column *operand, const wb_buffer *bitmap, int64_t word) {
    if (!bitmap) {
        return UINT64_MAX;
    }
    const uint64_t *words = bitmap->data;
    return operand->length == 1 ? 0 - (words[0] & 1) : words[word];
}

wb_status wb_pair_start(const wb_pair *pair, wb_storage storage, wb_call *call) {
    const wb_column *left = pair->left;
    const wb_column *right = pair->right;
    WB_REQUIRE(left->length == right->length || left->length == 1 || right->length == 1, call,
               "the columns have %" PRId64 " and %" PRId64 " rows", left->length, right->length);
    int64_t length = left->length == 1 ? right->length : left->length;
    WB_TRY(wb_column_start(storage, length, pair->out, call));
    uint64_t *validity = pair->out->validity->data;
    for (int64_t word = 0; word < wb_bitmap_words(length); word++) {
        validity[word] &= wb_operand_word(left, left->validity, word) &
                          wb_operand_word(right, right->validity, word);
    }
    return WB_OK;
}

wb_status wb_pair_run(wb_pair *pair, wb_storage storage, wb_block_task task, wb_call *call) {
    WB_TRY(wb_pair_start(pair, storage, call));
    WB_TRY(wb_blocks_run(pair->out->length, task, pair, call));
    wb_column_finish(pair->out);
    return WB_OK;
}

const double *wb_operand_floats(const wb_column *operand, int64_t start, int64_t count,
                                double *block) {
    if (operand->length != 1) {
        return wb_column_floats(operand, start, count, block);
    }
    double scalar = *wb_column_floats(operand, 0, 1, block);
    for (int64_t index = 0; index < count; index++) {
        block[index] = scalar;
    }
    return block;
}

const int64_t *wb_operand_integers(const wb_column *operand, int64_t start, int64_t count,
                                   int64_t *block) {
    if (operand->length != 1) {
        return wb_column_integers(operand, start, count, block);
    }
    int64_t scalar = *wb_column_integers(operand, 0, 1, block);
    for (int64_t index = 0; index < count; index++) {
        block[index] = scalar;
    }
    return block;
}
