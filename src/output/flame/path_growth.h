// Merges stack trees into one tree by function. Unlike analysis/walk.h it visits every node, of
// which most have one child, so it keeps no figures and sorts only where paths part.
#pragma once

#include "output/flame/path_tree.h"

// Both arrays are by stack id.
struct stack_table {
    const struct subset *subset;
    const uint32_t *numbers; // by function id
    double *widths;          // with descendants; stacks of no width are left out
    uint32_t *nodes;         // receives the node in which each stack ends
};

// Function numbers are below `function_count`.
path_nodes path_nodes_grow(const struct stack_table *tables, size_t table_count,
                           size_t function_count);
