// Words in a library's problem that put the fault on this profq or this machine, so that another
// copy of the binary would not help.
#pragma once

#include <stdbool.h>
#include <string.h>

#define LACKS_PROGRAM "it is not installed (the package llvm has it)"
#define LACKS_ELFUTILS "a profq built without elfutils"

static inline bool problem_is_a_lack(const char *detail) {
    return strstr(detail, LACKS_PROGRAM) || strstr(detail, LACKS_ELFUTILS);
}
