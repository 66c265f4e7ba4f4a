// The kernel takes the samples, and says when each thread leaves and gets a CPU. It gives an
// ordinary user no stack with that, so this looks at the threads that it finds blocked.
#include "base/hash.h"
#include "platform/clock.h"
#include "platform/perf_rings.h"
#include "record/sampler.h"

#include <errno.h>

enum {
    // The rings are emptied more often while threads keep blocking, to catch short waits.
    BRISK_STEP = NANOSECONDS_PER_MILLISECOND,
    CALM_STEP = 5 * NANOSECONDS_PER_MILLISECOND,
    BRISK_FOR = NANOSECONDS_PER_SECOND,
    STEPS_TO_FILL_A_RING = 8,
    LOOKS_IN_A_STEP_MAX = 32,
};

struct last_switch {
    struct thread_ids thread;
    uint64_t time;
    bool is_block, is_listed;
};

struct perf_sampler {
    struct sampler sampler;
    struct sampler_task task;
    struct perf_rings rings;
    VECTOR(struct last_switch) switches;
    struct id_map switch_of_tid; // counted from 1
    u32_vector to_look_at;       // indexes into `switches`
    uint64_t brisk_until;
    struct snapshot snapshot;
};

static void note_switch(struct perf_sampler *perf, const struct observation *seen) {
    uint32_t *number = id_map_at(&perf->switch_of_tid, seen->of.tid);
    if (!*number) {
        VECTOR_PUSH(&perf->switches, (struct last_switch){0});
        *number = (uint32_t)perf->switches.len;
    }
    struct last_switch *last = &perf->switches.items[*number - 1];
    bool is_block = seen->kind == SEEN_BLOCK;
    if (is_block)
        perf->brisk_until = seen->time + BRISK_FOR;
    if (seen->time < last->time) // from the ring of another CPU
        return;
    if (is_block && !last->is_listed)
        VECTOR_PUSH(&perf->to_look_at, *number - 1);
    *last = (struct last_switch){seen->of, seen->time, is_block, last->is_listed || is_block};
}

static void pass_on(void *context, const struct observation *seen) {
    struct perf_sampler *perf = context;
    if (seen->kind == SEEN_BLOCK || seen->kind == SEEN_SWITCH_IN || seen->kind == SEEN_EXIT)
        note_switch(perf, seen);
    feed_put(perf->task.feed, seen);
}

// It is timed afterwards: if the thread woke meanwhile, that comes first, and this is ignored.
static void look_at(struct perf_sampler *perf, const struct last_switch *block) {
    int code = proc_blocked_registers(block->thread, &perf->snapshot.registers);
    if (code == EPERM && block->thread.pid == perf->task.process->pid)
        perf->sampler.gaps.wait_stacks = true;
    if (code)
        return;
    struct observation seen = {.kind = SEEN_WAITING, .of = block->thread};
    seen.blocked_at = block->time;
    proc_copy_stack(&perf->snapshot, &seen);
    seen.time = clock_now();
    feed_put(perf->task.feed, &seen);
}

// In the order that they blocked, so that no thread's turn is put off for ever.
static void look_at_blocked(struct perf_sampler *perf) {
    size_t looks = 0, left = 0;
    VECTOR_EACH (index, &perf->to_look_at) {
        struct last_switch *last = &perf->switches.items[*index];
        last->is_listed = last->is_block && looks++ >= LOOKS_IN_A_STEP_MAX;
        if (last->is_listed)
            perf->to_look_at.items[left++] = *index;
        else if (last->is_block)
            look_at(perf, last);
    }
    perf->to_look_at.len = left;
}

static void step(struct sampler *sampler) {
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    uint64_t pause = clock_now() < perf->brisk_until ? BRISK_STEP : CALM_STEP;
    process_await(perf->task.process,
                  MIN(pause, perf_rings_capacity(&perf->rings) / STEPS_TO_FILL_A_RING));
    if (feed_is_full(perf->task.feed)) // the kernel counts what it then has to drop
        return;
    perf_rings_drain(&perf->rings, pass_on, perf);
    look_at_blocked(perf);
    own_cpus_give_way(perf->rings.own_cpus);
}

static void stop(struct sampler *sampler) {
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    own_cpus_drop(&perf->rings.own_cpus); // now, or the next command would inherit too few
    perf_rings_drain(&perf->rings, feed_put, perf->task.feed);
    sampler->gaps.lost = perf_rings_lost(&perf->rings);
    sampler->gaps.throttled = perf->rings.throttled;
}

static void drop(struct sampler *sampler) {
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    own_cpus_drop(&perf->rings.own_cpus);
    perf_rings_close(&perf->rings);
    vector_free(&perf->switches);
    id_map_free(&perf->switch_of_tid);
    vector_free(&perf->to_look_at);
    memory_free(perf);
}

// The kernel tells only of changes, so what a running thread already has is looked up.
static void describe_running(struct perf_sampler *perf, struct thread_ids thread, uint64_t since) {
    LOCAL_BUFFER(name);
    proc_name(thread, &name);
    struct observation seen = {.kind = SEEN_NAME, .of = thread, .time = since};
    seen.parts[PART_NAME] = buffer_text(&name);
    feed_put(perf->task.feed, &seen);
    if (thread.pid == thread.tid)
        proc_list_code(thread, since, feed_put, perf->task.feed);
    seen = (struct observation){.kind = SEEN_BLOCK, .of = thread, .time = clock_now()};
    if (proc_state(thread) == PROC_BLOCKED)
        pass_on(perf, &seen);
}

static int watch(struct sampler *sampler, struct thread_ids thread) {
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    uint64_t since = clock_now();
    int code = perf_rings_add_thread(&perf->rings, thread.tid);
    if (code || perf->task.process->is_child)
        return code;
    describe_running(perf, thread, since);
    perf_rings_drain(&perf->rings, pass_on, perf);
    return 0;
}

struct sampler *perf_sampler_open(struct sampler_task task, int *code) {
    struct perf_sampler *perf = NEW(struct perf_sampler);
    perf->sampler = (struct sampler){.step = step, .stop = stop, .drop = drop};
    perf->task = task;
    perf->rings = (struct perf_rings){.interval = task.interval,
                                      .sharers = task.at_once,
                                      .start_at_exec = task.process->is_child};
    // Of two programs that are compared, neither may be spared at the other's cost.
    perf->rings.own_cpus = task.at_once > 1 ? NULL : own_cpus_new();
    perf->brisk_until = clock_now() + BRISK_FOR;
    *code = sampler_watch_family(&perf->sampler, task.process, watch);
    perf->sampler.gaps.kernel = perf->rings.without_kernel;
    perf->sampler.gaps.wait_stacks = !proc_is_mounted();
    if (!*code)
        return &perf->sampler;
    drop(&perf->sampler);
    return NULL;
}
