// The result of `annotate`, in each output format.
#pragma once

#include "engine/annotate.h"
#include "output/results/rendering.h"

#define HOTTEST_MARK ">"

// A document shows the instructions if there are any, and otherwise the source lines.
void annotate_render(const struct annotate_result *result, struct rendering *to);

// The rest is for annotate.c and annotate_json.c.

void annotate_write_json(const struct annotate_result *result, struct rendering *to);
// The instruction with the name of its target, if it has one.
const char *annotate_instruction_text(const struct instruction *instruction, struct arena *text);
