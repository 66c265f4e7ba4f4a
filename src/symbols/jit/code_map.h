// The pieces of generated code that one perf map or jitdump lists. Memory is reused, so pieces may
// overlap, and an address can belong to several in turn. A zeroed map is empty.
#pragma once

#include "base/string_pool.h"
#include "io/input.h"
#include "io/skipped_lines.h"
#include "model/warnings.h"

// The source line of the code from `offset` up to the next entry.
struct code_line {
    uint64_t offset; // from the start of the piece
    string_id file;
    uint32_t line;
};

struct code_piece {
    uint64_t start, size;
    uint64_t time; // when it was loaded or moved here; 0 in a perf map
    string_id name;
    // Only a jitdump has the rest.
    struct text code;
    uint64_t packed_start; // the size of all code before it in the file, which is samply's address
    const struct code_line *lines; // by offset
    size_t line_count;
};

struct code_map {
    const char *path;
    uint32_t pid;         // 0 if unknown
    uint32_t elf_machine; // 0 in a perf map
    bool timed;           // its times can be compared with those of samples
    bool cut_short;
    struct skipped_lines skipped;
    VECTOR(struct code_piece) pieces; // oldest first
    struct string_pool strings;
    struct arena bytes;

    // The rest is private: a segment tree over the ranges between `bounds`.
    u64_vector bounds;
    struct code_node *nodes;
    uint32_t *members;
};

// Reads a perf map or a jitdump, whichever the content is. NULL sets the input's error.
struct code_map *code_map_read(struct input *in);
void code_map_drop(struct code_map **map); // *map may be NULL

// Tells of any part that could not be read.
void code_map_warn(const struct code_map *map, struct warnings *warnings);

// The newest piece that covers `address` and is not later than `time`, or NULL.
const struct code_piece *code_map_find_at(const struct code_map *map, uint64_t address,
                                          uint64_t time);

static inline const struct code_piece *code_map_find(const struct code_map *map, uint64_t address) {
    return code_map_find_at(map, address, UINT64_MAX);
}

// Whether pieces with different names cover `address`.
bool code_map_is_reused(const struct code_map *map, uint64_t address);

static inline struct text code_map_text(const struct code_map *map, string_id id) {
    return string_pool_get(&map->strings, id);
}

// NULL if no line is known for the address, which must be in the piece.
const struct code_line *code_piece_line(const struct code_piece *piece, uint64_t address);
