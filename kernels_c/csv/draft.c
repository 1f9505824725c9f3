#include "csv/draft.h"

#include <stdatomic.h>

#include "csv/short_numbers.h"
#include "csv/spellings.h"

uint64_t wb_null_word_bit(const wb_csv_options *options, wb_string text, bool quoted) {
    int word = wb_null_word_find(options->null_words, options->null_word_count, text);
    return word < 0 ? 0 : (uint64_t)1 << (word + (quoted ? WB_CSV_MAX_NULL_WORDS : 0));
}

/* One column of one chunk. */
typedef struct strip {
    wb_draft *draft;
    wb_chunk chunk;
    const char *text;
    const wb_csv_field *fields;
    int64_t width;
    wb_number_style style;
} strip;

static inline wb_csv_field field_at(const strip *part, int64_t row) {
    return part->fields[row * part->width];
}

static inline wb_string text_of(const strip *part, wb_csv_field field) {
    return (wb_string){part->text + field.begin, field.size};
}

/* Returns the first row that is not of this kind, or the number of rows. */
static int64_t read_values(const strip *part, wb_csv_kind kind) {
    wb_draft *draft = part->draft;
    const wb_csv_options *options = draft->options;
    int64_t *slots = (int64_t *)draft->slots.values->data + part->chunk.first_row;
    uint64_t *validity = draft->slots.validity->data;
    unsigned clues = 0;
    uint64_t null_words = 0;
    const wb_short_number_loops *easy = WB_DISPATCH(wb_short_numbers);
    /* Only the caller's own null words, such as -999, can also be values. */
    bool check_first = options->null_words_are_certain;
    for (int64_t row = 0; row < part->chunk.rows; row++) {
        const wb_csv_field *next = part->fields + row * part->width;
        int64_t left = part->chunk.rows - row;
        if (kind == WB_CSV_INT && !check_first) {
            row += easy->integers(part->text, next, part->width, left, slots + row);
        } else if (kind == WB_CSV_FLOAT && !check_first) {
            int64_t read = easy->floats(part->text, next, part->width, left, options->decimal,
                                        (double *)slots + row);
            clues |= read ? WB_SPELT_FRACTION : 0;
            row += read;
        }
        if (row == part->chunk.rows) {
            break;
        }
        wb_csv_field field = field_at(part, row);
        wb_string text = wb_string_trim(text_of(part, field));
        if (!(check_first && wb_null_word_bit(options, text, false)) &&
            wb_parse_as(kind, text, part->style, WB_ISO_DATES, &slots[row], &clues)) {
            continue;
        }
        uint64_t word = wb_null_word_bit(options, text, field.quoted);
        if (text.size > 0 && !word) {
            return row;
        }
        null_words |= word;
        slots[row] = 0;
        /* Neighbouring chunks share the bitmap words at their ends. */
        int64_t position = part->chunk.first_row + row;
        __atomic_fetch_and(&validity[position >> 6], ~((uint64_t)1 << (position & 63)),
                           __ATOMIC_RELAXED);
    }
    draft->clues |= clues;
    draft->null_words |= null_words;
    return part->chunk.rows;
}

/* A slot is twice the code in this thread's dictionary, plus one if the field was quoted. */
static wb_status read_text(const strip *part, wb_dictionary *dictionary, wb_call *call) {
    int64_t *slots = (int64_t *)part->draft->slots.values->data + part->chunk.first_row;
    bool padded = part->draft->options->padded;
    for (int64_t row = 0; row < part->chunk.rows; row++) {
        wb_csv_field field = field_at(part, row);
        wb_string text = text_of(part, field);
        int32_t code;
        WB_TRY(wb_dictionary_add(dictionary, padded && !field.quoted ? wb_string_trim(text) : text,
                                 &code, call));
        slots[row] = 2 * (int64_t)code + field.quoted;
    }
    return WB_OK;
}

static wb_csv_kind narrowest_kind(wb_string text, wb_number_style style) {
    wb_csv_kind kind = WB_CSV_BOOL;
    union {
        int64_t integer;
        double real;
    } slot;
    unsigned clues = 0;
    while (!wb_parse_as(kind, text, style, WB_ISO_DATES, &slot, &clues)) {
        kind++;
    }
    return kind;
}

/* The narrowest kind that holds both. */
static wb_csv_kind join(wb_csv_kind a, wb_csv_kind b) {
    wb_csv_kind narrow = a < b ? a : b;
    wb_csv_kind wide = a < b ? b : a;
    bool nested = narrow == WB_CSV_EMPTY || narrow == wide ||
                  (narrow == WB_CSV_INT && wide == WB_CSV_FLOAT) ||
                  (narrow == WB_CSV_MICROSECONDS && wide == WB_CSV_NANOSECONDS);
    return nested ? wide : WB_CSV_TEXT;
}

static void widen(wb_draft *draft, wb_csv_kind needed) {
    wb_csv_kind current = draft->kind;
    while (!atomic_compare_exchange_weak(&draft->kind, &current, join(current, needed))) {
    }
}

wb_status wb_draft_read(wb_draft *draft, const wb_chunk *chunks, int64_t index,
                        const wb_window *window, int worker, wb_flaw *flaw, wb_call *call) {
    static const char *const NOUNS[] = {"",         "true or false", "a 64-bit integer",
                                        "a number", "a date",        "a date"};
    const wb_csv_options *options = draft->options;
    bool requested = wb_draft_is_requested(draft);
    strip part = {draft,
                  chunks[index],
                  window->text,
                  window->fields + draft->index,
                  options->column_count,
                  (wb_number_style){options->decimal, options->thousands, requested}};
    for (;;) {
        wb_csv_kind kind = draft->kind;
        draft->parts[index] = (wb_draft_part){true, (uint8_t)kind, (uint8_t)worker};
        if (kind == WB_CSV_TEXT) {
            return read_text(&part, &draft->dictionaries[worker], call);
        }
        int64_t row = read_values(&part, kind);
        if (row == part.chunk.rows) {
            return WB_OK;
        }
        wb_csv_field field = field_at(&part, row);
        wb_string text = wb_string_trim(text_of(&part, field));
        wb_csv_kind needed = join(kind, narrowest_kind(text, part.style));
        /* A date outside the range of nanoseconds fits a narrower kind, but not this one. */
        needed = needed == kind ? WB_CSV_TEXT : needed;
        if (requested && needed != WB_CSV_NANOSECONDS) {
            wb_flaw_record(flaw, part.chunk.begin + field.begin, draft->index, "\"%.*s\" is not %s",
                           (int)wb_min(text.size, 60), text.bytes, NOUNS[kind]);
            return WB_OK;
        }
        widen(draft, needed);
    }
}
