#include "symbols/no_elfutils/dwarf_copy.h"

#include "platform/scratch_file.h"
#include "symbols/elf/content.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { NAME_BYTES = 24 };

// The first two are the empty section, and the one that holds this table.
static const char section_names[][NAME_BYTES] = {"",
                                                 ".shstrtab",
                                                 ".debug_info",
                                                 ".debug_abbrev",
                                                 ".debug_str",
                                                 ".debug_line",
                                                 ".debug_line_str",
                                                 ".debug_ranges",
                                                 ".debug_addr",
                                                 ".debug_rnglists",
                                                 ".debug_str_offsets",
                                                 ".debug_aranges"};

enum { NAMES_SECTION = 1, SECTION_COUNT = COUNT_OF(section_names) };

struct writer {
    const struct elf_file *elf;
    struct dwarf_copy copy;
    struct buffer head; // the file's header, then those of the sections
    uint64_t end;
};

static void put(struct writer *writer, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        buffer_add_char(&writer->head,
                        (char)(value >> 8 * (writer->elf->big_endian ? size - 1 - i : i)));
}

// It is 64-bit whatever the binary is, since each unit states its own size of address.
static void put_file_header(struct writer *writer) {
    buffer_add_string(&writer->head, ELF_MAGIC);
    put(writer, ELF_CLASS64, 1);
    put(writer, writer->elf->big_endian ? ELF_DATA2MSB : ELF_DATA2LSB, 1);
    put(writer, ELF_EV_CURRENT, 1);
    while (writer->head.len < ELF_EI_NIDENT)
        put(writer, 0, 1);
    put(writer, ELF_ET_DYN, 2);
    put(writer, writer->elf->machine, 2);
    put(writer, ELF_EV_CURRENT, 4);
    put(writer, 0, 8);                       // the entry point
    put(writer, 0, 8);                       // where the segments' headers are
    put(writer, ELF64_FILE_HEADER_BYTES, 8); // and the sections'
    put(writer, 0, 4);                       // flags
    put(writer, ELF64_FILE_HEADER_BYTES, 2);
    put(writer, 0, 4); // the size and number of the segments' headers
    put(writer, ELF64_SECTION_HEADER_BYTES, 2);
    put(writer, SECTION_COUNT, 2);
    put(writer, NAMES_SECTION, 2);
}

static bool write_at(int fd, struct text bytes, uint64_t offset) {
    for (ssize_t written; bytes.len; offset += (uint64_t)written) {
        written = pwrite(fd, bytes.data, MIN(bytes.len, INT32_MAX), (off_t)offset);
        if (written <= 0)
            return false;
        bytes = text_after(bytes, (size_t)written);
    }
    return true;
}

static bool add_section(struct writer *writer, size_t index, uint32_t type, struct text content) {
    put(writer, content.len ? index * NAME_BYTES : 0, 4);
    put(writer, content.len ? type : 0, 4);
    put(writer, 0, 8); // flags
    put(writer, 0, 8); // address
    put(writer, content.len ? writer->end : 0, 8);
    put(writer, content.len, 8);
    while (writer->head.len % ELF64_SECTION_HEADER_BYTES)
        put(writer, 0, 1);
    writer->end += content.len;
    return write_at(writer->copy.fd, content, writer->end - content.len);
}

// False with errno set, or with `unreadable` naming a section.
static bool write_sections(struct writer *writer, const char **unreadable) {
    put_file_header(writer);
    bool is_well = add_section(writer, 0, 0, text_of("")) &&
                   add_section(writer, NAMES_SECTION, ELF_SHT_STRTAB,
                               (struct text){(const char *)section_names, sizeof section_names});
    for (size_t i = NAMES_SECTION + 1; is_well && i < SECTION_COUNT; i++) {
        const struct elf_section *section = elf_section_named(writer->elf, section_names[i]);
        LOCAL_BUFFER(content);
        if (section && !elf_section_load(writer->elf, section, &content)) {
            *unreadable = section_names[i];
            return false;
        }
        if (strcmp(section_names[i], ".debug_str") == 0)
            writer->copy.is_split =
                content.len && memmem(content.data, content.len, ".dwo", sizeof ".dwo");
        is_well = add_section(writer, i, ELF_SHT_PROGBITS, buffer_text(&content));
    }
    return is_well && write_at(writer->copy.fd, buffer_text(&writer->head), 0);
}

// Above the standard streams, which a child gets anew.
static int open_inherited(void) {
    int private = scratch_file_in_memory();
    if (private < 0)
        return -1;
    int fd = fcntl(private, F_DUPFD, STDERR_FILENO + 1);
    close(private);
    return fd;
}

struct dwarf_copy dwarf_copy_write(const struct elf_file *elf, struct buffer *problem) {
    struct writer writer = {.elf = elf,
                            .copy = {.fd = open_inherited()},
                            .end = ELF64_FILE_HEADER_BYTES +
                                   SECTION_COUNT * ELF64_SECTION_HEADER_BYTES};
    const char *unreadable = NULL;
    if (writer.copy.fd < 0 || !write_sections(&writer, &unreadable)) {
        if (unreadable)
            buffer_printf(problem, "its section %s is damaged or cut short", unreadable);
        else
            buffer_printf(problem, "cannot copy its DWARF to a temporary file: %s",
                          strerror(errno));
        if (writer.copy.fd >= 0)
            close(writer.copy.fd);
        writer.copy.fd = -1;
    }
    buffer_free(&writer.head);
    return writer.copy;
}
