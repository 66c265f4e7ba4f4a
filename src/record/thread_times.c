#include "record/thread_times.h"

enum { WEIGHT_SAMPLES, WEIGHT_CPU, WEIGHT_WAIT, WEIGHT_WALL };

const struct weight_offer record_weights[RECORD_WEIGHTS] = {{"samples", UNIT_SAMPLES},
                                                            {"cpu", UNIT_NANOSECONDS},
                                                            {"wait", UNIT_NANOSECONDS},
                                                            {"wall", UNIT_NANOSECONDS}};

// Each CPU counts down to a thread's next sample on its own, so a little time is always unsampled.
enum { UNSAMPLED_INTERVALS_MAX = 2 };

enum thread_state { THREAD_UNKNOWN, THREAD_RUNNING, THREAD_READY, THREAD_BLOCKED };

struct thread_time {
    struct thread_ids ids;
    enum thread_state state;
    bool has_exited;
    uint64_t since;
    uint64_t blocked_at; // as observations give it
    stack_id wait_stack; // 0 until it has been seen
    stack_id root;       // the outermost frame of its last sample
    // Time that is in no weight yet.
    int64_t running, ready;
    uint64_t brief_waits, brief_waits_end, brief_wait_count;
};

static struct builder *builder_of(const struct thread_times *times) {
    return times->machine->recording->builder;
}

bool thread_times_begin(struct thread_times *times) {
    struct builder *builder = builder_of(times);
    if (!builder_offer_weights(builder, record_weights, RECORD_WEIGHTS, WEIGHT_SAMPLES))
        return false;
    VECTOR_EACH (kept, &builder->kept) {
        builder_weight(builder, kept->column)->has_cpu = kept->offer != WEIGHT_WAIT;
    }
    return true;
}

void thread_times_free(struct thread_times *times) {
    vector_free(&times->threads);
    id_map_free(&times->thread_of_tid);
}

// Adds the sample to each weight in which it has any.
static void add(struct thread_times *times, const struct thread_time *thread, struct sample sample,
                const double weights[RECORD_WEIGHTS]) {
    struct builder *builder = builder_of(times);
    sample.thread = machine_thread(times->machine, thread->ids.pid, thread->ids.tid);
    sample.count = MAX(sample.count, 1);
    sample.cpu = weights[WEIGHT_CPU];
    sample.has_time = true;
    VECTOR_EACH (kept, &builder->kept) {
        sample.column = kept->column;
        sample.weight = weights[kept->offer];
        if (sample.weight > 0 && sample.state == CPU_WAITING && !sample.stack)
            builder_add_waiting(builder, sample);
        else if (sample.weight > 0)
            builder_add(builder, &sample);
    }
}

static void add_wait(struct thread_times *times, const struct thread_time *thread, stack_id stack,
                     uint64_t length, uint64_t end, uint64_t count) {
    struct sample sample = {.stack = stack,
                            .count = (double)count,
                            .time = (double)(end - length),
                            .duration = (double)length,
                            .state = CPU_WAITING};
    add(times, thread, sample,
        (double[RECORD_WEIGHTS]){[WEIGHT_WAIT] = sample.duration, [WEIGHT_WALL] = sample.duration});
}

static void add_brief_waits(struct thread_times *times, struct thread_time *thread) {
    if (thread->brief_waits)
        add_wait(times, thread, 0, thread->brief_waits, thread->brief_waits_end,
                 thread->brief_wait_count);
    thread->brief_waits = thread->brief_wait_count = 0;
}

// A thread can block 100,000 times a second, so waits without a stack are added up to an interval.
static void end_wait(struct thread_times *times, struct thread_time *thread, uint64_t now) {
    uint64_t length = now - thread->since;
    if (thread->wait_stack || length >= times->interval) {
        add_brief_waits(times, thread);
        add_wait(times, thread, thread->wait_stack, length, now, 1);
        return;
    }
    thread->brief_waits += length;
    thread->brief_wait_count++;
    thread->brief_waits_end = now;
    if (thread->brief_waits >= times->interval)
        add_brief_waits(times, thread);
}

static void enter(struct thread_times *times, struct thread_time *thread, enum thread_state state,
                  uint64_t now) {
    now = MAX(now, thread->since);
    if (thread->state == THREAD_RUNNING)
        thread->running += (int64_t)(now - thread->since);
    else if (thread->state == THREAD_READY)
        thread->ready += (int64_t)(now - thread->since);
    else if (thread->state == THREAD_BLOCKED)
        end_wait(times, thread, now);
    thread->state = state;
    thread->since = now;
    thread->wait_stack = 0;
}

// Under the thread's first frame, since all else about its stack is unknown.
static void add_without_stack(struct thread_times *times, const struct thread_time *thread,
                              bool is_kernel, int64_t cpu, int64_t ready, uint64_t now) {
    struct builder *builder = builder_of(times);
    frame_id *known = is_kernel ? &times->kernel_frame : &times->unsampled_frame;
    if (!*known) {
        struct function function = {
            .name = builder_string(builder, text_of(is_kernel ? "[kernel]" : "[unsampled]"))};
        struct frame frame = {.site.function = profile_add_function(builder->profile, function),
                              .category =
                                  is_kernel ? builder_string(builder, text_of("Kernel")) : 0,
                              .flags = is_kernel ? FRAME_KERNEL : 0};
        *known = builder_frame(builder, frame);
    }
    struct sample sample = {.stack = builder_stack(builder, thread->root, *known),
                            .time = (double)now,
                            .state = CPU_RUNNING};
    add(times, thread, sample,
        (double[RECORD_WEIGHTS]){
            [WEIGHT_CPU] = (double)cpu, [WEIGHT_WALL] = (double)(cpu + ready)});
}

// The ticks that found the thread in the kernel gave no sample, but the switches show their time.
static void add_kernel_time(struct thread_times *times, struct thread_time *thread, uint64_t now) {
    int64_t interval = (int64_t)times->interval;
    if (!times->without_kernel || thread->running < UNSAMPLED_INTERVALS_MAX * interval)
        return;
    int64_t length = (thread->running / interval - 1) * interval;
    int64_t ready = (int64_t)((double)thread->ready * (double)length / (double)thread->running);
    add_without_stack(times, thread, true, length, ready, now);
    thread->running -= length;
    thread->ready -= ready;
    times->kernel_time += (uint64_t)length;
}

static stack_id root_of(const struct thread_times *times, stack_id stack) {
    const struct stack_node *nodes = builder_of(times)->profile->stacks.nodes.items;
    while (nodes[stack].parent)
        stack = nodes[stack].parent;
    return stack;
}

static void add_sample(struct thread_times *times, struct thread_time *thread, uint64_t cpu,
                       uint64_t now, stack_id stack) {
    enter(times, thread, THREAD_RUNNING, now);
    thread->root = times->without_kernel ? root_of(times, stack) : 0;
    thread->running -= (int64_t)cpu;
    add_kernel_time(times, thread, now);
    // Where every tick gives a sample, what is left over was spent waiting for a CPU.
    int64_t excess = times->without_kernel ? 0 : MAX(thread->running - (int64_t)times->interval, 0);
    struct sample sample = {.stack = stack, .time = (double)now, .state = CPU_RUNNING};
    add(times, thread, sample,
        (double[RECORD_WEIGHTS]){[WEIGHT_SAMPLES] = 1,
                                 [WEIGHT_CPU] = (double)cpu,
                                 [WEIGHT_WALL] = (double)((int64_t)cpu + thread->ready + excess)});
    thread->running -= excess;
    thread->ready = 0;
    times->sampled_time += cpu;
}

// A thread's first sample comes after a whole interval, and its last before its end. What is left
// is little for one thread, but may be nearly all for a script that starts thousands of programs.
static void add_remainder(struct thread_times *times, const struct thread_time *thread,
                          uint64_t now) {
    if (!times->has_all_switches)
        return;
    times->left_running += thread->running;
    times->left_ready += thread->ready;
    if (times->left_running < UNSAMPLED_INTERVALS_MAX * (int64_t)times->interval)
        return;
    add_without_stack(times, thread, false, times->left_running, times->left_ready, now);
    times->remainder_time += (uint64_t)times->left_running;
    times->left_running = times->left_ready = 0;
}

static void end_thread(struct thread_times *times, struct thread_time *thread, uint64_t now) {
    enter(times, thread, THREAD_UNKNOWN, now);
    add_brief_waits(times, thread);
    add_kernel_time(times, thread, now);
    add_remainder(times, thread, now);
    *thread = (struct thread_time){.ids = thread->ids, .has_exited = true};
}

// A thread that execs takes over the id of the process's first, which has exited by then. Nothing
// tells of the end of its own id.
static void end_former_self(struct thread_times *times, struct thread_ids ids, uint64_t now) {
    VECTOR_EACH (thread, &times->threads) {
        if (thread->ids.pid == ids.pid && thread->ids.tid != ids.tid)
            end_thread(times, thread, now);
    }
}

static struct thread_time *thread_of(struct thread_times *times, struct thread_ids ids) {
    uint32_t *number = id_map_at(&times->thread_of_tid, ids.tid);
    if (!*number) {
        VECTOR_PUSH(&times->threads, (struct thread_time){0});
        *number = (uint32_t)times->threads.len;
    }
    times->threads.items[*number - 1].ids = ids;
    return &times->threads.items[*number - 1];
}

// What was lost may have been any switch of a thread that was about. One that is blocked gives
// itself away if it turns up without having been switched in.
static void note_gap(struct thread_times *times) {
    VECTOR_EACH (thread, &times->threads) {
        if (thread->state != THREAD_BLOCKED)
            thread->state = THREAD_UNKNOWN;
    }
}

void thread_times_note(struct thread_times *times, const struct observation *seen, uint64_t now,
                       stack_id stack) {
    if (seen->kind == SEEN_GAP) {
        note_gap(times);
        return;
    }
    struct thread_time *thread = thread_of(times, seen->of);
    bool must_be_running =
        seen->kind == SEEN_RUNNING || seen->kind == SEEN_BLOCK || seen->kind == SEEN_PREEMPT;
    if (must_be_running && thread->state == THREAD_BLOCKED)
        thread->state = THREAD_UNKNOWN;
    if (seen->kind == SEEN_EXEC && thread->has_exited)
        end_former_self(times, seen->of, now);
    if (seen->kind == SEEN_EXEC || seen->kind == SEEN_FORK)
        thread->has_exited = false;
    switch (seen->kind) {
    case SEEN_RUNNING:
        add_sample(times, thread, seen->cpu, now, stack);
        break;
    case SEEN_WAITING:
        if (thread->state == THREAD_BLOCKED && thread->blocked_at == seen->blocked_at)
            thread->wait_stack = stack;
        break;
    case SEEN_BLOCK:
        enter(times, thread, THREAD_BLOCKED, now);
        thread->blocked_at = seen->time;
        break;
    case SEEN_PREEMPT:
    case SEEN_FORK:
        enter(times, thread, THREAD_READY, now);
        break;
    case SEEN_SWITCH_IN:
    case SEEN_EXEC:
        enter(times, thread, THREAD_RUNNING, now);
        break;
    case SEEN_EXIT:
        end_thread(times, thread, now);
        break;
    default:
        break;
    }
}

void thread_times_finish(struct thread_times *times, uint64_t now) {
    VECTOR_EACH (thread, &times->threads) {
        end_thread(times, thread, now);
    }
}
