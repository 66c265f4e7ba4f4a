// The layout that gperftools began: stacks of bare addresses, and after them the memory map that
// gives those a meaning. Equal stacks are added up while they wait for it.
#pragma once

#include "io/skipped_lines.h"
#include "read/heaps/heap.h"
#include "read/perf_data/address_space.h"

struct dump_entry {
    struct heap_amounts amounts;
    stack_id stack; // of the dump's own tree; after dump_finish, of the profile's
    size_t depth;
};

struct dump {
    struct input *in;
    struct builder *builder;
    VECTOR(struct dump_entry) entries;
    bool has_map;
    struct skipped_lines skipped;

    // The rest is private. The frames of the tree are indexes into `places`.
    struct stack_tree tree;
    VECTOR(struct dump_place) places;
    struct id_map place_of_address, place_of_frame, entry_of_stack;
    u32_vector path;
    struct space_pool pool;
    struct address_space space;
    u32_vector mapped_paths;
};

struct dump dump_start(struct input *in, struct builder *builder);
void dump_free(struct dump *dump);

// A stack is given innermost first. A caller's address must already lie inside its call.
void dump_push_address(struct dump *dump, uint64_t address);
void dump_push_frame(struct dump *dump, frame_id frame);
// Forgets what was pushed.
static inline void dump_drop_stack(struct dump *dump) {
    dump->path.len = 0;
}
// Ends the stack.
void dump_add(struct dump *dump, const struct heap_amounts *amounts);

// For any line that is no record. One that is not of the memory map either is counted as skipped.
void dump_read_other_line(struct dump *dump, struct text line);

// Gives the entries their stacks in the profile, and warns of skipped lines.
void dump_finish(struct dump *dump);
