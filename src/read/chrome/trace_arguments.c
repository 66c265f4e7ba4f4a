// A span's `args` as tags. They are collected before it is known whether the event is a span.
#include "read/chrome/trace.h"

// Where tags are not kept, these few are enough to show which there are.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { EVENTS_LISTED = 2 };
#else
enum { EVENTS_LISTED = 2000 };
#endif

bool trace_arguments_matter(const struct trace *trace, char phase) {
    return trace->arguments.events_read < EVENTS_LISTED ||
           (phase == 'C' && builder_keeps(trace->builder, KEEP_MARKERS));
}

bool trace_arguments_begin(struct trace *trace) {
    buffer_truncate(&trace->arguments.text, 0);
    trace->arguments.tags.len = 0;
    return builder_keeps(trace->builder, KEEP_TAGS) ||
           trace->arguments.events_read++ < EVENTS_LISTED;
}

// An argument may be a whole document, which must not break the limit on names.
static size_t add_clipped(struct trace *trace, struct text text) {
    text = text_head(text, trace->in->options->limits.name_length / 4);
    buffer_add(&trace->arguments.text, text);
    return text.len;
}

void trace_arguments_add_key(struct trace *trace, struct text prefix, struct text key) {
    size_t len = 0;
    if (prefix.len) {
        len = add_clipped(trace, prefix) + 1;
        buffer_add_char(&trace->arguments.text, '.');
    }
    len += add_clipped(trace, key);
    VECTOR_PUSH(&trace->arguments.tags, (struct tag_text){.key = {.len = len}});
}

void trace_arguments_add_value(struct trace *trace, struct text value) {
    VECTOR_LAST(&trace->arguments.tags).value.len = add_clipped(trace, value);
}

static void drop_key(struct trace_arguments *arguments) {
    buffer_truncate(&arguments->text, arguments->text.len - VECTOR_LAST(&arguments->tags).key.len);
    arguments->tags.len--;
}

void trace_arguments_take_key(struct trace *trace, struct buffer *out) {
    struct text text = buffer_text(&trace->arguments.text);
    buffer_add(out, text_after(text, text.len - VECTOR_LAST(&trace->arguments.tags).key.len));
    drop_key(&trace->arguments);
}

void trace_arguments_read_value(struct trace *trace, struct json *json) {
    char first = json_peek(json);
    if (first == 't' || first == 'f') {
        trace_arguments_add_value(trace, text_of(json_bool(json) ? "true" : "false"));
    } else if (first == '[' || first == '{') {
        json_skip(json);
        drop_key(&trace->arguments);
    } else if (json_take_null(json)) {
        drop_key(&trace->arguments);
    } else {
        trace_arguments_add_value(trace, json_scalar_text(json));
    }
}

tag_set_id trace_arguments_tags(struct trace *trace) {
    struct trace_arguments *arguments = &trace->arguments;
    const char *at = buffer_string(&arguments->text);
    VECTOR_EACH (tag, &arguments->tags) {
        tag->key.data = at;
        tag->value.data = text_end(tag->key);
        at = text_end(tag->value);
    }
    return builder_tags(trace->builder, arguments->tags.items, arguments->tags.len);
}
