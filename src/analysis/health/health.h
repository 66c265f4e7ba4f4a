// Reasons not to trust what a subset shows.
#pragma once

#include "analysis/health/usage.h"
#include "symbols/options.h"

// Facts about the selected threads, whatever was done to their stacks.
struct health {
    size_t threads, processes;
    double weight;  // absolute
    double unwound; // of that, in stacks that reach the frame their thread began at
    double off_cpu; // of that, known to have been recorded while waiting
    double cpu;     // nanoseconds, where the subset has them
    struct usage usage;
};

// Adds a warning for each problem that affects a share worth knowing of.
struct health health_check(const struct subset *subset, const struct selection *selection,
                           const struct symbol_options *symbols, struct warnings *warnings);

// Whether so much is off the CPU that the weight misleads as CPU time.
bool health_is_off_cpu(const struct health *health);

// The part of health_check that is about symbols.
void health_check_symbols(const struct subset *subset, const struct symbol_options *symbols,
                          struct warnings *warnings);
