// profq convert: a symbolized, filtered and merged copy in another tool's format.
#include "output/results/convert.h"
#include "cli/delivery.h"
#include "cli/loading.h"
#include "cli/progress.h"

static bool convert_together(struct invocation *invocation, struct rendering *to) {
    const struct convert_settings *settings = invocation->settings;
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct profile_files files = invocation_files(invocation, 0);
    if (!load_query(&loaded, invocation, files, convert_needs(settings->target, files.count)))
        return false;
    convert_render(&loaded.query, *settings, to);
    return true;
}

// Only one file is in memory at a time, and each binary is still read once.
static bool convert_in_turn(struct invocation *invocation, struct rendering *to) {
    const struct convert_settings *settings = invocation->settings;
    struct profile_files files = invocation_files(invocation, 0);
    struct needs needs = convert_needs(settings->target, 1);
    struct error *err = invocation->err;
    SCOPED(session_drop) struct session *base = session_new(&invocation->request, needs.keep, err);
    SCOPED(convert_series_free) struct convert_series series = {.file_count = files.count};
    SCOPED(progress_stop) struct progress progress = {0};
    if (!invocation->shared.quiet && sink_terminal(to->out) < 0)
        progress_start(&progress, files.paths, files.count);
    bool written = base != NULL;
    for (size_t i = 0; written && i < files.count; i++) {
        struct profile_files file = {files.paths + i, 1, &progress.bytes_read};
        SCOPED(loaded_free)
        struct loaded loaded = {.session = session_open_beside(base, file, err)};
        written = loaded.session &&
                  query_open(&loaded.query, loaded.session, &invocation->request, needs, err) &&
                  convert_render_next(&series, &loaded.query, *settings, to, err);
    }
    return written;
}

static bool run(struct invocation *invocation) {
    struct convert_settings *settings = invocation->settings;
    struct text name = text_of(invocation->shared.output ? invocation->shared.output : "");
    if (settings->target == TARGET_UNKNOWN)
        settings->target = convert_target_of(name);
    if (settings->target == TARGET_UNKNOWN)
        return error_set(invocation->err, STATUS_USAGE,
                         "convert needs --to folded, pprof, speedscope, firefox or jsonl");

    // Opened first, so that a bad destination does not cost a load.
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    bool as_zstd = text_ends_with(name, ".zst");
    bool packed = settings->target == TARGET_PPROF || as_zstd || text_ends_with(name, ".gz");
    if (packed && sink_terminal(to.out) >= 0)
        return error_set(invocation->err, STATUS_USAGE,
                         "the output is binary, so it is not written to a terminal; add -o FILE");
    if (as_zstd)
        sink_compress_as_zstd(to.out);
    else if (packed)
        sink_compress(to.out);
    bool written = settings->target == TARGET_JSONL ? convert_in_turn(invocation, &to)
                                                    : convert_together(invocation, &to);
    return written && delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"to", 0, OPTION_CHOICE, offsetof(struct convert_settings, target),
     "folded|pprof|speedscope|firefox|jsonl",
     "the format to write; without it, the ending of -o tells"},
    {"merge-lines", 0, OPTION_FLAG, offsetof(struct convert_settings, merge_lines), NULL,
     "one frame for each function, without lines, addresses or inline marks"},
    {0},
};

static const char *const examples[] = {
    "profq convert perf.data -o shared.json.gz",
    "A copy for the Firefox Profiler that needs none of the binaries.",
    "profq convert runs/*.pprof -o all.pprof",
    "Many profiles merged into one.",
    "profq convert app.jfr --thread main --to folded --merge-lines",
    "One thread's stacks, for a flame graph script.",
    "profq convert runs/*.data -o samples.jsonl.zst",
    "A record for each sample, for DuckDB or Spark.",
    NULL,
};

const struct command convert_command = {
    .name = "convert",
    .operands = "PROFILE...",
    .summary = "Write a symbolized, filtered and merged copy for another tool",
    .description = "The firefox format keeps the times of a single file's samples, and jsonl those "
                   "of every file; otherwise samples with equal stacks are added up. "
                   "The output is packed when -o ends in .gz or .zst, and pprof always is.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct convert_settings){.target = TARGET_UNKNOWN},
    .settings_size = sizeof(struct convert_settings),
    .shared_groups = OPTIONS_PROFILE | OPTIONS_FILE | OPTIONS_RESOURCES,
    .run = run,
};
