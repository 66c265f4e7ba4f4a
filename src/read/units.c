#include "read/units.h"

#include <strings.h>

// Each is a list of words with spaces between them.
static const char SECONDS[] = "s sec secs second seconds";
static const char BYTES[] = "b byte bytes";

// A spelling is one of a row's prefixes, then one of its stems.
static const struct {
    const char *prefixes, *stems;
    struct spelled_unit meaning;
} units[] = {
    {"n nano", SECONDS, {UNIT_NANOSECONDS, 1}},
    {"u \u00B5 \u03BC micro", SECONDS, {UNIT_NANOSECONDS, 1e3}}, // the micro sign, and Greek mu
    {"m milli", SECONDS, {UNIT_NANOSECONDS, 1e6}},
    {"", SECONDS, {UNIT_NANOSECONDS, 1e9}},
    {"", "min mins minute minutes", {UNIT_NANOSECONDS, 60e9}},
    {"", "h hr hrs hour hours", {UNIT_NANOSECONDS, 3600e9}},
    {"", BYTES, {UNIT_BYTES, 1}},
    {"k ki kilo kibi", BYTES, {UNIT_BYTES, 0x1p10}},
    {"m mi mega mebi", BYTES, {UNIT_BYTES, 0x1p20}},
    {"g gi giga gibi", BYTES, {UNIT_BYTES, 0x1p30}},
    {"t ti tera tebi", BYTES, {UNIT_BYTES, 0x1p40}},
};

static bool starts_with_word(struct text text, struct text word) {
    return text.len >= word.len && (!word.len || strncasecmp(text.data, word.data, word.len) == 0);
}

static bool is_listed(struct text text, const char *list) {
    for (struct text words = text_of(list), word; text_split(&words, ' ', &word);)
        if (text.len == word.len && starts_with_word(text, word))
            return true;
    return false;
}

struct spelled_unit unit_spelled(struct text spelling) {
    spelling = text_trim(spelling);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (struct text words = text_of(units[i].prefixes), word; text_split(&words, ' ', &word);)
            if (starts_with_word(spelling, word) &&
                is_listed(text_after(spelling, word.len), units[i].stems))
                return units[i].meaning;
    return (struct spelled_unit){UNIT_COUNT, 1};
}
