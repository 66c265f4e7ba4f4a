#include "analysis/annotate/sources.h"

#include "names/ownership.h"

#include <sys/stat.h>

enum {
    NEARBY_FOLDERS_MAX = 16,
    FILES_WARNED_OF_MAX = 5,
    COPYING_SECONDS = 2, // files that were copied together differ by this much
};

static const struct library *library_of(const struct annotation *annotation,
                                        const struct profile *profile) {
    return &profile->libraries.items[profile->functions.items[annotation->function].library];
}

static void add_folder_of(struct annotation *annotation, struct text path) {
    string_vector *folders = &annotation->sources.search.nearby;
    const char *slash = text_find_last(path, '/');
    if (!slash || folders->len >= NEARBY_FOLDERS_MAX)
        return;
    struct text folder = text_between(path.data, slash + 1);
    VECTOR_EACH (known, folders) {
        if (text_is(folder, *known))
            return;
    }
    VECTOR_PUSH(folders, arena_copy(&annotation->text, folder));
}

// Java recordings have lines but no files: a.b.Outer$Inner.run is by convention in a/b/Outer.java.
static void spell_class_file(struct text method, struct buffer *out) {
    const char *dot = text_find_last(method, '.');
    for (const char *at = method.data; dot && at < dot && *at != '$'; at++)
        buffer_add(out, *at == '.' ? text_of("/") : (struct text){at, 1});
    buffer_add_string(out, out->len ? ".java" : "");
}

void annotation_prepare_search(struct annotation *annotation, const struct profile *profile,
                               const string_vector *source_paths) {
    OWNED bool *is_own = ownership_of_functions(profile);
    struct source_search *search = &annotation->sources.search;
    *search =
        (struct source_search){.given = source_paths, .guesses = is_own[annotation->function]};
    LOCAL_BUFFER(class_file);
    spell_class_file(text_of(profile_function_name(profile, annotation->function)), &class_file);
    buffer_truncate(&class_file, class_file.len - text_base_name(buffer_text(&class_file)).len);
    search->package_folder = text_of(arena_copy(&annotation->text, buffer_text(&class_file)));
    VECTOR_PUSH(&search->nearby, "");
    const struct library *library = library_of(annotation, profile);
    add_folder_of(annotation, profile_text(profile, library->symbols_path));
    add_folder_of(annotation, profile_text(profile, library->path));
    VECTOR_EACH (source, &profile->sources) {
        add_folder_of(annotation, profile_text(profile, source->path));
    }
}

const struct source_file *annotation_source(struct annotation *annotation,
                                            const struct profile *profile, const char *file) {
    LOCAL_BUFFER(class_file);
    if (!*file)
        spell_class_file(text_of(profile_function_name(profile, annotation->function)),
                         &class_file);
    return source_files_get(&annotation->sources, *file ? file : buffer_string(&class_file));
}

static const char *advice_on_lines(const struct library *library) {
    switch (library->symbols) {
    case SYMBOLS_TABLE:
    case SYMBOLS_DEBUG_INFO:
        return "build it with -g (Rust: debug = 1), or give --symbol-path the folder of its debug "
               "file";
    case SYMBOLS_SIDECAR:
        return "give --symbol-path the folder of its binary, built with -g, and leave out --syms";
    case SYMBOLS_JIT_MAP:
        return "only a jitdump with line records has them (node --perf-prof)";
    default:
        return "record with a profiler that keeps lines or addresses, such as samply, perf record, "
               "or py-spy without --nolineno, and keep binaries built with -g";
    }
}

static bool is_newer_than(const struct source_file *source, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && source->modified - COPYING_SECONDS > status.st_mtime;
}

// `last` is the highest line of its file.
static void check_file(struct annotation *annotation, const struct profile *profile,
                       const struct annotated_line *last) {
    const struct source_file *source = last->source;
    const struct library *library = library_of(annotation, profile);
    const char *binary = profile_string(profile, library->symbols_path);
    struct warnings *warnings = &annotation->warnings;
    if (!*source->name)
        warnings_add(warnings, "missing-source",
                     "the profile names no source file, so only line numbers are shown");
    else if (!source->path)
        warnings_add(warnings, "missing-source",
                     "%s was not found, so only line numbers are shown; pass --source-path DIR, or "
                     "--source-path OLD=NEW",
                     source->name);
    else if (source->problem)
        warnings_add(warnings, "missing-source", "%s: %s, so only line numbers are shown",
                     source->path, source->problem);
    else if (last->line > source->line_starts.len)
        warnings_add(warnings, "stale-source",
                     "%s ends at line %zu, but the profile has line %" PRIu32
                     "; give --source-path the version that was profiled",
                     source->path, source->line_starts.len, last->line);
    else if (library->symbols == SYMBOLS_DEBUG_INFO && is_newer_than(source, binary))
        warnings_add(warnings, "stale-source",
                     "%s is newer than %s, so its lines may have moved; give --source-path the "
                     "version that was built",
                     source->path, binary);
}

void annotation_check_sources(struct annotation *annotation, const struct profile *profile) {
    if (!annotation->has_lines)
        warnings_add(&annotation->warnings, "no-lines", "no source lines are known for %s; %s",
                     profile_function_name(profile, annotation->function),
                     advice_on_lines(library_of(annotation, profile)));
    VECTOR_EACH (line, &annotation->lines) {
        bool ends_file = line == &VECTOR_LAST(&annotation->lines) ||
                         line[1].source != line->source || !line[1].line;
        if (line->line && ends_file && annotation->warnings.list.len < FILES_WARNED_OF_MAX)
            check_file(annotation, profile, line);
    }
}
