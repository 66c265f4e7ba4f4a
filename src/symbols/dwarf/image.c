#include "symbols/dwarf/image.h"

#include "base/workers.h"
#include "symbols/elf/content.h"
#include "symbols/elf/handle.h"

enum {
    NAME_BYTES = 24,
    NAMES_SECTION = 1,
    FIRST_DWARF_SECTION = 2,
    PARALLEL_BYTES_MIN = 1 << 20,
};

// The largest come first, so that threads that unpack them finish together.
static const char section_names[DWARF_SECTION_COUNT][NAME_BYTES] = {
    [DWARF_INFO] = ".debug_info",         [DWARF_STR] = ".debug_str",
    [DWARF_LINE] = ".debug_line",         [DWARF_RANGES] = ".debug_ranges",
    [DWARF_RNGLISTS] = ".debug_rnglists", [DWARF_ABBREV] = ".debug_abbrev",
    [DWARF_ADDR] = ".debug_addr",         [DWARF_STR_OFFSETS] = ".debug_str_offsets",
    [DWARF_LINE_STR] = ".debug_line_str",
};

// How the image starts. It is 64-bit whatever the binary is, since each unit states its own size
// of address.
struct image_head {
    Elf64_Ehdr file;
    Elf64_Shdr sections[FIRST_DWARF_SECTION + DWARF_SECTION_COUNT];
    char names[DWARF_SECTION_COUNT][NAME_BYTES];
};

struct loading {
    const struct elf_file *elf;
    char *image;
    struct loading_section {
        struct elf_content content;
        size_t place;
        bool failed;
    } sections[DWARF_SECTION_COUNT];
};

static void set_byte_order(void *headers, size_t size, Elf_Type type, unsigned order) {
    Elf_Data data = {.d_buf = headers, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    elf64_xlatetof(&data, &data, order);
}

static void write_head(const struct loading *loading) {
    unsigned char order = loading->elf->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    struct image_head head = {
        .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_version = EV_CURRENT,
                 .e_ehsize = sizeof head.file,
                 .e_shoff = offsetof(struct image_head, sections),
                 .e_shentsize = sizeof head.sections[0],
                 .e_shnum = COUNT_OF(head.sections),
                 .e_shstrndx = NAMES_SECTION},
        .sections[NAMES_SECTION] = {.sh_name = NAME_BYTES - 1,
                                    .sh_type = SHT_STRTAB,
                                    .sh_offset = offsetof(struct image_head, names),
                                    .sh_size = sizeof head.names}};
    memcpy(head.names, section_names, sizeof head.names);
    for (uint32_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        const struct loading_section *section = &loading->sections[i];
        // libdw trusts the last string of a section to end, so the NUL after it is counted in.
        bool has_strings = i == DWARF_STR || i == DWARF_LINE_STR;
        head.sections[FIRST_DWARF_SECTION + i] =
            (Elf64_Shdr){.sh_name = i * NAME_BYTES,
                         .sh_type = section->content.size ? SHT_PROGBITS : SHT_NOBITS,
                         .sh_offset = section->place,
                         .sh_size = section->content.size + has_strings};
    }
    set_byte_order(&head.file, sizeof head.file, ELF_T_EHDR, order);
    set_byte_order(head.sections, sizeof head.sections, ELF_T_SHDR, order);
    memcpy(loading->image, &head, sizeof head);
}

static void load_section(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct loading *loading = context;
    struct loading_section *section = &loading->sections[index];
    char *out = loading->image + section->place;
    section->failed =
        section->content.size && !elf_content_read(loading->elf, &section->content, out);
    out[section->content.size] = '\0';
}

const char *dwarf_image_load(struct dwarf_image *image, const struct elf_file *elf, unsigned jobs) {
    struct loading loading = {.elf = elf};
    size_t size = sizeof(struct image_head);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        const struct elf_section *section = elf_section_named(elf, section_names[i]);
        if (section && !elf_content_find(elf, section, &loading.sections[i].content))
            return section_names[i];
        loading.sections[i].place = size;
        size += loading.sections[i].content.size + 1;
    }
    loading.image = bytes_allocate(&image->bytes, size);
    libelf_start();
    write_head(&loading);
    workers_run(size < PARALLEL_BYTES_MIN ? 1 : jobs, DWARF_SECTION_COUNT, load_section, &loading);
    image->big_endian = elf->big_endian;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        const struct loading_section *section = &loading.sections[i];
        if (section->failed)
            return section_names[i];
        image->sections[i] = (struct text){loading.image + section->place, section->content.size};
    }
    return NULL;
}

void dwarf_image_free(struct dwarf_image *image) {
    buffer_free(&image->bytes);
    *image = (struct dwarf_image){0};
}

__attribute__((noreturn)) static void run_out_of_memory(void) {
    memory_exhausted();
}

static Dwarf *begin(Elf *elf) {
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        elf_end(elf);
    else
        dwarf_new_oom_handler(dwarf, run_out_of_memory);
    return dwarf;
}

Dwarf *dwarf_image_open(const struct dwarf_image *image) {
    return image->bytes.len ? begin(elf_memory(image->bytes.data, image->bytes.len)) : NULL;
}

Dwarf *dwarf_file_open(int fd) {
    libelf_start();
    return begin(elf_begin(fd, ELF_C_READ, NULL));
}

void dwarf_close(Dwarf *dwarf) {
    Elf *elf = dwarf_getelf(dwarf);
    dwarf_end(dwarf);
    elf_end(elf);
}
