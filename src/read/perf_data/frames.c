#include "read/perf_data/frames.h"

static struct builder *builder_of(const struct frames *frames) {
    return frames->machine->recording->builder;
}

void frames_init(struct frames *frames, struct machine *machine) {
    struct builder *builder = machine->recording->builder;
    *frames = (struct frames){.machine = machine,
                              .recent = NEW_ZEROED(struct recent_frame, RECENT_FRAMES)};
    frames->kernel_category = builder_string(builder, text_of("Kernel"));
    frames->user_category = builder_string(builder, text_of("User"));
    frames->jit_category = builder_string(builder, text_of("JIT"));
}

void frames_free(struct frames *frames) {
    memory_free(frames->recent);
}

// Made as late as this, since a pipe sends build ids after the mappings.
static library_id library_of(struct frames *frames, struct mapped_code *code) {
    if (code->library)
        return code->library;
    struct profile *profile = builder_of(frames)->profile;
    const struct id_map *build_ids = &frames->machine->recording->build_id_of_path;
    struct library library = {
        .kind = code->kind == CODE_MODULE ? LIBRARY_KERNEL : LIBRARY_NATIVE,
        .name = profile_add_string(profile, text_base_name(profile_text(profile, code->path))),
        .path = code->path,
        .boot = code->kind == CODE_MODULE ? frames->boot : 0,
        .build_id = code->build_id ? code->build_id : id_map_get(build_ids, code->path)};
    return code->library = profile_add_library(profile, library);
}

static uint32_t add_boot(const struct frames *frames) {
    struct builder *builder = builder_of(frames);
    struct text build_id =
        profile_text(builder->profile, frames->machine->recording->kernel_build_id);
    return naming_add_boot(builder->naming, build_id, frames->machine->kernel_anchor);
}

void frames_expect_kernel(struct frames *frames) {
    const struct machine *machine = frames->machine;
    if (!frames->boot && machine->recording->kernel_build_id && machine->kernel_anchor.address)
        frames->boot = add_boot(frames);
}

static void meet_kernel(struct frames *frames) {
    struct builder *builder = builder_of(frames);
    string_id name = builder_string(builder, text_of(KERNEL_IMAGE_NAME));
    string_id build_id = frames->machine->recording->kernel_build_id;
    frames->boot = add_boot(frames);
    struct library image = {.kind = LIBRARY_KERNEL,
                            .name = name,
                            .path = name,
                            .build_id = build_id,
                            .boot = frames->boot};
    frames->kernel_library = profile_add_library(builder->profile, image);
}

static void set_function(struct frames *frames, struct frame *frame, string_id name) {
    struct function function = {.name = name, .library = frame->library};
    frame->site.function = profile_add_function(builder_of(frames)->profile, function);
}

static struct frame kernel_frame(struct frames *frames, uint64_t address) {
    struct machine *machine = frames->machine;
    struct builder *builder = builder_of(frames);
    if (!frames->kernel_library)
        meet_kernel(frames);
    struct frame frame = {.address = address,
                          .address_kind = ADDRESS_ABSOLUTE,
                          .library = frames->kernel_library,
                          .category = frames->kernel_category,
                          .flags = FRAME_KERNEL};
    const struct mapping *mapping =
        address_space_find(&machine->spaces, &machine->kernel_space, address);
    struct mapped_code *code = mapping ? &machine->code.items[mapping->file] : NULL;
    if (code && code->kind == CODE_MODULE) {
        frame.library = library_of(frames, code);
    } else if (code && code->path) {
        struct library generated = {.kind = LIBRARY_KERNEL,
                                    .name = builder_string(builder, text_of("[bpf]"))};
        if (text_starts_with(profile_text(builder->profile, code->path), "bpf_"))
            frame.library = profile_add_library(builder->profile, generated);
        set_function(frames, &frame, code->path);
    }
    return frame;
}

// Clears `lasting` if the address may have another name at another time.
static struct frame user_frame(struct frames *frames, const struct frame_context *context,
                               uint64_t address, bool *lasting) {
    struct machine *machine = frames->machine;
    struct builder *builder = builder_of(frames);
    struct frame frame = {
        .address = address, .address_kind = ADDRESS_ABSOLUTE, .category = frames->user_category};
    const struct mapping *mapping = address_space_find(&machine->spaces, &context->space, address);
    if (!mapping) // a walk without frame pointers finds any number, even one that looks like kernel
        return address_is_kernel(address) ? (struct frame){.category = frame.category} : frame;
    struct mapped_code *code = &machine->code.items[mapping->file];
    if (code->kind == CODE_FILE) {
        frame.address = address - mapping->start + mapping->file_offset;
        frame.address_kind = ADDRESS_FILE_OFFSET;
        frame.library = library_of(frames, code);
        frame.category = code->is_generated ? frames->jit_category : frame.category;
        return frame;
    }
    frame.library = jit_library(builder->profile, context->pid);
    frame.category = frames->jit_category;
    frame.flags = FRAME_JIT;
    if (naming_at_time(builder->naming, builder->profile, context->time, &frame) !=
        NAME_IS_TIMELESS)
        *lasting = false;
    return frame;
}

// Nothing that is known of the host applies to these.
static frame_id guest_frame(struct frames *frames, enum cpu_mode mode) {
    const char *name = mode == MODE_HYPERVISOR     ? "[hypervisor]"
                       : mode == MODE_GUEST_KERNEL ? "[guest kernel]"
                                                   : "[guest]";
    struct builder *builder = builder_of(frames);
    struct frame frame = {.category = builder_string(builder, text_of("Virtualization"))};
    set_function(frames, &frame, builder_string(builder, text_of(name)));
    return builder_frame(builder, frame);
}

frame_id frames_find_slowly(struct frames *frames, const struct frame_context *context,
                            enum cpu_mode mode, uint64_t address) {
    if (UNLIKELY(mode >= MODE_HYPERVISOR))
        return guest_frame(frames, mode);
    bool in_kernel = mode == MODE_KERNEL || (mode == MODE_UNKNOWN && address_is_kernel(address));
    uint32_t space =
        in_kernel ? frames->machine->kernel_space.version * 2 + 1 : context->space.version * 2;
    struct recent_frame *recent = frames_recent(frames, address, space);
    if (LIKELY(recent_frame_is(recent, address, space)))
        return recent->frame;
    bool lasting = true;
    struct frame frame =
        in_kernel ? kernel_frame(frames, address) : user_frame(frames, context, address, &lasting);
    frame_id id = builder_frame(builder_of(frames), frame);
    frames->met_fleeting |= !lasting;
    if (lasting)
        *recent = (struct recent_frame){address, space, id};
    return id;
}

void frames_find_user(struct frames *frames, const struct frame_context *context,
                      const uint64_t *addresses, size_t count, frame_id *ids) {
    uint32_t space = context->space.version * 2;
    size_t places[FRAMES_AT_ONCE], missed = 0;
    for (size_t i = 0; i < count; i++) {
        const struct recent_frame *recent = frames_recent(frames, addresses[i], space);
        ids[i] = recent->frame;
        places[missed] = i;
        missed += !recent_frame_is(recent, addresses[i], space);
    }
    if (!missed)
        return;
    struct frame made[FRAMES_AT_ONCE];
    frame_id found[FRAMES_AT_ONCE];
    bool lasting = true;
    for (size_t i = 0; i < missed; i++)
        made[i] = user_frame(frames, context, addresses[places[i]], &lasting);
    builder_frames(builder_of(frames), made, missed, found);
    frames->met_fleeting |= !lasting;
    for (size_t i = 0; i < missed; i++) {
        uint64_t address = addresses[places[i]];
        ids[places[i]] = found[i];
        if (lasting || !(made[i].flags & FRAME_JIT))
            *frames_recent(frames, address, space) =
                (struct recent_frame){address, space, found[i]};
    }
}
