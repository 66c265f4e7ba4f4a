#include "analysis/timeline/stack_groups.h"

#include "analysis/grouping.h"

// Places are copied this many at a time, since a loop for each frame's few would be mispredicted.
enum { STRIDE = 8 };

struct stack_groups stack_groups_make(const struct subset *subset, enum group_by by,
                                      const u32_vector *chosen, bool only_self) {
    struct stack_groups groups = {.subset = subset,
                                  .first = NEW_ZEROED(uint32_t, subset->frame_count + 1),
                                  .place_count = chosen->len};
    SCOPED(vector_free) u32_vector places = {0}; // by group, counted from 1
    for (uint32_t place = 0; place < chosen->len; place++) {
        VECTOR_EXTEND(&places, chosen->items[place] + (size_t)1);
        places.items[chosen->items[place]] = place + 1;
    }
    // Groups are numbered as they are met, so this goes through the frames as the totals did.
    SCOPED(totals_free) struct totals names = {0};
    SCOPED(grouping_free) struct grouping grouping = grouping_begin(subset, by, &names);
    SCOPED(vector_free) u32_vector of_frame = {0};
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        uint32_t depth = subset_depth(subset, frame);
        // Functions have their numbers already, so those that cannot count need not be met.
        for (uint32_t level = only_self && by == BY_FUNCTION ? depth - 1 : 0; level < depth;
             level++) {
            uint32_t group = by == BY_FUNCTION ? subset_site(subset, frame, level)->function
                                               : grouping_assign(&grouping, frame, level);
            if (group < places.len && places.items[group] && (!only_self || level + 1 == depth))
                VECTOR_PUSH(&of_frame, places.items[group] - 1);
        }
        while (of_frame.len)
            VECTOR_PUSH(&groups.of_frames, of_frame.items[--of_frame.len]);
        groups.first[frame + 1] = (uint32_t)groups.of_frames.len;
    }
    size_t padded = groups.of_frames.len + STRIDE;
    VECTOR_EXTEND(&groups.of_frames, padded);
    return groups;
}

// Puts the places of all the stack's frames in `found`, repeats too, and returns their number.
static size_t list_places(const struct stack_groups *groups, stack_id stack, u32_vector *found) {
    const struct stack_node *nodes = groups->subset->nodes;
    const uint32_t *first = groups->first, *places = groups->of_frames.items;
    size_t len = 0;
    for (stack_id id = stack; id; id = nodes[id].parent) {
        size_t from = first[nodes[id].frame], count = first[nodes[id].frame + 1] - from, at = 0;
        VECTOR_RESERVE(found, len + count + STRIDE);
        do
            memcpy(found->items + len + at, places + from + at, STRIDE * sizeof *places);
        while (UNLIKELY((at += STRIDE) < count));
        len += count;
    }
    return len;
}

void stack_groups_find(const struct stack_groups *groups, struct stack_search *search,
                       stack_id stack) {
    if (!search->found_in)
        search->found_in = NEW_ZEROED(size_t, groups->place_count);
    size_t listed = list_places(groups, stack, &search->found), number = ++search->number, len = 0;
    uint32_t *found = search->found.items;
    size_t *found_in = search->found_in;
    for (size_t i = 0; i < listed; i++) {
        uint32_t place = found[len] = found[i];
        len += found_in[place] != number;
        found_in[place] = number;
    }
    search->found.len = len;
}

uint32_t *stack_groups_of_rows(const struct stack_groups *groups) {
    const struct subset *subset = groups->subset;
    OWNED uint32_t *of_frame = NEW_ZEROED(uint32_t, subset->frame_count);
    for (size_t frame = 1; frame < subset->frame_count; frame++)
        if (groups->first[frame] < groups->first[frame + 1])
            of_frame[frame] = groups->of_frames.items[groups->first[frame]] + 1;
    uint32_t *places = NEW_ARRAY(uint32_t, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++)
        places[i] = of_frame[subset->nodes[subset->rows[i].stack].frame];
    return places;
}

void stack_groups_free(struct stack_groups *groups) {
    vector_free(&groups->of_frames);
    memory_free(groups->first);
}

void stack_search_free(struct stack_search *search) {
    vector_free(&search->found);
    memory_free(search->found_in);
}
