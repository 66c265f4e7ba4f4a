// Decides which event's samples make up each weight, and hands them to the builder. Only the
// events of one family are added together.
#pragma once

#include "read/perf_data/found_stack.h"
#include "read/perf_data/recording.h"
#include "read/stack_queue.h"

struct event_weight {
    weight_id column;
    bool by_count; // each sample weighs 1, not its period
    bool by_name, clocks_only;
    bool one_core;              // it counts just its event, and not that event's family
    size_t best;                // the event to be counted if it has samples
    size_t chosen;              // so far; SIZE_MAX if none
    VECTOR(struct sample) held; // of an event that a better one may yet displace
    bool is_due;                // it counts the sample in hand, with this period
    uint64_t period;
    struct chain_faults faults;
};

// Start as {.recording = ..., .switches.builder = ..., .queue.known = ...}.
struct weights {
    struct recording *recording;
    struct switches switches;
    bool has_switches; // some event can tell of them; known once they have begun

    // The rest is private.
    VECTOR(struct event_weight) kept; // the default comes first
    struct stack_queue queue;
    u64_vector samples_of_thread; // of the default
};

// Once all events are known. Fails at once if --weight names nothing that the recording has.
bool weights_begin(struct weights *weights);
// Notes that the sample in hand counts for the event, and tells whether to go on to weights_add.
// A sample that reads several counters is admitted for each, and then added once.
bool weights_admit(struct weights *weights, struct event *event, uint64_t period);
// Whether no sample has been added since the default weight's event last changed.
static inline bool weights_are_empty(const struct weights *weights) {
    return !weights->samples_of_thread.len;
}
// `sample` needs only its thread and time.
void weights_add(struct weights *weights, const struct sample *sample,
                 const struct found_stack *found);
// For `wait` and `wall`. `found` is NULL for news without a stack.
void weights_note_switch(struct weights *weights, struct switch_news news,
                         const struct found_stack *found);
// Offers the weights, describes the source, and warns of what was left out. The recording went on
// until the time `end`.
bool weights_finish(struct weights *weights, uint64_t end);
void weights_free(struct weights *weights);
