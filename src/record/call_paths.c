#include "record/call_paths.h"

#include "platform/registers.h"
#include "record/frame_code.h"

enum {
    WORD = sizeof(uint64_t),
    FRAMES_MAX = OBSERVED_STACK_BYTES_MAX / WORD + OBSERVED_KERNEL_FRAMES_MAX + 2,
    FRAME_POINTER_GUESSES_MAX = 16,
    FRAMES_TO_TRUST_A_GUESS = 8, // if they do not reach the start of the stack
    PERCENT_TOLERATED = 1,       // some samples cannot be unwound, as in the middle of an exec
};

_Static_assert((int)REGISTER_PC == (int)UNWIND_PC, "both number the registers alike");

static struct builder *builder_of(const struct call_paths *paths) {
    return paths->frames.machine->recording->builder;
}

void call_paths_init(struct call_paths *paths, struct machine *machine) {
    struct builder *builder = machine->recording->builder;
    bool is_arm = strcmp(registers_architecture(), "aarch64") == 0;
    *paths = (struct call_paths){.unwinder = naming_new_unwinder(builder->naming, builder->profile),
                                 .machine = is_arm ? UNWIND_AARCH64 : UNWIND_X86_64};
    frames_init(&paths->frames, machine);
}

void call_paths_free(struct call_paths *paths) {
    unwinder_drop(&paths->unwinder);
    frames_free(&paths->frames);
    vector_free(&paths->path);
    id_map_free(&paths->local_bytes_of_frame);
    id_map_free(&paths->start_of_frame);
}

// NULL if the address is not code.
static const struct mapped_code *code_at(const struct call_paths *paths, uint64_t address) {
    const struct machine *machine = paths->frames.machine;
    const struct mapping *mapping =
        address_space_find(&machine->spaces, &paths->context.space, address);
    return mapping ? &machine->code.items[mapping->file] : NULL;
}

static bool is_in_python(const struct call_paths *paths, uint64_t address) {
    const struct mapped_code *code = code_at(paths, address);
    if (!code)
        return false;
    struct text name = text_base_name(profile_text(builder_of(paths)->profile, code->path));
    return text_starts_with(name, "python") || text_starts_with(name, "libpython");
}

// Python gives each of its functions a copy of a tiny routine that calls the interpreter. On x86 it
// has no unwind table, and in 3.12 no frame pointer. It takes one word, once it has begun.
static bool step_out_of_python_trampoline(const struct call_paths *paths,
                                          struct unwind_state *state) {
    uint64_t *registers = state->registers;
    if (paths->machine != UNWIND_X86_64 || registers[REGISTER_FRAME] == registers[REGISTER_STACK])
        return false;
    for (uint64_t words = state->is_caller; words < 2; words++) {
        uint64_t slot = registers[REGISTER_STACK] + words * WORD, caller;
        if (!unwind_read(state, slot, WORD, &caller) || !is_in_python(paths, caller))
            continue;
        registers[REGISTER_PC] = caller;
        registers[REGISTER_STACK] = slot + WORD;
        return state->is_caller = true;
    }
    return false;
}

static enum stack_start starts_a_stack(struct call_paths *paths, frame_id frame) {
    const struct builder *builder = builder_of(paths);
    uint32_t *known = id_map_at(&paths->start_of_frame, frame);
    if (!*known)
        *known = frame_code_start(builder->naming, builder->profile, frame) + 1;
    paths->met_go |= *known - 1 == START_GO;
    return (enum stack_start)(*known - 1);
}

static enum unwind_result walk(struct call_paths *paths, struct unwind_state *state) {
    enum unwind_result result = UNWIND_STEPPED;
    while (result == UNWIND_STEPPED && paths->path.len < FRAMES_MAX) {
        uint64_t address = unwind_address(state);
        const struct mapped_code *code = code_at(paths, address);
        if (!code && state->is_caller)
            return UNWIND_LOST;
        bool is_generated = code && code->kind == CODE_ANONYMOUS;
        frame_id frame = frames_find(&paths->frames, &paths->context, MODE_USER, address);
        VECTOR_PUSH(&paths->path, frame);
        if (state->is_caller && starts_a_stack(paths, frame) == START_GO)
            return UNWIND_OUTERMOST;
        if (!is_generated || !step_out_of_python_trampoline(paths, state))
            result = unwinder_step(paths->unwinder, frame, state);
    }
    return result;
}

static uint32_t local_bytes(struct call_paths *paths, frame_id frame) {
    const struct builder *builder = builder_of(paths);
    uint32_t *known = id_map_at(&paths->local_bytes_of_frame, frame);
    if (!*known && paths->machine == UNWIND_X86_64)
        *known = frame_code_local_bytes(builder->naming, builder->profile, frame) + 1;
    return MAX(*known, 1) - 1;
}

// The kernel does not show a blocked thread's frame pointer, and the walk has come to a function
// that needs it. It points just below the return address, so each word that could be one is tried
// until the walk gets through. Locals are passed over, since they may hold those of earlier calls.
static void walk_by_guessing(struct call_paths *paths, struct unwind_state *stuck,
                             bool stack_is_full) {
    frame_id frame = VECTOR_LAST(&paths->path);
    size_t known_frames = paths->path.len, guesses = 0;
    uint64_t record = stuck->registers[REGISTER_STACK] + local_bytes(paths, frame);
    for (uint64_t caller;
         guesses < FRAME_POINTER_GUESSES_MAX && unwind_read(stuck, record + WORD, WORD, &caller);
         record += WORD) {
        if (!code_at(paths, caller))
            continue;
        guesses++;
        struct unwind_state state = *stuck;
        unwind_set_register(&state, REGISTER_FRAME, record);
        enum unwind_result result = unwinder_step(paths->unwinder, frame, &state);
        if (result != UNWIND_STEPPED)
            continue;
        result = walk(paths, &state);
        bool ends_at_zero = !state.registers[REGISTER_PC]; // as any stray word may
        bool is_long = paths->path.len - known_frames >= FRAMES_TO_TRUST_A_GUESS;
        if (result == UNWIND_OUTERMOST ? !ends_at_zero || is_long
                                       : result == UNWIND_OUT_OF_STACK && stack_is_full && is_long)
            return;
        paths->path.len = known_frames;
    }
}

static void count_outcome(struct call_paths *paths, const struct observation *seen,
                          const struct unwind_state *state, enum unwind_result result) {
    struct unwind_counts *counts = &paths->counts;
    if (result == UNWIND_OUTERMOST || starts_a_stack(paths, VECTOR_LAST(&paths->path)))
        return;
    if (state->missing_library) {
        counts->without_binary++;
        counts->missing_library = state->missing_library;
    } else if (result == UNWIND_OUT_OF_STACK && seen->stack_is_full) {
        counts->too_deep++;
        counts->copy_bytes = state->stack.len;
    } else {
        counts->lost++;
    }
}

static void add_user_frames(struct call_paths *paths, const struct observation *seen) {
    struct registers registers;
    memcpy(&registers, seen->parts[PART_REGISTERS].data, sizeof registers);
    struct unwind_state state = {
        .machine = paths->machine, .stack = seen->parts[PART_STACK], .known = registers.known};
    memcpy(state.registers, registers.values, sizeof state.registers);
    enum unwind_result result = UNWIND_LOST;
    if (unwind_begin(&state))
        result = walk(paths, &state);
    else
        VECTOR_PUSH(&paths->path, frames_find(&paths->frames, &paths->context, MODE_USER,
                                              registers.values[REGISTER_PC]));
    if (seen->kind == SEEN_RUNNING)
        count_outcome(paths, seen, &state, result);
    else if (result == UNWIND_LOST && !(state.known >> REGISTER_FRAME & 1))
        walk_by_guessing(paths, &state, seen->stack_is_full);
}

stack_id call_paths_find(struct call_paths *paths, const struct observation *seen) {
    paths->context = (struct frame_context){
        machine_task(paths->frames.machine, seen->of.pid)->space, seen->of.pid, seen->time};
    paths->path.len = 0;
    paths->counts.all += seen->kind == SEEN_RUNNING;
    for (struct cursor chain = cursor_over(seen->parts[PART_KERNEL], false); cursor_left(&chain);) {
        uint64_t address = cursor_u64(&chain) - (paths->path.len > 0);
        VECTOR_PUSH(&paths->path,
                    frames_find(&paths->frames, &paths->context, MODE_KERNEL, address));
    }
    if (seen->parts[PART_REGISTERS].len)
        add_user_frames(paths, seen);
    stack_id stack = 0;
    for (size_t i = paths->path.len; i-- > 0;)
        stack = builder_stack(builder_of(paths), stack, paths->path.items[i]);
    return stack;
}

static void warn_of_share(const struct call_paths *paths, const char *code, uint64_t count,
                          const struct buffer *cause) {
    uint64_t all = paths->counts.all;
    if (count * 100 > all * PERCENT_TOLERATED && count > 2)
        builder_warn(builder_of(paths), code,
                     "%" PRIu64 " of %" PRIu64
                     " stacks (%.1f%%) lack their outer callers, since %s",
                     count, all, 100 * (double)count / (double)all, buffer_string(cause));
}

void call_paths_warn(const struct call_paths *paths) {
    const struct unwind_counts *counts = &paths->counts;
    const struct profile *profile = builder_of(paths)->profile;
    if (!unwind_reads_tables) {
        builder_warn(builder_of(paths), "no-elfutils",
                     "stacks may lack callers, since a profq built without elfutils follows only "
                     "frame pointers; self weights are right");
        return;
    }
    LOCAL_BUFFER(cause);
    buffer_printf(&cause, "unwinding needs %s; name its folder with --symbol-path DIR",
                  profile_string(profile, profile->libraries.items[counts->missing_library].path));
    warn_of_share(paths, "unwind-no-binary", counts->without_binary, &cause);
    buffer_truncate(&cause, 0);
    buffer_printf(&cause,
                  "they are deeper than the %zu KiB that are copied; self weights are right",
                  counts->copy_bytes >> 10);
    warn_of_share(paths, "unwind-dump-too-small", counts->too_deep, &cause);
    buffer_truncate(&cause, 0);
    buffer_add_string(&cause, "no unwind table or frame pointer led on; build as 64-bit code with "
                              "-fasynchronous-unwind-tables or -fno-omit-frame-pointer");
    warn_of_share(paths, "unwind-stopped", counts->lost, &cause);
}
