#include "analysis/membership.h"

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
// position past the end of the last one added. No processor can predict that, so none of the loops
// below branches on it.

enum { BATCH = 512 };

struct subtree {
    uint32_t position, end, list;
    stack_id id;
};

struct group_sum {
    double sum;
    uint32_t open_until;
};

// Leaves out the subtrees whose whole list is open, as it is in recursion.
static size_t find_openers(const struct membership *membership, const struct stack_order order,
                           struct subtree from_to, uint32_t *open_until, struct subtree *found) {
    const uint32_t *list_of_frame = membership->list_of_frame;
    size_t len = 0;
    for (uint32_t position = from_to.position; position < from_to.end; position++) {
        struct ordered_node node = stack_order_at(&order, position);
        uint32_t list = list_of_frame[node.frame], until = open_until[list];
        found[len] = (struct subtree){position, node.end, list, node.id};
        len += position >= until;
        open_until[list] = MAX(until, node.end);
    }
    return len;
}

static void add_subtree(const struct membership *membership, struct subtree subtree, double amount,
                        struct group_sum *sums) {
    const uint32_t *groups = membership->groups.items, *first = membership->first.items;
    const double choices[] = {0, amount};
    for (uint32_t at = first[subtree.list], end = first[subtree.list + 1]; at < end; at++) {
        struct group_sum *group = &sums[groups[at]];
        group->sum += choices[subtree.position >= group->open_until];
        group->open_until = MAX(group->open_until, subtree.end);
    }
}

double *membership_sum(const struct membership *membership, const struct subset *subset,
                       size_t group_count, const double *subtree_amounts, bool is_plain) {
    const struct stack_order *order = subset_order(subset);
    OWNED uint32_t *open_until = NEW_ZEROED(uint32_t, membership->first.len);
    OWNED struct group_sum *groups = NEW_ZEROED(struct group_sum, group_count);
    struct subtree found[BATCH];
    for (size_t from = 1; from < subset->node_count; from += BATCH) {
        struct subtree range = {(uint32_t)from, (uint32_t)MIN(from + BATCH, subset->node_count), 0,
                                0};
        size_t len = find_openers(membership, *order, range, open_until, found), kept = 0;
        for (size_t i = 0; is_plain && i < len; i++) {
            found[kept] = found[i];
            kept += subtree_amounts[found[i].id] > 0;
        }
        for (size_t i = 0; i < (is_plain ? kept : len); i++)
            add_subtree(membership, found[i], subtree_amounts[found[i].id], groups);
    }
    double *sums = NEW_ARRAY(double, group_count);
    for (size_t i = 0; i < group_count; i++)
        sums[i] = groups[i].sum;
    return sums;
}
