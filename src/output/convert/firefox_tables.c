// The tables that the threads of a Firefox profile share.
#include "output/convert/firefox_writer.h"

enum { RESOURCE_LIBRARY = 1 };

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

static int64_t frame_address(struct firefox_writer *writer, uint32_t row) {
    return (int64_t)writer->flat.places.items[row + 1].address_after - 1;
}

// Its start tells one piece of generated code from another of the same name.
static int64_t frame_symbol(struct firefox_writer *writer, uint32_t row) {
    const struct function *function = flat_function(&writer->flat, row + 1);
    if (!function->code_start || function->code_start > FLAT_ADDRESS_MAX || !function->library)
        return CELL_NULL;
    return numbering_row(&writer->symbols, (uint32_t)frame_function(writer, row));
}

static int64_t function_name(struct firefox_writer *writer, uint32_t row) {
    return numbering_row(&writer->strings, function_at(writer, row)->name);
}

static int64_t function_resource(struct firefox_writer *writer, uint32_t row) {
    library_id library = function_at(writer, row)->library;
    return library ? numbering_row(&writer->libraries, library) : -1;
}

static int64_t function_source(struct firefox_writer *writer, uint32_t row) {
    string_id file = function_at(writer, row)->file;
    return file ? numbering_row(&writer->files, file) : CELL_NULL;
}

static int64_t function_line(struct firefox_writer *writer, uint32_t row) {
    return known(function_at(writer, row)->line);
}

static int64_t function_column(struct firefox_writer *writer, uint32_t row) {
    return known(function_at(writer, row)->column);
}

static int64_t resource_name(struct firefox_writer *writer, uint32_t row) {
    library_id library = writer->libraries.ids.items[row];
    return numbering_row(&writer->strings, writer->profile->libraries.items[library].name);
}

static int64_t resource_library(struct firefox_writer *writer, uint32_t row) {
    (void)writer;
    return row;
}

static int64_t source_name(struct firefox_writer *writer, uint32_t row) {
    return numbering_row(&writer->strings, writer->files.ids.items[row]);
}

static int64_t symbol_library(struct firefox_writer *writer, uint32_t row) {
    return function_resource(writer, writer->symbols.ids.items[row]);
}

static int64_t symbol_address(struct firefox_writer *writer, uint32_t row) {
    return (int64_t)function_at(writer, writer->symbols.ids.items[row])->code_start;
}

static int64_t symbol_name(struct firefox_writer *writer, uint32_t row) {
    return function_name(writer, writer->symbols.ids.items[row]);
}

static const struct table_column stack_columns[] = {
    {"frame", stack_frame, 0}, {"prefix", stack_prefix, 0}, {0}};
static const struct table_column frame_columns[] = {
    {"func", frame_function, 0},     {"line", frame_line, 0},
    {"column", NULL, CELL_NULL},     {"inlineDepth", frame_inline_depth, 0},
    {"category", frame_category, 0}, {"subcategory", NULL, 0},
    {"address", frame_address, 0},   {"nativeSymbol", frame_symbol, 0},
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
static const struct table_column symbol_columns[] = {{"libIndex", symbol_library, 0},
                                                     {"address", symbol_address, 0},
                                                     {"name", symbol_name, 0},
                                                     {"functionSize", NULL, CELL_NULL},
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
    write_table(writer, "nativeSymbols", writer->symbols.ids.len, symbol_columns);
    json_put_array(json, "stringArray");
    VECTOR_EACH (string, &writer->strings.ids) {
        json_put_text(json, NULL, profile_text(writer->profile, *string));
    }
    json_put_string(json, NULL, FIREFOX_WAIT_MARKER);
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
        json_put_object(json, EXTENSION_KEY);
        json_put_string(json, "addresses",
                        extension_address_kinds[writer->flat.address_kinds[*id]]);
        json_put_bool(json, "jit", library->kind == LIBRARY_JIT);
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
}

void firefox_write_tables(struct firefox_writer *writer) {
    write_shared(writer);
    write_libraries(writer);
}

void firefox_write_categories(struct firefox_writer *writer) {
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
