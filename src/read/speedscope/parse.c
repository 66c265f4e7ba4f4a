#include "read/speedscope/document.h"

static void parse_frames(struct json *json, struct builder *builder,
                         speedscope_frame_vector *frames) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        struct speedscope_frame frame = {0};
        struct text key;
        for (json_enter_object(json); json_next_key(json, &key);) {
            if (text_is(key, "name"))
                frame.name = json_name(json, builder);
            else if (text_is(key, "file"))
                frame.file = json_name(json, builder);
            else if (text_is(key, "line"))
                frame.line = json_position(json, 1);
            else if (text_is(key, "col"))
                frame.column = json_position(json, 1);
            else
                json_skip(json);
        }
        VECTOR_PUSH(frames, frame);
    }
}

static void parse_weights(struct json *json, struct speedscope_thread *thread) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        struct weight_run run = {.count = 1};
        if (!char_is_digit(json_peek(json)) && json_take_non_finite(json))
            thread->unknown_weights++;
        else
            run.weight = json_check_amount(json, json_number_run(json, &run.count));
        thread->weight_count += run.count;
        if (thread->weights.len && VECTOR_LAST(&thread->weights).weight == run.weight)
            VECTOR_LAST(&thread->weights).count += run.count;
        else
            VECTOR_PUSH(&thread->weights, run);
    }
}

static char parse_event_type(struct json *json) {
    struct text type = json_string(json);
    if (text_is(type, "O") || text_is(type, "C"))
        return type.data[0];
    json_fail(json, "an event's type is \"%.*s\", not \"O\" or \"C\"",
              TEXT_ARG(text_head(type, 40)));
    return '\0';
}

static struct call_event parse_event(struct json *json, struct speedscope_thread *thread) {
    struct call_event event = {0};
    struct instant at = NO_INSTANT;
    char type = '\0';
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "type"))
            type = parse_event_type(json);
        else if (text_is(key, "frame"))
            event.call = speedscope_parse_index(json);
        else if (text_is(key, "at"))
            at = json_instant(json);
        else
            json_skip(json);
    }
    if (!type || !event.call || !instant_is_known(at))
        json_fail(json, "an event needs 'type', 'frame' and 'at'");
    if (!thread->events.len)
        thread->origin = instant_origin(at);
    event.time = instant_since(at, thread->origin);
    event.frame = type == 'O' ? event.call : 0;
    return event;
}

static void parse_events(struct json *json, struct speedscope_thread *thread) {
    thread->has_events = json_enter_optional_array(json);
    while (thread->has_events && json_next_item(json)) {
        struct call_event event = parse_event(json, thread);
        VECTOR_PUSH(&thread->events, event);
    }
}

static struct speedscope_thread parse_thread(struct json *json, struct builder *builder) {
    struct speedscope_thread thread = {.offset = input_offset(json->in), .end = NO_INSTANT};
    stack_tree_init(&thread.tree);
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "type"))
            thread.type = json_name(json, builder);
        else if (text_is(key, "name"))
            thread.name = json_name(json, builder);
        else if (text_is(key, "unit"))
            thread.unit = json_name(json, builder);
        else if (text_is(key, "endValue"))
            thread.end = json_instant(json);
        else if (text_is(key, "frames"))
            parse_frames(json, builder, &thread.frames);
        else if (text_is(key, "samples"))
            speedscope_parse_samples(json, &thread);
        else if (text_is(key, "weights"))
            parse_weights(json, &thread);
        else if (text_is(key, "events"))
            parse_events(json, &thread);
        else
            json_skip(json);
    }
    stack_tree_seal(&thread.tree);
    return thread;
}

static void parse_shared(struct json *json, struct builder *builder,
                         struct speedscope_document *document) {
    struct text key;
    for (bool any = json_enter_optional_object(json); any && json_next_key(json, &key);) {
        if (text_is(key, "frames"))
            parse_frames(json, builder, &document->frames);
        else
            json_skip(json);
    }
}

bool speedscope_parse(struct speedscope_document *document, struct input *in,
                      struct builder *builder) {
    SCOPED(json_free) struct json json = {.in = in};
    bool has_profiles = false;
    struct text key;
    for (json_enter_object(&json); json_next_key(&json, &key);) {
        if (text_is(key, "shared")) {
            parse_shared(&json, builder, document);
        } else if (text_is(key, "profiles")) {
            for (has_profiles = json_enter_array(&json); json_next_item(&json);)
                VECTOR_PUSH(&document->threads, parse_thread(&json, builder));
        } else if (text_is(key, "exporter")) {
            document->exporter = json_name(&json, builder);
        } else if (text_is(key, "name")) {
            document->name = json_name(&json, builder);
        } else {
            json_skip(&json);
        }
    }
    return json_finish(&json) && (has_profiles || json_fail(&json, "'profiles' is missing"));
}

void speedscope_thread_free(struct speedscope_thread *thread) {
    vector_free(&thread->frames);
    stack_tree_free(&thread->tree);
    vector_free(&thread->stacks);
    vector_free(&thread->weights);
    vector_free(&thread->events);
}

void speedscope_document_free(struct speedscope_document *document) {
    VECTOR_EACH (thread, &document->threads) {
        speedscope_thread_free(thread);
    }
    vector_free(&document->threads);
    vector_free(&document->frames);
}
