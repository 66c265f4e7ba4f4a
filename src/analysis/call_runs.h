// Reads stacks from the innermost call outwards, a run of one function's calls to itself at a time.
// A step costs the same however deep the stack is, so listing the tips of many deep stacks is
// quick.
#pragma once

#include "select/subset.h"

// What is still to be read of a stack: the first `levels` of the node's frame, and its callers.
struct stack_rest {
    stack_id node;
    uint32_t levels;
    size_t calls; // in all
};

struct call_run {
    function_id function;
    size_t repeats;
    struct stack_rest rest; // after it
};

// Start as {.subset = ...}.
struct call_runs {
    const struct subset *subset;
    // The rest is private.
    VECTOR(struct call_run) innermost; // of the stacks that were needed, from 1
    struct id_map number_of_stack;
};

struct stack_rest call_runs_begin(struct call_runs *runs, stack_id stack);
// `rest` must have calls left.
struct call_run call_runs_next(const struct call_runs *runs, struct stack_rest rest);
void call_runs_free(struct call_runs *runs);
