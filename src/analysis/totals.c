#include "analysis/totals.h"

#include "analysis/edge_totals.h"
#include "analysis/grouping.h"
#include "analysis/line_owners.h"
#include "analysis/membership.h"

#include <math.h>

static void add_sums(struct group *group, struct self_sums sums) {
    group->self += sums.weight;
    group->self_count += sums.count;
    group->self_cpu += sums.cpu;
}

static void add_self(struct totals *totals, const struct subset *subset,
                     const struct membership *membership) {
    const struct self_sums *by_frame = subset_self_sums(subset);
    for (frame_id frame = 1; frame < subset->frame_count; frame++)
        add_sums(&totals->groups.items[membership_innermost(membership, frame)], by_frame[frame]);
}

static void add_counts(struct totals *totals, const struct subset *subset,
                       const struct membership *membership) {
    OWNED double *counts = NEW_ZEROED(double, subset->node_count);
    for (size_t i = 0; i < subset->row_count; i++)
        counts[subset->rows[i].stack] += subset->counts[i];
    subset_roll_up(subset, counts);
    OWNED double *sums = membership_sum(membership, subset, totals->groups.len, counts, false);
    for (size_t i = 0; i < totals->groups.len; i++)
        totals->groups.items[i].count = sums[i];
}

static double *sum_totals(const struct subset *subset, const struct membership *membership,
                          size_t group_count) {
    if (!subset->edge_weights) {
        subset_order(subset); // before the weights, which another thread may be making
        return membership_sum(membership, subset, group_count, subset_subtree_weights(subset),
                              subset->is_plain);
    }
    OWNED uint32_t *groups = NEW_ZEROED(uint32_t, subset->frame_count);
    for (frame_id frame = 1; frame < subset->frame_count; frame++)
        groups[frame - 1] = membership_innermost(membership, frame);
    return edge_totals_by_group(subset, groups, group_count);
}

static void add_up(struct totals *totals, const struct subset *subset,
                   const struct membership *membership, unsigned parts) {
    if (!totals->groups.items || !membership->groups.items)
        return;

    // Self weights come second, since another thread may be making them.
    OWNED double *sums =
        parts == TOTALS_SELF ? NULL : sum_totals(subset, membership, totals->groups.len);
    add_self(totals, subset, membership);
    if (!sums)
        return;
    bool calls = subset->weight->count_kind == COUNT_CALLS;
    for (size_t i = 0; i < totals->groups.len; i++) {
        struct group *group = &totals->groups.items[i];
        group->total = sums[i];
        group->count = calls ? group->self_count : subset->count_is_weight ? sums[i] : 0;
    }
    if (parts & TOTALS_COUNT && !calls && !subset->count_is_weight)
        add_counts(totals, subset, membership);
}

static struct totals totals_by_row(const struct subset *subset, struct grouping_key key) {
    SCOPED(row_groups_free) struct row_groups groups = row_groups_make(subset, key);
    OWNED struct self_sums *sums = NEW_ZEROED(struct self_sums, groups.list.len);
    for (size_t i = 0; i < subset->row_count; i++)
        subset_add_row(subset, i, &sums[row_group_of(&groups, &subset->rows[i])]);
    struct totals totals = {0};
    for (size_t i = 0; i < groups.list.len; i++) {
        struct group group = {.name =
                                  arena_copy(&totals.names, text_of(groups.list.items[i].label)),
                              .total = sums[i].weight,
                              .count = sums[i].count};
        add_sums(&group, sums[i]);
        VECTOR_PUSH(&totals.groups, group);
    }
    return totals;
}

struct totals totals_by_key(const struct subset *subset, struct grouping_key key, unsigned parts) {
    if (grouping_is_by_row(key.by))
        return totals_by_row(subset, key);
    struct totals totals = {0};
    SCOPED(grouping_free) struct grouping grouping = grouping_begin(subset, key.by, &totals);
    SCOPED(membership_free)
    struct membership membership =
        membership_make(subset, key.by == BY_FUNCTION ? NULL : grouping_assign, &grouping);
    add_up(&totals, subset, &membership, parts);
    if (key.by == BY_LINE)
        line_owners_choose(&totals, subset, grouping_assign, &grouping);
    return totals;
}

struct totals totals_compute_custom(const struct subset *subset, size_t count,
                                    group_function *group_of, void *context, unsigned parts) {
    struct totals totals = {0};
    VECTOR_EXTEND(&totals.groups, count);
    SCOPED(membership_free)
    struct membership membership = membership_make(subset, group_of, context);
    add_up(&totals, subset, &membership, parts);
    return totals;
}

void totals_free(struct totals *totals) {
    vector_free(&totals->groups);
    arena_free(&totals->names);
}

struct site *totals_heaviest_sites(const struct subset *subset, const struct site *const *sites,
                                   const double *weights) {
    OWNED double *by_frame = memory_copy(weights, subset->frame_count * sizeof *weights);
    SCOPED(id_map_free) struct id_map first_frame_of_line = {0};
    for (frame_id id = 1; id < subset->frame_count; id++) {
        const struct site *site = sites[id];
        if (by_frame[id] == 0 || !site || !site->line)
            continue;
        uint32_t *first = id_map_at(&first_frame_of_line,
                                    hash_pair(id_pair(site->function, site->file), site->line));
        if (*first) {
            by_frame[*first] += by_frame[id];
            by_frame[id] = 0;
        } else {
            *first = id;
        }
    }
    struct site *hottest = NEW_ZEROED(struct site, subset->profile->functions.len);
    OWNED double *best = NEW_ZEROED(double, subset->profile->functions.len);
    for (frame_id id = 1; id < subset->frame_count; id++) {
        const struct site *site = sites[id];
        if (!site)
            continue;
        bool ties =
            by_frame[id] == best[site->function] && site->line < hottest[site->function].line;
        if (site->line && (by_frame[id] > best[site->function] || ties)) {
            best[site->function] = by_frame[id];
            hottest[site->function] = *site;
        }
    }
    return hottest;
}

struct site *totals_hottest_lines(const struct subset *subset) {
    OWNED const struct site **sites = NEW_ZEROED(const struct site *, subset->frame_count);
    bool has_lines = false;
    for (frame_id id = 1; id < subset->frame_count; id++) {
        sites[id] = subset_innermost(subset, id);
        has_lines = has_lines || sites[id]->line;
    }
    if (!has_lines)
        return NEW_ZEROED(struct site, subset->profile->functions.len);
    OWNED double *by_frame = NEW_ZEROED(double, subset->frame_count);
    const struct self_sums *sums = subset->is_plain ? subset_self_sums(subset) : NULL;
    for (frame_id id = 1; sums && id < subset->frame_count; id++)
        by_frame[id] = sums[id].weight;
    for (size_t i = 0; !sums && i < subset->row_count; i++)
        by_frame[subset->nodes[subset->rows[i].stack].frame] += fabs(subset->weights[i]);
    return totals_heaviest_sites(subset, sites, by_frame);
}
