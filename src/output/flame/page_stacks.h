// The bulk of a page: its tree, the rows that end in each node, and their weights by slice of time.
#pragma once

#include "base/buffer.h"
#include "engine/page/cells.h"
#include "output/flame/pruning.h"
#include "output/flame/whole_figures.h"

// What tells the rows of one node apart.
struct page_series {
    thread_id thread;
    uint8_t evidence; // as in struct page_result
    bool is_negative; // weights of opposite sign stay apart, since both add to a frame's width
};

struct page_row {
    uint32_t node, series;
};

// Where a column is in the encoding.
struct column_place {
    size_t offset, long_samples;
    bool is_sliced;
    double factor; // by which its whole numbers were divided
};

// How much of the time a page holds.
struct page_detail {
    size_t steps;    // as for strip_edges; with 0 there are no edges
    bool slices_all; // else only the first weight is sliced
    bool is_coarse;  // `steps` was lowered to keep the page small
};

struct page_stacks {
    const struct flame *flame;
    struct path_tree tree;
    struct pruning pruning;
    VECTOR(struct whole_figures) whole; // by column
    VECTOR(struct page_series) series;
    VECTOR(struct page_row) rows; // by node
    struct cell_question cells;

    // Set by page_stacks_encode.
    struct buffer encoded;
    size_t tree_bytes; // at its start, which are the same for any detail
    struct page_detail detail;
    double step; // between the regular edges of `cells`
    size_t cell_count;
    VECTOR(struct column_place) columns;
};

// See pruning_apply for `max_frames`.
struct page_stacks page_stacks_make(const struct flame *flame, size_t max_frames);
void page_stacks_free(struct page_stacks *stacks);

// For data.js. Runs of varints, since like values pack better together:
//   for each node:   how many levels it is above the previous node's children << 3, plus 4 if
//                    it has rows, 2 if it is of the kernel and 1 if it is inlined
//   for each other than the root: its place, from 1, among the callees seen so far of its parent's
//                    function; or 0 and then its function
//   for each row:    its series << 1, plus 1 if its node has another row
//   for each cell, if there are edges: its slot less that of the row's cell before, << 1, plus 1 if
//                    the row has another
//   for each column: a number for each cell, or if it is not sliced each row; then for each long
//                    sample its row and five numbers
// A number is a whole one << 1, or 1 and a little-endian double.
void page_stacks_encode(struct page_stacks *stacks, struct page_detail detail);
