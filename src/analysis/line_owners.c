#include "analysis/line_owners.h"

struct claim {
    uint32_t group;
    function_id function;
    double weight;
};

typedef VECTOR(struct claim) claim_vector;

// Recursion counts more than once here, which does no harm to a choice of label.
static double *weights_through_frames(const struct subset *subset) {
    const double *subtree = subset_subtree_weights(subset);
    double *weights = NEW_ZEROED(double, subset->frame_count);
    for (size_t id = 1; id < subset->node_count; id++)
        weights[subset->nodes[id].frame] += fabs(subtree[id]);
    return weights;
}

static claim_vector gather_claims(const struct subset *subset, group_function *group_of,
                                  void *context) {
    OWNED double *weights = weights_through_frames(subset);
    SCOPED(id_map_free) struct id_map numbers = {0};
    claim_vector claims = {0};
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        for (uint32_t level = 0; weights[frame] > 0 && level < subset_depth(subset, frame);
             level++) {
            struct claim claim = {group_of(context, frame, level),
                                  subset_site(subset, frame, level)->function, weights[frame]};
            uint32_t *number = id_map_at(&numbers, id_pair(claim.group, claim.function));
            if (*number && claims.items) {
                claims.items[*number - 1].weight += claim.weight;
            } else {
                VECTOR_PUSH(&claims, claim);
                *number = (uint32_t)claims.len;
            }
        }
    }
    return claims;
}

void line_owners_choose(struct totals *totals, const struct subset *subset,
                        group_function *group_of, void *context) {
    SCOPED(vector_free) claim_vector claims = gather_claims(subset, group_of, context);
    OWNED double *best = NEW_ZEROED(double, totals->groups.len);
    VECTOR_EACH (claim, &claims) {
        struct group *group = &totals->groups.items[claim->group];
        group->other_functions += best[claim->group] > 0;
        if (claim->weight > best[claim->group] ||
            (claim->weight == best[claim->group] &&
             function_compare(subset->profile, claim->function, group->function) < 0)) {
            best[claim->group] = claim->weight;
            group->function = claim->function;
        }
    }
}
