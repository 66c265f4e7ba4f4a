// An annotation as text, Markdown or CSV.
#pragma once

#include "analysis/annotate/code.h"
#include "cli/bridge.h"

#define HOTTEST_MARK ">"

// Shows the instructions if there are any, and otherwise the source lines.
bool annotate_write_document(struct query *query, const struct annotation *annotation,
                             const struct code_annotation *code, size_t context);

// The instruction with the name of its target, if it has one.
const char *annotate_instruction_text(const struct instruction *instruction, struct arena *text);
