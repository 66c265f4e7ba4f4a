// Turns the entries of all runs into the rows of a diff.
#pragma once

#include "analysis/diff/run.h"

typedef VECTOR(struct diff_run) run_vector;

// Sets every entry's row, and fills `diff->changes` by row, without estimates.
void diff_make_rows(struct diff *diff, run_vector *runs, struct string_pool *strings);
