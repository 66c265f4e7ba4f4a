// The Firefox Profiler's processed format, as samply writes it: JSON, or JSON in a JSLB container.
// Each thread joins the profile as soon as all that it refers to has been read, and is then freed.
#include "base/time_units.h"
#include "read/clock.h"
#include "read/firefox/cpu_deltas.h"
#include "read/firefox/parsed_ahead.h"
#include "read/firefox/threads.h"
#include "read/reader.h"

enum { OLDEST_VERSION = 24, NEWEST_VERSION = 75 };

struct reading {
    struct firefox_parser parser;
    struct firefox_meta meta;
    struct firefox_holder shared; // with the top level's libraries
    bool has_shared, has_threads;
    VECTOR(struct firefox_holder) waiting;
    size_t surveyed; // of those
    struct delta_survey deltas;
    struct thread_adder adder;
    firefox_counter_vector counters;
};

static void reading_free(struct reading *reading) {
    thread_adder_free(&reading->adder);
    VECTOR_EACH (thread, &reading->waiting) {
        firefox_holder_free(thread);
    }
    vector_free(&reading->waiting);
    firefox_counters_free(&reading->counters);
    firefox_holder_free(&reading->shared);
    vector_free(&reading->meta.categories);
    extension_free(&reading->meta.extension);
}

static bool is_complete(const struct reading *reading, const struct firefox_holder *thread) {
    bool self_contained = thread->strings.present && thread->tables[TABLE_STACKS].present &&
                          !thread->tables[TABLE_FUNCTIONS].columns[COL_SOURCE].present;
    return reading->meta.present && (thread->has_libraries || reading->shared.has_libraries) &&
           (self_contained || reading->has_shared);
}

// Goes through the waiting threads as far as they are complete, or through all at the file's end.
static void survey_waiting(struct reading *reading, bool at_end) {
    struct firefox_meta *meta = &reading->meta;
    bool was_decided = reading->deltas.verdict;
    for (; reading->surveyed < reading->waiting.len; reading->surveyed++) {
        const struct firefox_holder *thread = &reading->waiting.items[reading->surveyed];
        if (!at_end && !is_complete(reading, thread))
            break;
        if (!thread_is_per_cpu(thread))
            delta_survey_add(&reading->deltas, meta, &thread->tables[TABLE_SAMPLES]);
    }
    if (at_end)
        delta_survey_close(&reading->deltas, meta);
    reading->parser.need_first_times = !reading->deltas.verdict;
    if (!was_decided && reading->deltas.verdict == DELTAS_ARE_PERIODS)
        meta->cpu_max =
            fmax(round(meta->interval * NANOSECONDS_PER_MILLISECOND / meta->cpu_unit), 1);
}

// Adds all the waiting threads, or none.
static bool add_waiting(struct reading *reading, bool at_end) {
    survey_waiting(reading, at_end);
    if (!reading->deltas.verdict || reading->surveyed < reading->waiting.len)
        return true;
    VECTOR_EACH (thread, &reading->waiting) {
        if (reading->deltas.verdict == DELTAS_ARE_BLANK)
            column_free(&thread->tables[TABLE_SAMPLES].columns[COL_CPU]);
        if (!thread_adder_add(&reading->adder, thread))
            return false;
    }
    reading->waiting.len = reading->surveyed = 0;
    return true;
}

// Takes what `thread` holds.
static void take_thread(struct reading *reading, struct firefox_holder *thread) {
    VECTOR_PUSH(&reading->waiting, *thread);
    *thread = (struct firefox_holder){0};
    if (json_ok(reading->parser.json) && !add_waiting(reading, false))
        reading->parser.json->failed = true;
}

static void read_threads(struct reading *reading) {
    struct firefox_parser *parser = &reading->parser;
    struct parsed_threads *parsed = threads_parsed_here(parser);
    FOLLOW_SLAB(scope, parser);
    reading->has_threads = true;
    for (size_t i = 0; parsed && i < parsed->list.len; i++)
        take_thread(reading, &parsed->list.items[i]);
    for (bool any = !parsed && json_enter_array(parser->json);
         any && json_next_item(parser->json);) {
        struct firefox_holder thread = {0};
        firefox_parse_thread(parser, &thread);
        take_thread(reading, &thread);
    }
    if (!thread_adder_wait(&reading->adder))
        parser->json->failed = true;
}

static void read_top_level(struct reading *reading) {
    struct firefox_parser *parser = &reading->parser;
    struct text key;
    for (json_enter_object(parser->json); json_next_key(parser->json, &key);) {
        if (text_is(key, "meta") && !reading->meta.present) {
            firefox_parse_meta(parser, &reading->meta);
        } else if (text_is(key, "libs")) {
            firefox_parse_libraries(parser, &reading->shared);
        } else if (text_is(key, "shared") && !reading->has_shared) {
            firefox_parse_holder(parser, &reading->shared);
            reading->has_shared = true;
        } else if (text_is(key, "counters") && builder_keeps(parser->builder, KEEP_MARKERS)) {
            firefox_parse_counters(parser, &reading->counters);
        } else if (text_is(key, "threads")) {
            read_threads(reading);
        } else {
            json_skip(parser->json);
        }
    }
    if (!reading->has_threads)
        json_fail(parser->json, "the profile has no threads");
}

static void describe_source(const struct reading *reading) {
    struct builder *builder = reading->parser.builder;
    const struct firefox_meta *meta = &reading->meta;
    struct source *source = builder_source(builder);
    source->version = meta->version >= 0 ? builder_number(builder, meta->version) : 0;
    source->interval = meta->times_are_bytes ? 0 : round(fmax(meta->interval, 0) * 1e6);
    builder->profile->unwound |= meta->extension.unwound;
    if (reading->adder.samples == SAMPLES_SAVED) {
        source->interval = meta->extension.interval;
        source->duration = meta->extension.duration;
        builder_set_clock(builder, (struct file_clock){true, 0, source->duration});
    }
    source->needs_times = source->duration == 0 && reading->adder.asked != FIREFOX_WALL;
    if (!source->producer && meta->from_samply)
        source->producer = builder_string(builder, text_of("samply"));
    if (reading->deltas.verdict == DELTAS_ARE_PERIODS)
        builder_warn(builder, "estimated-cpu",
                     "its CPU deltas exceed the time that passed, as when samply imports cycles, "
                     "so each sample counts at most one interval of CPU time; give profq the "
                     "perf.data file instead");
    if (meta->version < OLDEST_VERSION || meta->version > NEWEST_VERSION)
        builder_warn(builder, "unknown-version",
                     "has format version %" PRId64 ", and profq knows %d to %d, so any result may "
                     "be wrong; %s",
                     MAX(meta->version, 0), OLDEST_VERSION, NEWEST_VERSION,
                     meta->version > NEWEST_VERSION ? "update profq"
                                                    : "save it again from the Firefox Profiler");
}

static struct firefox_parser parser_for(const struct thread_adder *adder) {
    return (struct firefox_parser){
        .builder = adder->builder,
        .need_first_times = true,
        .need_times = builder_keeps(adder->builder, KEEP_TIMES | KEEP_MARKERS) ||
                      thread_adder_keeps(adder, FIREFOX_WALL, FIREFOX_WALL),
        .need_native_allocations =
            thread_adder_keeps(adder, FIREFOX_NATIVE_ALLOCATED, FIREFOX_NATIVE_RETAINED),
        .need_js_allocations =
            thread_adder_keeps(adder, FIREFOX_JS_ALLOCATED, FIREFOX_JS_ALLOCATED)};
}

static void prepare_json(struct input *in, const struct read_options *options) {
    struct builder builder = {.options = options};
    struct thread_adder adder = thread_adder_make(in, &builder, NULL, NULL);
    threads_parse_ahead(in, parser_for(&adder));
}

static bool read_profile(struct input *in, struct builder *builder, struct slabs *slabs) {
    SCOPED(json_free) struct json json = {.in = in};
    SCOPED(reading_free) struct reading reading = {.meta = {.version = -1, .cpu_unit = 1e3}};
    reading.adder = thread_adder_make(in, builder, &reading.meta, &reading.shared);
    reading.parser = parser_for(&reading.adder);
    reading.parser.json = &json;
    reading.parser.slabs = slabs;
    reading.parser.builder_user = &reading.adder.task;
    struct slab_scope root = {0};
    if (slabs)
        slab_scope_open_root(&root, slabs, &reading.parser.json);
    read_top_level(&reading);
    slab_scope_close(&root);
    if (!(slabs ? json_ok(&json) : json_finish(&json)))
        return false;
    if (!add_waiting(&reading, true) || !thread_adder_wait(&reading.adder))
        return false;
    describe_source(&reading);
    firefox_add_counters(builder, &reading.counters);
    return thread_adder_finish(&reading.adder);
}

static bool read_json(struct input *in, struct builder *builder) {
    return read_profile(in, builder, NULL);
}

static bool read_jslb(struct input *in, struct builder *builder) {
    struct slabs slabs = {0};
    bool read = slabs_read(&slabs, in) && read_profile(in, builder, &slabs);
    vector_free(&slabs.list);
    return read;
}

static bool sniff_jslb(struct text head, bool whole) {
    (void)whole;
    return text_starts_with(head, JSLB_MAGIC);
}

static const char *const json_keys[] = {
    "meta.preprocessedProfileVersion",
    "shared.stringArray",
    "shared.stackTable",
    "shared.frameTable",
    "shared.funcTable",
    "threads.*.stringArray",
    "threads.*.funcTable",
    "threads.*.samples.length",
    "threads.*.samples.stack",
    NULL,
};

const struct reader firefox_reader = {
    .name = "firefox",
    .description = "samply, and the Firefox Profiler's processed JSON",
    .json_keys = json_keys,
    .read = read_json,
    .prepare = prepare_json,
};

const struct reader jslb_reader = {
    .name = "jslb",
    .description = "the Firefox Profiler's binary container, JSLB",
    .sniff = sniff_jslb,
    .read = read_jslb,
};
