// The call frame information of one library: its .eh_frame, and failing that its .debug_frame.
#pragma once

#include "symbols/find/locate.h"
#include "symbols/unwind/state.h"

struct Dwarf_Frame_s; // libdw's Dwarf_Frame
struct unwind_tables;

// NULL if the library's code cannot be read, or is for another machine. The files must outlive it.
struct unwind_tables *unwind_tables_open(const struct object_set *files,
                                         enum unwind_machine machine);
void unwind_tables_drop(struct unwind_tables **tables); // *tables may be NULL

// The unwind rules at an offset into the library's file, or NULL. The caller passes them to free().
struct Dwarf_Frame_s *unwind_tables_find(struct unwind_tables *tables, uint64_t file_offset);

// A run of code that one rule covers.
struct frame_run {
    uint64_t start, end; // virtual addresses; empty if no rule is known
    bool is_frameless;   // there is no frame for a walk by frame pointers to find
};
struct frame_run unwind_tables_frame_run(struct unwind_tables *tables, uint64_t address);

// Whether the offset is in a stub for calling another library, which some linkers do not describe.
bool unwind_tables_is_stub(const struct unwind_tables *tables, uint64_t file_offset);
