// The weights `wait` and `wall` of both of perf's formats. It follows each thread between running,
// ready and blocked, and must be told what happened in the order of time.
#pragma once

#include "read/perf_chain_faults.h"

enum switch_kind {
    SWITCH_NONE,
    // Records.
    SWITCH_IN,
    SWITCH_OUT,
    SWITCH_PREEMPT,
    SWITCH_FORK, // of the new thread
    SWITCH_EXIT,
    // Samples, which have a stack.
    SWITCH_CLOCK,  // of a running thread
    SWITCH_CYCLES, // the same, until a clock turns up
    SWITCH_STACK,  // just before a switch out, of which it tells nothing else
    // The tracepoint sched_switch, by what becomes of the thread.
    SWITCH_TRACED_BLOCK,
    SWITCH_TRACED_PREEMPT,
    SWITCH_TRACED_DEATH,
};

// What the samples of an event are good for: SWITCH_NONE, or from SWITCH_CLOCK to SWITCH_STACK.
enum switch_kind switch_kind_of_event(struct text name);

struct switch_news {
    enum switch_kind kind;
    uint32_t tid;
    uint32_t next_tid; // only from the tracepoint
    thread_id thread;  // needed for a switch out and for a sample
    stack_id stack;
    uint64_t time;
    uint64_t period; // only of a clock
};

struct switch_weight {
    bool is_kept;
    weight_id column;
    struct chain_faults faults;
};

// Start as {.builder = ...}.
struct switches {
    struct builder *builder;
    bool has_records; // a reader that knows early may set it
    bool hides_exits; // set it where a thread's end looks like any other switch out

    // The rest is private.
    struct switch_weight wait, wall;
    bool has_begun, has_clock;
    VECTOR(struct switch_thread) threads;
    struct id_map thread_of_tid;       // counted from 1
    VECTOR(struct early_sample) early; // until a switch shows that they are needed
    uint64_t start, end;
    double timed, untimed; // nanoseconds off the CPU whose end was seen, and was not
    double waited, waited_nowhere;
    stack_id running_stack;
};

// Whether one of the two weights is to be the default.
bool switches_are_asked_for(const struct builder *builder);

// Whether this load keeps either.
bool switches_are_kept(const struct switches *switches);

// Whether this load has a use for such news, and for its stack. Both weights need all news, so that
// their times do not depend on which is kept.
bool switches_want(const struct switches *switches, enum switch_kind kind);
bool switches_want_stack(const struct switches *switches, enum switch_kind kind);

// `facts` are those of its stack. It may add to the profile's stacks.
void switches_note(struct switches *switches, struct switch_news news, struct chain_facts facts);

// Whether the file can give the weights. Ask once all news is in.
bool switches_are_usable(const struct switches *switches);

enum { SWITCH_WEIGHTS = 2 };
extern const struct weight_offer switch_weights[SWITCH_WEIGHTS];

// After the weights were offered. Waits that are still going on end at the last news, or at `end`.
void switches_finish(struct switches *switches, uint64_t end);
void switches_free(struct switches *switches);
