#include "analysis/outline.h"

#include "analysis/totals.h"
#include "names/ownership.h"
#include "select/recursion.h"

#include <math.h>

// A chain of only children is folded where its share falls by less than STEADY_PERCENT, if that
// hides at least FOLDED_MIN frames.
static const double STEADY_PERCENT = 2;
enum { FOLDED_MIN = 3 };
// The hot path folds recursion if it comes back to a function with at least this share.
static const double RECURSION_PERCENT = 10;

// A chain that is yet to be listed, or the line for what was pruned beside it.
struct pending {
    uint32_t node;
    struct outline_line line;
};

struct outliner {
    const struct subset *subset;
    struct outline_options options;
    struct call_tree *tree;
    outline lines;
    VECTOR(struct pending) pending;
};

static bool is_shown(const struct outliner *outliner, const struct call_node *node, size_t rank) {
    const struct outline_options *options = &outliner->options;
    return subset_percent(outliner->subset, node->magnitude) >= options->min_percent &&
           (!options->max_depth || node->depth <= options->max_depth) &&
           (!options->max_children || rank < options->max_children);
}

// Returns how many of the node's first children are shown, and adds the others to `pruned`.
static uint32_t split_children(struct outliner *outliner, uint32_t id,
                               struct outline_line *pruned) {
    call_tree_expand(outliner->tree, id);
    const struct call_node *nodes = outliner->tree->nodes.items;
    const struct call_node *children = &nodes[nodes[id].first_child];
    uint32_t shown = 0;
    while (shown < nodes[id].child_count && is_shown(outliner, &children[shown], shown))
        shown++;
    for (uint32_t i = shown; i < nodes[id].child_count; i++) {
        pruned->total += children[i].total;
        pruned->count++;
    }
    pruned->depth = nodes[id].depth + 1;
    return shown;
}

static struct outline_line line_of(const struct call_node *node, struct outline_line place) {
    place.function = node->function;
    place.flags = node->flags;
    place.depth = node->depth;
    place.total = node->total;
    place.self = node->self;
    return place;
}

// Queues them in reverse, since the last one queued is listed first.
static void queue_children(struct outliner *outliner, uint32_t id, uint32_t shown,
                           struct outline_line pruned, uint32_t level) {
    uint32_t parent = (uint32_t)outliner->lines.len;
    pruned.kind = OUTLINE_PRUNED;
    pruned.parent = parent;
    pruned.level = level;
    pruned.is_last = true;
    if (pruned.count)
        VECTOR_PUSH(&outliner->pending, (struct pending){.line = pruned});
    for (uint32_t i = shown; i-- > 0;) {
        struct outline_line place = {
            .parent = parent, .level = level, .is_last = i + 1 == shown && !pruned.count};
        VECTOR_PUSH(&outliner->pending,
                    (struct pending){outliner->tree->nodes.items[id].first_child + i, place});
    }
}

// Replaces the middle of each steady stretch of the chain that starts at line `first`.
static void fold_chain(struct outliner *outliner, size_t first) {
    struct outline_line *lines = outliner->lines.items;
    size_t kept = first + 1;
    for (size_t at = first + 1; at < outliner->lines.len;) {
        size_t end = at;
        while (end + 1 < outliner->lines.len &&
               fabs(subset_percent(outliner->subset, lines[at].total - lines[end + 1].total)) <
                   STEADY_PERCENT)
            end++;
        struct outline_line line = lines[at++];
        if (end + 1 - at >= FOLDED_MIN) {
            line.kind = OUTLINE_FOLDED;
            for (line.count = 1; at < end; at++, line.count++)
                line.self += lines[at].self;
        }
        line.parent = (uint32_t)kept;
        lines[kept++] = line;
        if (line.kind == OUTLINE_FOLDED) {
            lines[kept] = lines[at++];
            lines[kept].parent = (uint32_t)kept;
            kept++;
        }
    }
    outliner->lines.len = kept;
}

static void list_chain(struct outliner *outliner, uint32_t id, struct outline_line place) {
    size_t first = outliner->lines.len;
    struct outline_line pruned = {0};
    uint32_t shown;
    for (;; id = outliner->tree->nodes.items[id].first_child) {
        VECTOR_PUSH(&outliner->lines, line_of(&outliner->tree->nodes.items[id], place));
        shown = split_children(outliner, id, &pruned);
        if (shown != 1 || (pruned.count && !outliner->options.fold))
            break;
        place.continues = true;
        place.parent = (uint32_t)outliner->lines.len;
    }
    if (outliner->options.fold)
        fold_chain(outliner, first);
    queue_children(outliner, id, shown, pruned, place.level + 1);
}

outline outline_make(const struct subset *subset, struct outline_options options) {
    SCOPED(call_tree_drop) struct call_tree *tree = call_tree_new(subset, options.inverted);
    struct outliner outliner = {.subset = subset, .options = options, .tree = tree};
    struct outline_line pruned = {0};
    uint32_t shown = split_children(&outliner, 0, &pruned);
    queue_children(&outliner, 0, shown, pruned, 0);
    while (outliner.pending.len) {
        struct pending next = outliner.pending.items[--outliner.pending.len];
        if (next.line.kind == OUTLINE_PRUNED)
            VECTOR_PUSH(&outliner.lines, next.line);
        else
            list_chain(&outliner, next.node, next.line);
    }
    vector_free(&outliner.pending);
    return outliner.lines;
}

// A step of the hot path merges a function with its direct calls to itself, so it has many nodes.
struct path_walk {
    struct call_tree *tree;
    u32_vector nodes;   // of the current step
    u32_vector callees; // their children, but for recursive calls
    double *magnitudes; // by function; zero between steps
};

static void path_walk_free(struct path_walk *walk) {
    call_tree_drop(&walk->tree);
    vector_free(&walk->nodes);
    vector_free(&walk->callees);
    memory_free(walk->magnitudes);
}

// Adds direct recursive calls to the step, and lists the other callees. Returns its self weight.
static double gather_callees(struct path_walk *walk) {
    double self = 0;
    walk->callees.len = 0;
    for (size_t i = 0; i < walk->nodes.len; i++) {
        call_tree_expand(walk->tree, walk->nodes.items[i]);
        const struct call_node *nodes = walk->tree->nodes.items;
        const struct call_node *node = &nodes[walk->nodes.items[i]];
        self += node->self;
        for (uint32_t id = node->first_child; id < node->first_child + node->child_count; id++) {
            u32_vector *list = nodes[id].function == node->function ? &walk->nodes : &walk->callees;
            VECTOR_PUSH(list, id);
        }
    }
    return self;
}

// Makes the heaviest callee the current step, and returns its magnitude.
static double step_to_heaviest(struct path_walk *walk) {
    const struct call_node *nodes = walk->tree->nodes.items;
    VECTOR_EACH (id, &walk->callees) {
        walk->magnitudes[nodes[*id].function] += nodes[*id].magnitude;
    }
    function_id best = nodes[walk->callees.items[0]].function;
    VECTOR_EACH (id, &walk->callees) {
        function_id function = nodes[*id].function;
        int order = COMPARE(walk->magnitudes[best], walk->magnitudes[function]);
        if ((order ? order : function_compare(walk->tree->subset->profile, function, best)) < 0)
            best = function;
    }
    double magnitude = walk->magnitudes[best];
    walk->nodes.len = 0;
    VECTOR_EACH (id, &walk->callees) {
        walk->magnitudes[nodes[*id].function] = 0;
        if (nodes[*id].function == best)
            VECTOR_PUSH(&walk->nodes, *id);
    }
    return magnitude;
}

// Looks only at the calls along the path, and so misses recursion through other functions.
static outline direct_hot_path(const struct subset *subset, double min_percent) {
    SCOPED(path_walk_free)
    struct path_walk walk = {.tree = call_tree_new(subset, false),
                             .magnitudes = NEW_ZEROED(double, subset->profile->functions.len)};
    outline path = {0};
    VECTOR_PUSH(&walk.nodes, 0);
    gather_callees(&walk);
    while (walk.callees.len) {
        if (subset_percent(subset, step_to_heaviest(&walk)) < min_percent && path.len)
            break;
        const struct call_node *nodes = walk.tree->nodes.items;
        struct outline_line step = line_of(&nodes[walk.nodes.items[0]], (struct outline_line){0});
        for (size_t i = 1; i < walk.nodes.len; i++)
            step.total += nodes[walk.nodes.items[i]].total;
        step.self = gather_callees(&walk);
        step.parent = (uint32_t)path.len;
        step.depth = step.parent + 1;
        step.continues = path.len > 0;
        VECTOR_PUSH(&path, step);
    }
    return path;
}

struct folded_node {
    double self, total, magnitude;
    stack_id heaviest; // of its children
};

// By stack id in `tree`, whose frames are function ids. The caller frees it.
static struct folded_node *weigh_folded(const struct subset *subset, const struct stack_tree *tree,
                                        const stack_id *translated) {
    const struct stack_node *stacks = tree->nodes.items;
    struct folded_node *nodes = NEW_ZEROED(struct folded_node, tree->nodes.len);
    for (size_t i = 0; i < subset->row_count; i++)
        nodes[translated[subset->rows[i].stack]].self += subset->weights[i];
    for (stack_id id = (stack_id)tree->nodes.len - 1; id > 0; id--) {
        struct folded_node *node = &nodes[id], *parent = &nodes[stacks[id].parent];
        parent->total += node->total += node->self;
        parent->magnitude += node->magnitude += fabs(node->self);
        int order =
            parent->heaviest ? COMPARE(nodes[parent->heaviest].magnitude, node->magnitude) : -1;
        if (!order)
            order = function_compare(subset->profile, (function_id)stacks[id].frame,
                                     (function_id)stacks[parent->heaviest].frame);
        if (order < 0 && node->magnitude > 0)
            parent->heaviest = id;
    }
    return nodes;
}

static outline folded_hot_path(const struct subset *subset, const bool *own, double min_percent) {
    SCOPED(stack_tree_free) struct stack_tree tree;
    stack_tree_init(&tree);
    OWNED stack_id *translated = recursion_fold(subset, own, NULL, &tree);
    OWNED struct folded_node *nodes = weigh_folded(subset, &tree, translated);
    outline path = {0};
    for (stack_id id = nodes[0].heaviest; id; id = nodes[id].heaviest) {
        if (subset_percent(subset, nodes[id].magnitude) < min_percent && path.len)
            break;
        struct outline_line step = {.function = (function_id)tree.nodes.items[id].frame,
                                    .parent = (uint32_t)path.len,
                                    .depth = (uint32_t)path.len + 1,
                                    .continues = path.len > 0,
                                    .total = nodes[id].total,
                                    .self = nodes[id].self};
        VECTOR_PUSH(&path, step);
    }
    return path;
}

// Folding visits every stack, so it waits until the path is seen to need it.
outline outline_hot_path(const struct subset *subset, double min_percent) {
    outline path = direct_hot_path(subset, min_percent);
    SCOPED(vector_free) u32_vector functions = {0};
    SCOPED(id_map_free) struct id_map calls = {0};
    bool repeats = false;
    VECTOR_EACH (step, &path) {
        if (fabs(subset_percent(subset, step->total)) < RECURSION_PERCENT)
            break;
        VECTOR_PUSH(&functions, step->function);
        repeats |= ++*id_map_at(&calls, step->function) > 1;
    }
    OWNED bool *own = repeats ? ownership_of_functions(subset->profile) : NULL;
    if (!own || !recursion_is_in(&functions, subset->profile, own))
        return path;
    vector_free(&path);
    return folded_hot_path(subset, own, min_percent);
}
