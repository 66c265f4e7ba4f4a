// A raw Gecko profile as it was parsed. A table's `schema` may follow its `data`, and `libs` and
// `meta` may follow the threads, so nothing is interpreted until the end.
#pragma once

#include "read/mozilla.h"
#include "read/mozilla_markers.h"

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
    COLUMN_NAME,
    COLUMN_START,
    COLUMN_END,
    COLUMN_PHASE,
    COLUMN_CHANGE,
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
    struct gecko_table samples, stacks, frames, markers;
    struct marker_payloads payloads;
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
    double start_time, interval;           // milliseconds; NAN if absent
    double profiling_start, profiling_end; // milliseconds; 0 if absent
    double cpu_unit; // nanoseconds; 0 if unknown, or if CPU use is counted in cycles
    u32_vector categories;
    string_id default_category;
};

struct gecko_counter {
    string_id name, category;
    struct gecko_table samples;
};

struct gecko_process {
    struct gecko_meta meta;
    VECTOR(struct gecko_mapping) mappings;
    VECTOR(struct gecko_thread) threads;
    VECTOR(struct gecko_counter) counters;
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

void gecko_parse_counters(struct json *json, struct builder *builder,
                          struct gecko_process *process);
// `payloads` gets the cells that are objects, and may be NULL.
void gecko_parse_table(struct json *json, struct gecko_table *table,
                       struct marker_payloads *payloads);
void gecko_table_free(struct gecko_table *table);

// All but `thread`, `interval` and `shift`.
struct marker_rows gecko_marker_rows(const struct builder *builder,
                                     const struct gecko_thread *thread);
// `shift` is the nanoseconds from the process's clock to the file's.
void gecko_add_counters(struct builder *builder, const struct gecko_process *process, double shift);

// NAN if the column is absent, or if the row stops before it.
double gecko_cell(const struct gecko_table *table, size_t row, enum gecko_column column);
