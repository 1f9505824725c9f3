/* The passes over the input: find the chunks, read them until every column's kind has settled, and
 * finish the columns. Most files need one reading pass. */
#include <inttypes.h>
#include <stdatomic.h>

#include "csv/draft.h"
#include "csv/spellings.h"
#include "runtime/pool.h"

typedef struct reader {
    const wb_csv_options *options;
    int threads;
    wb_window *windows; /* One per thread, */
    wb_flaw *flaws;     /* and likewise. */
    _Atomic int64_t flawed_chunk;
    wb_chunk *chunks;
    int64_t draft_count;
    wb_draft *drafts;
    uint64_t null_words;
    wb_column *const *out;
    wb_csv_report *reports;
    wb_csv_outcome *outcome;
    wb_scratch memory;
} reader;

static void release_dictionaries(const reader *state, wb_draft *draft) {
    for (int worker = 0; worker < state->threads; worker++) {
        wb_dictionary_release(&draft->dictionaries[worker]);
    }
}

static void release_reader(reader *state) {
    for (int worker = 0; state->windows && worker < state->threads; worker++) {
        wb_window_release(&state->windows[worker]);
    }
    for (int64_t column = 0; column < state->draft_count; column++) {
        wb_column_release(&state->drafts[column].slots);
        release_dictionaries(state, &state->drafts[column]);
    }
    wb_scratch_release(&state->memory);
}

static wb_status start_drafts(reader *state, int64_t rows, wb_call *call) {
    const wb_csv_options *options = state->options;
    int64_t chunk_count = wb_chunk_count(options);
    wb_draft_part *parts;
    wb_dictionary *dictionaries;
    WB_TAKE_ZEROED(parts, &state->memory, options->column_count * chunk_count, call);
    WB_TAKE_ZEROED(dictionaries, &state->memory, options->column_count * state->threads, call);
    WB_TAKE_ZEROED(state->drafts, &state->memory, options->column_count, call);
    for (int64_t index = 0; index < options->column_count; index++) {
        if (options->skipped && options->skipped[index]) {
            continue;
        }
        wb_draft *draft = &state->drafts[state->draft_count++];
        draft->options = options;
        draft->index = index;
        draft->kind = options->kinds[index];
        draft->parts = parts + index * chunk_count;
        draft->dictionaries = dictionaries + index * state->threads;
        WB_REQUIRE(draft->kind <= WB_CSV_TEXT, call, "there is no such kind of column");
        WB_TRY(wb_column_start(WB_INT, rows, &draft->slots, call));
    }
    return WB_OK;
}

static bool is_stale(const wb_draft *draft, int64_t chunk) {
    return !draft->parts[chunk].done || draft->parts[chunk].kind != draft->kind;
}

static bool has_stale_parts(const reader *state, int64_t chunk) {
    for (int64_t column = 0; column < state->draft_count; column++) {
        if (is_stale(&state->drafts[column], chunk)) {
            return true;
        }
    }
    return false;
}

static wb_status read_chunk(void *context, int64_t index, int worker, wb_call *call) {
    reader *state = context;
    if (index > state->flawed_chunk || (state->drafts && !has_stale_parts(state, index))) {
        return WB_OK;
    }
    wb_window *window = &state->windows[worker];
    wb_flaw flaw = {0};
    WB_TRY(wb_chunk_split(state->options, &state->chunks[index], window, &flaw, call));
    bool whole = !flaw.found;
    for (int64_t column = 0; whole && column < state->draft_count; column++) {
        wb_draft *draft = &state->drafts[column];
        if (is_stale(draft, index)) {
            WB_TRY(wb_draft_read(draft, state->chunks, index, window, worker, &flaw, call));
        }
    }
    if (flaw.found) {
        wb_flaw_record(&state->flaws[worker], flaw.offset, flaw.column, "%s", flaw.message);
        state->flawed_chunk = index;
    }
    return WB_OK;
}

static wb_status report_first_flaw(const reader *state, wb_call *call) {
    const wb_flaw *first = NULL;
    for (const wb_flaw *flaw = state->flaws; flaw < state->flaws + state->threads; flaw++) {
        if (flaw->found && (!first || flaw->offset < first->offset)) {
            first = flaw;
        }
    }
    if (!first) {
        return WB_OK;
    }
    state->outcome->offset = first->offset;
    state->outcome->column = first->column;
    return wb_call_fail(call, WB_PARSE, "%s", first->message);
}

static bool is_settled(const reader *state) {
    for (int64_t chunk = 0; chunk < wb_chunk_count(state->options); chunk++) {
        if (has_stale_parts(state, chunk)) {
            return false;
        }
    }
    return true;
}

/* The rules that need a whole column: integers past int64 are identifiers, and times with and
 * without offsets cannot share a column. */
static wb_status apply_column_rules(reader *state, wb_draft *draft, wb_call *call) {
    bool requested = wb_draft_is_requested(draft);
    bool mixed_zones = draft->clues & WB_SPELT_ZONED && draft->clues & WB_SPELT_LOCAL;
    bool oversized = draft->kind == WB_CSV_FLOAT && !(draft->clues & WB_SPELT_FRACTION);
    if (requested && mixed_zones) {
        state->outcome->column = draft->index;
        return wb_call_fail(call, WB_PARSE, "some times have a UTC offset and some have none");
    }
    if (!requested && (mixed_zones || oversized)) {
        draft->kind = WB_CSV_TEXT;
    }
    return WB_OK;
}

/* The columns that are not text show which words this file writes for a gap. A column of nothing
 * but other null words is text after all. */
static void weigh_null_words(reader *state) {
    state->null_words = state->options->null_words_are_certain ? UINT64_MAX : 0;
    wb_draft *end = state->drafts + state->draft_count;
    for (const wb_draft *draft = state->drafts; draft < end; draft++) {
        if (draft->kind != WB_CSV_TEXT && draft->kind != WB_CSV_EMPTY) {
            state->null_words |= draft->null_words;
        }
    }
    for (wb_draft *draft = state->drafts; draft < end; draft++) {
        if (draft->kind == WB_CSV_EMPTY && draft->null_words & ~state->null_words) {
            draft->kind = WB_CSV_TEXT;
        }
    }
}

static wb_status read_until_settled(reader *state, wb_call *call) {
    do {
        WB_TRY(wb_pool_run(wb_chunk_count(state->options), read_chunk, state, call));
        WB_TRY(report_first_flaw(state, call));
        for (int64_t column = 0; column < state->draft_count; column++) {
            WB_TRY(apply_column_rules(state, &state->drafts[column], call));
        }
        if (is_settled(state)) {
            weigh_null_words(state);
        }
    } while (!is_settled(state));
    return WB_OK;
}

static wb_status finish_column(void *context, int64_t index, int worker, wb_call *call) {
    reader *state = context;
    wb_draft *draft = &state->drafts[index];
    WB_TRY(wb_draft_finish(draft, state->chunks, state->null_words, state->out[draft->index],
                           &state->reports[draft->index], &state->outcome->bad_encoding, call));
    release_dictionaries(state, draft);
    return WB_OK;
}

static wb_status check_options(const wb_csv_options *options, wb_call *call) {
    WB_REQUIRE(options->begin >= 0 && options->begin <= options->end, call,
               "the data cannot end before it begins");
    WB_REQUIRE(options->chunk_bytes >= 1 && options->chunk_bytes <= WB_CSV_MAX_RECORD_BYTES, call,
               "the chunk size is out of range");
    WB_REQUIRE(options->column_count >= 1, call, "a table needs a column");
    WB_REQUIRE(!strchr("\"\r\n", options->delimiter), call,
               "the delimiter cannot be a quote, a line end or NUL");
    WB_REQUIRE(options->null_word_count <= WB_CSV_MAX_NULL_WORDS, call,
               "there can be at most %d null words", WB_CSV_MAX_NULL_WORDS);
    return WB_OK;
}

static wb_status find_chunks(reader *state, wb_call *call) {
    const wb_csv_options *options = state->options;
    *state->outcome = (wb_csv_outcome){.offset = -1, .column = -1};
    WB_TRY(check_options(options, call));
    state->threads = wb_pool_size();
    WB_TAKE_ZEROED(state->windows, &state->memory, state->threads, call);
    WB_TAKE_ZEROED(state->flaws, &state->memory, state->threads, call);
    WB_TAKE_ZEROED(state->chunks, &state->memory, wb_chunk_count(options), call);
    WB_TRY(wb_chunks_find(options, state->windows, state->chunks, state->flaws, call));
    return report_first_flaw(state, call);
}

wb_status wb_csv_cut(const wb_csv_options *options, int64_t *ends, wb_csv_outcome *outcome,
                     wb_call *call) {
    WB_SCOPED(release_reader) reader state = {.options = options, .outcome = outcome};
    WB_TRY(find_chunks(&state, call));
    for (int64_t index = 0; index < wb_chunk_count(options); index++) {
        ends[index] = state.chunks[index].end;
    }
    return WB_OK;
}

wb_status wb_csv_read(const wb_csv_options *options, wb_column *const *out, wb_csv_report *reports,
                      wb_csv_outcome *outcome, wb_call *call) {
    WB_SCOPED(release_reader)
    reader state = {
        .options = options,
        .flawed_chunk = INT64_MAX,
        .out = out,
        .reports = reports,
        .outcome = outcome,
    };
    WB_TRY(find_chunks(&state, call));
    int64_t count = wb_chunk_count(options);

    /* Too few bytes for this many fields means that some row is short. Find it before allocating
     * columns that could be far larger than the input. */
    int64_t rows = count ? state.chunks[count - 1].first_row + state.chunks[count - 1].rows : 0;
    if (!options->pad_rows && rows > (options->end - options->begin + 1) / options->column_count) {
        WB_TRY(wb_pool_run(count, read_chunk, &state, call));
        WB_TRY(report_first_flaw(&state, call));
    }
    if (rows > wb_memory_installed() / (int64_t)sizeof(int64_t) / options->column_count) {
        return wb_call_fail(call, WB_NO_MEMORY,
                            "%" PRId64 " rows of %" PRId64 " columns do not fit in memory", rows,
                            options->column_count);
    }
    WB_TRY(start_drafts(&state, rows, call));
    WB_TRY(read_until_settled(&state, call));
    for (const wb_chunk *chunk = state.chunks; chunk < state.chunks + count; chunk++) {
        outcome->short_rows += chunk->short_rows;
        outcome->bare_rows += chunk->bare_rows;
    }
    return wb_pool_run(state.draft_count, finish_column, &state, call);
}
