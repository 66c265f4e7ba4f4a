// What a call graph has in place of stacks: the weight of each call from one function to another.
// Self weights and call counts are in the rows, as for any profile. Their stacks are estimates, or
// under KEEP_NO_STACKS single frames.
#pragma once

#include "model/stack_tree.h"

struct edge {
    // Where the calls were made. 0 stands for all callers: that edge weighs the function's total.
    frame_id caller;
    frame_id callee; // any frame of the function
    double calls;
    bool may_repeat; // it is in a cycle, and its weight counts nested calls again
};

// Empty unless all files are call graphs.
struct edge_table {
    VECTOR(struct edge) list;
    VECTOR(double_vector) weights; // by weight id, then by edge
};
