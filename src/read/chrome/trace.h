// A file of trace events as it was parsed. Events come in any order, so all that matter are kept
// until the end. There are three kinds of data, which may cover the same time: spans, V8's CPU
// profiles, and samples over a table of stack frames.
#pragma once

#include "read/call_events.h"
#include "read/chrome/cpu_profile.h"

// An X event.
struct trace_span {
    double start, end;
    frame_id frame;
    uint32_t call; // numbered when it is replayed
};

// Times are nanoseconds since the trace's origin.
struct trace_thread {
    string_id pid, tid, name;
    call_event_vector edges; // B and E events, with their names as keys
    VECTOR(struct trace_span) spans;
};

enum piece_kind { PIECE_START, PIECE_CHUNK, PIECE_WHOLE };

// A Profile, ProfileChunk or CpuProfile event.
struct profile_piece {
    enum piece_kind kind;
    string_id pid, id;
    uint32_t thread;
    double time;       // microseconds, like the rest
    double start, end; // as given beside `cpuProfile`, or NAN
    struct cpu_profile profile;
};

// An item of the top-level `samples`.
struct trace_sample {
    double time; // nanoseconds since the origin, or NAN
    double weight;
    uint32_t thread;
    string_id stack_frame;
};

struct trace {
    struct input *in;
    struct builder *builder;
    VECTOR(struct trace_thread) threads;
    struct id_map thread_numbers; // by pid and tid: an index plus 1
    struct id_map process_names;  // by pid
    double origin; // the first whole microsecond seen, since doubles lose big nanoseconds
    bool has_spans, cut;
    uint64_t unusable_spans;

    VECTOR(struct profile_piece) pieces;
    struct node_tree stack_frames;
    VECTOR(struct trace_sample) samples;
};

// Reads one item of the array of events.
void trace_parse_event(struct trace *trace, struct node_parser *parser);
// The values of `stackFrames` and `samples`.
void trace_parse_stack_frames(struct trace *trace, struct json *json);
void trace_parse_samples(struct trace *trace, struct json *json);

// The thread's index, which is added if it is new.
uint32_t trace_thread_index(struct trace *trace, string_id pid, string_id tid);
// Only once the trace is parsed, since names may come last.
thread_id trace_thread_add(const struct trace *trace, uint32_t index);
// Whole nanoseconds since the origin, of the time that is `later` microseconds after `timestamp`.
double trace_time(struct trace *trace, double timestamp, double later);

// Leaves one PIECE_WHOLE for each profile that has samples.
void trace_join_profiles(struct trace *trace);

bool trace_add_spans(struct trace *trace, weight_id column);
bool trace_add_profiles(struct trace *trace, struct tick_weights weights);
bool trace_add_samples(struct trace *trace, struct tick_weights weights);
