#include "select/stack_order.h"

static bool fits_in_parent(const struct stack_order *order, stack_id id) {
    stack_id parent = order->nodes[id].parent;
    return id + (uint64_t)order->descendants[id] <= parent + (uint64_t)order->descendants[parent];
}

// The first root whose tree is not numbered depth first.
static uint32_t find_first_moved(const struct stack_order *order, uint32_t count) {
    for (stack_id root = 1; root < count;) {
        uint32_t end = root + 1 + order->descendants[root];
        for (stack_id id = root + 1; id < end; id++)
            if (order->nodes[id].parent < root || !fits_in_parent(order, id))
                return root;
        root = end;
    }
    return count;
}

// The first root from which all are again.
static uint32_t find_end_of_moved(const struct stack_order *order, uint32_t count) {
    uint32_t end = count;
    for (stack_id id = count - 1; id > order->first_moved && fits_in_parent(order, id); id--)
        end = order->nodes[id].parent ? end : id;
    return end;
}

// Once a node is placed, its number of descendants gives way to its next child's position.
static void place_moved(struct stack_order *order) {
    uint32_t *slots = order->descendants, all = slots[0];
    slots[0] = order->first_moved;
    for (stack_id id = order->first_moved; id < order->first_moved + order->moved_count; id++) {
        struct stack_node node = order->nodes[id];
        uint32_t position = slots[node.parent];
        uint32_t end = position + slots[id] + 1;
        slots[node.parent] = end;
        slots[id] = position + 1;
        order->moved[position - order->first_moved] = (struct ordered_node){id, node.frame, end};
    }
    slots[0] = all;
}

struct stack_order *stack_order_new(const struct stack_node *nodes, size_t count) {
    uint32_t *descendants = stacks_count_descendants(nodes, count);
    struct stack_order *order = NEW(struct stack_order);
    *order = (struct stack_order){.nodes = nodes, .descendants = descendants};
    order->first_moved = find_first_moved(order, (uint32_t)count);
    order->moved_count = find_end_of_moved(order, (uint32_t)count) - order->first_moved;
    order->moved = NEW_ARRAY(struct ordered_node, order->moved_count);
    place_moved(order);
    return order;
}

void stack_order_drop(struct stack_order **order) {
    if (!*order)
        return;
    memory_free((*order)->descendants);
    memory_free((*order)->moved);
    memory_free(*order);
    *order = NULL;
}
