// The trace event format: its outer shapes, and the choice among the kinds of data in it.
#include "read/chrome/trace.h"

#include "read/chrome/call_frames.h"
#include "read/reader.h"

#include <math.h>

uint32_t trace_thread_index(struct trace *trace, string_id pid, string_id tid) {
    uint32_t *number = id_map_at(&trace->thread_numbers, id_pair(pid, tid));
    if (!*number) {
        VECTOR_PUSH(&trace->threads,
                    (struct trace_thread){
                        .pid = pid, .tid = tid, .origin = NO_INSTANT, .profiled_until = -HUGE_VAL});
        *number = (uint32_t)trace->threads.len;
    }
    return *number - 1;
}

thread_id trace_thread_add(const struct trace *trace, uint32_t index) {
    const struct trace_thread *thread = &trace->threads.items[index];
    return builder_thread(trace->builder,
                          (struct thread){.name = thread->name,
                                          .process = id_map_get(&trace->process_names, thread->pid),
                                          .tid = thread->tid,
                                          .pid = thread->pid});
}

struct instant trace_origin(struct trace *trace, struct instant time) {
    if (!instant_is_known(trace->origin))
        trace->origin = instant_origin(time);
    return trace->origin;
}

double trace_thread_time(struct trace_thread *thread, struct instant time) {
    if (!instant_is_known(thread->origin))
        thread->origin = instant_origin(time);
    return trace_nanoseconds(time, thread->origin);
}

static bool parse_object(struct trace *trace, struct node_parser *parser) {
    struct json *json = &parser->json;
    bool any = false;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "traceEvents"))
            any = trace_parse_events(trace, parser, false) || any;
        else if (text_is(key, "stackFrames"))
            trace_parse_stack_frames(trace, json);
        else if (text_is(key, "samples"))
            trace_parse_samples(trace, json);
        else
            json_skip(json);
    }
    return any;
}

static void assign_frames(struct trace *trace, struct node_parser *parser) {
    SCOPED(call_frames_free) struct call_frames frames = call_frames_make(parser);
    VECTOR_EACH (piece, &trace->pieces) {
        call_frames_assign(&frames, &piece->profile.tree);
    }
}

static bool parse(struct trace *trace) {
    SCOPED(node_parser_free)
    struct node_parser parser = {.json = {.in = trace->in}, .builder = trace->builder};
    bool any = json_peek(&parser.json) == '[' ? trace_parse_events(trace, &parser, true)
                                              : parse_object(trace, &parser);
    assign_frames(trace, &parser);
    if (json_ok(&parser.json))
        return json_finish(&parser.json);
    if (!any || !json_forgive_cut(&parser.json))
        return false;
    if (!input_cut_cause(trace->in))
        builder_warn(trace->builder, "cut-short",
                     "the JSON is cut off after %" PRIu64 " bytes; it was read that far",
                     input_offset(trace->in) + input_available(trace->in));
    return true;
}

static bool samples_have_times(const struct trace *trace) {
    VECTOR_EACH (piece, &trace->pieces) {
        if (!cpu_profile_has_times(&piece->profile))
            return false;
    }
    VECTOR_EACH (sample, &trace->samples) {
        if (isnan(sample->time))
            return false;
    }
    return true;
}

static bool add_spans_alone(struct trace *trace) {
    static const struct weight_offer wall = {"wall", UNIT_NANOSECONDS};
    return builder_offer_weights(trace->builder, &wall, 1, 0) && trace_add_spans(trace, 0);
}

static void warn_of_samples(const struct trace *trace, weight_id column, bool timed) {
    if (!timed)
        builder_warn_of(trace->builder, column, "missing-times",
                        "some samples have no time, so all are counted rather than timed");
    if (trace->has_spans)
        builder_warn_of(trace->builder, column, "spans-left-out",
                        "has both samples and spans, which cover the same time, so only the "
                        "samples were counted; see the spans with --weight spans");
}

static bool add_kept_weights(struct trace *trace) {
    enum { WALL, SAMPLES, SPANS };
    static const struct weight_offer offers[] = {
        {"wall", UNIT_NANOSECONDS}, {"samples", UNIT_SAMPLES}, {"spans", UNIT_NANOSECONDS}};
    trace_join_profiles(trace);
    trace_async_pair(trace);
    if (!trace->pieces.len && !trace->samples.len)
        return add_spans_alone(trace);
    size_t first = samples_have_times(trace) ? WALL : SAMPLES;
    size_t last = trace->has_spans ? SPANS : SAMPLES;
    if (!builder_offer_weights(trace->builder, offers + first, last - first + 1, 0))
        return false;
    struct tick_weights of_samples = {0};
    VECTOR_EACH (kept, &trace->builder->kept) {
        if (first + kept->offer != SPANS) {
            of_samples.kept[of_samples.count++] =
                (struct tick_weight){kept->column, first + kept->offer == WALL};
            warn_of_samples(trace, kept->column, first == WALL);
        } else if (!trace_add_spans(trace, kept->column)) {
            return false;
        }
    }
    return !of_samples.count ||
           (trace_add_profiles(trace, of_samples) && trace_add_samples(trace, of_samples));
}

static void trace_free(struct trace *trace) {
    VECTOR_EACH (thread, &trace->threads) {
        vector_free(&thread->edges);
        vector_free(&thread->edge_tags);
        vector_free(&thread->spans);
        vector_free(&thread->async_spans);
    }
    VECTOR_EACH (piece, &trace->pieces) {
        cpu_profile_free(&piece->profile);
    }
    vector_free(&trace->threads);
    id_map_free(&trace->thread_numbers);
    id_map_free(&trace->process_names);
    id_map_free(&trace->frames);
    buffer_free(&trace->arguments.text);
    vector_free(&trace->arguments.tags);
    vector_free(&trace->async_edges);
    id_map_free(&trace->async_frames);
    vector_free(&trace->marks);
    vector_free(&trace->pieces);
    node_tree_free(&trace->stack_frames);
    vector_free(&trace->samples);
}

static bool read_trace(struct input *in, struct builder *builder) {
    SCOPED(trace_free)
    struct trace trace = {
        .in = in, .builder = builder, .origin = NO_INSTANT, .piece = trace_empty_piece()};
    if (!parse(&trace) || !add_kept_weights(&trace))
        return false;
    trace_add_markers(&trace);
    return true;
}

static const char *const keys[] = {"traceEvents", "stackFrames", "*.ph", NULL};

const struct reader trace_reader = {
    .name = "trace-event",
    .description = "trace events, as from Chrome's DevTools, Hermes and many tracers",
    .json_keys = keys,
    .read = read_trace,
};
