// The nesting of processes. Before version 4 `libs` was JSON inside a string, and before version 5
// so was each child process, as an item of `threads`.
#include "read/gecko/document.h"

#include <math.h>

struct open_process {
    size_t index;
    bool in_children;
};

struct parser {
    struct gecko_document *document;
    struct builder *builder;
    VECTOR(struct text) quoted_processes;
    bool in_quoted_process;
};

// JSON that stood in a string, with an input of its own.
struct quoted_json {
    struct json json;
    struct buffer path;
};

static void quoted_json_open(struct quoted_json *quoted, struct text text, const struct input *in) {
    buffer_printf(&quoted->path, "%s, in a string of JSON", in->path);
    quoted->json.in = input_from_memory(buffer_string(&quoted->path), text, in->options, in->err);
}

static void quoted_json_close(struct quoted_json *quoted) {
    json_free(&quoted->json);
    input_drop(&quoted->json.in);
    buffer_free(&quoted->path);
}

// An input would unpack a string that starts like gzip, so only JSON's first byte is let through.
static struct text read_quoted_json(struct json *json, const char *bracket) {
    struct text text = text_trim(json_string(json));
    if (!text_starts_with(text, bracket))
        json_fail(json, "expected a string that holds JSON, starting with '%s'", bracket);
    return text;
}

static void parse_libs(struct json *json, struct builder *builder, struct gecko_process *process) {
    if (json_peek(json) != '"') {
        gecko_parse_mappings(json, builder, process);
        return;
    }
    struct text text = read_quoted_json(json, "[");
    if (!json_ok(json))
        return;
    SCOPED(quoted_json_close) struct quoted_json quoted = {0};
    quoted_json_open(&quoted, text, json->in);
    gecko_parse_mappings(&quoted.json, builder, process);
    if (!json_finish(&quoted.json))
        json_fail(json, "'libs' is unreadable");
}

static void keep_quoted_process(struct parser *parser, struct json *json) {
    if (parser->in_quoted_process)
        json_fail(json, "a process in a string holds another such process");
    struct text text = read_quoted_json(json, "{");
    text.data = arena_copy(&parser->document->strings, text);
    if (json_ok(json))
        VECTOR_PUSH(&parser->quoted_processes, text);
}

static void parse_threads(struct parser *parser, struct json *json, struct gecko_process *process) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        if (json_peek(json) == '"')
            keep_quoted_process(parser, json);
        else
            VECTOR_PUSH(&process->threads,
                        gecko_parse_thread(json, parser->builder, &parser->document->strings));
    }
}

static void parse_member(struct parser *parser, struct json *json, struct text key, size_t index) {
    struct gecko_process *process = &parser->document->processes.items[index];
    if (text_is(key, "meta"))
        gecko_parse_meta(json, parser->builder, &process->meta);
    else if (text_is(key, "libs"))
        parse_libs(json, parser->builder, process);
    else if (text_is(key, "counters") && builder_keeps(parser->builder, KEEP_MARKERS))
        gecko_parse_counters(json, parser->builder, process);
    else if (text_is(key, "threads"))
        parse_threads(parser, json, process);
    else
        json_skip(json);
}

static struct open_process enter_process(struct gecko_document *document, struct json *json) {
    json_enter_object(json);
    VECTOR_PUSH(&document->processes,
                (struct gecko_process){.meta = {.start_time = NAN, .interval = NAN}});
    return (struct open_process){.index = document->processes.len - 1};
}

// A DevTools recording counts as a process without threads, and its `profile` as its child.
static bool parse_processes(struct parser *parser, struct json *json) {
    SCOPED(vector_free) VECTOR(struct open_process) path = {0};
    VECTOR_PUSH(&path, enter_process(parser->document, json));
    while (path.len) {
        struct open_process *open = &VECTOR_LAST(&path);
        struct text key = text_of("");
        open->in_children = open->in_children && json_next_item(json);
        if (open->in_children && json_peek(json) == '"')
            keep_quoted_process(parser, json);
        else if (!open->in_children && !json_next_key(json, &key))
            path.len--;
        else if (open->in_children || text_is(key, "profile"))
            VECTOR_PUSH(&path, enter_process(parser->document, json));
        else if (text_is(key, "processes"))
            open->in_children = json_enter_optional_array(json);
        else
            parse_member(parser, json, key, open->index);
    }
    return json_finish(json);
}

bool gecko_parse(struct gecko_document *document, struct input *in, struct builder *builder) {
    SCOPED(json_free) struct json json = {.in = in};
    struct parser parser = {.document = document, .builder = builder};
    bool parsed = parse_processes(&parser, &json);
    parser.in_quoted_process = true;
    for (size_t i = 0; parsed && i < parser.quoted_processes.len; i++) {
        SCOPED(quoted_json_close) struct quoted_json quoted = {0};
        quoted_json_open(&quoted, parser.quoted_processes.items[i], in);
        parsed = parse_processes(&parser, &quoted.json);
    }
    vector_free(&parser.quoted_processes);
    return parsed;
}

void gecko_document_free(struct gecko_document *document) {
    VECTOR_EACH (process, &document->processes) {
        VECTOR_EACH (thread, &process->threads) {
            gecko_thread_free(thread);
        }
        VECTOR_EACH (counter, &process->counters) {
            gecko_table_free(&counter->samples);
        }
        vector_free(&process->counters);
        vector_free(&process->threads);
        vector_free(&process->mappings);
        vector_free(&process->meta.categories);
    }
    vector_free(&document->processes);
    arena_free(&document->strings);
}
