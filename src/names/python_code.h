// Whose Python code it is, where its path does not say. py-spy cuts the installation folder off a
// path, which leaves only the package's name and its place in the stacks to go by.
#pragma once

#include "model/profile.h"

// Clears `own`, by function id, for such libraries and for generated code.
void python_code_disown(const struct profile *profile, bool *own);
