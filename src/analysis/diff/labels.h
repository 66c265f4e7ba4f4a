// Names for people, for the rows of a diff by function.
#pragma once

#include "analysis/diff/diff.h"
#include "names/labels.h"

// Of the first `count` rows, and indexed by row.
struct labels diff_labels(const struct diff *diff, size_t count, bool full);
