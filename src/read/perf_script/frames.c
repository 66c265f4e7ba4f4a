#include "read/perf_script/frames.h"

#include "base/words.h"

// The frames that one line gives in one setting. Several come from a Java chain like `a->b`.
struct script_run {
    uint32_t first, count; // in `run_frames`
    bool is_unnamed_jit;
};

struct script_step {
    frame_id frame;
    stack_id stack;
};

// What a frame depends on beside its own line.
struct setting {
    uint32_t place;
    uint32_t caller; // the line printed below it
    library_id caller_library;
    bool is_leaf, in_header;
};

void script_frames_learn(struct script_frames *frames, struct spelling *line) {
    VECTOR_EXTEND(&frames->lines, 1);
    VECTOR_EXTEND(&frames->texts, 1);
    struct text text = spelling_text(line);
    struct hash_probe probe =
        hash_index_probe(&frames->text_index, hash_bytes(text.data, text.len));
    while ((line->meaning = hash_probe_next(&probe)))
        if (text_equal(frames->texts.items[line->meaning], text))
            return;
    struct script_place place;
    struct script_frame frame;
    enum script_line_kind kind = script_parse_place(text, &place)   ? SCRIPT_PLACE
                                 : script_parse_frame(text, &frame) ? SCRIPT_FRAME
                                                                    : SCRIPT_UNREADABLE;
    line->meaning = (uint32_t)frames->lines.len;
    hash_probe_insert(&probe, line->meaning);
    VECTOR_PUSH(&frames->lines, (struct script_line){.kind = (uint8_t)kind});
    VECTOR_PUSH(&frames->texts, text);
}

static bool is_jit(struct text path, uint32_t *pid) {
    *pid = MAX(perf_map_pid(path), perf_jitted_pid(path));
    return *pid || text_is(path, "//anon") || text_starts_with(path, "[JIT]");
}

static bool is_kernel(const struct script_frame *frame) {
    struct text name = text_base_name(frame->library);
    return address_is_kernel(frame->address) || text_starts_with(name, "[kernel") ||
           text_starts_with(name, "[guest.kernel") || text_starts_with(name, "vmlinux") ||
           text_ends_with(name, ".ko") || text_find(name, ".ko.");
}

static bool is_in_last_library(const struct script_frames *frames,
                               const struct script_frame *frame) {
    return frames->last_library && !address_is_kernel(frame->address) &&
           text_equal(frame->library, frames->last_path);
}

static library_id add_library(struct script_frames *frames, const struct script_frame *frame) {
    struct builder *builder = frames->builder;
    uint32_t pid;
    if (is_in_last_library(frames, frame))
        return frames->last_library;
    if (!frame->library.len)
        return 0;
    if (is_jit(frame->library, &pid))
        return jit_library(builder->profile, pid);
    bool kernel = is_kernel(frame) && !text_is(frame->library, "[vsyscall]");
    struct library library = {.kind = kernel ? LIBRARY_KERNEL : LIBRARY_NATIVE,
                              .name = builder_string(builder, text_base_name(frame->library)),
                              .path = builder_string(builder, frame->library)};
    library_id id = profile_add_library(builder->profile, library);
    if (!is_kernel(frame)) {
        frames->last_path = frame->library;
        frames->last_library = id;
    }
    return id;
}

static void set_category(struct builder *builder, const struct script_frame *parsed,
                         struct frame *frame) {
    enum library_kind kind = builder->profile->libraries.items[frame->library].kind;
    if (frame->library ? kind == LIBRARY_KERNEL : address_is_kernel(parsed->address))
        frame->flags |= FRAME_KERNEL;
    else if (kind == LIBRARY_JIT)
        frame->flags |= FRAME_JIT;
    const char *name = frame->flags & FRAME_KERNEL ? "Kernel"
                       : frame->flags & FRAME_JIT  ? "JIT"
                                                   : "User";
    frame->category = builder_string(builder, text_of(name));
}

// An address gets a kind that the binary can answer only where it is certainly a file offset.
static void add_unnamed(struct script_frames *frames, const struct script_frame *parsed,
                        const struct setting *setting, struct frame frame) {
    struct builder *builder = frames->builder;
    bool in_file = frame.library && !(frame.flags & (FRAME_KERNEL | FRAME_JIT));
    frame.address = parsed->address;
    frame.address_kind = ADDRESS_ABSOLUTE;
    if (in_file &&
        (parsed->has_library_offset || (frames->chains_have_offsets && !setting->in_header))) {
        frame.address_kind = ADDRESS_FILE_OFFSET;
        frame.address = parsed->has_library_offset ? parsed->library_offset : parsed->address;
        frame.address -= !setting->is_leaf && frame.address; // into the call instruction
        VECTOR_PUSH(&frames->run_frames, builder_frame(builder, frame));
    } else {
        VECTOR_PUSH(&frames->run_frames, profile_add_frame(builder->profile, frame));
    }
}

// Java's maps join the methods that were inlined with `->`, the outermost first.
static void add_generated(struct script_frames *frames, const struct script_frame *parsed,
                          struct frame frame) {
    struct builder *builder = frames->builder;
    struct text rest = parsed->symbol;
    bool is_java = text_find(rest, "::") && !text_has_any(rest, " ") &&
                   !text_find(rest, "operator->") && !text_starts_with(rest, "RegExp:");
    struct function function = {.library = frame.library};
    if (!is_java && parsed->has_symbol_offset && perf_map_pid(parsed->library)) {
        function.by_position = true;
        function.code_start = parsed->address - parsed->symbol_offset;
    }
    while (rest.len) {
        const char *arrow = is_java ? text_find(text_after(rest, 1), "->") : NULL;
        struct text name = arrow ? text_between(rest.data, arrow) : rest;
        rest = text_after(rest, name.len + (arrow ? strlen("->") : 0));
        function.name = builder_string(builder, name);
        frame.site.function = profile_add_function(builder->profile, function);
        VECTOR_PUSH(&frames->run_frames, builder_frame(builder, frame));
        frame.flags |= FRAME_INLINED;
    }
}

// perf also calls a function inlined when its name in the debug info is not its symbol. Only one
// that shares its address with the frame below it really is.
static bool is_inlined(const struct script_frames *frames, const struct script_frame *parsed,
                       const struct setting *setting) {
    struct script_frame caller;
    return parsed->inlined && setting->caller &&
           script_parse_frame(frames->texts.items[setting->caller], &caller) &&
           caller.address == parsed->address;
}

static struct script_run add_run(struct script_frames *frames, uint32_t line,
                                 const struct setting *setting) {
    struct builder *builder = frames->builder;
    struct script_frame parsed;
    script_parse_frame(frames->texts.items[line], &parsed);
    bool self_contained = !parsed.inlined && !setting->place;
    struct script_place place = {0};
    if (setting->place)
        script_parse_place(frames->texts.items[setting->place], &place);
    parsed.inlined = parsed.inlined || place.inlined;
    struct frame frame = {.site = {.file = builder_string(builder, place.file)}};
    frame.site.line = place.file.len ? place.line : 0;
    frame.flags = is_inlined(frames, &parsed, setting) ? FRAME_INLINED : 0;
    frame.library = frame.flags ? setting->caller_library : add_library(frames, &parsed);
    set_category(builder, &parsed, &frame);
    struct script_run run = {.first = (uint32_t)frames->run_frames.len};
    if (!parsed.symbol.len) {
        frame.site = (struct site){0};
        add_unnamed(frames, &parsed, setting, frame);
        run.is_unnamed_jit = frame.flags & FRAME_JIT;
        self_contained = self_contained && (!frame.library || frame.flags & FRAME_KERNEL);
    } else if (frame.flags & FRAME_JIT) {
        add_generated(frames, &parsed, frame);
    } else {
        struct function function = {.name = builder_native_name(builder, parsed.symbol),
                                    .library = frame.library};
        frame.site.function = profile_add_function(builder->profile, function);
        VECTOR_PUSH(&frames->run_frames, builder_frame(builder, frame));
    }
    run.count = (uint32_t)frames->run_frames.len - run.first;
    if (self_contained && run.count == 1)
        frames->lines.items[line].simple = VECTOR_LAST(&frames->run_frames);
    return run;
}

// Most samples start like the one before, and that much needs no search in the tree.
static inline void descend(struct script_frames *frames, frame_id frame) {
    size_t depth = frames->depth++;
    if (depth < frames->path.len && frames->path.items[depth].frame == frame)
        return;
    stack_id parent = depth ? frames->path.items[depth - 1].stack : 0;
    frames->path.len = depth;
    VECTOR_PUSH(&frames->path,
                (struct script_step){frame, builder_stack(frames->builder, parent, frame)});
}

static frame_id name_by_time(struct builder *builder, frame_id unnamed, uint64_t time) {
    struct frame frame = builder->profile->frames.items[unnamed];
    bool named =
        naming_at_time(builder->naming, builder->profile, time, &frame) == NAME_AT_TIME_FOUND;
    return named ? builder_frame(builder, frame) : unnamed;
}

static void descend_in_setting(struct script_frames *frames, const struct script_chain *chain,
                               size_t at) {
    const struct profile *profile = frames->builder->profile;
    struct script_entry entry = chain->entries[at];
    struct setting setting = {.place = entry.place, .is_leaf = !at, .in_header = chain->in_header};
    if (at + 1 < chain->count) {
        setting.caller = chain->entries[at + 1].frame;
        setting.caller_library =
            profile->frames.items[frames->path.items[frames->depth - 1].frame].library;
    }
    uint64_t key = hash_pair(hash_pair(id_pair(entry.frame, entry.place),
                                       id_pair(setting.caller, setting.caller_library)),
                             id_pair(setting.is_leaf, setting.in_header));
    uint32_t *known = id_map_at(&frames->run_of_key, key);
    if (!*known) {
        VECTOR_PUSH(&frames->runs, add_run(frames, entry.frame, &setting));
        *known = (uint32_t)frames->runs.len;
    }
    struct script_run run = frames->runs.items[*known - 1];
    for (uint32_t i = 0; i < run.count; i++) {
        frame_id frame = frames->run_frames.items[run.first + i];
        bool timed = run.is_unnamed_jit && chain->has_time;
        frames->depends_on_time |= run.is_unnamed_jit;
        descend(frames, timed ? name_by_time(frames->builder, frame, chain->time) : frame);
    }
}

static struct script_spot learn_spot(struct script_frames *frames, uint32_t line) {
    struct script_frame parsed;
    script_parse_frame(frames->texts.items[line], &parsed);
    library_id library = add_library(frames, &parsed);
    bool is_native = frames->builder->profile->libraries.items[library].kind == LIBRARY_NATIVE;
    return (struct script_spot){
        .address = parsed.has_library_offset ? parsed.library_offset : parsed.address,
        .library = is_native ? library : 0,
        .is_kernel = !is_in_last_library(frames, &parsed) && is_kernel(&parsed),
        .is_inlined = parsed.inlined};
}

// Valid until the spot of another line is asked for.
static inline struct script_spot *spot_of(struct script_frames *frames, uint32_t line) {
    VECTOR_EXTEND(&frames->spot_of_line, (size_t)line + 1);
    uint32_t *number = &frames->spot_of_line.items[line];
    if (UNLIKELY(!*number)) {
        VECTOR_PUSH(&frames->spots, learn_spot(frames, line));
        *number = (uint32_t)frames->spots.len;
    }
    return &frames->spots.items[*number - 1];
}

// The entry of the function that the one at `at` was inlined into, or else `at` itself.
static size_t physical_entry(struct script_frames *frames, const struct script_chain *chain,
                             size_t at) {
    for (; at + 1 < chain->count; at++) {
        struct script_spot spot = *spot_of(frames, chain->entries[at].frame);
        // With source lines, the word "inlined" moves to those, and no library is printed.
        bool is_inlined = spot.is_inlined || (chain->entries[at].place && !spot.library);
        if (!is_inlined || spot_of(frames, chain->entries[at + 1].frame)->address != spot.address)
            break;
    }
    return at;
}

static size_t count_kernel_entries(struct script_frames *frames, const struct script_chain *chain) {
    size_t count = 0;
    while (count < chain->count && spot_of(frames, chain->entries[count].frame)->is_kernel)
        count++;
    return count;
}

// perf applies its limit to the user frames alone where it unwinds them itself.
static uint32_t recorded_depth(struct script_frames *frames, const struct script_chain *chain) {
    if (LIKELY(chain->count < PERF_USUAL_CHAIN_LIMIT))
        return !chain->in_header && chain->count;
    size_t kernel = count_kernel_entries(frames, chain), user = 0;
    for (size_t at = kernel; at < chain->count; at = physical_entry(frames, chain, at) + 1)
        user++;
    return (uint32_t)(user == PERF_USUAL_CHAIN_LIMIT ? user : user + kernel);
}

// Returns the frame that is missing just outside the entry `*leaf`, or 0.
static frame_id find_skipped(struct script_frames *frames, const struct script_chain *chain,
                             size_t *leaf, bool *is_lacking) {
    *leaf = physical_entry(frames, chain, count_kernel_entries(frames, chain));
    if (*leaf + 1 >= chain->count)
        return 0;
    uint32_t line = chain->entries[*leaf].frame;
    if (!script_leaves_is_frameless(&frames->leaves, spot_of(frames, line))) {
        frames->lines.items[line].is_sound_leaf = true;
        return 0;
    }
    size_t next = physical_entry(frames, chain, *leaf + 1);
    struct script_spot caller = *spot_of(frames, chain->entries[next].frame);
    return script_leaves_caller(&frames->leaves, spot_of(frames, line), &caller, is_lacking);
}

stack_id script_frames_stack(struct script_frames *frames, const struct script_chain *chain,
                             struct chain_facts *facts) {
    *facts = (struct chain_facts){.depth = recorded_depth(frames, chain)};
    size_t leaf = 0;
    frame_id restored = 0;
    if (chain->count > 1 && !frames->lines.items[chain->entries[0].frame].is_sound_leaf)
        restored = find_skipped(frames, chain, &leaf, &facts->lacks_caller);
    frames->depth = 0;
    frames->depends_on_time = false;
    for (size_t at = chain->count; at-- > 0;) {
        if (UNLIKELY(restored) && at == leaf)
            descend(frames, restored);
        frame_id simple = frames->lines.items[chain->entries[at].frame].simple;
        if (LIKELY(simple && !chain->entries[at].place))
            descend(frames, simple);
        else
            descend_in_setting(frames, chain, at);
    }
    return frames->depth ? frames->path.items[frames->depth - 1].stack : 0;
}

static library_id library_of_line(struct script_frames *frames, uint32_t line) {
    frame_id simple = frames->lines.items[line].simple;
    return simple ? frames->builder->profile->frames.items[simple].library
                  : spot_of(frames, line)->library;
}

void script_frames_finish(struct script_frames *frames) {
    for (uint32_t line = 1; frames->leaves.restored.len && line < frames->lines.len; line++)
        if (frames->lines.items[line].kind == SCRIPT_FRAME &&
            script_leaves_restored_in(&frames->leaves, library_of_line(frames, line)))
            script_leaves_learn_name(&frames->leaves, spot_of(frames, line),
                                     frames->texts.items[line]);
    script_leaves_name_rest(&frames->leaves);
}

void script_frames_free(struct script_frames *frames) {
    script_leaves_free(&frames->leaves);
    vector_free(&frames->spots);
    vector_free(&frames->spot_of_line);
    vector_free(&frames->lines);
    vector_free(&frames->texts);
    hash_index_free(&frames->text_index);
    vector_free(&frames->runs);
    vector_free(&frames->run_frames);
    id_map_free(&frames->run_of_key);
    vector_free(&frames->path);
}
