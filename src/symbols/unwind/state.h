// A thread's registers and a copy of its stack, as they are taken back one call at a time.
#pragma once

#include "base/text.h"
#include "model/profile.h"

enum unwind_machine { UNWIND_UNSUPPORTED, UNWIND_X86_64, UNWIND_AARCH64 };

// Registers have their DWARF numbers, and the program counter comes after them all.
enum { UNWIND_PC = 32, UNWIND_REGISTERS };

// Start with the machine and the stack, set the registers, then call unwind_begin.
struct unwind_state {
    enum unwind_machine machine;
    struct text stack; // from the innermost stack pointer up
    uint64_t stack_address;
    uint64_t registers[UNWIND_REGISTERS];
    uint64_t known;             // a bit for each register
    bool is_caller;             // the program counter is a return address
    bool ran_out_of_stack;      // something beyond the copy was asked for
    library_id missing_library; // the first whose file was needed and not found
};

static inline void unwind_set_register(struct unwind_state *state, unsigned number,
                                       uint64_t value) {
    state->registers[number] = value;
    state->known |= (uint64_t)1 << number;
}

static inline bool unwind_get_register(const struct unwind_state *state, uint64_t number,
                                       uint64_t *value) {
    if (number >= UNWIND_REGISTERS || !(state->known >> number & 1))
        return false;
    *value = state->registers[number];
    return true;
}

// Reads at most 8 bytes of the stack.
static inline bool unwind_read(struct unwind_state *state, uint64_t address, size_t size,
                               uint64_t *value) {
    uint64_t offset = address - state->stack_address;
    if (offset > state->stack.len || size > state->stack.len - offset) {
        state->ran_out_of_stack |= address >= state->stack_address;
        return false;
    }
    *value = 0;
    memcpy(value, state->stack.data + offset, size);
    return true;
}

// Where the present frame is: for a caller, inside its call instruction.
static inline uint64_t unwind_address(const struct unwind_state *state) {
    return state->registers[UNWIND_PC] - state->is_caller;
}
