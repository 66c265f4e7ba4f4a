#include "select/idle.h"

#include "names/ownership.h"
#include "names/waiting_code.h"

// Beside the bits of enum waiting_trait.
enum { TRAITS_KNOWN = 1 << 15, IS_OWN = 1 << 14 };

// A thread that woke more often than this has had work to do.
enum { WAKES_MAX = 3, ONE_PLACE_PERCENT = 99 };
// A thread is asleep if one place has this much of its own weight, and of the recording's length.
enum { ASLEEP_OF_THREAD_PERCENT = 95, ASLEEP_OF_RECORDING_PERCENT = 80 };

struct thread_waits {
    double all;
    // Of its heaviest row that waits for a signal.
    double weight, count;
    size_t row;
    bool has_idle_row;
};

// What a thread did in the whole recording, whatever was selected of it.
struct thread_life {
    double all, running;
    double busy; // neither idle nor waiting for a lock
    // The place where it waited most, if one has the majority.
    uint64_t place;
    double margin, in_place;
    bool reads, is_asleep;
};

struct finder {
    const struct subset *subset;
    const struct profile *profile;
    uint16_t *of_function, *of_stack; // traits; those of a stack are of any function on it
    u32_vector path;
    bool *own; // made on first use
    bool has_own_code, has_processes;
    bool trusts_names; // a row that does not say whether it ran may be waiting
};

static void finder_free(struct finder *finder) {
    memory_free(finder->of_function);
    memory_free(finder->of_stack);
    memory_free(finder->own);
    vector_free(&finder->path);
}

bool idle_is_swapper(const struct profile *profile, thread_id id) {
    const struct thread *thread = &profile->threads.items[id];
    struct text name = profile_text(profile, thread->name);
    return (!thread->tid || text_is(profile_text(profile, thread->tid), "0")) &&
           (text_is(name, "swapper") || text_starts_with(name, "swapper/"));
}

static unsigned traits_of_function(struct finder *finder, function_id id) {
    const struct profile *profile = finder->profile;
    const struct function *function = &profile->functions.items[id];
    if (!finder->of_function[id])
        finder->of_function[id] =
            (uint16_t)(TRAITS_KNOWN | waiting_traits(profile_text(profile, function->name),
                                                     profile_text(profile, function->file)));
    return finder->of_function[id];
}

static unsigned traits_of_leaf(struct finder *finder, stack_id stack) {
    const struct profile *profile = finder->profile;
    const struct frame *frame = &profile->frames.items[profile->stacks.nodes.items[stack].frame];
    return traits_of_function(finder, frame_site(profile, frame, frame->inlined_count)->function);
}

static void find_own_code(struct finder *finder) {
    const struct profile *profile = finder->profile;
    finder->own = ownership_of_functions(profile);
    finder->of_stack = NEW_ZEROED(uint16_t, profile->stacks.nodes.len);
    for (function_id id = 1; id < profile->functions.len; id++)
        finder->has_own_code |= finder->own[id];
}

static unsigned traits_of_stack(struct finder *finder, stack_id stack) {
    const struct profile *profile = finder->profile;
    const struct stack_node *nodes = profile->stacks.nodes.items;
    if (!finder->own)
        find_own_code(finder);
    for (; stack && !finder->of_stack[stack]; stack = nodes[stack].parent)
        VECTOR_PUSH(&finder->path, stack);
    unsigned traits = finder->of_stack[stack];
    while (finder->path.len) {
        stack = finder->path.items[--finder->path.len];
        const struct frame *frame = &profile->frames.items[nodes[stack].frame];
        for (uint32_t level = 0; level < frame_depth(frame); level++) {
            function_id function = frame_site(profile, frame, level)->function;
            unsigned more = traits_of_function(finder, function);
            traits |= more;
            // A pool also calls the work that it was waiting for.
            if (finder->own[function])
                traits = (traits & ~(unsigned)WAITS_FOR_WORK) | IS_OWN;
        }
        finder->of_stack[stack] = (uint16_t)traits;
    }
    return traits;
}

// 0 for a row that is at work. Otherwise its stack's traits.
static unsigned traits_of_wait(struct finder *finder, const struct row *row) {
    enum { BLOCKS = WAITS_PARKED | WAITS_FOR_THREAD | WAITS_FOR_WORK | WAITS_AS_IDLE_TASK };
    bool waits =
        row_state(row) == CPU_WAITING || (row_state(row) == CPU_UNKNOWN && finder->trusts_names &&
                                          traits_of_leaf(finder, row->stack) & BLOCKS);
    return waits ? traits_of_stack(finder, row->stack) : 0;
}

static bool is_idle_wait(const struct finder *finder, unsigned traits) {
    if (traits & (WAITS_AS_IDLE_TASK | WAITS_FOR_THREAD))
        return true;
    if (traits & WAITS_FOR_CHILD)
        return finder->has_processes; // else the child's work is seen only here
    if (traits & WAITS_FOR_LOCK || !(traits & (WAITS_PARKED | WAITS_FOR_WORK)))
        return false;
    // A stack that the unwinder gave up on may have lost the program's frames.
    bool is_whole = !finder->profile->unwound || traits & STARTS_THREAD;
    return traits & WAITS_FOR_WORK || (!(traits & IS_OWN) && is_whole && finder->has_own_code);
}

static bool has_processes(const struct profile *profile) {
    string_id first = 0;
    VECTOR_EACH (thread, &profile->threads) {
        first = first ? first : thread->pid;
        if (thread->pid && thread->pid != first)
            return true;
    }
    return false;
}

static bool never_woke(const struct subset *subset, const struct thread_waits *thread) {
    return thread->weight > 0 && 100 * thread->weight >= ONE_PLACE_PERCENT * thread->all &&
           (!weight_is_of_waits(subset) || thread->count <= WAKES_MAX);
}

static void mark(struct idle *idle, const struct subset *subset, struct thread_waits *thread,
                 size_t row) {
    if (!idle->rows)
        idle->rows = NEW_ZEROED(bool, subset->row_count);
    idle->rows[row] = true;
    idle->weight += subset->weights[row];
    idle->threads += !thread->has_idle_row;
    thread->has_idle_row = true;
}

// A program's own pool has no name to go by, but its spare threads wait for a signal all along.
// That is idling only beside a thread that does something.
static void mark_spare_threads(struct idle *idle, const struct subset *subset,
                               struct thread_waits *threads) {
    size_t count = subset->profile->threads.len;
    bool any_works = false;
    for (size_t id = 0; id < count; id++)
        any_works |= threads[id].all > 0 && !never_woke(subset, &threads[id]);
    for (size_t id = 0; any_works && id < count; id++)
        if (never_woke(subset, &threads[id]))
            mark(idle, subset, &threads[id], threads[id].row);
}

// The function that called for the wait, whichever of the library's ways to wait it took.
static uint64_t place_of_wait(struct finder *finder, stack_id stack) {
    const struct profile *profile = finder->profile;
    const struct stack_node *nodes = profile->stacks.nodes.items;
    while (nodes[stack].parent && traits_of_leaf(finder, stack) & WAITS_PARKED)
        stack = nodes[stack].parent;
    return id_pair(nodes[stack].parent, profile->frames.items[nodes[stack].frame].site.function);
}

// 0 unless the row is a wait that has a stack, is for no lock, and is not idle by its names.
static uint64_t place_of_row(struct finder *finder, const struct row *row, unsigned traits) {
    const struct profile *profile = finder->profile;
    if (!traits || traits & WAITS_FOR_LOCK || is_idle_wait(finder, traits))
        return 0;
    frame_id leaf = profile->stacks.nodes.items[row->stack].frame;
    return profile_is_waiting(profile, profile->frames.items[leaf].site.function)
               ? 0
               : place_of_wait(finder, row->stack);
}

// Boyer and Moore's majority vote finds each thread's place, and a second pass weighs it.
static void follow_lives(struct finder *finder, struct thread_life *lives) {
    const struct sample_table *table = &finder->profile->samples;
    const struct weight_column *column = &table->columns.items[finder->subset->weight_id];
    OWNED uint64_t *places = NEW_ZEROED(uint64_t, column->weights.len);
    for (size_t i = 0; i < column->weights.len; i++) {
        const struct row *row = &table->keys.rows.items[i];
        struct thread_life *life = &lives[row->thread];
        double weight = weight_column_get(column, i);
        unsigned traits = weight > 0 ? traits_of_wait(finder, row) : 0;
        places[i] = place_of_row(finder, row, traits);
        life->all += weight;
        life->running += traits ? 0 : weight;
        life->busy += !traits || places[i] ? weight : 0;
        if (!places[i])
            continue;
        life->margin += places[i] == life->place ? weight : -weight;
        life->place = life->margin < 0 ? places[i] : life->place;
        life->margin = fabs(life->margin);
    }
    for (size_t i = 0; i < column->weights.len; i++) {
        const struct row *row = &table->keys.rows.items[i];
        if (!places[i] || places[i] != lives[row->thread].place)
            continue;
        lives[row->thread].in_place += weight_column_get(column, i);
        lives[row->thread].reads |= !(traits_of_wait(finder, row) & WAITS_PARKED);
    }
}

// Whatever it waits for is what the program waits for.
static bool is_main_thread(const struct profile *profile, thread_id id) {
    const struct thread *thread = &profile->threads.items[id];
    struct text name = profile_text(profile, thread->name);
    return !id || (thread->tid && thread->tid == thread->pid) || text_is(name, "main") ||
           text_is(name, "MainThread") || (thread->name && thread->name == thread->process);
}

// A service thread sleeps in one place while others work. One that reads all along may as well be
// what they wait for, so it takes a thread that is seen to run for half of the time.
static void mark_sleepers(struct idle *idle, struct finder *finder, struct thread_waits *threads) {
    const struct subset *subset = finder->subset;
    const struct profile *profile = finder->profile;
    size_t count = profile->threads.len;
    OWNED struct thread_life *lives = NEW_ZEROED(struct thread_life, count);
    follow_lives(finder, lives);
    double length = weight_is_of_waits(subset) ? profile->sources.items[0].duration : 0;
    for (thread_id id = 0; id < count; id++)
        length = fmax(length, lives[id].all / MAX(profile->threads.items[id].merged, 1));
    bool any_works = false, any_runs = false;
    for (thread_id id = 0; id < count; id++) {
        struct thread_life *life = &lives[id];
        life->is_asleep = life->in_place > 0 &&
                          100 * life->in_place >= ASLEEP_OF_THREAD_PERCENT * life->all &&
                          100 * life->in_place >= ASLEEP_OF_RECORDING_PERCENT * length *
                                                      MAX(profile->threads.items[id].merged, 1);
        any_works |= !life->is_asleep && life->busy > life->all / 100;
        any_runs |= life->running >= length / 2;
    }
    for (thread_id id = 0; id < count; id++)
        lives[id].is_asleep &=
            (lives[id].reads ? any_runs : any_works) && !is_main_thread(profile, id);
    for (size_t i = 0; i < subset->row_count; i++) {
        const struct row *row = &profile->samples.keys.rows.items[subset_origin(subset, i)];
        const struct thread_life *life = &lives[row->thread];
        if (life->is_asleep && !idle_has_row(idle, i) &&
            place_of_row(finder, row, traits_of_wait(finder, row)) == life->place)
            mark(idle, subset, &threads[subset->rows[i].thread], i);
    }
}

static bool may_hold_waits(const struct subset *subset) {
    enum unit unit = subset->weight->unit;
    return (unit == UNIT_SAMPLES || unit == UNIT_NANOSECONDS) && !subset->weight->has_cpu &&
           !text_is(profile_text(subset->profile, subset->weight->name), "cpu");
}

static bool may_idle(const struct subset *subset) {
    for (thread_id id = 0; id < subset->profile->threads.len; id++)
        if (idle_is_swapper(subset->profile, id))
            return true;
    return subset_has_state(subset, CPU_WAITING) ||
           (subset_has_state(subset, CPU_UNKNOWN) && may_hold_waits(subset));
}

struct idle idle_find(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    if (!may_idle(subset))
        return (struct idle){0};
    SCOPED(finder_free)
    struct finder finder = {.subset = subset,
                            .profile = profile,
                            .of_function = NEW_ZEROED(uint16_t, profile->functions.len),
                            .has_processes = has_processes(profile),
                            .trusts_names = may_hold_waits(subset)};
    OWNED struct thread_waits *threads = NEW_ZEROED(struct thread_waits, profile->threads.len);
    OWNED bool *is_swapper = NEW_ARRAY(bool, profile->threads.len);
    for (thread_id id = 0; id < profile->threads.len; id++)
        is_swapper[id] = idle_is_swapper(profile, id);
    struct idle idle = {0};
    bool any_waits = false;
    for (size_t i = 0; i < subset->row_count; i++) {
        const struct row *row = &profile->samples.keys.rows.items[subset_origin(subset, i)];
        struct thread_waits *thread = &threads[subset->rows[i].thread];
        unsigned traits = is_swapper[row->thread]
                              ? traits_of_stack(&finder, row->stack) | WAITS_AS_IDLE_TASK
                              : traits_of_wait(&finder, row);
        if (traits && !(traits & SERVES_INTERRUPT) && is_idle_wait(&finder, traits)) {
            mark(&idle, subset, thread, i);
            idle.joining += traits & (WAITS_FOR_THREAD | WAITS_FOR_CHILD) ? subset->weights[i] : 0;
            continue;
        }
        thread->all += subset->weights[i];
        any_waits |= traits != 0;
        if (row->thread && traits & WAITS_FOR_SIGNAL && !(traits & WAITS_FOR_LOCK) &&
            subset->weights[i] > thread->weight) {
            thread->weight = subset->weights[i];
            thread->count = subset->counts[i];
            thread->row = i;
        }
    }
    mark_spare_threads(&idle, subset, threads);
    if (any_waits)
        mark_sleepers(&idle, &finder, threads);
    return idle;
}

void idle_free(struct idle *idle) {
    memory_free(idle->rows);
}
