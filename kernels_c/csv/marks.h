/* Finding the bytes that give delimited text its structure. */
#pragma once

#include "runtime/dispatch.h"

/* How far `find` may read past the text and write past the marks. */
#define WB_MARK_PADDING 64

typedef struct wb_mark_loops {
    /* Writes the position of every quote, CR, LF and delimiter, and returns how many there are. If
     * the delimiter is a space, a tab is one too. */
    int64_t (*find)(const char *text, int64_t size, char delimiter, uint32_t *marks);
} wb_mark_loops;

WB_DECLARE_VARIANTS(wb_mark_loops, wb_marks);
