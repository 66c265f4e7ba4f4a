// The hot source lines of a query's heaviest functions, as `annotate` gives them.
#pragma once

#include "engine/query.h"

struct page_line {
    const char *file; // as recorded; "" if unknown
    uint32_t line;    // 0 stands for the weight that has no line
    double self, total;
    const char *text; // fit to show; NULL if the source was not found
    bool follows_gap;
};

struct page_source {
    function_id function;
    double total;
    size_t first_line, line_count;
    size_t omitted;   // lighter lines with weight
    const char *note; // why lines or their text are missing or in doubt; or NULL
};

struct page_sources {
    VECTOR(struct page_source) functions;
    VECTOR(struct page_line) lines;
    struct arena text;
};

// The session must have kept KEEP_LINES.
struct page_sources page_sources_find(const struct query *query);
void page_sources_free(struct page_sources *sources);
