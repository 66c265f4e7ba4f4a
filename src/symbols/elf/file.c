#include "symbols/elf/file.h"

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
        if (type == ELF_NT_GNU_BUILD_ID && text_equal(name, (struct text){"GNU", sizeof "GNU"}))
            bytes_to_hex(text_head(content, BUILD_ID_BYTES_MAX), hex);
        cursor_take(&notes, (cursor_left(&notes) - size) & padding_mask);
    }
}

static void read_notes(struct elf_file *elf, uint64_t offset, uint64_t size, uint64_t alignment) {
    LOCAL_BUFFER(bytes);
    byte_source_load(&elf->bytes, offset, MIN(size, NOTES_BYTES_MAX), &bytes);
    elf_notes_build_id(elf_cursor(elf, &bytes), alignment, &elf->build_id);
}

// Where the file's header says that the other headers are.
struct header_tables {
    uint64_t segments_at, sections_at;
    uint64_t segment_count, section_count, names_index;
};

// False if the bytes are not ELF.
static bool read_file_header(struct elf_file *elf, uint16_t *type, struct header_tables *tables) {
    LOCAL_BUFFER(bytes);
    byte_source_load(&elf->bytes, 0, MIN(elf->bytes.size, ELF64_FILE_HEADER_BYTES), &bytes);
    struct cursor header = elf_cursor(elf, &bytes);
    struct cursor identity = cursor_over(cursor_take(&header, ELF_EI_NIDENT), false);
    bool is_elf = text_is(cursor_take(&identity, strlen(ELF_MAGIC)), ELF_MAGIC);
    uint8_t class = cursor_u8(&identity), order = cursor_u8(&identity);
    if (!is_elf || (class != ELF_CLASS32 && class != ELF_CLASS64) ||
        (order != ELF_DATA2LSB && order != ELF_DATA2MSB) || cursor_u8(&identity) != ELF_EV_CURRENT)
        return false;
    elf->word_size = class == ELF_CLASS32 ? 4 : 8;
    elf->big_endian = header.big_endian = order == ELF_DATA2MSB;
    *type = cursor_u16(&header);
    elf->machine = cursor_u16(&header);
    cursor_take(&header, sizeof(uint32_t) + elf->word_size); // version and entry point
    tables->segments_at = elf_word(elf, &header);
    tables->sections_at = elf_word(elf, &header);
    cursor_take(&header, sizeof(uint32_t) + 2 * sizeof(uint16_t)); // flags, and two sizes
    tables->segment_count = cursor_u16(&header);
    cursor_u16(&header); // the size of a section's header
    tables->section_count = cursor_u16(&header);
    tables->names_index = cursor_u16(&header);
    return !header.overrun;
}

static bool load_section_headers(const struct elf_file *elf, uint64_t offset, uint64_t count,
                                 struct buffer *out) {
    size_t size = elf->word_size == 8 ? ELF64_SECTION_HEADER_BYTES : ELF32_SECTION_HEADER_BYTES;
    return count <= elf->bytes.size / size &&
           byte_source_load(&elf->bytes, offset, count * size, out);
}

// Its name is known once the section of names has been read.
static struct elf_section take_section(const struct elf_file *elf, struct cursor *headers) {
    struct elf_section section = {0};
    section.name = string_table_get(buffer_text(&elf->section_names), cursor_u32(headers));
    section.type = cursor_u32(headers);
    section.flags = elf_word(elf, headers);
    section.address = elf_word(elf, headers);
    section.offset = elf_word(elf, headers);
    section.size = elf_word(elf, headers);
    section.link = cursor_u32(headers);
    section.info = cursor_u32(headers);
    section.alignment = elf_word(elf, headers);
    section.entry_size = elf_word(elf, headers);
    return section;
}

// Numbers that do not fit in the file's header are in that of the first section.
static void read_large_numbers(const struct elf_file *elf, struct header_tables *tables) {
    LOCAL_BUFFER(bytes);
    load_section_headers(elf, tables->sections_at, 1, &bytes);
    struct cursor header = elf_cursor(elf, &bytes);
    struct elf_section first = take_section(elf, &header);
    if (!tables->section_count)
        tables->section_count = first.size;
    if (tables->names_index == ELF_SHN_XINDEX)
        tables->names_index = first.link;
    if (tables->segment_count == ELF_PN_XNUM)
        tables->segment_count = first.info;
}

static bool read_sections(struct elf_file *elf, struct header_tables *tables) {
    read_large_numbers(elf, tables);
    LOCAL_BUFFER(bytes);
    if (tables->names_index >= tables->section_count ||
        !load_section_headers(elf, tables->sections_at, tables->section_count, &bytes))
        return false;
    struct cursor headers = elf_cursor(elf, &bytes);
    cursor_take_items(&headers, tables->names_index, bytes.len / tables->section_count);
    struct elf_section names = take_section(elf, &headers);
    if (!byte_source_load(&elf->bytes, names.offset, names.size, &elf->section_names))
        return false;
    for (headers = elf_cursor(elf, &bytes); cursor_left(&headers);)
        VECTOR_PUSH(&elf->sections, take_section(elf, &headers));
    return true;
}

static void read_segments(struct elf_file *elf, const struct header_tables *tables) {
    bool wide = elf->word_size == 8;
    size_t size = wide ? ELF64_SEGMENT_HEADER_BYTES : ELF32_SEGMENT_HEADER_BYTES, note_areas = 0;
    LOCAL_BUFFER(bytes);
    if (tables->segments_at)
        byte_source_load(&elf->bytes, tables->segments_at, tables->segment_count * size, &bytes);
    for (struct cursor headers = elf_cursor(elf, &bytes); cursor_left(&headers);) {
        uint32_t type = cursor_u32(&headers);
        uint32_t flags = wide ? cursor_u32(&headers) : 0;
        struct elf_segment segment = {.offset = elf_word(elf, &headers)};
        segment.address = elf_word(elf, &headers);
        elf_word(elf, &headers); // the physical address
        uint64_t stored_size = elf_word(elf, &headers);
        segment.size = elf_word(elf, &headers);
        segment.executable = (wide ? flags : cursor_u32(&headers)) & ELF_PF_X;
        segment.alignment = elf_word(elf, &headers);
        if (type == ELF_PT_LOAD)
            VECTOR_PUSH(&elf->segments, segment);
        else if (type == ELF_PT_NOTE && !elf->build_id.len && note_areas++ < NOTE_AREAS_MAX)
            read_notes(elf, segment.offset, stored_size, segment.alignment);
    }
}

static void survey_sections(struct elf_file *elf) {
    elf->code = (struct address_range){.start = UINT64_MAX};
    size_t note_areas = 0;
    VECTOR_EACH (section, &elf->sections) {
        if (section->type == ELF_SHT_NOTE && !elf->build_id.len && note_areas++ < NOTE_AREAS_MAX)
            read_notes(elf, section->offset, section->size, section->alignment);
        if (!elf_section_is_code(section))
            continue;
        elf->code.start = MIN(elf->code.start, section->address);
        elf->code.end = MAX(elf->code.end, section->address + section->size);
        elf->has_code = elf->has_code || section->type != ELF_SHT_NOBITS;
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
    struct elf_file head = {.bytes = bytes};
    struct header_tables tables;
    uint16_t type;
    if (!read_file_header(&head, &type, &tables))
        return NULL;
    struct elf_file *elf = NEW(struct elf_file);
    *elf = head;
    elf->relocatable = type == ELF_ET_REL;
    elf->cut_short = tables.sections_at && !read_sections(elf, &tables);
    survey_sections(elf);
    read_segments(elf, &tables);
    if (!elf->segments.len && type == ELF_ET_DYN)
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
        if (named && section->type != ELF_SHT_NOBITS && section->size)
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
