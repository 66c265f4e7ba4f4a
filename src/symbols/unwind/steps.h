// The parts of a step to the caller that need no unwind table. They are inline, since each runs for
// every frame of every sample.
#pragma once

#include "symbols/unwind/unwind.h"

enum { WORD = sizeof(uint64_t) };

static const struct convention {
    unsigned general_registers, stack_pointer, frame_pointer;
    unsigned link_register; // UNWIND_PC where a call pushes the return address instead
    uint64_t address_mask;  // Arm signs return addresses in their upper bits
} conventions[] = {
    [UNWIND_X86_64] = {16, 7, 6, UNWIND_PC, UINT64_MAX},
    [UNWIND_AARCH64] = {32, 31, 29, 30, ((uint64_t)1 << 48) - 1},
};

// The frame pointer leads to the caller's frame pointer, and after that the return address.
static inline bool step_by_frame_pointer(struct unwind_state *state,
                                         const struct convention *convention) {
    // In code without frame pointers the register may hold anything.
    enum { FRAME_BYTES_MAX = 1 << 20 };
    uint64_t *registers = state->registers;
    uint64_t record;
    if (!unwind_get_register(state, convention->frame_pointer, &record) || record % WORD ||
        record - registers[convention->stack_pointer] > FRAME_BYTES_MAX)
        return false;
    registers[convention->stack_pointer] = record + WORD + WORD;
    return unwind_read(state, record, WORD, &registers[convention->frame_pointer]) &&
           unwind_read(state, record + WORD, WORD, &registers[UNWIND_PC]);
}

// Says what came of an attempt that began with `ran_out_of_stack` cleared.
static inline enum unwind_result finish_step(struct unwind_state *state, bool stepped,
                                             uint64_t old_stack_pointer, bool is_signal_frame) {
    const struct convention *convention = &conventions[state->machine];
    if (!stepped)
        return state->ran_out_of_stack ? UNWIND_OUT_OF_STACK : UNWIND_LOST;
    state->registers[UNWIND_PC] &= convention->address_mask;
    if (!state->registers[UNWIND_PC])
        return UNWIND_OUTERMOST;
    // Only an interrupted function can be without a frame, and a signal may switch stacks.
    uint64_t stack_pointer = state->registers[convention->stack_pointer];
    bool advanced = stack_pointer > old_stack_pointer || is_signal_frame ||
                    (stack_pointer == old_stack_pointer && !state->is_caller);
    state->is_caller = !is_signal_frame;
    return advanced ? UNWIND_STEPPED : UNWIND_LOST;
}
