// A stack tree in depth-first order, where children come in the order of their ids. Large trees are
// mostly numbered that way already, and only the nodes that are not take room of their own.
#pragma once

#include "model/stack_tree.h"

// Its descendants are at the positions between its own and `end`.
struct ordered_node {
    stack_id id;
    frame_id frame;
    uint32_t end;
};

// All of it is private.
struct stack_order {
    const struct stack_node *nodes;
    uint32_t *descendants;      // how many, by id; outside the moved range, ids are positions
    struct ordered_node *moved; // by position, from `first_moved` on
    uint32_t first_moved, moved_count;
};

// It borrows the nodes.
struct stack_order *stack_order_new(const struct stack_node *nodes, size_t count);
void stack_order_drop(struct stack_order **order); // *order may be NULL

// Position 0 is the empty stack.
static inline struct ordered_node stack_order_at(const struct stack_order *order,
                                                 uint32_t position) {
    if (position - order->first_moved < order->moved_count)
        return order->moved[position - order->first_moved];
    return (struct ordered_node){position, order->nodes[position].frame,
                                 position + 1 + order->descendants[position]};
}
