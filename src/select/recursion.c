#include "select/recursion.h"

// One call of the folded stack.
struct call {
    function_id function;
    stack_id stack;
    uint32_t own_depth; // of the innermost own function up to here
};

// What a call replaced. Folding only lowers the depth, so each call changes one entry of each
// table.
struct change {
    function_id function;
    uint32_t depth, known_depth;
    struct call call;
};

struct folder {
    const bool *own;
    uint32_t depth;
    uint32_t *depth_of;        // by function: where it was last put, which may be out of date
    VECTOR(struct call) calls; // by depth, from 1
    VECTOR(struct change) changes;
};

static struct folder folder_new(const struct profile *profile, const bool *own) {
    struct folder folder = {.own = own, .depth_of = NEW_ZEROED(uint32_t, profile->functions.len)};
    VECTOR_EXTEND(&folder.calls, 1);
    return folder;
}

static void folder_free(struct folder *folder) {
    memory_free(folder->depth_of);
    vector_free(&folder->calls);
    vector_free(&folder->changes);
}

// Returns the new innermost call, whose stack is for the caller to set.
static struct call *add_call(struct folder *folder, function_id function) {
    uint32_t known = folder->depth_of[function];
    bool is_own = folder->own[function];
    bool recurs = known && known <= folder->depth &&
                  folder->calls.items[known].function == function &&
                  (is_own || known > folder->calls.items[folder->depth].own_depth);
    uint32_t depth = recurs ? known : folder->depth + 1;
    VECTOR_EXTEND(&folder->calls, (size_t)depth + 1);
    struct call *call = &folder->calls.items[depth];
    VECTOR_PUSH(&folder->changes, (struct change){function, depth, known, *call});
    *call = (struct call){.function = function, .own_depth = is_own ? depth : call[-1].own_depth};
    folder->depth = folder->depth_of[function] = depth;
    return call;
}

static void undo_calls(struct folder *folder, size_t kept) {
    for (; folder->changes.len > kept; folder->changes.len--) {
        const struct change *change = &VECTOR_LAST(&folder->changes);
        folder->calls.items[change->depth] = change->call;
        folder->depth_of[change->function] = change->known_depth;
    }
    folder->depth = kept ? VECTOR_LAST(&folder->changes).depth : 0;
}

// A node above the current one: where its subtree ends, and how many changes lead to it.
struct open_node {
    size_t end, changes;
};

stack_id *recursion_fold(const struct subset *subset, const bool *own, const frame_id *first_frames,
                         struct stack_tree *folded) {
    SCOPED(folder_free) struct folder folder = folder_new(subset->profile, own);
    stack_id *translated = NEW_ZEROED(stack_id, subset->node_count);
    SCOPED(vector_free) VECTOR(struct open_node) open = {0};
    VECTOR_PUSH(&open, (struct open_node){subset->node_count, 0});
    const struct stack_order *order = subset_order(subset);
    for (uint32_t position = 1; position < subset->node_count; position++) {
        struct ordered_node node = stack_order_at(order, position);
        while (position >= VECTOR_LAST(&open).end)
            open.len--;
        undo_calls(&folder, VECTOR_LAST(&open).changes);
        for (uint32_t level = 0; level < subset_depth(subset, node.frame); level++) {
            function_id function = subset_site(subset, node.frame, level)->function;
            struct call *call = add_call(&folder, function);
            frame_id frame = first_frames ? first_frames[node.frame] + level : (frame_id)function;
            translated[node.id] = call->stack = stack_tree_child(folded, call[-1].stack, frame);
        }
        VECTOR_PUSH(&open, (struct open_node){node.end, folder.changes.len});
    }
    return translated;
}

bool recursion_is_in(const u32_vector *functions, const struct profile *profile, const bool *own) {
    SCOPED(folder_free) struct folder folder = folder_new(profile, own);
    VECTOR_EACH (function, functions) {
        add_call(&folder, *function);
    }
    return folder.depth < functions->len;
}
