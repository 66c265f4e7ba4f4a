// One thread's view of a binary's DWARF: the tables, functions and files that it has looked up.
#pragma once

#include "symbols/dwarf/abbreviations.h"
#include "symbols/dwarf/entry.h"
#include "symbols/dwarf/lines.h"
#include "symbols/lookup.h"

struct dwarf_reader {
    // Set by whoever makes one; the rest starts as zeros.
    struct address_range code;
    struct arena *memory; // for all that it returns

    bool missed_reference; // one led outside the units that are listed

    VECTOR(struct dwarf_file *) split_files;
    VECTOR(struct line_table *) tables;
    VECTOR(struct abbreviations *) layouts;
    uint64_t layout_bytes_read, layout_bytes_max;
    VECTOR(const struct code_function *) functions;
    VECTOR(const char *) names;
    // Indexes, plus 1.
    struct id_map table_of_unit, layout_of_place, function_of_entry, name_of_symbol;
    struct id_map files_seen;
};

void dwarf_reader_free(struct dwarf_reader *reader);

// The unit in a skeleton's .dwo file, or NULL. It lives as long as the reader.
const struct dwarf_unit *dwarf_reader_split_unit(struct dwarf_reader *reader, const char *binary,
                                                 const struct dwarf_unit *skeleton);

const struct abbreviations *dwarf_reader_abbreviations(struct dwarf_reader *reader,
                                                       const struct dwarf_unit *unit);

// The line table that the file numbers of a unit refer to. It is empty if there is none, and NULL
// if it is damaged.
struct line_table *dwarf_reader_lines(struct dwarf_reader *reader, const struct dwarf_unit *unit);

// What a subprogram or inlined-subroutine entry of `unit` is an instance of. NULL if it has no
// name. For the second kind, `call` gets the file and line that it was called from. `entry` gains
// attributes of those that it refers to.
const struct code_function *dwarf_reader_function(struct dwarf_reader *reader,
                                                  const struct dwarf_unit *unit,
                                                  struct dwarf_entry *entry,
                                                  struct code_site *call);
