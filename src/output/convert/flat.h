// A subset in the shape that other formats have: one stack level for each call, inlined or not, and
// nothing that no sample uses.
#pragma once

#include "select/subset.h"

// What tells places and rows apart, beside functions. Whatever is not kept is 0, and so merges.
enum flat_detail {
    WITH_THREADS = 1,
    WITH_LINES = 2,
    WITH_INLINE_MARKS = 4,
    WITH_CODE_KINDS = 8, // FRAME_KERNEL and FRAME_JIT
    WITH_CATEGORIES = 16,
    WITH_WEIGHTLESS = 32, // rows that have only a count or CPU time
    // For a format in which a function's only position is the line of its frames.
    START_AS_LINE = 64,
    // What else the format says of a function, beside its name and file.
    WITH_LIBRARIES = 128,
    WITH_COLUMNS = 256,
    WITH_CODE_STARTS = 512,
    WITH_ADDRESSES = 1024,
    WITH_TAGS = 2048,
    WITH_STATES = 4096,
    // For a writer of single samples: `row_stacks` is filled, and `rows` stays empty.
    BY_SAMPLE = 8192,
};

// JSON holds no larger whole number.
#define FLAT_ADDRESS_MAX ((UINT64_C(1) << 53) - 1)

struct place {
    function_id function;
    uint32_t line; // in the function's own file
    string_id category;
    uint32_t flags;
    uint64_t address_after; // one more than the address in the function's library; 0 if unknown
};

struct flat_row {
    thread_id thread;
    stack_id stack;
    uint32_t traits; // as in a row
    double weight, count, cpu;
};

struct flat {
    const struct profile *profile;
    const struct weight *weight;
    VECTOR(struct place) places;   // from 1
    struct stack_tree stacks;      // whose frames are places
    VECTOR(struct flat_row) rows;  // distinct; by thread, then callers first and names in order
    u32_vector functions;          // those of the places
    uint32_t *function_numbers;    // by function id: its position in `functions`, from 1
    bool *name_is_shared;          // by string id: several of `functions` have it
    uint16_t *address_kinds;       // by library
    VECTOR(stack_id *) row_stacks; // by subset, then by its row
};

// The subsets are of one profile. Without BY_SAMPLE there is only one.
struct flat flat_make(const struct subset *const *subsets, size_t count, unsigned details);
void flat_free(struct flat *flat);

static inline const struct function *flat_function(const struct flat *flat, uint32_t place) {
    return &flat->profile->functions.items[flat->places.items[place].function];
}

// For a format without libraries: the function's file or, if it has none and shares its name with
// another, its library.
struct text flat_origin(const struct flat *flat, const struct function *function);

// Replaces `places` with those of the stack, outermost first.
void flat_path(const struct flat *flat, stack_id stack, u32_vector *places);

// One past the last row that has the thread of row `first`.
size_t flat_thread_end(const struct flat *flat, size_t first);
