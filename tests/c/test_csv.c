#include "csv/spellings.h"
#include "harness.h"
#include "wb_csv.h"

enum {
    COLUMNS = 2
};

typedef struct table {
    wb_call call;
    wb_csv_outcome fault;
    wb_column columns[COLUMNS];
    wb_csv_report reports[COLUMNS];
} table;

static void release_table(table *result) {
    for (int column = 0; column < COLUMNS; column++) {
        wb_column_release(&result->columns[column]);
    }
}

static table read_text(const char *text, int64_t chunk_bytes) {
    table result = {0};
    wb_csv_options options = {
        .bytes = text,
        .end = (int64_t)strlen(text),
        .chunk_bytes = chunk_bytes,
        .delimiter = ',',
        .decimal = '.',
        .null_words = (const char *[]){"NA"},
        .null_word_count = 1,
        .column_count = COLUMNS,
        .kinds = (wb_csv_kind[COLUMNS]){0},
    };
    wb_csv_read(&options, (wb_column *[]){&result.columns[0], &result.columns[1]}, result.reports,
                &result.fault, &result.call);
    return result;
}

static bool same_buffer(const wb_buffer *a, const wb_buffer *b) {
    return a && b ? a->size == b->size && !memcmp(a->data, b->data, (size_t)a->size) : a == b;
}

/* Mostly well-formed rows of awkward fields. */
static void make_text(char *text) {
    static const char *const FIELDS[] = {
        "",
        "1",
        "-7",
        "2.5",
        "1e400",
        "NA",
        "true",
        "x",
        "\"a,\n\"\"b\"",
        " \"q\" ",
        "3\"",
        "007",
        "2020-01-01",
        "2020-01-01T00:00:00.123456789Z",
        "99999999999999999999",
        "\"",
        "\xc3\xa9",
    };
    static const char *const ENDINGS[] = {"\n", "\r\n", "\r", "\n\n", ",\n"};
    int64_t variety = 1 + draw(COUNT(FIELDS));
    *text = 0;
    for (int64_t row = draw(12); row > 0; row--) {
        text += sprintf(text, "%s,%s%s", FIELDS[draw(variety)],
                        FIELDS[COUNT(FIELDS) - 1 - draw(variety)],
                        row > 1 || draw(2) ? ENDINGS[draw(COUNT(ENDINGS))] : "");
    }
}

static void chunks_never_change_the_result(void) {
    char text[1024];
    make_text(text);
    WB_SCOPED(release_table) table whole = read_text(text, 1 << 16);
    WB_SCOPED(release_table) table cut = read_text(text, 1 + draw(20));
    CHECK(whole.call.status == cut.call.status && whole.fault.offset == cut.fault.offset);
    CHECK(whole.call.status == WB_OK || whole.call.status == WB_PARSE);
    for (int column = 0; whole.call.status == WB_OK && column < COLUMNS; column++) {
        const wb_column *a = &whole.columns[column];
        const wb_column *b = &cut.columns[column];
        CHECK(whole.reports[column].kind == cut.reports[column].kind);
        CHECK(same_buffer(a->values, b->values) && same_buffer(a->validity, b->validity));
        CHECK(same_buffer(a->offsets, b->offsets) && same_buffer(a->bytes, b->bytes));
    }
}

static void values_and_faults_are_found(void) {
    WB_SCOPED(release_table) table good = read_text("1,\"2.5\"\r\nNA,3", 4);
    CHECK(good.reports[0].kind == WB_CSV_INT && isnan(cell(&good.columns[0], 1)));
    CHECK(cell(&good.columns[1], 0) == 2.5 && cell(&good.columns[1], 1) == 3);
    WB_SCOPED(release_table) table wide = read_text("1,2\n3,4,5\n", 4);
    CHECK(wide.fault.offset == 4 && !strcmp(wide.call.message, "expected 2 fields, found 3"));
    WB_SCOPED(release_table) table legacy = read_text("K\xf6ln,1\n", 4);
    CHECK(legacy.call.status == WB_PARSE && legacy.fault.bad_encoding);
}

static void floats_equal_the_c_librarys(void) {
    char text[80];
    int size = sprintf(text, "%d", (int)draw(1000));
    text[size++] = '.';
    for (int64_t digits = draw(22); digits > 0; digits--) {
        text[size++] = (char)('0' + draw(10));
    }
    size += sprintf(text + size, "e%d", (int)(draw(4) ? draw(60) - 30 : draw(640) - 340));
    double value;
    unsigned clues = 0;
    CHECK(
        wb_parse_float((wb_string){text, size}, (wb_number_style){'.', 0, false}, &value, &clues));
    CHECK(value == strtod(text, NULL));
}

void run_tests(void) {
    values_and_faults_are_found();
    for (int trial = 0; trial < 1500; trial++) {
        chunks_never_change_the_result();
    }
    for (int trial = 0; trial < 100000; trial++) {
        floats_equal_the_c_librarys();
    }
}
