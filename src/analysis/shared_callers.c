// Stretches of frames are compared by a 64-bit hash of their functions and flags. Each stack has
// one for its innermost 1, 8, 64... frames, so a comparison takes time logarithmic in the depth.
#include "analysis/shared_callers.h"

enum { GROWTH_BITS = 3, GROWTH = 1 << GROWTH_BITS };

struct leap {
    uint64_t hash;    // of the frames leapt over; 0 if the stack has too few
    stack_id landing; // the stack without them
};

static struct leap *single_steps(const struct subset *subset) {
    struct leap *leaps = NEW_ZEROED(struct leap, subset->node_count);
    for (stack_id id = 1; id < subset->node_count; id++) {
        frame_id frame = subset->nodes[id].frame;
        uint64_t hash = 0;
        for (uint32_t level = 0; level < subset_depth(subset, frame); level++)
            hash = hash_pair(hash_number(hash), id_pair(subset_site(subset, frame, level)->function,
                                                        subset_flags(subset, frame, level)));
        leaps[id] = (struct leap){hash | 1, subset->nodes[id].parent};
    }
    return leaps;
}

// NULL if no stack is deep enough for one.
static struct leap *longer_leaps(const struct leap *shorter, size_t count) {
    struct leap *leaps = NEW_ZEROED(struct leap, count);
    bool any = false;
    for (stack_id id = 1; id < count; id++) {
        struct leap leap = {0, id};
        unsigned taken = 0;
        for (; taken < GROWTH && shorter[leap.landing].hash; taken++)
            leap = (struct leap){hash_pair(hash_number(leap.hash), shorter[leap.landing].hash) | 1,
                                 shorter[leap.landing].landing};
        if (taken == GROWTH) {
            leaps[id] = leap;
            any = true;
        }
    }
    if (any)
        return leaps;
    memory_free(leaps);
    return NULL;
}

// Moves both stacks past the innermost frames that they share, and returns how many those are.
static size_t skip_shared(const struct shared_callers *shared, stack_id *a, stack_id *b) {
    size_t length = 0;
    for (size_t size = shared->leaps.len; size-- > 0;) {
        const struct leap *leaps = shared->leaps.items[size];
        for (; leaps[*a].hash && leaps[*a].hash == leaps[*b].hash;
             length += (size_t)1 << (GROWTH_BITS * size)) {
            stack_id landing = leaps[*b].landing;
            *a = leaps[*a].landing;
            *b = landing;
        }
    }
    return length;
}

static size_t shared_length(const struct shared_callers *shared, stack_id a, stack_id b) {
    return skip_shared(shared, &a, &b);
}

static stack_id without_frames(const struct shared_callers *shared, stack_id stack, size_t count) {
    for (size_t size = 0; count; size++, count /= GROWTH)
        for (size_t i = 0; i < count % GROWTH; i++)
            stack = shared->leaps.items[size][stack].landing;
    return stack;
}

// Stacks that share more frames come closer together, and one that ends goes before the others.
static int compare_stacks(const void *a, const void *b, const void *context) {
    const struct shared_callers *shared = context;
    stack_id first = ((const struct weighed_stack *)a)->stack;
    stack_id second = ((const struct weighed_stack *)b)->stack;
    skip_shared(shared, &first, &second);
    return COMPARE(shared->leaps.items[0][first].hash, shared->leaps.items[0][second].hash);
}

// A bundle that may still get more stacks, which will share the first `length` frames of `member`.
struct open_bundle {
    struct bundle bundle;
    stack_id member;
    size_t length;
};

typedef VECTOR(struct open_bundle) open_bundles;

static void close_longer_than(struct shared_callers *shared, open_bundles *open, size_t length) {
    while (VECTOR_LAST(open).length > length) {
        struct open_bundle child = open->items[--open->len];
        if (VECTOR_LAST(open).length < length)
            VECTOR_PUSH(open, (struct open_bundle){.member = child.member, .length = length});
        struct open_bundle *parent = &VECTOR_LAST(open);
        child.bundle.first = without_frames(shared, child.member, parent->length);
        child.bundle.last = without_frames(shared, child.member, child.length - 1);
        child.bundle.next_sibling = parent->bundle.first_child;
        parent->bundle.first_child = (uint32_t)shared->bundles.len;
        parent->bundle.weight += child.bundle.weight;
        parent->bundle.magnitude += child.bundle.magnitude;
        VECTOR_PUSH(&shared->bundles, child.bundle);
    }
}

uint32_t shared_callers_bundle(struct shared_callers *shared, const struct subset *subset) {
    if (!shared->leaps.len) {
        VECTOR_EXTEND(&shared->bundles, 1);
        for (struct leap *leaps = single_steps(subset); leaps;
             leaps = longer_leaps(leaps, subset->node_count))
            VECTOR_PUSH(&shared->leaps, leaps);
    }
    VECTOR_SORT(&shared->loose, compare_stacks, shared);
    SCOPED(vector_free) open_bundles open = {0};
    VECTOR_EXTEND(&open, 1);
    VECTOR_EACH (next, &shared->loose) {
        close_longer_than(shared, &open,
                          shared_length(shared, VECTOR_LAST(&open).member, next->stack));
        size_t length = shared_length(shared, next->stack, next->stack);
        if (VECTOR_LAST(&open).length < length)
            VECTOR_PUSH(&open, (struct open_bundle){.member = next->stack, .length = length});
        struct bundle *bundle = &VECTOR_LAST(&open).bundle;
        bundle->weight += next->weight;
        bundle->magnitude += next->magnitude;
        bundle->ending += next->weight;
    }
    close_longer_than(shared, &open, 0);
    shared->loose.len = 0;
    VECTOR_PUSH(&shared->bundles, open.items[0].bundle);
    return (uint32_t)shared->bundles.len - 1;
}

void shared_callers_free(struct shared_callers *shared) {
    VECTOR_EACH (leaps, &shared->leaps) {
        memory_free(*leaps);
    }
    vector_free(&shared->leaps);
    vector_free(&shared->loose);
    vector_free(&shared->bundles);
}
