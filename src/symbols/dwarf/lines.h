// The line table of one unit, DWARF 2 to 5. Its program is run once, and only the rows that were
// asked for are kept.
#pragma once

#include "base/arena.h"
#include "symbols/dwarf/image.h"

struct line_file {
    struct text name;
    uint64_t folder;
    const char *path; // NULL until it is asked for
};

typedef VECTOR(struct line_file) line_files;

// A zeroed table has no files and no rows.
struct line_table {
    line_files folders, files;
    struct text unit_folder;
    struct cursor program;
    struct text operand_counts; // of the standard opcodes, from 1
    uint8_t instruction_size, line_range, first_special;
    int8_t line_base;
    bool was_run;
};

struct line_row {
    uint32_t file, line;
    bool found;
};

// Reads the header at `offset`. False if it is damaged. `unit_folder` may be NULL.
bool line_table_open(struct line_table *table, const struct dwarf_image *image, uint64_t offset,
                     const char *unit_folder);
void line_table_free(struct line_table *table);

// A file's path, joined with its folders and without "." and "..", so that all units spell it
// alike. NULL if there is no such file.
const char *line_table_path(struct line_table *table, uint64_t file, struct arena *memory);

// Fills in the zeroed row of each of the ascending addresses. Sequences that start outside `code`
// are of functions that the linker discarded. False if the program is damaged.
bool line_table_find(struct line_table *table, struct address_range code, const uint64_t *addresses,
                     size_t count, struct line_row *rows);
