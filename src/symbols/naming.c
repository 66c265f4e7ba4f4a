#include "symbols/naming.h"

#include "symbols/binary.h"

#include <stdio.h>

struct naming *naming_new(const struct symbol_options *options, const struct input_options *input,
                          struct error *err) {
    struct naming *naming = NEW(struct naming);
    *naming = (struct naming){
        .options = options, .input = input, .kernel = {.options = options, .input = input}};
    naming->symbolizer = symbolizer_new(options, input, err);
    naming->jit = naming->symbolizer ? jit_new(options, input, err) : NULL;
    naming->source_maps = naming->jit ? source_maps_new(options, input, err) : NULL;
    if (!naming->source_maps)
        naming_drop(&naming);
    return naming;
}

void naming_drop(struct naming **naming) {
    if (!*naming)
        return;
    symbolizer_drop(&(*naming)->symbolizer);
    kernel_job_free(&(*naming)->kernel);
    jit_drop(&(*naming)->jit);
    source_maps_drop(&(*naming)->source_maps);
    memory_free(*naming);
    *naming = NULL;
}

void naming_expect_library(struct naming *naming, struct profile *profile, library_id library) {
    if (!naming->options->no_symbols)
        symbolizer_prefetch(naming->symbolizer, profile, library);
}

void naming_describe_frame(struct naming *naming, const struct profile *profile,
                           const struct frame *frame, struct buffer *out) {
    struct binary *binary = naming->options->no_symbols
                                ? NULL
                                : symbolizer_binary(naming->symbolizer, profile, frame->library);
    uint64_t address = frame->address;
    if (binary && binary_virtual_address(binary, frame->address_kind, &address))
        binary_describe_address(binary, address, out);
}

struct unwinder *naming_new_unwinder(struct naming *naming, const struct profile *profile) {
    return unwinder_new(naming->symbolizer, profile);
}

struct call_graph *naming_new_call_graph(struct naming *naming, const struct profile *profile,
                                         enum unwind_machine machine) {
    return naming->options->no_symbols ? NULL
                                       : call_graph_new(naming->symbolizer, profile, machine);
}

uint32_t naming_add_boot(struct naming *naming, struct text build_id, struct kernel_anchor anchor) {
    return kernel_job_add_boot(&naming->kernel, build_id, anchor);
}

void naming_notice_mapping(struct naming *naming, struct profile *profile, uint32_t pid,
                           const char *path) {
    if (!naming->options->no_symbols)
        jit_notice_mapping(naming->jit, profile, pid, path);
}

enum timed_name naming_at_time(struct naming *naming, struct profile *profile, uint64_t time,
                               struct frame *frame) {
    if (naming->options->no_symbols ||
        !jit_is_timed(naming->jit, profile->libraries.items[frame->library].pid))
        return NAME_IS_TIMELESS;
    return jit_name_frame_at(naming->jit, profile, time, frame) ? NAME_AT_TIME_FOUND
                                                                : NAME_AT_TIME_MISSING;
}

void naming_map_functions(struct naming *naming, struct profile *profile,
                          struct script_function *functions, size_t count) {
    if (!naming->options->no_symbols)
        source_maps_map_functions(naming->source_maps, profile, functions, count);
}

void naming_map_line(struct naming *naming, struct profile *profile,
                     const struct script_function *function, uint32_t line, struct site *site) {
    source_maps_map_line(naming->source_maps, profile, function, line, site);
}

static void note_names_in_file(struct profile *profile) {
    VECTOR_EACH (frame, &profile->frames) {
        struct library *library = &profile->libraries.items[frame->library];
        if (frame->library && frame->site.function && library->symbols == SYMBOLS_NONE)
            library->symbols = SYMBOLS_IN_PROFILE;
    }
}

// An address never borrows a neighbour's name. Those of the kernel would be thousands of rows.
static void name_placeholder(struct profile *profile, struct frame *frame) {
    char hex[sizeof "0x" + 16];
    snprintf(hex, sizeof hex, "0x%" PRIx64, frame->address);
    if (frame->address_kind == ADDRESS_ABSOLUTE && address_is_kernel(frame->address))
        frame->flags |= FRAME_KERNEL;
    bool kernel = frame->flags & FRAME_KERNEL;
    const char *name = kernel ? "[kernel]" : frame->address_kind ? hex : "[unknown]";
    struct function function = {.name = profile_add_string(profile, text_of(name)),
                                .library = kernel ? 0 : frame->library};
    frame->site.function = profile_add_function(profile, function);
    frame->flags |= FRAME_UNRESOLVED;
}

// By function: the one namesake in its library that has a defining file, if it has none itself.
static function_id *find_described_namesakes(const struct profile *profile) {
    const struct function *functions = profile->functions.items;
    SCOPED(id_map_free) struct id_map described = {0};
    for (function_id id = 1; id < profile->functions.len; id++) {
        if (!functions[id].file || !functions[id].library)
            continue;
        function_id *known =
            id_map_at(&described, id_pair(functions[id].name, functions[id].library));
        *known = *known ? UINT32_MAX : id;
    }
    function_id *namesakes = NEW_ZEROED(function_id, profile->functions.len);
    for (function_id id = 1; id < profile->functions.len; id++) {
        function_id known =
            id_map_get(&described, id_pair(functions[id].name, functions[id].library));
        if (!functions[id].file && !functions[id].by_position && known != UINT32_MAX)
            namesakes[id] = known;
    }
    return namesakes;
}

// Debug info gives a function its defining file, and a sidecar or a symbol table does not. Where
// both named parts of a profile, the function would otherwise be two.
static void join_namesakes(struct profile *profile) {
    OWNED function_id *namesakes = find_described_namesakes(profile);
    // What the same binary's debug info leaves out is another function.
    VECTOR_EACH (frame, &profile->frames) {
        if (frame->flags & FRAME_PARTIAL)
            namesakes[frame->site.function] = 0;
    }
    VECTOR_EACH (frame, &profile->frames) {
        if (namesakes[frame->site.function])
            frame->site.function = namesakes[frame->site.function];
    }
    VECTOR_EACH (site, &profile->inlined) {
        if (namesakes[site->function])
            site->function = namesakes[site->function];
    }
    for (function_id id = 1; id < profile->functions.len; id++)
        if (namesakes[id]) // so that its label does not collide
            profile->functions.items[id] = (struct function){0};
}

// A sidecar tells only the file of each line. That is no part of a function's identity, since its
// lines may lie in several, but filters and groupings by file need one.
static void infer_defining_files(struct profile *profile) {
    VECTOR_EACH (frame, &profile->frames) {
        for (uint32_t level = 0; level < frame_depth(frame); level++) {
            const struct site *site = frame_site(profile, frame, level);
            struct function *function = &profile->functions.items[site->function];
            function->file = function->file ? function->file : site->file;
        }
    }
}

static bool looks_executable(const struct profile *profile, const struct library *library) {
    struct text name = profile_text(profile, library->name);
    static const char *const shared[] = {".so", ".dylib", ".dll", ".DLL", ".node", ".ko", ".sys"};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (text_ends_with(name, shared[i]))
            return false;
    struct text path = profile_text(profile, library->path);
    return library->kind == LIBRARY_NATIVE && name.len && name.data[0] != '[' &&
           !text_find(name, ".so.") && !text_is(name, "dyld") && !text_is(name, "vdso") &&
           !text_find(path, ".framework/");
}

// By the weight of the samples whose innermost executable it is, so time in libc counts too.
static library_id heaviest_executable(const struct profile *profile) {
    size_t library_count = profile->libraries.len;
    OWNED library_id *candidate = NEW_ZEROED(library_id, library_count);
    library_id best = 0;
    bool several = false;
    for (library_id id = 1; id < library_count; id++) {
        if (!looks_executable(profile, &profile->libraries.items[id]))
            continue;
        candidate[id] = profile->libraries.items[id].canonical;
        several = several || (best && best != candidate[id]);
        best = candidate[id];
    }
    if (!several)
        return best;
    const struct stack_node *nodes = profile->stacks.nodes.items;
    OWNED library_id *innermost = NEW_ZEROED(library_id, profile->stacks.nodes.len);
    for (size_t id = 1; id < profile->stacks.nodes.len; id++) {
        library_id own = candidate[profile->frames.items[nodes[id].frame].library];
        innermost[id] = own ? own : innermost[nodes[id].parent];
    }
    OWNED double *weights = NEW_ZEROED(double, library_count);
    const struct sample_table *samples = &profile->samples;
    for (size_t row = 0; row < samples->keys.rows.len; row++)
        weights[innermost[samples->keys.rows.items[row].stack]] +=
            weight_column_get(&samples->columns.items[0], row);
    best = 0;
    weights[0] = 0;
    for (library_id id = 1; id < library_count; id++)
        best = weights[id] > weights[best] ? id : best;
    return best;
}

static library_id library_of_product(const struct profile *profile) {
    string_id product = profile->sources.len ? profile->sources.items[0].product : 0;
    for (library_id id = 1; product && id < profile->libraries.len; id++) {
        const struct library *library = &profile->libraries.items[id];
        if (library->name == product || library->debug_name == product)
            return id;
    }
    return 0;
}

static library_id choose_main_library(struct naming *naming, const struct profile *profile) {
    if (naming->options->binary)
        return symbolizer_match_binary(naming->symbolizer, profile);
    library_id named = library_of_product(profile);
    return named ? named : heaviest_executable(profile);
}

static bool find_symbols(struct naming *naming, struct profile *profile, struct error *err) {
    source_maps_warn_of_unused(naming->source_maps, &profile->warnings);
    jit_name_frames(naming->jit, profile);
    if (!kernel_job_name_frames(&naming->kernel, profile, err))
        return false;
    symbolizer_resolve(naming->symbolizer, profile);
    return true;
}

bool naming_apply(struct naming *naming, struct profile *profile, struct error *err) {
    note_names_in_file(profile);
    if (!naming->options->no_symbols && !find_symbols(naming, profile, err))
        return false;
    for (size_t id = 1; id < profile->frames.len; id++)
        if (!profile->frames.items[id].site.function)
            name_placeholder(profile, &profile->frames.items[id]);
    if (profile->sources.len > 1 || naming->options->sidecars.len)
        join_namesakes(profile);
    infer_defining_files(profile);
    library_id chosen = choose_main_library(naming, profile);
    profile->main_library = profile->libraries.items[chosen].canonical;
    return true;
}
