#include "read/jfr/markers.h"

#include "read/builder_markers.h"
#include "read/jfr/constants.h"

#include <math.h>

enum use {
    USE_NONE,
    USE_SPAN,         // of its thread
    USE_CONCURRENT,   // runs beside all threads
    USE_PAUSE,        // of a collector, which stops all threads
    USE_VM_OPERATION, // stops them if it is at a safepoint
    USE_COUNT,
    USE_BYTES,
};

// `field` has a marker's detail, or a counter's value.
static const struct known_event {
    const char *type, *name, *field;
    enum use use;
} known_events[] = {
    {"jdk.GCPhasePause", GC_PAUSE_NAME, "name", USE_PAUSE},
    {"jdk.GCPhaseConcurrent", "GC concurrent phase", "name", USE_CONCURRENT},
    {"jdk.ExecuteVMOperation", "VM pause", "operation", USE_VM_OPERATION},
    {"jdk.ZAllocationStall", "Allocation stall", "", USE_SPAN},
    {"jdk.VirtualThreadPinned", "Virtual thread pinned", "", USE_SPAN},
    {"jdk.Compilation", "Compilation", "", USE_SPAN},
    {"jdk.GCHeapSummary", "Heap used", "heapUsed", USE_BYTES},
    {"jdk.ResidentSetSize", "Resident memory", "size", USE_BYTES},
    {"jdk.JavaThreadStatistics", "Threads", "activeCount", USE_COUNT},
    {"jdk.ClassLoadingStatistics", "Classes loaded", "loadedClassCount", USE_COUNT},
    {"jdk.ExceptionStatistics", "Exceptions thrown", "throwables", USE_COUNT},
};

enum { FIELD_START, FIELD_DURATION, FIELD_THREAD, FIELD_SAFEPOINT, FIELD_OWN, FIELD_COUNT };

struct marking {
    struct jfr_constants constants;
    double chunk_start; // on the file's clock
    double_vector pause_middles;
    VECTOR(struct marker) operations;
};

static struct known_event use_of(const struct jfr_type *type) {
    for (size_t i = 0; i < COUNT_OF(known_events); i++)
        if (text_is(type->name, known_events[i].type))
            return known_events[i];
    bool is_applications =
        !text_starts_with(type->name, "jdk.") && !text_starts_with(type->name, "profiler.");
    return (struct known_event){.field = "", .use = is_applications ? USE_SPAN : USE_NONE};
}

static void add_marker(struct marking *marking, enum use use, struct marker marker,
                       const struct jfr_value *values) {
    struct jfr_constants *constants = &marking->constants;
    marker.duration = round(jfr_nanoseconds(constants->chunk, values[FIELD_DURATION].number));
    marker.detail = builder_marker_text(
        constants->builder, jfr_text(constants->chunk, &values[FIELD_OWN], &constants->text));
    marker.thread = use == USE_SPAN ? jfr_thread(constants, &values[FIELD_THREAD]) : 0;
    marker.reach = marker.thread ? REACH_THREAD : REACH_FILE;
    if (use == USE_PAUSE)
        VECTOR_PUSH(&marking->pause_middles, marker.start + marker.duration / 2);
    if (use != USE_VM_OPERATION)
        builder_add_marker(constants->builder, marker);
    else if (values[FIELD_SAFEPOINT].number)
        VECTOR_PUSH(&marking->operations, marker);
}

static void add_event(struct marking *marking, const struct jfr_type *type,
                      const struct known_event *known, struct cursor *fields) {
    struct jfr_chunk *chunk = marking->constants.chunk;
    struct builder *builder = marking->constants.builder;
    const char *const names[FIELD_COUNT] = {"startTime", "duration", "eventThread", "safepoint",
                                            known->field};
    struct jfr_value values[FIELD_COUNT];
    if (!jfr_read_named(chunk, type, fields, names, values, FIELD_COUNT))
        return;
    string_id name = builder_marker_text(builder, known->name ? text_of(known->name) : type->name);
    double time = marking->chunk_start +
                  jfr_nanoseconds(chunk, values[FIELD_START].number - chunk->start_ticks);
    struct counter_series counter = {.name = name,
                                     .unit = known->use == USE_BYTES ? UNIT_BYTES : UNIT_COUNT};
    if (!values[FIELD_START].field || (known->use >= USE_COUNT && !values[FIELD_OWN].field))
        builder_skip_marker(builder);
    else if (known->use >= USE_COUNT)
        builder_add_reading(builder, counter, time, (double)(int64_t)values[FIELD_OWN].number);
    else
        add_marker(marking, known->use, (struct marker){.start = time, .name = name}, values);
}

static int compare_starts(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct marker *)a)->start, ((const struct marker *)b)->start);
}

// A collector pauses within an operation, which would count the same time again.
static void add_other_operations(struct marking *marking) {
    const double_vector *pauses = &marking->pause_middles;
    VECTOR_SORT(pauses, compare_doubles, NULL);
    VECTOR_SORT(&marking->operations, compare_starts, NULL);
    size_t next = 0;
    VECTOR_EACH (operation, &marking->operations) {
        while (next < pauses->len && pauses->items[next] < operation->start)
            next++;
        if (next == pauses->len || pauses->items[next] > operation->start + operation->duration)
            builder_add_marker(marking->constants.builder, *operation);
    }
}

void jfr_add_markers(struct jfr_chunk *chunk, const struct jfr_survey *survey,
                     struct builder *builder, uint64_t origin) {
    struct marking marking = {.constants = {.chunk = chunk,
                                            .builder = builder,
                                            .process = survey->process,
                                            .pid = survey->pid},
                              .chunk_start = (double)(int64_t)(chunk->start_nanoseconds - origin)};
    OWNED struct known_event *uses = NEW_ARRAY(struct known_event, chunk->types.len);
    for (size_t i = 0; i < chunk->types.len; i++)
        uses[i] = use_of(&chunk->types.items[i]);
    struct text rest = chunk->events;
    for (struct jfr_event event; jfr_ok(chunk) && jfr_next_event(&rest, &event);) {
        const struct jfr_type *type = jfr_event_type(chunk, &event);
        if (type && uses[type - chunk->types.items].use)
            add_event(&marking, type, &uses[type - chunk->types.items], &event.fields);
    }
    add_other_operations(&marking);
    vector_free(&marking.pause_middles);
    vector_free(&marking.operations);
    jfr_constants_free(&marking.constants);
}
