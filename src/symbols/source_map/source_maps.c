#include "symbols/source_map/source_maps.h"

#include "names/url.h"
#include "symbols/for_readers.h"
#include "symbols/source_map/catalog.h"

// A map in use for one script of one file.
struct mapping {
    const struct known_map *known;
    string_id script;
    const char *recorded_map; // where the map was when the profile was recorded
    struct id_map file_of_source;
    bool warned_of_lines;
};

struct source_maps {
    struct map_catalog catalog;
    VECTOR(struct mapping) mappings; // of the file being read; functions number them from 1
    struct string_pool files;
    VECTOR(struct embedded_source) embedded; // by id in `files`
    struct arena text;
};

struct source_maps *source_maps_new(const struct symbol_options *options,
                                    const struct input_options *input, struct error *err) {
    struct source_maps *maps = NEW(struct source_maps);
    maps->catalog = (struct map_catalog){.options = options, .input = input};
    if (!options->no_symbols && !map_catalog_open(&maps->catalog, err))
        source_maps_drop(&maps);
    return maps;
}

static void forget_mappings(struct source_maps *maps) {
    VECTOR_EACH (mapping, &maps->mappings) {
        id_map_free(&mapping->file_of_source);
    }
    vector_free(&maps->mappings);
    arena_free(&maps->text);
}

void source_maps_drop(struct source_maps **maps) {
    if (!*maps)
        return;
    forget_mappings(*maps);
    map_catalog_free(&(*maps)->catalog);
    string_pool_free(&(*maps)->files);
    vector_free(&(*maps)->embedded);
    memory_free(*maps);
    *maps = NULL;
}

static const char *path_of_file_being_read(const struct profile *profile) {
    return profile_string(profile, VECTOR_LAST(&profile->sources).path);
}

// A source is named from where the map was, and not from where it is now, so that a function has
// the same file on every machine.
static void spell_source(struct buffer *out, struct text recorded_map, struct text source) {
    struct text project;
    if (text_strip_prefix(&source, "webpack://") && text_split(&source, '/', &project))
        url_resolve(out, text_of(""), source.data ? source : project);
    else
        url_resolve(out, recorded_map, source);
    if (!path_is_in_package(recorded_map) || path_is_in_package(buffer_text(out)))
        return;
    // A package's sources are part of it, wherever they were when it was built.
    LOCAL_BUFFER(outside);
    buffer_add(&outside, buffer_text(out));
    struct text inside = buffer_text(&outside);
    while (text_strip_prefix(&inside, "../") || text_strip_prefix(&inside, "/"))
        continue;
    buffer_truncate(out, 0);
    buffer_add(out, text_head(recorded_map, recorded_map.len - text_base_name(recorded_map).len));
    buffer_add(out, inside);
}

static string_id file_of_source(struct source_maps *maps, struct profile *profile,
                                struct mapping *mapping, uint32_t number) {
    uint32_t *file = id_map_at(&mapping->file_of_source, number);
    if (*file)
        return *file;
    const struct map_source *source = &mapping->known->map.sources.items[number - 1];
    LOCAL_BUFFER(path);
    spell_source(&path, text_of(mapping->recorded_map), source->path);
    *file = profile_add_string(profile, buffer_text(&path));
    string_id id = string_pool_intern(&maps->files, buffer_text(&path));
    VECTOR_EXTEND(&maps->embedded, (size_t)id + 1);
    if (id && source->content.data && !maps->embedded.items[id].map_path)
        maps->embedded.items[id] = (struct embedded_source){mapping->known->path, source->content};
    return *file;
}

struct embedded_source source_maps_embedded(const struct source_maps *maps, struct text file) {
    for (string_id id = 1; id < maps->embedded.len; id++)
        if (text_equal(string_pool_get(&maps->files, id), file))
            return maps->embedded.items[id];
    return (struct embedded_source){0};
}

static void add_mapping(struct source_maps *maps, const struct profile *profile, string_id script,
                        struct map_choice choice) {
    struct text url = choice.script ? choice.script->map_url : text_of("");
    bool is_relative = url.len && !text_find(url, ":") && !text_starts_with(url, "/");
    LOCAL_BUFFER(recorded);
    url_resolve(&recorded, profile_text(profile, script), is_relative ? url : text_of("map"));
    VECTOR_PUSH(&maps->mappings,
                (struct mapping){.known = choice.map,
                                 .script = script,
                                 .recorded_map = arena_copy(&maps->text, buffer_text(&recorded))});
}

static struct generated_function as_generated(const struct profile *profile,
                                              const struct script_function *function) {
    return (struct generated_function){profile_text(profile, function->name),
                                       {function->line - 1, function->column - 1}};
}

static void map_function(struct source_maps *maps, struct profile *profile,
                         struct map_choice choice, struct script_function *function) {
    struct generated_function generated = as_generated(profile, function);
    function->mapping = (uint32_t)maps->mappings.len;
    function->generated_line = function->line;
    if (choice.script && !script_has_function(choice.script, generated))
        return;
    LOCAL_BUFFER(name);
    struct original_function original =
        originals_find(&choice.map->originals, choice.script, generated, &name);
    if (!original.source)
        return;
    function->name = profile_add_string(profile, buffer_text(&name));
    function->file = file_of_source(maps, profile, &VECTOR_LAST(&maps->mappings), original.source);
    function->line = original.start.line + 1;
    function->column = original.start.column + 1;
}

// `next` links the functions of the script by number, from `first` on.
static void map_script(struct source_maps *maps, struct profile *profile,
                       struct script_function *functions, const uint32_t *next, uint32_t first) {
    string_id file = functions[first - 1].file;
    struct profiled_script script = {.profile_path = path_of_file_being_read(profile),
                                     .url = profile_text(profile, file)};
    if (text_starts_with(script.url, "node:"))
        return;
    for (uint32_t number = first; number; number = next[number])
        VECTOR_PUSH(&script.functions, as_generated(profile, &functions[number - 1]));
    struct map_choice choice = map_catalog_choose(&maps->catalog, &script, &profile->warnings);
    vector_free(&script.functions);
    if (!choice.map)
        return;
    add_mapping(maps, profile, file, choice);
    for (uint32_t number = first; number; number = next[number])
        map_function(maps, profile, choice, &functions[number - 1]);
}

void source_maps_map_functions(struct source_maps *maps, struct profile *profile,
                               struct script_function *functions, size_t count) {
    forget_mappings(maps);
    SCOPED(id_map_free) struct id_map last_of_file = {0};
    SCOPED(vector_free) u32_vector firsts = {0};
    OWNED uint32_t *next = NEW_ZEROED(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (!functions[i].file || !functions[i].line || !functions[i].column)
            continue;
        uint32_t *last = id_map_at(&last_of_file, functions[i].file);
        if (!*last)
            VECTOR_PUSH(&firsts, (uint32_t)i + 1);
        next[*last] = (uint32_t)i + 1;
        *last = (uint32_t)i + 1;
    }
    VECTOR_EACH (first, &firsts) {
        map_script(maps, profile, functions, next, *first);
    }
}

static void warn_of_lines(struct profile *profile, struct mapping *mapping) {
    if (!mapping->warned_of_lines)
        warnings_add(&profile->warnings, "minified-lines",
                     "%s is minified and V8 counts by line, so a function's own weight is all on "
                     "its first line; for the others, profile a build that is not minified",
                     text_base_name(profile_text(profile, mapping->script)).data);
    mapping->warned_of_lines = true;
}

void source_maps_map_line(struct source_maps *maps, struct profile *profile,
                          const struct script_function *function, uint32_t line,
                          struct site *site) {
    site->line = line;
    if (!function->mapping || !line)
        return;
    struct mapping *mapping = &maps->mappings.items[function->mapping - 1];
    const struct source_map *map = &mapping->known->map;
    bool is_mapped =
        function->file != mapping->script || function->line != function->generated_line;
    if (map->is_minified && is_mapped)
        warn_of_lines(profile, mapping);
    // On its first line, what comes before the function is not part of it.
    const struct segment *segment = map->is_minified || line == function->generated_line
                                        ? NULL
                                        : source_map_line(map, line - 1);
    if (segment) {
        site->file = file_of_source(maps, profile, mapping, segment->source);
        site->line = segment->original.line + 1;
    } else if (is_mapped) {
        site->line = map->is_minified || line == function->generated_line ? function->line : 0;
    }
}

void source_maps_warn_of_unused(const struct source_maps *maps, struct warnings *warnings) {
    if (maps->catalog.given.len && !maps->catalog.given_was_wanted)
        warnings_add(warnings, "no-match",
                     "--source-map '%s' matches no script of a V8 profile; name the script, as in "
                     "--source-map app.js=FILE",
                     maps->catalog.options->source_maps.items[0]);
}
