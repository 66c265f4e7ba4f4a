#include "symbols/dwarf/debug_info.h"

#include "base/workers.h"
#include "io/files.h"
#include "symbols/dwarf/sweep.h"
#include "symbols/elf/content.h"

#include <dwarf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

// Opening a libdw handle takes time, so a thread is started only for this many bytes of DWARF.
enum { WORKER_BYTES_MIN = 64 * 1024 };

struct unit {
    uint64_t root; // the offset of its first entry
    uint64_t size;
};

struct handles {
    Dwarf *dwarf, *shared;
};

struct debug_info {
    const struct elf_file *elf;
    struct dwarf_image image, shared_image;
    VECTOR(struct unit) units;
    address_ranges ranges; // the value is an index into `units`
    bool has_skeletons;
    int fd; // of the file, if it has skeletons
    struct handles handles[LOOKUP_WORKERS_MAX];
};

static bool is_skeleton(Dwarf_Die *root) {
    return dwarf_hasattr(root, DW_AT_dwo_name) || dwarf_hasattr(root, DW_AT_GNU_dwo_name);
}

// Units are indexed by their own ranges, since clang writes no .debug_aranges.
static void index_unit(struct debug_info *info, Dwarf_Die *root, uint64_t size) {
    Dwarf_Addr base, start, end;
    // A range takes at least two bytes, which bounds their number even if a damaged file makes many
    // units share one list.
    for (ptrdiff_t next = 0; info->ranges.len < info->image.bytes.len / 2 &&
                             (next = dwarf_ranges(root, next, &base, &start, &end)) > 0;)
        if (range_holds(info->elf->code, start))
            VECTOR_PUSH(&info->ranges, (struct address_range){start, end, info->units.len});
    // The one unit that `perf inject --jit` writes has a line table, and says no more.
    if (size == info->image.sections[DWARF_INFO].len && !dwarf_hasattr(root, DW_AT_name) &&
        !info->ranges.len && dwarf_hasattr(root, DW_AT_stmt_list))
        VECTOR_PUSH(&info->ranges, info->elf->code);
    VECTOR_PUSH(&info->units, (struct unit){dwarf_dieoffset(root), size});
    info->has_skeletons = info->has_skeletons || is_skeleton(root);
}

static bool index_units(struct debug_info *info, Dwarf *dwarf) {
    Dwarf_Off offset = 0;
    size_t header_size;
    for (Dwarf_Off next; dwarf_nextcu(dwarf, offset, &next, &header_size, NULL, NULL, NULL) == 0;
         offset = next) {
        Dwarf_Die root;
        if (next <= offset || !dwarf_offdie(dwarf, offset + header_size, &root))
            break;
        index_unit(info, &root, next - offset);
    }
    ranges_flatten(&info->ranges);
    return offset == info->image.sections[DWARF_INFO].len;
}

static void close_handles(struct handles *handles) {
    dwarf_close(handles->dwarf);
    dwarf_close(handles->shared);
    *handles = (struct handles){0};
}

// libdw looks for .dwo files beside a binary only if it has read that binary itself.
static Dwarf *open_handles(const struct debug_info *info, struct handles *handles) {
    if (handles->dwarf)
        return handles->dwarf;
    handles->dwarf = info->fd >= 0 ? dwarf_file_open(info->fd) : NULL;
    if (!handles->dwarf)
        handles->dwarf = dwarf_image_open(&info->image);
    handles->shared = handles->dwarf ? dwarf_image_open(&info->shared_image) : NULL;
    if (handles->shared)
        dwarf_setalt(handles->dwarf, handles->shared);
    return handles->dwarf;
}

static bool load_image(struct dwarf_image *image, const struct elf_file *elf, unsigned jobs,
                       struct buffer *problem) {
    const char *section = dwarf_image_load(image, elf, jobs);
    if (section)
        buffer_printf(problem, "%s: its section %s is damaged or cut short", elf->bytes.path,
                      section);
    return !section;
}

// Whether libdw may be given the file itself: it cannot unpack zstd, and would open a shared file
// wherever the binary says.
static bool suits_libdw(const struct elf_file *elf) {
    VECTOR_EACH (section, &elf->sections) {
        struct elf_content content;
        if (text_starts_with(section->name, ".debug") && elf_content_find(elf, section, &content) &&
            content.packing == PACKING_ZSTD)
            return false;
    }
    return elf->bytes.path && !elf_section_named(elf, ".gnu_debugaltlink");
}

struct debug_info *debug_info_open(const struct elf_file *elf, const struct elf_file *shared,
                                   unsigned jobs, struct buffer *problem) {
    struct debug_info *info = NEW(struct debug_info);
    info->elf = elf;
    info->fd = -1;
    if (!load_image(&info->image, elf, jobs, problem) ||
        (shared && !load_image(&info->shared_image, shared, jobs, problem))) {
        debug_info_drop(&info);
        return NULL;
    }
    WATCH_LIBRARY_ALLOCATIONS;
    Dwarf *dwarf = open_handles(info, &info->handles[0]);
    if (!dwarf || !index_units(info, dwarf)) {
        memory_check_library();
        buffer_printf(problem, "%s: its DWARF is damaged after %zu units", elf->bytes.path,
                      info->units.len);
    }
    if (info->has_skeletons)
        close_handles(&info->handles[0]);
    if (!info->ranges.len)
        debug_info_drop(&info);
    return info;
}

void debug_info_drop(struct debug_info **handle) {
    struct debug_info *info = *handle;
    if (!info)
        return;
    close_handles(&info->handles[0]);
    dwarf_image_free(&info->image);
    dwarf_image_free(&info->shared_image);
    vector_free(&info->units);
    vector_free(&info->ranges);
    memory_free(info);
    *handle = NULL;
}

// The addresses that fall in one unit.
struct job {
    struct unit unit;
    u64_vector addresses;
    u32_vector places; // of each address in the lookup
    const char *problem;
};

struct batch {
    struct debug_info *info;
    struct code_lookup *lookup;
    VECTOR(struct job) jobs;
    struct dwarf_reader readers[LOOKUP_WORKERS_MAX];
};

static bool is_safe_to_open(struct text folder, const char *name) {
    LOCAL_BUFFER(path);
    if (name[0] != '/')
        buffer_printf(&path, "%.*s/", TEXT_ARG(folder));
    buffer_add_string(&path, name);
    return file_is_regular(path.data) || access(path.data, F_OK) != 0;
}

// libdw tries the binary's folder and then the unit's, and would block on a pipe in either.
static bool find_split_unit(const char *binary, Dwarf_Die *skeleton, const char *name,
                            Dwarf_Die *split) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    char real[PATH_MAX];
    if (!realpath(binary, real))
        return false;
    struct text beside = text_between(real, strrchr(real, '/'));
    LOCAL_BUFFER(recorded);
    if (folder && folder[0] != '/')
        buffer_printf(&recorded, "%.*s/", TEXT_ARG(beside));
    buffer_add_string(&recorded, folder ? folder : "");
    return is_safe_to_open(beside, name) && is_safe_to_open(buffer_text(&recorded), name) &&
           dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0 &&
           split->addr;
}

// Replaces a skeleton by the unit in its .dwo file. Without that it still gives lines.
static const char *enter_split_unit(const char *binary, Dwarf_Die *root, struct arena *memory) {
    Dwarf_Attribute attribute;
    unsigned code = dwarf_hasattr(root, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name;
    const char *name = dwarf_formstring(dwarf_attr(root, code, &attribute));
    Dwarf_Die split;
    if (name && find_split_unit(binary, root, name, &split)) {
        *root = split;
        return NULL;
    }
    bool packaged = file_is_regular(arena_printf(memory, "%s.dwp", binary));
    return arena_printf(memory, "its split DWARF file %s is missing or from another build%s",
                        name ? name : "", packaged ? ", and .dwp packages are not supported" : "");
}

static void run_job(void *context, size_t index, unsigned worker) {
    struct batch *batch = context;
    struct debug_info *info = batch->info;
    struct job *job = &batch->jobs.items[index];
    struct dwarf_reader *reader = &batch->readers[worker];
    WATCH_LIBRARY_ALLOCATIONS;
    reader->dwarf = open_handles(info, &info->handles[worker]);
    reader->shared = info->handles[worker].shared;
    OWNED struct code_answer *answers = NEW_ZEROED(struct code_answer, job->places.len);
    Dwarf_Die root;
    bool sound = dwarf_offdie(reader->dwarf, job->unit.root, &root);
    if (sound) {
        reader->skeleton = root.cu;
        if (is_skeleton(&root))
            job->problem = enter_split_unit(info->elf->bytes.path, &root, reader->memory);
        sound = dwarf_sweep_unit(reader, &root, job->addresses.items, job->places.len, answers);
    }
    if (!sound || job->problem)
        memory_check_library();
    if (!sound)
        job->problem = arena_printf(reader->memory, "its DWARF unit at 0x%" PRIx64 " is damaged",
                                    job->unit.root);
    for (size_t i = 0; i < job->places.len; i++) {
        answers[i].is_partial = job->problem;
        batch->lookup->answers.items[job->places.items[i]] = answers[i];
    }
}

static int compare_larger_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct job *)b)->unit.size, ((const struct job *)a)->unit.size);
}

// Returns how many bytes there are to read.
static uint64_t plan_jobs(struct batch *batch) {
    const struct debug_info *info = batch->info;
    SCOPED(id_map_free) struct id_map job_of_unit = {0}; // its index, plus 1
    uint64_t bytes = 0;
    for (uint32_t place = 0; place < batch->lookup->addresses.len; place++) {
        uint64_t address = batch->lookup->addresses.items[place];
        const struct address_range *range = ranges_find(&info->ranges, address);
        if (!range)
            continue;
        uint32_t *known = id_map_at(&job_of_unit, range->value);
        if (!*known || *known > batch->jobs.len) {
            VECTOR_PUSH(&batch->jobs, (struct job){.unit = info->units.items[range->value]});
            *known = (uint32_t)batch->jobs.len;
            bytes += info->has_skeletons ? WORKER_BYTES_MIN : VECTOR_LAST(&batch->jobs).unit.size;
        }
        struct job *job = &batch->jobs.items[*known - 1];
        VECTOR_PUSH(&job->addresses, address);
        VECTOR_PUSH(&job->places, place);
    }
    VECTOR_SORT(&batch->jobs, compare_larger_first, NULL);
    return bytes;
}

static void run_jobs(struct batch *batch, unsigned workers) {
    struct debug_info *info = batch->info;
    if (info->has_skeletons && suits_libdw(info->elf))
        info->fd = file_open_regular(info->elf->bytes.path);
    for (unsigned i = 0; i < workers; i++)
        batch->readers[i] = (struct dwarf_reader){.image = &info->image,
                                                  .shared_image = &info->shared_image,
                                                  .code = info->elf->code,
                                                  .memory = &batch->lookup->memory[i]};
    workers_run(workers, batch->jobs.len, run_job, batch);
    for (unsigned i = 0; i < workers; i++) {
        dwarf_reader_free(&batch->readers[i]);
        close_handles(&info->handles[i]);
    }
    if (info->fd >= 0)
        close(info->fd);
    info->fd = -1;
}

void debug_info_lookup(struct debug_info *info, struct code_lookup *lookup, unsigned jobs,
                       struct buffer *problem) {
    struct batch batch = {.info = info, .lookup = lookup};
    uint64_t useful = plan_jobs(&batch) / WORKER_BYTES_MIN;
    useful = MIN(useful, MIN(jobs, LOOKUP_WORKERS_MAX));
    run_jobs(&batch, (unsigned)MAX(useful, 1));
    VECTOR_EACH (job, &batch.jobs) {
        if (job->problem && !problem->len)
            buffer_printf(problem, "%s: %s", info->elf->bytes.path, job->problem);
        vector_free(&job->addresses);
        vector_free(&job->places);
    }
    vector_free(&batch.jobs);
}
