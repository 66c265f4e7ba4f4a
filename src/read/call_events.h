// Evented input: one thread's opens and closes, turned into samples. The gap between two events
// belongs to the stack that is open during it, and each open counts as one call.
//
// Events are first paired, which numbers the calls, and then replayed.
#pragma once

#include "read/builder.h"

struct call_event {
    double time;
    frame_id frame; // that is opened; 0 for a close
    // Before pairing, a key that an open shares with its close; a close without one ends the
    // innermost call. After it, the call's number from 1, or 0 for a close that ends nothing.
    uint32_t call;
};

typedef VECTOR(struct call_event) call_event_vector;

// What had to be mended, in all threads of a file.
struct call_faults {
    uint64_t misnested, unopened, unclosed, backwards;
    uint64_t restacked; // work spent on misnested calls, beyond what each thread is allowed
};

// Raises each time to the highest so far. Fills the empty `ends` with the time at which each call
// ends, by its number: HUGE_VAL if it never does. See below for `ties_ordered`.
void call_events_pair(call_event_vector *events, bool ties_ordered, double_vector *ends,
                      struct call_faults *faults);

struct call_replay {
    weight_id column;
    thread_id thread;
    const call_event_vector *events; // paired, and in time order
    const double_vector *ends;
    double end;                  // of calls that are left open, unless an event is later
    double offset;               // of the events' times from the file's clock
    bool sampled;                // a sampler made the events, so gaps are counted in place of calls
    bool timed;                  // times are nanoseconds, and not some other amount
    bool ties_ordered;           // the format promises the order of events that share a time
    const struct id_map *merged; // frames whose weight is their caller's; may be NULL
    const tag_set_id *tags;      // by call, or NULL; a call also has its caller's other keys
};

// Fails only if so many calls overlap that mending them would take unreasonably long.
bool call_events_replay(const struct call_replay *replay, struct builder *builder,
                        struct call_faults *faults);

void call_faults_warn(const struct call_faults *faults, struct builder *builder, weight_id column);
