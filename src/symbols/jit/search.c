#include "symbols/jit/search.h"

#include "base/buffer.h"
#include "io/files.h"
#include "platform/file_times.h"

#include <sys/stat.h>
#include <unistd.h>

// How many seconds after, or before, a recording its perf map may date from. Java writes its map
// after the recording, and a warmed-up server adds nothing to it for hours.
enum { CREATED_AFTER_MAX = 60 * 60, WRITTEN_BEFORE_MAX = 24 * 60 * 60 };

static void set_problem(struct profile *profile, library_id library, enum symbol_problem problem,
                        const char *detail) {
    profile->libraries.items[library].problem = problem;
    profile->libraries.items[library].problem_detail = profile_add_string(profile, text_of(detail));
}

static const char *profile_path(const struct profile *profile, library_id library) {
    uint32_t source = profile->libraries.items[library].source;
    return source < profile->sources.len
               ? profile_string(profile, profile->sources.items[source].path)
               : "";
}

static struct code_map *load(struct profile *profile, library_id library, const char *path,
                             const struct input_options *input) {
    struct error err = {0};
    SCOPED(input_drop) struct input *in = input_open_regular(path, input, &err);
    struct code_map *map = in ? code_map_read(in) : NULL;
    if (!map)
        set_problem(profile, library, PROBLEM_UNREADABLE, err.message);
    return map;
}

// Why the map is probably not that of the recorded process, or NULL.
static const char *find_doubt(const char *map_path, const char *recording_path) {
    struct stat map;
    if (stat(map_path, &map) != 0)
        return NULL;
    struct stat recording;
    bool on_disk = stat(recording_path, &recording) == 0 && S_ISREG(recording.st_mode);
    uid_t user = geteuid();
    if (user && map.st_uid && map.st_uid != user && !(on_disk && map.st_uid == recording.st_uid))
        return "belongs to another user";
    if (!on_disk)
        return NULL;
    double recorded = (double)recording.st_mtime;
    if (recorded - (double)map.st_mtime > WRITTEN_BEFORE_MAX)
        return "was last written over a day before the profile";
    time_t created;
    if (file_created(map_path, &created) && (double)created - recorded > CREATED_AFTER_MAX)
        return "was created over an hour after the profile";
    return NULL;
}

struct code_map *jit_search_perf_map(struct profile *profile, library_id library,
                                     const struct input_options *input) {
    LOCAL_BUFFER(spelled);
    buffer_printf(&spelled, "/tmp/perf-%" PRIu32 ".map", profile->libraries.items[library].pid);
    const char *path = buffer_string(&spelled);
    if (!file_is_regular(path)) {
        if (!profile->libraries.items[library].problem)
            set_problem(profile, library, PROBLEM_NOT_FOUND, path);
        return NULL;
    }
    const char *doubt = find_doubt(path, profile_path(profile, library));
    if (!doubt)
        return load(profile, library, path, input);
    warnings_add(&profile->warnings, "stale-jit-map",
                 "%s was not used, since it %s and pids are reused; name it with --jit-map if it "
                 "is the right one",
                 path, doubt);
    return NULL;
}

struct code_map *jit_search_dump(struct profile *profile, library_id library, const char *path,
                                 const struct symbol_options *options,
                                 const struct input_options *input) {
    if (file_is_regular(path))
        return load(profile, library, path, input);
    const char *name = text_base_name(text_of(path)).data;
    struct text recording = text_of(profile_path(profile, library));
    struct text folder = text_between(recording.data, text_base_name(recording).data);
    LOCAL_BUFFER(candidate);
    buffer_printf(&candidate, "%.*s%s", TEXT_ARG(folder), name);
    for (size_t i = 0; !file_is_regular(buffer_string(&candidate)); i++) {
        if (i == options->symbol_paths.len) {
            set_problem(profile, library, PROBLEM_NOT_FOUND, path);
            return NULL;
        }
        buffer_truncate(&candidate, 0);
        buffer_printf(&candidate, "%s/%s", options->symbol_paths.items[i], name);
    }
    return load(profile, library, buffer_string(&candidate), input);
}
