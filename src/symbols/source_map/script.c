#include "symbols/source_map/script.h"

#include "names/url.h"
#include "symbols/bytes.h"

enum { TAIL_BYTES = 4096, COMMENTS_MAX = 8, MISFIT_SEGMENTS_ONE_IN = 10000 };

// The comment is among the last lines, with no code after it. `is_cut` tells that it may begin
// before `text` does.
static struct text find_map_url(struct text text, bool *is_cut) {
    for (int i = 0; i < COMMENTS_MAX; i++) {
        text = text_trim(text);
        const char *newline = text_find_last(text, '\n');
        struct text line = newline ? text_between(newline + 1, text_end(text)) : text;
        struct text word = line;
        text_strip_suffix(&word, "*/");
        word = text_trim(word);
        const char *space = text_find_last(word, ' ');
        *is_cut = !newline && !space;
        struct text before = text_between(word.data, space ? space : word.data);
        word = space ? text_between(space + 1, text_end(word)) : word;
        if ((text_ends_with(before, "#") || text_ends_with(before, "@")) &&
            text_strip_prefix(&word, "sourceMappingURL="))
            return word;
        if (!newline || !text_starts_with(text_trim(line), "//"))
            break;
        text.len -= line.len;
    }
    return text_of("");
}

bool script_open(struct script *script, const char *path) {
    *script = (struct script){.path = path, .map_url = text_of("")};
    struct byte_source file;
    if (!byte_source_of_file(&file, path) || file.size > SCRIPT_BYTES_MAX)
        return false;
    uint64_t len = MIN(file.size, TAIL_BYTES);
    if (!byte_source_load(&file, file.size - len, len, &script->bytes))
        return false;
    bool is_cut;
    if (find_map_url(buffer_text(&script->bytes), &is_cut).len || is_cut)
        return script_load(script);
    buffer_free(&script->bytes);
    return true;
}

bool script_load(struct script *script) {
    struct byte_source file;
    if (script->is_loaded || !byte_source_of_file(&file, script->path) ||
        file.size > SCRIPT_BYTES_MAX || !byte_source_load(&file, 0, file.size, &script->bytes))
        return script->is_loaded;
    bool is_cut;
    script->map_url = find_map_url(buffer_text(&script->bytes), &is_cut);
    script->text = script_text_index(buffer_text(&script->bytes));
    return script->is_loaded = true;
}

void script_free(struct script *script) {
    buffer_free(&script->bytes);
    script_text_free(&script->text);
}

bool data_url_decode(struct text url, struct buffer *out) {
    enum { DIGIT_BITS = 6, BYTE_BITS = 8 };
    struct text type;
    if (!text_strip_prefix(&url, "data:") || !text_split(&url, ',', &type) || !url.data)
        return false;
    if (!text_ends_with(type, ";base64")) {
        url_decode(out, url);
        return true;
    }
    uint32_t bits = 0, count = 0;
    for (size_t at = 0; at < url.len && base64_value(url.data[at]) >= 0; at++) {
        bits = (bits & 0xFF) << DIGIT_BITS | (uint32_t)base64_value(url.data[at]);
        count += DIGIT_BITS;
        if (count >= BYTE_BITS) {
            count -= BYTE_BITS;
            buffer_add_char(out, (char)(bits >> count));
        }
    }
    return true;
}

bool script_has_function(const struct script *script, struct generated_function function) {
    const struct script_text *text = &script->text;
    const char *at = script_text_at(text, function.start);
    // V8 makes up functions such as <instance_members_initializer>, which start anywhere in a
    // class.
    if (!at || generated_is_top_level(function) || text_starts_with(function.name, "<"))
        return at;
    struct text before = script_word_before(text, at);
    if (*at == '(')
        return !text_is(script_word_before(text, before.data), "function") || !before.len ||
               !function.name.len || text_equal(before, function.name);
    struct text word = script_word_at(text, at);
    if (!word.len || (before.len && text_end(before) == at))
        return false;
    struct text after = text_head(text_between(text_end(word), text_end(text->text)), TAIL_BYTES);
    return text_is(word, "async") || text_is(word, "class") ||
           text_starts_with(text_trim(after), "=>");
}

static bool is_in_ascii_word(char c) {
    return char_is_letter(c) || char_is_digit(c);
}

const struct segment *script_misfit(const struct script *script, const struct source_map *map) {
    const struct segment *first = NULL;
    const char *last = NULL;
    size_t misfits = 0;
    VECTOR_EACH (segment, &map->segments) {
        const char *at = script_text_at(&script->text, segment->generated);
        // Some tools map every character.
        bool splits_word = at && at > script->text.text.data && at - 1 != last && at != last &&
                           is_in_ascii_word(at[-1]) && is_in_ascii_word(at[0]);
        last = at;
        if (segment->source && (!at || splits_word) && !misfits++)
            first = segment;
    }
    return misfits * MISFIT_SEGMENTS_ONE_IN > map->segments.len ? first : NULL;
}
