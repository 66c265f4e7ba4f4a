#include "symbols/unwind/tables.h"

#include "symbols/elf/handle.h"
#include "symbols/elf/symbols.h"

// A file's .debug_frame. Opening it reads all the DWARF, so that waits until it is needed.
struct debug_frames {
    const struct byte_source *unopened; // NULL once it has been tried
    struct elf_handle handle;
    Dwarf *dwarf;
    Dwarf_CFI *cfi;
};

struct unwind_tables {
    const struct elf_file *code;
    struct elf_handle handle; // the same file, for libdw
    Dwarf_CFI *eh_frame;
    struct debug_frames debug[2]; // of the binary, and of its debug file
};

void unwind_tables_drop(struct unwind_tables **handle) {
    struct unwind_tables *tables = *handle;
    if (!tables)
        return;
    for (size_t i = 0; i < COUNT_OF(tables->debug); i++) {
        dwarf_end(tables->debug[i].dwarf);
        elf_handle_close(&tables->debug[i].handle);
    }
    if (tables->eh_frame)
        dwarf_cfi_end(tables->eh_frame);
    elf_handle_close(&tables->handle);
    memory_free(tables);
    *handle = NULL;
}

static void open_eh_frame(struct unwind_tables *tables) {
    WATCH_LIBRARY_ALLOCATIONS;
    tables->handle = elf_handle_open(&tables->code->bytes);
    tables->eh_frame = dwarf_getcfi_elf(tables->handle.elf);
    if (!tables->eh_frame)
        memory_check_library();
    elf_handle_release_file(&tables->handle);
}

static const struct byte_source *file_if_it_has_debug_frame(const struct object *object) {
    bool has = object && object->bytes.path && elf_section_named(object->elf, ".debug_frame");
    return has ? &object->bytes : NULL;
}

struct unwind_tables *unwind_tables_open(const struct object_set *files,
                                         enum unwind_machine machine) {
    const struct elf_file *code = files->code ? files->code->elf : NULL;
    if (!code || code->machine != (machine == UNWIND_X86_64 ? EM_X86_64 : EM_AARCH64))
        return NULL;
    struct unwind_tables *tables = NEW(struct unwind_tables);
    tables->code = code;
    tables->debug[0].unopened = file_if_it_has_debug_frame(files->code);
    if (files->debug != files->code)
        tables->debug[1].unopened = file_if_it_has_debug_frame(files->debug);
    open_eh_frame(tables);
    if (!tables->handle.elf)
        unwind_tables_drop(&tables);
    return tables;
}

static Dwarf_CFI *debug_frames_of(struct debug_frames *debug) {
    if (debug->unopened) {
        debug->handle = elf_handle_open(debug->unopened);
        debug->unopened = NULL;
        if (debug->handle.elf)
            debug->dwarf = dwarf_begin_elf(debug->handle.elf, DWARF_C_READ, NULL);
        debug->cfi = dwarf_getcfi(debug->dwarf);
        elf_handle_release_file(&debug->handle);
    }
    return debug->cfi;
}

static Dwarf_Frame *frame_at(Dwarf_CFI *cfi, uint64_t address) {
    Dwarf_Frame *frame = NULL;
    return cfi && dwarf_cfi_addrframe(cfi, address, &frame) == 0 ? frame : NULL;
}

Dwarf_Frame *unwind_tables_find(struct unwind_tables *tables, uint64_t file_offset) {
    uint64_t address;
    if (!elf_offset_to_address(tables->code, file_offset, &address))
        return NULL;
    WATCH_LIBRARY_ALLOCATIONS;
    Dwarf_Frame *frame = frame_at(tables->eh_frame, address);
    for (size_t i = 0; !frame && i < COUNT_OF(tables->debug); i++)
        frame = frame_at(debug_frames_of(&tables->debug[i]), address);
    if (!frame)
        memory_check_library();
    return frame;
}

bool unwind_tables_is_stub(const struct unwind_tables *tables, uint64_t file_offset) {
    VECTOR_EACH (section, &tables->code->sections) {
        if (elf_section_is_stubs(section) && file_offset - section->offset < section->size)
            return true;
    }
    return false;
}
