// Running another program, with no shell in between.
#pragma once

#include "base/buffer.h"

struct child_command {
    char *const *arguments;   // the first is looked up in PATH; ends in NULL
    char *const *environment; // ends in NULL
};

// What child_filter returns if the program ran, but did not exit with 0.
enum { CHILD_FAILED = -1 };

// Runs the program to its end with `input` as its standard input, and appends its standard output
// to `output`. Its standard error is discarded. Returns 0, CHILD_FAILED or an errno value.
int child_filter(struct child_command command, struct text input, struct buffer *output);
