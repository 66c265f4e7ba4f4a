// Functions that have no name of their own, and so are told apart by where they start.
#pragma once

#include "base/text.h"

// Firefox calls those inside `outer` "outer/<".
static inline bool name_is_anonymous(struct text name) {
    return !name.len || text_is(name, "(anonymous)") || text_is(name, "(anonymous function)") ||
           text_is(name, "<anonymous>") || text_ends_with(name, "/<");
}
