// Which of a few chosen groups a stack holds.
#pragma once

#include "analysis/totals.h"

// All of it is private.
struct stack_groups {
    const struct subset *subset;
    uint32_t *first; // a frame's places are those in `of_frames` up to the next frame's
    u32_vector of_frames;
    size_t place_count;
};

// One thread's searches. Start with zeros.
struct stack_search {
    u32_vector found; // by the last one: places among the chosen, innermost first, each once

    // The rest is private.
    size_t *found_in; // by place: the number of the last search that met it
    size_t number;
};

// `chosen` has indexes into the totals of this subset and grouping, which must go by stack. With
// `only_self`, a stack holds only the group that it ends in.
struct stack_groups stack_groups_make(const struct subset *subset, enum group_by by,
                                      const u32_vector *chosen, bool only_self);
// Without `only_self`.
void stack_groups_find(const struct stack_groups *groups, struct stack_search *search,
                       stack_id stack);
// With it. By row: its place among the chosen, counted from 1; or 0. The caller frees them.
uint32_t *stack_groups_of_rows(const struct stack_groups *groups);
void stack_groups_free(struct stack_groups *groups);
void stack_search_free(struct stack_search *search);
