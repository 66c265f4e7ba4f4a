// A command as a tool: its schema, and the command line that a call of it stands for. Both come
// from the command's option tables.
#pragma once

#include "engine/option.h"
#include "mcp/message.h"
#include "output/json_writer.h"

// How much tools/list says of a parameter. Every word there costs every agent.
enum listing { LISTED_NOT, LISTED_BY_TYPE, LISTED_WITH_HELP };

struct parameter {
    const struct option *option; // of an operand, only the name, kind, value and help count
    bool is_operand, is_required;
    bool is_forbidden; // it writes a file or uses the network, which the server may not
    enum listing listing;
};

struct tool {
    const char *name, *description;
    bool runs_programs, may_write;
    VECTOR(struct parameter) parameters; // operands in the command line's order
};

// The server's own parameter: where in a long output the reply starts.
#define OFFSET_PARAMETER "offset"

// Writes the tool's object for tools/list.
void tool_describe(const struct tool *tool, struct json_writer *json);

// What shortens its output, such as "a smaller 'top'".
const char *tool_way_to_less(const struct tool *tool);

// What a call asks for. Each word and path ends in a NUL.
struct tool_call {
    struct buffer words;
    struct buffer profiles; // the paths among them, which choose the worker
    struct buffer output;   // the file that it is to write, if it names one
    uint64_t offset;
};

bool tool_call_make(struct tool_call *call, const struct tool *tool, const struct message *message,
                    struct error *err);
void tool_call_free(struct tool_call *call);
