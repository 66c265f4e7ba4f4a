#include "symbols/unwind/tables.h"

#include "io/files.h"
#include "symbols/elf/symbols.h"

#include <unistd.h>

// A file's .debug_frame. Opening it reads all the DWARF, so that waits until it is needed.
struct debug_frames {
    const char *path; // NULL once it has been tried
    Elf *elf;
    Dwarf *dwarf;
    Dwarf_CFI *cfi;
};

struct unwind_tables {
    const struct elf_file *code;
    Elf *elf;    // the same, for libdw
    void *image; // what `elf` reads, if that is no file
    Dwarf_CFI *eh_frame;
    struct debug_frames debug[2]; // of the binary, and of its debug file
};

void unwind_tables_drop(struct unwind_tables **handle) {
    struct unwind_tables *tables = *handle;
    if (!tables)
        return;
    for (size_t i = 0; i < COUNT_OF(tables->debug); i++) {
        dwarf_end(tables->debug[i].dwarf);
        elf_end(tables->debug[i].elf);
    }
    if (tables->eh_frame)
        dwarf_cfi_end(tables->eh_frame);
    elf_end(tables->elf);
    memory_free(tables->image);
    memory_free(tables);
    *handle = NULL;
}

// A recording can have more libraries than a process may have open files.
static void let_go_of_file(Elf *elf, int fd) {
    if (elf)
        elf_cntl(elf, ELF_C_FDDONE);
    close(fd);
}

static void open_eh_frame(struct unwind_tables *tables) {
    const struct byte_source *bytes = &tables->code->bytes;
    int fd = bytes->path ? file_open_regular(bytes->path) : -1;
    elf_version(EV_CURRENT);
    WATCH_LIBRARY_ALLOCATIONS;
    if (fd >= 0) {
        tables->elf = elf_begin(fd, ELF_C_READ, NULL);
    } else if (!bytes->path) { // libelf may write to what it is given
        tables->image = memory_copy(bytes->memory, bytes->size);
        tables->elf = elf_memory(tables->image, bytes->size);
    }
    tables->eh_frame = tables->elf ? dwarf_getcfi_elf(tables->elf) : NULL;
    if (!tables->eh_frame)
        memory_check_library();
    if (fd >= 0)
        let_go_of_file(tables->elf, fd);
}

static const char *path_if_it_has_debug_frame(const struct object *object) {
    return object && elf_section_named(object->elf, ".debug_frame") ? object->bytes.path : NULL;
}

struct unwind_tables *unwind_tables_open(const struct object_set *files,
                                         enum unwind_machine machine) {
    const struct elf_file *code = files->code ? files->code->elf : NULL;
    if (!code || code->machine != (machine == UNWIND_X86_64 ? EM_X86_64 : EM_AARCH64))
        return NULL;
    struct unwind_tables *tables = NEW(struct unwind_tables);
    tables->code = code;
    tables->debug[0].path = path_if_it_has_debug_frame(files->code);
    if (files->debug != files->code)
        tables->debug[1].path = path_if_it_has_debug_frame(files->debug);
    open_eh_frame(tables);
    if (!tables->elf)
        unwind_tables_drop(&tables);
    return tables;
}

static Dwarf_CFI *debug_frames_of(struct debug_frames *debug) {
    int fd = debug->path ? file_open_regular(debug->path) : -1;
    debug->path = NULL;
    if (fd >= 0) {
        debug->elf = elf_begin(fd, ELF_C_READ, NULL);
        if (debug->elf)
            debug->dwarf = dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL);
        debug->cfi = debug->dwarf ? dwarf_getcfi(debug->dwarf) : NULL;
        let_go_of_file(debug->elf, fd);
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
