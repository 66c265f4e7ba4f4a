#include "symbols/sidecar.h"

#include "base/hash.h"
#include "io/json.h"
#include "names/source_path.h"

// String 0 is "UNKNOWN", so it also stands for null.
struct frame_entry {
    uint32_t function, file, line;
};

struct symbol_entry {
    uint32_t name;
    uint32_t first_frame, frame_count; // innermost first
    bool is_for_one_address;
};

typedef VECTOR(struct symbol_entry) symbol_entries;

struct sidecar_library {
    struct buffer debug_name, breakpad_id, code_id;
    symbol_entries symbols;
    struct id_map symbol_of_address; // its index, plus 1
};

struct sidecar {
    struct arena text;
    string_vector strings;
    VECTOR(struct sidecar_library) libraries;
    VECTOR(struct frame_entry) frames;
    // samply 0.13 gives all the addresses of a symbol the frames of one of them. Later versions
    // list a symbol once for each answer.
    bool repeats_symbols;
};

struct parser {
    struct json json;
    struct sidecar *sidecar;
    uint64_t strings_needed;

    // Of the library being read.
    struct id_map starts;
    address_ranges listed;  // an address, and the index of its symbol
    address_ranges in_line; // the same for the oldest layout, which spells out each answer
    symbol_entries answers;
};

static uint64_t read_number(struct json *json, uint64_t limit) {
    int64_t number = json_take_null(json) ? 0 : json_integer(json);
    if (number >= 0 && (uint64_t)number <= limit)
        return (uint64_t)number;
    return json_fail(json, "%" PRId64 " is out of range", number);
}

static uint32_t read_string_index(struct parser *parser) {
    uint64_t index = read_number(&parser->json, UINT32_MAX);
    parser->strings_needed = MAX(parser->strings_needed, index + 1);
    return (uint32_t)index;
}

static struct frame_entry read_frame(struct parser *parser) {
    struct json *json = &parser->json;
    struct frame_entry frame = {0};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "function"))
            frame.function = read_string_index(parser);
        else if (text_is(key, "file"))
            frame.file = read_string_index(parser);
        else if (text_is(key, "line"))
            frame.line = (uint32_t)read_number(json, UINT32_MAX);
        else
            json_skip(json);
    }
    return frame;
}

static void read_frames(struct parser *parser, struct symbol_entry *symbol) {
    struct json *json = &parser->json;
    symbol->first_frame = (uint32_t)parser->sidecar->frames.len;
    symbol->frame_count = 0;
    if (json_take_null(json))
        return;
    for (json_enter_array(json); json_next_item(json);) {
        VECTOR_PUSH(&parser->sidecar->frames, read_frame(parser));
        if (++symbol->frame_count > INLINE_DEPTH_MAX)
            json_fail(json, "an address has over %d inlined frames", INLINE_DEPTH_MAX);
    }
}

static void note_start(struct parser *parser) {
    uint32_t *seen = id_map_at(&parser->starts, read_number(&parser->json, INT64_MAX));
    parser->sidecar->repeats_symbols = parser->sidecar->repeats_symbols || *seen;
    *seen = true;
}

static struct symbol_entry read_symbol(struct parser *parser, bool is_for_one_address) {
    struct json *json = &parser->json;
    struct symbol_entry symbol = {.is_for_one_address = is_for_one_address};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "rva"))
            note_start(parser);
        else if (text_is(key, "symbol"))
            symbol.name = read_string_index(parser);
        else if (text_is(key, "frames"))
            read_frames(parser, &symbol);
        else
            json_skip(json);
    }
    return symbol;
}

static void read_known_address(struct parser *parser) {
    struct json *json = &parser->json;
    struct address_range pair = {0};
    size_t count = 0;
    for (json_enter_array(json); json_next_item(json); count++) {
        if (count == 0) {
            pair.start = read_number(json, INT64_MAX);
        } else if (json_peek(json) == '{') {
            pair.value = parser->answers.len;
            VECTOR_PUSH(&parser->answers, read_symbol(parser, true));
            VECTOR_PUSH(&parser->in_line, pair);
        } else if (!json_take_null(json)) {
            pair.value = read_number(json, UINT32_MAX);
            VECTOR_PUSH(&parser->listed, pair);
        }
    }
    if (count != 2)
        json_fail(json, "a known address must be a pair");
}

// A UUID with hyphens, and after another the age unless that is 0.
static void read_debug_id(struct json *json, struct buffer *breakpad_id) {
    enum { UUID_DIGITS = 32 };
    struct text rest = json_scalar_text(json);
    for (struct text part; rest.len && text_split(&rest, '-', &part);)
        buffer_add(breakpad_id, part);
    if (breakpad_id->len == UUID_DIGITS)
        buffer_add_char(breakpad_id, '0');
}

static void read_library_member(struct parser *parser, struct sidecar_library *library,
                                struct text key) {
    struct json *json = &parser->json;
    if (text_is(key, "debug_name")) {
        buffer_add(&library->debug_name, json_scalar_text(json));
    } else if (text_is(key, "code_id")) {
        buffer_add(&library->code_id, json_scalar_text(json));
    } else if (text_is(key, "debug_id")) {
        read_debug_id(json, &library->breakpad_id);
    } else if (text_is(key, "symbol_table")) {
        for (bool more = !json_take_null(json) && json_enter_array(json);
             more && json_next_item(json);)
            VECTOR_PUSH(&library->symbols, read_symbol(parser, false));
    } else if (text_is(key, "known_addresses")) {
        for (json_enter_array(json); json_next_item(json);)
            read_known_address(parser);
    } else {
        json_skip(json);
    }
}

static void read_library(struct parser *parser) {
    struct sidecar_library library = {0};
    struct text key;
    for (json_enter_object(&parser->json); json_next_key(&parser->json, &key);)
        read_library_member(parser, &library, key);
    VECTOR_EACH (pair, &parser->listed) {
        if (pair->value >= library.symbols.len)
            json_fail(&parser->json,
                      "address 0x%" PRIx64 " refers to symbol %" PRIu64 ", but there are %zu",
                      pair->start, pair->value, library.symbols.len);
        *id_map_at(&library.symbol_of_address, pair->start) = (uint32_t)pair->value + 1;
    }
    VECTOR_EACH (pair, &parser->in_line) {
        VECTOR_PUSH(&library.symbols, parser->answers.items[pair->value]);
        *id_map_at(&library.symbol_of_address, pair->start) = (uint32_t)library.symbols.len;
    }
    VECTOR_PUSH(&parser->sidecar->libraries, library);
    id_map_free(&parser->starts);
    vector_free(&parser->listed);
    vector_free(&parser->in_line);
    vector_free(&parser->answers);
}

static void read_document(struct parser *parser) {
    struct json *json = &parser->json;
    struct sidecar *sidecar = parser->sidecar;
    bool has_strings = false, has_data = false;
    LOCAL_BUFFER(path); // no function's name looks like a special path
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "string_table")) {
            for (has_strings = json_enter_array(json); json_next_item(json);)
                VECTOR_PUSH(
                    &sidecar->strings,
                    arena_copy(&sidecar->text, source_path_plain(json_string(json), &path)));
        } else if (text_is(key, "data")) {
            for (has_data = json_enter_array(json); json_next_item(json);)
                read_library(parser);
        } else {
            json_skip(json);
        }
    }
    if (!has_strings || !has_data)
        json_fail(json, "not a samply sidecar: it has no \"%s\"",
                  has_strings ? "data" : "string_table");
    if (parser->strings_needed > sidecar->strings.len)
        json_fail(json, "a symbol refers to string %" PRIu64 ", but there are %zu",
                  parser->strings_needed - 1, sidecar->strings.len);
}

struct sidecar *sidecar_read(struct input *in) {
    struct parser parser = {.json = {.in = in}, .sidecar = NEW(struct sidecar)};
    read_document(&parser);
    if (!json_finish(&parser.json) || error_is_set(in->err))
        sidecar_drop(&parser.sidecar);
    json_free(&parser.json);
    return parser.sidecar;
}

void sidecar_drop(struct sidecar **handle) {
    struct sidecar *sidecar = *handle;
    if (!sidecar)
        return;
    VECTOR_EACH (library, &sidecar->libraries) {
        buffer_free(&library->debug_name);
        buffer_free(&library->breakpad_id);
        buffer_free(&library->code_id);
        vector_free(&library->symbols);
        id_map_free(&library->symbol_of_address);
    }
    vector_free(&sidecar->libraries);
    vector_free(&sidecar->strings);
    vector_free(&sidecar->frames);
    arena_free(&sidecar->text);
    memory_free(sidecar);
    *handle = NULL;
}

void sidecar_path_beside(struct text profile_path, struct buffer *path) {
    struct text name = text_base_name(profile_path);
    const char *dot = text_find_last(name, '.');
    buffer_add(path, dot && dot != name.data ? text_between(profile_path.data, dot) : profile_path);
    buffer_add_string(path, ".syms.json");
}

static bool is_library(const struct sidecar_library *library, struct build_ids ids,
                       struct text debug_name) {
    if (ids.build_id.len && library->code_id.len && !ids.breakpad_id.len)
        return hex_equal(buffer_text(&library->code_id), ids.build_id);
    if (ids.breakpad_id.len)
        return hex_equal(buffer_text(&library->breakpad_id), ids.breakpad_id);
    return text_equal(buffer_text(&library->debug_name), debug_name);
}

const struct sidecar_library *sidecar_find(const struct sidecar *sidecar, struct build_ids ids,
                                           struct text debug_name) {
    VECTOR_EACH (library, &sidecar->libraries) {
        if (is_library(library, ids, debug_name))
            return library;
    }
    return NULL;
}

struct answering {
    const struct sidecar *sidecar;
    struct arena *memory;
    const struct code_function **functions; // by string, once made
};

static const struct code_function *function_of(const struct answering *answering, uint32_t name) {
    const struct code_function **function = &answering->functions[name];
    if (name && !*function)
        *function =
            code_function_new(answering->memory, text_of(answering->sidecar->strings.items[name]));
    return *function;
}

static struct code_answer answer_with(const struct answering *answering,
                                      const struct symbol_entry *symbol, bool by_symbol) {
    const struct sidecar *sidecar = answering->sidecar;
    struct code_answer answer = {.function = function_of(answering, symbol->name)};
    bool trusted = sidecar->repeats_symbols || symbol->is_for_one_address;
    for (uint32_t i = trusted ? symbol->frame_count : 0; i-- > 0;) {
        struct frame_entry frame = sidecar->frames.items[symbol->first_frame + i];
        struct code_site site = {function_of(answering, frame.function),
                                 frame.file ? sidecar->strings.items[frame.file] : NULL, frame.line,
                                 answer.innermost};
        if (!site.caller && site.function && !(by_symbol && answer.function))
            answer.function = site.function;
        if (site.function || !site.caller)
            answer.innermost = code_site_new(answering->memory, site);
    }
    return answer;
}

void sidecar_lookup(const struct sidecar *sidecar, const struct sidecar_library *library,
                    struct code_lookup *lookup, bool by_symbol) {
    OWNED const struct code_function **functions =
        NEW_ZEROED(const struct code_function *, sidecar->strings.len + 1);
    struct answering answering = {sidecar, &lookup->memory[0], functions};
    for (size_t i = 0; i < lookup->addresses.len; i++) {
        uint32_t symbol = id_map_get(&library->symbol_of_address, lookup->addresses.items[i]);
        if (symbol)
            lookup->answers.items[i] =
                answer_with(&answering, &library->symbols.items[symbol - 1], by_symbol);
    }
}
