#include "mcp/message.h"

#include "io/json.h"

enum { DEPTH_MAX = 200, BATCH_MAX = 1000 };

struct parser {
    struct json json;
    struct arena *text;
    struct message *message;
};

static void note_fault(struct message *message, enum rpc_code code, const char *text) {
    if (message->fault && (message->fault != RPC_INVALID_PARAMS || code == RPC_INVALID_PARAMS))
        return;
    message->fault = code;
    message->fault_text = text;
}

// Skips the next value, with a fault, unless it starts with this character.
static bool expect(struct parser *parser, char start, enum rpc_code code, const char *text) {
    if (json_peek(&parser->json) == start)
        return true;
    json_skip(&parser->json);
    note_fault(parser->message, code, text);
    return false;
}

static bool enter_object(struct parser *parser, enum rpc_code code, const char *text) {
    return expect(parser, '{', code, text) && json_enter_object(&parser->json);
}

static bool starts_scalar(char c) {
    return c == '"' || c == '-' || char_is_digit(c);
}

// NULL for text with a NUL, which as a C string would pass for other text.
static const char *keep_text(struct parser *parser, struct text text) {
    return text.len && memchr(text.data, 0, text.len) ? NULL : arena_copy(parser->text, text);
}

static const char *read_string(struct parser *parser, enum rpc_code code, const char *fault) {
    if (!expect(parser, '"', code, fault))
        return NULL;
    const char *string = keep_text(parser, json_string(&parser->json));
    if (!string)
        note_fault(parser->message, code, fault);
    return string;
}

static bool is_integer(struct text digits) {
    text_strip_prefix(&digits, "-");
    for (size_t i = 0; i < digits.len; i++)
        if (!char_is_digit(digits.data[i]))
            return false;
    return digits.len == 1 || (digits.len && digits.data[0] != '0');
}

static struct request_id read_id(struct parser *parser) {
    char start = json_peek(&parser->json);
    if (!starts_scalar(start)) {
        json_skip(&parser->json);
        return (struct request_id){0};
    }
    struct text spelled = json_scalar_text(&parser->json);
    if (start != '"' && !is_integer(spelled))
        return (struct request_id){0};
    return (struct request_id){{arena_copy(parser->text, spelled), spelled.len}, start == '"'};
}

static void read_item(struct parser *parser, struct argument *argument) {
    const char *value = NULL;
    if (starts_scalar(json_peek(&parser->json)))
        value = keep_text(parser, json_scalar_text(&parser->json));
    else
        json_skip(&parser->json);
    if (value)
        VECTOR_PUSH(&argument->values, value);
    else
        argument->kind = VALUE_OTHER;
}

static void read_value(struct parser *parser, struct argument *argument) {
    struct json *json = &parser->json;
    char start = json_peek(json);
    if (json_take_null(json))
        return;
    if (start == 't' || start == 'f') {
        argument->kind = json_bool(json) ? VALUE_TRUE : VALUE_FALSE;
    } else if (start == '[') {
        argument->kind = VALUE_LIST;
        for (json_enter_array(json); json_next_item(json);)
            read_item(parser, argument);
    } else {
        argument->kind = VALUE_SCALAR;
        read_item(parser, argument);
    }
}

static void read_arguments(struct parser *parser) {
    if (json_take_null(&parser->json) ||
        !enter_object(parser, RPC_INVALID_PARAMS, "'arguments' must be an object"))
        return;
    for (struct text key; json_next_key(&parser->json, &key);) {
        const char *name = keep_text(parser, key);
        struct argument argument = {.name = name ? name : ""};
        read_value(parser, &argument);
        // Some models fill in every argument, and an empty pattern would match every function.
        if (argument.kind == VALUE_SCALAR && !*argument.values.items[0])
            argument.kind = VALUE_NULL;
        VECTOR_PUSH(&parser->message->arguments, argument);
    }
}

static void read_metadata(struct parser *parser) {
    struct message *message = parser->message;
    if (!enter_object(parser, RPC_INVALID_PARAMS, "'_meta' must be an object"))
        return;
    for (struct text key; json_next_key(&parser->json, &key);) {
        bool is_reserved = text_strip_prefix(&key, "io.modelcontextprotocol/");
        if (is_reserved && text_is(key, "protocolVersion")) {
            message->version =
                read_string(parser, RPC_INVALID_PARAMS, "the protocol version must be a string");
            continue;
        }
        if (is_reserved && text_is(key, "clientCapabilities"))
            message->has_capabilities = json_peek(&parser->json) == '{';
        json_skip(&parser->json);
    }
}

static void read_parameters(struct parser *parser) {
    struct message *message = parser->message;
    if (json_take_null(&parser->json) ||
        !enter_object(parser, RPC_INVALID_PARAMS, "'params' must be an object"))
        return;
    for (struct text key; json_next_key(&parser->json, &key);) {
        if (text_is(key, "_meta")) {
            read_metadata(parser);
        } else if (text_is(key, "name")) {
            message->tool = read_string(parser, RPC_INVALID_PARAMS, "'name' must be a string");
        } else if (text_is(key, "arguments")) {
            read_arguments(parser);
        } else if (text_is(key, "protocolVersion")) {
            message->offered_version =
                read_string(parser, RPC_INVALID_PARAMS, "'protocolVersion' must be a string");
        } else if (text_is(key, "requestId")) {
            message->cancelled = read_id(parser);
        } else {
            bool is_cursor = text_is(key, "cursor");
            message->has_cursor |= is_cursor && json_peek(&parser->json) != 'n';
            json_skip(&parser->json);
        }
    }
}

static void read_message(struct parser *parser) {
    struct message *message = parser->message;
    const char *version = NULL;
    if (!enter_object(parser, RPC_INVALID_REQUEST, "a message must be an object"))
        return;
    for (struct text key; json_next_key(&parser->json, &key);) {
        if (text_is(key, "jsonrpc")) {
            version = read_string(parser, RPC_INVALID_REQUEST, "'jsonrpc' must be \"2.0\"");
        } else if (text_is(key, "id")) {
            message->id = read_id(parser);
            if (!message->id.spelled.data)
                note_fault(message, RPC_INVALID_REQUEST, "'id' must be a string or an integer");
        } else if (text_is(key, "method")) {
            message->method = read_string(parser, RPC_INVALID_REQUEST, "'method' must be a string");
        } else if (text_is(key, "params")) {
            read_parameters(parser);
        } else {
            message->is_response |= text_is(key, "result") || text_is(key, "error");
            json_skip(&parser->json);
        }
    }
    message->is_response &= !message->method;
    if (!version || strcmp(version, "2.0") != 0)
        note_fault(message, RPC_INVALID_REQUEST, "'jsonrpc' must be \"2.0\"");
    if (!message->method)
        note_fault(message, RPC_INVALID_REQUEST, "'method' is missing");
}

static void add_message(struct parser *parser, struct messages *messages) {
    VECTOR_PUSH(&messages->list, (struct message){0});
    parser->message = &VECTOR_LAST(&messages->list);
    read_message(parser);
}

static void refuse_line(struct messages *messages, enum rpc_code code, const char *text) {
    messages_free(messages);
    struct message refused = {.fault = code,
                              .fault_text = arena_copy(&messages->text, text_of(text))};
    VECTOR_PUSH(&messages->list, refused);
}

void messages_parse(struct messages *messages, struct text line) {
    static const struct input_options options = {.limits = {.input_bytes = MESSAGE_BYTES_MAX,
                                                            .json_depth = DEPTH_MAX,
                                                            .line_length = MESSAGE_BYTES_MAX},
                                                 .jobs = 1};
    if (line.len > MESSAGE_BYTES_MAX) {
        refuse_line(messages, RPC_INVALID_REQUEST, "the message is longer than 4 MiB");
        return;
    }
    struct error err = {0};
    SCOPED(input_drop) struct input *in = input_from_memory("message", line, &options, &err);
    struct parser parser = {.json.in = in, .text = &messages->text};
    if (in) {
        messages->is_batch = json_peek(&parser.json) == '[' && json_enter_array(&parser.json);
        if (!messages->is_batch)
            add_message(&parser, messages);
        while (messages->is_batch && messages->list.len <= BATCH_MAX &&
               json_next_item(&parser.json))
            add_message(&parser, messages);
        json_finish(&parser.json);
        json_free(&parser.json);
    }
    if (messages->list.len > BATCH_MAX || (!messages->list.len && !error_is_set(&err)))
        refuse_line(messages, RPC_INVALID_REQUEST, "a batch must hold from 1 to 1000 messages");
    else if (error_is_set(&err))
        refuse_line(messages, RPC_PARSE_ERROR, err.message);
}

void messages_free(struct messages *messages) {
    VECTOR_EACH (message, &messages->list) {
        VECTOR_EACH (argument, &message->arguments) {
            vector_free(&argument->values);
        }
        vector_free(&message->arguments);
    }
    vector_free(&messages->list);
    arena_free(&messages->text);
    *messages = (struct messages){0};
}
