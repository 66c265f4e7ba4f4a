#include "engine/dropin/jitmap.h"

#include "engine/query.h"
#include "read/reader.h"

#include <unistd.h>

struct job {
    struct jitmap_result *result;
    const struct request *request;
    const struct jitmap_question *question;
    struct error *err;
};

static struct input *open_input(const struct job *job, const char *path) {
    return input_open(path, &job->request->read.input, job->err);
}

static bool read_map(const struct job *job) {
    SCOPED(input_drop)
    struct input *in = open_input(job, job->question->map_path);
    job->result->map = in ? code_map_read(in) : NULL;
    if (job->result->map)
        code_map_warn(job->result->map, &job->result->warnings);
    return job->result->map != NULL;
}

// As in the script, a dump that was not named may be missing.
static bool read_dump(const struct job *job, const char *named) {
    if (!named)
        return true;
    if (*named)
        buffer_add_string(&job->result->dump_path, named);
    else
        buffer_printf(&job->result->dump_path, "%s.asm", job->question->map_path);
    const char *path = buffer_string(&job->result->dump_path);
    if (!*named && access(path, F_OK) != 0) {
        warnings_add(&job->result->warnings, "no-asm",
                     "%s does not exist, so there is no listing; name the dump after --asm", path);
        return true;
    }
    SCOPED(input_drop) struct input *in = open_input(job, path);
    if (!in || !asm_dump_read(in, &job->result->dump))
        return false;
    if (job->result->dump.skipped.count)
        warnings_add(&job->result->warnings, "skipped-lines",
                     "%s: " SKIPPED_LINES_FORMAT "; a line is 'name ADDRESS:' or 'OFFSET: text'",
                     path, SKIPPED_LINES_ARG(job->result->dump.skipped));
    return true;
}

static bool fold_profile(const struct job *job, struct input *in) {
    SCOPED(session_drop)
    struct session *session = session_new(job->request, 0, job->err);
    SCOPED(query_free) struct query query = {0};
    if (!session ||
        !session_load_input(
            session, (struct profile_files){.paths = &job->question->stacks_path, .count = 1},
            in) ||
        !query_open(&query, session, job->request, (struct needs){0}, job->err))
        return false;
    // The health checks would complain of the very addresses that are about to be named.
    query_add_input_warnings(&query, &job->result->warnings);
    mapped_stacks_fold_subset(&job->result->stacks, query.subset);
    return true;
}

// Folded text keeps its frames byte for byte, unless an option needs it read as a profile.
static bool read_stacks(const struct job *job) {
    SCOPED(input_drop)
    struct input *in = open_input(job, job->question->stacks_path);
    const struct reader *reader = in ? reader_choose(in, job->request->read.format) : NULL;
    if (!reader)
        return false;
    job->result->stacks =
        (struct mapped_stacks){.map = job->result->map, .dump = &job->result->dump};
    job->result->was_folded = strcmp(reader->name, "folded") == 0;
    LOCAL_BUFFER(filters);
    request_spell_filters(job->request, &filters);
    if (!job->result->was_folded || filters.len || job->request->selection.weight ||
        job->request->symbols.no_inline || job->request->symbols.jit_maps.len)
        return fold_profile(job, in);
    return mapped_stacks_read_folded(&job->result->stacks, in, &job->result->warnings);
}

bool jitmap_answer(struct jitmap_result *result, const struct request *request,
                   const struct jitmap_question *question, struct error *err) {
    const struct job job = {result, request, question, err};
    if (!read_map(&job) || !read_dump(&job, question->dump_path) || !read_stacks(&job))
        return false;
    if (result->stacks.reused_count)
        warnings_add(&result->warnings, "jit-address-reused",
                     "%s: several functions held %zu of the sampled addresses in turn; the last "
                     "one listed was taken",
                     result->map->path, result->stacks.reused_count);
    return true;
}

void jitmap_result_free(struct jitmap_result *result) {
    code_map_drop(&result->map);
    asm_dump_free(&result->dump);
    buffer_free(&result->dump_path);
    mapped_stacks_free(&result->stacks);
    warnings_free(&result->warnings);
}
