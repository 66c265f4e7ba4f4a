#include "symbols/source_map/map.h"

#include "io/json.h"

enum { SECTION_DEPTH_MAX = 8, MINIFIED_LINES = 2 };

struct parser {
    struct json json;
    struct source_map *map;
};

// One JSON object that is a map. What it adds to the whole starts at these indexes.
struct part {
    size_t segments, sources, names;
    struct text root;
    VECTOR(struct text) contents;
    bool has_mappings, has_sections;
};

int base64_value(char digit) {
    return digit >= 'A' && digit <= 'Z'   ? digit - 'A'
           : digit >= 'a' && digit <= 'z' ? digit - 'a' + 26
           : char_is_digit(digit)         ? digit - '0' + 52
           : digit == '+'                 ? 62
           : digit == '/'                 ? 63
                                          : -1;
}

// Adds the next number to `sum`, which must stay a valid index. Each digit has five bits, lowest
// first, and a sixth that says that more follow. The lowest bit of all is the sign.
static bool add_number(struct text *rest, int64_t *sum) {
    enum { BITS = 5, MORE = 1 << BITS, DIGITS_MAX = 7 };
    int64_t bits = 0;
    for (size_t i = 0; i < MIN(rest->len, DIGITS_MAX); i++) {
        int digit = base64_value(rest->data[i]);
        if (digit < 0)
            return false;
        bits |= (int64_t)(digit % MORE) << (i * BITS);
        if (digit < MORE) {
            *rest = text_after(*rest, i + 1);
            *sum += bits & 1 ? -(bits >> 1) : bits >> 1;
            return *sum >= 0 && *sum < INT32_MAX;
        }
    }
    return false;
}

static void read_mappings(struct parser *parser) {
    enum { COLUMN, SOURCE, ORIGINAL_LINE, ORIGINAL_COLUMN, NAME, FIELDS };
    int64_t sums[FIELDS] = {0};
    uint32_t line = 0;
    for (struct text rest = json_string(&parser->json); rest.len;) {
        if (rest.data[0] == ';') {
            line++;
            sums[COLUMN] = 0;
        }
        if (text_strip_prefix(&rest, ";") || text_strip_prefix(&rest, ","))
            continue;
        size_t count = 0;
        bool valid = true;
        for (; valid && rest.len && rest.data[0] != ',' && rest.data[0] != ';'; count++)
            valid = count < FIELDS && add_number(&rest, &sums[count]);
        if (!valid || (count > SOURCE && count < NAME)) {
            json_fail(&parser->json, "'mappings' has a damaged segment for line %" PRIu32,
                      line + 1);
            return;
        }
        VECTOR_PUSH(&parser->map->segments,
                    (struct segment){.generated = {line, (uint32_t)sums[COLUMN]},
                                     .original = {(uint32_t)sums[ORIGINAL_LINE],
                                                  (uint32_t)sums[ORIGINAL_COLUMN]},
                                     .source = count > SOURCE ? (uint32_t)sums[SOURCE] + 1 : 0,
                                     .name = count > NAME ? (uint32_t)sums[NAME] + 1 : 0});
    }
}

static struct text read_text(struct parser *parser) {
    struct text text = json_scalar_text(&parser->json);
    return (struct text){arena_copy(&parser->map->text, text), text.len};
}

static bool enter_list(struct json *json) {
    return !json_take_null(json) && json_enter_array(json);
}

static uint32_t read_index(struct json *json) {
    int64_t index = json_integer(json);
    return index >= 0 && index < INT32_MAX ? (uint32_t)index
                                           : json_fail(json, "an offset is out of range");
}

static struct position read_offset(struct json *json) {
    struct position offset = {0};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "line"))
            offset.line = read_index(json);
        else if (text_is(key, "column"))
            offset.column = read_index(json);
        else
            json_skip(json);
    }
    return offset;
}

static void read_part(struct parser *parser, unsigned depth);

// NOLINTNEXTLINE(misc-no-recursion): SECTION_DEPTH_MAX bounds it
static void read_section(struct parser *parser, unsigned depth) {
    struct json *json = &parser->json;
    struct source_map *map = parser->map;
    size_t first = map->segments.len;
    VECTOR_PUSH(&map->segments, (struct segment){0}); // it ends the section before
    struct position offset = {0};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "offset"))
            offset = read_offset(json);
        else if (text_is(key, "url"))
            json_fail(json, "a section has a 'url' in place of its map");
        else if (!text_is(key, "map"))
            json_skip(json);
        else if (depth == SECTION_DEPTH_MAX)
            json_fail(json, "sections are nested more than %d deep", SECTION_DEPTH_MAX);
        else
            read_part(parser, depth + 1);
    }
    for (size_t i = first; i < map->segments.len && json_ok(json); i++) {
        struct position *at = &map->segments.items[i].generated;
        at->column += at->line ? 0 : offset.column;
        at->line += offset.line;
        if (MAX(at->line, at->column) >= INT32_MAX)
            json_fail(json, "an offset is out of range");
    }
}

// False, with the value unread, if the key is not that of a plain map's list.
static bool read_list(struct parser *parser, struct text key, struct part *part) {
    struct json *json = &parser->json;
    if (text_is(key, "sources")) {
        for (bool any = enter_list(json); any && json_next_item(json);)
            VECTOR_PUSH(&parser->map->sources, (struct map_source){.path = read_text(parser)});
    } else if (text_is(key, "names")) {
        for (bool any = enter_list(json); any && json_next_item(json);)
            VECTOR_PUSH(&parser->map->names, read_text(parser));
    } else if (text_is(key, "sourcesContent")) {
        for (bool any = enter_list(json); any && json_next_item(json);)
            VECTOR_PUSH(&part->contents, read_text(parser));
    } else {
        return false;
    }
    return true;
}

static void finish_sources(struct source_map *map, const struct part *part) {
    for (size_t i = 0; i < map->sources.len - part->sources; i++) {
        struct map_source *source = &map->sources.items[part->sources + i];
        if (i < part->contents.len && part->contents.items[i].len)
            source->content = part->contents.items[i];
        if (part->root.len && source->path.len && !text_find(source->path, "://"))
            source->path = text_of(arena_printf(&map->text, "%s%s%s", part->root.data,
                                                text_ends_with(part->root, "/") ? "" : "/",
                                                source->path.data));
    }
}

// Members come in any order, so indexes are checked last.
static void finish_segments(struct parser *parser, const struct part *part) {
    struct source_map *map = parser->map;
    size_t sources = map->sources.len - part->sources, names = map->names.len - part->names;
    for (size_t i = part->segments; i < map->segments.len; i++) {
        struct segment *segment = &map->segments.items[i];
        if (segment->source > sources || segment->name > names) {
            json_fail(&parser->json, "a segment for line %" PRIu32 " has a %s that is not listed",
                      segment->generated.line + 1, segment->source > sources ? "source" : "name");
            return;
        }
        segment->source += segment->source ? (uint32_t)part->sources : 0;
        segment->name += segment->name ? (uint32_t)part->names : 0;
        if (segment->source && !map->sources.items[segment->source - 1].path.len)
            segment->source = 0;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): SECTION_DEPTH_MAX bounds it
static void read_part(struct parser *parser, unsigned depth) {
    struct json *json = &parser->json;
    struct source_map *map = parser->map;
    struct part part = {
        .segments = map->segments.len, .sources = map->sources.len, .names = map->names.len};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "mappings")) {
            part.has_mappings = true;
            read_mappings(parser);
        } else if (text_is(key, "sections")) {
            part.has_sections = true;
            for (json_enter_array(json); json_next_item(json);)
                read_section(parser, depth);
        } else if (text_is(key, "version")) {
            if (!text_is(json_scalar_text(json), "3"))
                json_fail(json, "the version of a source map must be 3");
        } else if (text_is(key, "sourceRoot")) {
            part.root = read_text(parser);
        } else if (text_is(key, "file") && !depth) {
            map->file = read_text(parser);
        } else if (!read_list(parser, key, &part)) {
            json_skip(json);
        }
    }
    if (json_ok(json) && part.has_mappings == part.has_sections)
        json_fail(json, "a source map must have either 'mappings' or 'sections'");
    if (json_ok(json) && part.has_mappings) {
        finish_sources(map, &part);
        finish_segments(parser, &part);
    }
    vector_free(&part.contents);
}

static int compare_segments(const void *a, const void *b, const void *context) {
    (void)context;
    return position_compare(((const struct segment *)a)->generated,
                            ((const struct segment *)b)->generated);
}

static void put_in_order(struct source_map *map) {
    for (size_t i = 1; i < map->segments.len; i++) {
        if (compare_segments(&map->segments.items[i - 1], &map->segments.items[i], NULL) > 0) {
            VECTOR_SORT(&map->segments, compare_segments, NULL);
            return;
        }
    }
}

static bool is_minified(const struct source_map *map) {
    size_t generated_lines = 0, original_lines = 0;
    const struct segment *last = NULL;
    VECTOR_EACH (segment, &map->segments) {
        if (!segment->source)
            continue;
        bool starts_line = !last || last->generated.line != segment->generated.line;
        generated_lines += starts_line;
        original_lines += starts_line || last->original.line != segment->original.line;
        last = segment;
    }
    return original_lines > generated_lines * MINIFIED_LINES;
}

bool source_map_read(struct source_map *map, struct input *in) {
    static const char GUARD[] = ")]}'"; // a first line that keeps a browser from running the file
    struct text line;
    if (input_need(in, strlen(GUARD)) && text_starts_with(input_window(in), GUARD))
        input_line(in, &line);
    struct parser parser = {.json = {.in = in}, .map = map};
    read_part(&parser, 0);
    bool read = json_finish(&parser.json) && !error_is_set(in->err);
    json_free(&parser.json);
    if (!read)
        return false;
    put_in_order(map);
    map->is_minified = is_minified(map);
    return true;
}

void source_map_free(struct source_map *map) {
    vector_free(&map->segments);
    vector_free(&map->sources);
    vector_free(&map->names);
    arena_free(&map->text);
}

// How many segments start before the position.
static size_t count_before(const struct source_map *map, struct position position) {
    size_t low = 0;
    for (size_t high = map->segments.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (position_compare(map->segments.items[middle].generated, position) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct segment *source_map_at(const struct source_map *map, struct position position) {
    size_t count = count_before(map, (struct position){position.line, position.column + 1});
    const struct segment *segment = count ? &map->segments.items[count - 1] : NULL;
    return segment && segment->generated.line == position.line && segment->source ? segment : NULL;
}

const struct segment *source_map_line(const struct source_map *map, uint32_t line) {
    for (size_t i = count_before(map, (struct position){line, 0});
         i < map->segments.len && map->segments.items[i].generated.line == line; i++)
        if (map->segments.items[i].source)
            return &map->segments.items[i];
    return NULL;
}
