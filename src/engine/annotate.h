// The question of `annotate`: a function's weight by source line or by instruction.
#pragma once

#include "analysis/annotate/code.h"
#include "engine/query.h"

struct annotate_question {
    const char *function; // an exact name, a label, or a unique part of one
    bool wants_instructions;
    const char *asm_dump; // LLVMpipe's, which implies instructions; or NULL
    size_t context;       // lines or instructions around each hot one
    size_t limit;         // of lines with weight; 0 is all
};

struct annotate_result {
    const struct query *query;
    struct annotate_question question;
    struct annotation annotation;
    struct code_annotation code; // empty unless instructions were asked for
    struct warnings warnings;    // the query's, and those about sources
};

struct needs annotate_needs(void);
// Call before the session opens. A dump is of no use without its JIT map, so if the request names
// none, this adds the one beside the dump. `path` then holds its name, and must outlive the
// session.
void annotate_find_map(const struct annotate_question *question, struct request *request,
                       struct buffer *path);

// Fills a zeroed result, which must be freed even on failure. If `annotation.function` is then 0,
// no one function has that name, and the query's warnings may say why.
bool annotate_answer(struct annotate_result *result, const struct query *query,
                     const struct annotate_question *question, struct error *err);
void annotate_result_free(struct annotate_result *result);
