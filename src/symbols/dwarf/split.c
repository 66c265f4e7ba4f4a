#include "symbols/dwarf/split.h"

#include "symbols/dwarf/entry.h"

#include <limits.h>
#include <stdlib.h>

static const struct dwarf_unit *load_from(struct dwarf_file *file, const char *path,
                                          const struct dwarf_unit *skeleton) {
    struct byte_source bytes;
    if (!byte_source_of_file(&bytes, path))
        return NULL;
    SCOPED(elf_file_drop) struct elf_file *elf = elf_file_open(bytes);
    if (!elf || dwarf_image_load(&file->image, elf, DWARF_LOAD_SPLIT, 1))
        return NULL;
    const struct dwarf_unit *found = NULL;
    struct dwarf_entry root;
    uint64_t size = file->image.sections[DWARF_INFO].len;
    for (struct dwarf_unit *unit; (unit = dwarf_file_next_unit(file, size, &root));) {
        unit->skeleton = skeleton;
        if (!found && !unit->type && unit->id == skeleton->id)
            found = unit;
    }
    return found;
}

static void enter(struct buffer *path, const char *name) {
    if (name[0] == '/')
        buffer_truncate(path, 0);
    else
        buffer_add_char(path, '/');
    buffer_add_string(path, name);
}

const struct dwarf_unit *split_unit_load(struct dwarf_file *file, const char *binary,
                                         const struct dwarf_unit *skeleton) {
    char real[PATH_MAX];
    if (!binary || !skeleton->split_name || !realpath(binary, real))
        return NULL;
    const char *folders[] = {".", skeleton->folder};
    for (size_t i = 0; i < COUNT_OF(folders) && folders[i]; i++) {
        LOCAL_BUFFER(path);
        buffer_add(&path, text_between(real, strrchr(real, '/')));
        enter(&path, folders[i]);
        enter(&path, skeleton->split_name);
        const struct dwarf_unit *unit = load_from(file, path.data, skeleton);
        if (unit)
            return unit;
        dwarf_file_free(file);
        *file = (struct dwarf_file){0};
    }
    return NULL;
}
