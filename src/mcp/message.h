// Reading the JSON-RPC messages of a client, as far as this server looks at them.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

enum { MESSAGE_BYTES_MAX = 4 << 20 };

enum rpc_code {
    RPC_OK = 0,
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_UNSUPPORTED_VERSION = -32022,
};

struct request_id {
    struct text spelled; // `data` is NULL if there is none
    bool is_string;      // else an integer of any size
};

enum value_kind { VALUE_NULL, VALUE_TRUE, VALUE_FALSE, VALUE_SCALAR, VALUE_LIST, VALUE_OTHER };

// An argument of a tool. VALUE_OTHER is all that no command line can hold, such as an object or a
// string with a NUL.
struct argument {
    const char *name;
    enum value_kind kind;
    string_vector values; // strings, and numbers as they are spelled
};

// Strings are NULL where they are missing.
struct message {
    enum rpc_code fault; // the first; then `fault_text` says what is wrong
    const char *fault_text;
    bool is_response;
    struct request_id id;
    const char *method;

    const char *version;         // of the protocol, from the request's own metadata
    bool has_capabilities;       // in that metadata
    const char *offered_version; // by `initialize`
    struct request_id cancelled;
    bool has_cursor;
    const char *tool;
    VECTOR(struct argument) arguments;
};

// What one line holds. Declare as `SCOPED(messages_free) struct messages messages = {0}`.
struct messages {
    VECTOR(struct message) list; // at least one; one with a fault if the line is not JSON
    bool is_batch;
    struct arena text;
};

void messages_parse(struct messages *messages, struct text line);
void messages_free(struct messages *messages);

static inline bool request_id_equal(struct request_id a, struct request_id b) {
    return a.spelled.data && b.spelled.data && a.is_string == b.is_string &&
           text_equal(a.spelled, b.spelled);
}
