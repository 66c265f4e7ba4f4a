// One trace event. Its `args` may come before the name and phase that give them their meaning, and
// may hold anything, so a member of an unexpected type is passed over.
#include "read/chrome/trace.h"

#include <math.h>

static bool is_number_next(struct json *json) {
    char first = json_peek(json);
    return first == '-' || char_is_digit(first);
}

static bool is_scalar_next(struct json *json) {
    return json_peek(json) == '"' || is_number_next(json);
}

// Skips any other value.
static bool enter_if_object(struct json *json) {
    if (json_peek(json) == '{')
        return json_enter_object(json);
    json_skip(json);
    return false;
}

// Passes over a value that means nothing but a tag.
static void take_as_tag(struct trace *trace, const struct trace_event *event, struct json *json) {
    if (event->has_tags)
        trace_arguments_read_value(trace, json);
    else
        json_skip(json);
}

// An object within `args`. V8's profiles are in the one called `data`.
static void parse_inner_arguments(struct trace *trace, struct trace_event *event,
                                  struct node_parser *parser, struct text prefix, bool is_data) {
    struct json *json = &parser->json;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        // Peeking may move the window from under the key.
        bool is_profile = is_data && text_is(key, "cpuProfile");
        bool is_deltas = is_data && text_is(key, "timeDeltas");
        struct instant *time = !is_data                    ? NULL
                               : text_is(key, "startTime") ? &trace->piece.start
                               : text_is(key, "endTime")   ? &trace->piece.end
                                                           : NULL;
        if (!is_profile && !is_deltas && !time) {
            if (event->has_tags)
                trace_arguments_add_key(trace, prefix, key);
            take_as_tag(trace, event, json);
        } else if (is_profile && json_peek(json) == '{') {
            cpu_profile_parse(&trace->piece.profile, parser);
        } else if (is_deltas && json_peek(json) == '[') {
            cpu_profile_parse_deltas(json, &trace->deltas);
        } else if (time && is_number_next(json)) {
            *time = json_instant(json);
        } else {
            json_skip(json);
        }
    }
}

static void parse_argument(struct trace *trace, struct trace_event *event,
                           struct node_parser *parser, struct text key) {
    struct json *json = &parser->json;
    bool is_data = text_is(key, "data");
    bool is_line = text_is(key, "line");
    string_id *name = text_is(key, "name")       ? &event->named
                      : text_is(key, "filename") ? &event->file
                                                 : NULL;
    event->has_average |= text_is(key, "avg ms");
    event->has_function_line |= text_is(key, "funcLine");
    if (event->has_tags)
        trace_arguments_add_key(trace, text_of(""), key);
    if (json_peek(json) == '{' && (is_data || event->has_tags)) {
        LOCAL_BUFFER(prefix);
        if (event->has_tags)
            trace_arguments_take_key(trace, &prefix);
        parse_inner_arguments(trace, event, parser, buffer_text(&prefix), is_data);
    } else if ((is_line || name) && is_scalar_next(json)) {
        struct text value = json_scalar_text(json);
        uint64_t line;
        if (name)
            *name = builder_string(parser->builder, value);
        else if (text_to_u64(value, &line) && line <= UINT32_MAX)
            event->line = (uint32_t)line;
        if (event->has_tags)
            trace_arguments_add_value(trace, value);
    } else {
        take_as_tag(trace, event, json);
    }
}

static void parse_arguments(struct trace *trace, struct trace_event *event,
                            struct node_parser *parser) {
    bool may_be_counter =
        builder_keeps(trace->builder, KEEP_MARKERS) && (!event->phase || event->phase == 'C');
    event->lists_tags = trace_arguments_begin(trace);
    event->has_tags = event->lists_tags || may_be_counter;
    struct text key;
    for (bool any = enter_if_object(&parser->json); any && json_next_key(&parser->json, &key);)
        parse_argument(trace, event, parser, key);
}

static string_id parse_id(struct node_parser *parser) {
    if (is_scalar_next(&parser->json))
        return json_id(&parser->json, parser->builder);
    json_skip(&parser->json);
    return 0;
}

// {"local": ID} or {"global": ID}
static string_id parse_scoped_id(struct node_parser *parser) {
    string_id id = 0;
    struct text scope;
    for (bool any = enter_if_object(&parser->json); any && json_next_key(&parser->json, &scope);)
        id = parse_id(parser);
    return id;
}

static char parse_phase(struct json *json) {
    struct text phase = json_scalar_text(json);
    if (phase.len != 1)
        return '\0';
    return phase.data[0];
}

static char parse_scope(struct json *json) {
    if (json_peek(json) == '"')
        return parse_phase(json);
    json_skip(json);
    return '\0';
}

static void parse_members(struct trace *trace, struct trace_event *event,
                          struct node_parser *parser) {
    struct json *json = &parser->json;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "ph"))
            event->phase = parse_phase(json);
        else if (text_is(key, "name"))
            event->name = parse_id(parser);
        else if (text_is(key, "cat"))
            event->category = parse_id(parser);
        else if (text_is(key, "pid"))
            event->pid = parse_id(parser);
        else if (text_is(key, "tid"))
            event->tid = parse_id(parser);
        else if (text_is(key, "id"))
            event->id = parse_id(parser);
        else if (text_is(key, "ts"))
            event->time = json_instant(json);
        else if (text_is(key, "dur"))
            event->duration = json_amount(json);
        else if (text_is(key, "tdur"))
            event->thread_duration = json_amount(json);
        else if (text_is(key, "args"))
            parse_arguments(trace, event, parser);
        else if (text_is(key, "id2"))
            event->id = parse_scoped_id(parser);
        else if (text_is(key, "s"))
            event->scope = parse_scope(json);
        else
            json_skip(json);
    }
}

static frame_id make_frame(struct builder *builder, const struct trace_event *event, bool placed) {
    struct function function = {.name = event->name ? event->name
                                                    : builder_string(builder, text_of("(unnamed)")),
                                .file = placed ? event->file : 0,
                                .line = placed ? event->line : 0};
    struct site site = {profile_add_function(builder->profile, function), function.file,
                        function.line};
    return builder_frame(builder, (struct frame){.site = site, .category = event->category});
}

static frame_id add_frame(struct trace *trace, const struct trace_event *event) {
    // With other tracers a `filename` is what the code worked on, not where it is.
    if (text_is(profile_text(trace->builder->profile, event->category), "py-spy"))
        return make_frame(trace->builder, event, true);
    uint32_t *frame = id_map_at(&trace->frames, id_pair(event->name, event->category));
    if (!*frame)
        *frame = make_frame(trace->builder, event, false);
    return *frame;
}

static struct trace_thread *thread_of(struct trace *trace, const struct trace_event *event) {
    uint32_t index = trace_thread_index(trace, event->pid, event->tid);
    return &trace->threads.items[index];
}

static tag_set_id tags_of(struct trace *trace, const struct trace_event *event) {
    return event->lists_tags ? trace_arguments_tags(trace) : 0;
}

// After its spans, LLVM adds up those of each name, and writes the sum as one more.
static bool is_summary(const struct trace_event *event, struct text name) {
    return event->has_average && text_starts_with(name, "Total ");
}

// py-spy, dotnet-trace and the converter of Hermes profiles turn samples into B and E events.
static bool is_from_sampler(const struct trace *trace, const struct trace_event *event) {
    struct text category = profile_text(trace->builder->profile, event->category);
    return text_is(category, "py-spy") || text_is(category, "sampleEvent") ||
           event->has_function_line;
}

static void keep_span(struct trace *trace, const struct trace_event *event) {
    double duration = isnan(event->duration) ? event->thread_duration : event->duration;
    if (!instant_is_known(event->time) || (event->phase == 'X' && !(duration >= 0))) {
        trace->unusable_spans++;
        return;
    }
    trace->has_spans = true;
    trace->spans_are_sampled = trace->spans_are_sampled || is_from_sampler(trace, event);
    struct trace_thread *thread = thread_of(trace, event);
    frame_id frame = event->phase == 'E' ? 0 : add_frame(trace, event);
    double start = trace_thread_time(thread, event->time);
    tag_set_id tags = tags_of(trace, event);
    if (event->phase == 'X') {
        double end = trace_thread_time(thread, instant_after(event->time, duration));
        VECTOR_PUSH(&thread->spans, (struct trace_span){start, end, frame, {tags}});
        return;
    }
    VECTOR_PUSH(&thread->edges, (struct call_event){start, frame, event->name});
    if (builder_keeps(trace->builder, KEEP_TAGS))
        VECTOR_PUSH(&thread->edge_tags, (struct call_event){start, frame, tags});
}

static uint64_t async_key(const struct trace_event *event) {
    return hash_pair(id_pair(event->pid, event->id), id_pair(event->category, event->name));
}

static void keep_async_edge(struct trace *trace, const struct trace_event *event) {
    if (!instant_is_known(event->time)) {
        trace->unusable_spans++;
        return;
    }
    struct async_edge edge = {.time = event->time,
                              .key = async_key(event),
                              .thread = trace_thread_index(trace, event->pid, event->tid),
                              .frame = event->phase == 'b' ? add_frame(trace, event) : 0,
                              .tags = tags_of(trace, event),
                              .is_llvm =
                                  event->category == event->name &&
                                  text_is(profile_text(trace->builder->profile, event->id), "0")};
    trace_async_add(trace, edge);
}

static void keep_piece(struct trace *trace, const struct trace_event *event, enum piece_kind kind) {
    struct profile_piece piece = trace->piece;
    trace->piece.profile = cpu_profile_empty();
    if (trace->deltas.len) {
        vector_free(&piece.profile.deltas);
        piece.profile.deltas = trace->deltas;
        trace->deltas = (double_vector){0};
    }
    piece.kind = kind;
    piece.pid = event->pid;
    piece.id = event->id;
    piece.thread = trace_thread_index(trace, event->pid, event->tid);
    piece.time = instant_is_known(event->time) ? event->time : (struct instant){0};
    VECTOR_PUSH(&trace->pieces, piece);
}

static void keep_mark(struct trace *trace, const struct trace_event *event) {
    if (!event->phase || !strchr("XBEbeSFiInRC", event->phase) ||
        trace->piece.profile.tree.nodes.len)
        return;
    struct trace_mark mark = {.time = event->time,
                              .key = async_key(event),
                              .name = event->name,
                              .thread = trace_thread_index(trace, event->pid, event->tid),
                              .phase = event->phase,
                              .scope = event->scope};
    if (event->phase == 'X')
        mark.amount = isnan(event->duration) ? event->thread_duration : event->duration;
    if (event->phase != 'C' || event->has_tags)
        trace_keep_mark(trace, mark, event->id);
}

void trace_keep_event(struct trace *trace, const struct trace_event *event) {
    struct text name = profile_text(trace->builder->profile, event->name);
    const struct cpu_profile *profile = &trace->piece.profile;
    if (is_summary(event, name))
        return;
    if (builder_keeps(trace->builder, KEEP_MARKERS))
        keep_mark(trace, event);
    if (text_is(name, "CpuProfile") && profile->tree.nodes.len)
        keep_piece(trace, event, PIECE_WHOLE);
    else if (event->phase == 'B' || event->phase == 'E' || event->phase == 'X')
        keep_span(trace, event);
    else if (event->phase == 'b' || event->phase == 'e')
        keep_async_edge(trace, event);
    else if (text_is(name, "Profile") &&
             (event->phase == 'P' || instant_is_known(trace->piece.start)))
        keep_piece(trace, event, PIECE_START);
    else if (text_is(name, "ProfileChunk"))
        keep_piece(trace, event, PIECE_CHUNK);
    else if (event->phase == 'M' && text_is(name, "thread_name"))
        thread_of(trace, event)->name = event->named;
    else if (event->phase == 'M' && text_is(name, "process_name"))
        *id_map_at(&trace->process_names, event->pid) = event->named;
}

void trace_parse_event(struct trace *trace, struct node_parser *parser) {
    struct trace_event event = EMPTY_TRACE_EVENT;
    parse_members(trace, &event, parser);
    if (json_ok(&parser->json))
        trace_keep_event(trace, &event);
    cpu_profile_free(&trace->piece.profile);
    trace->piece = trace_empty_piece();
    vector_free(&trace->deltas);
}
