// Functions that their name does not identify, and so are told apart by where they start.
#pragma once

#include "base/text.h"

// Firefox calls those inside `outer` "outer/<".
static inline bool name_is_anonymous(struct text name) {
    return !name.len || text_is(name, "(anonymous)") || text_is(name, "(anonymous function)") ||
           text_is(name, "<anonymous>") || text_ends_with(name, "/<");
}

// Compiled code is known by its name, which also holds across builds in which it has moved.
static inline bool name_is_unique_in_file(struct text name, struct text file) {
    return text_ends_with(file, ".go") || text_ends_with(file, ".s") ||
           text_ends_with(file, ".c") || text_find(name, "::");
}
