#include "analysis/timeline/stack_groups.h"

#include "analysis/grouping.h"

struct stack_groups stack_groups_make(const struct subset *subset, enum group_by by,
                                      const u32_vector *chosen, bool only_self) {
    struct stack_groups groups = {.subset = subset,
                                  .only_self = only_self,
                                  .first = NEW_ZEROED(uint32_t, subset->frame_count + 1),
                                  .found_in = NEW_ZEROED(size_t, chosen->len)};
    SCOPED(vector_free) u32_vector places = {0}; // by group, counted from 1
    for (uint32_t place = 0; place < chosen->len; place++) {
        VECTOR_EXTEND(&places, chosen->items[place] + (size_t)1);
        places.items[chosen->items[place]] = place + 1;
    }
    // Groups are numbered as they are met, so this goes through the frames as the totals did.
    SCOPED(totals_free) struct totals names = {0};
    SCOPED(grouping_free) struct grouping grouping = grouping_begin(subset, by, &names);
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        uint32_t depth = subset_depth(subset, frame);
        for (uint32_t level = 0; level < depth; level++) {
            uint32_t group = grouping_assign(&grouping, frame, level);
            if (group < places.len && places.items[group] && (!only_self || level + 1 == depth))
                VECTOR_PUSH(&groups.of_frames, places.items[group] - 1);
        }
        groups.first[frame + 1] = (uint32_t)groups.of_frames.len;
    }
    VECTOR_RESERVE(&groups.found, chosen->len + 1);
    return groups;
}

void stack_groups_find(struct stack_groups *groups, stack_id stack) {
    const struct stack_node *nodes = groups->subset->nodes;
    size_t search = ++groups->searches, len = 0;
    for (stack_id id = stack; id; id = groups->only_self ? 0 : nodes[id].parent) {
        frame_id frame = nodes[id].frame;
        for (uint32_t at = groups->first[frame + 1]; at-- > groups->first[frame];) {
            uint32_t place = groups->of_frames.items[at];
            groups->found.items[len] = place;
            len += groups->found_in[place] != search;
            groups->found_in[place] = search;
        }
    }
    groups->found.len = len;
}

void stack_groups_free(struct stack_groups *groups) {
    vector_free(&groups->found);
    vector_free(&groups->of_frames);
    memory_free(groups->first);
    memory_free(groups->found_in);
}
