// Every source of names, in the order they are tried.
#pragma once

#include "symbols/for_readers.h"
#include "symbols/jit/jit.h"
#include "symbols/kernel/kernel.h"
#include "symbols/source_map/source_maps.h"
#include "symbols/symbolizer.h"

// May serve several profiles in turn, such as the runs on one side of a diff.
struct naming {
    const struct symbol_options *options;
    const struct input_options *input;
    struct symbolizer *symbolizer;
    struct jit *jit;
    struct source_maps *source_maps;
    struct kernel_job kernel;
};

// Both options must outlive it.
struct naming *naming_new(const struct symbol_options *options, const struct input_options *input,
                          struct error *err);
void naming_drop(struct naming **naming); // *naming may be NULL
