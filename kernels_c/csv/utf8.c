#include "csv/spellings.h"

/* As the Unicode Standard defines it: shortest forms only, no surrogates, nothing past U+10FFFF. */
bool wb_string_is_utf8(wb_string text) {
    static const uint32_t SMALLEST[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    for (int64_t at = 0; at < text.size;) {
        uint32_t lead = bytes[at++];
        if (lead < 0x80) {
            continue;
        }
        int following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
        if (lead < 0xC0 || lead > 0xF7 || following > text.size - at) {
            return false;
        }
        uint32_t point = lead & (0x3Fu >> following);
        for (int step = 0; step < following; step++) {
            if ((bytes[at] & 0xC0) != 0x80) {
                return false;
            }
            point = point << 6 | (bytes[at++] & 0x3F);
        }
        if (point < SMALLEST[following] || point > 0x10FFFF || (point >> 11) == (0xD800 >> 11)) {
            return false;
        }
    }
    return true;
}
