// How long a recording lasted, and how much of that its threads were on a CPU. It needs no times.
#pragma once

#include "select/subset.h"

// Of the selected threads and time, whatever was done to their stacks. NAN is unknown.
struct usage {
    double elapsed; // nanoseconds; unknown for several files, which may or may not overlap
    double cpu;     // nanoseconds, without the kernel's idle task
    double busy;    // the mean number of cores in use
};

struct usage usage_measure(const struct subset *subset, const struct selection *selection);

// Warns if most of the elapsed time is in no sample.
void usage_check(const struct usage *usage, const struct subset *subset, struct warnings *warnings);
