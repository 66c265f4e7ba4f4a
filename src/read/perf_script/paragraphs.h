// Finds the call chains in a chunk without reading their lines: each is a paragraph but for its
// first line. Those that have come before then need not be read at all.
#pragma once

#include "io/chunks.h"
#include "read/known_chains.h"

// A zeroed one is empty.
struct paragraphs {
    VECTOR(struct paragraph) list;
    size_t next;
};

struct recalled_chain {
    uint64_t key;             // 0 if it is never to be known
    struct known_chain known; // it has no stack unless the lines were passed over
};

void paragraphs_find(struct paragraphs *paragraphs, const struct known_chains *known,
                     const struct chunk *chunk);
// For a chunk that stands just after a header. Passes over the chain there if it is known.
void paragraphs_recall(struct paragraphs *paragraphs, const struct known_chains *known,
                       struct chunk *chunk, struct recalled_chain *chain);
