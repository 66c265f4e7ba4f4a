#include "mcp/reply.h"

#include "mcp/worker.h"

#include <unistd.h>

struct exchange *exchange_new(bool is_batch) {
    struct exchange *exchange = NEW(struct exchange);
    *exchange = (struct exchange){.is_batch = is_batch, .holders = 1};
    return exchange;
}

// A failed write means that the client has gone, which the server's poll tells it.
void exchange_release(struct exchange **handle) {
    struct exchange *exchange = *handle;
    *handle = NULL;
    if (--exchange->holders)
        return;
    if (exchange->text.len) {
        buffer_add_string(&exchange->text, exchange->is_batch ? "]\n" : "\n");
        write_fully(STDOUT_FILENO, buffer_text(&exchange->text));
    }
    buffer_free(&exchange->text);
    memory_free(exchange);
}

struct reply_target reply_target_hold(struct reply_target target) {
    target.id.spelled.data = memory_copy(target.id.spelled.data, target.id.spelled.len);
    target.exchange->holders++;
    return target;
}

void reply_target_release(struct reply_target *target) {
    memory_drop(&target->id.spelled.data);
    exchange_release(&target->exchange);
}

static void begin(struct reply *reply, const struct reply_target *target, const char *part) {
    struct buffer *text = &target->exchange->text;
    if (target->exchange->is_batch)
        buffer_add_char(text, text->len ? ',' : '[');
    *reply = (struct reply){{.out = sink_to_buffer(text)}, target->exchange};
    json_put_object(&reply->json, NULL);
    json_put_string(&reply->json, "jsonrpc", "2.0");
    if (target->id.is_string)
        json_put_text(&reply->json, "id", target->id.spelled);
    else if (target->id.spelled.data) // as it was spelled, since it may not fit any type
        sink_printf(reply->json.out, ",\"id\":%.*s", TEXT_ARG(target->id.spelled));
    json_put_object(&reply->json, part);
}

void reply_put_server(struct reply *reply, const char *key) {
    json_put_object(&reply->json, key);
    json_put_string(&reply->json, "name", "profq");
    json_put_string(&reply->json, "version", PROFQ_VERSION);
    json_end_object(&reply->json);
}

void reply_begin_result(struct reply *reply, const struct reply_target *target) {
    begin(reply, target, "result");
    if (!target->is_stateless)
        return;
    json_put_string(&reply->json, "resultType", "complete");
    json_put_object(&reply->json, "_meta");
    reply_put_server(reply, "io.modelcontextprotocol/serverInfo");
    json_end_object(&reply->json);
}

void reply_begin_error(struct reply *reply, const struct reply_target *target, enum rpc_code code,
                       const char *message) {
    begin(reply, target, "error");
    json_put_integer(&reply->json, "code", code);
    json_put_string(&reply->json, "message", message);
}

void reply_end(struct reply *reply) {
    json_end_object(&reply->json);
    json_end_object(&reply->json);
    sink_commit(reply->json.out, &(struct error){0});
    sink_drop(&reply->json.out);
    struct buffer *text = &reply->exchange->text;
    buffer_truncate(text, text->len - 1); // the writer's newline
}

void reply_error(const struct reply_target *target, enum rpc_code code, const char *message) {
    struct reply reply;
    reply_begin_error(&reply, target, code, message);
    reply_end(&reply);
}

static void reply_content(const struct reply_target *target, struct text output,
                          struct text remarks, bool is_error) {
    struct reply reply;
    reply_begin_result(&reply, target);
    json_put_array(&reply.json, "content");
    const struct text parts[] = {output, remarks};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].len)
            continue;
        json_put_object(&reply.json, NULL);
        json_put_string(&reply.json, "type", "text");
        json_put_text(&reply.json, "text", parts[i]);
        json_end_object(&reply.json);
    }
    json_end_array(&reply.json);
    json_put_bool(&reply.json, "isError", is_error);
    reply_end(&reply);
}

void reply_tool_error(const struct reply_target *target, const char *message) {
    LOCAL_BUFFER(remarks);
    buffer_printf(&remarks, "profq: %s\n", message);
    reply_content(target, text_of(""), buffer_text(&remarks), true);
}

static void add_cut_notice(const struct capture *capture, uint64_t next, struct command_end end,
                           struct buffer *remarks) {
    buffer_printf(remarks,
                  "profq: the output is cut after byte %" PRIu64 " of %" PRIu64
                  "; ask for less with %s or a filter",
                  next, capture->total, end.way_to_less);
    if (end.can_repeat)
        buffer_printf(remarks,
                      ", or for the rest with the same call and \"" OFFSET_PARAMETER "\": %" PRIu64,
                      next);
    buffer_add_char(remarks, '\n');
}

void reply_output(const struct reply_target *target, struct capture *capture,
                  struct command_end end) {
    uint64_t next = capture_finish(capture);
    bool failed = end.status || end.signal;
    LOCAL_BUFFER(remarks);
    buffer_add_string(&remarks, capture->errors_are_cut ? "[earlier lines are left out] ..." : "");
    buffer_add(&remarks, buffer_text(&capture->errors));
    if (end.signal)
        buffer_printf(&remarks, "profq: the command was ended by signal %d (%s)\n", end.signal,
                      strsignal(end.signal));
    else if (end.status && !remarks.len)
        buffer_printf(&remarks, "profq: the command ended with exit code %d\n", end.status);
    if (next)
        add_cut_notice(capture, next, end, &remarks);
    bool is_past_end = !failed && capture->offset && capture->offset >= capture->total;
    if (is_past_end)
        buffer_printf(&remarks, "profq: the output has only %" PRIu64 " bytes\n", capture->total);
    reply_content(target, buffer_text(&capture->page), buffer_text(&remarks),
                  failed || is_past_end);
}
