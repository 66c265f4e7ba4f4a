// The Firefox Profiler's processed format. Version 60 is the first whose threads share their
// tables, and every later viewer upgrades it.
#include "base/time_units.h"
#include "output/convert/firefox_writer.h"

enum { PROCESSED_VERSION = 60, GECKO_VERSION = 33 };

static void put_string(struct firefox_writer *writer, const char *key, string_id id) {
    json_put_text(&writer->json, key, profile_text(writer->profile, id));
}

static void put_empty_array(struct json_writer *json, const char *key) {
    json_put_array(json, key);
    json_end_array(json);
}

static bool outlives_conversion(const struct warning *warning) {
    for (size_t i = 0; i < COUNT_OF(extension_warning_codes); i++)
        if (strcmp(warning->code, extension_warning_codes[i]) == 0)
            return true;
    return false;
}

// Without the file's name, which the reader puts before each.
static void write_warnings(struct firefox_writer *writer, const struct warnings *warnings) {
    const struct profile *profile = writer->profile;
    json_put_array(&writer->json, "warnings");
    VECTOR_EACH (warning, &warnings->list) {
        struct text message = text_of(warning->message);
        if (!outlives_conversion(warning))
            continue;
        if (strcmp(warning->code, "estimated-stacks") == 0) // the edges are not in the copy
            message = text_of("was made from a call graph, so its stacks and the totals of its "
                              "functions are estimates (self weights are right)");
        if (profile->sources.len == 1 &&
            text_strip_prefix(&message, profile_string(profile, profile->sources.items[0].path)))
            text_strip_prefix(&message, ": ");
        json_put_array(&writer->json, NULL);
        json_put_string(&writer->json, NULL, warning->code);
        json_put_text(&writer->json, NULL, message);
        json_end_array(&writer->json);
    }
    json_end_array(&writer->json);
}

static void write_weights(struct firefox_writer *writer) {
    struct json_writer *json = &writer->json;
    json_put_array(json, "weights");
    for (size_t i = 0; i < writer->weights.count; i++) {
        const struct weight *weight = writer->weights.subsets[i]->weight;
        json_put_object(json, NULL);
        put_string(writer, "name", weight->name);
        json_put_string(json, "unit", unit_name(weight->unit));
        json_put_string(json, "counts", extension_count_kinds[weight->count_kind]);
        json_put_bool(json, "cpu", weight->has_cpu);
        write_warnings(writer, &weight->warnings);
        json_end_object(json);
    }
    json_end_array(json);
}

static void number_tags(struct firefox_writer *writer, uint32_t traits) {
    tag_set_id tags = row_tags(&(struct row){.traits = traits});
    if (tags)
        numbering_row(&writer->tag_sets, tags);
}

static void write_tag_sets(struct firefox_writer *writer) {
    VECTOR_EACH (row, &writer->flat.rows) {
        number_tags(writer, row->traits);
    }
    for (size_t i = 0; writer->weights.has_times && i < writer->weights.count; i++)
        for (size_t row = 0; row < writer->weights.subsets[i]->row_count; row++)
            number_tags(writer, writer->weights.subsets[i]->rows[row].traits);
    json_put_array(&writer->json, "tags");
    VECTOR_EACH (id, &writer->tag_sets.ids) {
        struct tag_set set = tag_table_get(&writer->profile->tag_sets, *id);
        json_put_array(&writer->json, NULL);
        for (size_t i = 0; i < set.count; i++) {
            put_string(writer, NULL, set.tags[i].key);
            put_string(writer, NULL, set.tags[i].value);
        }
        json_end_array(&writer->json);
    }
    json_end_array(&writer->json);
}

static void write_extension(struct firefox_writer *writer, const struct conversion *conversion) {
    struct json_writer *json = &writer->json;
    const struct profile *profile = writer->profile;
    const struct subset *subset = conversion->subset;
    bool is_whole_span = profile->sources.len == 1 && !subset->time.spelled;
    json_put_object(json, EXTENSION_KEY);
    json_put_bool(json, "times", writer->weights.has_times);
    json_put_number(json, "interval", conversion_interval(conversion));
    json_put_number(json, "duration", is_whole_span ? profile->sources.items[0].duration : 0);
    // Filters give stacks other roots, which would look like an unwinder's failures.
    json_put_bool(json, "unwound",
                  profile->unwound && subset->nodes == profile->stacks.nodes.items);
    write_weights(writer);
    write_tag_sets(writer);
    write_warnings(writer, &profile->warnings);
    json_end_object(json);
}

static void write_marker_schema(struct json_writer *json) {
    json_put_array(json, "markerSchema");
    json_put_object(json, NULL);
    json_put_string(json, "name", FIREFOX_WAIT_MARKER);
    json_put_array(json, "display");
    json_put_string(json, NULL, "marker-chart");
    json_put_string(json, NULL, "marker-table");
    json_put_string(json, NULL, "timeline-overview");
    json_end_array(json);
    put_empty_array(json, "fields");
    json_end_object(json);
    json_end_array(json);
}

// A recording names its sampler.
static const char *producer_of(const struct profile *profile) {
    struct text producer = profile_text(profile, profile->sources.items[0].producer);
    return profile->sources.len == 1 && text_starts_with(producer, "profq ") ? producer.data
                                                                             : "profq";
}

static void write_meta(struct firefox_writer *writer, const struct conversion *conversion) {
    struct json_writer *json = &writer->json;
    json_put_object(json, "meta");
    json_put_integer(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_put_integer(json, "version", GECKO_VERSION);
    json_put_string(json, "importedFrom", producer_of(writer->profile));
    json_put_string(json, "product", conversion_product(conversion));
    json_put_number(json, "interval", writer->interval / NANOSECONDS_PER_MILLISECOND);
    json_put_integer(json, "startTime", 0);
    json_put_integer(json, "processType", 0);
    json_put_integer(json, "stackwalk", 0);
    json_put_bool(json, "symbolicated", true);
    json_put_bool(json, "usesOnlyOneStackType", true);
    json_put_bool(json, "sourceCodeIsNotOnSearchfox", true);
    if (firefox_has_cpu(writer)) {
        json_put_object(json, "sampleUnits");
        json_put_string(json, "time", "ms");
        json_put_string(json, "eventDelay", "ms");
        json_put_string(json, "threadCPUDelta", "ns");
        json_end_object(json);
    }
    write_marker_schema(json);
    firefox_write_categories(writer);
    write_extension(writer, conversion);
    json_end_object(json);
}

// Leaves the thread's object open, for its samples.
static void begin_thread(struct firefox_writer *writer, thread_id id) {
    struct json_writer *json = &writer->json;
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
}

// False if there was none.
static bool write_timed_threads(struct firefox_writer *writer) {
    SCOPED(moments_free) struct moments moments = moments_gather(&writer->weights, &writer->flat);
    bool has_any = false;
    for (thread_id id = 0; id < writer->profile->threads.len; id++) {
        if (!moments_begin_thread(&moments, id))
            continue;
        has_any = true;
        begin_thread(writer, id);
        firefox_write_moments(writer, &moments);
        json_end_object(&writer->json);
    }
    return has_any;
}

// Without samples there is still one thread, to hold the unit.
static void write_summed_threads(struct firefox_writer *writer) {
    size_t first = 0;
    do {
        size_t end = flat_thread_end(&writer->flat, first);
        begin_thread(writer, first < end ? writer->flat.rows.items[first].thread : 0);
        firefox_write_rows(writer, first, end);
        json_end_object(&writer->json);
        first = end;
    } while (first < writer->flat.rows.len);
}

static void writer_free(struct firefox_writer *writer) {
    flat_free(&writer->flat);
    timed_weights_free(&writer->weights);
    string_pool_free(&writer->categories);
    struct numbering *numberings[] = {&writer->strings, &writer->libraries, &writer->files,
                                      &writer->symbols, &writer->tag_sets};
    for (size_t i = 0; i < COUNT_OF(numberings); i++) {
        vector_free(&numberings[i]->ids);
        id_map_free(&numberings[i]->rows);
    }
}

static unsigned possible_details(const struct timed_weights *weights) {
    unsigned possible = WITH_THREADS | WITH_LINES | WITH_INLINE_MARKS | WITH_CODE_KINDS |
                        WITH_CATEGORIES | WITH_LIBRARIES | WITH_COLUMNS | WITH_CODE_STARTS |
                        WITH_ADDRESSES | WITH_TAGS | WITH_STATES;
    if (weights->has_times)
        return possible | BY_SAMPLE | WITH_WEIGHTLESS;
    // Sums of CPU time, and of samples, are read back as weights of their own.
    return weights->subsets[0]->weight->unit == UNIT_BYTES ? possible : possible | WITH_WEIGHTLESS;
}

void write_firefox(const struct conversion *conversion) {
    double interval = conversion_interval(conversion);
    SCOPED(writer_free)
    struct firefox_writer writer = {
        .json.out = conversion->out,
        .profile = conversion->subset->profile,
        .weights =
            timed_weights_find(conversion->subset, &conversion->selection, &conversion->limits),
        .interval = interval > 0 ? interval : NANOSECONDS_PER_MILLISECOND};
    writer.flat = conversion_flatten_all(conversion, writer.weights.subsets, writer.weights.count,
                                         possible_details(&writer.weights));
    json_put_object(&writer.json, NULL);
    write_meta(&writer, conversion);
    firefox_write_tables(&writer);
    json_put_array(&writer.json, "threads");
    if (!writer.weights.has_times || !write_timed_threads(&writer))
        write_summed_threads(&writer);
    json_end_array(&writer.json);
    json_end_object(&writer.json);
}
