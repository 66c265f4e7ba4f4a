// The events of a `perf script` file, which come to light while it is read. Each weight counts one,
// or one family.
#pragma once

#include "read/perf_switches.h"

struct script_event {
    string_id name; // 0 if none is printed
    // A CPU with several kinds of core has an event for each, and together they are a family.
    uint32_t family;       // the number of its first member
    string_id family_name; // its own name if that tells no kind of core
    bool has_period;
    enum cpu_state clock; // what its period is nanoseconds of; unknown if it is no time
    enum switch_kind switch_kind;
    uint64_t sample_count;
    bool counted; // by some weight
};

static inline bool script_event_has_cpu(const struct script_event *event) {
    return event->has_period && event->clock == CPU_RUNNING;
}

typedef VECTOR(struct sample) sample_vector;

struct script_weight {
    weight_id column;
    const char *name; // NULL is the file's own
    uint32_t event;   // the first that fits the name; 0 until one does
    bool by_period;
    bool fell_back;
    bool one_core; // it counts just its event, and not that event's family
    // "cycles" may mean "cycles:u", but only if no event turns up that has just that name.
    bool abbreviates;
    sample_vector held;
    struct chain_faults faults;
};

// All but the builder start out zero. Events are numbered from 1.
struct script_events {
    struct builder *builder;
    VECTOR(struct script_event) list;
    struct id_map number_of_name, family_of_name;
    VECTOR(struct script_weight) weights; // those that are kept; the default comes first
    sample_vector weighed;                // of one column, and not yet in the builder
};

// Returns the event's number.
uint32_t script_events_add(struct script_events *events, struct text name, bool has_period);

static inline bool script_weight_counts(const struct script_events *events,
                                        const struct script_weight *weight, uint32_t number) {
    return weight->event == (weight->one_core ? number : events->list.items[number - 1].family);
}

// Adds a sample of the event to each weight that counts it.
void script_events_weigh(struct script_events *events, uint32_t number, const struct sample *sample,
                         double period, struct chain_facts facts);

// Hands the builder those that it does not have yet.
void script_events_flush(struct script_events *events);

// Offers the weights, and warns of the events that each leaves out.
bool script_events_finish(struct script_events *events, bool has_switches);
void script_events_free(struct script_events *events);
