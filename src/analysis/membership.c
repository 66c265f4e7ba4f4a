#include "analysis/membership.h"

#include <math.h>

// The list of the groups that were pushed last. They are taken back if an earlier list has them.
static uint32_t end_list(struct membership *membership, struct hash_index *index, uint64_t hash) {
    const uint32_t *first = membership->first.items, *groups = membership->groups.items;
    size_t start = VECTOR_LAST(&membership->first), len = membership->groups.len - start;
    struct hash_probe probe = hash_index_probe(index, hash);
    for (uint32_t list; (list = hash_probe_next(&probe));) {
        if (first[list + 1] - first[list] == len &&
            memcmp(groups + first[list], groups + start, len * sizeof *groups) == 0) {
            membership->groups.len = start;
            return list;
        }
    }
    uint32_t list = (uint32_t)membership->first.len - 1;
    hash_probe_insert(&probe, list);
    VECTOR_PUSH(&membership->first, (uint32_t)membership->groups.len);
    return list;
}

struct membership membership_make(const struct subset *subset, group_function *group_of,
                                  void *context) {
    struct membership membership = {.list_of_frame = NEW_ZEROED(uint32_t, subset->frame_count)};
    SCOPED(hash_index_free) struct hash_index index = {0};
    VECTOR_EXTEND(&membership.first, 2);
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        uint64_t hash = 0;
        for (uint32_t level = 0; level < subset_depth(subset, frame); level++) {
            uint32_t group = group_of ? group_of(context, frame, level)
                                      : subset_site(subset, frame, level)->function;
            if (level && group == VECTOR_LAST(&membership.groups))
                continue;
            VECTOR_PUSH(&membership.groups, group);
            hash = hash_pair(hash, group);
        }
        membership.list_of_frame[frame] = end_list(&membership, &index, hash);
    }
    return membership;
}

void membership_free(struct membership *membership) {
    memory_free(membership->list_of_frame);
    vector_free(&membership->first);
    vector_free(&membership->groups);
}

// A subtree is added only where its group is not already open, which in depth-first order is any
// position past the end of the last one added. That is too random to branch on.

enum { BATCH = 1024, PARTS_MAX = 8 };

struct group_sum {
    double sum;
    uint32_t open_until;
};

struct summing {
    const struct membership *membership;
    struct stack_order order;
    const double *amounts;
    double nothing; // the amount of a subtree that can be skipped; NAN if there is none
    size_t node_count, group_count, part_count;
    struct group_sum **sums; // by part
};

static ALWAYS_INLINE void add_subtree(const struct summing *summing, uint32_t position,
                                      struct ordered_node node, double amount,
                                      struct group_sum *sums) {
    const struct membership *membership = summing->membership;
    const uint32_t *groups = membership->groups.items;
    const uint32_t *first = &membership->first.items[membership->list_of_frame[node.frame]];
    const double choices[] = {0, amount};
    for (const uint32_t *at = groups + first[0], *end = groups + first[1]; at < end; at++) {
        struct group_sum *group = &sums[*at];
        group->sum += choices[position >= group->open_until];
        group->open_until = MAX(group->open_until, node.end);
    }
}

static void add_each(const struct summing summing, uint32_t position, uint32_t end,
                     struct group_sum *sums) {
    while (position < end) {
        struct ordered_node node = stack_order_at(&summing.order, position);
        double amount = summing.amounts[node.id];
        if (UNLIKELY(amount == summing.nothing)) {
            position = node.end;
            continue;
        }
        add_subtree(&summing, position++, node, amount, sums);
    }
}

// With long lists it pays to first leave out the subtrees whose whole list is open.
static void add_openers(const struct summing summing, uint32_t position, uint32_t end,
                        struct group_sum *sums) {
    const uint32_t *list_of_frame = summing.membership->list_of_frame;
    OWNED uint32_t *open_until = NEW_ZEROED(uint32_t, summing.membership->first.len);
    uint32_t openers[BATCH];
    while (position < end) {
        size_t len = 0;
        for (uint32_t stop = position + MIN(end - position, BATCH); position < stop;) {
            struct ordered_node node = stack_order_at(&summing.order, position);
            if (UNLIKELY(summing.amounts[node.id] == summing.nothing)) {
                position = node.end;
                continue;
            }
            uint32_t *until = &open_until[list_of_frame[node.frame]], was = *until;
            *until = MAX(was, node.end);
            openers[len] = position;
            len += position++ >= was;
        }
        for (size_t i = 0; i < len; i++) {
            struct ordered_node node = stack_order_at(&summing.order, openers[i]);
            add_subtree(&summing, openers[i], node, summing.amounts[node.id], sums);
        }
    }
}

static void sum_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    const struct summing *summing = context;
    struct group_sum *sums = NEW_ZEROED(struct group_sum, summing->group_count);
    uint32_t from = (uint32_t)MAX(summing->node_count * part / summing->part_count, 1);
    uint32_t to = (uint32_t)(summing->node_count * (part + 1) / summing->part_count);
    // The callers of its first stack are open, and belong to an earlier part.
    for (uint32_t position = 1; position < from;) {
        struct ordered_node node = stack_order_at(&summing->order, position);
        if (node.end > from)
            add_subtree(summing, position, node, 0, sums);
        position = node.end > from ? position + 1 : node.end;
    }
    size_t list_count = summing->membership->first.len - 2;
    (summing->membership->groups.len > list_count ? add_openers : add_each)(*summing, from, to,
                                                                            sums);
    summing->sums[part] = sums;
}

double *membership_sum(const struct membership *membership, const struct subset *subset,
                       size_t group_count, const double *subtree_amounts, bool is_plain) {
    struct summing summing = {.membership = membership,
                              .order = *subset_order(subset),
                              .amounts = subtree_amounts,
                              .nothing = is_plain ? 0 : (double)NAN,
                              .node_count = subset->node_count,
                              .group_count = group_count,
                              .part_count = is_plain ? MIN(subset->jobs, PARTS_MAX) : 1};
    OWNED struct group_sum **sums = summing.sums =
        NEW_ARRAY(struct group_sum *, summing.part_count);
    workers_run(subset->jobs, summing.part_count, sum_part, &summing);
    double *totals = NEW_ZEROED(double, group_count);
    for (size_t part = 0; part < summing.part_count; part++) {
        for (size_t i = 0; i < group_count; i++)
            totals[i] += sums[part][i].sum;
        memory_free(sums[part]);
    }
    return totals;
}
