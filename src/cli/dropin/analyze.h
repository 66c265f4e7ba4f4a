// Shared by the files of the analyze command.
#pragma once

#include "cli/dropin/dropin.h"
#include "engine/dropin/analyze.h"

struct analyze_settings {
    size_t top, tree_depth;
    const char *library, *thread, *callers, *callees, *diff;
    bool tree, json;
    double min_percent;
};

// A blank line, then the title between rules.
void analyze_write_title(struct sink *out, const char *format, ...) PRINTF_LIKE(2, 3);
// The name, clipped unless --full-names is given, and a line end.
void analyze_write_name(struct rendering *to, const char *name, size_t columns);

void analyze_write_calls(struct rendering *to, const struct query *query,
                         const struct analyze_settings *settings);
void analyze_write_tree(struct rendering *to, const struct query *query,
                        const struct analyze_settings *settings);
bool analyze_run_diff(struct invocation *invocation);

// Delivers what was written to `page`, a rendering into `text`: as it is, or for Markdown as a code
// block.
bool analyze_deliver_text(struct rendering *page, const struct buffer *text,
                          const struct invocation *invocation);
