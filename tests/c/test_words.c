#include "harness.h"
#include "sparse/matrix.h"
#include "wb_words.h"

enum {
    BUCKETS = 1000,
    TEXT_BYTES = 200,
};

static uint32_t alphabet[WB_ALPHABET_SIZE];

/* Everything past ASCII is a letter that grows to four bytes, the most that any can. */
static void fill_alphabet(void) {
    for (uint32_t point = 0; point < WB_ALPHABET_SIZE; point++) {
        wb_role role = point == ' '    ? WB_ROLE_SPACE
                       : point == '\'' ? WB_ROLE_APOSTROPHE
                       : point == '#'  ? WB_ROLE_WORD
                       : point >= 'a'  ? WB_ROLE_LETTER
                                       : WB_ROLE_PUNCTUATION;
        alphabet[point] = role * WB_ROLE_UNIT + (point < 0x80 && point != '#' ? point : 0x10400);
    }
}

static wb_column column_of(const char *const *texts, int64_t count) {
    int64_t *offsets = calloc((size_t)count + 1, sizeof *offsets);
    char *bytes = malloc((size_t)count * TEXT_BYTES + 1);
    for (int64_t row = 0; row < count; row++) {
        memcpy(bytes + offsets[row], texts[row], strlen(texts[row]));
        offsets[row + 1] = offsets[row] + (int64_t)strlen(texts[row]);
    }
    wb_column column = {0};
    SUCCEEDS(wb_column_from_strings, count, offsets, bytes, offsets[count], (wb_bits){0}, &column);
    free(offsets);
    free(bytes);
    return column;
}

static wb_column random_texts(int64_t rows) {
    static const char *const pieces[] = {"a", "b", "c", " ", " ", "'", "#", ".", "é", "東", "𠀀"};
    char (*storage)[TEXT_BYTES] = calloc((size_t)rows + 1, TEXT_BYTES);
    const char **texts = calloc((size_t)rows + 1, sizeof *texts);
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t left = draw(TEXT_BYTES / 4); left > 0; left--) {
            strcat(storage[row], pieces[draw(COUNT(pieces))]);
        }
        texts[row] = storage[row];
    }
    wb_column column = column_of(texts, rows);
    free(texts);
    free(storage);
    return column;
}

static double entry_at(const wb_sparse *matrix, int64_t row, int64_t column) {
    const int64_t *starts = matrix->starts->data;
    for (int64_t entry = starts[row]; entry < starts[row + 1]; entry++) {
        if (((const int32_t *)matrix->indices->data)[entry] == column) {
            return ((const float *)matrix->values->data)[entry];
        }
    }
    return 0;
}

static void words_are_counted_once_a_row(void) {
    const char *texts[] = {"to be, or to be", "be", "", "be"};
    WB_COLUMN(column);
    WB_COLUMN(words);
    WB_COLUMN(rows);
    WB_COLUMN(lengths);
    column = column_of(texts, COUNT(texts));
    SUCCEEDS(wb_words_count, &column, alphabet, &words, &rows, &lengths);
    CHECK(words.length == 3 && cell(&rows, 0) == 1 && cell(&rows, 1) == 3);
    CHECK(cell(&lengths, 0) == 5 && cell(&lengths, 2) == 0 && cell(&lengths, 3) == 1);
    wb_prose prose;
    SUCCEEDS(wb_words_measure, &column, alphabet, &prose);
    CHECK(prose.texts == 3 && prose.words == 6);
    FAILS(WB_INVALID, "only text has words", wb_words_measure, &rows, alphabet, &prose);
}

static void a_word_falls_in_the_bucket_of_its_published_hash(void) {
    WB_COLUMN(column);
    WB_SPARSE(counts);
    column = column_of((const char *[]){"hello, hello"}, 1);
    FAILS(WB_INVALID, "a phrase has from 1 to 5 words", wb_words_hash, &column, alphabet, 9, 0,
          &counts);
    SUCCEEDS(wb_words_hash, &column, alphabet, BUCKETS, 1, &counts);
    CHECK(entry_at(&counts, 0, 0x248BFA47 % BUCKETS) == 2);
}

static void bytes_that_are_not_text_part_words(void) {
    WB_COLUMN(column);
    WB_SPARSE(counts);
    column = column_of((const char *[]){"a...b..c.."}, 1);
    memcpy(column.bytes->data,
           "a\x80\xE0\xFF"
           "b\xC3'c\xF0\x9F",
           10);
    SUCCEEDS(wb_words_hash, &column, alphabet, 1, 1, &counts);
    CHECK(entry_at(&counts, 0, 0) == 3);
}

static void check_products(const wb_sparse *matrix, int64_t width) {
    TENSOR(dense) = random_matrix(WB_FLOAT32, matrix->columns, width);
    TENSOR(product) = random_matrix(WB_FLOAT32, matrix->rows, width);
    SUCCEEDS(wb_sparse_multiply, matrix, &dense, &product);
    for (int64_t row = 0; row < matrix->rows; row += 1 + matrix->rows / 5) {
        int64_t column = draw(width);
        double expected = 0;
        for (int64_t inner = 0; inner < matrix->columns; inner++) {
            expected += entry_at(matrix, row, inner) * item(&dense, inner, column);
        }
        CHECK(item(&product, row, column) == expected);
    }
}

static void check_narrowing_and_weighing(wb_sparse *counts) {
    WB_COLUMN(kept);
    WB_COLUMN(falling);
    WB_COLUMN(weights);
    double before = counts->rows ? entry_at(counts, counts->rows - 1, 3) : 0;
    SUCCEEDS(wb_column_sequence, 3, -1, 2, &falling);
    FAILS(WB_INVALID, "the columns to keep must rise, and be among the matrix's", wb_sparse_narrow,
          counts, &falling);
    SUCCEEDS(wb_column_sequence, 1, 2, BUCKETS / 2, &kept);
    SUCCEEDS(wb_sparse_narrow, counts, &kept);
    CHECK(counts->rows == 0 || entry_at(counts, counts->rows - 1, 1) == before);
    weights = random_column(WB_FLOAT, BUCKETS / 2, 5, 0);
    SUCCEEDS(wb_sparse_weigh, counts, &weights, true);
    for (int64_t row = 0; row < counts->rows; row += 97) {
        double squares = 0;
        for (int64_t column = 0; column < counts->columns; column++) {
            squares += pow(entry_at(counts, row, column), 2);
        }
        CHECK(squares == 0 || fabs(squares - 1) < 1e-6);
    }
}

static void hashed_texts_make_a_matrix(int64_t rows) {
    WB_COLUMN(column);
    WB_COLUMN(words);
    WB_COLUMN(usages);
    WB_COLUMN(lengths);
    WB_COLUMN(tally);
    WB_SPARSE(counts);
    WB_SPARSE(transposed);
    column = random_texts(rows);
    SUCCEEDS(wb_words_count, &column, alphabet, &words, &usages, &lengths);
    SUCCEEDS(wb_words_hash, &column, alphabet, BUCKETS, 2, &counts);
    const int64_t *starts = counts.starts->data;
    const int32_t *indices = counts.indices->data;
    for (int64_t row = 0; row < rows; row++) {
        double phrases = 0;
        for (int64_t entry = starts[row]; entry < starts[row + 1]; entry++) {
            CHECK(entry == starts[row] || indices[entry - 1] < indices[entry]);
            phrases += ((const float *)counts.values->data)[entry];
        }
        CHECK(phrases == fmax(0, 2 * cell(&lengths, row) - 1));
    }
    SUCCEEDS(wb_sparse_tally, &counts, &tally);
    SUCCEEDS(wb_sparse_transpose, &counts, &transposed);
    const int64_t *new_starts = transposed.starts->data;
    for (int64_t bucket = 0; bucket < BUCKETS; bucket++) {
        CHECK(cell(&tally, bucket) == new_starts[bucket + 1] - new_starts[bucket]);
        CHECK(rows == 0 || entry_at(&transposed, bucket, 0) == entry_at(&counts, 0, bucket));
    }
    check_products(&counts, 15);
    check_products(&transposed, 1);
    check_narrowing_and_weighing(&counts);
}

static bool cancel(int64_t done, int64_t total) {
    return true;
}

/* Its poll is long overdue. */
static wb_call *cancelling(wb_call *call) {
    *call = (wb_call){.poll = cancel, .polled_at = 1e-9};
    return call;
}

static void reading_can_be_cancelled(void) {
    WB_COLUMN(column);
    WB_COLUMN(words);
    WB_COLUMN(rows);
    WB_COLUMN(lengths);
    WB_SPARSE(counts);
    wb_call call;
    column = random_texts(200);
    CHECK(wb_words_count(&column, alphabet, &words, &rows, &lengths, cancelling(&call)) ==
          WB_CANCELLED);
    CHECK(wb_words_hash(&column, alphabet, BUCKETS, 2, &counts, cancelling(&call)) == WB_CANCELLED);
}

void run_tests(void) {
    fill_alphabet();
    words_are_counted_once_a_row();
    a_word_falls_in_the_bucket_of_its_published_hash();
    bytes_that_are_not_text_part_words();
    reading_can_be_cancelled();
    const int64_t sizes[] = {0, 1, 257, 9000};
    for (int64_t index = 0; index < COUNT(sizes); index++) {
        hashed_texts_make_a_matrix(sizes[index]);
    }
}
