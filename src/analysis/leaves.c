#include "analysis/leaves.h"

#include "analysis/totals.h"

#include <math.h>

enum { ON_STACK = 1, AT_END = 2 };

struct groups {
    const struct subset *subset;
    const string_id *of_function;
};

static uint32_t group_at(void *context, frame_id frame, uint32_t level) {
    const struct groups *groups = context;
    return groups->of_function[subset_site(groups->subset, frame, level)->function];
}

static uint32_t innermost_group(struct groups *groups, frame_id frame) {
    return group_at(groups, frame, subset_depth(groups->subset, frame) - 1);
}

// By group: where samples have it.
static uint8_t *find_sampled(struct groups *groups, size_t count) {
    const struct subset *subset = groups->subset;
    OWNED uint8_t *of_stack = NEW_ZEROED(uint8_t, subset->node_count);
    OWNED uint8_t *of_frame = NEW_ZEROED(uint8_t, subset->frame_count);
    for (size_t i = 0; i < subset->row_count; i++)
        of_stack[subset->rows[i].stack] = ON_STACK | AT_END;
    for (size_t id = subset->node_count - 1; id > 0; id--) {
        of_stack[subset->nodes[id].parent] |= of_stack[id] & ON_STACK;
        of_frame[subset->nodes[id].frame] |= of_stack[id];
    }
    uint8_t *of_group = NEW_ZEROED(uint8_t, count);
    for (frame_id id = 1; id < subset->frame_count; id++) {
        for (uint32_t level = 0; level < subset_depth(subset, id); level++)
            of_group[group_at(groups, id, level)] |= of_frame[id] & ON_STACK;
        of_group[innermost_group(groups, id)] |= of_frame[id];
    }
    return of_group;
}

static int compare_shares(const void *a, const void *b, const void *names) {
    const struct leaf_share *first = a, *second = b;
    int order = COMPARE(fabs(second->weight), fabs(first->weight));
    return order ? order
                 : strcmp(string_pool_get(names, first->group).data,
                          string_pool_get(names, second->group).data);
}

static void find_callers(struct leaves *leaves, struct groups *groups, size_t group_count) {
    const struct subset *subset = groups->subset;
    OWNED uint32_t *place = NEW_ZEROED(uint32_t, group_count); // counted from 1
    for (uint32_t rank = 0; rank < leaves->callers.len; rank++)
        place[leaves->by_self.items[rank].group] = rank + 1;
    SCOPED(id_map_free) struct id_map known = {0};
    for (size_t i = 0; i < subset->row_count; i++) {
        struct stack_node node = subset->nodes[subset->rows[i].stack];
        uint32_t leaf = place[innermost_group(groups, node.frame)];
        if (!leaf)
            continue;
        uint32_t depth = subset_depth(subset, node.frame);
        string_id caller = depth > 1 ? group_at(groups, node.frame, depth - 2)
                                     : innermost_group(groups, subset->nodes[node.parent].frame);
        leaf_shares *callers = &leaves->callers.items[leaf - 1];
        uint32_t *number = id_map_at(&known, id_pair(leaf, caller));
        if (!*number) {
            VECTOR_PUSH(callers, (struct leaf_share){.group = caller});
            *number = (uint32_t)callers->len;
        }
        callers->items[*number - 1].weight += subset->weights[i];
    }
}

struct leaves leaves_compute(const struct subset *subset, const struct string_pool *names,
                             const string_id *group_of, size_t with_callers) {
    struct groups groups = {subset, group_of};
    size_t count = string_pool_count(names);
    OWNED uint8_t *sampled = find_sampled(&groups, count);
    SCOPED(totals_free)
    struct totals totals = totals_compute_custom(subset, count, group_at, &groups, TOTALS_TOTAL);

    struct leaves leaves = {0};
    for (string_id id = 1; id < count; id++) {
        if (sampled[id] & AT_END)
            VECTOR_PUSH(&leaves.by_self, (struct leaf_share){id, totals.groups.items[id].self});
        if (sampled[id] & ON_STACK)
            VECTOR_PUSH(&leaves.by_total, (struct leaf_share){id, totals.groups.items[id].total});
    }
    VECTOR_SORT(&leaves.by_self, compare_shares, names);
    VECTOR_SORT(&leaves.by_total, compare_shares, names);
    VECTOR_EXTEND(&leaves.callers, MIN(with_callers, leaves.by_self.len));
    if (leaves.callers.len)
        find_callers(&leaves, &groups, count);
    VECTOR_EACH (callers, &leaves.callers) {
        VECTOR_SORT(callers, compare_shares, names);
    }
    return leaves;
}

void leaves_free(struct leaves *leaves) {
    VECTOR_EACH (callers, &leaves->callers) {
        vector_free(callers);
    }
    vector_free(&leaves->callers);
    vector_free(&leaves->by_self);
    vector_free(&leaves->by_total);
}
