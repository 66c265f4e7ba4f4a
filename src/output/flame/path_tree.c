#include "output/flame/path_tree.h"

#include "io/protobuf.h"

#include <math.h>

enum { SHAPE_INLINED = 1, SHAPE_KERNEL = 2, SHAPE_HAS_ROWS = 4, SHAPE_RETURNS_SHIFT = 3 };

// Weights of opposite sign stay apart, since both add to a frame's width.
static int compare_rows(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct flame_row *first = a, *second = b;
    int order = COMPARE(first->series, second->series);
    return order ? order : COMPARE(first->weight < 0, second->weight < 0);
}

void path_tree_add(struct path_tree *tree, struct path_node node, const struct flame_row *rows,
                   size_t count) {
    node.first_row = (uint32_t)tree->rows.len;
    VECTOR_PUSH(&tree->nodes, node);
    if (!count)
        return;
    VECTOR_RESERVE(&tree->rows, tree->rows.len + count);
    struct flame_row *added = memcpy(tree->rows.items + tree->rows.len, rows, count * sizeof *rows);
    sort_items(added, count, sizeof *added, compare_rows, NULL);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (compare_rows(&added[last], &added[i], NULL) == 0)
            added[last].weight += added[i].weight;
        else
            added[++last] = added[i];
    }
    tree->rows.len += last + 1;
}

static void add_frame(void *tree, const struct flame_frame *frame, const flame_rows *rows) {
    struct path_node node = {frame->function, frame->depth, .flags = frame->flags,
                             .width = frame->width};
    path_tree_add(tree, node, rows->items, rows->len);
}

struct path_tree path_tree_make(const struct flame *flame) {
    struct path_tree tree = {0};
    flame_visit_frames(flame, false, (struct flame_limits){0}, add_frame, &tree);
    return tree;
}

void path_tree_free(struct path_tree *tree) {
    vector_free(&tree->nodes);
    vector_free(&tree->rows);
}

static void encode_weight(struct buffer *out, double weight) {
    if (weight >= 1 && weight <= 0x1p53 && weight == trunc(weight)) {
        protobuf_add_varint(out, (uint64_t)weight);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &weight, sizeof bits);
    buffer_add_char(out, 0);
    for (int shift = 0; shift < 64; shift += 8)
        buffer_add_char(out, (char)(bits >> shift));
}

void path_tree_encode(const struct path_tree *tree, struct buffer *out) {
    const struct path_node *nodes = tree->nodes.items;
    for (size_t i = 0; i < tree->nodes.len; i++) {
        uint64_t returns = i ? nodes[i - 1].depth + 1 - nodes[i].depth : 0;
        bool has_rows = nodes[i].first_row < path_tree_row_end(tree, i);
        protobuf_add_varint(out, returns << SHAPE_RETURNS_SHIFT | (has_rows ? SHAPE_HAS_ROWS : 0U) |
                                     (nodes[i].flags & FRAME_KERNEL ? SHAPE_KERNEL : 0U) |
                                     (nodes[i].flags & FRAME_INLINED ? SHAPE_INLINED : 0U));
    }
    for (size_t i = 0; i < tree->nodes.len; i++)
        protobuf_add_varint(out, nodes[i].function);
    for (size_t i = 0; i < tree->nodes.len; i++) {
        size_t end = path_tree_row_end(tree, i);
        for (size_t row = nodes[i].first_row; row < end; row++) {
            protobuf_add_varint(out, (uint64_t)tree->rows.items[row].series << 1 | (row + 1 < end));
            encode_weight(out, tree->rows.items[row].weight);
        }
    }
}
