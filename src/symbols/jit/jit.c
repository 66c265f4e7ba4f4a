#include "symbols/jit/jit.h"

#include "symbols/jit/search.h"

#include <math.h>

// What is learnt about one profile, from its first frame until jit_name_frames.
struct jit_pass {
    struct id_map pids; // of the threads and libraries that were scanned
    size_t threads_scanned, libraries_scanned;
    struct id_map noticed;                 // places in `maps`, by the recorded path
    struct id_map dump_of_pid, map_of_pid; // places in `maps`, counted from 1
    struct id_map too_early;               // by library and address: sampled before any load
    uint64_t timely_count, early_count;
};

struct jit {
    const struct symbol_options *options;
    const struct input_options *input;
    VECTOR(struct code_map *) maps; // those of --jit-map come first
    size_t given_count;
    struct id_map map_of_path; // of those that were found
    struct jit_pass pass;
};

static void pass_free(struct jit_pass *pass) {
    id_map_free(&pass->pids);
    id_map_free(&pass->noticed);
    id_map_free(&pass->dump_of_pid);
    id_map_free(&pass->map_of_pid);
    id_map_free(&pass->too_early);
    *pass = (struct jit_pass){0};
}

struct jit *jit_new(const struct symbol_options *options, const struct input_options *input,
                    struct error *err) {
    struct jit *jit = NEW(struct jit);
    *jit = (struct jit){.options = options, .input = input};
    for (size_t i = 0; i < options->jit_maps.len && !options->no_symbols; i++) {
        SCOPED(input_drop) struct input *in = input_open(options->jit_maps.items[i], input, err);
        struct code_map *map = in ? code_map_read(in) : NULL;
        if (!map) {
            jit_drop(&jit);
            return NULL;
        }
        VECTOR_PUSH(&jit->maps, map);
    }
    jit->given_count = jit->maps.len;
    return jit;
}

void jit_drop(struct jit **handle) {
    struct jit *jit = *handle;
    if (!jit)
        return;
    VECTOR_EACH (map, &jit->maps) {
        code_map_drop(map);
    }
    vector_free(&jit->maps);
    id_map_free(&jit->map_of_path);
    pass_free(&jit->pass);
    memory_free(jit);
    *handle = NULL;
}

library_id jit_library(struct profile *profile, uint32_t pid) {
    struct library library = {
        .kind = LIBRARY_JIT, .name = profile_add_string(profile, text_of("[jit]")), .pid = pid};
    return profile_add_library(profile, library);
}

// Takes a map that was found, which may be NULL. Returns its place, counted from 1.
static uint32_t adopt(struct jit *jit, struct profile *profile, struct code_map *map) {
    if (!map)
        return 0;
    code_map_warn(map, &profile->warnings);
    uint32_t *known = id_map_at(&jit->map_of_path, hash_bytes(map->path, strlen(map->path)));
    if (*known) {
        code_map_drop(&map);
        return *known;
    }
    VECTOR_PUSH(&jit->maps, map);
    return *known = (uint32_t)jit->maps.len;
}

static bool is_given_for(const struct jit *jit, uint32_t pid) {
    for (size_t i = 0; i < jit->given_count; i++)
        if (jit->maps.items[i]->pid == pid)
            return true;
    return false;
}

void jit_notice_mapping(struct jit *jit, struct profile *profile, uint32_t pid, const char *path) {
    struct text name = text_base_name(text_of(path));
    if (!text_starts_with(name, "jit-") || !text_ends_with(name, ".dump") ||
        jit->options->no_symbols || is_given_for(jit, pid))
        return;
    uint64_t path_hash = hash_bytes(path, strlen(path));
    uint32_t *place = id_map_at(&jit->pass.noticed, path_hash);
    if (!*place)
        *place = adopt(
            jit, profile,
            jit_search_dump(profile, jit_library(profile, pid), path, jit->options, jit->input));
    if (*place)
        *id_map_at(&jit->pass.dump_of_pid, pid) = *place;
}

static const struct code_map *map_at(const struct jit *jit, uint32_t place) {
    return place ? jit->maps.items[place - 1] : NULL;
}

bool jit_is_timed(const struct jit *jit, uint32_t pid) {
    const struct code_map *dump = map_at(jit, id_map_get(&jit->pass.dump_of_pid, pid));
    bool timed = dump && dump->timed;
    for (size_t i = 0; i < jit->given_count; i++)
        timed = timed || jit->maps.items[i]->timed;
    return timed;
}

static bool profile_has_pid(struct jit_pass *pass, const struct profile *profile, uint32_t pid) {
    for (; pass->threads_scanned < profile->threads.len; pass->threads_scanned++) {
        const struct thread *thread = &profile->threads.items[pass->threads_scanned];
        uint64_t number;
        if (text_to_u64(profile_text(profile, thread->pid ? thread->pid : thread->tid), &number))
            *id_map_at(&pass->pids, number) = true;
    }
    for (; pass->libraries_scanned < profile->libraries.len; pass->libraries_scanned++)
        *id_map_at(&pass->pids, profile->libraries.items[pass->libraries_scanned].pid) = true;
    return pid && id_map_get(&pass->pids, pid);
}

static struct jit_code look_in(const struct code_map *map, uint64_t address, uint64_t time) {
    return (struct jit_code){
        map, map ? code_map_find_at(map, address, map->timed ? time : UINT64_MAX) : NULL};
}

// The process's own maps go first. One for a pid that the profile lacks, as from a container,
// serves every process. Among equals the last one named wins.
static struct jit_code look_up(struct jit *jit, const struct profile *profile,
                               const struct frame *frame, uint64_t time) {
    uint32_t pid = profile->libraries.items[frame->library].pid;
    struct jit_code own = {0};
    struct jit_code other = {0};
    for (size_t i = 0; i < jit->given_count; i++) {
        struct jit_code code = look_in(jit->maps.items[i], frame->address, time);
        if (code.piece && code.map->pid == pid)
            own = code;
        else if (code.piece && !(pid && profile_has_pid(&jit->pass, profile, code.map->pid)))
            other = code;
    }
    if (own.piece || other.piece)
        return own.piece ? own : other;
    own = look_in(map_at(jit, id_map_get(&jit->pass.dump_of_pid, pid)), frame->address, time);
    return own.piece
               ? own
               : look_in(map_at(jit, id_map_get(&jit->pass.map_of_pid, pid)), frame->address, time);
}

static string_id copy_string(struct profile *profile, const struct code_map *map, string_id id) {
    return profile_add_string(profile, code_map_text(map, id));
}

static void name_frame(struct profile *profile, struct jit_code code, struct frame *frame) {
    const struct code_piece *piece = code.piece;
    if (profile->libraries.items[frame->library].kind != LIBRARY_JIT)
        frame->library = jit_library(profile, code.map->pid);
    struct function function = {.name = piece->name
                                            ? copy_string(profile, code.map, piece->name)
                                            : profile_add_string(profile, text_of("[anonymous]")),
                                .library = frame->library,
                                .by_position = true,
                                .code_start = piece->start};
    if (piece->line_count) {
        const struct code_line *place = code_piece_line(piece, frame->address);
        place = place ? place : &piece->lines[0]; // the prologue
        function.file = copy_string(profile, code.map, piece->lines[0].file);
        function.line = piece->lines[0].line;
        frame->site.file = copy_string(profile, code.map, place->file);
        frame->site.line = place->line;
    }
    frame->site.function = profile_add_function(profile, function);
    frame->flags |= FRAME_JIT;
    if (!frame->category)
        frame->category = profile_add_string(profile, text_of("JIT"));
    struct library *library = &profile->libraries.items[frame->library];
    if (library->symbols == SYMBOLS_JIT_MAP)
        return;
    library->symbols = SYMBOLS_JIT_MAP;
    library->symbols_path = profile_add_string(profile, text_of(code.map->path));
    if (library->problem == PROBLEM_NOT_FOUND) {
        library->problem = PROBLEM_NONE;
        library->problem_detail = 0;
    }
}

static uint64_t frame_key(const struct frame *frame) {
    return hash_pair(frame->library, frame->address);
}

bool jit_name_frame_at(struct jit *jit, struct profile *profile, uint64_t time,
                       struct frame *frame) {
    struct jit_code code = look_up(jit, profile, frame, time);
    if (code.piece && code.map->timed) {
        jit->pass.timely_count++;
        name_frame(profile, code, frame);
        return true;
    }
    if (!code.piece && look_up(jit, profile, frame, UINT64_MAX).piece) {
        jit->pass.early_count++;
        *id_map_at(&jit->pass.too_early, frame_key(frame)) = true;
    }
    return false;
}

static bool needs_name(const struct frame *frame) {
    return !frame->site.function && frame->address_kind == ADDRESS_ABSOLUTE;
}

static void find_perf_maps(struct jit *jit, struct profile *profile) {
    OWNED bool *searched = NEW_ZEROED(bool, profile->libraries.len);
    VECTOR_EACH (frame, &profile->frames) {
        const struct library *library = &profile->libraries.items[frame->library];
        if (!needs_name(frame) || library->kind != LIBRARY_JIT || !library->pid ||
            searched[frame->library] || library->symbols == SYMBOLS_JIT_MAP)
            continue;
        searched[frame->library] = true;
        uint32_t pid = library->pid;
        if (!is_given_for(jit, pid))
            *id_map_at(&jit->pass.map_of_pid, pid) =
                adopt(jit, profile, jit_search_perf_map(profile, frame->library, jit->input));
    }
}

// `reused` is by frame.
static void warn_of_reuse(struct profile *profile, const bool *reused, const char *path) {
    const struct stack_node *nodes = profile->stacks.nodes.items;
    OWNED bool *affected = NEW_ZEROED(bool, profile->stacks.nodes.len);
    for (size_t id = 1; id < profile->stacks.nodes.len; id++)
        affected[id] = reused[nodes[id].frame] || affected[nodes[id].parent];
    const struct sample_table *samples = &profile->samples;
    for (size_t id = 0; id < profile->weights.len; id++) {
        double doubtful = 0, total = 0;
        for (size_t row = 0; row < samples->keys.rows.len; row++) {
            double weight = fabs(weight_column_get(&samples->columns.items[id], row));
            total += weight;
            doubtful += affected[samples->keys.rows.items[row].stack] ? weight : 0;
        }
        if (doubtful > 0)
            warnings_add(&profile->weights.items[id].warnings, "jit-address-reused",
                         "%s: %.3g%% of the weight passes through addresses that several functions "
                         "held in turn, and went to the last; a jitdump with 'perf record -k mono' "
                         "tells them apart",
                         path, 100 * doubtful / total);
    }
}

static void name_remaining(struct jit *jit, struct profile *profile, bool clocks_differ) {
    OWNED bool *reused = NEW_ZEROED(bool, profile->frames.len);
    const char *reusing_path = NULL;
    for (size_t id = 1; id < profile->frames.len; id++) {
        struct frame *frame = &profile->frames.items[id];
        if (!needs_name(frame) ||
            (!clocks_differ && id_map_get(&jit->pass.too_early, frame_key(frame))))
            continue;
        struct jit_code code = look_up(jit, profile, frame, UINT64_MAX);
        if (!code.piece)
            continue;
        name_frame(profile, code, frame);
        reused[id] = code_map_is_reused(code.map, frame->address);
        if (reused[id] && !reusing_path)
            reusing_path = code.map->path;
    }
    if (reusing_path)
        warn_of_reuse(profile, reused, reusing_path);
}

void jit_name_frames(struct jit *jit, struct profile *profile) {
    for (size_t i = 0; i < jit->given_count; i++)
        code_map_warn(jit->maps.items[i], &profile->warnings);
    bool clocks_differ = jit->pass.early_count > jit->pass.timely_count;
    if (clocks_differ)
        warnings_add(&profile->warnings, "jit-clock",
                     "most samples in generated code are older than their code in the jitdump, so "
                     "its times were ignored for those; record with 'perf record -k mono'");
    find_perf_maps(jit, profile);
    if (jit->maps.len)
        name_remaining(jit, profile, clocks_differ);
    pass_free(&jit->pass);
}

struct jit_code jit_code_of(const struct jit *jit, const struct profile *profile,
                            function_id function) {
    const struct function *wanted = &profile->functions.items[function];
    struct text name = profile_text(profile, wanted->name);
    struct jit_code best = {0};
    VECTOR_EACH (map, &jit->maps) {
        VECTOR_EACH (piece, &(*map)->pieces) {
            bool starts_there = piece->start == wanted->code_start ||
                                (piece->code.len && piece->packed_start == wanted->code_start);
            if (wanted->by_position && starts_there &&
                text_equal(code_map_text(*map, piece->name), name) &&
                (!best.piece || piece->code.len || !best.piece->code.len))
                best = (struct jit_code){*map, piece};
        }
    }
    return best;
}
