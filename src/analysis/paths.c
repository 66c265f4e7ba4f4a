// Paths are told apart by a 61-bit polynomial hash, which takes one step for each stack node where
// a tree of functions would take a lookup for each inlined call. Among a million paths, the chance
// that any two collide is below one in a million.
#include "analysis/paths.h"

#include "analysis/totals.h"
#include "base/shortlist.h"

#include <math.h>

static const uint64_t MODULUS = (1ULL << 61) - 1;
static const uint64_t BASE = 0x0f3a5c97b1d2e48bULL;

static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c) {
    uint128 wide = (uint128)a * b + c;
    uint64_t sum = (uint64_t)(wide >> 61) + ((uint64_t)wide & MODULUS);
    return sum >= MODULUS ? sum - MODULUS : sum;
}

// What a frame's functions do to the hash of the path before them.
struct hash_step {
    uint64_t factor, term;
};

static uint64_t *hash_stacks(const struct subset *subset) {
    OWNED struct hash_step *steps = NEW_ARRAY(struct hash_step, subset->frame_count);
    for (frame_id id = 0; id < subset->frame_count; id++) {
        struct hash_step step = {1, 0};
        for (uint32_t level = 0; level < subset_depth(subset, id); level++) {
            uint64_t function = hash_number(subset_site(subset, id, level)->function) >> 4;
            step = (struct hash_step){multiply_add(step.factor, BASE, 0),
                                      multiply_add(step.term, BASE, function)};
        }
        steps[id] = step;
    }
    uint64_t *hashes = NEW_ARRAY(uint64_t, subset->node_count);
    hashes[0] = 1;
    for (size_t id = 1; id < subset->node_count; id++) {
        struct hash_step step = steps[subset->nodes[id].frame];
        hashes[id] = multiply_add(hashes[subset->nodes[id].parent], step.factor, step.term);
    }
    return hashes;
}

struct path_order {
    const struct subset *subset;
    const struct path *paths;
    u32_vector *first, *second;
};

static int compare_paths(const void *a, const void *b, const void *context) {
    const struct path_order *order = context;
    struct path first = order->paths[*(const uint32_t *)a];
    struct path second = order->paths[*(const uint32_t *)b];
    if (fabs(first.weight) != fabs(second.weight))
        return COMPARE(fabs(second.weight), fabs(first.weight));
    subset_stack_functions(order->subset, first.stack, order->first);
    subset_stack_functions(order->subset, second.stack, order->second);
    for (size_t i = 0; i < MIN(order->first->len, order->second->len); i++)
        if (order->first->items[i] != order->second->items[i])
            return function_compare(order->subset->profile, order->first->items[i],
                                    order->second->items[i]);
    return COMPARE(order->first->len, order->second->len);
}

// Fills `all->hottest` with every path, unordered, after an empty entry 0.
static void gather_paths(const struct subset *subset, struct paths *all) {
    enum { LOOK_AHEAD = 16 };
    OWNED uint64_t *hashes = hash_stacks(subset);
    SCOPED(hash_index_free) struct hash_index index = {0};
    VECTOR_EXTEND(&all->hottest, 1);
    for (size_t i = 0; i < subset->row_count; i++) {
        if (i + LOOK_AHEAD < subset->row_count)
            hash_index_prefetch(&index, hashes[subset->rows[i + LOOK_AHEAD].stack]);
        stack_id stack = subset->rows[i].stack;
        struct hash_probe probe = hash_index_probe(&index, hashes[stack]);
        uint32_t at;
        while ((at = hash_probe_next(&probe)) &&
               hashes[all->hottest.items[at].stack] != hashes[stack])
            continue;
        if (!at) {
            at = (uint32_t)all->hottest.len;
            hash_probe_insert(&probe, at);
            VECTOR_PUSH(&all->hottest, (struct path){.stack = stack});
        }
        all->hottest.items[at].weight += subset->weights[i];
    }
}

struct paths paths_compute(const struct subset *subset, size_t limit) {
    SCOPED(paths_free) struct paths all = {0};
    gather_paths(subset, &all);
    SCOPED(vector_free) u32_vector first = {0};
    SCOPED(vector_free) u32_vector second = {0};
    const struct path_order order = {subset, all.hottest.items, &first, &second};
    struct shortlist list = {.limit = limit, .compare = compare_paths, .context = &order};
    for (uint32_t at = 1; at < all.hottest.len; at++)
        if (all.hottest.items[at].weight != 0)
            shortlist_offer(&list, at);
    SCOPED(vector_free) u32_vector ranked = shortlist_finish(&list);
    struct paths paths = {.count = list.offered};
    VECTOR_EACH (at, &ranked) {
        VECTOR_PUSH(&paths.hottest, all.hottest.items[*at]);
    }
    return paths;
}

void paths_free(struct paths *paths) {
    vector_free(&paths->hottest);
}
