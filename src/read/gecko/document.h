// A raw Gecko profile as it was parsed. A table's `schema` may follow its `data`, and `libs` and
// `meta` may follow the threads, so nothing is interpreted until the end.
#pragma once

#include "read/mozilla.h"

// The columns of all tables that matter here.
enum gecko_column {
    COLUMN_STACK,
    COLUMN_TIME,
    COLUMN_CPU,
    COLUMN_PREFIX,
    COLUMN_FRAME,
    COLUMN_LOCATION,
    COLUMN_LINE,
    COLUMN_CATEGORY,
    COLUMN_COUNT,
};

struct gecko_table {
    uint64_t offset;                  // in the file, for errors
    uint32_t positions[COLUMN_COUNT]; // in a row, from 1; 0 for a column that is absent
    double_vector cells;              // NAN for null, and HUGE_VAL for anything else but a number
    u64_vector row_ends;
};

struct gecko_thread {
    struct thread identity;
    string_id process_type;
    struct gecko_table samples, stacks, frames;
    VECTOR(struct text) strings; // most are of markers, so they stay out of the profile
};

struct gecko_mapping {
    uint64_t start, end, offset;
    struct library library;
    library_id added; // once a frame has needed it
};

struct gecko_meta {
    bool present;
    bool is_traced; // a row is an entry to or exit from a JavaScript function, not a sample
    string_id version, product;
    double start_time, interval; // milliseconds; NAN if absent
    double cpu_unit;             // nanoseconds; 0 if unknown, or if CPU use is counted in cycles
    u32_vector categories;
    string_id default_category;
};

struct gecko_process {
    struct gecko_meta meta;
    VECTOR(struct gecko_mapping) mappings;
    VECTOR(struct gecko_thread) threads;
};

struct gecko_document {
    VECTOR(struct gecko_process) processes; // each before those nested in it
    struct arena strings;
};

// The document must be freed even if this fails.
bool gecko_parse(struct gecko_document *document, struct input *in, struct builder *builder);
void gecko_thread_free(struct gecko_thread *thread);
void gecko_document_free(struct gecko_document *document);

// For parse.c: an item of `threads`, and the values of `meta` and `libs`.
struct gecko_thread gecko_parse_thread(struct json *json, struct builder *builder,
                                       struct arena *strings);
void gecko_parse_meta(struct json *json, struct builder *builder, struct gecko_meta *meta);
void gecko_parse_mappings(struct json *json, struct builder *builder,
                          struct gecko_process *process);

// NAN if the column is absent, or if the row stops before it.
double gecko_cell(const struct gecko_table *table, size_t row, enum gecko_column column);
