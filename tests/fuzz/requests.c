// What a client sends to `profq mcp`, as far as the command line that a worker would run.
#include "cli/command.h"
#include "cli/tools.h"
#include "targets.h"

// Whatever the arguments say, the command is the tool's, and it writes and fetches nothing.
static void check_call(const struct tool *tool, const struct message *message) {
    struct error err = {0};
    SCOPED(tool_call_free) struct tool_call call = {0};
    if (!tool_call_make(&call, tool, message, &err))
        return;
    SCOPED(vector_free) VECTOR(char *) words = {0};
    for (size_t at = 0; at < call.words.len; at += strlen(call.words.data + at) + 1)
        VECTOR_PUSH(&words, call.words.data + at);
    SCOPED(invocation_free) struct invocation invocation = {.err = &err};
    invocation_parse(&invocation, words.items, words.len);
    REQUIRE(invocation.command == command_find(tool->name) && !invocation.wants_help);
    REQUIRE(!invocation.shared.output && !invocation.request.symbols.debuginfod);
}

bool fuzz_request(const char *name, struct text bytes) {
    (void)name;
    SCOPED(messages_free) struct messages messages = {0};
    messages_parse(&messages, bytes);
    REQUIRE(messages.list.len);
    SCOPED(tools_free) tool_vector tools = tools_make(false);
    bool is_accepted = true;
    VECTOR_EACH (message, &messages.list) {
        REQUIRE(message->fault ? message->fault_text : message->method);
        is_accepted &= !message->fault;
        for (size_t i = 0; !message->fault && i < tools.len; i++)
            check_call(&tools.items[i], message);
    }
    return is_accepted;
}
