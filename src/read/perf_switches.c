#include "read/perf_switches.h"

#include "model/numbers.h"

// Of the time off the CPU, how much may be without a known end.
enum { UNTIMED_WARNING_PERCENT = 1, UNTIMED_USABLE_PERCENT = 10 };
enum { STACKLESS_WARNING_PERCENT = 20 };

const struct weight_offer switch_weights[SWITCH_WEIGHTS] = {{"wait", UNIT_NANOSECONDS},
                                                            {"wall", UNIT_NANOSECONDS}};

enum thread_state { THREAD_UNKNOWN, THREAD_RUNNING, THREAD_READY, THREAD_BLOCKED, THREAD_GONE };

struct switch_thread {
    thread_id thread;
    enum thread_state state;
    uint64_t since;
    bool has_records, is_exiting;
    bool awaits_record; // the tracepoint has told of its switch out, whose record comes just after
    stack_id next_stack, wait_stack, running_stack;
    uint64_t running, ready; // time that is in no weight yet
    uint64_t owed_since;
};

struct early_sample {
    uint64_t time;
    uint32_t tid, period;
    thread_id thread;
    stack_id stack;
};

enum switch_kind switch_kind_of_event(struct text name) {
    static const struct {
        const char *name;
        enum switch_kind kind;
    } events[] = {{"cpu-clock", SWITCH_CLOCK},
                  {"task-clock", SWITCH_CLOCK},
                  {"cycles", SWITCH_CYCLES},
                  {"cpu-cycles", SWITCH_CYCLES},
                  {"sched:sched_switch", SWITCH_STACK},
                  {"context-switches", SWITCH_STACK},
                  {"cs", SWITCH_STACK}};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        struct text rest = name;
        if (text_strip_prefix(&rest, events[i].name) &&
            (!rest.len || rest.data[0] == ':' || rest.data[0] == '/'))
            return events[i].kind;
    }
    return SWITCH_NONE;
}

// The drop-in scripts, which alone fall back, have their own meaning for "wall".
static bool wants(const struct builder *builder, const char *name) {
    return builder_wants_weight(builder, name) && !builder->options->weight_may_fall_back;
}

static bool keeps(const struct builder *builder, const char *name) {
    return wants(builder, name) || builder_keeps_other_weight(builder, name);
}

bool switches_are_asked_for(const struct builder *builder) {
    return wants(builder, "wait") || wants(builder, "wall");
}

bool switches_are_kept(const struct switches *switches) {
    return keeps(switches->builder, "wait") || keeps(switches->builder, "wall");
}

static bool is_running_sample(enum switch_kind kind) {
    return kind == SWITCH_CLOCK || kind == SWITCH_CYCLES;
}

bool switches_want_stack(const struct switches *switches, enum switch_kind kind) {
    return kind >= SWITCH_CLOCK && (keeps(switches->builder, "wall") ||
                                    (!is_running_sample(kind) && keeps(switches->builder, "wait")));
}

// Without records, only following the tracepoint shows whether there are weights to offer.
bool switches_want(const struct switches *switches, enum switch_kind kind) {
    if (kind >= SWITCH_TRACED_BLOCK && !switches->has_records)
        return true;
    return kind && !(kind == SWITCH_CYCLES && switches->has_clock) && switches_are_kept(switches);
}

static void add(struct switches *switches, const struct switch_weight *weight,
                struct sample sample) {
    if (!weight->is_kept || sample.weight == 0)
        return;
    sample.column = weight->column;
    sample.count = 1;
    sample.has_time = true;
    if (sample.stack || sample.state != CPU_WAITING)
        builder_add(switches->builder, &sample);
    else
        builder_add_waiting(switches->builder, sample);
}

static void add_wait(struct switches *switches, const struct switch_thread *thread, uint64_t end) {
    double length = (double)(end - thread->since);
    struct sample sample = {.thread = thread->thread,
                            .stack = thread->wait_stack,
                            .weight = length,
                            .time = (double)thread->since,
                            .duration = length,
                            .state = CPU_WAITING};
    switches->waited += length;
    switches->waited_nowhere += sample.stack ? 0 : length;
    add(switches, &switches->wait, sample);
    add(switches, &switches->wall, sample);
}

// `sample` has the stack and the time.
static void add_owed(struct switches *switches, struct switch_thread *thread,
                     struct sample sample) {
    sample.thread = thread->thread;
    sample.weight = (double)(thread->running + thread->ready);
    sample.cpu = (double)thread->running;
    sample.state = CPU_RUNNING;
    add(switches, &switches->wall, sample);
    thread->running = thread->ready = 0;
}

// What a thread ran after its last sample goes with that one, or to "[running]" if it had none.
static void add_rest(struct switches *switches, struct switch_thread *thread) {
    struct builder *builder = switches->builder;
    if (!switches->wall.is_kept || !(thread->running + thread->ready) || !thread->thread)
        return;
    if (!thread->running_stack && !switches->running_stack) {
        struct function function = {.name = builder_string(builder, text_of("[running]"))};
        struct frame frame = {.site.function = profile_add_function(builder->profile, function)};
        switches->running_stack = builder_stack(builder, 0, builder_frame(builder, frame));
    }
    add_owed(switches, thread,
             (struct sample){.stack = thread->running_stack ? thread->running_stack
                                                            : switches->running_stack,
                             .time = (double)thread->owed_since,
                             .duration = (double)(thread->since - thread->owed_since)});
}

static bool is_out(const struct switch_thread *thread) {
    return thread->state == THREAD_READY || thread->state == THREAD_BLOCKED;
}

static void enter(struct switches *switches, struct switch_thread *thread, enum thread_state state,
                  uint64_t now) {
    now = MAX(now, thread->since);
    if (thread->state == THREAD_RUNNING)
        thread->running += now - thread->since;
    else if (thread->state == THREAD_READY)
        thread->ready += now - thread->since;
    else if (thread->state == THREAD_BLOCKED)
        add_wait(switches, thread, now);
    thread->owed_since = thread->owed_since ? thread->owed_since : now;
    thread->state = state;
    thread->since = now;
    thread->awaits_record = false;
}

static void switch_in(struct switches *switches, struct switch_thread *thread, uint64_t now) {
    switches->timed += is_out(thread) && now > thread->since ? (double)(now - thread->since) : 0;
    enter(switches, thread, THREAD_RUNNING, now);
    thread->next_stack = 0;
}

static void switch_out(struct switches *switches, struct switch_thread *thread,
                       enum thread_state state, uint64_t now) {
    if (is_out(thread)) { // it has run again, and nothing tells since when
        switches->untimed += now > thread->since ? (double)(now - thread->since) : 0;
        thread->state = THREAD_UNKNOWN;
    }
    enter(switches, thread, state == THREAD_BLOCKED && thread->is_exiting ? THREAD_GONE : state,
          now);
    thread->wait_stack = thread->next_stack;
    thread->next_stack = 0;
}

// Before Linux 4.17 only the tracepoint tells a preemption from a block.
static void note_record_out(struct switches *switches, struct switch_thread *thread,
                            struct switch_news news) {
    enum thread_state state = news.kind == SWITCH_PREEMPT ? THREAD_READY : THREAD_BLOCKED;
    if (thread->awaits_record) {
        state = thread->state == THREAD_BLOCKED ? state : thread->state;
        thread->state = THREAD_RUNNING;
        thread->next_stack = thread->wait_stack;
    }
    switch_out(switches, thread, state, news.time);
}

// Valid until another is added.
static struct switch_thread *thread_of(struct switches *switches, uint32_t tid) {
    uint32_t *number = id_map_at(&switches->thread_of_tid, tid);
    if (!*number) {
        VECTOR_PUSH(&switches->threads, (struct switch_thread){0});
        *number = (uint32_t)switches->threads.len;
    }
    return &switches->threads.items[*number - 1];
}

static void note_running(struct switches *switches, struct switch_thread *thread,
                         struct switch_news news) {
    thread->running += thread->state == THREAD_UNKNOWN ? news.period : 0;
    // An interrupt can come between a switch and its record.
    if (thread->state <= THREAD_RUNNING)
        enter(switches, thread, THREAD_RUNNING, news.time);
    add_owed(switches, thread, (struct sample){.stack = news.stack, .time = (double)news.time});
    thread->running_stack = news.stack;
    thread->owed_since = thread->since;
}

static void note_traced(struct switches *switches, struct switch_thread *thread,
                        struct switch_news news) {
    thread->next_stack = news.stack;
    switch_out(switches, thread,
               news.kind == SWITCH_TRACED_BLOCK     ? THREAD_BLOCKED
               : news.kind == SWITCH_TRACED_PREEMPT ? THREAD_READY
                                                    : THREAD_GONE,
               news.time);
    thread->awaits_record = true;
}

static void follow(struct switches *switches, struct switch_news news) {
    struct switch_thread *thread = thread_of(switches, news.tid);
    if (news.kind == SWITCH_FORK) { // its id may have been used before
        add_rest(switches, thread);
        *thread = (struct switch_thread){0};
    }
    thread->thread = news.thread ? news.thread : thread->thread;
    thread->has_records |= news.kind <= SWITCH_PREEMPT;
    if (news.kind == SWITCH_IN) {
        switch_in(switches, thread, news.time);
    } else if (news.kind == SWITCH_OUT || news.kind == SWITCH_PREEMPT) {
        note_record_out(switches, thread, news);
    } else if (news.kind == SWITCH_EXIT) {
        thread->is_exiting = true;
        if (thread->state == THREAD_RUNNING)
            enter(switches, thread, THREAD_RUNNING, news.time);
    } else if (is_running_sample(news.kind)) {
        note_running(switches, thread, news);
    } else if (news.kind == SWITCH_FORK || news.time < thread->since) {
        // A sample whose call chain was deferred comes when its wait is over.
    } else if (news.kind == SWITCH_STACK) {
        thread->next_stack = news.stack;
    } else {
        note_traced(switches, thread, news);
    }
}

static void keep(struct switches *switches, struct switch_weight *weight, const char *name) {
    weight->is_kept = keeps(switches->builder, name);
    weight->column =
        wants(switches->builder, name) ? 0 : builder_other_weight(switches->builder, name);
}

static void begin(struct switches *switches) {
    switches->has_begun = true;
    keep(switches, &switches->wait, "wait");
    keep(switches, &switches->wall, "wall");
    VECTOR_EACH (sample, &switches->early) {
        follow(switches, (struct switch_news){.kind = SWITCH_CLOCK,
                                              .tid = sample->tid,
                                              .thread = sample->thread,
                                              .stack = sample->stack,
                                              .time = sample->time,
                                              .period = sample->period});
    }
    vector_free(&switches->early);
}

// 0 is each CPU's idle task, and -1 a thread that has been reaped.
static bool is_thread(uint32_t tid) {
    return tid && tid != UINT32_MAX;
}

void switches_note(struct switches *switches, struct switch_news news, struct chain_facts facts) {
    switches->has_records |= news.kind <= SWITCH_PREEMPT;
    switches->has_clock |= news.kind == SWITCH_CLOCK;
    if (news.kind != SWITCH_FORK) {
        switches->start = switches->start ? MIN(switches->start, news.time) : news.time;
        switches->end = MAX(switches->end, news.time);
    }
    if (news.stack)
        chain_faults_add(&switches->wall.faults, facts);
    if (news.stack && !is_running_sample(news.kind))
        chain_faults_add(&switches->wait.faults, facts);
    if (!switches->has_begun && (news.kind <= SWITCH_PREEMPT || news.kind >= SWITCH_STACK))
        begin(switches);
    if (is_thread(news.tid) && !switches->has_begun && is_running_sample(news.kind))
        VECTOR_PUSH(&switches->early, (struct early_sample){news.time, news.tid,
                                                            (uint32_t)MIN(news.period, UINT32_MAX),
                                                            news.thread, news.stack});
    else if (is_thread(news.tid))
        follow(switches, news);
    if (news.kind < SWITCH_TRACED_BLOCK || !is_thread(news.next_tid))
        return;
    struct switch_thread *next = thread_of(switches, news.next_tid);
    if (!next->has_records)
        switch_in(switches, next, news.time);
}

// A recording of some processes has the tracepoint only when one of them leaves the CPU, and so
// misses most switches in.
bool switches_are_usable(const struct switches *switches) {
    double all = switches->timed + switches->untimed;
    return !switches->builder->options->weight_may_fall_back &&
           (switches->has_records ||
            (all > 0 && 100 * switches->untimed <= UNTIMED_USABLE_PERCENT * all));
}

static void describe(struct switches *switches, const struct switch_weight *weight,
                     bool left_unfinished) {
    struct builder *builder = switches->builder;
    if (!weight->is_kept)
        return;
    if (switches->end) { // both weights span all the news, in a file without samples too
        builder_note_time(builder, weight->column, (double)switches->start);
        builder_note_time(builder, weight->column, (double)switches->end);
    }
    chain_faults_warn(&weight->faults, builder, weight->column, 0);
    if (100 * switches->waited_nowhere > STACKLESS_WARNING_PERCENT * switches->waited)
        builder_warn_of(builder, weight->column, "no-wait-stacks",
                        "%.1f%% of the waiting has no stack, and is in " WAITING_NAME
                        "; use 'profq record', or as root add '-e sched:sched_switch -g' to "
                        "perf record",
                        100 * switches->waited_nowhere / switches->waited);
    if (100 * switches->untimed > UNTIMED_WARNING_PERCENT * switches->timed)
        builder_warn_of(builder, weight->column, "untimed-waits",
                        "up to %s off the CPU was left out, since the switches that ended it are "
                        "missing; record with --switch-events, and a larger -m if any were lost",
                        number_weight(switches->untimed, UNIT_NANOSECONDS).text);
    if (left_unfinished)
        builder_warn_of(builder, weight->column, "untimed-waits",
                        "waits that had not ended were left out, since they look like exits; add "
                        "--show-task-events to perf script");
}

void switches_finish(struct switches *switches, uint64_t end) {
    if (!switches_are_usable(switches))
        return;
    if (!switches->has_begun)
        begin(switches);
    switches->end = switches->end ? MAX(switches->end, end) : 0;
    bool left_unfinished = false;
    VECTOR_EACH (thread, &switches->threads) {
        left_unfinished |= thread->state == THREAD_BLOCKED && switches->hides_exits;
        if (thread->state == THREAD_BLOCKED && !switches->hides_exits)
            add_wait(switches, thread, switches->end);
        add_rest(switches, thread);
    }
    describe(switches, &switches->wait, left_unfinished);
    describe(switches, &switches->wall, left_unfinished);
    if (switches->wall.is_kept)
        builder_weight(switches->builder, switches->wall.column)->has_cpu = true;
    for (size_t i = 0; i < SWITCH_WEIGHTS; i++)
        builder_note_data(switches->builder, switch_weights[i].name);
}

void switches_free(struct switches *switches) {
    vector_free(&switches->threads);
    id_map_free(&switches->thread_of_tid);
    vector_free(&switches->early);
}
