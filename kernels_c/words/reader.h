/* Splitting one text into its words. */
#pragma once

#include "frame/column.h"
#include "wb_words.h"

/* The words of the text that was read last. Starts zeroed, and one thread uses it at a time. */
typedef struct wb_reader {
    int64_t count;
    int64_t half_words; /* Twice what the text adds to `wb_prose.words`. */
    char *bytes;        /* The words, each followed by a space. */
    int64_t byte_capacity;
    int64_t *starts; /* `count + 1` positions in `bytes`. */
    int64_t start_capacity;
} wb_reader;

#define WB_READER(name) WB_SCOPED(wb_reader_release) wb_reader name = {0}

void wb_reader_release(wb_reader *reader);

/* Bytes that are not UTF-8 part words as punctuation does. */
wb_status wb_reader_read(wb_reader *reader, wb_string text, const uint32_t *alphabet,
                         wb_call *call);

/* `count` words from the `first`, with a space between them. */
static inline wb_string wb_reader_phrase(const wb_reader *reader, int64_t first, int64_t count) {
    int64_t start = reader->starts[first];
    return (wb_string){reader->bytes + start, reader->starts[first + count] - start - 1};
}
