/* Numbers as people write them: "$1,234.50", "(12)", "1 234,5 €", "12 %", "−3", "45-". */
#include "csv/spellings.h"

#define LITERAL(text) {text, sizeof text - 1}

static const wb_string SPACES[] = {LITERAL(" "), LITERAL("\u00A0"), LITERAL("\u202F"),
                                   LITERAL("\u2009")};
static const wb_string MINUSES[] = {LITERAL("-"), LITERAL("\u2212"), LITERAL("\u2013")};
static const wb_string APOSTROPHES[] = {LITERAL("'"), LITERAL("\u2019")};

/* A sign that ends with another comes before it. */
static const wb_string SIGNS[] = {
    LITERAL("US$"), LITERAL("CA$"), LITERAL("AU$"), LITERAL("NZ$"), LITERAL("HK$"), LITERAL("R$"),
    LITERAL("C$"),  LITERAL("A$"),  LITERAL("$"),   LITERAL("€"),   LITERAL("£"),   LITERAL("¥"),
    LITERAL("￥"),  LITERAL("₹"),   LITERAL("₩"),   LITERAL("₽"),   LITERAL("₺"),   LITERAL("₪"),
    LITERAL("₱"),   LITERAL("₦"),   LITERAL("฿"),   LITERAL("₫"),   LITERAL("zł"),  LITERAL("Kč"),
    LITERAL("kr"),  LITERAL("CHF"), LITERAL("USD"), LITERAL("EUR"), LITERAL("GBP"), LITERAL("%"),
};

#define PEEL(text, choices, from_end)                                                              \
    peel(text, choices, sizeof choices / sizeof *choices, from_end)

/* Removes one of `choices` from an end of the text, and returns it. */
static const wb_string *peel(wb_string *text, const wb_string *choices, size_t count,
                             bool from_end) {
    for (const wb_string *choice = choices; choice < choices + count; choice++) {
        int64_t rest = text->size - choice->size;
        if (rest >= 0 &&
            !memcmp(text->bytes + (from_end ? rest : 0), choice->bytes, (size_t)choice->size)) {
            *text = (wb_string){text->bytes + (from_end ? 0 : choice->size), rest};
            return choice;
        }
    }
    return NULL;
}

/* Takes spaces, at most one sign and at most one minus off both ends. */
static bool peel_decoration(wb_string *text, const wb_string **sign, bool *negative) {
    int minuses = 0;
    for (int64_t before = -1; text->size != before;) {
        before = text->size;
        if (text->size > 2 && text->bytes[0] == '(' && text->bytes[text->size - 1] == ')') {
            *text = (wb_string){text->bytes + 1, text->size - 2};
            minuses++;
        }
        for (int from_end = 0; from_end < 2; from_end++) {
            PEEL(text, SPACES, from_end);
            minuses += PEEL(text, MINUSES, from_end) != NULL;
            *sign = *sign ? *sign : PEEL(text, SIGNS, from_end);
        }
    }
    *negative = minuses > 0;
    return minuses <= 1;
}

bool wb_amount_unwrap(wb_string *text, char thousands, char buffer[WB_AMOUNT_BYTES],
                      const char **sign, unsigned *clues) {
    wb_string rest = *text;
    const wb_string *found = NULL;
    bool negative;
    if (!peel_decoration(&rest, &found, &negative) || rest.size >= WB_AMOUNT_BYTES) {
        return false;
    }
    *sign = found ? found->bytes : NULL;
    if (negative && memchr(text->bytes, '(', (size_t)text->size)) {
        *clues |= WB_SPELT_BRACKETS;
    }
    int64_t size = negative;
    buffer[0] = '-';
    while (rest.size > 0) {
        if ((thousands == ' ' && PEEL(&rest, SPACES, false)) ||
            (thousands == '\'' && PEEL(&rest, APOSTROPHES, false))) {
            buffer[size++] = thousands;
        } else {
            buffer[size++] = *rest.bytes++;
            rest.size--;
        }
    }
    *text = (wb_string){buffer, size};
    return true;
}
