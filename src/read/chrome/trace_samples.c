// The top-level `samples` and `stackFrames` of a trace, as Hermes writes them.
#include "read/chrome/trace.h"

#include <math.h>

// Ids are any text. Those that are numbers stay numbers, so that an error can name them.
static int64_t node_id(const struct builder *builder, string_id spelled) {
    uint64_t number;
    if (text_to_u64(profile_text(builder->profile, spelled), &number) && number <= INT64_MAX)
        return (int64_t)number;
    return -1 - (int64_t)spelled;
}

static void parse_stack_frame(struct trace *trace, struct json *json, string_id id) {
    struct builder *builder = trace->builder;
    struct function function = {.has_start = true};
    struct frame frame = {0};
    string_id parent = 0;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "name"))
            function.name = json_name(json, builder);
        else if (text_is(key, "category"))
            frame.category = json_name(json, builder);
        else if (text_is(key, "funcLine"))
            function.line = json_position(json, 1);
        else if (text_is(key, "funcColumn"))
            function.column = json_position(json, 1);
        else if (text_is(key, "parent"))
            parent = json_id(json, builder);
        else
            json_skip(json);
    }
    if (!json_ok(json))
        return;
    if (!function.name)
        function.name = builder_string(builder, text_of("(anonymous)"));
    frame.site.function = profile_add_function(builder->profile, function);
    struct tree_node node = {.id = node_id(builder, id), .frame = builder_frame(builder, frame)};
    struct node_link link = {node_id(builder, parent), node_tree_add(&trace->stack_frames, node),
                             true};
    if (parent)
        VECTOR_PUSH(&trace->stack_frames.links, link);
}

void trace_parse_stack_frames(struct trace *trace, struct json *json) {
    struct text id;
    for (bool any = json_enter_optional_object(json); any && json_next_key(json, &id);)
        parse_stack_frame(trace, json, builder_string(trace->builder, id));
}

static double parse_time(struct trace *trace, struct json *json) {
    struct instant time = json_instant(json);
    return trace_nanoseconds(time, trace_origin(trace, time));
}

static void parse_sample(struct trace *trace, struct json *json) {
    struct trace_sample sample = {.time = NAN, .weight = NAN};
    string_id pid = 0;
    string_id tid = 0;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "ts"))
            sample.time = parse_time(trace, json);
        else if (text_is(key, "weight"))
            sample.weight = json_amount(json);
        else if (text_is(key, "sf"))
            sample.stack_frame = json_id(json, trace->builder);
        else if (text_is(key, "pid"))
            pid = json_id(json, trace->builder);
        else if (text_is(key, "tid"))
            tid = json_id(json, trace->builder);
        else
            json_skip(json);
    }
    sample.thread = trace_thread_index(trace, pid, tid);
    sample.weight = isnan(sample.weight) ? 1 : sample.weight;
    if (json_ok(json))
        VECTOR_PUSH(&trace->samples, sample);
}

void trace_parse_samples(struct trace *trace, struct json *json) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);)
        parse_sample(trace, json);
}

static int compare_samples(const void *left, const void *right, const void *context) {
    (void)context;
    const struct trace_sample *a = left;
    const struct trace_sample *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->time, b->time);
}

// A sample lasts until the next of its thread.
static double duration_of(const struct trace *trace, const struct trace_sample *sample) {
    bool is_last = sample == &VECTOR_LAST(&trace->samples) || sample[1].thread != sample->thread;
    return is_last ? 0 : sample[1].time - sample->time;
}

bool trace_add_samples(struct trace *trace, struct tick_weights weights) {
    struct node_tree *tree = &trace->stack_frames;
    if (trace->samples.len && !node_tree_resolve(tree, trace->in, trace->builder, true))
        return false;
    VECTOR_SORT(&trace->samples, compare_samples, NULL);
    size_t missing = 0;
    VECTOR_EACH (listed, &trace->samples) {
        node_number node = node_tree_find(tree, node_id(trace->builder, listed->stack_frame));
        missing += !node && listed->stack_frame;
        struct sample sample = {.thread = trace_thread_add(trace, listed->thread),
                                .stack = node ? node_tree_at(tree, node)->stack : 0,
                                .count = listed->weight,
                                .time = listed->time,
                                .has_time = !isnan(listed->time)};
        for (size_t i = 0; i < weights.count; i++) {
            sample.column = weights.kept[i].column;
            sample.duration = weights.kept[i].by_time ? duration_of(trace, listed) : 0;
            sample.weight = weights.kept[i].by_time ? sample.duration : listed->weight;
            builder_add(trace->builder, &sample);
        }
    }
    if (missing)
        builder_warn(
            trace->builder, "missing-nodes",
            "samples of a stack frame that is not listed: %zu of %zu; they are in no total",
            missing, trace->samples.len);
    return true;
}
