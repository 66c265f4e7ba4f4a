// pprof's profile.proto. Each message is written as it is made, and the strings come last.
#include "io/pprof_schema.h"
#include "io/protobuf.h"
#include "output/convert/flat.h"
#include "output/convert/writers.h"

#include <math.h>

// Each location lists all its lines again, so a longer chain of inlined calls is split.
enum { LOCATION_LINES_MAX = 256 };

// The largest double that fits a 64-bit integer.
static const double VALUE_MAX = 0x1p63 - 1024;

// Rounds a series of values so that their sum stays right.
struct rounding {
    double owed;
    size_t changed;
};

struct pprof_writer {
    const struct conversion *conversion;
    const struct profile *profile;
    struct flat flat;
    struct string_pool strings;
    struct buffer message, inner, framed;
    bool has_count, has_cpu;
    struct rounding weight, count, cpu;

    uint32_t *mapping_of_library;
    uint32_t mapping_count;
    // A location is a path in this tree: a real call, then those inlined into it.
    struct stack_tree locations;
    stack_id *location_of_stack;
    bool *location_written;
};

static void add_string(struct pprof_writer *writer, struct buffer *out, unsigned field,
                       const char *string) {
    protobuf_add_number(out, field, string_pool_intern(&writer->strings, text_of(string)));
}

static void flush(struct pprof_writer *writer) {
    sink_write(writer->conversion->out, buffer_text(&writer->framed));
    buffer_truncate(&writer->framed, 0);
}

static void write_message(struct pprof_writer *writer, unsigned field) {
    protobuf_add_message(&writer->framed, field, &writer->message);
    flush(writer);
}

static uint64_t to_value(double number) {
    return (uint64_t)(int64_t)fmax(fmin(number, VALUE_MAX), -VALUE_MAX);
}

static uint64_t round_value(struct rounding *rounding, double exact) {
    double whole = round(exact);
    if (whole != exact) {
        whole = round(exact + rounding->owed);
        rounding->owed += exact - whole;
    }
    rounding->changed += whole != exact || fabs(whole) > VALUE_MAX;
    return to_value(whole);
}

static void write_type(struct pprof_writer *writer, unsigned field, const char *name,
                       enum unit unit) {
    add_string(writer, &writer->message, VALUE_TYPE_NAME, name);
    add_string(writer, &writer->message, VALUE_TYPE_UNIT,
               unit == UNIT_SAMPLES ? "count" : unit_name(unit));
    write_message(writer, field);
}

// The weight goes last, which makes it the default.
static void write_types(struct pprof_writer *writer) {
    const struct subset *subset = writer->conversion->subset;
    const struct profile *profile = writer->profile;
    bool in_samples = subset->weight->unit == UNIT_SAMPLES;
    bool counted = subset->weight->count_kind == COUNT_SAMPLES;
    const char *name = in_samples ? "samples" : profile_string(profile, subset->weight->name);
    bool is_cpu = strcmp(name, "cpu") == 0;
    writer->has_count = counted && !(in_samples && subset->count_is_weight);
    writer->has_cpu = subset->cpu && !is_cpu;
    if (writer->has_count)
        write_type(writer, PROFILE_SAMPLE_TYPE, in_samples ? PPROF_TYPE_RECORDED : "samples",
                   UNIT_SAMPLES);
    if (writer->has_cpu)
        write_type(writer, PROFILE_SAMPLE_TYPE, "cpu", UNIT_NANOSECONDS);
    write_type(writer, PROFILE_SAMPLE_TYPE, name, subset->weight->unit);

    double interval = conversion_interval(writer->conversion);
    if (counted && interval >= 1) {
        write_type(writer, PROFILE_PERIOD_TYPE, is_cpu ? "cpu" : "wall", UNIT_NANOSECONDS);
        protobuf_add_number(&writer->framed, PROFILE_PERIOD, to_value(round(interval)));
    }
    double duration = 0;
    VECTOR_EACH (source, &profile->sources) {
        duration += source->duration;
    }
    protobuf_add_number(&writer->framed, PROFILE_DURATION, to_value(round(duration)));
    add_string(writer, &writer->framed, PROFILE_COMMENT, PPROF_COMMENT_PRODUCER);
    if (in_samples && !counted)
        add_string(writer, &writer->framed, PROFILE_COMMENT, PPROF_COMMENT_ASSUMED);
    flush(writer);
}

// The flags keep readers from looking for the binary.
static void write_mapping(struct pprof_writer *writer, library_id id) {
    const struct profile *profile = writer->profile;
    const struct library *library = &profile->libraries.items[id];
    struct text path = profile_text(profile, library->path);
    struct text name = profile_text(profile, library->name);
    struct buffer *out = &writer->message;
    writer->mapping_of_library[id] = ++writer->mapping_count;
    protobuf_add_number(out, MAPPING_ID, writer->mapping_count);
    add_string(writer, out, MAPPING_PATH,
               text_equal(text_base_name(path), name) ? path.data : name.data);
    add_string(writer, out, MAPPING_BUILD_ID, profile_string(profile, library->build_id));
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
        protobuf_add_number(out, flag, true);
    write_message(writer, PROFILE_MAPPING);
}

static void write_function(struct pprof_writer *writer, function_id id) {
    const struct profile *profile = writer->profile;
    const struct function *function = &profile->functions.items[id];
    if (!writer->mapping_of_library[function->library])
        write_mapping(writer, function->library);
    struct buffer *out = &writer->message;
    protobuf_add_number(out, FUNCTION_ID, writer->flat.function_numbers[id]);
    add_string(writer, out, FUNCTION_NAME, profile_string(profile, function->name));
    if (function->by_position) {
        LOCAL_BUFFER(position);
        buffer_printf(&position, PPROF_POSITION_PREFIX "%" PRIu32 ":%" PRIu64, function->column,
                      function->code_start);
        add_string(writer, out, FUNCTION_SYSTEM_NAME, buffer_string(&position));
    }
    add_string(writer, out, FUNCTION_FILE, profile_string(profile, function->file));
    protobuf_add_number(out, FUNCTION_START_LINE, function->line);
    write_message(writer, PROFILE_FUNCTION);
}

static void find_locations(struct pprof_writer *writer) {
    const struct flat *flat = &writer->flat;
    const struct stack_node *nodes = flat->stacks.nodes.items;
    writer->location_of_stack = NEW_ZEROED(stack_id, flat->stacks.nodes.len);
    OWNED uint16_t *line_counts = NEW_ZEROED(uint16_t, flat->stacks.nodes.len);
    for (size_t id = 1; id < flat->stacks.nodes.len; id++) {
        stack_id parent = nodes[id].parent;
        // A filter may have hidden the function that this one was inlined into.
        bool joins = flat->places.items[nodes[id].frame].flags & FRAME_INLINED && parent &&
                     line_counts[parent] < LOCATION_LINES_MAX &&
                     flat_function(flat, nodes[id].frame)->library ==
                         flat_function(flat, nodes[parent].frame)->library;
        line_counts[id] = (uint16_t)(joins ? line_counts[parent] + 1 : 1);
        writer->location_of_stack[id] = stack_tree_child(
            &writer->locations, joins ? writer->location_of_stack[parent] : 0, nodes[id].frame);
    }
    writer->location_written = NEW_ZEROED(bool, writer->locations.nodes.len);
}

static void write_location(struct pprof_writer *writer, stack_id location) {
    const struct flat *flat = &writer->flat;
    const struct stack_node *lines = writer->locations.nodes.items;
    library_id library = flat_function(flat, lines[location].frame)->library;
    protobuf_add_number(&writer->message, LOCATION_ID, location);
    protobuf_add_number(&writer->message, LOCATION_MAPPING, writer->mapping_of_library[library]);
    for (stack_id line = location; line; line = lines[line].parent) {
        const struct place *place = &flat->places.items[lines[line].frame];
        protobuf_add_number(&writer->inner, LINE_FUNCTION, flat->function_numbers[place->function]);
        protobuf_add_number(&writer->inner, LINE_NUMBER, place->line);
        protobuf_add_message(&writer->message, LOCATION_LINE, &writer->inner);
    }
    write_message(writer, PROFILE_LOCATION);
    writer->location_written[location] = true;
}

// Appends the ids of the stack's locations, leaf first, and writes those that are new.
static void list_locations(struct pprof_writer *writer, stack_id stack, struct buffer *ids) {
    const struct stack_node *nodes = writer->flat.stacks.nodes.items;
    while (stack) {
        stack_id location = writer->location_of_stack[stack];
        if (!writer->location_written[location])
            write_location(writer, location);
        protobuf_add_varint(ids, location);
        for (stack_id line = location; line; line = writer->locations.nodes.items[line].parent)
            stack = nodes[stack].parent;
    }
}

static void add_label(struct pprof_writer *writer, struct buffer *labels, const char *key,
                      string_id value) {
    if (!value)
        return;
    add_string(writer, &writer->inner, LABEL_KEY, key);
    add_string(writer, &writer->inner, LABEL_STRING, profile_string(writer->profile, value));
    protobuf_add_message(labels, SAMPLE_LABEL, &writer->inner);
}

// In a profile that came from pprof, the thread's labels are among the tags.
static void add_tags(struct pprof_writer *writer, const struct flat_row *row,
                     const struct thread *thread) {
    struct tag_set set =
        tag_table_get(&writer->profile->tag_sets, row_tags(&(struct row){.traits = row->traits}));
    for (const struct tag *tag = set.tags; set.count--; tag++) {
        struct text key = profile_text(writer->profile, tag->key);
        string_id written = text_is(key, "thread")    ? thread->name
                            : text_is(key, "tid")     ? thread->tid
                            : text_is(key, "process") ? thread->process
                            : text_is(key, "pid")     ? thread->pid
                                                      : 0;
        if (!written)
            add_label(writer, &writer->message, key.data, tag->value);
    }
}

static void write_thread(struct pprof_writer *writer, size_t first, size_t end) {
    const struct flat_row *rows = writer->flat.rows.items;
    const struct thread *thread = &writer->profile->threads.items[rows[first].thread];
    LOCAL_BUFFER(labels);
    add_label(writer, &labels, "thread", thread->name);
    add_label(writer, &labels, "tid", thread->tid);
    add_label(writer, &labels, "process", thread->process);
    add_label(writer, &labels, "pid", thread->pid);
    LOCAL_BUFFER(numbers);
    for (size_t i = first; i < end; i++) {
        list_locations(writer, rows[i].stack, &numbers);
        protobuf_add_message(&writer->message, SAMPLE_LOCATION, &numbers);
        if (writer->has_count)
            protobuf_add_varint(&numbers, round_value(&writer->count, rows[i].count));
        if (writer->has_cpu)
            protobuf_add_varint(&numbers, round_value(&writer->cpu, rows[i].cpu));
        protobuf_add_varint(&numbers, round_value(&writer->weight, rows[i].weight));
        protobuf_add_message(&writer->message, SAMPLE_VALUE, &numbers);
        buffer_add(&writer->message, buffer_text(&labels));
        add_tags(writer, &rows[i], thread);
        write_message(writer, PROFILE_SAMPLE);
    }
}

static void writer_free(struct pprof_writer *writer) {
    flat_free(&writer->flat);
    string_pool_free(&writer->strings);
    buffer_free(&writer->message);
    buffer_free(&writer->inner);
    buffer_free(&writer->framed);
    memory_free(writer->mapping_of_library);
    stack_tree_free(&writer->locations);
    memory_free(writer->location_of_stack);
    memory_free(writer->location_written);
}

void write_pprof(const struct conversion *conversion) {
    const struct profile *profile = conversion->subset->profile;
    unsigned possible = WITH_THREADS | WITH_LINES | WITH_INLINE_MARKS | WITH_WEIGHTLESS |
                        WITH_LIBRARIES | WITH_COLUMNS | WITH_CODE_STARTS | WITH_TAGS;
    SCOPED(writer_free)
    struct pprof_writer writer = {.conversion = conversion,
                                  .profile = profile,
                                  .flat = conversion_flatten(conversion, possible),
                                  .mapping_of_library =
                                      NEW_ZEROED(uint32_t, profile->libraries.len)};
    stack_tree_init(&writer.locations);
    write_types(&writer);
    write_mapping(&writer, profile->main_library); // the first is the main one, even if nameless
    VECTOR_EACH (function, &writer.flat.functions) {
        write_function(&writer, *function);
    }
    find_locations(&writer);
    for (size_t first = 0, end; first < writer.flat.rows.len; first = end) {
        end = flat_thread_end(&writer.flat, first);
        write_thread(&writer, first, end);
    }
    for (string_id id = 0; id < string_pool_count(&writer.strings); id++) {
        protobuf_add_bytes(&writer.framed, PROFILE_STRING, string_pool_get(&writer.strings, id));
        flush(&writer);
    }
    if (writer.weight.changed)
        warnings_add(conversion->warnings, "weights-rounded",
                     "pprof holds only 64-bit whole numbers, so %zu of the weights were rounded; "
                     "the other formats keep them",
                     writer.weight.changed);
}
