#include "symbols/unwind/steps.h"

bool unwind_begin(struct unwind_state *state) {
    return state->known >> UNWIND_PC & 1 &&
           unwind_get_register(state, conventions[state->machine].stack_pointer,
                               &state->stack_address);
}
