#include "analysis/totals.h"

#include "analysis/edge_totals.h"
#include "analysis/grouping.h"
#include "analysis/line_owners.h"

#include <math.h>

// The groups of each frame, outermost first: `groups[first[frame]]` up to `first[frame + 1]`.
struct membership {
    uint32_t *first;
    u32_vector groups;
};

static void membership_free(struct membership *membership) {
    memory_free(membership->first);
    vector_free(&membership->groups);
}

static struct membership assign_groups(const struct subset *subset, group_function *group_of,
                                       void *context) {
    struct membership membership = {.first = NEW_ZEROED(uint32_t, subset->frame_count + 1)};
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        for (uint32_t level = 0; level < subset_depth(subset, frame); level++) {
            uint32_t group = group_of(context, frame, level);
            if (level == 0 || group != VECTOR_LAST(&membership.groups))
                VECTOR_PUSH(&membership.groups, group);
        }
        membership.first[frame + 1] = (uint32_t)membership.groups.len;
    }
    return membership;
}

struct self_sums {
    double weight, count, cpu;
};

static void add_row(struct self_sums *sums, const struct subset *subset, size_t row) {
    sums->weight += subset->weights[row];
    sums->count += subset->counts[row];
    sums->cpu += subset->cpu ? subset->cpu[row] : 0;
}

static void add_sums(struct group *group, struct self_sums sums) {
    group->self += sums.weight;
    group->self_count += sums.count;
    group->self_cpu += sums.cpu;
}

// Frames are few beside rows, so their sums stay in the cache where the groups would not.
static void add_self(struct totals *totals, const struct subset *subset,
                     const struct membership *membership) {
    OWNED struct self_sums *by_frame = NEW_ZEROED(struct self_sums, subset->frame_count);
    for (size_t i = 0; i < subset->row_count; i++)
        add_row(&by_frame[subset->nodes[subset->rows[i].stack].frame], subset, i);
    for (size_t frame = 1; frame < subset->frame_count; frame++)
        add_sums(&totals->groups.items[membership->groups.items[membership->first[frame + 1] - 1]],
                 by_frame[frame]);
}

// A sample counts once per group: a subtree is added only where the group is not already open,
// which in depth-first order is any position past the end of the last one added.
static double *sum_outermost(const struct subset *subset, const struct membership *membership,
                             size_t group_count, const double *subtree_amounts) {
    const struct ordered_node *order = subset_order(subset);
    const uint32_t *first = membership->first;
    const uint32_t *groups = membership->groups.items;
    double *sums = NEW_ZEROED(double, group_count);
    OWNED uint32_t *open_until = NEW_ZEROED(uint32_t, group_count);
    for (uint32_t position = 1; position < subset->node_count; position++) {
        struct ordered_node node = order[position];
        double amount = subtree_amounts[node.id];
        for (uint32_t at = first[node.frame]; at < first[node.frame + 1]; at++) {
            if (position >= open_until[groups[at]]) {
                open_until[groups[at]] = node.end;
                sums[groups[at]] += amount;
            }
        }
    }
    return sums;
}

static void add_counts(struct totals *totals, const struct subset *subset,
                       const struct membership *membership) {
    OWNED double *counts = NEW_ZEROED(double, subset->node_count);
    for (size_t i = 0; i < subset->row_count; i++)
        counts[subset->rows[i].stack] += subset->counts[i];
    subset_roll_up(subset, counts);
    OWNED double *sums = sum_outermost(subset, membership, totals->groups.len, counts);
    for (size_t i = 0; i < totals->groups.len; i++)
        totals->groups.items[i].count = sums[i];
}

static double *sum_totals(const struct subset *subset, const struct membership *membership,
                          size_t group_count) {
    if (!subset->edge_weights)
        return sum_outermost(subset, membership, group_count, subset_subtree_weights(subset));
    return edge_totals_by_group(subset, membership->groups.items, group_count);
}

static void add_up(struct totals *totals, const struct subset *subset,
                   const struct membership *membership, unsigned parts) {
    if (!totals->groups.items || !membership->groups.items)
        return;

    add_self(totals, subset, membership);
    if (parts == TOTALS_SELF)
        return;
    OWNED double *sums = sum_totals(subset, membership, totals->groups.len);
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
        add_row(&sums[row_group_of(&groups, &subset->rows[i])], subset, i);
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
    struct membership membership = assign_groups(subset, grouping_assign, &grouping);
    add_up(&totals, subset, &membership, parts);
    if (key.by == BY_LINE)
        line_owners_choose(&totals, subset, grouping_assign, &grouping);
    return totals;
}

struct totals totals_compute_custom(const struct subset *subset, size_t count,
                                    group_function *group_of, void *context, unsigned parts) {
    struct totals totals = {0};
    VECTOR_EXTEND(&totals.groups, count);
    SCOPED(membership_free) struct membership membership = assign_groups(subset, group_of, context);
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
    OWNED double *by_frame = NEW_ZEROED(double, subset->frame_count);
    for (size_t i = 0; has_lines && i < subset->row_count; i++)
        by_frame[subset->nodes[subset->rows[i].stack].frame] += fabs(subset->weights[i]);
    return totals_heaviest_sites(subset, sites, by_frame);
}
