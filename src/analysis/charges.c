#include "analysis/charges.h"

#include "analysis/calls.h"
#include "analysis/totals.h"

struct payers payers_find(const struct subset *subset, const bool *chosen) {
    struct payers payers = {subset, NEW_ZEROED(const struct site *, subset->frame_count),
                            NEW_ARRAY(frame_id, subset->node_count)};
    OWNED bool *pays = NEW_ZEROED(bool, subset->frame_count); // small enough for the cache
    for (frame_id id = 1; id < subset->frame_count; id++) {
        for (uint32_t level = 0; level < subset_depth(subset, id); level++)
            if (chosen[subset_site(subset, id, level)->function])
                payers.of_frame[id] = subset_site(subset, id, level);
        pays[id] = payers.of_frame[id];
    }
    const struct stack_node *nodes = subset->nodes;
    frame_id *of_stack = payers.of_stack;
    of_stack[0] = 0;
    for (size_t id = 1; id < subset->node_count; id++)
        of_stack[id] = pays[nodes[id].frame] ? nodes[id].frame : of_stack[nodes[id].parent];
    return payers;
}

void payers_free(struct payers *payers) {
    memory_free((void *)payers->of_frame);
    memory_free(payers->of_stack);
}

struct charges charges_of_frames(const struct payers *payers, const double *weights) {
    const struct subset *subset = payers->subset;
    OWNED double *of_function = NEW_ZEROED(double, subset->profile->functions.len);
    for (frame_id id = 1; id < subset->frame_count; id++)
        if (payers->of_frame[id])
            of_function[payers->of_frame[id]->function] += weights[id];
    OWNED struct site *lines = totals_heaviest_sites(subset, payers->of_frame, weights);
    SCOPED(vector_free) call_edges ranked = call_edges_rank(subset->profile, of_function);
    struct charges charges = {.uncharged = weights[0]};
    VECTOR_EACH (edge, &ranked) {
        struct site site = lines[edge->function];
        site.function = edge->function;
        VECTOR_PUSH(&charges.list, (struct charge){site, edge->weight});
    }
    return charges;
}

void charges_free(struct charges *charges) {
    vector_free(&charges->list);
}
