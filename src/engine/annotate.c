#include "engine/annotate.h"

#include "analysis/edge_totals.h"
#include "analysis/lookup.h"
#include "engine/ranking.h"
#include "io/files.h"

struct needs annotate_needs(void) {
    return (struct needs){.keep = KEEP_LINES | KEEP_NO_STACKS};
}

// LLVMpipe names the dump as the map, with ".asm" added.
void annotate_find_map(const struct annotate_question *question, struct request *request,
                       struct buffer *path) {
    struct text stem = text_of(question->asm_dump ? question->asm_dump : "");
    if (request->symbols.jit_maps.len || !text_strip_suffix(&stem, ".asm"))
        return;
    buffer_add(path, stem);
    if (file_is_regular(buffer_string(path)))
        VECTOR_PUSH(&request->symbols.jit_maps, buffer_string(path));
}

// Missing lines are not worth a warning when there are instructions to show.
static void gather_warnings(struct annotate_result *result) {
    result->warnings = query_copy_warnings(result->query);
    VECTOR_EACH (warning, &result->annotation.warnings.list) {
        if (!result->code.instructions.len || strcmp(warning->code, "no-lines") != 0)
            warnings_add(&result->warnings, warning->code, "%s", warning->message);
    }
}

bool annotate_answer(struct annotate_result *result, const struct query *query,
                     const struct annotate_question *question, struct error *err) {
    result->query = query;
    result->question = *question;
    function_id function =
        lookup_function(query->subset, query_function_totals(query), question->function, err);
    if (!function)
        return false;
    struct annotation_options options = {.source_paths = &query->request.symbols.source_paths,
                                         .source_maps = query->session->naming->source_maps,
                                         .context = question->context,
                                         .top = question->limit};
    result->annotation = annotation_compute(query->subset, function, &options);
    struct code_sources sources = {query->session->naming, question->asm_dump};
    if ((question->wants_instructions || question->asm_dump) &&
        !code_annotation_compute(&result->code, &result->annotation, query->subset, sources, err))
        return false;
    code_annotation_keep_top(&result->code, question->limit);
    gather_warnings(result);
    edge_totals_check_calls(query->subset, function, &result->warnings);
    return true;
}

void annotate_result_free(struct annotate_result *result) {
    code_annotation_free(&result->code);
    annotation_free(&result->annotation);
    warnings_free(&result->warnings);
}
