#include "symbols/source_map/script_text.h"

#include "base/utf8.h"

enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029, FIRST_OF_TWO_UNITS = 0x10000 };

struct script_text script_text_index(struct text text) {
    text_strip_prefix(&text, "\xEF\xBB\xBF");
    struct script_text script = {.text = text_head(text, SCRIPT_BYTES_MAX)};
    struct position at = {0};
    VECTOR_PUSH(&script.marks, (struct text_mark){0});
    for (struct text rest = script.text; rest.len;) {
        size_t plain = 0;
        while (plain < rest.len && (signed char)rest.data[plain] > '\r')
            plain++;
        at.column += (uint32_t)plain;
        rest = text_after(rest, plain);
        if (!rest.len)
            break;
        uint32_t code = utf8_take(&rest);
        bool ends_line = code == '\n' || (code == '\r' && !text_starts_with(rest, "\n")) ||
                         code == LINE_SEPARATOR || code == PARAGRAPH_SEPARATOR;
        at.column += code >= FIRST_OF_TWO_UNITS && code != UTF8_INVALID ? 2 : 1;
        at = ends_line ? (struct position){at.line + 1, 0} : at;
        if (ends_line || code > '\r')
            VECTOR_PUSH(&script.marks,
                        (struct text_mark){at, (uint32_t)(rest.data - script.text.data)});
    }
    return script;
}

void script_text_free(struct script_text *script) {
    vector_free(&script->marks);
}

// The last mark that is beyond neither the position nor the offset.
static const struct text_mark *last_mark(const struct script_text *script, struct text_mark limit) {
    size_t low = 1;
    for (size_t high = script->marks.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct text_mark *mark = &script->marks.items[middle];
        if (mark->offset <= limit.offset && position_compare(mark->position, limit.position) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &script->marks.items[low - 1];
}

const char *script_text_at(const struct script_text *script, struct position position) {
    const struct text_mark *mark = last_mark(script, (struct text_mark){position, UINT32_MAX});
    size_t end = mark == &VECTOR_LAST(&script->marks) ? script->text.len + 1 : mark[1].offset;
    size_t offset = (size_t)mark->offset + (position.column - mark->position.column);
    return mark->position.line == position.line && offset < end ? script->text.data + offset : NULL;
}

struct position script_text_position(const struct script_text *script, const char *at) {
    uint32_t offset = (uint32_t)(at - script->text.data);
    const struct text_mark *mark =
        last_mark(script, (struct text_mark){{UINT32_MAX, UINT32_MAX}, offset});
    return (struct position){mark->position.line, mark->position.column + offset - mark->offset};
}

enum { WORD_BYTES_MAX = 256 };

struct text script_word_at(const struct script_text *script, const char *at) {
    const char *end = at;
    while (end < text_end(script->text) && end - at < WORD_BYTES_MAX && char_is_in_word(*end))
        end++;
    return text_between(at, end);
}

struct text script_word_before(const struct script_text *script, const char *at) {
    const char *limit = at - MIN(at - script->text.data, WORD_BYTES_MAX);
    while (at > limit && char_is_space(at[-1]))
        at--;
    const char *start = at;
    while (start > limit && char_is_in_word(start[-1]))
        start--;
    return text_between(start, at);
}
