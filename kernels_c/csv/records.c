/* Whether a line end closes a record depends on every quote before it. So each chunk first guesses,
 * in parallel, that the first line in its range starts a record; then one quick pass checks each
 * guess against where the previous chunk really ended, and measures the rare wrong ones again. */
#include "csv/records.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "csv/marks.h"
#include "csv/spellings.h"
#include "runtime/pool.h"

enum {
    FIRST_OVERHANG = 16 << 10
};

void wb_flaw_record(wb_flaw *flaw, int64_t offset, int64_t column, const char *format, ...) {
    if (flaw->found && flaw->offset <= offset) {
        return;
    }
    flaw->found = true;
    flaw->offset = offset;
    flaw->column = column;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(flaw->message, sizeof flaw->message, format, arguments);
    va_end(arguments);
}

void wb_window_release(wb_window *window) {
    free(window->text);
    free(window->marks);
    free(window->fields);
    *window = (wb_window){0};
}

static wb_status report_change(wb_call *call) {
    return wb_call_fail(call, WB_IO, "the file changed while it was being read");
}

/* Copies bytes `begin` to `end` into the window, followed by zeros. */
static wb_status load(const wb_csv_options *options, int64_t begin, int64_t end, wb_window *window,
                      wb_call *call) {
    int64_t size = end - begin;
    int64_t padded = size + 2 * WB_MARK_PADDING;
    WB_TRY(wb_memory_reserve((void **)&window->text, &window->text_capacity, padded, 1, call));
    WB_TRY(wb_memory_reserve((void **)&window->marks, &window->mark_capacity, padded,
                             sizeof *window->marks, call));
    memset(window->text + size, 0, (size_t)(padded - size));
    if (options->bytes) {
        memcpy(window->text, options->bytes + begin, (size_t)size);
        return WB_OK;
    }
    for (int64_t done = 0; done < size;) {
        ssize_t got =
            pread(options->descriptor, window->text + done, (size_t)(size - done), begin + done);
        if (got == 0) {
            return report_change(call);
        }
        if (got < 0 && errno != EINTR) {
            return wb_call_fail(call, WB_IO, "reading failed: %s", strerror(errno));
        }
        done += wb_max(got, 0);
    }
    return WB_OK;
}

/* A walk over a window's marks. Positions are relative to the window. */
typedef struct cursor {
    const wb_csv_options *options;
    char *text;
    const uint32_t *mark;
    const uint32_t *last_mark; /* One past it. */
    int64_t record;            /* Where the current record starts. */
} cursor;

static cursor start_walk(const wb_csv_options *options, wb_window *window, int64_t size,
                         bool with_delimiters) {
    int64_t count = WB_DISPATCH(wb_marks)->find(
        window->text, size, with_delimiters ? options->delimiter : '\n', window->marks);
    return (cursor){options, window->text, window->marks, window->marks + count, 0};
}

/* Whether a quote starts a field, looking no further back than `limit`. */
static inline bool opens_field(const cursor *walk, int64_t limit, int64_t quote) {
    char delimiter = walk->options->delimiter;
    while (quote > limit && walk->text[quote - 1] == ' ' && delimiter != ' ') {
        quote--;
    }
    return quote == limit || walk->text[quote - 1] == delimiter ||
           (delimiter == ' ' && walk->text[quote - 1] == '\t');
}

/* Moves from an opening quote to its closing quote. Returns false if the window ends first. */
static inline bool skip_quoted(cursor *walk) {
    for (walk->mark++; walk->mark < walk->last_mark; walk->mark++) {
        const char *at = walk->text + *walk->mark;
        if (at[0] == '"' && at[1] != '"') {
            return true;
        }
        walk->mark += at[0] == '"';
    }
    return false;
}

/* Moves past the line end at the current mark. Returns whether the line was a row. */
static inline bool finish_line(cursor *walk) {
    int64_t at = *walk->mark;
    int64_t first = walk->record;
    while (first < at && (walk->text[first] == ' ' ||
                          (walk->text[first] == '\t' && walk->options->delimiter != '\t'))) {
        first++;
    }
    bool is_row = first < at || walk->options->column_count == 1;
    bool crlf = walk->text[at] == '\r' && walk->text[at + 1] == '\n';
    walk->mark += crlf;
    walk->record = at + 1 + crlf;
    return is_row;
}

/* Gives the input's last line the line end that it may lack. Returns the window's new size. */
static int64_t terminate(wb_window *window, int64_t size) {
    if (size > 0 && window->text[size - 1] != '\n') {
        window->text[size++] = '\n';
    }
    return size;
}

/* Measures the records that start from `chunk->begin` up to `limit`, reading `overhang` bytes
 * further to finish the last. If that is not enough, `chunk->end` is -1 and `*stuck` is where the
 * unfinished record or quote starts. With `guess`, it begins at the next line instead. */
static wb_status measure(const wb_csv_options *options, int64_t limit, int64_t overhang, bool guess,
                         wb_window *window, wb_chunk *chunk, int64_t *stuck, wb_call *call) {
    int64_t origin = chunk->begin - guess;
    int64_t end = wb_min(options->end, limit + overhang);
    WB_TRY(load(options, origin, end, window, call));
    bool at_end = end == options->end;
    int64_t size = at_end ? terminate(window, end - origin) : end - origin;
    cursor walk = start_walk(options, window, size, false);
    chunk->rows = 0;
    for (; walk.mark < walk.last_mark && origin + walk.record < limit; walk.mark++) {
        int64_t at = *walk.mark;
        if (walk.text[at] != '"') {
            chunk->rows += finish_line(&walk) && !guess;
            chunk->begin = guess ? origin + walk.record : chunk->begin;
            guess = false;
        } else if (!guess && opens_field(&walk, walk.record, at) && !skip_quoted(&walk)) {
            chunk->end = -1;
            *stuck = origin + at;
            return WB_OK;
        }
    }
    /* A record that ends with the window may yet have the LF of a CRLF to come. */
    bool finished = !guess && origin + walk.record >= limit && (at_end || walk.record < size);
    chunk->end = finished ? wb_min(origin + walk.record, options->end) : -1;
    *stuck = origin + walk.record;
    return WB_OK;
}

static int64_t nominal_start(const wb_csv_options *options, int64_t index) {
    return wb_min(options->end, options->begin + index * options->chunk_bytes);
}

typedef struct guess_job {
    const wb_csv_options *options;
    wb_window *windows;
    wb_chunk *chunks;
} guess_job;

static wb_status guess_chunk(void *context, int64_t index, int worker, wb_call *call) {
    const guess_job *job = context;
    wb_chunk *chunk = &job->chunks[index];
    int64_t stuck;
    chunk->begin = nominal_start(job->options, index);
    return measure(job->options, nominal_start(job->options, index + 1), FIRST_OVERHANG, index > 0,
                   &job->windows[worker], chunk, &stuck, call);
}

static wb_status measure_exactly(const wb_csv_options *options, int64_t limit, wb_window *window,
                                 wb_chunk *chunk, wb_flaw *flaw, wb_call *call) {
    for (int64_t overhang = FIRST_OVERHANG;; overhang *= 4) {
        int64_t stuck;
        WB_TRY(wb_call_check(call));
        WB_TRY(measure(options, limit, overhang, false, window, chunk, &stuck, call));
        if (chunk->end >= 0) {
            return WB_OK;
        }
        if (limit + overhang >= options->end) {
            wb_flaw_record(flaw, stuck, -1, "a quote opens here and is never closed");
            return WB_OK;
        }
        if (overhang >= WB_CSV_MAX_RECORD_BYTES) {
            wb_flaw_record(flaw, stuck, -1, "the row is longer than %d MiB; is a quote left open?",
                           WB_CSV_MAX_RECORD_BYTES >> 20);
            return WB_OK;
        }
    }
}

wb_status wb_chunks_find(const wb_csv_options *options, wb_window *windows, wb_chunk *chunks,
                         wb_flaw *flaw, wb_call *call) {
    int64_t count = wb_chunk_count(options);
    WB_TRY(wb_pool_run(count, guess_chunk, &(guess_job){options, windows, chunks}, call));
    int64_t position = options->begin;
    int64_t rows = 0;
    for (int64_t index = 0; index < count && !flaw->found; index++) {
        wb_chunk *chunk = &chunks[index];
        int64_t limit = nominal_start(options, index + 1);
        if (chunk->begin != position || chunk->end < 0) {
            *chunk = (wb_chunk){.begin = position, .end = position};
            if (position < limit) {
                WB_TRY(measure_exactly(options, limit, windows, chunk, flaw, call));
            }
        }
        chunk->first_row = rows;
        rows += chunk->rows;
        position = chunk->end;
    }
    return WB_OK;
}

/* Strips the quotes of a field that has them at both ends, and halves the doubled ones in place. A
 * field with more text after its closing quote stays as it was written. */
static wb_csv_field unquote(char *text, int64_t begin, int64_t open, int64_t close, int64_t end) {
    for (int64_t at = close + 1; at < end; at++) {
        if (text[at] != ' ') {
            return (wb_csv_field){(uint32_t)begin, (uint32_t)(end - begin), false};
        }
    }
    int64_t kept = open + 1;
    for (int64_t at = open + 1; at < close; at += 1 + (text[at] == '"')) {
        text[kept++] = text[at];
    }
    return (wb_csv_field){(uint32_t)open + 1, (uint32_t)(kept - open - 1), true};
}

static bool is_blank(const char *text, wb_csv_field field) {
    return wb_string_trim((wb_string){text + field.begin, field.size}).size == 0;
}

/* Nearly every row of most files is a mark per column: delimiters, and then the line end. That is
 * checked while the fields are written, with no branch. */
static inline bool split_plain_row(cursor *walk, wb_csv_field *row) {
    int64_t width = walk->options->column_count;
    char delimiter = walk->options->delimiter;
    const uint32_t *marks = walk->mark;
    const char *text = walk->text;
    if (delimiter == ' ' || walk->last_mark - marks < width ||
        (text[marks[width - 1]] != '\n' && text[marks[width - 1]] != '\r')) {
        return false;
    }
    uint32_t begin = (uint32_t)walk->record;
    int64_t delimiters = 0;
    for (int64_t column = 0; column < width; column++) {
        uint32_t end = marks[column];
        row[column] = (wb_csv_field){begin, end - begin, false};
        delimiters += text[end] == delimiter;
        begin = end + 1;
    }
    walk->mark += delimiters == width - 1 ? width - 1 : 0;
    return delimiters == width - 1;
}

/* Splits any record, stopping on its line end. Returns its fields, or -1 if the marks run out. */
static int64_t split_any_row(cursor *walk, wb_csv_field *row) {
    bool collapses = walk->options->delimiter == ' ';
    int64_t count = 0;
    int64_t begin = walk->record;
    int64_t open = -1;
    int64_t close = -1;
    for (; walk->mark < walk->last_mark; walk->mark++) {
        int64_t at = *walk->mark;
        char byte = walk->text[at];
        if (byte == '"') {
            /* Earlier fields may have been rewritten, so the search stays within this one. */
            if (opens_field(walk, begin, at)) {
                if (!skip_quoted(walk)) {
                    return -1;
                }
                open = at;
                close = *walk->mark;
            }
            continue;
        }
        row[count] = open >= begin ? unquote(walk->text, begin, open, close, at)
                                   : (wb_csv_field){(uint32_t)begin, (uint32_t)(at - begin), false};
        count += at > begin || !collapses;
        begin = at + 1;
        if (byte == '\n' || byte == '\r') {
            return count;
        }
    }
    return -1;
}

/* Drops blank extra fields, and pads if that is allowed. Records a flaw if the row still misfits.
 */
static void fit_row(const cursor *walk, wb_csv_field *row, int64_t count, int64_t offset,
                    wb_chunk *chunk, wb_flaw *flaw) {
    int64_t width = walk->options->column_count;
    bool blank = true;
    for (int64_t field = 0; field < count; field++) {
        blank &= is_blank(walk->text, row[field]);
    }
    while (count > width && is_blank(walk->text, row[count - 1])) {
        count--;
    }
    if (count > width || (count < width && !walk->options->pad_rows && !blank)) {
        wb_flaw_record(flaw, offset, -1, "expected %" PRId64 " field%s, found %" PRId64 "%s", width,
                       width == 1 ? "" : "s", count,
                       count < width ? "; pad_rows=True reads the rest as missing" : "");
    }
    chunk->short_rows += count < width && !blank;
    for (; count < width; count++) {
        row[count] = (wb_csv_field){0};
    }
}

wb_status wb_chunk_split(const wb_csv_options *options, wb_chunk *chunk, wb_window *window,
                         wb_flaw *flaw, wb_call *call) {
    WB_TRY(load(options, chunk->begin, chunk->end, window, call));
    cursor walk = start_walk(options, window, terminate(window, chunk->end - chunk->begin), true);
    int64_t width = options->column_count;
    int64_t rows = 0;
    chunk->short_rows = chunk->bare_rows = 0;
    for (; walk.mark < walk.last_mark && !flaw->found; walk.mark++) {
        int64_t needed = (rows + 1) * width + (walk.last_mark - walk.mark);
        if (needed > window->field_capacity) {
            WB_TRY(wb_memory_reserve((void **)&window->fields, &window->field_capacity, needed,
                                     sizeof *window->fields, call));
        }
        wb_csv_field *row = window->fields + rows * width;
        int64_t start = walk.record;
        int64_t count = split_plain_row(&walk, row) ? width : split_any_row(&walk, row);
        if (count < 0) {
            return report_change(call);
        }
        bool bare = count > 1 && *walk.mark - start == count - 1;
        if (finish_line(&walk)) {
            if (count != width) {
                fit_row(&walk, row, count, chunk->begin + start, chunk, flaw);
            }
            chunk->bare_rows += bare;
            rows++;
        }
    }
    return flaw->found || rows == chunk->rows ? WB_OK : report_change(call);
}
