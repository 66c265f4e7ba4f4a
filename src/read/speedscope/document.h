// A speedscope file as it was parsed. Frames, units and the exporter may all come last, so nothing
// is weighed until the end, and samples wait as runs over a tree of the file's frame indexes.
#pragma once

#include "read/call_events.h"
#include "read/json_values.h"

struct speedscope_frame {
    string_id name, file;
    uint32_t line, column;
};

typedef VECTOR(struct speedscope_frame) speedscope_frame_vector;

struct stack_run {
    stack_id stack; // in the thread's own tree
    uint32_t count;
};

struct weight_run {
    double weight;
    uint64_t count;
};

// One item of `profiles`. Its frame indexes are the file's plus 1.
struct speedscope_thread {
    uint64_t offset; // in the file
    string_id type, name, unit;
    struct instant end;
    speedscope_frame_vector frames; // its own, which replace the shared ones

    bool has_samples, has_events;
    struct stack_tree tree;
    VECTOR(struct stack_run) stacks;
    VECTOR(struct weight_run) weights;
    uint64_t sample_count, weight_count;
    uint64_t unknown_weights; // those that are NaN, and were taken for 0
    struct instant origin;    // of the events' times
    call_event_vector events;
};

struct speedscope_document {
    speedscope_frame_vector frames;
    VECTOR(struct speedscope_thread) threads;
    string_id exporter, name;
};

// The document must be freed even if this fails.
bool speedscope_parse(struct speedscope_document *document, struct input *in,
                      struct builder *builder);
void speedscope_thread_free(struct speedscope_thread *thread);
void speedscope_document_free(struct speedscope_document *document);

// For parse.c: a frame index plus 1, and the value of `samples`.
uint32_t speedscope_parse_index(struct json *json);
void speedscope_parse_samples(struct json *json, struct speedscope_thread *thread);
