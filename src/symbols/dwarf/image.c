#include "symbols/dwarf/image.h"

#include "base/workers.h"
#include "symbols/elf/content.h"

#include <stdio.h>

enum {
    NAME_BYTES = 24,
    PARALLEL_BYTES_MIN = 1 << 20,
    GRADUAL_BYTES_MIN = 16 << 20, // divided by the jobs, since it takes a thread of its own
};

// The largest come first, so that threads that unpack them finish together.
static const char *const section_names[DWARF_SECTION_COUNT] = {
    [DWARF_INFO] = ".debug_info",         [DWARF_STR] = ".debug_str",
    [DWARF_LINE] = ".debug_line",         [DWARF_RANGES] = ".debug_ranges",
    [DWARF_RNGLISTS] = ".debug_rnglists", [DWARF_ABBREV] = ".debug_abbrev",
    [DWARF_ADDR] = ".debug_addr",         [DWARF_STR_OFFSETS] = ".debug_str_offsets",
    [DWARF_LINE_STR] = ".debug_line_str",
};

struct section_load {
    const struct elf_file *elf;
    struct elf_content content;
    char *out;
    bool failed;
};

struct dwarf_inflow {
    struct section_load load;
    struct task task;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t arrived;
    bool has_ended;
};

static void announce(struct dwarf_inflow *inflow, uint64_t arrived, bool has_ended) {
    pthread_mutex_lock(&inflow->lock);
    inflow->arrived = arrived;
    inflow->has_ended = has_ended;
    pthread_cond_signal(&inflow->changed);
    pthread_mutex_unlock(&inflow->lock);
}

// The last byte is held back until the checksum has been seen.
static void note_progress(void *context, uint64_t made) {
    struct dwarf_inflow *inflow = context;
    announce(inflow, MIN(made, inflow->load.content.size - 1), false);
}

static void run_inflow(void *context) {
    struct dwarf_inflow *inflow = context;
    const struct section_load *load = &inflow->load;
    bool sound = elf_content_read(load->elf, &load->content, load->out, note_progress, inflow);
    announce(inflow, sound ? load->content.size : 0, true);
}

static struct dwarf_inflow *start_inflow(struct section_load load) {
    struct dwarf_inflow *inflow = NEW(struct dwarf_inflow);
    inflow->load = load;
    pthread_mutex_init(&inflow->lock, NULL);
    pthread_cond_init(&inflow->changed, NULL);
    if (!task_start(&inflow->task, run_inflow, inflow))
        run_inflow(inflow);
    return inflow;
}

uint64_t dwarf_image_await(struct dwarf_image *image, uint64_t wanted) {
    struct dwarf_inflow *inflow = image->inflow;
    if (!inflow)
        return image->sections[DWARF_INFO].len;
    pthread_mutex_lock(&inflow->lock);
    while (inflow->arrived < wanted && !inflow->has_ended)
        pthread_cond_wait(&inflow->changed, &inflow->lock);
    uint64_t arrived = inflow->arrived;
    pthread_mutex_unlock(&inflow->lock);
    return arrived;
}

static void load_section(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct section_load *load = (struct section_load *)context + index;
    load->failed =
        load->content.size && !elf_content_read(load->elf, &load->content, load->out, NULL, NULL);
}

// gcc gives each type unit a section of its own, with the same name and before that of the code.
static const struct elf_section *split_section(const struct elf_file *elf, const char *stem) {
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s.dwo", stem);
    const struct elf_section *last = elf_section_named(elf, name);
    VECTOR_EACH (section, &elf->sections) {
        if (last && section->size && text_equal(section->name, last->name))
            last = section;
    }
    return last;
}

const char *dwarf_image_load(struct dwarf_image *image, const struct elf_file *elf,
                             enum dwarf_loading how, unsigned jobs) {
    struct section_load loads[DWARF_SECTION_COUNT] = {0};
    size_t size = 0;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        const struct elf_section *section = how == DWARF_LOAD_SPLIT
                                                ? split_section(elf, section_names[i])
                                                : elf_section_named(elf, section_names[i]);
        if (section && !elf_content_find(elf, section, &loads[i].content))
            return section_names[i];
        size += loads[i].content.size + 1;
    }
    char *out = bytes_allocate(&image->bytes, size);
    image->big_endian = elf->big_endian;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        loads[i].elf = elf;
        loads[i].out = out;
        image->sections[i] = (struct text){out, loads[i].content.size};
        out += loads[i].content.size;
        *out++ = '\0';
    }
    if (how == DWARF_LOAD_GRADUALLY && jobs > 1 &&
        loads[DWARF_INFO].content.size >= GRADUAL_BYTES_MIN / jobs) {
        image->inflow = start_inflow(loads[DWARF_INFO]);
        loads[DWARF_INFO].content.size = 0;
        jobs--;
    }
    workers_run(size < PARALLEL_BYTES_MIN ? 1 : jobs, DWARF_SECTION_COUNT, load_section, loads);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        if (loads[i].failed)
            return section_names[image->inflow && !dwarf_image_await(image, UINT64_MAX) ? DWARF_INFO
                                                                                        : i];
    }
    return NULL;
}

void dwarf_image_free(struct dwarf_image *image) {
    if (image->inflow) {
        task_join(&image->inflow->task);
        pthread_mutex_destroy(&image->inflow->lock);
        pthread_cond_destroy(&image->inflow->changed);
        memory_free(image->inflow);
    }
    buffer_free(&image->bytes);
    *image = (struct dwarf_image){0};
}
