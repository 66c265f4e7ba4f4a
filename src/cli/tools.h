// The commands that `profq mcp` offers, as tools.
#pragma once

#include "mcp/tool.h"

typedef VECTOR(struct tool) tool_vector;

// Without `may_run`, none runs a program, writes a file or uses the network.
tool_vector tools_make(bool may_run);
void tools_free(tool_vector *tools);
