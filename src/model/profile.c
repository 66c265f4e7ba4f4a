#include "model/profile.h"

struct profile *profile_new(void) {
    struct profile *profile = NEW(struct profile);
    profile->cache = NEW(struct profile_cache);
    VECTOR_EXTEND(&profile->libraries, 1);
    VECTOR_EXTEND(&profile->functions, 1);
    VECTOR_EXTEND(&profile->frames, 1);
    VECTOR_EXTEND(&profile->threads, 1);
    stack_tree_init(&profile->stacks);
    profile_add_weight(profile);
    return profile;
}

static void free_indexes(struct profile *profile) {
    hash_index_free(&profile->library_index);
    hash_index_free(&profile->function_index);
    hash_index_free(&profile->frame_index);
    id_map_free(&profile->library_of_name);
}

void profile_drop(struct profile **handle) {
    struct profile *profile = *handle;
    if (!profile)
        return;
    memory_free(profile->cache->ownership);
    memory_free(profile->cache);
    VECTOR_EACH (weight, &profile->weights) {
        vector_free(&weight->parts);
        warnings_free(&weight->warnings);
        vector_free(&weight->warning_places);
    }
    VECTOR_EACH (weights, &profile->edges.weights) {
        vector_free(weights);
    }
    vector_free(&profile->edges.weights);
    vector_free(&profile->edges.list);
    string_pool_free(&profile->strings);
    vector_free(&profile->libraries);
    vector_free(&profile->functions);
    vector_free(&profile->frames);
    vector_free(&profile->inlined);
    vector_free(&profile->threads);
    vector_free(&profile->sources);
    vector_free(&profile->weights);
    vector_free(&profile->offered);
    vector_free(&profile->listed_tags);
    vector_free(&profile->own_prefixes);
    tag_table_free(&profile->tag_sets);
    stack_tree_free(&profile->stacks);
    sample_table_free(&profile->samples);
    sample_table_free(&profile->stackless);
    marker_tables_free(&profile->marked);
    warnings_free(&profile->warnings);
    free_indexes(profile);
    memory_free(profile);
    *handle = NULL;
}

weight_id profile_add_weight(struct profile *profile) {
    VECTOR_PUSH(&profile->weights, (struct weight){0});
    VECTOR_EXTEND(&VECTOR_LAST(&profile->weights).parts, profile->sources.len);
    VECTOR_EXTEND(&profile->samples.columns, profile->weights.len);
    VECTOR_EXTEND(&profile->stackless.columns, profile->weights.len);
    return (weight_id)profile->weights.len - 1;
}

bool profile_find_weight(const struct profile *profile, const char *name, weight_id *id) {
    for (*id = 0; *id < profile->weights.len; ++*id)
        if (text_is(profile_text(profile, profile->weights.items[*id].name), name))
            return true;
    return false;
}

bool profile_offers(const struct profile *profile, const char *name) {
    VECTOR_EACH (weight, &profile->offered) {
        if (text_is(profile_text(profile, weight->name), name))
            return true;
    }
    return false;
}

void profile_freeze(struct profile *profile) {
    VECTOR_EACH (function, &profile->functions) {
        function->by_position |= function->has_namesakes;
    }
    size_t recorded = profile->functions.len;
    struct function other = {.name = profile_add_string(profile, text_of("[other]"))};
    profile->other_function = profile_add_function(profile, other);
    profile->other_is_recorded = profile->other_function < recorded;
    for (size_t id = 0; profile->kept & KEEP_CPU && id < profile->weights.len; id++)
        if (profile->weights.items[id].has_cpu)
            weight_column_fill_cpu(&profile->samples.columns.items[id]);
    free_indexes(profile);
}

struct warnings profile_warnings(const struct profile *profile, const struct weight *weight) {
    struct warnings all = {0};
    size_t shared = 0, own = 0;
    while (shared < profile->warnings.list.len || own < weight->warnings.list.len) {
        // Those from naming frames have no place, and come last.
        size_t place = own < weight->warning_places.len ? weight->warning_places.items[own]
                                                        : profile->warnings.list.len;
        bool own_is_next = own < weight->warnings.list.len && place <= shared;
        const struct warning *next = own_is_next ? &weight->warnings.list.items[own++]
                                                 : &profile->warnings.list.items[shared++];
        warnings_add(&all, next->code, "%s", next->message);
    }
    return all;
}

static bool same_library(const struct library *a, const struct library *b) {
    return a->kind == b->kind && a->name == b->name && a->path == b->path &&
           a->build_id == b->build_id && a->pid == b->pid && a->boot == b->boot &&
           a->breakpad_id == b->breakpad_id;
}

library_id profile_add_library(struct profile *profile, struct library library) {
    uint64_t hash = hash_pair(id_pair(library.name, library.path),
                              id_pair(library.build_id, library.pid ^ library.boot));
    struct hash_probe probe = hash_index_probe(&profile->library_index, hash);
    for (library_id id; (id = hash_probe_next(&probe));)
        if (same_library(&profile->libraries.items[id], &library))
            return id;
    library_id added = (library_id)profile->libraries.len;
    hash_probe_insert(&probe, added);
    library.source = (uint32_t)MAX(profile->sources.len, 1) - 1;
    library_id *namesake = id_map_at(&profile->library_of_name, library.name);
    bool earlier = *namesake && profile->libraries.items[*namesake].source != library.source;
    library.canonical = earlier ? *namesake : added;
    if (!*namesake)
        *namesake = added;
    VECTOR_PUSH(&profile->libraries, library);
    return added;
}

static bool same_function(const struct function *a, const struct function *b) {
    if (a->name != b->name || a->library != b->library || a->file != b->file ||
        a->by_position != b->by_position)
        return false;
    return !a->by_position ||
           (a->line == b->line && a->column == b->column && a->code_start == b->code_start);
}

static function_id find_or_add_function(struct profile *profile, const struct function *function) {
    uint64_t hash = hash_pair(id_pair(function->name, function->file), function->library);
    if (function->by_position)
        hash = hash_pair(hash ^ function->code_start, id_pair(function->line, function->column));
    struct hash_probe probe = hash_index_probe(&profile->function_index, hash);
    for (function_id id; (id = hash_probe_next(&probe));)
        if (same_function(&profile->functions.items[id], function))
            return id;
    hash_probe_insert(&probe, (function_id)profile->functions.len);
    VECTOR_PUSH(&profile->functions, *function);
    return (function_id)profile->functions.len - 1;
}

static bool start_apart(const struct function *a, const struct function *b) {
    return a->has_start && b->has_start &&
           (a->line != b->line || (a->column && b->column && a->column != b->column));
}

function_id profile_add_function(struct profile *profile, struct function function) {
    function.library = profile->libraries.items[function.library].canonical;
    function.has_start = function.has_start && function.line;
    function_id id = find_or_add_function(profile, &function);
    struct function *known = &profile->functions.items[id];
    if (start_apart(known, &function)) {
        known->has_namesakes = function.by_position = true;
        return find_or_add_function(profile, &function);
    }
    bool is_lower = function.line && (!known->line || function.line < known->line);
    if (!known->has_start && (function.has_start || is_lower)) {
        known->line = function.line;
        known->column = function.column;
        known->has_start = function.has_start;
    }
    return id;
}

enum { FRAME_IDENTITY_BYTES = offsetof(struct frame, first_inlined) };
_Static_assert(FRAME_IDENTITY_BYTES == 32, "the identity is compared as bytes, so has no padding");

static uint64_t frame_hash(const struct frame *frame) {
    return hash_pair(hash_pair(frame->address, id_pair(frame->library, frame->category)) ^
                         id_pair(frame->site.function, frame->site.line),
                     id_pair(frame->site.file, (uint32_t)frame->address_kind << 16 | frame->flags));
}

static frame_id find_or_add_frame(struct profile *profile, const struct frame *frame,
                                  uint64_t hash) {
    struct hash_probe probe = hash_index_probe(&profile->frame_index, hash);
    for (frame_id id; (id = hash_probe_next(&probe));)
        if (memcmp(&profile->frames.items[id], frame, FRAME_IDENTITY_BYTES) == 0)
            return id;
    hash_probe_insert(&probe, (frame_id)profile->frames.len);
    VECTOR_PUSH(&profile->frames, *frame);
    return (frame_id)profile->frames.len - 1;
}

frame_id profile_add_frame(struct profile *profile, struct frame frame) {
    return find_or_add_frame(profile, &frame, frame_hash(&frame));
}

void profile_add_frames(struct profile *profile, const struct frame *frames, size_t count,
                        frame_id *ids) {
    uint64_t hashes[FRAMES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = frame_hash(&frames[i]);
        hash_index_prefetch(&profile->frame_index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        frame_id likely = hash_index_guess(&profile->frame_index, hashes[i]);
        cache_prefetch(&profile->frames.items[likely].address);
        cache_prefetch(&profile->frames.items[likely].flags);
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = find_or_add_frame(profile, &frames[i], hashes[i]);
}
