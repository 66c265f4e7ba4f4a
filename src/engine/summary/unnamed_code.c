#include "engine/summary/unnamed_code.h"

#include "names/stable_name.h"

enum { WORTH_A_PASS_PERCENT = 1 };

struct joining {
    const struct subset *subset;
    function_id *row_of_function;
};

static uint32_t row_of(void *context, frame_id frame, uint32_t level) {
    const struct joining *joining = context;
    return joining->row_of_function[subset_site(joining->subset, frame, level)->function];
}

struct ranking unnamed_code_join(const struct query *query, const struct ranking *functions,
                                 struct ranking_question question) {
    const struct profile *profile = query->profile;
    size_t count = profile->functions.len;
    OWNED function_id *rows = NEW_ARRAY(function_id, count);
    OWNED uint32_t *others = NEW_ZEROED(uint32_t, count);
    OWNED function_id *first_of_library = NEW_ZEROED(function_id, profile->libraries.len);
    double moved = 0;
    for (function_id id = 0; id < count; id++) {
        const struct group *group = &functions->totals.groups.items[id];
        function_id *first = &first_of_library[profile->functions.items[id].library];
        bool is_unnamed = group->total != 0 && name_is_address(text_of(group->name));
        *first = is_unnamed && !*first ? id : *first;
        rows[id] = is_unnamed ? *first : id;
        others[rows[id]] += rows[id] != id;
        moved += rows[id] != id ? fabs(group->self) : 0;
    }
    if (subset_percent(query->subset, moved) < WORTH_A_PASS_PERCENT)
        return (struct ranking){0};
    // The other functions keep their sums, and the pass is far shorter with all of them in row 0.
    // A call graph's totals would then see cycles through that row.
    for (function_id id = 0; !query->subset->edge_weights && id < count; id++)
        rows[id] = others[rows[id]] ? rows[id] : 0;
    struct ranking joined = {
        .has_cpu = functions->has_cpu,
        .totals = totals_compute_custom(query->subset, count, row_of,
                                        &(struct joining){query->subset, rows},
                                        TOTALS_TOTAL | (question.counts ? TOTALS_COUNT : 0U)),
        .hottest_lines = memory_copy(functions->hottest_lines, count * sizeof(struct site))};
    for (function_id id = 0; id < count; id++) {
        struct group *group = &joined.totals.groups.items[id];
        const char *library = profile_library_name(profile, profile->functions.items[id].library);
        if (!rows[id])
            *group = functions->totals.groups.items[id];
        group->function = id;
        group->other_functions = others[id];
        group->name = others[id] ? arena_printf(&joined.totals.names, "%s%s[%" PRIu32 " unnamed]",
                                                library, *library ? "!" : "", others[id] + 1)
                                 : profile_function_name(profile, id);
    }
    joined.order =
        totals_rank(&joined.totals, query->subset, SORT_SELF, question.limit, &joined.present);
    return joined;
}
