#include "engine/page/source.h"

#include "analysis/annotate/annotation.h"
#include "analysis/totals.h"
#include "names/ownership.h"

enum { HOT_LINES = 12, CONTEXT_LINES = 2 };
// Each function costs a pass over the stacks, so a large profile gets fewer.
enum { RANKED = 100, RANKED_IN_LARGE = 15, LARGE_NODES = 200000 };

static void add_function(struct page_sources *sources, const struct query *query,
                         function_id function) {
    struct annotation_options options = {.source_paths = &query->request.symbols.source_paths,
                                         .source_maps = query->session->naming->source_maps,
                                         .context = CONTEXT_LINES,
                                         .top = HOT_LINES};
    SCOPED(annotation_free)
    struct annotation annotation = annotation_compute(query->subset, function, &options);
    struct page_source source = {function, annotation.total, sources->lines.len,
                                 .omitted = annotation.omitted_count};
    if (annotation.warnings.list.len)
        source.note =
            arena_copy(&sources->text, text_of(annotation.warnings.list.items[0].message));
    source.line_count = annotation.has_lines ? annotation.lines.len : 0;
    LOCAL_BUFFER(shown);
    for (size_t i = 0; i < source.line_count; i++) {
        const struct annotated_line *line = &annotation.lines.items[i];
        buffer_truncate(&shown, 0);
        if (line->text.data)
            source_line_display(&shown, line->text);
        const char *text = line->text.data ? arena_copy(&sources->text, buffer_text(&shown)) : NULL;
        VECTOR_PUSH(&sources->lines, (struct page_line){line->file, line->line, line->self,
                                                        line->total, text, line->follows_gap});
    }
    VECTOR_PUSH(&sources->functions, source);
}

// Marks the heaviest by that measure. `eligible` is by function id, or NULL for all.
static void choose(const struct subset *subset, const struct totals *totals, enum sort_by by,
                   const bool *eligible, bool *chosen) {
    size_t left = subset->node_count > LARGE_NODES ? RANKED_IN_LARGE : RANKED;
    SCOPED(vector_free) u32_vector order = totals_rank(totals, subset, by, 0, NULL);
    VECTOR_EACH (function, &order) {
        if (left && (!eligible || eligible[*function])) {
            chosen[*function] = true;
            left--;
        }
    }
}

struct page_sources page_sources_find(const struct query *query) {
    const struct subset *subset = query->subset;
    SCOPED(totals_free) struct totals totals = totals_compute(subset, BY_FUNCTION, TOTALS_TOTAL);
    OWNED bool *own = ownership_of_functions(query->profile);
    OWNED bool *chosen = NEW_ZEROED(bool, query->profile->functions.len);
    choose(subset, &totals, SORT_SELF, NULL, chosen);
    choose(subset, &totals, SORT_SELF, own, chosen);
    choose(subset, &totals, SORT_TOTAL, own, chosen);
    struct page_sources sources = {0};
    for (function_id id = 1; id < query->profile->functions.len; id++)
        if (chosen[id])
            add_function(&sources, query, id);
    return sources;
}

void page_sources_free(struct page_sources *sources) {
    vector_free(&sources->functions);
    vector_free(&sources->lines);
    arena_free(&sources->text);
}
