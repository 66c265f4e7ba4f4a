#include "analysis/diff/joint_tree.h"

#include <math.h>

// A branch with less of its run is left out, but for the functions in which its samples end.
static const double LEAST_SHARE = 1e-4;

// All that matching looks at, so that equal ones get the same row.
static uint64_t identity_of(const struct run_entry *entry) {
    uint64_t hash = hash_pair(id_pair(entry->key, entry->signature),
                              id_pair(entry->stable_library, entry->key_file));
    return hash_pair(hash, entry->anonymous ? id_pair(entry->line, entry->column) : 0);
}

// By entry. The caller frees it.
static frame_id *add_frames(struct joint_tree *tree, const struct diff_run *run) {
    frame_id *frame_of_entry = NEW_ARRAY(frame_id, run->entries.len);
    for (size_t at = 0; at < run->entries.len; at++) {
        uint32_t *frame = id_map_at(&tree->frame_of_identity, identity_of(&run->entries.items[at]));
        if (!*frame) {
            VECTOR_PUSH(&tree->entries, &run->entries.items[at]);
            *frame = (uint32_t)tree->entries.len;
        }
        frame_of_entry[at] = *frame;
    }
    return frame_of_entry;
}

void joint_tree_add(struct joint_tree *tree, const struct diff_run *run,
                    const struct subset *subset, const struct frame_entries *frames) {
    if (!run->entries.len)
        return;
    if (!tree->stacks.nodes.len)
        stack_tree_init(&tree->stacks);
    OWNED frame_id *frame_of_entry = add_frames(tree, run);
    OWNED stack_id *joint = NEW_ZEROED(stack_id, subset->node_count);
    OWNED bool *left_out = NEW_ZEROED(bool, subset->node_count);
    const double *subtrees = subset_subtree_weights(subset);
    const uint32_t *first = frames->first.items;
    for (size_t id = 1; id < subset->node_count; id++) {
        struct stack_node node = subset->nodes[id];
        joint[id] = joint[node.parent];
        left_out[id] = left_out[node.parent] || fabs(subtrees[id]) <= LEAST_SHARE * run->magnitude;
        for (uint32_t at = first[node.frame]; !left_out[id] && at < first[node.frame + 1]; at++)
            joint[id] = stack_tree_child(&tree->stacks, joint[id],
                                         frame_of_entry[frames->entries.items[at]]);
    }
    for (size_t row = 0; row < subset->row_count; row++) {
        stack_id id = subset->rows[row].stack;
        frame_id leaf = frame_of_entry[frame_innermost_entry(frames, subset->nodes[id].frame)];
        stack_id end = left_out[id] ? stack_tree_child(&tree->stacks, joint[id], leaf) : joint[id];
        VECTOR_EXTEND(&tree->weights[run->side], (size_t)end + 1);
        tree->weights[run->side].items[end] += subset->weights[row];
    }
}

void joint_tree_free(struct joint_tree *tree) {
    stack_tree_free(&tree->stacks);
    vector_free(&tree->entries);
    vector_free(&tree->weights[SIDE_BEFORE]);
    vector_free(&tree->weights[SIDE_AFTER]);
    id_map_free(&tree->frame_of_identity);
}

static double change_of(const struct joint_tree *tree, const double *scales, size_t id) {
    double figures[SIDE_COUNT];
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        figures[side] =
            id < tree->weights[side].len ? tree->weights[side].items[id] * scales[side] : 0;
    return figures[SIDE_AFTER] - figures[SIDE_BEFORE];
}

joint_nodes joint_tree_order(const struct joint_tree *tree, const double *scales) {
    const struct stack_node *stacks = tree->stacks.nodes.items;
    size_t count = tree->stacks.nodes.len;
    joint_nodes nodes = {0};
    if (count < 2)
        return nodes;
    VECTOR_EXTEND(&nodes, count - 1);
    OWNED struct branch {
        uint32_t descendants, depth;
        uint32_t next; // the position of its next child
        double total;
    } *branches = NEW_ZEROED(struct branch, count);
    for (size_t id = count; id-- > 1;) {
        branches[id].total += change_of(tree, scales, id);
        branches[stacks[id].parent].total += branches[id].total;
        branches[stacks[id].parent].descendants += branches[id].descendants + 1;
    }
    for (size_t id = 1; id < count; id++) {
        struct branch *parent = &branches[stacks[id].parent];
        uint32_t position = parent->next;
        parent->next += branches[id].descendants + 1;
        branches[id].next = position + 1;
        branches[id].depth = parent->depth + 1;
        nodes.items[position] = (struct joint_node){
            tree->entries.items[stacks[id].frame - 1]->row, parent->next, branches[id].depth,
            change_of(tree, scales, id), branches[id].total};
    }
    return nodes;
}
