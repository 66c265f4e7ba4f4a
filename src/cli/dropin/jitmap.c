// profq jitmap: Mesa's flamegraph_map_lp_jit.py.
#include "cli/bridge.h"
#include "cli/dropin/jitmap_stacks.h"
#include "io/files.h"
#include "read/reader.h"

#include <unistd.h>

enum { MAP_OPERAND, STACKS_OPERAND };

struct settings {
    const char *asm_path, *out;
};

struct job {
    struct invocation *invocation;
    struct code_map *map;
    struct asm_dump dump;
    struct buffer dump_path;
    struct mapped_stacks stacks;
    bool was_folded;
    struct warnings warnings;
};

static void job_free(struct job *job) {
    code_map_drop(&job->map);
    asm_dump_free(&job->dump);
    buffer_free(&job->dump_path);
    mapped_stacks_free(&job->stacks);
    warnings_free(&job->warnings);
}

static struct input *open_input(const struct job *job, const char *path) {
    return input_open(path, &job->invocation->request.read.input, job->invocation->err);
}

static bool read_map(struct job *job) {
    SCOPED(input_drop)
    struct input *in = open_input(job, job->invocation->operands.items[MAP_OPERAND]);
    job->map = in ? code_map_read(in) : NULL;
    if (job->map)
        code_map_warn(job->map, &job->warnings);
    return job->map != NULL;
}

// As in the script, a dump that was not named may be missing.
static bool read_dump(struct job *job, const char *named) {
    if (!named)
        return true;
    if (*named)
        buffer_add_string(&job->dump_path, named);
    else
        buffer_printf(&job->dump_path, "%s.asm", job->invocation->operands.items[MAP_OPERAND]);
    const char *path = buffer_string(&job->dump_path);
    if (!*named && access(path, F_OK) != 0) {
        warnings_add(&job->warnings, "no-asm",
                     "%s does not exist, so there is no listing; name the dump after --asm", path);
        return true;
    }
    SCOPED(input_drop) struct input *in = open_input(job, path);
    if (!in || !asm_dump_read(in, &job->dump))
        return false;
    if (job->dump.skipped.count)
        warnings_add(&job->warnings, "skipped-lines",
                     "%s: " SKIPPED_LINES_FORMAT "; a line is 'name ADDRESS:' or 'OFFSET: text'",
                     path, SKIPPED_LINES_ARG(job->dump.skipped));
    return true;
}

static bool fold_profile(struct job *job, struct input *in) {
    struct invocation *invocation = job->invocation;
    SCOPED(session_drop)
    struct session *session = session_new(&invocation->request, 0, invocation->err);
    SCOPED(query_free) struct query query = {0};
    if (!session ||
        !session_load_input(session, invocation_files(invocation, STACKS_OPERAND), in) ||
        !query_open(&query, session, &invocation->request, (struct needs){0}, invocation->err))
        return false;
    // The health checks would complain of the very addresses that are about to be named.
    warnings_merge(&job->warnings, &query.subset->warnings);
    warnings_merge(&job->warnings, &query.profile->warnings);
    mapped_stacks_fold_subset(&job->stacks, query.subset);
    return true;
}

// Folded text is passed through, unless an option needs its meaning.
static bool read_stacks(struct job *job) {
    const struct invocation *invocation = job->invocation;
    SCOPED(input_drop)
    struct input *in = open_input(job, job->invocation->operands.items[STACKS_OPERAND]);
    const struct reader *reader = in ? reader_choose(in, invocation->request.read.format) : NULL;
    if (!reader)
        return false;
    job->stacks = (struct mapped_stacks){.map = job->map, .dump = &job->dump};
    job->was_folded = strcmp(reader->name, "folded") == 0;
    LOCAL_BUFFER(filters);
    request_spell_filters(&invocation->request, &filters);
    if (!job->was_folded || filters.len || invocation->request.selection.weight ||
        invocation->request.symbols.no_inline || invocation->request.symbols.jit_maps.len)
        return fold_profile(job, in);
    return mapped_stacks_read_folded(&job->stacks, in, &job->warnings);
}

// Puts `mark` before the path's extension, which `extension` replaces unless it is NULL. Outputs
// are never packed, so their names do not say so.
static void derive_path(const char *source, const char *mark, const char *extension,
                        struct buffer *out) {
    struct text path = text_of(source);
    if (!text_strip_suffix(&path, ".gz"))
        text_strip_suffix(&path, ".zst");
    const char *slash = text_find_last(path, '/');
    struct text name = text_between(slash ? slash + 1 : path.data, text_end(path));
    const char *dot = text_find_last(name, '.');
    if (!dot || dot == name.data || dot + 1 == text_end(name))
        dot = text_end(name);
    buffer_add(out, text_between(path.data, dot));
    buffer_add_string(out, mark);
    buffer_add(out, extension ? text_of(extension) : text_between(dot, text_end(path)));
}

static bool write_outputs(struct job *job, const char *out_path) {
    const struct invocation *invocation = job->invocation;
    const char *source = invocation->operands.items[STACKS_OPERAND];
    const char *dump_path = buffer_string(&job->dump_path);
    LOCAL_BUFFER(stacks_path);
    if (out_path || strcmp(source, "-") == 0)
        buffer_add_string(&stacks_path, out_path ? out_path : "-");
    else
        derive_path(source, "_mapped", job->was_folded ? NULL : ".folded", &stacks_path);
    if (file_is_same(buffer_string(&stacks_path), dump_path))
        return error_set(invocation->err, STATUS_USAGE, "%s: is an input, so it is not overwritten",
                         dump_path);
    SCOPED(sink_drop)
    struct sink *stacks = delivery_open_path(invocation, buffer_string(&stacks_path));
    if (!stacks)
        return false;
    mapped_stacks_write(&job->stacks, stacks);
    if (!sink_commit(stacks, invocation->err) || !job->dump.functions.len)
        return !error_is_set(invocation->err);
    LOCAL_BUFFER(listing_path);
    derive_path(dump_path, "_annotated", NULL, &listing_path);
    SCOPED(sink_drop)
    struct sink *listing = delivery_open_path(invocation, buffer_string(&listing_path));
    if (listing)
        mapped_stacks_write_listing(&job->stacks, listing);
    return listing && sink_commit(listing, invocation->err);
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    SCOPED(job_free) struct job job = {.invocation = invocation};
    if (!read_map(&job) || !read_dump(&job, settings->asm_path) || !read_stacks(&job) ||
        !write_outputs(&job, settings->out))
        return false;
    if (job.stacks.reused_count)
        warnings_add(&job.warnings, "jit-address-reused",
                     "%s: several functions held %zu of the sampled addresses in turn; the last "
                     "one listed was taken",
                     job.map->path, job.stacks.reused_count);
    delivery_print_warnings(invocation, &job.warnings);
    return true;
}

static const struct option options[] = {
    {"asm", 'a', OPTION_OPTIONAL_TEXT, offsetof(struct settings, asm_path), "PATH",
     "also annotate this assembly dump; by default MAP.asm"},
    {"out", 'o', OPTION_TEXT, offsetof(struct settings, out), "FILE",
     "where the stacks go; by default COLLAPSED with _mapped before its extension"},
    {0},
};

static const char *const examples[] = {
    "profq jitmap jit-symbols.map traces.folded -a",
    "Write traces_mapped.folded and jit-symbols.map_annotated.asm.",
    "profq jitmap /tmp/perf-4312.map perf.data -o shaders.folded",
    "Fold a recording, and name its shaders.",
    NULL,
};

const struct command jitmap_command = {
    .name = "jitmap",
    .operands = "MAP COLLAPSED",
    .summary = "Name LLVMpipe's JIT addresses in folded stacks, as Mesa's script does",
    .description = "Each 0x... frame that MAP covers becomes lp`name@start, and equal stacks are "
                   "merged. The listing counts an instruction wherever its address is in a stack, "
                   "so return addresses count too.",
    .examples = examples,
    .drop_in = true,
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_PROFILE | OPTIONS_RESOURCES,
    .run = run,
};
