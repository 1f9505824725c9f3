/* Each operation makes a column with a row per level, which the text's codes then index. */
#include <stdlib.h>

#include "frame/dictionary.h"
#include "wb_values.h"

typedef struct editor {
    wb_text_operation operation;
    wb_string pattern;
    const wb_column *replacements;
    int64_t part;
    wb_dictionary characters; /* Those to strip or translate. */
    char *draft;
    int64_t draft_size;
    int64_t draft_capacity;
} editor;

static void release_editor(editor *state) {
    wb_dictionary_release(&state->characters);
    free(state->draft);
}

static inline bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static wb_string first_character(wb_string text) {
    int64_t size = 1;
    while (size < text.size && continues_character(text.bytes[size])) {
        size++;
    }
    return (wb_string){text.bytes, size};
}

static wb_string last_character(wb_string text) {
    int64_t start = text.size - 1;
    while (start > 0 && continues_character(text.bytes[start])) {
        start--;
    }
    return (wb_string){text.bytes + start, text.size - start};
}

static inline wb_string after(wb_string text, int64_t skipped) {
    return (wb_string){text.bytes + skipped, text.size - skipped};
}

static wb_string text_at(const wb_column *column, int64_t row) {
    return wb_column_level(column, ((const int32_t *)column->values->data)[row]);
}

/* Where `pattern` first starts, or -1. */
static int64_t find(wb_string text, wb_string pattern) {
    const char *found = memmem(text.bytes, (size_t)text.size, pattern.bytes, (size_t)pattern.size);
    return pattern.size == 0 ? 0 : found ? found - text.bytes : -1;
}

static int64_t measure(const editor *state, wb_string text) {
    wb_string pattern = state->pattern;
    if (state->operation == WB_TEXT_LENGTH) {
        return wb_string_length(text);
    }
    if (state->operation == WB_TEXT_CONTAINS) {
        return find(text, pattern) >= 0;
    }
    int64_t start = state->operation == WB_TEXT_ENDS_WITH ? text.size - pattern.size : 0;
    return text.size >= pattern.size &&
           memcmp(text.bytes + start, pattern.bytes, (size_t)pattern.size) == 0;
}

static wb_string strip(const editor *state, wb_string text) {
    while (text.size > 0 && wb_dictionary_find(&state->characters, first_character(text)) >= 0) {
        text = after(text, first_character(text).size);
    }
    while (text.size > 0 && wb_dictionary_find(&state->characters, last_character(text)) >= 0) {
        text.size -= last_character(text).size;
    }
    return text;
}

/* A NULL string if there is no such part. */
static wb_string split(const editor *state, wb_string text) {
    int64_t wanted = state->part;
    if (wanted < 0) {
        wanted++;
        for (wb_string rest = text; find(rest, state->pattern) >= 0; wanted++) {
            rest = after(rest, find(rest, state->pattern) + state->pattern.size);
        }
    }
    int64_t end = find(text, state->pattern);
    for (; wanted > 0 && end >= 0; wanted--) {
        text = after(text, end + state->pattern.size);
        end = find(text, state->pattern);
    }
    return (wb_string){wanted == 0 ? text.bytes : NULL, end < 0 ? text.size : end};
}

static wb_status append(editor *state, wb_string piece, wb_call *call) {
    WB_TRY(wb_memory_reserve((void **)&state->draft, &state->draft_capacity,
                             state->draft_size + piece.size, 1, call));
    memcpy(state->draft + state->draft_size, piece.bytes, (size_t)piece.size);
    state->draft_size += piece.size;
    return WB_OK;
}

static wb_status rewrite(editor *state, wb_string text, wb_call *call) {
    state->draft_size = 0;
    while (state->operation == WB_TEXT_TRANSLATE && text.size > 0) {
        wb_string character = first_character(text);
        int32_t row = wb_dictionary_find(&state->characters, character);
        WB_TRY(append(state, row < 0 ? character : text_at(state->replacements, row), call));
        text = after(text, character.size);
    }
    for (int64_t at;
         state->operation == WB_TEXT_REPLACE && (at = find(text, state->pattern)) >= 0;) {
        WB_TRY(append(state, (wb_string){text.bytes, at}, call));
        WB_TRY(append(state, text_at(state->replacements, 0), call));
        text = after(text, at + state->pattern.size);
    }
    return append(state, text, call);
}

static wb_status prepare(editor *state, const wb_column *pattern, wb_call *call) {
    wb_text_operation operation = state->operation;
    const wb_column *replacements = state->replacements;
    if (operation == WB_TEXT_LENGTH) {
        return WB_OK;
    }
    WB_REQUIRE(pattern && pattern->storage == WB_TEXT && pattern->length > 0 && !pattern->missing,
               call, "the pattern must be text");
    WB_REQUIRE((operation != WB_TEXT_REPLACE && operation != WB_TEXT_TRANSLATE) ||
                   (replacements && replacements->storage == WB_TEXT && !replacements->missing &&
                    replacements->length == pattern->length),
               call, "each pattern needs text to replace it");
    state->pattern = text_at(pattern, 0);
    WB_REQUIRE(state->pattern.size > 0 || operation < WB_TEXT_REPLACE, call,
               "the pattern cannot be empty");
    int32_t code;
    for (wb_string rest = state->pattern; operation == WB_TEXT_STRIP && rest.size > 0;
         rest = after(rest, first_character(rest).size)) {
        WB_TRY(wb_dictionary_add(&state->characters, first_character(rest), &code, call));
    }
    for (int64_t row = 0; operation == WB_TEXT_TRANSLATE && row < pattern->length; row++) {
        WB_TRY(wb_dictionary_add(&state->characters, text_at(pattern, row), &code, call));
    }
    return WB_OK;
}

static wb_status edit(editor *state, wb_string text, wb_dictionary *levels, wb_column *results,
                      int64_t row, wb_call *call) {
    int32_t *code = (int32_t *)results->values->data + row;
    if (state->operation == WB_TEXT_STRIP || state->operation == WB_TEXT_SPLIT) {
        text = state->operation == WB_TEXT_STRIP ? strip(state, text) : split(state, text);
    } else {
        WB_TRY(rewrite(state, text, call));
        text = (wb_string){state->draft, state->draft_size};
    }
    if (!text.bytes) {
        *code = 0;
        wb_bitmap_clear(results->validity->data, row);
        return WB_OK;
    }
    return wb_dictionary_add(levels, text, code, call);
}

wb_status wb_text_apply(wb_text_operation operation, const wb_column *column,
                        const wb_column *pattern, const wb_column *replacement, int64_t part,
                        wb_column *out, wb_call *call) {
    WB_REQUIRE(column->storage == WB_TEXT, call, "this operation needs text");
    WB_SCOPED(release_editor)
    editor state = {.operation = operation, .replacements = replacement, .part = part};
    WB_TRY(prepare(&state, pattern, call));
    wb_storage storage = operation == WB_TEXT_LENGTH ? WB_INT
                         : operation < WB_TEXT_STRIP ? WB_BOOL
                                                     : WB_TEXT;
    WB_COLUMN(results);
    WB_DICTIONARY(levels);
    WB_TRY(wb_column_start(storage, column->level_count, &results, call));
    for (int64_t level = 0; level < column->level_count; level++) {
        wb_string text = wb_column_level(column, level);
        WB_TRY(level % WB_BLOCK_ROWS ? WB_OK : wb_call_check(call));
        if (storage == WB_TEXT) {
            WB_TRY(edit(&state, text, &levels, &results, level, call));
        } else if (storage == WB_INT) {
            ((int64_t *)results.values->data)[level] = measure(&state, text);
        } else if (measure(&state, text)) {
            wb_bitmap_set(results.values->data, level);
        }
    }
    WB_TRY(storage == WB_TEXT ? wb_dictionary_export(&levels, &results, call) : WB_OK);
    wb_column_finish(&results);
    return wb_column_take(&results, column, out, call);
}
