#include "symbols/dwarf/debug_info.h"

#include "base/workers.h"
#include "io/files.h"
#include "symbols/dwarf/sweep.h"

#include <inttypes.h>

enum {
    WORKER_BYTES_MIN = 64 * 1024, // of DWARF, for a thread to be worth starting
    ROUNDS_MAX = 32,              // in which units are read while others are still being unpacked
};

struct debug_info {
    const struct elf_file *elf;
    struct dwarf_file file, shared;
    uint64_t arrived; // of DWARF_INFO
    bool is_listed;   // no more units will come
    uint64_t ranges_read;
    address_ranges stated, ranges; // the second is flattened; the value is an index of a unit
};

// Units are indexed by their own ranges, since clang writes no .debug_aranges.
static void index_unit(struct debug_info *info, const struct dwarf_unit *unit,
                       const struct dwarf_entry *root) {
    const struct dwarf_image *image = &info->file.image;
    struct range_list list = entry_ranges(root);
    // A range takes at least two bytes, which bounds their number even if a damaged file makes many
    // units share one list.
    for (struct address_range range;
         info->ranges_read < image->bytes.len / 2 && range_list_next(&list, &range);
         info->ranges_read++) {
        range.value = info->file.units.len - 1;
        if (range_holds(info->elf->code, range.start))
            VECTOR_PUSH(&info->stated, range);
    }
    // The one unit that `perf inject --jit` writes has a line table, and says no more.
    if (unit->end - unit->start == image->sections[DWARF_INFO].len && !entry_has(root, AT_NAME) &&
        !info->stated.len && unit->has_lines)
        VECTOR_PUSH(&info->stated, info->elf->code);
}

static void report_section(const struct elf_file *elf, const char *name, struct buffer *problem) {
    if (!problem->len)
        buffer_printf(problem, "%s: its section %s is damaged or cut short", elf->bytes.path, name);
}

// Waits for so many bytes of DWARF_INFO, and indexes the units in all that have arrived.
static void index_units(struct debug_info *info, uint64_t wanted, struct buffer *problem) {
    if (info->is_listed)
        return;
    uint64_t size = info->file.image.sections[DWARF_INFO].len;
    info->arrived = dwarf_image_await(&info->file.image, wanted);
    struct dwarf_entry root;
    for (struct dwarf_unit *unit; (unit = dwarf_file_next_unit(&info->file, info->arrived, &root));)
        index_unit(info, unit, &root);
    info->is_listed = info->arrived == size || !info->arrived;
    if (size && !info->arrived) {
        info->stated.len = 0;
        report_section(info->elf, ".debug_info", problem);
    } else if (info->is_listed && (!size || info->file.listed != size) && !problem->len) {
        buffer_printf(problem, "%s: its DWARF is damaged after %zu units", info->elf->bytes.path,
                      info->file.units.len);
    }
    info->ranges.len = 0;
    VECTOR_EACH (range, &info->stated) {
        VECTOR_PUSH(&info->ranges, *range);
    }
    ranges_flatten(&info->ranges);
    if (info->is_listed)
        vector_free(&info->stated);
}

static bool load_image(struct dwarf_file *file, const struct elf_file *elf, enum dwarf_loading how,
                       unsigned jobs, struct buffer *problem) {
    const char *section = dwarf_image_load(&file->image, elf, how, jobs);
    if (section)
        report_section(elf, section, problem);
    return !section;
}

static bool load_shared(struct debug_info *info, const struct elf_file *elf, unsigned jobs,
                        struct buffer *problem) {
    if (!load_image(&info->shared, elf, DWARF_LOAD_WHOLE, jobs, problem))
        return false;
    struct dwarf_entry root;
    while (dwarf_file_next_unit(&info->shared, info->shared.image.sections[DWARF_INFO].len, &root))
        continue;
    info->file.shared = &info->shared;
    return true;
}

struct debug_info *debug_info_open(const struct elf_file *elf, const struct elf_file *shared,
                                   unsigned jobs, struct buffer *problem) {
    struct debug_info *info = NEW(struct debug_info);
    info->elf = elf;
    if (!load_image(&info->file, elf, DWARF_LOAD_GRADUALLY, jobs, problem) ||
        (shared && !load_shared(info, shared, jobs, problem)))
        debug_info_drop(&info);
    else if (!info->file.image.inflow)
        index_units(info, UINT64_MAX, problem);
    if (info && info->is_listed && !info->ranges.len)
        debug_info_drop(&info);
    return info;
}

void debug_info_drop(struct debug_info **handle) {
    struct debug_info *info = *handle;
    if (!info)
        return;
    dwarf_file_free(&info->file);
    dwarf_file_free(&info->shared);
    vector_free(&info->stated);
    vector_free(&info->ranges);
    memory_free(info);
    *handle = NULL;
}

// The addresses that fall in one unit.
struct job {
    const struct dwarf_unit *unit;
    u64_vector addresses;
    u32_vector places; // of each address in the lookup
    const char *problem;
};

struct batch {
    struct debug_info *info;
    struct code_lookup *lookup;
    uint32_t *answered_by; // for each address the index of a unit, plus 1
    VECTOR(struct job) jobs;
    struct dwarf_reader readers[LOOKUP_WORKERS_MAX];
};

static const char *describe_missing_split(const char *binary, const struct dwarf_unit *skeleton,
                                          struct arena *memory) {
    bool packaged = binary && file_is_regular(arena_printf(memory, "%s.dwp", binary));
    return arena_printf(memory, "its split DWARF file %s is missing or from another build%s",
                        skeleton->split_name ? skeleton->split_name : "",
                        packaged ? ", and .dwp packages are not supported" : "");
}

static void run_job(void *context, size_t index, unsigned worker) {
    struct batch *batch = context;
    struct job *job = &batch->jobs.items[index];
    struct dwarf_reader *reader = &batch->readers[worker];
    const char *binary = batch->info->elf->bytes.path;
    const struct dwarf_unit *split =
        job->unit->is_skeleton ? dwarf_reader_split_unit(reader, binary, job->unit) : NULL;
    // Without its split unit a skeleton still gives lines.
    if (job->unit->is_skeleton && !split)
        job->problem = describe_missing_split(binary, job->unit, reader->memory);
    OWNED struct code_answer *answers = NEW_ZEROED(struct code_answer, job->places.len);
    if (!dwarf_sweep_unit(reader, split ? split : job->unit, job->addresses.items, job->places.len,
                          answers))
        job->problem = arena_printf(reader->memory, "its DWARF unit at 0x%" PRIx64 " is damaged",
                                    job->unit->root);
    for (size_t i = 0; i < job->places.len; i++) {
        answers[i].is_partial = job->problem;
        batch->lookup->answers.items[job->places.items[i]] = answers[i];
    }
}

static uint64_t size_of(const struct job *job) {
    return job->unit->end - job->unit->start;
}

static int compare_larger_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(size_of(b), size_of(a));
}

// Takes the addresses that their units have not answered yet. Returns how many bytes there are to
// read.
static uint64_t plan_jobs(struct batch *batch) {
    const struct debug_info *info = batch->info;
    SCOPED(id_map_free) struct id_map job_of_unit = {0}; // its index, plus 1
    const struct address_range *range = NULL;
    uint64_t bytes = 0;
    for (uint32_t place = 0; place < batch->lookup->addresses.len; place++) {
        uint64_t address = batch->lookup->addresses.items[place];
        if (!range || !range_holds(*range, address))
            range = ranges_find(&info->ranges, address);
        if (!range || batch->answered_by[place] == range->value + 1)
            continue;
        batch->answered_by[place] = (uint32_t)range->value + 1;
        uint32_t *known = id_map_at(&job_of_unit, range->value);
        if (!*known || *known > batch->jobs.len) {
            struct job job = {.unit = info->file.units.items[range->value]};
            VECTOR_PUSH(&batch->jobs, job);
            *known = (uint32_t)batch->jobs.len;
            bytes += job.unit->is_skeleton ? WORKER_BYTES_MIN : size_of(&job);
        }
        struct job *job = &batch->jobs.items[*known - 1];
        VECTOR_PUSH(&job->addresses, address);
        VECTOR_PUSH(&job->places, place);
    }
    VECTOR_SORT(&batch->jobs, compare_larger_first, NULL);
    return bytes;
}

// Answers from the units indexed so far. Returns the first problem, or NULL.
static const char *run_round(struct batch *batch, unsigned jobs) {
    uint64_t useful = plan_jobs(batch) / WORKER_BYTES_MIN;
    workers_run((unsigned)MIN(useful, MIN(jobs, LOOKUP_WORKERS_MAX)), batch->jobs.len, run_job,
                batch);
    const char *problem = NULL;
    VECTOR_EACH (job, &batch->jobs) {
        problem = problem ? problem : job->problem;
        vector_free(&job->addresses);
        vector_free(&job->places);
    }
    vector_free(&batch->jobs);
    return problem;
}

static struct batch batch_start(struct debug_info *info, struct code_lookup *lookup) {
    struct batch batch = {
        .info = info, .lookup = lookup, .answered_by = NEW_ZEROED(uint32_t, lookup->addresses.len)};
    for (size_t i = 0; i < LOOKUP_WORKERS_MAX; i++)
        batch.readers[i] =
            (struct dwarf_reader){.code = info->elf->code, .memory = &lookup->memory[i]};
    return batch;
}

static void batch_free(struct batch *batch) {
    for (size_t i = 0; i < LOOKUP_WORKERS_MAX; i++)
        dwarf_reader_free(&batch->readers[i]);
    memory_free(batch->answered_by);
}

// Reads units while later ones are being unpacked. Gives up, and leaves no answers, at anything
// that could make them depend on timing: damage, or a reference to a unit that is yet to come.
static bool answer_gradually(struct debug_info *info, struct code_lookup *lookup, unsigned jobs,
                             struct buffer *problem) {
    SCOPED(batch_free) struct batch batch = batch_start(info, lookup);
    uint64_t step = info->file.image.sections[DWARF_INFO].len / ROUNDS_MAX + 1;
    bool is_well = true;
    while (is_well && !info->is_listed) {
        index_units(info, info->arrived + step, problem);
        is_well = info->arrived && !run_round(&batch, info->is_listed ? jobs : jobs - 1);
        for (size_t i = 0; i < LOOKUP_WORKERS_MAX; i++)
            is_well = is_well && !batch.readers[i].missed_reference;
    }
    for (size_t i = 0; !is_well && i < lookup->answers.len; i++)
        lookup->answers.items[i] = (struct code_answer){0};
    return is_well;
}

bool debug_info_lookup(struct debug_info *info, struct code_lookup *lookup, unsigned jobs,
                       struct buffer *problem) {
    if (info->is_listed || !answer_gradually(info, lookup, jobs, problem)) {
        index_units(info, UINT64_MAX, problem);
        SCOPED(batch_free) struct batch batch = batch_start(info, lookup);
        const char *first = run_round(&batch, jobs);
        if (first && !problem->len)
            buffer_printf(problem, "%s: %s", info->elf->bytes.path, first);
    }
    return info->ranges.len;
}
