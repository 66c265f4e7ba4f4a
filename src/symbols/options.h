// Where names for bare addresses may come from.
#pragma once

#include "base/vector.h"

struct symbol_options {
    string_vector symbol_paths; // --symbol-path: folders
    string_vector sidecars;     // --syms
    string_vector jit_maps;     // --jit-map: perf maps and jitdumps
    string_vector source_maps;  // --source-map: each FILE or SCRIPT=FILE
    string_vector source_paths; // --source-path: each DIR or OLD=NEW
    const char *binary;         // --binary
    const char *kallsyms;       // --kallsyms
    bool no_symbols;
    bool no_inline;
    bool only_given_source_maps;
    bool debuginfod;
    bool keep_places; // with `no_inline`: source files and lines are looked up all the same
};
