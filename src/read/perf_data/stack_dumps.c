#include "read/perf_data/stack_dumps.h"

enum {
    DUMP_BYTES_MAX = 65528,
    FRAMES_MAX = DUMP_BYTES_MAX / WORD_BYTES + 2, // every call but the innermost takes a word
    NOT_UNWOUND = 0xFF,
    // Every recording has a few samples that nothing can unwind, as in the middle of an exec.
    PERCENT_TOLERATED = 1,
};

void stack_dumps_free(struct stack_dumps *dumps) {
    unwinder_drop(&dumps->unwinder);
    vector_free(&dumps->samples_lacking);
}

// From perf's numbering to DWARF's. The program counter is UNWIND_PC.
static unsigned dwarf_register(enum unwind_machine machine, unsigned number) {
    enum { NO = NOT_UNWOUND };
    static const uint8_t x86_64[] = {0,  3,  2,  1,  4, 5, 6,  7,  UNWIND_PC, NO, NO, NO,
                                     NO, NO, NO, NO, 8, 9, 10, 11, 12,        13, 14, 15};
    if (machine == UNWIND_X86_64)
        return number < COUNT_OF(x86_64) ? x86_64[number] : NOT_UNWOUND;
    return number <= UNWIND_PC ? number : NOT_UNWOUND;
}

static bool load_state(const struct recording *recording, const struct perf_sample *sample,
                       struct unwind_state *state) {
    uint64_t mask = sample->event->user_registers;
    *state = (struct unwind_state){.machine = recording_machine(recording, sample->event),
                                   .stack = sample->stack};
    if (!state->machine || !sample->registers_are_64_bit || recording->big_endian)
        return false;
    for (struct cursor values = sample->registers; mask; mask &= mask - 1) {
        unsigned number = dwarf_register(state->machine, (unsigned)__builtin_ctzll(mask));
        uint64_t value = cursor_u64(&values);
        if (number != NOT_UNWOUND)
            unwind_set_register(state, number, value);
    }
    return unwind_begin(state);
}

static void count_outcome(struct stack_dumps *dumps, const struct perf_sample *sample,
                          const struct unwind_state *state, enum unwind_result result) {
    if (state->missing_library) {
        dumps->without_binary++;
        VECTOR_EXTEND(&dumps->samples_lacking, (size_t)state->missing_library + 1);
        dumps->samples_lacking.items[state->missing_library]++;
    } else if (result == UNWIND_OUT_OF_STACK && sample->stack_is_full) {
        dumps->too_small++;
        dumps->size = sample->stack.len;
    } else if (result != UNWIND_OUTERMOST) {
        dumps->lost++;
    }
}

void stack_dumps_unwind(struct stack_dumps *dumps, const struct frame_context *context,
                        const struct perf_sample *sample, u32_vector *path) {
    const struct recording *recording = dumps->frames->machine->recording;
    struct profile *profile = recording->builder->profile;
    struct unwind_state state;
    dumps->samples++;
    if (!cursor_left(&sample->registers)) // a kernel thread
        return;
    if (!load_state(recording, sample, &state)) {
        dumps->unsupported++;
        return;
    }
    if (!dumps->unwinder)
        dumps->unwinder = naming_new_unwinder(recording->builder->naming, profile);
    const struct space_pool *spaces = &dumps->frames->machine->spaces;
    enum unwind_result result = UNWIND_STEPPED;
    for (size_t depth = 0; result == UNWIND_STEPPED && depth < FRAMES_MAX; depth++) {
        uint64_t address = unwind_address(&state);
        if (depth && !address_space_find(spaces, &context->space, address))
            break;
        frame_id frame = frames_find(dumps->frames, context, MODE_USER, address);
        VECTOR_PUSH(path, frame);
        result = unwinder_step(dumps->unwinder, frame, &state);
    }
    count_outcome(dumps, sample, &state, result);
}

void stack_dumps_forget_counts(struct stack_dumps *dumps) {
    vector_free(&dumps->samples_lacking);
    *dumps = (struct stack_dumps){.frames = dumps->frames, .unwinder = dumps->unwinder};
}

static void warn_of_share(const struct stack_dumps *dumps, const char *code, uint64_t count,
                          const char *consequence) {
    if (count * 100 > dumps->samples * PERCENT_TOLERATED)
        builder_warn(dumps->frames->machine->recording->builder, code,
                     "%" PRIu64 " of %" PRIu64 " stacks (%.1f%%) %s", count, dumps->samples,
                     100 * (double)count / (double)dumps->samples, consequence);
}

static void warn_of_binaries(const struct stack_dumps *dumps) {
    const struct profile *profile = dumps->frames->machine->recording->builder->profile;
    const uint64_t *lacking = dumps->samples_lacking.items;
    library_id worst = 0;
    size_t libraries = 0;
    for (library_id id = 1; id < dumps->samples_lacking.len; id++) {
        libraries += lacking[id] > 0;
        worst = lacking[id] > lacking[worst] ? id : worst;
    }
    LOCAL_BUFFER(text);
    buffer_printf(&text, "may lack callers, since unwinding needs the recorded build of %s",
                  profile_string(profile, profile->libraries.items[worst].path));
    if (libraries > 1)
        buffer_printf(&text, " and of %zu more", libraries - 1);
    buffer_add_string(&text, "; name its folder with --symbol-path DIR");
    warn_of_share(dumps, "unwind-no-binary", dumps->without_binary, buffer_string(&text));
}

static void warn_of_size(const struct stack_dumps *dumps) {
    LOCAL_BUFFER(text);
    buffer_printf(&text, "lack their outer callers, since only %zu bytes of stack were recorded; ",
                  dumps->size);
    if (dumps->size < DUMP_BYTES_MAX / 2)
        buffer_printf(&text, "record with --call-graph dwarf,%zu",
                      MIN(dumps->size * 4, (size_t)DUMP_BYTES_MAX));
    else
        buffer_add_string(&text, "build with frame pointers and record with --call-graph fp");
    warn_of_share(dumps, "unwind-dump-too-small", dumps->too_small, buffer_string(&text));
}

void stack_dumps_warn(const struct stack_dumps *dumps) {
    warn_of_binaries(dumps);
    warn_of_size(dumps);
    warn_of_share(dumps, "unwind-unsupported", dumps->unsupported,
                  "lack their user callers, since profq unwinds only 64-bit x86 and Arm code; give "
                  "it the output of 'perf script'");
    if (!unwind_reads_tables) {
        warn_of_share(dumps, "no-elfutils", dumps->samples - dumps->unsupported,
                      "may lack callers, since a profq built without elfutils follows only frame "
                      "pointers; give it the output of 'perf script'");
        return;
    }
    warn_of_share(dumps, "unwind-stopped", dumps->lost,
                  "lack their outer callers, since no unwind table or frame pointer led on; "
                  "build with -fasynchronous-unwind-tables or -fno-omit-frame-pointer");
}
