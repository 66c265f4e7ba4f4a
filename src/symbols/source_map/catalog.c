#include "symbols/source_map/catalog.h"

#include "io/files.h"
#include "names/url.h"
#include "symbols/find/source_search.h"

#include <limits.h>

// How many of a profile's functions may be where the script, or else the map, has none.
enum { STRAYS_ONE_IN = 50 };

static struct catalog_entry *entry_of(struct map_catalog *catalog, struct text key) {
    string_id id = string_pool_intern(&catalog->keys, key);
    VECTOR_EXTEND(&catalog->entries, (size_t)id + 1);
    return &catalog->entries.items[id];
}

// NULL if it cannot be read.
static struct script *open_script(struct map_catalog *catalog, struct text path) {
    struct catalog_entry *entry = entry_of(catalog, path);
    if (!entry->script) {
        entry->script = NEW(struct script);
        if (!script_open(entry->script, arena_copy(&catalog->text, path)))
            entry->script->path = NULL;
    }
    return entry->script->path ? entry->script : NULL;
}

// The map in a file, or with `holder` in that script's data: URL.
static struct known_map *read_map(struct map_catalog *catalog, struct text path,
                                  const struct script *holder) {
    struct catalog_entry *entry = entry_of(catalog, path);
    if (entry->map)
        return entry->map;
    struct known_map *known = entry->map = NEW(struct known_map);
    known->path = arena_copy(&catalog->text, path);
    known->originals = (struct originals){.map = &known->map, .map_path = known->path};
    LOCAL_BUFFER(content);
    struct error err = {0};
    SCOPED(input_drop)
    struct input *in =
        holder && data_url_decode(holder->map_url, &content)
            ? input_from_memory(arena_printf(&catalog->text, "the map inside %s", known->path),
                                buffer_text(&content), catalog->input, &err)
            : input_open_regular(known->path, catalog->input, &err);
    if (!in || !source_map_read(&known->map, in))
        known->problem = arena_copy(&catalog->text, text_of(err.message));
    return known;
}

bool map_catalog_open(struct map_catalog *catalog, struct error *err) {
    VECTOR_EACH (option, &catalog->options->source_maps) {
        const char *sign = file_is_regular(*option) ? NULL : strchr(*option, '=');
        struct given_map given = {text_between(*option, sign ? sign : *option),
                                  read_map(catalog, text_of(sign ? sign + 1 : *option), NULL)};
        if (given.map->problem)
            return error_set(err, STATUS_BAD_INPUT, "%s", given.map->problem);
        VECTOR_PUSH(&catalog->given, given);
    }
    return true;
}

void map_catalog_free(struct map_catalog *catalog) {
    VECTOR_EACH (entry, &catalog->entries) {
        if (entry->script)
            script_free(entry->script);
        if (entry->map) {
            originals_free(&entry->map->originals);
            source_map_free(&entry->map->map);
        }
        memory_free(entry->script);
        memory_free(entry->map);
    }
    vector_free(&catalog->entries);
    vector_free(&catalog->given);
    string_pool_free(&catalog->keys);
    arena_free(&catalog->text);
}

// The search for one script's map.
struct search {
    struct map_catalog *catalog;
    const struct profiled_script *profiled;
    struct text url, folder; // without a query; the profile's
    bool is_dependency;
    struct map_choice choice;
    // Why the first candidate was refused.
    const char *code;
    struct buffer reason;
};

PRINTF_LIKE(3, 4)
static bool refuse(struct search *search, const char *code, const char *format, ...) {
    if (search->code)
        return false;
    search->code = code;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&search->reason, format, arguments);
    va_end(arguments);
    return false;
}

static bool script_fits_profile(struct search *search, struct script *script) {
    if (!script_load(script))
        return refuse(search, "bad-source-map", "%s changed while it was read", script->path);
    const struct generated_function *first = NULL;
    size_t strays = 0;
    VECTOR_EACH (function, &search->profiled->functions) {
        if (!script_has_function(script, *function) && !strays++)
            first = function;
    }
    return !first || strays * STRAYS_ONE_IN <= search->profiled->functions.len ||
           refuse(search, "source-map-mismatch",
                  "%s is not the build that ran, since it lacks the function at %" PRIu32
                  ":%" PRIu32 "; give --source-path the folder of that build, or --source-map its "
                  "map",
                  script->path, first->start.line + 1, first->start.column + 1);
}

static bool map_fits_script(struct search *search, struct known_map *known, struct script *script) {
    if (!script_load(script))
        return false;
    if (known->checked != script)
        known->misfit = script_misfit(script, &known->map);
    known->checked = script;
    return !known->misfit ||
           refuse(search, "source-map-mismatch",
                  "the map in %s does not fit %s, first at %" PRIu32 ":%" PRIu32
                  "; build both again, or give --source-map the map of this build",
                  known->path, script->path, known->misfit->generated.line + 1,
                  known->misfit->generated.column + 1);
}

// Without the script, the only check is that functions lead to functions.
static bool map_fits_profile(struct search *search, struct known_map *known) {
    size_t judged = 0, strays = 0, mapped = 0, unmapped = 0;
    LOCAL_BUFFER(name);
    VECTOR_EACH (function, &search->profiled->functions) {
        if (generated_is_top_level(*function) || text_starts_with(function->name, "<"))
            continue;
        struct original_function original =
            originals_find(&known->originals, NULL, *function, &name);
        mapped += original.source != 0;
        unmapped += !original.source;
        bool wraps_module = !original.start.line && !original.start.column;
        if (original.source && known->map.sources.items[original.source - 1].content.data &&
            !wraps_module) {
            judged++;
            strays += !original.is_confirmed;
        }
    }
    return (strays * STRAYS_ONE_IN <= judged && (mapped || !unmapped)) ||
           refuse(search, "source-map-mismatch",
                  "the map in %s is of another build, since it has no function where the profile "
                  "has %zu of its %zu; give --source-map the map of the build that ran",
                  known->path, strays + unmapped, mapped + unmapped);
}

static bool try_map(struct search *search, struct known_map *known, struct script *script) {
    if (known->problem)
        return refuse(search, "bad-source-map", "%s", known->problem);
    if (script ? !script_fits_profile(search, script) || !map_fits_script(search, known, script)
               : !map_fits_profile(search, known))
        return false;
    search->choice = (struct map_choice){known, script};
    return true;
}

// The order is each --source-path, the recorded path, and the folder of the profile and the current
// one. False once `step` is beyond the last; `found` is empty where a step finds nothing.
static bool find_file(const struct search *search, size_t step, struct text recorded,
                      struct buffer *found) {
    const string_vector *paths = &search->catalog->options->source_paths;
    LOCAL_BUFFER(folder);
    buffer_add(&folder, search->folder);
    const char *folders[] = {buffer_string(&folder), "."};
    // Only a whole path finds a dependency: its index.js is not the one nearby.
    if (step > paths->len + (search->is_dependency ? 0 : COUNT_OF(folders)))
        return false;
    const char *place = step < paths->len   ? paths->items[step]
                        : step > paths->len ? folders[step - paths->len - 1]
                                            : NULL;
    struct source_search one = {.given = &(string_vector){.items = &place, .len = place != NULL}};
    if (!source_search_find(&one, recorded, found) ||
        (place && text_equal(buffer_text(found), recorded)))
        buffer_truncate(found, 0);
    return true;
}

// A script may name any file, and the warning about one that is no map would quote from it.
static bool may_be_map(struct buffer *path) {
    return (text_ends_with(buffer_text(path), "map") ||
            text_ends_with(buffer_text(path), ".json")) &&
           strlen(path->data) == path->len && file_is_regular(path->data);
}

// The map that the script names, or else SCRIPT.map. NULL if there is none.
static struct known_map *map_of_script(struct search *search, const struct script *script) {
    if (text_starts_with(script->map_url, "data:"))
        return read_map(search->catalog, text_of(script->path), script);
    LOCAL_BUFFER(named);
    LOCAL_BUFFER(path);
    struct text rest = script->map_url, url;
    text_split(&rest, '?', &url);
    url_decode(&named, url);
    url_resolve(&path, text_of(script->path), buffer_text(&named));
    if (!may_be_map(&path))
        url_resolve(&path, text_of(script->path), text_base_name(buffer_text(&named)));
    if (!may_be_map(&path)) {
        buffer_truncate(&path, 0);
        buffer_printf(&path, "%s.map", script->path);
    }
    return file_is_regular(buffer_string(&path))
               ? read_map(search->catalog, buffer_text(&path), NULL)
               : NULL;
}

// SCRIPT.map, away from its script, which may be NULL.
static bool try_lone_maps(struct search *search, struct script *script) {
    LOCAL_BUFFER(name);
    LOCAL_BUFFER(found);
    buffer_printf(&name, "%.*s.map", TEXT_ARG(search->url));
    size_t steps =
        script && !script->map_url.len ? search->catalog->options->source_paths.len : SIZE_MAX;
    for (size_t step = 0; step < steps && find_file(search, step, buffer_text(&name), &found);
         step++)
        if (found.len &&
            try_map(search, read_map(search->catalog, buffer_text(&found), NULL), script))
            return true;
    return false;
}

static bool try_found_maps(struct search *search) {
    LOCAL_BUFFER(found);
    bool any_script = false;
    for (size_t step = 0; find_file(search, step, search->url, &found); step++) {
        struct script *script =
            found.len ? open_script(search->catalog, buffer_text(&found)) : NULL;
        struct known_map *known = script ? map_of_script(search, script) : NULL;
        if (known && try_map(search, known, script))
            return true;
        any_script |= known != NULL;
        // A namesake or another build that has lost its map says nothing of this one's.
        if (!script || known ||
            (script->map_url.len && !search->is_dependency && !script_fits_profile(search, script)))
            continue;
        // Many packages are published without the maps that they name.
        return try_lone_maps(search, script) ||
               (script->map_url.len && !search->is_dependency &&
                refuse(search, "missing-source-map",
                       "%s names the map %.*s, which was not found; give --source-map the file",
                       script->path, TEXT_ARG(text_head(script->map_url, PATH_MAX))));
    }
    return !any_script && try_lone_maps(search, NULL);
}

// A script that agrees with just one of the two shows that they are of different builds.
static bool try_given_map(struct search *search, struct known_map *known) {
    LOCAL_BUFFER(found);
    struct text beside = text_of(known->path);
    if (text_strip_suffix(&beside, ".map"))
        buffer_add(&found, beside);
    bool is_refuted = false;
    size_t step = 0;
    do {
        struct script *script =
            found.len ? open_script(search->catalog, buffer_text(&found)) : NULL;
        bool fits_map = script && map_fits_script(search, known, script);
        bool fits_profile = script && script_fits_profile(search, script);
        if (fits_map && fits_profile)
            return try_map(search, known, script);
        is_refuted |= fits_map || fits_profile;
    } while (find_file(search, step++, search->url, &found));
    return !is_refuted && try_map(search, known, NULL);
}

static bool is_meant_for(const struct given_map *given, struct text url) {
    if (given->script.len) {
        struct text end = text_after(url, url.len - MIN(url.len, given->script.len));
        return text_equal(end, given->script) &&
               (end.len == url.len || end.data[0] == '/' || end.data[-1] == '/');
    }
    struct text name = text_base_name(text_of(given->map->path));
    text_strip_suffix(&name, ".map");
    return text_equal(name, text_base_name(url)) ||
           (given->map->map.file.len &&
            text_equal(text_base_name(given->map->map.file), text_base_name(url)));
}

static bool try_given_maps(struct search *search) {
    VECTOR_EACH (given, &search->catalog->given) {
        if (!is_meant_for(given, search->url))
            continue;
        search->catalog->given_was_wanted = true;
        if (try_given_map(search, given->map))
            return true;
    }
    return false;
}

// Whether there was a reason to give.
static bool warn_of_refusal(struct search *search, struct warnings *warnings) {
    if (!search->code)
        return false;
    warnings_add(warnings, search->code, "%s: a source map of %.*s was not used: %s",
                 search->profiled->profile_path, TEXT_ARG(text_base_name(search->url)),
                 buffer_string(&search->reason));
    search->code = NULL;
    buffer_truncate(&search->reason, 0);
    return true;
}

// Profiles in one folder lead to the same files, so an empty search is made once for all of them.
static void search_disk(struct search *search, struct warnings *warnings) {
    LOCAL_BUFFER(key);
    buffer_printf(&key, "%.*s\n%.*s", TEXT_ARG(search->folder), TEXT_ARG(search->url));
    if (!entry_of(search->catalog, buffer_text(&key))->is_fruitless && !try_found_maps(search) &&
        !warn_of_refusal(search, warnings))
        entry_of(search->catalog, buffer_text(&key))->is_fruitless = true;
}

struct map_choice map_catalog_choose(struct map_catalog *catalog,
                                     const struct profiled_script *profiled,
                                     struct warnings *warnings) {
    struct text path = text_of(profiled->profile_path);
    struct search search = {.catalog = catalog,
                            .profiled = profiled,
                            .url = url_without_query(profiled->url),
                            .folder = text_head(path, path.len - text_base_name(path).len),
                            .is_dependency = path_is_in_package(profiled->url)};
    if (!try_given_maps(&search)) {
        warn_of_refusal(&search, warnings);
        if (!catalog->options->only_given_source_maps)
            search_disk(&search, warnings);
    }
    buffer_free(&search.reason);
    return search.choice;
}
