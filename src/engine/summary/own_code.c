#include "engine/summary/own_code.h"

#include "names/ownership.h"

enum { NEARLY_ALL_PERCENT = 85 };

static function_id find_leader_of_the_rest(const struct payers *payers) {
    const struct subset *subset = payers->subset;
    OWNED double *of_frame = NEW_ZEROED(double, subset->frame_count);
    for (size_t row = 0; row < subset->row_count; row++)
        if (!payers->of_stack[subset->rows[row].stack])
            of_frame[subset->nodes[subset->rows[row].stack].frame] += fabs(subset->weights[row]);
    OWNED double *weights = NEW_ZEROED(double, subset->profile->functions.len);
    function_id leader = 0;
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        function_id function = subset_innermost(subset, frame)->function;
        weights[function] += of_frame[frame];
        leader = weights[function] > weights[leader] ? function : leader;
    }
    return leader;
}

struct own_code own_code_find(const struct query *query) {
    struct own_code own = {.functions = ownership_of_functions(query->profile)};
    SCOPED(payers_free) struct payers payers = payers_find(query->subset, own.functions);
    const struct subset *subset = query->subset;
    OWNED double *of_frame = NEW_ZEROED(double, subset->frame_count + 1);
    for (size_t row = 0; row < subset->row_count; row++) {
        subset_prefetch_ahead(subset, row, payers.of_stack, sizeof(frame_id));
        of_frame[payers.of_stack[subset->rows[row].stack]] += subset->weights[row];
    }
    own.charged = charges_of_frames(&payers, of_frame);
    if (own.charged.uncharged != 0)
        own.leads_the_rest = find_leader_of_the_rest(&payers);
    return own;
}

void own_code_weigh(struct own_code *own, const struct query *query,
                    const struct ranking *functions) {
    double own_weight = 0;
    VECTOR_EACH (group, &functions->totals.groups) {
        own_weight += own->functions[group->function] ? fabs(group->self) : 0;
    }
    own->tells = own->charged.list.len && !query->request.selection.mine &&
                 100 * own_weight < NEARLY_ALL_PERCENT * query->subset->magnitude;
}

void own_code_free(struct own_code *own) {
    memory_free(own->functions);
    charges_free(&own->charged);
}
