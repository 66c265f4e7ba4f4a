#include "read/perf_data/stacks.h"

void stacks_init(struct stacks *stacks, struct machine *machine) {
    *stacks = (struct stacks){.dumps.frames = &stacks->frames, .repair.frames = &stacks->frames};
    stacks->known = known_chains_for(machine->recording->in);
    frames_init(&stacks->frames, machine);
}

void stacks_free(struct stacks *stacks) {
    stack_dumps_free(&stacks->dumps);
    leaf_repair_free(&stacks->repair);
    known_chains_free(&stacks->known);
    frames_free(&stacks->frames);
    vector_free(&stacks->found.path);
}

bool sample_is_deferred(const struct perf_sample *sample, uint64_t *cookie) {
    struct cursor end = sample->chain;
    cursor_take(&end, cursor_left(&end) - (size_t)2 * WORD_BYTES);
    bool is_deferred = cursor_u64(&end) == (uint64_t)MARKER_USER_DEFERRED;
    *cookie = cursor_u64(&end);
    return is_deferred;
}

static enum cpu_mode mode_after(uint64_t marker) {
    switch ((int64_t)marker) {
    case MARKER_KERNEL:
        return MODE_KERNEL;
    case MARKER_USER:
        return MODE_USER;
    case MARKER_HYPERVISOR:
        return MODE_HYPERVISOR;
    case MARKER_GUEST_KERNEL:
        return MODE_GUEST_KERNEL;
    default:
        return MODE_GUEST_USER;
    }
}

// Takes up to FRAMES_AT_ONCE off the rest of a chain, after its innermost user frame. Fewer are the
// last.
static size_t take_user_callers(struct cursor *chain, uint64_t *addresses) {
    size_t count = 0;
    while (count < FRAMES_AT_ONCE && cursor_left(chain) >= WORD_BYTES) {
        uint64_t entry = cursor_u64(chain);
        if (entry == (uint64_t)MARKER_USER_DEFERRED)
            break;
        if (entry < (uint64_t)MARKER_LOWEST) // only a walk that has gone astray finds a marker
            addresses[count++] = entry - (entry != 0);
    }
    return count;
}

static void add_user_callers(struct stacks *stacks, const struct frame_context *context,
                             struct cursor chain) {
    u32_vector *path = &stacks->found.path;
    uint64_t addresses[FRAMES_AT_ONCE];
    for (size_t count = FRAMES_AT_ONCE; count == FRAMES_AT_ONCE; path->len += count) {
        count = take_user_callers(&chain, addresses);
        frames_find_user(&stacks->frames, context, addresses, count, path->items + path->len);
    }
}

// Returns where in the path the user frames start, which is its length if there are none.
static size_t add_chain(struct stacks *stacks, const struct frame_context *context,
                        struct cursor chain, enum cpu_mode mode) {
    u32_vector *path = &stacks->found.path;
    VECTOR_RESERVE(path, path->len + cursor_left(&chain) / WORD_BYTES);
    bool is_caller = false;
    while (cursor_left(&chain) >= WORD_BYTES) {
        uint64_t entry = cursor_u64(&chain);
        if (UNLIKELY(entry >= (uint64_t)MARKER_LOWEST)) {
            if (entry == (uint64_t)MARKER_USER_DEFERRED)
                break;
            mode = mode_after(entry);
            is_caller = false;
            continue;
        }
        size_t place = path->len++;
        path->items[place] =
            frames_find(&stacks->frames, context, mode, entry - (is_caller && entry));
        is_caller = true;
        if (mode == MODE_USER) {
            add_user_callers(stacks, context, chain);
            return place;
        }
    }
    return path->len;
}

// Each entry is a call that has not returned, and starts with the address of its instruction.
static void add_recorded_calls(struct stacks *stacks, const struct frame_context *context,
                               struct cursor branches) {
    while (cursor_left(&branches)) {
        uint64_t call = cursor_u64(&branches);
        cursor_take(&branches, BRANCH_BYTES - WORD_BYTES);
        VECTOR_PUSH(&stacks->found.path, frames_find(&stacks->frames, context, MODE_USER, call));
    }
}

static void find_frames(struct stacks *stacks, const struct perf_sample *sample,
                        const struct cursor *deferred) {
    const struct frame_context *context = &stacks->context;
    const struct event *event = sample->event;
    u32_vector *path = &stacks->found.path;
    size_t user_start = add_chain(stacks, context, sample->chain, sample->mode);
    if (deferred)
        add_chain(stacks, context, *deferred, MODE_USER);
    stacks->found.facts = (struct chain_facts){.depth = (uint32_t)path->len};
    bool has_calls = event->branch_fields & BRANCH_CALL_STACK && cursor_left(&sample->branches);
    bool in_host = sample->mode < MODE_GUEST_KERNEL;
    if (user_start < path->len && !has_calls)
        stacks->found.facts.lacks_caller =
            !leaf_repair_restore_caller(&stacks->repair, context, sample, path, user_start);
    else if (user_start == path->len && in_host && event->fields & FIELD_STACK_USER)
        stack_dumps_unwind(&stacks->dumps, context, sample, path);
    // The kernel blanks an address that the user may not see.
    if (event->fields & FIELD_IP && (sample->address || !path->len))
        leaf_repair_put_sampled_first(&stacks->repair, context, sample, path, &user_start);
    if (has_calls) {
        path->len = MIN(path->len, user_start + 1);
        add_recorded_calls(stacks, context, sample->branches);
    }
}

// Covers all that the stack depends on. 0 if the sample has more to it than an address and a chain.
static uint64_t key_of(const struct stacks *stacks, const struct frame_context *context,
                       const struct perf_sample *sample) {
    const struct machine *machine = stacks->frames.machine;
    uint64_t fields = sample->event->fields;
    if (fields & (FIELD_REGS_USER | FIELD_STACK_USER | FIELD_BRANCH_STACK))
        return 0;
    uint64_t spaces = id_pair(context->space.version, machine->kernel_space.version);
    uint64_t manner = id_pair(sample->mode, sample->is_precise * 2U + !(fields & FIELD_IP));
    return known_chain_key(text_between(sample->chain.pos, sample->chain.end),
                           hash_pair(hash_pair(sample->address, spaces), manner));
}

void stacks_prepare(struct stacks *stacks, const struct perf_sample *sample,
                    const struct cursor *deferred) {
    stacks->context = (struct frame_context){
        machine_task(stacks->frames.machine, sample->pid)->space, sample->pid, sample->time};
    stacks->found.key = deferred ? 0 : key_of(stacks, &stacks->context, sample);
    cache_prefetch(known_chains_home(&stacks->known, stacks->found.key));
}

void stacks_find_path(struct stacks *stacks, const struct perf_sample *sample,
                      const struct cursor *deferred) {
    struct found_stack *found = &stacks->found;
    found->path.len = 0;
    struct known_chain known =
        found->key ? known_chains_find(&stacks->known, found->key) : (struct known_chain){0};
    found->stack = known.stack;
    found->facts = known_chain_facts(known);
    stacks->frames.met_fleeting = false;
    if (!known.stack)
        find_frames(stacks, sample, deferred);
    if (known.stack || stacks->frames.met_fleeting)
        found->key = 0;
}
