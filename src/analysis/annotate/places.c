#include "analysis/annotate/places.h"

#include "io/files.h"

// A build of the function's library. Several profiles may bring several.
struct build {
    struct native_code code;
    u32_vector frames;
};

typedef VECTOR(struct build) build_vector;

static void note_obstacle(struct code_places *places, const char *subject, const char *predicate) {
    if (!places->obstacle)
        places->obstacle = arena_printf(&places->annotation->text, "%s %s", subject, predicate);
}

static void place_frame(struct code_places *places, frame_id id, struct instruction_run run,
                        uint64_t address) {
    const struct instruction *found = code_listing_find(places->listing, run, address);
    if (!found)
        return;
    places->of_frame[id].instruction = (uint32_t)(found - places->listing->instructions.items) + 1;
    places->of_frame[id].is_at_start = found->address == address;
}

static bool check_machine(struct code_places *places, uint32_t machine, const char *subject) {
    if (!disassembler_supports(machine))
        note_obstacle(places, subject, "is neither x86-64 nor AArch64 code");
    return disassembler_supports(machine);
}

// NULL if the frame is in no binary that can be disassembled.
static struct binary *binary_of(struct code_places *places, const struct frame *frame) {
    const struct profile *profile = places->subset->profile;
    const char *name = profile_library_name(profile, frame->library);
    enum library_kind kind = profile->libraries.items[frame->library].kind;
    if (kind != LIBRARY_NATIVE || frame->flags & FRAME_JIT) {
        note_obstacle(places, kind == LIBRARY_KERNEL ? "kernel code" : "generated code",
                      kind == LIBRARY_KERNEL
                          ? "cannot be read"
                          : "needs the same run's jitdump (--jit-map FILE) or assembly dump "
                            "(--asm-dump FILE)");
        return NULL;
    }
    if (frame->address_kind == ADDRESS_NONE || frame->address_kind == ADDRESS_ABSOLUTE) {
        note_obstacle(places, "the profile",
                      "does not say where in a binary it is; use perf.data, or a file from samply "
                      "or pprof");
        return NULL;
    }
    struct binary *binary =
        symbolizer_binary(places->sources.naming->symbolizer, profile, frame->library);
    const struct object *file = binary ? binary->files.code : NULL;
    if (!file)
        note_obstacle(places, name, "of that build was not found; give --symbol-path its folder");
    else if (!file->elf)
        note_obstacle(places, name, "is not an ELF file");
    return file && file->elf && check_machine(places, file->elf->machine, name) ? binary : NULL;
}

static struct build *build_of(const struct code_places *places, build_vector *builds,
                              struct binary *binary) {
    VECTOR_EACH (build, builds) {
        if (build->code.binary == binary)
            return build;
    }
    const struct profile *profile = places->subset->profile;
    const struct function *function = &profile->functions.items[places->annotation->function];
    bool no_inline = places->sources.naming->options->no_inline;
    VECTOR_PUSH(builds,
                (struct build){.code = {.binary = binary,
                                        .name = profile_string(profile, function->name),
                                        .file = profile_string(profile, function->file),
                                        .depth = no_inline ? LOOKUP_LINES : LOOKUP_INLINED}});
    return &VECTOR_LAST(builds);
}

static void add_frame(struct code_places *places, build_vector *builds, frame_id id) {
    const struct frame *frame = &places->subset->frames[id];
    struct binary *binary = binary_of(places, frame);
    uint64_t address = frame->address;
    if (!binary || !binary_virtual_address(binary, frame->address_kind, &address))
        return;
    struct address_range extent = binary_function_extent(binary, address);
    if (extent.start >= extent.end)
        return;
    bool is_outermost =
        frame->site.function == places->annotation->function && !(frame->flags & FRAME_INLINED);
    extent.value = is_outermost ? EXTENT_IS_FUNCTION : EXTENT_HOSTS_FUNCTION;
    struct build *build = build_of(places, builds, binary);
    VECTOR_PUSH(&build->code.extents, extent);
    VECTOR_PUSH(&build->frames, id);
}

static bool list_build(struct code_places *places, struct build *build) {
    const struct binary *binary = build->code.binary;
    SCOPED(disassembler_drop)
    struct disassembler *disassembler =
        disassembler_open(binary->files.code->elf->machine, places->err);
    if (!disassembler)
        return false;
    struct instruction_run run =
        code_listing_add_native(places->listing, disassembler, &build->code);
    VECTOR_EACH (id, &build->frames) {
        const struct frame *frame = &places->subset->frames[*id];
        uint64_t address = frame->address;
        if (binary_virtual_address(binary, frame->address_kind, &address))
            place_frame(places, *id, run, address);
    }
    return true;
}

static bool place_in_binaries(struct code_places *places) {
    SCOPED(vector_free) build_vector builds = {0};
    for (frame_id id = 1; id < places->subset->frame_count; id++)
        if (places->of_frame[id].site)
            add_frame(places, &builds, id);
    bool listed = true;
    VECTOR_EACH (build, &builds) {
        listed = listed && list_build(places, build);
        vector_free(&build->code.extents);
        vector_free(&build->frames);
    }
    return listed;
}

static bool read_dump(struct code_places *places, struct input *in, struct asm_dump *dump,
                      const char *path) {
    bool has_read = in && asm_dump_read(in, dump);
    input_drop(&in);
    if (dump->skipped.count)
        warnings_add(&places->annotation->warnings, "skipped-lines",
                     "%s: " SKIPPED_LINES_FORMAT "; their instructions are missing", path,
                     SKIPPED_LINES_ARG(dump->skipped));
    return has_read;
}

// A dump that was not named is one that LLVMpipe left beside its map.
static bool list_from_dump(struct code_places *places, struct jit_code code,
                           struct instruction_run *run) {
    const struct input_options *options = places->sources.naming->input;
    const char *given = places->sources.asm_dump;
    const char *path =
        given ? given : arena_printf(&places->annotation->text, "%s.asm", code.map->path);
    if (!given && !file_is_regular(path)) {
        note_obstacle(places, code.map->path,
                      "has names but no code; record a jitdump, or pass --asm-dump");
        return true;
    }
    SCOPED(asm_dump_free) struct asm_dump dump = {0};
    if (!read_dump(places, (given ? input_open : input_open_regular)(path, options, places->err),
                   &dump, path))
        return false;
    const struct asm_function *function =
        asm_dump_function(&dump, code.piece->start, code_map_text(code.map, code.piece->name));
    if (function)
        *run = code_listing_add_dump(places->listing, &dump, function, code.piece->size);
    else
        note_obstacle(places, path, "lacks it; give --asm-dump the dump of the same run");
    return true;
}

static bool list_generated(struct code_places *places, struct jit_code code,
                           struct instruction_run *run) {
    if (places->sources.asm_dump || !code.piece->code.len)
        return list_from_dump(places, code, run);
    if (!check_machine(places, code.map->elf_machine, code.map->path))
        return true;
    SCOPED(disassembler_drop)
    struct disassembler *disassembler = disassembler_open(code.map->elf_machine, places->err);
    if (disassembler)
        *run = code_listing_add_jitdump(places->listing, disassembler, code);
    return disassembler;
}

static bool place_in_generated_code(struct code_places *places, struct jit_code code) {
    struct instruction_run run = {0};
    if (!list_generated(places, code, &run))
        return false;
    const struct subset *subset = places->subset;
    uint64_t shift = code.piece->start -
                     subset->profile->functions.items[places->annotation->function].code_start;
    for (frame_id id = 1; id < subset->frame_count; id++)
        if (places->of_frame[id].site)
            place_frame(places, id, run, subset->frames[id].address + shift);
    return true;
}

// Only frames that some sample passes through count, so that filters choose the code that is shown.
static void find_sites(struct code_places *places) {
    const struct subset *subset = places->subset;
    OWNED bool *is_used = NEW_ZEROED(bool, subset->node_count);
    for (size_t i = 0; i < subset->row_count; i++)
        is_used[subset->rows[i].stack] = true;
    for (size_t node = subset->node_count - 1; node > 0; node--) {
        frame_id id = subset->nodes[node].frame;
        if (!is_used[node])
            continue;
        is_used[subset->nodes[node].parent] = true;
        for (uint32_t level = 0; level < subset_depth(subset, id); level++)
            if (subset_site(subset, id, level)->function == places->annotation->function)
                places->of_frame[id].site = subset_site(subset, id, level);
    }
}

bool code_places_find(struct code_places *places) {
    places->of_frame = NEW_ZEROED(struct frame_place, places->subset->frame_count);
    find_sites(places);
    struct jit_code code = jit_code_of(places->sources.naming->jit, places->subset->profile,
                                       places->annotation->function);
    return code.piece ? place_in_generated_code(places, code) : place_in_binaries(places);
}

void code_places_free(struct code_places *places) {
    memory_free(places->of_frame);
}
