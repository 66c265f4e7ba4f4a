// The Firefox Profiler's processed format. Version 60 is the first whose threads share their
// tables, and every later viewer upgrades it. Each stack is one weighted sample at a made-up time.
#include "base/time_units.h"
#include "model/numbers.h"
#include "output/convert/flat.h"
#include "output/convert/writers.h"
#include "output/json_writer.h"

#include <math.h>

enum { PROCESSED_VERSION = 60, GECKO_VERSION = 33, RESOURCE_LIBRARY = 1 };

// Gives ids of the profile their rows in a table of the file.
struct numbering {
    u32_vector ids;
    struct id_map rows; // counted from 1
};

struct firefox_writer {
    struct json_writer json;
    const struct profile *profile;
    struct flat flat;
    struct string_pool categories; // id 0 is "Other"
    struct numbering strings, libraries, files;
    double interval; // milliseconds
};

static int64_t row_of(struct numbering *numbering, uint32_t id) {
    uint32_t *row = id_map_at(&numbering->rows, id);
    if (!*row) {
        VECTOR_PUSH(&numbering->ids, id);
        *row = (uint32_t)numbering->ids.len;
    }
    return *row - 1;
}

static void numbering_free(struct numbering *numbering) {
    vector_free(&numbering->ids);
    id_map_free(&numbering->rows);
}

// A column's cell is a whole number, or one of these.
enum { CELL_NULL = INT32_MIN, CELL_FALSE };

typedef int64_t cell_function(struct firefox_writer *writer, uint32_t row);

// A table of these ends with a zeroed one.
struct table_column {
    const char *name;
    cell_function *cell; // NULL if every cell is `constant`
    int64_t constant;
};

static void write_table(struct firefox_writer *writer, const char *name, size_t length,
                        const struct table_column *columns) {
    struct json_writer *json = &writer->json;
    json_put_object(json, name);
    json_put_integer(json, "length", (int64_t)length);
    for (const struct table_column *column = columns; column->name; column++) {
        json_put_array(json, column->name);
        for (uint32_t row = 0; row < length; row++) {
            int64_t cell = column->cell ? column->cell(writer, row) : column->constant;
            if (cell == CELL_NULL)
                json_put_null(json, NULL);
            else if (cell == CELL_FALSE)
                json_put_bool(json, NULL, false);
            else
                json_put_integer(json, NULL, cell);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

static int64_t known(uint32_t number) {
    return number ? (int64_t)number : CELL_NULL;
}

static int64_t stack_frame(struct firefox_writer *writer, uint32_t row) {
    return writer->flat.stacks.nodes.items[row + 1].frame - 1;
}

static int64_t stack_prefix(struct firefox_writer *writer, uint32_t row) {
    stack_id parent = writer->flat.stacks.nodes.items[row + 1].parent;
    return parent ? (int64_t)parent - 1 : CELL_NULL;
}

static int64_t frame_function(struct firefox_writer *writer, uint32_t row) {
    return writer->flat.function_numbers[writer->flat.places.items[row + 1].function] - 1;
}

static int64_t frame_line(struct firefox_writer *writer, uint32_t row) {
    return known(writer->flat.places.items[row + 1].line);
}

// Readers ask only whether it is 0.
static int64_t frame_inline_depth(struct firefox_writer *writer, uint32_t row) {
    return (writer->flat.places.items[row + 1].flags & FRAME_INLINED) != 0;
}

static int64_t frame_category(struct firefox_writer *writer, uint32_t row) {
    const struct place *place = &writer->flat.places.items[row + 1];
    struct text name = profile_text(writer->profile, place->category);
    if (!name.len && place->flags & (FRAME_KERNEL | FRAME_JIT))
        name = text_of(place->flags & FRAME_KERNEL ? "Kernel" : "JIT");
    return text_is(name, "Other") ? 0 : string_pool_intern(&writer->categories, name);
}

static const struct function *function_at(const struct firefox_writer *writer, uint32_t row) {
    return &writer->profile->functions.items[writer->flat.functions.items[row]];
}

static int64_t function_name(struct firefox_writer *writer, uint32_t row) {
    return row_of(&writer->strings, function_at(writer, row)->name);
}

static int64_t function_resource(struct firefox_writer *writer, uint32_t row) {
    library_id library = function_at(writer, row)->library;
    return library ? row_of(&writer->libraries, library) : -1;
}

static int64_t function_source(struct firefox_writer *writer, uint32_t row) {
    string_id file = function_at(writer, row)->file;
    return file ? row_of(&writer->files, file) : CELL_NULL;
}

static int64_t function_line(struct firefox_writer *writer, uint32_t row) {
    return known(function_at(writer, row)->line);
}

static int64_t function_column(struct firefox_writer *writer, uint32_t row) {
    return known(function_at(writer, row)->column);
}

static int64_t resource_name(struct firefox_writer *writer, uint32_t row) {
    library_id library = writer->libraries.ids.items[row];
    return row_of(&writer->strings, writer->profile->libraries.items[library].name);
}

static int64_t resource_library(struct firefox_writer *writer, uint32_t row) {
    (void)writer;
    return row;
}

static int64_t source_name(struct firefox_writer *writer, uint32_t row) {
    return row_of(&writer->strings, writer->files.ids.items[row]);
}

static const struct table_column stack_columns[] = {
    {"frame", stack_frame, 0}, {"prefix", stack_prefix, 0}, {0}};
static const struct table_column frame_columns[] = {
    {"func", frame_function, 0},     {"line", frame_line, 0},
    {"column", NULL, CELL_NULL},     {"inlineDepth", frame_inline_depth, 0},
    {"category", frame_category, 0}, {"subcategory", NULL, 0},
    {"address", NULL, -1},           {"nativeSymbol", NULL, CELL_NULL},
    {"innerWindowID", NULL, 0},      {0}};
static const struct table_column function_columns[] = {
    {"name", function_name, 0},           {"resource", function_resource, 0},
    {"source", function_source, 0},       {"lineNumber", function_line, 0},
    {"columnNumber", function_column, 0}, {"isJS", NULL, CELL_FALSE},
    {"relevantForJS", NULL, CELL_FALSE},  {0}};
static const struct table_column resource_columns[] = {{"name", resource_name, 0},
                                                       {"lib", resource_library, 0},
                                                       {"host", NULL, CELL_NULL},
                                                       {"type", NULL, RESOURCE_LIBRARY},
                                                       {0}};
static const struct table_column source_columns[] = {
    {"filename", source_name, 0}, {"uuid", NULL, CELL_NULL}, {0}};
static const struct table_column symbol_columns[] = {
    {.name = "libIndex"}, {.name = "address"}, {.name = "name"}, {.name = "functionSize"}, {0}};
static const struct table_column marker_columns[] = {{.name = "name"},
                                                     {.name = "startTime"},
                                                     {.name = "endTime"},
                                                     {.name = "phase"},
                                                     {.name = "category"},
                                                     {.name = "data"},
                                                     {0}};

// Each table numbers the rows of those after it.
static void write_shared(struct firefox_writer *writer) {
    struct json_writer *json = &writer->json;
    json_put_object(json, "shared");
    write_table(writer, "stackTable", writer->flat.stacks.nodes.len - 1, stack_columns);
    write_table(writer, "frameTable", writer->flat.places.len - 1, frame_columns);
    write_table(writer, "funcTable", writer->flat.functions.len, function_columns);
    write_table(writer, "resourceTable", writer->libraries.ids.len, resource_columns);
    write_table(writer, "sources", writer->files.ids.len, source_columns);
    write_table(writer, "nativeSymbols", 0, symbol_columns);
    json_put_array(json, "stringArray");
    VECTOR_EACH (string, &writer->strings.ids) {
        json_put_text(json, NULL, profile_text(writer->profile, *string));
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_string(struct firefox_writer *writer, const char *key, string_id id) {
    json_put_text(&writer->json, key, profile_text(writer->profile, id));
}

static void write_libraries(struct firefox_writer *writer) {
    struct json_writer *json = &writer->json;
    json_put_array(json, "libs");
    VECTOR_EACH (id, &writer->libraries.ids) {
        const struct library *library = &writer->profile->libraries.items[*id];
        json_put_object(json, NULL);
        put_string(writer, "name", library->name);
        put_string(writer, "path", library->path);
        put_string(writer, "debugName", library->debug_name ? library->debug_name : library->name);
        put_string(writer, "debugPath", library->debug_path ? library->debug_path : library->path);
        put_string(writer, "breakpadId", library->breakpad_id);
        json_put_known_string(json, "codeId", profile_string(writer->profile, library->build_id));
        json_put_null(json, "arch");
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_categories(struct firefox_writer *writer) {
    static const char *const colors[] = {"yellow", "orange", "blue", "green", "purple", "brown"};
    struct json_writer *json = &writer->json;
    for (uint32_t row = 0; row + 1 < writer->flat.places.len; row++)
        frame_category(writer, row);
    json_put_array(json, "categories");
    for (string_id id = 0; id < string_pool_count(&writer->categories); id++) {
        json_put_object(json, NULL);
        json_put_string(json, "name", id ? string_pool_get(&writer->categories, id).data : "Other");
        json_put_string(json, "color", id ? colors[(id - 1) % COUNT_OF(colors)] : "grey");
        json_put_array(json, "subcategories");
        json_put_string(json, NULL, "Other");
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_empty_array(struct json_writer *json, const char *key) {
    json_put_array(json, key);
    json_end_array(json);
}

static void write_meta(struct firefox_writer *writer, const char *product) {
    struct json_writer *json = &writer->json;
    json_put_object(json, "meta");
    json_put_integer(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_put_integer(json, "version", GECKO_VERSION);
    json_put_string(json, "importedFrom", "profq");
    json_put_string(json, "product", product);
    json_put_number(json, "interval", writer->interval);
    json_put_integer(json, "startTime", 0);
    json_put_integer(json, "processType", 0);
    json_put_integer(json, "stackwalk", 0);
    json_put_bool(json, "symbolicated", true);
    json_put_bool(json, "usesOnlyOneStackType", true);
    json_put_bool(json, "sourceCodeIsNotOnSearchfox", true);
    put_empty_array(json, "markerSchema");
    write_categories(writer);
    json_end_object(json);
}

// Whole nanoseconds are spelled out, since they can take more digits than other numbers get.
static void write_milliseconds(struct sink *out, double nanoseconds) {
    if (fabs(nanoseconds) < 1e15 || fabs(nanoseconds) >= 0x1p63) {
        sink_string(out, number_exact(nanoseconds / NANOSECONDS_PER_MILLISECOND).text);
        return;
    }
    uint64_t whole = (uint64_t)fabs(nanoseconds);
    sink_printf(out, "%s%" PRIu64 ".%06" PRIu64, nanoseconds < 0 ? "-" : "",
                whole / NANOSECONDS_PER_MILLISECOND, whole % NANOSECONDS_PER_MILLISECOND);
}

// How long the row takes on the timeline, in milliseconds.
static double length_of(const struct firefox_writer *writer, const struct flat_row *row) {
    enum unit unit = writer->flat.weight->unit;
    if (unit == UNIT_NANOSECONDS)
        return fabs(row->weight) / NANOSECONDS_PER_MILLISECOND;
    return unit == UNIT_SAMPLES ? fabs(row->weight) * writer->interval : writer->interval;
}

static void write_samples(struct firefox_writer *writer, size_t first, size_t end) {
    struct json_writer *json = &writer->json;
    const struct flat_row *rows = writer->flat.rows.items;
    enum unit unit = writer->flat.weight->unit;
    json_put_object(json, "samples");
    json_put_integer(json, "length", (int64_t)(end - first));
    json_put_string(json, "weightType",
                    unit == UNIT_NANOSECONDS ? "tracing-ms"
                    : unit == UNIT_BYTES     ? "bytes"
                                             : "samples");
    json_put_array(json, "stack");
    for (size_t i = first; i < end; i++)
        json_put_integer(json, NULL, rows[i].stack - 1);
    json_end_array(json);
    json_put_array(json, "timeDeltas");
    for (size_t i = first; i < end; i++)
        json_put_number(json, NULL, length_of(writer, &rows[i]));
    json_end_array(json);
    json_put_array(json, "weight");
    for (size_t i = first; i < end; i++) {
        sink_string(json->out, i > first ? "," : "");
        if (unit == UNIT_NANOSECONDS)
            write_milliseconds(json->out, rows[i].weight);
        else
            sink_string(json->out, number_exact(rows[i].weight).text);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_thread(struct firefox_writer *writer, size_t first, size_t end) {
    struct json_writer *json = &writer->json;
    thread_id id = first < end ? writer->flat.rows.items[first].thread : 0;
    const struct thread *thread = &writer->profile->threads.items[id];
    json_put_object(json, NULL);
    put_string(writer, "name", thread->name);
    if (thread->process)
        put_string(writer, "processName", thread->process);
    json_put_string(json, "pid", thread->pid ? profile_string(writer->profile, thread->pid) : "0");
    if (thread->tid)
        put_string(writer, "tid", thread->tid);
    else
        json_put_integer(json, "tid", id);
    json_put_bool(json, "isMainThread", thread->tid && thread->tid == thread->pid);
    json_put_string(json, "processType", "default");
    json_put_integer(json, "processStartupTime", 0);
    json_put_null(json, "processShutdownTime");
    json_put_integer(json, "registerTime", 0);
    json_put_null(json, "unregisterTime");
    put_empty_array(json, "pausedRanges");
    write_table(writer, "markers", 0, marker_columns);
    write_samples(writer, first, end);
    json_end_object(json);
}

static void writer_free(struct firefox_writer *writer) {
    flat_free(&writer->flat);
    string_pool_free(&writer->categories);
    numbering_free(&writer->strings);
    numbering_free(&writer->libraries);
    numbering_free(&writer->files);
}

void write_firefox(const struct conversion *conversion) {
    unsigned possible = WITH_THREADS | WITH_LINES | WITH_INLINE_MARKS | WITH_CODE_KINDS |
                        WITH_CATEGORIES | WITH_LIBRARIES | WITH_COLUMNS;
    double interval = conversion_interval(conversion);
    SCOPED(writer_free)
    struct firefox_writer writer = {.json.out = conversion->out,
                                    .profile = conversion->subset->profile,
                                    .flat = conversion_flatten(conversion, possible),
                                    .interval =
                                        interval > 0 ? interval / NANOSECONDS_PER_MILLISECOND : 1};
    json_put_object(&writer.json, NULL);
    write_meta(&writer, conversion_product(conversion));
    write_shared(&writer);
    write_libraries(&writer);
    json_put_array(&writer.json, "threads");
    size_t first = 0;
    do { // without samples there is still one thread, to hold the unit
        size_t end = flat_thread_end(&writer.flat, first);
        write_thread(&writer, first, end);
        first = end;
    } while (first < writer.flat.rows.len);
    json_end_array(&writer.json);
    json_end_object(&writer.json);
    if (writer.flat.weight->unit == UNIT_COUNT)
        conversion_warn_of_unit(conversion, "Firefox");
}
