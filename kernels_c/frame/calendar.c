#include "frame/column.h"
#include "wb_values.h"

enum {
    DAYS_PER_ERA = 146097, /* Four hundred years. */
    MARCH_OF_YEAR_ZERO = -719468,
};

typedef struct date {
    int64_t year;
    int64_t month;
    int64_t day;
    int64_t day_of_year;
} date;

static inline int64_t floor_divide(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static inline int64_t floor_remainder(int64_t a, int64_t b) {
    return a % b + (a % b < 0 ? b : 0);
}

/* Counting years from March puts the leap day last, and gives the months a regular pattern. */
static date date_of(int64_t days) {
    int64_t era = floor_divide(days - MARCH_OF_YEAR_ZERO, DAYS_PER_ERA);
    int64_t day = floor_remainder(days - MARCH_OF_YEAR_ZERO, DAYS_PER_ERA);
    int64_t year = (day - day / 1460 + day / 36524 - day / (DAYS_PER_ERA - 1)) / 365;
    int64_t since_march = day - (365 * year + year / 4 - year / 100);
    int64_t month = (5 * since_march + 2) / 153;
    bool leap = year % 4 == 0 && (year % 100 != 0 || year == 0);
    bool next_year = month >= 10;
    return (date){
        .year = 400 * era + year + next_year,
        .month = next_year ? month - 9 : month + 3,
        .day = since_march - (153 * month + 2) / 5 + 1,
        .day_of_year = next_year ? since_march - 305 : since_march + 60 + leap,
    };
}

static int64_t part_of(wb_date_part part, int64_t seconds) {
    int64_t days = floor_divide(seconds, 86400);
    int64_t weekday = floor_remainder(days + 3, 7);
    switch (part) {
    case WB_YEAR:
        return date_of(days).year;
    case WB_QUARTER:
        return (date_of(days).month + 2) / 3;
    case WB_MONTH:
        return date_of(days).month;
    case WB_WEEK:
        /* A week belongs to the year of its Thursday. */
        return (date_of(days - weekday + 3).day_of_year + 6) / 7;
    case WB_DAY:
        return date_of(days).day;
    case WB_WEEKDAY:
        return weekday;
    case WB_DAY_OF_YEAR:
        return date_of(days).day_of_year;
    case WB_HOUR:
        return floor_remainder(seconds, 86400) / 3600;
    case WB_MINUTE:
        return floor_remainder(seconds, 3600) / 60;
    default:
        return floor_remainder(seconds, 60);
    }
}

typedef struct extraction {
    wb_date_part part;
    int64_t ticks_per_second;
    const int64_t *ticks;
    int64_t *out;
} extraction;

static wb_status extract_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const extraction job = *(const extraction *)context;
    for (int64_t row = start; row < start + count; row++) {
        job.out[row] = part_of(job.part, floor_divide(job.ticks[row], job.ticks_per_second));
    }
    return WB_OK;
}

wb_status wb_times_part(wb_date_part part, const wb_column *column, int64_t ticks_per_second,
                        wb_column *out, wb_call *call) {
    WB_REQUIRE(column->storage == WB_INT && ticks_per_second >= 1, call,
               "times are counts of ticks");
    WB_TRY(wb_column_start_like(column, WB_INT, out, call));
    wb_column_finish(out);
    extraction job = {part, ticks_per_second, column->values->data, out->values->data};
    return wb_blocks_run(column->length, extract_block, &job, call);
}
