#include "read/flame_svg/title.h"

#include "base/buffer.h"
#include "base/words.h"

// `1,234 samples`
static bool parse_amount(struct text text, struct title *title) {
    LOCAL_BUFFER(digits);
    for (struct text number = text_take_word(&text), group; text_split(&number, ',', &group);)
        buffer_add(&digits, group);
    title->unit = unit_spelled(text);
    if (title->unit.unit == UNIT_COUNT && (!title->is_own || text_trim(text).len))
        title->unit.unit = UNIT_SAMPLES;
    return text_to_double(buffer_text(&digits), &title->count);
}

// `name (1,234 samples, 5.67%)`, in a differential graph with `; +1.23%` after the share.
static bool parse_classic(struct text text, struct title *title) {
    const char *open = text_find_last_group(text);
    if (!open || !text_strip_suffix(&text, "%)"))
        return false;
    title->name = text_trim(text_between(text.data, open));
    struct text figures = text_between(open + 1, text_end(text));
    struct text share = text_take_last_word(&figures);
    title->is_differential = text_strip_suffix(&figures, "%; ");
    if (title->is_differential)
        share = text_take_last_word(&figures);
    if (!text_strip_suffix(&figures, ", "))
        return false;
    if (text_is(title->name, "all") || text_is(title->name, "all samples"))
        title->root_likelihood = text_is(share, "100") ? 2 : text_starts_with(share, "100.");
    // The first differential graphs had `-36 sample weight, ` before the count.
    const char *change = text_find(figures, " weight, ");
    title->is_differential |= change != NULL;
    if (change)
        figures = text_between(change + strlen(" weight, "), text_end(figures));
    return parse_amount(figures, title) && title->count >= 0;
}

// The lines are the name, `This path: 1.20 s (5.6%)`, perhaps `Self: ...`, and perhaps the origin.
static bool parse_own(struct text text, struct title *title) {
    bool has_count = false;
    for (struct text line; text_split(&text, '\n', &line);) {
        line = text_trim(line);
        bool is_path = title->name.len && text_strip_prefix(&line, "This path: ");
        if (!title->name.len) {
            title->name = line;
        } else if (is_path || text_strip_prefix(&line, "Self: ")) {
            title->is_differential |=
                text_starts_with(line, "-") || text_starts_with(line, "before ");
            const char *share = text_find(line, " (");
            if (is_path && share)
                has_count = parse_amount(text_between(line.data, share), title);
        } else if (line.len) {
            title->origin = line;
        }
    }
    return has_count || title->is_differential;
}

bool title_parse(struct text text, struct title *title) {
    *title = (struct title){.is_own = text_find(text, "\nThis path: ") != NULL};
    return title->is_own ? parse_own(text, title) : parse_classic(text_trim(text), title);
}
