#include "symbols/elf/file.h"

#include "symbols/elf/handle.h"
#include "symbols/encoding.h"

enum { NOTES_BYTES_MAX = 64 * 1024, NOTE_AREAS_MAX = 64, BUILD_ID_BYTES_MAX = 64 };

void elf_notes_build_id(struct cursor notes, uint64_t alignment, struct buffer *hex) {
    size_t size = cursor_left(&notes);
    size_t padding_mask = alignment == 8 ? 7 : 3;
    while (cursor_left(&notes) && !hex->len) {
        uint32_t name_size = cursor_u32(&notes);
        uint32_t content_size = cursor_u32(&notes);
        uint32_t type = cursor_u32(&notes);
        struct text name = cursor_take(&notes, name_size);
        cursor_take(&notes, (cursor_left(&notes) - size) & padding_mask);
        struct text content = cursor_take(&notes, content_size);
        if (type == NT_GNU_BUILD_ID && text_equal(name, (struct text){"GNU", sizeof "GNU"}))
            bytes_to_hex(text_head(content, BUILD_ID_BYTES_MAX), hex);
        cursor_take(&notes, (cursor_left(&notes) - size) & padding_mask);
    }
}

static void read_notes(struct elf_file *elf, uint64_t offset, uint64_t size, uint64_t alignment) {
    LOCAL_BUFFER(bytes);
    byte_source_load(&elf->bytes, offset, MIN(size, NOTES_BYTES_MAX), &bytes);
    elf_notes_build_id(elf_cursor(elf, &bytes), alignment, &elf->build_id);
}

static bool read_section_names(struct elf_file *elf, Elf *source) {
    size_t index;
    GElf_Shdr names;
    return elf_getshdrstrndx(source, &index) == 0 &&
           gelf_getshdr(elf_getscn(source, index), &names) &&
           byte_source_load(&elf->bytes, names.sh_offset, names.sh_size, &elf->section_names);
}

// libelf counts no sections if their headers lie beyond the end of the file.
static bool read_sections(struct elf_file *elf, Elf *source) {
    size_t count;
    if (elf_getshdrnum(source, &count) != 0 || !count || !read_section_names(elf, source))
        return false;
    GElf_Shdr header;
    for (size_t i = 0; i < count && gelf_getshdr(elf_getscn(source, i), &header); i++) {
        struct elf_section section = {
            .name = string_table_get(buffer_text(&elf->section_names), header.sh_name),
            .type = header.sh_type,
            .link = header.sh_link,
            .flags = header.sh_flags,
            .address = header.sh_addr,
            .offset = header.sh_offset,
            .size = header.sh_size,
            .alignment = header.sh_addralign,
            .entry_size = header.sh_entsize};
        VECTOR_PUSH(&elf->sections, section);
    }
    return elf->sections.len == count;
}

static void read_segments(struct elf_file *elf, Elf *source) {
    size_t note_areas = 0;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(source, i, &header); i++) {
        struct elf_segment segment = {.address = header.p_vaddr,
                                      .offset = header.p_offset,
                                      .size = header.p_memsz,
                                      .alignment = header.p_align,
                                      .executable = header.p_flags & PF_X};
        if (header.p_type == PT_LOAD)
            VECTOR_PUSH(&elf->segments, segment);
        else if (header.p_type == PT_NOTE && !elf->build_id.len && note_areas++ < NOTE_AREAS_MAX)
            read_notes(elf, header.p_offset, header.p_filesz, header.p_align);
    }
}

static void survey_sections(struct elf_file *elf) {
    elf->code = (struct address_range){.start = UINT64_MAX};
    size_t note_areas = 0;
    VECTOR_EACH (section, &elf->sections) {
        if (section->type == SHT_NOTE && !elf->build_id.len && note_areas++ < NOTE_AREAS_MAX)
            read_notes(elf, section->offset, section->size, section->alignment);
        if (!elf_section_is_code(section))
            continue;
        elf->code.start = MIN(elf->code.start, section->address);
        elf->code.end = MAX(elf->code.end, section->address + section->size);
        elf->has_code = elf->has_code || section->type != SHT_NOBITS;
    }
}

// A debug file keeps the addresses of the segments, but not their offsets. Linkers put each at the
// first free offset that is congruent with its address.
static void restore_offsets(struct elf_file *elf) {
    uint64_t end = 0;
    VECTOR_EACH (segment, &elf->segments) {
        segment->offset = end + (segment->address - end) % MAX(segment->alignment, 1);
        end = segment->offset + segment->size;
    }
}

// Before version 6.1, `perf inject --jit` wrote its objects with no segments.
static void add_code_as_segment(struct elf_file *elf) {
    const struct elf_section *text = elf_section_named(elf, ".text");
    if (text)
        VECTOR_PUSH(&elf->segments, (struct elf_segment){.address = text->address,
                                                         .offset = text->offset,
                                                         .size = text->size,
                                                         .executable = true});
}

struct elf_file *elf_file_open(struct byte_source bytes) {
    WATCH_LIBRARY_ALLOCATIONS;
    SCOPED(elf_handle_close) struct elf_handle handle = elf_handle_open(&bytes);
    GElf_Ehdr header;
    if (!gelf_getehdr(handle.elf, &header)) {
        memory_check_library();
        return NULL;
    }
    struct elf_file *elf = NEW(struct elf_file);
    *elf = (struct elf_file){.bytes = bytes,
                             .big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
                             .word_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8,
                             .machine = header.e_machine,
                             .relocatable = header.e_type == ET_REL};
    elf->cut_short = header.e_shoff && !read_sections(elf, handle.elf);
    survey_sections(elf);
    read_segments(elf, handle.elf);
    if (elf->cut_short || !elf->segments.len)
        memory_check_library();
    if (!elf->segments.len && header.e_type == ET_DYN)
        add_code_as_segment(elf);
    if (!elf->sections.len)
        elf->has_code = !elf->cut_short;
    else if (!elf->has_code)
        restore_offsets(elf);
    return elf;
}

void elf_file_drop(struct elf_file **elf) {
    if (!*elf)
        return;
    vector_free(&(*elf)->sections);
    vector_free(&(*elf)->segments);
    buffer_free(&(*elf)->build_id);
    buffer_free(&(*elf)->section_names);
    memory_free(*elf);
    *elf = NULL;
}

const struct elf_section *elf_section_named(const struct elf_file *elf, const char *name) {
    VECTOR_EACH (section, &elf->sections) {
        struct text rest = section->name;
        bool named =
            text_is(rest, name) || (text_strip_prefix(&rest, ".z") && text_is(rest, name + 1));
        if (named && section->type != SHT_NOBITS && section->size)
            return section;
    }
    return NULL;
}

const struct elf_section *elf_section_of_type(const struct elf_file *elf, uint32_t type) {
    VECTOR_EACH (section, &elf->sections) {
        if (section->type == type && section->size)
            return section;
    }
    return NULL;
}

const struct elf_section *elf_section_linked(const struct elf_file *elf,
                                             const struct elf_section *section) {
    return section && section->link < elf->sections.len ? &elf->sections.items[section->link]
                                                        : NULL;
}

bool elf_offset_to_address(const struct elf_file *elf, uint64_t offset, uint64_t *address) {
    VECTOR_EACH (segment, &elf->segments) {
        if (segment->executable && offset - segment->offset < segment->size) {
            *address = offset - segment->offset + segment->address;
            return true;
        }
    }
    return false;
}

bool elf_read_code(const struct elf_file *elf, uint64_t address, size_t len, struct buffer *out) {
    VECTOR_EACH (segment, &elf->segments) {
        uint64_t into = address - segment->address;
        if (elf->has_code && into < segment->size && len <= segment->size - into)
            return byte_source_load(&elf->bytes, segment->offset + into, len, out);
    }
    return false;
}
