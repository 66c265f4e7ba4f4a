// The parts of a processed Firefox profile that profq uses, as they stand in the file. Tables moved
// and columns came and went between versions, so the code goes by what is present, not by number.
#pragma once

#include "base/workers.h"
#include "read/firefox/extension.h"
#include "read/firefox/markers.h"
#include "read/firefox/slabs.h"
#include "read/mozilla.h"

enum table_name {
    TABLE_STACKS,
    TABLE_FRAMES,
    TABLE_FUNCTIONS,
    TABLE_RESOURCES,
    TABLE_SYMBOLS,
    TABLE_SOURCES,
    TABLE_SAMPLES,
    TABLE_NATIVE_ALLOCATIONS,
    TABLE_JS_ALLOCATIONS,
    TABLE_COUNT,
};

// Each table has some of these.
enum column_name {
    COL_STACK,
    COL_TIME,
    COL_TIME_DELTAS,
    COL_WEIGHT,
    COL_CPU,
    COL_MEMORY_ADDRESS,
    COL_FRAME,
    COL_PREFIX,
    COL_PREFIX_OFFSET,
    COL_FUNC,
    COL_ADDRESS,
    COL_INLINE_DEPTH,
    COL_NATIVE_SYMBOL,
    COL_LINE,
    COL_CATEGORY,
    COL_LIB,
    COL_FLAGS,
    COL_NAME,
    COL_RESOURCE,
    COL_FILE_NAME,
    COL_SOURCE,
    COL_LINE_NUMBER,
    COL_COLUMN_NUMBER,
    COL_SOURCE_NAME,
    COL_COUNT,
};

// The keys in the file.
extern const char *const firefox_table_keys[TABLE_COUNT];
extern const char *const firefox_column_keys[COL_COUNT];

enum weight_type { WEIGHT_SAMPLES, WEIGHT_TRACING_MS, WEIGHT_BYTES };

struct firefox_table {
    struct number_column columns[COL_COUNT]; // a column that was not needed is present but empty
    size_t len;
    bool present;
    enum weight_type weight_type;
};

void firefox_table_free(struct firefox_table *table);

struct firefox_strings {
    struct buffer bytes;
    VECTOR(size_t) ends;
    bool present;
};

struct firefox_library {
    struct library library;
    enum address_kind addresses;
};

// What the top level, `shared` or one thread holds.
struct firefox_holder {
    struct firefox_table tables[TABLE_COUNT];
    struct firefox_strings strings;
    struct extension_columns extension; // of the samples
    struct firefox_markers markers;
    VECTOR(struct firefox_library) libraries;
    bool has_libraries;
    struct buffer name, process, pid, tid;
};

void firefox_holder_free(struct firefox_holder *holder);

struct firefox_meta {
    bool present;
    int64_t version;                                 // -1 if there is none
    double interval, profiling_start, profiling_end; // milliseconds; 0 if absent
    double cpu_unit;                                 // nanoseconds; 0 for cycles
    double cpu_max; // of a delta, in that unit, where the deltas are periods; else 0
    bool times_are_bytes;
    bool times_are_made_up; // by profq, for sums of samples
    bool from_samply;       // it has a key that the browser does not write, or samply's title
    bool from_perf;         // by 'samply import'
    bool from_other_tool;   // it names its importer, as profq's own files do
    bool from_mac_or_windows;
    u32_vector categories; // string ids
    string_id default_category;
    struct extension extension;
};

static inline bool firefox_has_times(const struct firefox_meta *meta) {
    return !meta->times_are_bytes && !meta->times_are_made_up;
}

// On Linux, samply samples a thread only while it runs.
static inline bool firefox_samples_sleepers(const struct firefox_meta *meta) {
    return !meta->from_samply || meta->from_other_tool || meta->from_mac_or_windows;
}

struct firefox_parser {
    struct json *json; // changes while a slab is open
    struct slabs *slabs;
    struct builder *builder;   // without a profile, libraries cannot be parsed
    struct task *builder_user; // may be running while a thread is parsed
    bool need_first_times;     // of the samples, even without `need_times`
    bool need_times, need_native_allocations, need_js_allocations;
};

void firefox_parse_meta(struct firefox_parser *parser, struct firefox_meta *meta);
void firefox_parse_libraries(struct firefox_parser *parser, struct firefox_holder *holder);
// Reads a thread, or `shared`.
void firefox_parse_holder(struct firefox_parser *parser, struct firefox_holder *holder);
// The same, and fails without a table of samples.
void firefox_parse_thread(struct firefox_parser *parser, struct firefox_holder *thread);

// Declares a scope in which `parser->json` stands at the value itself, even if it is in a slab.
#define FOLLOW_SLAB(scope, parser)                                                                 \
    SCOPED(slab_scope_close) struct slab_scope scope = {0};                                        \
    slab_scope_open(&(scope), (parser)->slabs, &(parser)->json)
