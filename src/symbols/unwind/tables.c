#include "symbols/unwind/tables.h"

#include "symbols/elf/handle.h"
#include "symbols/elf/symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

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
    address_ranges stubs;         // offsets into the file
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
    vector_free(&tables->stubs);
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
    if (!code || code->machine != (machine == UNWIND_X86_64 ? ELF_EM_X86_64 : ELF_EM_AARCH64))
        return NULL;
    struct unwind_tables *tables = NEW(struct unwind_tables);
    tables->code = code;
    tables->debug[0].unopened = file_if_it_has_debug_frame(files->code);
    if (files->debug != files->code)
        tables->debug[1].unopened = file_if_it_has_debug_frame(files->debug);
    VECTOR_EACH (section, &code->sections) {
        if (elf_section_is_stubs(section))
            VECTOR_PUSH(&tables->stubs,
                        (struct address_range){.start = section->offset,
                                               .end = section->offset + section->size});
    }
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

static Dwarf_Frame *find_frame(struct unwind_tables *tables, uint64_t address, bool in_debug_too) {
    WATCH_LIBRARY_ALLOCATIONS;
    Dwarf_Frame *frame = frame_at(tables->eh_frame, address);
    for (size_t i = 0; !frame && in_debug_too && i < COUNT_OF(tables->debug); i++)
        frame = frame_at(debug_frames_of(&tables->debug[i]), address);
    if (!frame)
        memory_check_library();
    return frame;
}

Dwarf_Frame *unwind_tables_find(struct unwind_tables *tables, uint64_t file_offset) {
    uint64_t address;
    bool is_code = elf_offset_to_address(tables->code, file_offset, &address);
    return is_code ? find_frame(tables, address, true) : NULL;
}

static bool is_found_by_stack_pointer(Dwarf_Frame *frame) {
    enum { X86_64_STACK_POINTER = 7 };
    Dwarf_Op *ops;
    size_t count;
    return dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 && ops->atom == DW_OP_bregx &&
           ops->number == X86_64_STACK_POINTER;
}

static bool returns_by_link_register(Dwarf_Frame *frame) {
    Dwarf_Op room[3], *ops = NULL;
    size_t count = 0;
    int column = dwarf_frame_info(frame, NULL, NULL, NULL);
    return dwarf_frame_register(frame, column, room, &ops, &count) == 0 && !count && !ops;
}

// On x86-64 .debug_frame is not asked, since Go's goes by the stack pointer even in a frame.
struct frame_run unwind_tables_frame_run(struct unwind_tables *tables, uint64_t address) {
    bool is_arm = tables->code->machine == ELF_EM_AARCH64;
    Dwarf_Frame *frame = find_frame(tables, address, is_arm);
    struct frame_run run = {0};
    if (frame && dwarf_frame_info(frame, &run.start, &run.end, NULL) >= 0)
        run.is_frameless =
            is_arm ? returns_by_link_register(frame) : is_found_by_stack_pointer(frame);
    free(frame);
    return run;
}

bool unwind_tables_is_stub(const struct unwind_tables *tables, uint64_t file_offset) {
    VECTOR_EACH (stubs, &tables->stubs) {
        if (range_holds(*stubs, file_offset))
            return true;
    }
    return false;
}
