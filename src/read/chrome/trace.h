// A file of trace events as it was parsed. Events come in any order, so all that matter are kept
// until the end. There are three kinds of data, which may cover the same time: spans, V8's CPU
// profiles, and samples over a table of stack frames.
#pragma once

#include "base/time_units.h"
#include "read/call_events.h"
#include "read/chrome/cpu_profile.h"

enum { EVENT_TEXT_COUNT = 7 };

// One item of the array of events.
struct trace_event {
    struct instant time;
    double duration, thread_duration;
    union {
        struct {
            string_id name, category, pid, tid, id;
            string_id named, file; // these and the next two lines are from `args`
        };
        string_id texts[EVENT_TEXT_COUNT];
    };
    uint32_t line;
    bool has_average, has_function_line;
    bool has_tags;   // they are in the trace's `arguments`
    bool lists_tags; // else its arguments were read only in case it is a counter
    char phase, scope;
};

#define EMPTY_TRACE_EVENT                                                                          \
    { .time = {.rest = NAN}, .duration = NAN, .thread_duration = NAN }

// An X event, or a b with its e.
struct trace_span {
    double start, end;
    frame_id frame;
    union {
        tag_set_id tags;
        uint32_t call; // once it is numbered to be replayed
    };
};

typedef VECTOR(struct trace_span) trace_span_vector;

// Times are nanoseconds since the thread's origin: processes may have clocks that are far apart.
struct trace_thread {
    string_id pid, tid, name;
    struct instant origin;
    call_event_vector edges;     // B and E events, with their names as keys
    call_event_vector edge_tags; // if tags are kept: each edge again, with its tags as the key
    trace_span_vector spans;
    trace_span_vector async_spans; // which count only if they prove to nest
    double profiled_until;         // see cpu_weighing's `covered`
};

// A b or e event.
struct async_edge {
    struct instant time;
    uint64_t key; // that the two of a pair share
    uint32_t thread;
    frame_id frame; // 0 for an e
    tag_set_id tags;
    bool is_llvm;
};

// An event as markers and counters see it. These are kept beside the spans, which reading uses up.
struct trace_mark {
    struct instant time;
    union {
        double amount; // an X's microseconds, or a counter's value
        uint64_t key;  // that the two of an async pair share
    };
    string_id name;
    uint32_t thread;
    char phase, scope;
};

// The `args` of the event being read, as tags.
struct trace_arguments {
    struct buffer text;           // keys and values, one after another
    VECTOR(struct tag_text) tags; // with only their lengths, until the event has been read
    size_t events_read;
};

enum piece_kind { PIECE_START, PIECE_CHUNK, PIECE_WHOLE };

// A Profile, ProfileChunk or CpuProfile event.
struct profile_piece {
    enum piece_kind kind;
    string_id pid, id;
    uint32_t thread;
    struct instant time;
    struct instant start, end; // as given beside `cpuProfile`
    struct cpu_profile profile;
};

// An item of the top-level `samples`.
struct trace_sample {
    double time; // nanoseconds since the origin, or NAN
    double weight;
    uint32_t thread;
    string_id stack_frame;
};

static inline struct profile_piece trace_empty_piece(void) {
    return (struct profile_piece){
        .start = NO_INSTANT, .end = NO_INSTANT, .profile = cpu_profile_empty()};
}

struct trace {
    struct input *in;
    struct builder *builder;
    VECTOR(struct trace_thread) threads;
    struct id_map thread_numbers; // by pid and tid: an index plus 1
    struct id_map process_names;  // by pid
    struct instant origin;

    struct trace_arguments arguments;
    struct profile_piece piece; // this and `deltas` are from the `args` of the event being read
    double_vector deltas;
    struct id_map frames;                  // by name and category
    VECTOR(struct async_edge) async_edges; // those that are not yet paired
    struct id_map async_frames;            // of spans that are known not to stay on one thread
    bool has_spans;
    bool spans_are_sampled; // a sampler made them
    bool spans_may_overlap; // by their producer's design
    uint64_t unusable_spans, async_left_out, async_unopened;

    VECTOR(struct trace_mark) marks;
    VECTOR(struct profile_piece) pieces;
    struct node_tree stack_frames;
    VECTOR(struct trace_sample) samples;
};

// Reads the array of events, which is `bare` if it is the whole file. Returns whether any was
// whole.
bool trace_parse_events(struct trace *trace, struct node_parser *parser, bool bare);
// Reads one of its items.
void trace_parse_event(struct trace *trace, struct node_parser *parser);
void trace_keep_event(struct trace *trace, const struct trace_event *event);
// The values of `stackFrames` and `samples`.
void trace_parse_stack_frames(struct trace *trace, struct json *json);
void trace_parse_samples(struct trace *trace, struct json *json);

// The thread's index, which is added if it is new.
uint32_t trace_thread_index(struct trace *trace, string_id pid, string_id tid);
// Only once the trace is parsed, since names may come last.
thread_id trace_thread_add(const struct trace *trace, uint32_t index);
// The first known time that these are given sets the origin.
struct instant trace_origin(struct trace *trace, struct instant time);
double trace_thread_time(struct trace_thread *thread, struct instant time);

static inline double trace_nanoseconds(struct instant time, struct instant origin) {
    return round(instant_since(time, origin) * NANOSECONDS_PER_MICROSECOND);
}

// Whether an event that has `args` would be kept differently without them. Not with KEEP_TAGS.
bool trace_arguments_matter(const struct trace *trace, char phase);
// Whether to collect this event's `args`. Forgets those of the last.
bool trace_arguments_begin(struct trace *trace);
// Adds the key of a tag, which `prefix` and a dot precede unless it is empty. One of the next
// three must follow.
void trace_arguments_add_key(struct trace *trace, struct text prefix, struct text key);
void trace_arguments_add_value(struct trace *trace, struct text value);
// Withdraws the key, and appends it to `out`.
void trace_arguments_take_key(struct trace *trace, struct buffer *out);
// Reads any JSON value. One that is not a string, a number or a boolean makes no tag.
void trace_arguments_read_value(struct trace *trace, struct json *json);
tag_set_id trace_arguments_tags(struct trace *trace);

void trace_async_add(struct trace *trace, struct async_edge edge);
// Once the trace is parsed.
void trace_async_pair(struct trace *trace);
// Moves those of the thread's async spans that nest to its `spans`, and returns how many do not.
// Its edges must be paired.
uint64_t trace_async_admit(const struct trace *trace, struct trace_thread *thread,
                           const double_vector *ends);

// A C event's values are in the trace's `arguments`, and its `id` is part of their names.
void trace_keep_mark(struct trace *trace, struct trace_mark mark, string_id id);
// Once the weights have been added.
void trace_add_markers(struct trace *trace);

// Leaves one PIECE_WHOLE for each profile that has samples.
void trace_join_profiles(struct trace *trace);

// Both are stable. Spans go by start, and outer before inner.
void trace_sort_spans(trace_span_vector *spans);
void trace_sort_edges(call_event_vector *edges);

bool trace_add_spans(struct trace *trace, weight_id column);
bool trace_add_profiles(struct trace *trace, struct tick_weights weights);
bool trace_add_samples(struct trace *trace, struct tick_weights weights);
