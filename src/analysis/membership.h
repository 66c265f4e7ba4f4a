// The groups that each frame is in, and the totals that follow from them.
#pragma once

#include "analysis/totals.h"

// Many frames have the same list of groups, so each list is there once.
struct membership {
    uint32_t *list_of_frame; // 0 is the empty list
    u32_vector first;        // by list: its groups are those up to the next list's first
    u32_vector groups;       // outermost first
};

// Without `group_of`, the groups are the functions.
struct membership membership_make(const struct subset *subset, group_function *group_of,
                                  void *context);
void membership_free(struct membership *membership);

// Not of frame 0.
static inline uint32_t membership_innermost(const struct membership *membership, frame_id frame) {
    uint32_t list = membership->list_of_frame[frame];
    return membership->groups.items[membership->first.items[list + 1] - 1];
}

// By group: the amounts of the outermost subtrees that are in it, so that a sample counts once.
// `is_plain` says of the amounts what a subset's says of its weights. The caller frees the sums.
double *membership_sum(const struct membership *membership, const struct subset *subset,
                       size_t group_count, const double *subtree_amounts, bool is_plain);
