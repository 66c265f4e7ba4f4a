#include "symbols/symbolizer.h"

#include "io/files.h"
#include "symbols/find/prefetch.h"
#include "symbols/frame_batch.h"
#include "symbols/sidecar.h"

#include <errno.h>

// What the search for a library gave.
struct finding {
    struct binary *binary; // NULL if no file was found
    enum symbol_problem problem;
    struct buffer detail;
};

struct symbolizer {
    const struct symbol_options *options;
    const struct input_options *input;
    enum lookup_depth depth;
    struct locator locator;
    struct prefetch prefetch;
    VECTOR(struct sidecar *) sidecars; // one for each --syms

    // Each pool gives the index, plus 1, of a row of the vector after it.
    struct string_pool searches;
    VECTOR(struct finding) findings;
    struct string_pool file_sets;
    binary_vector binaries;
};

static bool check_paths(const struct symbol_options *options, struct error *err) {
    struct stat status;
    VECTOR_EACH (folder, &options->symbol_paths) {
        if (stat(*folder, &status) != 0)
            return error_set(err, STATUS_BAD_INPUT, "--symbol-path %s: %s", *folder,
                             strerror(errno));
        if (!S_ISDIR(status.st_mode))
            return error_set(err, STATUS_BAD_INPUT,
                             "--symbol-path %s: not a folder; give the folder that holds it",
                             *folder);
    }
    return true;
}

static bool open_sources(struct symbolizer *symbolizer, struct error *err) {
    const struct symbol_options *options = symbolizer->options;
    VECTOR_EACH (path, &options->sidecars) {
        SCOPED(input_drop) struct input *in = input_open(*path, symbolizer->input, err);
        struct sidecar *sidecar = in ? sidecar_read(in) : NULL;
        if (!sidecar)
            return false;
        VECTOR_PUSH(&symbolizer->sidecars, sidecar);
    }
    if (options->debuginfod)
        symbolizer->locator.servers = debuginfod_open(err);
    return !options->debuginfod || symbolizer->locator.servers;
}

struct symbolizer *symbolizer_new(const struct symbol_options *options,
                                  const struct input_options *input, struct error *err) {
    enum lookup_depth physical = options->keep_places ? LOOKUP_LINES : LOOKUP_SYMBOLS;
    enum lookup_depth depth = options->no_inline ? physical : LOOKUP_INLINED;
    struct symbolizer *symbolizer = NEW(struct symbolizer);
    *symbolizer =
        (struct symbolizer){.options = options,
                            .input = input,
                            .depth = depth,
                            .locator = {.options = options},
                            .prefetch = {.depth = depth, .lock = PTHREAD_MUTEX_INITIALIZER}};
    if (!check_paths(options, err) || (!options->no_symbols && !open_sources(symbolizer, err)))
        symbolizer_drop(&symbolizer);
    return symbolizer;
}

void symbolizer_drop(struct symbolizer **handle) {
    struct symbolizer *symbolizer = *handle;
    if (!symbolizer)
        return;
    prefetch_stop(&symbolizer->prefetch);
    VECTOR_EACH (sidecar, &symbolizer->sidecars) {
        sidecar_drop(sidecar);
    }
    VECTOR_EACH (finding, &symbolizer->findings) {
        buffer_free(&finding->detail);
    }
    VECTOR_EACH (binary, &symbolizer->binaries) {
        binary_drop(binary);
    }
    vector_free(&symbolizer->sidecars);
    vector_free(&symbolizer->findings);
    vector_free(&symbolizer->binaries);
    string_pool_free(&symbolizer->searches);
    string_pool_free(&symbolizer->file_sets);
    object_store_free(&symbolizer->locator.store);
    debuginfod_drop(&symbolizer->locator.servers);
    memory_free(symbolizer);
    *handle = NULL;
}

static struct binary *binary_of_files(struct symbolizer *symbolizer, struct object_set files) {
    if (!files.code && !files.symbols && !files.debug)
        return NULL;
    LOCAL_BUFFER(key);
    bytes_to_hex((struct text){(const char *)&files, sizeof files}, &key);
    string_id number = string_pool_intern(&symbolizer->file_sets, buffer_text(&key));
    if (number > symbolizer->binaries.len)
        VECTOR_PUSH(&symbolizer->binaries, binary_new(files, symbolizer->input));
    return symbolizer->binaries.items[number - 1];
}

// Searches for the library's files, or recalls an earlier search with the same names and ids. The
// result is valid until the next call.
static const struct finding *find(struct symbolizer *symbolizer, const struct profile *profile,
                                  library_id id) {
    const struct library *library = &profile->libraries.items[id];
    const string_id clues[] = {library->name,        library->path,       library->build_id,
                               library->breakpad_id, library->debug_name, library->debug_path};
    LOCAL_BUFFER(key);
    for (size_t i = 0; i < COUNT_OF(clues); i++)
        buffer_printf(&key, "%s\n", profile_string(profile, clues[i]));
    buffer_add(&key, library_profile_folder(profile, library));
    string_id number = string_pool_intern(&symbolizer->searches, buffer_text(&key));
    if (number > symbolizer->findings.len) {
        struct location location = locate_library(&symbolizer->locator, profile, library);
        VECTOR_PUSH(&symbolizer->findings,
                    (struct finding){binary_of_files(symbolizer, location.files), location.problem,
                                     location.detail});
    }
    return &symbolizer->findings.items[number - 1];
}

struct binary *symbolizer_binary(struct symbolizer *symbolizer, const struct profile *profile,
                                 library_id library) {
    bool is_native = library && profile->libraries.items[library].kind == LIBRARY_NATIVE;
    return is_native ? find(symbolizer, profile, library)->binary : NULL;
}

library_id symbolizer_match_binary(struct symbolizer *symbolizer, const struct profile *profile) {
    const char *path = symbolizer->options->binary;
    const struct object *file = path ? object_store_open(&symbolizer->locator.store, path) : NULL;
    library_id namesake = 0;
    for (library_id id = 1; path && id < profile->libraries.len; id++) {
        const struct library *library = &profile->libraries.items[id];
        for (const struct object *object = file; object; object = object->next)
            if (object_is_build(object, library_build_ids(profile, library)))
                return id;
        if (!namesake && library_is_named_like(profile, library, path))
            namesake = id;
    }
    return namesake;
}

static const struct sidecar_library *find_in_sidecar(const struct sidecar *sidecar,
                                                     const struct profile *profile, library_id id) {
    const struct library *library = &profile->libraries.items[id];
    return sidecar_find(
        sidecar, library_build_ids(profile, library),
        profile_text(profile, library->debug_name ? library->debug_name : library->name));
}

void symbolizer_prefetch(struct symbolizer *symbolizer, const struct profile *profile,
                         library_id library) {
    VECTOR_EACH (sidecar, &symbolizer->sidecars) {
        if (find_in_sidecar(*sidecar, profile, library))
            return;
    }
    struct binary *binary =
        symbolizer->input->jobs > 1 ? symbolizer_binary(symbolizer, profile, library) : NULL;
    if (binary)
        prefetch_add(&symbolizer->prefetch, binary);
}

// A library that has frames to name.
struct need {
    library_id library;
    u32_vector frames; // those that are still unnamed
    struct binary *binary;

    // From its lookup in the binary until that is written into the profile.
    struct frame_batch batch;
    const struct object *lines_from;
    bool met_problem;
};

// The sidecar that may be beside a profile.
struct neighbour {
    struct buffer path; // empty until it has been looked for
    struct sidecar *sidecar;
    struct error err;
};

struct resolving {
    struct symbolizer *symbolizer;
    struct profile *profile;
    VECTOR(struct need) needs;
    struct neighbour neighbour; // the next one
};

// samply gives the kernel's addresses from the start of the image or module, and so as in its file.
static bool is_in_file(const struct profile *profile, const struct frame *frame) {
    enum library_kind kind = profile->libraries.items[frame->library].kind;
    return kind == LIBRARY_NATIVE
               ? frame->address_kind != ADDRESS_NONE && frame->address_kind != ADDRESS_ABSOLUTE
               : kind == LIBRARY_KERNEL && frame->address_kind == ADDRESS_RELATIVE;
}

static void gather_needs(struct resolving *resolving) {
    const struct profile *profile = resolving->profile;
    OWNED u32_vector *frames = NEW_ZEROED(u32_vector, profile->libraries.len);
    for (frame_id id = 1; id < profile->frames.len; id++) {
        const struct frame *frame = &profile->frames.items[id];
        if (!frame->site.function && frame->library && is_in_file(profile, frame))
            VECTOR_PUSH(&frames[frame->library], id);
    }
    for (library_id id = 1; id < profile->libraries.len; id++)
        if (frames[id].len)
            VECTOR_PUSH(&resolving->needs, (struct need){.library = id, .frames = frames[id]});
}

// Records where a library's symbols came from, unless an earlier source already named some.
static void credit(struct profile *profile, library_id id, enum symbol_source source,
                   const char *path) {
    struct library *library = &profile->libraries.items[id];
    if (library->symbols != SYMBOLS_NONE && library->symbols != SYMBOLS_IN_PROFILE)
        return;
    library->symbols = source;
    library->symbols_path = path ? profile_add_string(profile, text_of(path)) : 0;
}

// Returns whether the sidecar has any of the libraries.
static bool use_sidecar(struct resolving *resolving, const struct sidecar *sidecar,
                        const char *path) {
    enum lookup_depth depth = resolving->symbolizer->depth;
    bool matched = false;
    VECTOR_EACH (need, &resolving->needs) {
        const struct sidecar_library *library =
            find_in_sidecar(sidecar, resolving->profile, need->library);
        if (!library)
            continue;
        matched = true;
        struct frame_batch batch = frame_batch_start(resolving->profile, &need->frames, NULL);
        sidecar_lookup(sidecar, library, &batch.lookup, depth != LOOKUP_INLINED);
        if (frame_batch_finish(&batch, depth))
            credit(resolving->profile, need->library, SYMBOLS_SIDECAR, path);
    }
    return matched;
}

static void use_given_sidecars(struct resolving *resolving) {
    const struct symbolizer *symbolizer = resolving->symbolizer;
    const string_vector *paths = &symbolizer->options->sidecars;
    bool matched = false;
    for (size_t i = 0; i < symbolizer->sidecars.len; i++)
        matched = use_sidecar(resolving, symbolizer->sidecars.items[i], paths->items[i]) || matched;
    if (symbolizer->sidecars.len && resolving->needs.len && !matched)
        warnings_add(&resolving->profile->warnings, "sidecar-mismatch",
                     "%s has none of the profile's builds, so no name comes from it; give --syms "
                     "the file that samply wrote with this profile",
                     paths->items[0]);
}

static bool has_unnamed_relative_address(const struct resolving *resolving) {
    VECTOR_EACH (need, &resolving->needs) {
        if (need->frames.len &&
            resolving->profile->frames.items[need->frames.items[0]].address_kind ==
                ADDRESS_RELATIVE)
            return true;
    }
    return false;
}

static bool was_given(const struct symbolizer *symbolizer, const char *sidecar_path) {
    VECTOR_EACH (path, &symbolizer->options->sidecars) {
        if (file_is_same(*path, sidecar_path))
            return true;
    }
    return false;
}

static void name_neighbour(struct resolving *resolving, size_t source) {
    const struct profile *profile = resolving->profile;
    sidecar_path_beside(profile_text(profile, profile->sources.items[source].path),
                        &resolving->neighbour.path);
}

static void read_neighbour(const struct symbolizer *symbolizer, struct neighbour *neighbour) {
    const char *path = neighbour->path.data;
    if (!file_is_regular(path) || was_given(symbolizer, path))
        return;
    SCOPED(input_drop)
    struct input *in = input_open_regular(path, symbolizer->input, &neighbour->err);
    neighbour->sidecar = in ? sidecar_read(in) : NULL;
}

static void forget_neighbour(struct neighbour *neighbour) {
    buffer_free(&neighbour->path);
    sidecar_drop(&neighbour->sidecar);
    *neighbour = (struct neighbour){0};
}

static void use_neighbour(struct resolving *resolving, size_t source) {
    struct neighbour *neighbour = &resolving->neighbour;
    if (!neighbour->path.len) {
        name_neighbour(resolving, source);
        read_neighbour(resolving->symbolizer, neighbour);
    }
    if (neighbour->sidecar)
        use_sidecar(resolving, neighbour->sidecar, neighbour->path.data);
    else if (error_is_set(&neighbour->err))
        warnings_add(&resolving->profile->warnings, "bad-sidecar",
                     "%s; no name comes from it, so record it again or pass --symbol-path",
                     neighbour->err.message);
    forget_neighbour(neighbour);
}

static void set_problem(struct profile *profile, library_id id, enum symbol_problem problem,
                        const struct buffer *detail) {
    struct library *library = &profile->libraries.items[id];
    if (library->problem || !detail->len)
        return;
    library->problem = problem;
    library->problem_detail = profile_add_string(profile, buffer_text(detail));
}

static void load_binary(void *context, size_t item, unsigned worker) {
    (void)worker;
    const struct resolving *resolving = context;
    const struct need *need = &resolving->needs.items[item];
    // What a sidecar leaves is mostly padding, which is not worth opening the debug info for.
    bool is_remainder =
        resolving->profile->libraries.items[need->library].symbols == SYMBOLS_SIDECAR;
    if (need->binary)
        binary_load(need->binary, is_remainder ? LOOKUP_SYMBOLS : resolving->symbolizer->depth);
}

// Returns whether a frame is left without a name.
static bool look_up(struct resolving *resolving, struct need *need) {
    if (!need->binary)
        return need->frames.len;
    need->batch = frame_batch_start(resolving->profile, &need->frames, need->binary);
    if (need->batch.frames.len)
        binary_lookup(need->binary, &need->batch.lookup, resolving->symbolizer->depth);
    need->lines_from = need->binary->lines_from;
    need->met_problem = need->binary->problem.len;
    VECTOR_EACH (answer, &need->batch.lookup.answers) {
        if (!answer->function)
            return true;
    }
    return false;
}

static void write_answers(struct resolving *resolving, struct need *need) {
    struct profile *profile = resolving->profile;
    const struct object *file =
        need->lines_from ? need->lines_from : binary_symbols_file(need->binary);
    if (frame_batch_finish(&need->batch, resolving->symbolizer->depth))
        credit(profile, need->library, need->lines_from ? SYMBOLS_DEBUG_INFO : SYMBOLS_TABLE,
               file->bytes.path);
    if (need->met_problem)
        set_problem(profile, need->library, PROBLEM_UNREADABLE, &need->binary->problem);
}

// Only one thread can write into the profile, so another reads the sidecar that will be wanted.
static void write_or_read_ahead(void *context, size_t item, unsigned worker) {
    (void)worker;
    struct resolving *resolving = context;
    if (item) {
        read_neighbour(resolving->symbolizer, &resolving->neighbour);
        return;
    }
    VECTOR_EACH (need, &resolving->needs) {
        if (need->binary)
            write_answers(resolving, need);
    }
}

static void use_binaries(struct resolving *resolving) {
    struct symbolizer *symbolizer = resolving->symbolizer;
    VECTOR_EACH (need, &resolving->needs) {
        if (!need->frames.len)
            continue;
        const struct finding *finding = find(symbolizer, resolving->profile, need->library);
        need->binary = finding->binary;
        set_problem(resolving->profile, need->library, finding->problem, &finding->detail);
    }
    workers_run(MIN(symbolizer->input->jobs, LOOKUP_WORKERS_MAX), resolving->needs.len, load_binary,
                resolving);
    prefetch_stop(&symbolizer->prefetch);
    bool leaves_unnamed = false;
    VECTOR_EACH (need, &resolving->needs) {
        leaves_unnamed |= look_up(resolving, need);
    }
    if (leaves_unnamed && resolving->profile->sources.len &&
        has_unnamed_relative_address(resolving))
        name_neighbour(resolving, 0);
    bool reads_ahead =
        resolving->neighbour.path.len && file_is_regular(resolving->neighbour.path.data);
    workers_run(symbolizer->input->jobs, 1 + reads_ahead, write_or_read_ahead, resolving);
}

void symbolizer_resolve(struct symbolizer *symbolizer, struct profile *profile) {
    struct resolving resolving = {.symbolizer = symbolizer, .profile = profile};
    gather_needs(&resolving);
    use_given_sidecars(&resolving);
    use_binaries(&resolving);
    for (size_t i = 0; i < profile->sources.len && has_unnamed_relative_address(&resolving); i++)
        use_neighbour(&resolving, i);
    forget_neighbour(&resolving.neighbour);
    VECTOR_EACH (need, &resolving.needs) {
        if (need->binary && need->frames.len) {
            struct frame_batch batch = frame_batch_start(profile, &need->frames, need->binary);
            binary_lookup_extents(need->binary, &batch.lookup);
            frame_batch_finish(&batch, LOOKUP_SYMBOLS);
        }
        vector_free(&need->frames);
    }
    vector_free(&resolving.needs);
}
