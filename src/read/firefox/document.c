#include "read/firefox/document.h"

const char *const firefox_table_keys[TABLE_COUNT] = {
    "stackTable", "frameTable", "funcTable",         "resourceTable", "nativeSymbols",
    "sources",    "samples",    "nativeAllocations", "jsAllocations",
};

const char *const firefox_column_keys[COL_COUNT] = {
    "stack",        "time",     "timeDeltas",   "weight",     "threadCPUDelta", "memoryAddress",
    "frame",        "prefix",   "prefixOffset", "func",       "address",        "inlineDepth",
    "nativeSymbol", "line",     "category",     "lib",        "flags",          "name",
    "resource",     "fileName", "source",       "lineNumber", "columnNumber",   "filename",
};

#define BIT(column) (1U << (column))
#define TIME_COLUMNS (BIT(COL_TIME) | BIT(COL_TIME_DELTAS))
#define SAMPLE_COLUMNS (BIT(COL_STACK) | TIME_COLUMNS | BIT(COL_WEIGHT))

// The first column of each table gives its length.
static const struct {
    enum column_name first;
    uint32_t used;
} layouts[TABLE_COUNT] = {
    {COL_FRAME, BIT(COL_FRAME) | BIT(COL_PREFIX) | BIT(COL_PREFIX_OFFSET)},
    {COL_FUNC, BIT(COL_FUNC) | BIT(COL_ADDRESS) | BIT(COL_INLINE_DEPTH) | BIT(COL_NATIVE_SYMBOL) |
                   BIT(COL_LINE) | BIT(COL_CATEGORY) | BIT(COL_LIB) | BIT(COL_FLAGS)},
    {COL_NAME, BIT(COL_NAME) | BIT(COL_RESOURCE) | BIT(COL_FILE_NAME) | BIT(COL_SOURCE) |
                   BIT(COL_LINE_NUMBER) | BIT(COL_COLUMN_NUMBER) | BIT(COL_FLAGS)},
    {COL_LIB, BIT(COL_LIB)},
    {COL_ADDRESS, BIT(COL_ADDRESS)},
    {COL_SOURCE_NAME, BIT(COL_SOURCE_NAME)},
    {COL_STACK, SAMPLE_COLUMNS | BIT(COL_CPU)},
    {COL_STACK, SAMPLE_COLUMNS | BIT(COL_MEMORY_ADDRESS)},
    {COL_STACK, SAMPLE_COLUMNS},
};

static size_t find_key(const char *const *keys, size_t count, struct text key) {
    size_t at = 0;
    while (at < count && !text_is(key, keys[at]))
        at++;
    return at;
}

static string_id parse_name(struct firefox_parser *parser) {
    return json_name(parser->json, parser->builder);
}

static void parse_text(struct firefox_parser *parser, struct buffer *text) {
    buffer_truncate(text, 0);
    buffer_add(text, json_scalar_text(parser->json));
}

enum extent { READ_NOTHING, READ_HEAD, READ_ALL };

static void parse_column(struct firefox_parser *parser, struct number_column *column,
                         enum table_name table, enum extent extent) {
    column_free(column);
    column->may_spill = table >= TABLE_SAMPLES;
    FOLLOW_SLAB(scope, parser);
    column->present = scope.numbers || !json_take_null(parser->json);
    column->offset = input_offset(parser->json->in);
    column->is_head = extent == READ_HEAD;
    if (scope.numbers && extent != READ_NOTHING)
        slab_to_column(scope.numbers, column);
    if (scope.numbers || !column->present)
        return;
    if (extent == READ_ALL)
        column_read_json(column, parser->json);
    else if (extent == READ_HEAD)
        column_read_json_head(column, parser->json);
    else
        json_skip(parser->json);
}

static enum weight_type parse_weight_type(struct json *json) {
    static const char *const names[] = {"samples", "tracing-ms", "bytes"};
    struct text name = json_scalar_text(json);
    size_t type = name.len ? find_key(names, COUNT_OF(names), name) : WEIGHT_SAMPLES;
    if (type == COUNT_OF(names))
        json_fail(json, "unknown weightType '%.*s'", TEXT_ARG(text_head(name, 40)));
    return type == COUNT_OF(names) ? WEIGHT_SAMPLES : (enum weight_type)type;
}

static bool is_table_needed(const struct firefox_parser *parser, enum table_name name) {
    return name == TABLE_NATIVE_ALLOCATIONS ? parser->need_native_allocations
           : name == TABLE_JS_ALLOCATIONS   ? parser->need_js_allocations
                                            : true;
}

static enum extent extent_of(const struct firefox_parser *parser, enum table_name table,
                             size_t column) {
    if (!is_table_needed(parser, table))
        return READ_NOTHING;
    if (parser->need_times || !(BIT(column) & TIME_COLUMNS))
        return READ_ALL;
    return parser->need_first_times && table == TABLE_SAMPLES ? READ_HEAD : READ_NOTHING;
}

// Old versions leave the last cells of the lesser tables out, which reads as null.
static void check_lengths(struct json *json, struct firefox_table *table, enum table_name name,
                          int64_t stated) {
    const char *key = firefox_table_keys[name];
    enum column_name first = layouts[name].first;
    table->len = table->columns[first].len;
    if (name >= TABLE_RESOURCES && name <= TABLE_SOURCES)
        table->len = MAX(table->len, (size_t)MAX(stated, 0));
    else if (stated >= 0 && (uint64_t)stated != table->len)
        json_fail(json, "%s.length is %" PRId64 ", but %s.%s has %zu entries", key, stated, key,
                  firefox_column_keys[first], table->len);
    for (size_t at = 0; (name == TABLE_STACKS || name >= TABLE_SAMPLES) && at < COL_COUNT; at++) {
        size_t len = table->columns[at].len;
        if (len && len != table->len && !table->columns[at].is_head)
            json_fail(json, "%s.%s has %zu entries, but %s.%s has %zu", key,
                      firefox_column_keys[at], len, key, firefox_column_keys[first], table->len);
    }
}

static void parse_table(struct firefox_parser *parser, struct firefox_holder *holder,
                        enum table_name name) {
    struct firefox_table *table = &holder->tables[name];
    FOLLOW_SLAB(scope, parser);
    struct json *json = parser->json;
    if (json_take_null(json))
        return;
    table->present = true;
    bool needed = is_table_needed(parser, name);
    int64_t stated = -1;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        size_t column = find_key(firefox_column_keys, COL_COUNT, key);
        if (text_is(key, "duration") && !table->columns[COL_WEIGHT].present)
            column = COL_WEIGHT; // its name before version 29
        if (layouts[name].used & BIT(column))
            parse_column(parser, &table->columns[column], name, extent_of(parser, name, column));
        else if (text_is(key, "length"))
            stated = json_integer(json);
        else if (text_is(key, "weightType") && name == TABLE_SAMPLES)
            table->weight_type = parse_weight_type(json);
        else if (text_is(key, EXTENSION_KEY) && name == TABLE_SAMPLES)
            extension_parse_columns(json, &holder->extension);
        else
            json_skip(json);
    }
    if (needed)
        check_lengths(json, table, name, stated);
    else
        table->present = stated != 0;
    if (name == TABLE_SAMPLES)
        extension_check_columns(json, &holder->extension, table->len);
}

static void parse_strings(struct firefox_parser *parser, struct firefox_strings *strings) {
    FOLLOW_SLAB(scope, parser);
    strings->present = true;
    strings->ends.len = 0;
    buffer_truncate(&strings->bytes, 0);
    for (json_enter_array(parser->json); json_next_item(parser->json);) {
        buffer_add(&strings->bytes, json_scalar_text(parser->json));
        VECTOR_PUSH(&strings->ends, strings->bytes.len);
    }
}

// samply makes a stand-in library of each perf map and jitdump.
static enum library_kind kind_of_library(const struct profile *profile,
                                         const struct library *library) {
    if (mozilla_is_kernel(profile, library))
        return LIBRARY_KERNEL;
    struct text name = profile_text(profile, library->name);
    bool is_jit = (text_starts_with(name, "perf-") && text_ends_with(name, ".map")) ||
                  (text_starts_with(name, "jit-") && text_ends_with(name, ".dump"));
    return is_jit ? LIBRARY_JIT : LIBRARY_NATIVE;
}

static struct firefox_library parse_library(struct firefox_parser *parser) {
    FOLLOW_SLAB(scope, parser);
    struct library library = {0};
    enum address_kind addresses = ADDRESS_NONE;
    struct text key;
    for (json_enter_object(parser->json); json_next_key(parser->json, &key);) {
        string_id *field = text_is(key, "name")         ? &library.name
                           : text_is(key, "path")       ? &library.path
                           : text_is(key, "debugName")  ? &library.debug_name
                           : text_is(key, "debugPath")  ? &library.debug_path
                           : text_is(key, "breakpadId") ? &library.breakpad_id
                                                        : NULL;
        if (field)
            *field = parse_name(parser);
        else if (text_is(key, "codeId"))
            library.build_id = mozilla_parse_code_id(parser->json, parser->builder);
        else if (text_is(key, EXTENSION_KEY))
            addresses = extension_parse_library(parser->json, &library);
        else
            json_skip(parser->json);
    }
    const struct profile *profile = parser->builder->profile;
    string_id name = library.name         ? library.name
                     : library.debug_name ? library.debug_name
                                          : library.path;
    library.name = builder_string(parser->builder, text_base_name(profile_text(profile, name)));
    library.kind = library.kind ? library.kind : kind_of_library(profile, &library);
    return (struct firefox_library){library, addresses ? addresses : ADDRESS_RELATIVE};
}

void firefox_parse_libraries(struct firefox_parser *parser, struct firefox_holder *holder) {
    if (!parser->builder->profile) {
        json_fail(parser->json, "libraries must wait for their file's turn");
        return;
    }
    FOLLOW_SLAB(scope, parser);
    task_join(parser->builder_user);
    holder->has_libraries = true;
    if (json_take_null(parser->json))
        return;
    for (json_enter_array(parser->json); json_next_item(parser->json);)
        VECTOR_PUSH(&holder->libraries, parse_library(parser));
}

void firefox_parse_holder(struct firefox_parser *parser, struct firefox_holder *holder) {
    FOLLOW_SLAB(scope, parser);
    struct text key;
    for (json_enter_object(parser->json); json_next_key(parser->json, &key);) {
        size_t table = find_key(firefox_table_keys, TABLE_COUNT, key);
        if (table < TABLE_COUNT)
            parse_table(parser, holder, (enum table_name)table);
        else if (text_is(key, "stringArray"))
            parse_strings(parser, &holder->strings);
        else if (text_is(key, "markers") && builder_keeps(parser->builder, KEEP_MARKERS))
            firefox_parse_markers(parser, &holder->markers);
        else if (text_is(key, "libs"))
            firefox_parse_libraries(parser, holder);
        else if (text_is(key, "name"))
            parse_text(parser, &holder->name);
        else if (text_is(key, "processName"))
            parse_text(parser, &holder->process);
        else if (text_is(key, "pid"))
            parse_text(parser, &holder->pid);
        else if (text_is(key, "tid"))
            parse_text(parser, &holder->tid);
        else
            json_skip(parser->json);
    }
}

void firefox_parse_thread(struct firefox_parser *parser, struct firefox_holder *thread) {
    firefox_parse_holder(parser, thread);
    if (!thread->tables[TABLE_SAMPLES].present)
        json_fail(parser->json, "a thread has no samples table");
}

void firefox_table_free(struct firefox_table *table) {
    for (size_t column = 0; column < COL_COUNT; column++)
        column_free(&table->columns[column]);
}

void firefox_holder_free(struct firefox_holder *holder) {
    for (size_t table = 0; table < TABLE_COUNT; table++)
        firefox_table_free(&holder->tables[table]);
    extension_columns_free(&holder->extension);
    firefox_markers_free(&holder->markers);
    buffer_free(&holder->name);
    buffer_free(&holder->process);
    buffer_free(&holder->pid);
    buffer_free(&holder->tid);
    buffer_free(&holder->strings.bytes);
    vector_free(&holder->strings.ends);
    vector_free(&holder->libraries);
}

static void parse_categories(struct firefox_parser *parser, struct firefox_meta *meta) {
    FOLLOW_SLAB(scope, parser);
    mozilla_parse_categories(parser->json, parser->builder, &meta->categories,
                             &meta->default_category);
}

static void parse_sample_units(struct json *json, struct firefox_meta *meta) {
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "threadCPUDelta")) {
            struct text unit = json_scalar_text(json);
            meta->cpu_unit = unit.len ? mozilla_cpu_unit(unit) : meta->cpu_unit;
        } else if (text_is(key, "time")) {
            meta->times_are_bytes = text_is(json_scalar_text(json), "bytes");
        } else {
            json_skip(json);
        }
    }
}

static bool is_mac_or_windows(struct text system) {
    return text_find(system, "macOS") || text_find(system, "Mac OS") ||
           text_find(system, "Windows");
}

// The value of `usesOnlyOneStackType` is false where there is JavaScript, so only the key tells.
static void parse_samply_key(struct json *json, struct firefox_meta *meta) {
    json_skip(json);
    meta->from_samply = true;
}

void firefox_parse_meta(struct firefox_parser *parser, struct firefox_meta *meta) {
    FOLLOW_SLAB(scope, parser);
    struct json *json = parser->json;
    meta->present = true;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "preprocessedProfileVersion"))
            meta->version = json_integer(json);
        else if (text_is(key, "interval"))
            meta->interval = json_take_null(json) ? 0 : json_double(json);
        else if (text_is(key, "profilingStartTime"))
            meta->profiling_start = json_amount(json);
        else if (text_is(key, "profilingEndTime"))
            meta->profiling_end = json_amount(json);
        else if (text_is(key, "product"))
            builder_source(parser->builder)->product = parse_name(parser);
        else if (text_is(key, "importedFrom"))
            builder_source(parser->builder)->producer = parse_name(parser);
        else if (text_is(key, "usesOnlyOneStackType"))
            parse_samply_key(json, meta);
        else if (text_is(key, "oscpu"))
            meta->from_mac_or_windows = is_mac_or_windows(json_scalar_text(json));
        else if (text_is(key, "categories"))
            parse_categories(parser, meta);
        else if (text_is(key, EXTENSION_KEY))
            extension_parse(json, parser->builder, &meta->extension);
        else if (!text_is(key, "sampleUnits"))
            json_skip(json);
        else if (!json_take_null(json))
            parse_sample_units(json, meta);
    }
    const struct source *source = builder_source(parser->builder);
    meta->from_perf =
        text_find(profile_text(parser->builder->profile, source->product), " (perf version ");
    meta->from_samply |= meta->from_perf;
    meta->from_other_tool = source->producer;
    meta->times_are_made_up =
        text_is(profile_text(parser->builder->profile, source->producer), "profq") &&
        !meta->extension.has_times;
}
