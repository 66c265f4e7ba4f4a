// The DWARF sections that names and lines need, unpacked into memory.
#pragma once

#include "symbols/elf/file.h"

enum dwarf_section {
    DWARF_INFO,
    DWARF_STR,
    DWARF_LINE,
    DWARF_RANGES,
    DWARF_RNGLISTS,
    DWARF_ABBREV,
    DWARF_ADDR,
    DWARF_STR_OFFSETS,
    DWARF_LINE_STR,
    DWARF_SECTION_COUNT
};

struct dwarf_image {
    struct text sections[DWARF_SECTION_COUNT]; // empty where the file has none; a NUL follows each
    bool big_endian;
    struct buffer bytes;
    struct dwarf_inflow *inflow; // NULL unless DWARF_INFO is unpacked in the background
};

enum dwarf_loading {
    DWARF_LOAD_WHOLE,
    DWARF_LOAD_SPLIT,     // the sections of a .dwo file
    DWARF_LOAD_GRADUALLY, // a large DWARF_INFO may still be arriving afterwards
};

// Fills a zeroed image. Returns NULL, or the name of a section that cannot be read.
const char *dwarf_image_load(struct dwarf_image *image, const struct elf_file *elf,
                             enum dwarf_loading how, unsigned jobs);
void dwarf_image_free(struct dwarf_image *image);

// Waits for the first `wanted` bytes of DWARF_INFO, and returns how many there are. That is all of
// them only if the section has proved sound, and 0 if it has proved damaged.
uint64_t dwarf_image_await(struct dwarf_image *image, uint64_t wanted);
