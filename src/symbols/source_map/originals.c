#include "symbols/source_map/originals.h"

#include "names/url.h"
#include "symbols/bytes.h"
#include "symbols/source_map/function_head.h"

enum { SOURCE_BYTES_MAX = 64 << 20, MOVED_NAMES_ONE_IN = 10 };
enum { HEAD_BYTES_MAX = 200, HEAD_SEGMENTS_MAX = 8, CLASS_SEGMENTS_MAX = 2000 };

// One function, and the segment that holds its start.
struct inquiry {
    const struct source_map *map;
    const struct script_text *script; // may be NULL
    struct generated_function function;
    const struct segment *segment;
};

// Whether the names in the stretch of the script around `near` are still where the map says.
static bool is_unedited(const struct source_map *map, const struct segment *near,
                        const struct script_text *text) {
    const struct segment *segment = near;
    while (segment > map->segments.items && segment[-1].source == near->source)
        segment--;
    size_t named = 0, moved = 0;
    for (; segment <= &VECTOR_LAST(&map->segments) && segment->source == near->source; segment++) {
        if (!segment->name)
            continue;
        const char *at = script_text_at(text, segment->original);
        named++;
        moved += !at || !text_equal(script_word_at(text, at), map->names.items[segment->name - 1]);
    }
    return moved * MOVED_NAMES_ONE_IN < named;
}

static struct text read_source(const struct originals *originals, struct text path,
                               struct buffer *content) {
    LOCAL_BUFFER(resolved);
    url_resolve(&resolved, text_of(originals->map_path), path);
    struct byte_source file;
    if (byte_source_of_file(&file, buffer_string(&resolved)) && file.size <= SOURCE_BYTES_MAX)
        byte_source_load(&file, 0, file.size, content);
    return buffer_text(content);
}

// The segment's source, from the map or else from disk. NULL if neither has it.
static const struct original_source *prepare_source(struct originals *originals,
                                                    const struct segment *segment) {
    const struct source_map *map = originals->map;
    const struct map_source *listed = &map->sources.items[segment->source - 1];
    VECTOR_EXTEND(&originals->sources, (size_t)segment->source);
    struct original_source *source = &originals->sources.items[segment->source - 1];
    if (!source->is_prepared && (listed->content.data || map->names.len)) {
        source->text = script_text_index(listed->content.data
                                             ? listed->content
                                             : read_source(originals, listed->path, &source->file));
        if (listed->content.data || is_unedited(map, segment, &source->text))
            source->tokens = tokens_scan(source->text.text);
    }
    source->is_prepared = true;
    return source->tokens.list.len ? source : NULL;
}

void originals_free(struct originals *originals) {
    VECTOR_EACH (source, &originals->sources) {
        script_text_free(&source->text);
        tokens_free(&source->tokens);
        buffer_free(&source->file);
    }
    vector_free(&originals->sources);
}

// The script from the start of a segment to that of the function. `data` is NULL if it is unknown.
static struct text lead_in(const struct inquiry *inquiry, const struct segment *from) {
    const char *start = inquiry->script ? script_text_at(inquiry->script, from->generated) : NULL;
    const char *end = start ? script_text_at(inquiry->script, inquiry->function.start) : NULL;
    return end ? text_between(start, end) : (struct text){0};
}

static bool leaves_head(struct text lead) {
    // terser's segment starts at the parenthesis that it puts around a function.
    for (size_t i = 0; i < lead.len; i++)
        if (strchr(i ? ";,{}()" : ";,{})", lead.data[i]))
            return true;
    return false;
}

// Where in the source to look for the function. NULL for one that the bundler made, which has no
// segment of its own.
static const char *find_in_source(const struct inquiry *inquiry, const struct script_text *source) {
    const char *at = script_text_at(source, inquiry->segment->original);
    struct text lead = lead_in(inquiry, inquiry->segment);
    if (!at || lead.len > HEAD_BYTES_MAX)
        return NULL;
    if (lead.len && text_equal(lead, text_head(text_between(at, text_end(source->text)), lead.len)))
        return at + lead.len;
    // The function that wraps a module is mapped to its first byte, where another may start.
    bool wraps_module = at == source->text.data && !(lead.len && text_find(lead, "function"));
    return wraps_module || leaves_head(lead) ? NULL : at;
}

// Where the function starts in the source, or NULL. Replaces `name` if it is found.
static const char *read_head(const struct inquiry *inquiry, const struct original_source *source,
                             struct buffer *name) {
    if (!inquiry->script) { // code that was only copied has few segments, and keeps its columns
        struct position copied = inquiry->segment->original;
        copied.column += inquiry->function.start.column - inquiry->segment->generated.column;
        const char *at = script_text_at(&source->text, copied);
        if (at && function_head_read(&source->tokens, at, name) == at)
            return at;
        buffer_truncate(name, 0);
    }
    const char *near = find_in_source(inquiry, &source->text);
    return near ? function_head_read(&source->tokens, near, name) : NULL;
}

// V8 calls a function that is assigned to `a.b` or `a.prototype.b` "a.b". Only "a" is minified.
static struct text variable_of(struct text name) {
    struct text variable = name;
    text_split(&name, '.', &variable);
    return variable;
}

// Whether the segment is the word that V8 took the function's name from.
static bool gives_name(const struct inquiry *inquiry, const struct segment *segment) {
    struct text name = inquiry->function.name, lead = lead_in(inquiry, segment);
    if (lead.data)
        return text_equal(script_word_at(inquiry->script, lead.data), variable_of(name)) &&
               lead.len && lead.len <= HEAD_BYTES_MAX && !leaves_head(lead);
    size_t between = inquiry->function.start.column - segment->generated.column - name.len;
    return between <= strlen("=") || between == strlen("=function") ||
           (text_find(name, ".") && between == strlen(".prototype=function"));
}

static bool names_class(const struct inquiry *inquiry, const struct segment *segment) {
    const struct script_text *script = inquiry->script;
    const char *at = script_text_at(script, segment->generated);
    if (!at || !text_equal(script_word_at(script, at), inquiry->function.name))
        return false;
    struct text after = text_between(at + inquiry->function.name.len, text_end(script->text));
    return text_is(script_word_before(script, at), "class") || text_starts_with(after, "=class") ||
           text_starts_with(after, " = class");
}

// Without the source, a name can only come from the map's list. NULL if it has none.
static const struct segment *find_naming_segment(const struct inquiry *inquiry) {
    const char *at =
        inquiry->script ? script_text_at(inquiry->script, inquiry->function.start) : NULL;
    bool is_class = at && text_is(script_word_at(inquiry->script, at), "class");
    bool constructs =
        is_class || (at && text_is(script_word_before(inquiry->script, at), "constructor"));
    const struct segment *last =
        inquiry->segment + (is_class && inquiry->segment != &VECTOR_LAST(&inquiry->map->segments));
    size_t count = (size_t)(last - inquiry->map->segments.items) + 1;
    for (size_t i = 0; i < MIN(count, constructs ? CLASS_SEGMENTS_MAX : HEAD_SEGMENTS_MAX); i++) {
        const struct segment *segment = last - i;
        bool on_line = segment->generated.line == inquiry->function.start.line;
        if (segment->name &&
            (constructs ? names_class(inquiry, segment) : on_line && gives_name(inquiry, segment)))
            return segment;
    }
    return NULL;
}

// TypeScript puts the body of an async function in a generator, whose first line it does not map.
static const struct segment *segment_of_body(const struct inquiry *inquiry) {
    const char *at =
        inquiry->script ? script_text_at(inquiry->script, inquiry->function.start) : NULL;
    struct text rest = at ? text_between(at, text_end(inquiry->script->text)) : text_of("");
    bool opens_body = text_starts_with(rest, "() {\n") || text_starts_with(rest, "() {\r");
    return opens_body ? source_map_line(inquiry->map, inquiry->function.start.line + 1) : NULL;
}

struct original_function originals_find(struct originals *originals, const struct script *script,
                                        struct generated_function function, struct buffer *name) {
    const struct source_map *map = originals->map;
    struct inquiry inquiry = {map, script ? &script->text : NULL, function,
                              source_map_at(map, function.start)};
    buffer_truncate(name, 0);
    if (generated_is_top_level(function)) // it is not the first function of the first source
        return (struct original_function){.source = map->sources.len == 1};
    if (!inquiry.segment) {
        const struct segment *body = segment_of_body(&inquiry);
        buffer_add(name, function.name);
        return body ? (struct original_function){body->source, body->original, false}
                    : (struct original_function){0};
    }
    struct original_function original = {inquiry.segment->source, inquiry.segment->original, false};
    const struct original_source *source =
        text_starts_with(function.name, "<") ? NULL : prepare_source(originals, inquiry.segment);
    const char *start = source ? read_head(&inquiry, source, name) : NULL;
    if (start)
        return (struct original_function){original.source,
                                          script_text_position(&source->text, start), true};
    const struct segment *naming = function.name.len ? find_naming_segment(&inquiry) : NULL;
    if (naming)
        buffer_add(name, map->names.items[naming->name - 1]);
    buffer_add(name, text_after(function.name, naming ? variable_of(function.name).len : 0));
    return original;
}
