// The bulk of a page as page/stacks.js reads it. It is runs of varints, since like values pack
// better together. A number is a whole one << 1, or 1 and a little-endian double.
#pragma once

#include "base/buffer.h"
#include "engine/page/cells.h"
#include "output/flame/path_tree.h"

// Each section is a gzip file, so that it can be packed on any thread, and only once.
struct page_section {
    struct buffer packed;
    size_t unpacked_bytes;
};

struct page_row {
    uint32_t node, series;
};

typedef VECTOR(struct page_row) page_rows;

// These replace what the section held, and come in this order.

// For each node: how many levels it is above the previous node's children << 3, plus 4 if it has
// rows, 2 if it is of the kernel and 1 if it is inlined. Then for each other than the root: its
// place, from 1, among the callees seen so far of its parent's function; or 0 and then its
// function.
void encode_tree(struct page_section *section, const path_nodes *tree, const bool *has_rows,
                 size_t function_count);
// For each row: its series << 1, plus 1 if its node has another row.
void encode_rows(struct page_section *section, const page_rows *rows);
// For each cell: its slot less that of the row's cell before, << 1, plus 1 if the row has another.
void encode_slots(struct page_section *section, const struct cells *cells);
// A number for each weight, and then for each long sample its row and five numbers. Returns the
// factor by which the whole weights were divided.
double encode_column(struct page_section *section, const struct cell_column *column);
