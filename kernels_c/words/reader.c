#include "words/reader.h"

#include <stdlib.h>

enum {
    IDEOGRAPHS_END = 0x40000,
    /* One byte of a text can become at most a character of four, and a space. */
    MOST_GROWTH = 5,
    SIGMA = 0x3C3,
    FINAL_SIGMA = 0x3C2,
};

typedef struct character {
    wb_role role;
    uint32_t spelling;
    int size;
} character;

void wb_reader_release(wb_reader *reader) {
    free(reader->bytes);
    free(reader->starts);
    *reader = (wb_reader){0};
}

static inline character decode(const uint8_t *at, const uint8_t *end, const uint32_t *alphabet) {
    uint32_t point = *at;
    int size = 1;
    if (point >= 0x80) {
        const character broken = {WB_ROLE_PUNCTUATION, 0, 1};
        size = point >= 0xF0 ? 4 : point >= 0xE0 ? 3 : 2;
        if (point < 0xC0 || size > end - at) {
            return broken;
        }
        point &= 0x7Fu >> size;
        for (int index = 1; index < size; index++) {
            if ((at[index] & 0xC0) != 0x80) {
                return broken;
            }
            point = point << 6 | (at[index] & 0x3F);
        }
        if (point >= WB_ALPHABET_SIZE) {
            return (character){point < IDEOGRAPHS_END ? WB_ROLE_WORD : WB_ROLE_PUNCTUATION, point,
                               size};
        }
    }
    return (character){alphabet[point] / WB_ROLE_UNIT, alphabet[point] % WB_ROLE_UNIT, size};
}

static inline char *encode(uint32_t point, char *out) {
    if (point < 0x80) {
        *out = (char)point;
        return out + 1;
    }
    int size = point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (int index = size - 1; index > 0; index--, point >>= 6) {
        out[index] = (char)(0x80 | (point & 0x3F));
    }
    out[0] = (char)(0xFF00u >> size | point);
    return out + size;
}

static inline bool is_alphanumeric(wb_role role) {
    return role == WB_ROLE_LETTER || role == WB_ROLE_DIGIT;
}

/* Whether `next`, which ends at `after`, belongs to a word that began with a `first`. */
static inline bool continues(wb_role first, wb_role next, const uint8_t *after, const uint8_t *end,
                             const uint32_t *alphabet) {
    if (next == WB_ROLE_APOSTROPHE && after < end) {
        return first != WB_ROLE_WORD && is_alphanumeric(decode(after, end, alphabet).role);
    }
    return next == WB_ROLE_MARK || (first != WB_ROLE_WORD && is_alphanumeric(next));
}

wb_status wb_reader_read(wb_reader *reader, wb_string text, const uint32_t *alphabet,
                         wb_call *call) {
    WB_REQUIRE(text.size < INT64_MAX / MOST_GROWTH, call, "a text is too long");
    WB_TRY(wb_memory_reserve((void **)&reader->bytes, &reader->byte_capacity,
                             MOST_GROWTH * text.size + 1, 1, call));
    WB_TRY(wb_memory_reserve((void **)&reader->starts, &reader->start_capacity, text.size + 1,
                             sizeof(int64_t), call));
    const uint8_t *at = (const uint8_t *)text.bytes;
    const uint8_t *end = at + text.size;
    char *out = reader->bytes;
    int64_t count = 0;
    int64_t half_words = 0;
    bool follows_space = true;
    while (at < end) {
        character first = decode(at, end, alphabet);
        at += first.size;
        if (first.role < WB_ROLE_LETTER) {
            follows_space |= first.role == WB_ROLE_SPACE;
            continue;
        }
        reader->starts[count++] = out - reader->bytes;
        out = encode(first.spelling, out);
        bool has_digit = first.role == WB_ROLE_DIGIT;
        bool ends_in_sigma = false;
        while (at < end) {
            character next = decode(at, end, alphabet);
            if (!continues(first.role, next.role, at + next.size, end, alphabet)) {
                break;
            }
            at += next.size;
            out = encode(next.spelling, out);
            has_digit |= next.role == WB_ROLE_DIGIT;
            ends_in_sigma = next.spelling == SIGMA;
        }
        /* The one letter whose lower case depends on its place. Both forms take two bytes. */
        if (ends_in_sigma) {
            encode(FINAL_SIGMA, out - 2);
        }
        *out++ = ' ';
        half_words += first.role == WB_ROLE_WORD ? 1 : 2 * (follows_space && !has_digit);
        follows_space = false;
    }
    reader->starts[count] = out - reader->bytes;
    reader->count = count;
    reader->half_words = half_words;
    return WB_OK;
}
