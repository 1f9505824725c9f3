/* The words of a text column: how many there are, which they are, and their hashes.
 *
 * A word is a run of letters and digits, in lower case, with the marks that follow them and the
 * apostrophes between them. The core carries no Unicode tables: the caller's `alphabet` has an
 * entry for each code point below WB_ALPHABET_SIZE, which is its role times WB_ROLE_UNIT plus the
 * code point that stands for it in a word. The two planes after those hold only ideographs. */
#pragma once

#include "wb_sparse.h"

#define WB_ALPHABET_SIZE 0x20000
#define WB_ROLE_UNIT 0x200000
#define WB_MAX_BUCKETS 0x1000000
#define WB_MAX_PHRASE_WORDS 5

typedef enum wb_role {
    WB_ROLE_SPACE,
    WB_ROLE_PUNCTUATION,
    WB_ROLE_APOSTROPHE,
    WB_ROLE_MARK,
    WB_ROLE_LETTER,
    WB_ROLE_DIGIT,
    WB_ROLE_WORD, /* A word by itself: an emoji, or a letter of a script that has no spaces. */
} wb_role;

/* How much a column's different texts are like sentences. */
typedef struct wb_prose {
    int64_t texts;
    /* The words that have no digit and are the first since a space, so that the parts of a key or
     * of an address on the web count for one at most. A WB_ROLE_WORD counts for a half. */
    double words;
} wb_prose;

wb_status wb_words_measure(const wb_column *column, const uint32_t *alphabet, wb_prose *out,
                           wb_call *call);

/* `words` gets the different words, and `rows` how many rows have each. `lengths` gets the number
 * of words in each row, and is missing where the row is. */
wb_status wb_words_count(const wb_column *column, const uint32_t *alphabet, wb_column *words,
                         wb_column *rows, wb_column *lengths, wb_call *call);

/* For each row, how many of its phrases fall in each of `buckets` columns. A phrase is up to
 * `phrase_words` words in a row, with a space between them. Its bucket is the size of its signed
 * 32-bit MurmurHash3, modulo `buckets`; saved models rely on that. A missing row has no entries. */
wb_status wb_words_hash(const wb_column *column, const uint32_t *alphabet, int64_t buckets,
                        int phrase_words, wb_sparse *out, wb_call *call);
