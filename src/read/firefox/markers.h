// A thread's `markers`, and the top level's `counters`. Parsing them does not touch the builder.
#pragma once

#include "read/firefox/column.h"
#include "read/mozilla_markers.h"

struct firefox_parser;
struct firefox_holder;
struct stack_context;

struct firefox_markers {
    struct number_column name, time, start, end, phase;
    struct marker_payloads payloads;
};

void firefox_parse_markers(struct firefox_parser *parser, struct firefox_markers *markers);
void firefox_markers_free(struct firefox_markers *markers);
void firefox_add_markers(const struct stack_context *context, const struct firefox_holder *thread,
                         struct mozilla_markers *file);

struct firefox_counter {
    struct buffer name, category, pid;
    struct number_column time, time_deltas, count;
};

typedef VECTOR(struct firefox_counter) firefox_counter_vector;

void firefox_parse_counters(struct firefox_parser *parser, firefox_counter_vector *counters);
void firefox_add_counters(struct builder *builder, const firefox_counter_vector *counters);
void firefox_counters_free(firefox_counter_vector *counters);
