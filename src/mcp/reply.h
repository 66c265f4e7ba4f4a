// Writing responses: one line each, or one line for those of a batch.
#pragma once

#include "mcp/capture.h"
#include "mcp/message.h"
#include "output/json_writer.h"

// The responses to one line of input. They are sent when the last holder releases it.
struct exchange {
    struct buffer text;
    bool is_batch;
    size_t holders;
};

struct exchange *exchange_new(bool is_batch);
void exchange_release(struct exchange **exchange);

// What a response needs to know of its request.
struct reply_target {
    struct exchange *exchange;
    struct request_id id;
    bool is_stateless; // from revision 2026-07-28 on, a result names its type and its server
};

// A copy that outlives the request's message.
struct reply_target reply_target_hold(struct reply_target target);
void reply_target_release(struct reply_target *target);

// Between reply_begin_* and reply_end, `json` is inside the result or the error. It must not move.
struct reply {
    struct json_writer json;
    struct exchange *exchange;
};

void reply_begin_result(struct reply *reply, const struct reply_target *target);
void reply_begin_error(struct reply *reply, const struct reply_target *target, enum rpc_code code,
                       const char *message);
void reply_end(struct reply *reply);
void reply_put_server(struct reply *reply, const char *key);

void reply_error(const struct reply_target *target, enum rpc_code code, const char *message);
// A failure that the model should see, and may mend.
void reply_tool_error(const struct reply_target *target, const char *message);

struct command_end {
    int status, signal;
    bool can_repeat; // asking again for the rest of its output does no harm
    const char *way_to_less;
};

void reply_output(const struct reply_target *target, struct capture *capture,
                  struct command_end end);
