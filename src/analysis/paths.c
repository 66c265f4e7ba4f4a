// Paths are told apart by a 61-bit polynomial hash of their functions. That costs one step for each
// stack node, however many calls are inlined there. Among a million paths, the chance that any two
// collide is below one in a million.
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

// A frame turns the hash of its callers into hash * factor + term.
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

static int compare_weights(const void *a, const void *b, const void *context) {
    const struct path *paths = context;
    return COMPARE(fabs(paths[*(const uint32_t *)b].weight),
                   fabs(paths[*(const uint32_t *)a].weight));
}

// The paths that weigh at least as much as the last of the `limit` heaviest. Counts all that have
// weight.
static u32_vector find_contenders(const struct paths *all, size_t limit, size_t *count) {
    const struct path *paths = all->hottest.items;
    struct shortlist list = {.limit = limit, .compare = compare_weights, .context = paths};
    for (uint32_t at = 1; at < all->hottest.len; at++)
        if (paths[at].weight != 0)
            shortlist_offer(&list, at);
    u32_vector kept = shortlist_finish(&list);
    *count = list.offered;
    if (!list.trimmed)
        return kept;
    double least = fabs(paths[VECTOR_LAST(&kept)].weight);
    kept.len = 0;
    for (uint32_t at = 1; at < all->hottest.len; at++)
        if (fabs(paths[at].weight) >= least)
            VECTOR_PUSH(&kept, at);
    return kept;
}

// Some paths as a prefix tree of functions. Ordering its nodes once orders the paths by name;
// comparing them in pairs would cost their depth each time.
struct name_tree {
    const struct subset *subset;
    struct stack_tree tree;      // its frames are function ids
    struct id_map node_of_stack; // of the stacks that were added, and their callers
    u32_vector missing;
};

static void name_tree_free(struct name_tree *names) {
    stack_tree_free(&names->tree);
    id_map_free(&names->node_of_stack);
    vector_free(&names->missing);
}

static stack_id name_tree_add(struct name_tree *names, stack_id stack) {
    const struct subset *subset = names->subset;
    stack_id node = 0;
    for (; stack && !(node = id_map_get(&names->node_of_stack, stack));
         stack = subset->nodes[stack].parent)
        VECTOR_PUSH(&names->missing, stack);
    while (names->missing.len) {
        stack = names->missing.items[--names->missing.len];
        frame_id frame = subset->nodes[stack].frame;
        for (uint32_t level = 0; level < subset_depth(subset, frame); level++)
            node = stack_tree_child(&names->tree, node,
                                    (frame_id)subset_site(subset, frame, level)->function);
        *id_map_at(&names->node_of_stack, stack) = node;
    }
    return node;
}

// Last name first, since pending nodes are taken from the end.
static int compare_siblings(const void *b, const void *a, const void *context) {
    const struct name_tree *names = context;
    return function_compare(names->subset->profile,
                            (function_id)names->tree.nodes.items[*(const uint32_t *)a].frame,
                            (function_id)names->tree.nodes.items[*(const uint32_t *)b].frame);
}

// By node: its place in a depth-first order that takes children by name.
static uint32_t *name_tree_places(const struct name_tree *names) {
    uint32_t count = (uint32_t)names->tree.nodes.len, next_place = 0;
    OWNED uint32_t *first_child = NEW_ZEROED(uint32_t, count);
    OWNED uint32_t *next_sibling = NEW_ARRAY(uint32_t, count);
    for (stack_id id = 1; id < count; id++) {
        next_sibling[id] = first_child[names->tree.nodes.items[id].parent];
        first_child[names->tree.nodes.items[id].parent] = id;
    }
    uint32_t *places = NEW_ARRAY(uint32_t, count);
    SCOPED(vector_free) u32_vector pending = {0};
    VECTOR_PUSH(&pending, 0);
    while (pending.len) {
        uint32_t id = pending.items[--pending.len];
        size_t first = pending.len;
        places[id] = next_place++;
        for (uint32_t child = first_child[id]; child; child = next_sibling[child])
            VECTOR_PUSH(&pending, child);
        sort_items(pending.items + first, pending.len - first, sizeof id, compare_siblings, names);
    }
    return places;
}

struct contender {
    struct path path;
    uint32_t place; // by name
};

static int compare_contenders(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct contender *first = a, *second = b;
    int order = COMPARE(fabs(second->path.weight), fabs(first->path.weight));
    return order ? order : COMPARE(first->place, second->place);
}

// Each of the three loads that finding a row's path takes is started some rows ahead.
static void look_ahead(const struct subset *subset, const uint64_t *hashes,
                       const struct hash_index *index, const struct path *paths, size_t row) {
    enum { STEP = 8 };
    if (row + 3 * (size_t)STEP >= subset->row_count)
        return;
    const struct row *far = &subset->rows[row + 3 * (size_t)STEP], *middle = far - STEP,
                     *near = middle - STEP;
    hash_index_prefetch(index, hashes[far->stack]);
    cache_prefetch(&paths[hash_index_guess(index, hashes[middle->stack])]);
    cache_prefetch(&hashes[paths[hash_index_guess(index, hashes[near->stack])].stack]);
}

struct preparation {
    const struct subset *subset;
    uint64_t *hashes;
    struct hash_index index;
    struct path *paths;
};

// There is room for every row, since growing takes longer than filling. Clearing it takes about as
// long as hashing.
static void prepare_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    struct preparation *made = context;
    if (part == 0) {
        made->hashes = hash_stacks(made->subset);
        return;
    }
    size_t rows = made->subset->row_count, capacity = 16;
    while (capacity * 3 < rows * 4)
        capacity *= 2;
    made->index =
        (struct hash_index){NEW_ZEROED(struct hash_slot, capacity), capacity, 0, capacity - 1};
    made->paths = NEW_ZEROED(struct path, rows + 1);
}

// Fills `all->hottest` with every path, unordered, after an empty entry 0.
static void gather_paths(const struct subset *subset, struct paths *all) {
    struct preparation made = {.subset = subset};
    workers_run(subset->jobs, 2, prepare_part, &made);
    OWNED uint64_t *hashes = made.hashes;
    SCOPED(hash_index_free) struct hash_index index = made.index;
    all->hottest.items = made.paths;
    all->hottest.capacity = subset->row_count + 1;
    VECTOR_EXTEND(&all->hottest, 1);
    for (size_t i = 0; i < subset->row_count; i++) {
        look_ahead(subset, hashes, &index, all->hottest.items, i);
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
    struct paths paths = {0};
    SCOPED(vector_free) u32_vector kept = find_contenders(&all, limit, &paths.count);
    SCOPED(name_tree_free) struct name_tree names = {.subset = subset};
    stack_tree_init(&names.tree);
    OWNED stack_id *nodes = NEW_ARRAY(stack_id, kept.len);
    for (size_t i = 0; i < kept.len; i++)
        nodes[i] = name_tree_add(&names, all.hottest.items[kept.items[i]].stack);
    OWNED uint32_t *places = name_tree_places(&names);
    OWNED struct contender *ranked = NEW_ARRAY(struct contender, kept.len);
    for (size_t i = 0; i < kept.len; i++)
        ranked[i] = (struct contender){all.hottest.items[kept.items[i]], places[nodes[i]]};
    sort_items(ranked, kept.len, sizeof *ranked, compare_contenders, NULL);
    for (size_t i = 0; i < kept.len && (!limit || i < limit); i++)
        VECTOR_PUSH(&paths.hottest, ranked[i].path);
    return paths;
}

void paths_free(struct paths *paths) {
    vector_free(&paths->hottest);
}
