// The bulk of a page: its tree, the rows that end in each node, and their weights by slice of time.
#pragma once

#include "base/workers.h"
#include "output/flame/page_encoding.h"
#include "output/flame/pruning.h"
#include "output/flame/whole_figures.h"

// What tells the rows of one node apart.
struct page_series {
    thread_id thread;
    uint8_t evidence; // as in struct page_result
    bool is_negative; // weights of opposite sign stay apart, since both add to a frame's width
};

struct page_column {
    size_t long_samples;
    bool is_sliced;
    double factor; // by which its whole numbers were divided
};

// How much of the time a page holds.
struct page_detail {
    size_t steps;    // as for strip_edges; with 0 there are no edges
    bool slices_all; // else only the first weight is sliced
    bool is_coarse;  // `steps` was lowered to keep the page small
};

// The last stands for one section for each column.
enum { SECTION_TREE, SECTION_ROWS, SECTION_SLOTS, SECTION_COLUMNS };

struct page_stacks {
    const struct flame *flame;
    struct path_tree tree; // without its nodes, once it is packed
    size_t node_count;
    struct pruning pruning;
    VECTOR(struct whole_figures) whole; // by column
    VECTOR(struct page_section) sections;

    // Set by page_stacks_add_rows.
    VECTOR(struct page_series) series;
    size_t row_count;
    double_vector all_edges;      // of every detail
    VECTOR(struct slices) slices; // by column
    bool *has_rows;               // by node
    struct task tree_packing;     // owns the nodes and their section until page_stacks_encode ends

    // Set by page_stacks_encode.
    struct page_detail detail;
    double_vector edges;
    double step; // between the regular ones
    size_t cell_count;
    VECTOR(struct page_column) columns;
};

// See pruning_apply for `max_frames`. It does not need the page's story.
struct page_stacks page_stacks_make(const struct flame *flame, size_t max_frames);
void page_stacks_free(struct page_stacks *stacks);

// Once the story is there. One pass over the times serves all `details`, of which each holds less
// than the one before.
void page_stacks_add_rows(struct page_stacks *stacks, const struct page_detail *details,
                          size_t count);
// Completes the sections. Call it with those details in turn, until one suits.
void page_stacks_encode(struct page_stacks *stacks, struct page_detail detail);

// Where a section starts, once all are unpacked and joined.
size_t page_stacks_offset(const struct page_stacks *stacks, size_t section);
