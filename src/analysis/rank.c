// Putting groups in order.
#include "analysis/totals.h"

#include "base/shortlist.h"

#include <math.h>

static int compare_strings(const struct profile *profile, string_id a, string_id b) {
    return a == b ? 0 : strcmp(profile_string(profile, a), profile_string(profile, b));
}

int function_compare(const struct profile *profile, function_id a, function_id b) {
    const struct function *first = &profile->functions.items[a];
    const struct function *second = &profile->functions.items[b];
    const struct library *libraries = profile->libraries.items;
    int order = compare_strings(profile, first->name, second->name);
    if (!order)
        order = compare_strings(profile, libraries[first->library].name,
                                libraries[second->library].name);
    if (!order)
        order = compare_strings(profile, first->file, second->file);
    if (!order)
        order = COMPARE(id_pair(first->line, first->column), id_pair(second->line, second->column));
    return order ? order : COMPARE(first->code_start, second->code_start);
}

struct ranking {
    const struct group *groups;
    const struct profile *profile;
    enum sort_by by;
};

static double sort_value(const struct group *group, enum sort_by by) {
    const double values[] = {[SORT_SELF] = group->self,
                             [SORT_TOTAL] = group->total,
                             [SORT_COUNT] = group->count,
                             [SORT_NAME] = 0};
    return fabs(values[by]);
}

static int compare_groups(const void *a, const void *b, const void *context) {
    const struct ranking *ranking = context;
    const struct group *first = &ranking->groups[*(const uint32_t *)a];
    const struct group *second = &ranking->groups[*(const uint32_t *)b];
    int order = COMPARE(sort_value(second, ranking->by), sort_value(first, ranking->by));
    if (!order && first->name && second->name)
        order = strcmp(first->name, second->name);
    return order ? order : function_compare(ranking->profile, first->function, second->function);
}

u32_vector totals_rank(const struct totals *totals, const struct subset *subset, enum sort_by by,
                       size_t limit, size_t *present) {
    const struct ranking ranking = {totals->groups.items, subset->profile, by};
    bool calls = subset->weight->count_kind == COUNT_CALLS;
    struct shortlist list = {.limit = limit, .compare = compare_groups, .context = &ranking};
    for (uint32_t i = 0; i < totals->groups.len; i++) {
        const struct group *group = &totals->groups.items[i];
        if (group->self != 0 || group->total != 0 || (calls && group->self_count > 0))
            shortlist_offer(&list, i);
    }
    if (present)
        *present = list.offered;
    return shortlist_finish(&list);
}
