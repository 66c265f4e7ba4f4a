// For where perf_event_open is denied. At each tick it stops the threads that can run, for as long
// as it takes to copy their registers and stacks. Blocked threads are only looked at.
#include "base/hash.h"
#include "platform/clock.h"
#include "platform/tracer.h"
#include "record/sampler.h"

#include <errno.h>

enum {
    SLEEP_MAX = NANOSECONDS_PER_MILLISECOND, // a tracee is held this long if a wake-up is missed
    CODE_LIST_AGE_MAX = 20 * NANOSECONDS_PER_MILLISECOND,
    YOUTH = 4, // a new program's code is listed again after this part of its age
};

struct code_range {
    uint64_t start, len, hash;
};

struct tracee {
    struct thread_ids ids;
    bool is_launcher; // it has yet to exec the command
    bool is_asked_to_stop;
    uint64_t blocked_at; // 0 if it is not blocked
    struct proc_usage usage;
    uint64_t cpu_sampled; // its CPU time at its last sample
    int64_t cpu_due;      // that no sample has been taken for
    uint64_t name_hash;
    // Only of the thread whose id is the process's.
    VECTOR(struct code_range) code;
    uint64_t born_at, code_listed_at;
};

struct ptrace_sampler {
    struct sampler sampler;
    struct sampler_task task;
    VECTOR(struct tracee) tracees;
    struct id_map tracee_of_tid; // counted from 1
    uint64_t next_tick;
    struct snapshot snapshot;
};

static struct tracee *find(const struct ptrace_sampler *tracing, uint32_t tid) {
    uint32_t number = id_map_get(&tracing->tracee_of_tid, tid);
    return number ? &tracing->tracees.items[number - 1] : NULL;
}

// Valid until the next is added or removed.
static struct tracee *find_or_add(struct ptrace_sampler *tracing, uint32_t tid) {
    uint32_t *number = id_map_at(&tracing->tracee_of_tid, tid);
    if (!*number) {
        struct tracee tracee = {.ids = {proc_process_of(tid), tid}, .born_at = clock_now()};
        tracee.cpu_sampled = (tracee.usage = proc_usage(tracee.ids)).cpu;
        VECTOR_PUSH(&tracing->tracees, tracee);
        *number = (uint32_t)tracing->tracees.len;
    }
    return &tracing->tracees.items[*number - 1];
}

static void tell(struct ptrace_sampler *tracing, const struct tracee *tracee,
                 enum observation_kind kind, uint64_t time) {
    feed_put(tracing->task.feed,
             &(struct observation){.kind = kind, .of = tracee->ids, .time = time});
}

static void forget(struct ptrace_sampler *tracing, uint32_t tid) {
    struct tracee *tracee = find(tracing, tid);
    if (!tracee)
        return;
    tell(tracing, tracee, SEEN_EXIT, clock_now());
    vector_free(&tracee->code);
    *tracee = tracing->tracees.items[--tracing->tracees.len];
    *id_map_at(&tracing->tracee_of_tid, tracee->ids.tid) = id_map_get(&tracing->tracee_of_tid, tid);
    *id_map_at(&tracing->tracee_of_tid, tid) = 0;
}

static void tell_name(struct ptrace_sampler *tracing, struct tracee *tracee,
                      enum observation_kind kind, uint64_t time) {
    LOCAL_BUFFER(name);
    bool exists = proc_name(tracee->ids, &name);
    uint64_t hash = hash_bytes(buffer_string(&name), name.len);
    if (kind == SEEN_NAME && (!exists || hash == tracee->name_hash))
        return;
    tracee->name_hash = hash;
    struct observation seen = {.kind = kind, .of = tracee->ids, .time = time};
    seen.parts[PART_NAME] = buffer_text(&name);
    feed_put(tracing->task.feed, &seen);
}

struct code_listing {
    struct feed *feed;
    struct tracee *process;
    struct id_map known; // the hashes of the list before
};

static void tell_if_new(void *context, const struct observation *seen) {
    struct code_listing *listing = context;
    uint64_t hash = hash_pair(hash_bytes(&seen->mapping, sizeof seen->mapping),
                              hash_bytes(seen->parts[PART_NAME].data, seen->parts[PART_NAME].len));
    VECTOR_PUSH(&listing->process->code,
                (struct code_range){seen->mapping.start, seen->mapping.len, hash});
    if (!id_map_get(&listing->known, hash))
        feed_put(listing->feed, seen);
}

static bool code_list_will_do(const struct tracee *process, uint64_t pc, uint64_t now) {
    if (now - process->code_listed_at > MIN(CODE_LIST_AGE_MAX, (now - process->born_at) / YOUTH))
        return false;
    VECTOR_EACH (range, &process->code) {
        if (pc - range->start < range->len)
            return true;
    }
    return false;
}

// Nothing says when code is mapped, so the list is read again. A wait may be long, and is worth it.
static void tell_new_code(struct ptrace_sampler *tracing, const struct observation *seen) {
    struct code_listing listing = {tracing->task.feed, find(tracing, seen->of.pid), {0}};
    struct tracee *process = listing.process ? listing.process : find(tracing, seen->of.tid);
    uint64_t pc = tracing->snapshot.registers.values[REGISTER_PC];
    if (seen->kind == SEEN_RUNNING && code_list_will_do(process, pc, seen->time))
        return;
    VECTOR_EACH (range, &process->code) {
        *id_map_at(&listing.known, range->hash) = true;
    }
    listing.process = process;
    process->code.len = 0;
    process->code_listed_at = seen->time;
    proc_list_code(seen->of, seen->time, tell_if_new, &listing);
    id_map_free(&listing.known);
}

static void tell_stack(struct ptrace_sampler *tracing, struct tracee *tracee,
                       const struct observation *seen) {
    tell_name(tracing, tracee, SEEN_NAME, seen->time);
    tell_new_code(tracing, seen);
    feed_put(tracing->task.feed, seen);
}

// A thread that shares its CPU is stopped as often as one that does not, so samples are rationed by
// CPU time. Returns what this one stands for, or 0 if none is due.
static uint64_t claim_cpu(struct tracee *tracee, int64_t interval) {
    struct proc_usage usage = proc_usage(tracee->ids);
    if (!usage.turns)
        return (uint64_t)interval;
    tracee->cpu_due = MIN(tracee->cpu_due + (int64_t)(usage.cpu - tracee->usage.cpu), 4 * interval);
    tracee->usage = usage;
    if (tracee->cpu_due < interval / 2)
        return 0;
    tracee->cpu_due -= interval;
    uint64_t cpu = usage.cpu - tracee->cpu_sampled;
    tracee->cpu_sampled = usage.cpu;
    return cpu;
}

static void sample_and_resume(struct ptrace_sampler *tracing, struct tracee *tracee) {
    struct observation seen = {.kind = SEEN_RUNNING, .of = tracee->ids, .time = clock_now()};
    bool is_there =
        tracee->is_asked_to_stop && registers_of_tracee(seen.of.tid, &tracing->snapshot.registers);
    if (is_there)
        proc_copy_stack(&tracing->snapshot, &seen);
    tracer_resume(seen.of.tid);
    seen.cpu = is_there ? claim_cpu(tracee, (int64_t)tracing->task.interval) : 0;
    if (seen.cpu)
        tell_stack(tracing, tracee, &seen);
}

// The child may have been met first, and have told of its own code by now.
static void note_spawn(struct ptrace_sampler *tracing, struct thread_ids parent, uint32_t tid) {
    if (find(tracing, tid))
        return;
    struct observation seen = {.kind = SEEN_FORK, .time = clock_now(), .parent = parent};
    seen.of = find_or_add(tracing, tid)->ids;
    if (!seen.of.pid) {
        forget(tracing, tid);
        return;
    }
    feed_put(tracing->task.feed, &seen);
}

static void note_exec(struct ptrace_sampler *tracing, struct tracee *tracee) {
    tracee->is_launcher = false;
    tracee->code.len = 0;
    tracee->blocked_at = 0;
    tracee->born_at = clock_now();
    tracee->cpu_sampled = (tracee->usage = proc_usage(tracee->ids)).cpu;
    tell_name(tracing, tracee, SEEN_EXEC, tracee->born_at);
}

static void handle(struct ptrace_sampler *tracing, struct tracee_event event) {
    if (event.news == TRACEE_ENDED) {
        forget(tracing, event.tid);
        return;
    }
    if (event.news == TRACEE_EXECED && event.other != event.tid)
        forget(tracing, event.other);
    struct tracee *tracee = find_or_add(tracing, event.tid);
    if (event.news == TRACEE_STOPPED) {
        sample_and_resume(tracing, tracee);
    } else {
        if (event.news == TRACEE_EXECED)
            note_exec(tracing, tracee);
        else
            note_spawn(tracing, tracee->ids, event.other);
        tracer_resume(event.tid);
    }
    find(tracing, event.tid)->is_asked_to_stop = false;
}

static void note_block(struct ptrace_sampler *tracing, struct tracee *tracee, uint64_t now) {
    tracee->blocked_at = now;
    tracee->is_asked_to_stop = false; // a signal's stop may have used up the request
    tell(tracing, tracee, SEEN_BLOCK, now);
    struct observation seen = {.kind = SEEN_WAITING, .of = tracee->ids, .time = now};
    seen.blocked_at = now;
    if (proc_blocked_registers(tracee->ids, &tracing->snapshot.registers) != 0)
        return;
    proc_copy_stack(&tracing->snapshot, &seen);
    if (proc_usage(tracee->ids).turns == tracee->usage.turns)
        tell_stack(tracing, tracee, &seen);
}

static void visit(struct ptrace_sampler *tracing, struct tracee *tracee) {
    uint64_t turns = proc_usage(tracee->ids).turns;
    if (tracee->blocked_at && turns && turns == tracee->usage.turns)
        return;
    tracee->usage.turns = turns;
    enum proc_state state = proc_state(tracee->ids);
    uint64_t now = clock_now();
    if (tracee->blocked_at)
        tell(tracing, tracee, SEEN_SWITCH_IN, now);
    tracee->blocked_at = 0;
    if (state == PROC_BLOCKED) {
        note_block(tracing, tracee, now);
    } else if (state == PROC_RUNNABLE) {
        tracee->is_asked_to_stop = true;
        tracer_interrupt(tracee->ids.tid);
    }
}

static void handle_all(struct ptrace_sampler *tracing) {
    for (struct tracee_event event; tracer_next(tracing->task.process, &event);)
        handle(tracing, event);
}

static void step(struct sampler *sampler) {
    struct ptrace_sampler *tracing = (struct ptrace_sampler *)sampler;
    uint64_t now = clock_now();
    if (now < tracing->next_tick)
        tracer_sleep(MIN(tracing->next_tick - now, SLEEP_MAX));
    handle_all(tracing);
    now = clock_now();
    if (now < tracing->next_tick)
        return;
    for (size_t i = 0; i < tracing->tracees.len && !feed_is_full(tracing->task.feed); i++) {
        if (!tracing->tracees.items[i].is_launcher)
            visit(tracing, &tracing->tracees.items[i]);
        handle_all(tracing);
    }
    // With many threads it falls behind, and then rests for as long as it worked.
    tracing->next_tick = MAX(tracing->next_tick + tracing->task.interval, 2 * clock_now() - now);
}

static void drop(struct sampler *sampler) {
    struct ptrace_sampler *tracing = (struct ptrace_sampler *)sampler;
    VECTOR_EACH (tracee, &tracing->tracees) {
        vector_free(&tracee->code);
    }
    vector_free(&tracing->tracees);
    id_map_free(&tracing->tracee_of_tid);
    memory_free(tracing);
}

static int watch(struct sampler *sampler, struct thread_ids thread) {
    struct ptrace_sampler *tracing = (struct ptrace_sampler *)sampler;
    int code = tracer_seize(thread.tid);
    if (code)
        return code;
    struct tracee *tracee = find_or_add(tracing, thread.tid);
    tracee->is_launcher = tracing->task.process->is_child;
    if (!tracee->is_launcher)
        tell_name(tracing, tracee, SEEN_NAME, clock_now());
    return 0;
}

struct sampler *ptrace_sampler_open(struct sampler_task task, int *code) {
    struct ptrace_sampler *tracing = NEW(struct ptrace_sampler);
    tracing->sampler = (struct sampler){.step = step, .drop = drop};
    tracing->task = task;
    *code =
        proc_is_mounted() ? sampler_watch_family(&tracing->sampler, task.process, watch) : ENOENT;
    if (!*code)
        return &tracing->sampler;
    drop(&tracing->sampler);
    return NULL;
}
