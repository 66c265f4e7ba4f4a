// Folding recursion, direct or not: a call to a function that is already on the stack takes the
// place of the earlier call, and of all between them. The inner call stays, since its line ran.
//
// A library function that recurs around the program's own code, as a trampoline or an iterator
// does, is no recursion, and folding it would lose that code.
#pragma once

#include "select/subset.h"

// Adds the subset's folded stacks to `folded`, and returns their ids by the subset's stack ids; the
// caller frees that. `own` is by function. Level L of frame F becomes frame `first_frames[F] + L`,
// or if that is NULL, the id of its function.
stack_id *recursion_fold(const struct subset *subset, const bool *own, const frame_id *first_frames,
                         struct stack_tree *folded);

// Whether folding would shorten this one stack, which is outermost first.
bool recursion_is_in(const u32_vector *functions, const struct profile *profile, const bool *own);
