#include "select/row_costs.h"

#include "names/ownership.h"

// A claim is a kind, doubled, and one more if it is beyond doubt.
struct frame_claim {
    uint8_t claim;
    bool is_answerable;
};

static uint8_t *claims_of_stacks(const struct profile *profile,
                                 const struct function_costs *costs) {
    OWNED struct frame_claim *of_frame = NEW_ZEROED(struct frame_claim, profile->frames.len);
    for (size_t id = 1; id < profile->frames.len; id++) {
        const struct frame *frame = &profile->frames.items[id];
        for (uint32_t level = 0; level < frame_depth(frame); level++) {
            function_id function = frame_site(profile, frame, level)->function;
            uint8_t claim = (uint8_t)(2 * costs->kinds[function] + !costs->doubtful[function]);
            of_frame[id].claim = MAX(of_frame[id].claim, claim);
            of_frame[id].is_answerable |= costs->answerable[function];
        }
    }
    const struct stack_node *nodes = profile->stacks.nodes.items;
    uint8_t *of_stack = NEW_ZEROED(uint8_t, profile->stacks.nodes.len);
    for (size_t id = 1; id < profile->stacks.nodes.len; id++) {
        struct frame_claim frame = of_frame[nodes[id].frame];
        uint8_t outer = of_stack[nodes[id].parent];
        of_stack[id] = outer % 2 || !frame.is_answerable ? MAX(outer, frame.claim) : frame.claim;
    }
    return of_stack;
}

uint8_t *row_costs_find(const struct subset *subset, const struct function_costs *costs) {
    const struct profile *profile = subset->profile;
    SCOPED(function_costs_free) struct function_costs made = {0};
    if (!costs) {
        OWNED bool *own = ownership_of_functions(profile);
        made = function_costs_find(profile, own);
    }
    OWNED uint8_t *of_stack = claims_of_stacks(profile, costs ? costs : &made);
    weight_id lock;
    const struct weight_column *locks =
        profile_find_weight(profile, "lock", &lock) ? &profile->samples.columns.items[lock] : NULL;
    uint8_t *of_row = NEW_ARRAY(uint8_t, subset->row_count);
    for (size_t row = 0; row < subset->row_count; row++) {
        size_t origin = subset_origin(subset, row);
        const struct row *recorded = &profile->samples.keys.rows.items[origin];
        bool is_monitor = locks && weight_column_holds(locks, origin);
        of_row[row] = is_monitor ? COST_LOCKING : of_stack[recorded->stack] / 2;
    }
    return of_row;
}
