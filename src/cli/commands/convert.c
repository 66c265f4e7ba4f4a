// profq convert: a symbolized, filtered and merged copy in another tool's format.
#include "output/results/convert.h"
#include "cli/delivery.h"
#include "cli/loading.h"

static bool run(struct invocation *invocation) {
    struct convert_settings *settings = invocation->settings;
    struct text name = text_of(invocation->shared.output ? invocation->shared.output : "");
    if (settings->target == TARGET_UNKNOWN)
        settings->target = convert_target_of(name);
    if (settings->target == TARGET_UNKNOWN)
        return error_set(invocation->err, STATUS_USAGE,
                         "convert needs --to folded, pprof, speedscope or firefox");

    // Opened first, so that a bad destination does not cost a load.
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    bool packed = settings->target == TARGET_PPROF || text_ends_with(name, ".gz");
    if (packed && sink_terminal(to.out) >= 0)
        return error_set(invocation->err, STATUS_USAGE,
                         "the output is binary, so it is not written to a terminal; add -o FILE");
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct profile_files files = invocation_files(invocation, 0);
    if (!load_query(&loaded, invocation, files, convert_needs(settings->target, files.count)))
        return false;
    if (packed)
        sink_compress(to.out);
    convert_render(&loaded.query, *settings, &to);
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"to", 0, OPTION_CHOICE, offsetof(struct convert_settings, target),
     "folded|pprof|speedscope|firefox", "the format to write; without it, the ending of -o tells"},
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
    NULL,
};

const struct command convert_command = {
    .name = "convert",
    .operands = "PROFILE...",
    .summary = "Write a symbolized, filtered and merged copy for another tool",
    .description = "The firefox format keeps the times of a single file's samples; otherwise those "
                   "with equal stacks are added up. "
                   "pprof is always gzipped, and the others are when -o ends in .gz.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct convert_settings){.target = TARGET_UNKNOWN},
    .settings_size = sizeof(struct convert_settings),
    .shared_groups = OPTIONS_PROFILE | OPTIONS_FILE | OPTIONS_RESOURCES,
    .run = run,
};
