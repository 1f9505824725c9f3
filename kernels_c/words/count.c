/* Each different text is read once, and counts for all the rows that have it. */
#include <stdlib.h>

#include "frame/dictionary.h"
#include "runtime/pool.h"
#include "words/reader.h"

enum {
    /* Each shard has a vocabulary of its own, and merging those is serial. */
    MOST_SHARDS = 8,
    LEAST_SHARD_LEVELS = 4096,
    LEVELS_BETWEEN_CHECKS = 64,
};

typedef struct usage {
    int64_t rows;
    int64_t last_level; /* So that a text counts once for a word that it repeats. */
} usage;

typedef struct shard {
    _Alignas(64) int64_t texts; /* Threads write to neighbouring shards. */
    int64_t half_words;
    wb_dictionary words;
    usage *usages;
    int64_t usage_capacity;
} shard;

typedef struct census {
    const wb_column *column;
    const uint32_t *alphabet;
    int64_t *lengths; /* Of each level. If NULL, no vocabulary is kept either. */
    int64_t *rows_of_level;
    int64_t shard_count;
    shard shards[MOST_SHARDS];
    wb_scratch scratch;
} census;

static void release_census(census *job) {
    for (int index = 0; index < MOST_SHARDS; index++) {
        wb_dictionary_release(&job->shards[index].words);
        free(job->shards[index].usages);
    }
    wb_scratch_release(&job->scratch);
}

static wb_status find_usage(shard *own, wb_string word, usage **out, wb_call *call) {
    int64_t known = own->words.count;
    int32_t code;
    WB_TRY(wb_dictionary_add(&own->words, word, &code, call));
    if (code == known) {
        WB_TRY(wb_memory_reserve((void **)&own->usages, &own->usage_capacity, known + 1,
                                 sizeof(usage), call));
        own->usages[code] = (usage){0, -1};
    }
    *out = &own->usages[code];
    return WB_OK;
}

static wb_status read_shard(void *context, int64_t index, int worker, wb_call *call) {
    census *job = context;
    shard *own = &job->shards[index];
    int64_t size = wb_pieces(job->column->level_count, job->shard_count);
    int64_t end = wb_min(job->column->level_count, (index + 1) * size);
    WB_READER(reader);
    for (int64_t level = index * size; level < end; level++) {
        int64_t rows = job->rows_of_level[level];
        if (rows == 0) {
            continue;
        }
        WB_TRY(own->texts++ % LEVELS_BETWEEN_CHECKS ? WB_OK : wb_call_check(call));
        WB_TRY(wb_reader_read(&reader, wb_column_level(job->column, level), job->alphabet, call));
        own->half_words += reader.half_words;
        if (!job->lengths) {
            continue;
        }
        job->lengths[level] = reader.count;
        for (int64_t word = 0; word < reader.count; word++) {
            usage *used;
            WB_TRY(find_usage(own, wb_reader_phrase(&reader, word, 1), &used, call));
            used->rows += used->last_level == level ? 0 : rows;
            used->last_level = level;
        }
    }
    return WB_OK;
}

static wb_status take_census(census *job, wb_call *call) {
    const wb_column *column = job->column;
    WB_REQUIRE(column->storage == WB_TEXT, call, "only text has words");
    WB_TAKE_ZEROED(job->rows_of_level, &job->scratch, column->level_count, call);
    const int32_t *codes = column->values->data;
    for (int64_t row = 0; row < column->length; row++) {
        if (wb_column_has(column, row)) {
            job->rows_of_level[codes[row]]++;
        }
    }
    job->shard_count = wb_min(MOST_SHARDS, 1 + column->level_count / LEAST_SHARD_LEVELS);
    return wb_pool_run(job->shard_count, read_shard, job, call);
}

wb_status wb_words_measure(const wb_column *column, const uint32_t *alphabet, wb_prose *out,
                           wb_call *call) {
    WB_SCOPED(release_census) census job = {.column = column, .alphabet = alphabet};
    WB_TRY(take_census(&job, call));
    *out = (wb_prose){0};
    for (int64_t index = 0; index < job.shard_count; index++) {
        out->texts += job.shards[index].texts;
        out->words += (double)job.shards[index].half_words / 2;
    }
    return WB_OK;
}

static wb_status merge(shard *whole, const shard *part, wb_call *call) {
    for (int64_t code = 0; code < part->words.count; code++) {
        WB_TRY(code % WB_BLOCK_ROWS ? WB_OK : wb_call_check(call));
        usage *used;
        WB_TRY(find_usage(whole, wb_dictionary_get(&part->words, code), &used, call));
        used->rows += part->usages[code].rows;
    }
    return WB_OK;
}

static wb_status export_vocabulary(const shard *whole, wb_column *words, wb_column *rows,
                                   wb_call *call) {
    WB_TRY(wb_column_start(WB_TEXT, whole->words.count, words, call));
    WB_TRY(wb_column_start(WB_INT, whole->words.count, rows, call));
    WB_TRY(wb_dictionary_export(&whole->words, words, call));
    for (int32_t code = 0; code < whole->words.count; code++) {
        ((int32_t *)words->values->data)[code] = code;
        ((int64_t *)rows->values->data)[code] = whole->usages[code].rows;
    }
    wb_column_finish(words);
    wb_column_finish(rows);
    return WB_OK;
}

wb_status wb_words_count(const wb_column *column, const uint32_t *alphabet, wb_column *words,
                         wb_column *rows, wb_column *lengths, wb_call *call) {
    WB_COLUMN(of_levels);
    WB_TRY(wb_column_start(WB_INT, column->level_count, &of_levels, call));
    WB_SCOPED(release_census)
    census job = {.column = column, .alphabet = alphabet, .lengths = of_levels.values->data};
    memset(job.lengths, 0, (size_t)column->level_count * sizeof *job.lengths);
    WB_TRY(take_census(&job, call));
    for (int64_t index = 1; index < job.shard_count; index++) {
        WB_TRY(merge(&job.shards[0], &job.shards[index], call));
    }
    WB_TRY(export_vocabulary(&job.shards[0], words, rows, call));
    wb_column_finish(&of_levels);
    return wb_column_take(&of_levels, column, lengths, call);
}
