#include "symbols/find/source_search.h"

#include "io/files.h"
#include "names/source_path.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static void add_with_slashes(struct buffer *out, struct text path) {
    for (size_t i = 0; i < path.len; i++)
        buffer_add(out, path.data[i] == '\\' ? text_of("/") : (struct text){path.data + i, 1});
}

static struct text without_query(struct text path) {
    const char *query = text_find(path, "://") ? text_find(path, "?") : NULL;
    return query ? text_between(path.data, query) : path;
}

static bool try_path(struct text folder, struct text rest, struct buffer *found) {
    while (folder.len && text_strip_prefix(&rest, "/"))
        continue;
    buffer_truncate(found, 0);
    buffer_add(found, folder);
    buffer_add_string(found, folder.len && rest.len && !text_ends_with(folder, "/") ? "/" : "");
    buffer_add(found, rest);
    return file_is_regular(buffer_string(found));
}

// NULL for a folder, whose name may hold an equals sign too.
static const char *move_separator(const char *given) {
    struct stat status;
    return stat(given, &status) == 0 && S_ISDIR(status.st_mode) ? NULL : strchr(given, '=');
}

static bool try_move(const char *given, const char *separator, struct text path,
                     struct buffer *found) {
    LOCAL_BUFFER(old);
    add_with_slashes(&old, text_between(given, separator));
    if (!text_strip_prefix(&path, buffer_string(&old)))
        return false;
    bool ends_a_name = !old.len || !path.len || text_starts_with(path, "/") ||
                       text_ends_with(buffer_text(&old), "/");
    return ends_a_name && try_path(text_of(separator[1] ? separator + 1 : "."), path, found);
}

static bool try_folders(const string_vector *folders, struct text rest, struct buffer *found) {
    VECTOR_EACH (folder, folders) {
        if (try_path(text_of(*folder), rest, found))
            return true;
    }
    return false;
}

static bool try_endings(const string_vector *folders, struct text path, struct buffer *found) {
    for (struct text dropped; path.data; text_split(&path, '/', &dropped))
        if (!text_starts_with(path, "/") && try_folders(folders, path, found))
            return true;
    return false;
}

static bool try_cargo_home(struct text path, struct buffer *found) {
    const char *cargo_home = getenv("CARGO_HOME"), *home = getenv("HOME");
    struct text in_cargo_home = path;
    if (!text_strip_prefix(&in_cargo_home, CARGO_HOME_MARK "/"))
        return false;
    return cargo_home ? try_path(text_of(cargo_home), in_cargo_home, found)
                      : home && try_path(text_of(home), text_after(path, strlen("~")), found);
}

// Maven and Gradle keep a package's folder under one of these, in the project or in a module of it.
static bool try_jvm_roots(const char *folder, struct text in_package, struct buffer *found) {
    LOCAL_BUFFER(pattern);
    for (const char *at = *folder ? folder : "."; *at; at++)
        buffer_printf(&pattern, strchr("\\*?[{}", *at) ? "\\%c" : "%c", *at);
    buffer_add_string(&pattern, text_ends_with(buffer_text(&pattern), "/") ? "" : "/");
    buffer_add_string(&pattern, "{,*/,*/*/}src{/main/java,/main/kotlin,/main/scala,/test/java,}");
    glob_t roots;
    bool any = glob(pattern.data, GLOB_BRACE, NULL, &roots) == 0;
    size_t tried = 0;
    while (
        any && tried < roots.gl_pathc &&
        !try_path(text_of(roots.gl_pathv[tried] + (*folder ? 0 : strlen("./"))), in_package, found))
        tried++;
    any = any && tried < roots.gl_pathc;
    globfree(&roots);
    return any;
}

// The JVM records no folder, and at most a file's base name.
static bool try_jvm_layout(const struct source_search *search, const string_vector *folders,
                           struct text path, struct buffer *found) {
    if (text_starts_with(path, "/") ||
        !(text_ends_with(path, ".java") || text_ends_with(path, ".kt") ||
          text_ends_with(path, ".scala")))
        return false;
    LOCAL_BUFFER(in_package);
    if (!text_find(path, "/"))
        buffer_add(&in_package, search->package_folder);
    buffer_add(&in_package, path);
    VECTOR_EACH (folder, folders) {
        if (try_path(text_of(*folder), buffer_text(&in_package), found) ||
            try_jvm_roots(*folder, buffer_text(&in_package), found))
            return true;
    }
    return false;
}

bool source_search_find(const struct source_search *search, struct text recorded,
                        struct buffer *found) {
    if (!recorded.len || recorded.len >= PATH_MAX)
        return false;
    LOCAL_BUFFER(portable);
    add_with_slashes(&portable, without_query(recorded));
    struct text path = buffer_text(&portable);
    SCOPED(vector_free) string_vector folders = {0};
    VECTOR_EACH (given, search->given) {
        const char *separator = move_separator(*given);
        if (!separator)
            VECTOR_PUSH(&folders, *given);
        else if (try_move(*given, separator, path, found))
            return true;
    }
    if (try_jvm_layout(search, &folders, path, found) || try_endings(&folders, path, found) ||
        try_path(text_of(""), recorded, found) || try_cargo_home(path, found) ||
        try_jvm_layout(search, &search->nearby, path, found))
        return true;
    return search->guesses ? try_endings(&search->nearby, path, found)
                           : try_folders(&search->nearby, path, found);
}
