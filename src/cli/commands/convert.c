// profq convert: a symbolized, filtered and merged copy in another tool's format.
#include "cli/bridge.h"
#include "output/convert/writers.h"

enum target { TARGET_UNKNOWN = -1, TARGET_FOLDED, TARGET_PPROF, TARGET_SPEEDSCOPE, TARGET_FIREFOX };

struct settings {
    enum target target;
    bool merge_lines;
};

static enum target target_of_name(struct text name) {
    static const struct {
        const char *ending;
        enum target target;
    } endings[] = {
        {".folded", TARGET_FOLDED},
        {".collapsed", TARGET_FOLDED},
        {".pprof", TARGET_PPROF},
        {".pb", TARGET_PPROF},
        {"speedscope.json", TARGET_SPEEDSCOPE},
        {".speedscope", TARGET_SPEEDSCOPE},
        {".json", TARGET_FIREFOX},
    };
    text_strip_suffix(&name, ".gz");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i].ending))
            return endings[i].target;
    return TARGET_UNKNOWN;
}

static bool run(struct invocation *invocation) {
    static void (*const writers[])(const struct conversion *) = {
        [TARGET_FOLDED] = write_folded,
        [TARGET_PPROF] = write_pprof,
        [TARGET_SPEEDSCOPE] = write_speedscope,
        [TARGET_FIREFOX] = write_firefox,
    };
    const struct settings *settings = invocation->settings;
    struct text name = text_of(invocation->shared.output ? invocation->shared.output : "");
    enum target target =
        settings->target == TARGET_UNKNOWN ? target_of_name(name) : settings->target;
    if (target == TARGET_UNKNOWN)
        return error_set(invocation->err, STATUS_USAGE,
                         "convert needs --to folded, pprof, speedscope or firefox");

    // Opened first, so that a bad destination does not cost a load.
    SCOPED(sink_drop) struct sink *out = result_open(invocation);
    if (!out)
        return false;
    bool packed = target == TARGET_PPROF || text_ends_with(name, ".gz");
    if (packed && sink_terminal(out) >= 0)
        return error_set(invocation->err, STATUS_USAGE,
                         "the output is binary, so it is not written to a terminal; add -o FILE");
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {.keep = target == TARGET_PPROF ? KEEP_CPU : 0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), needs))
        return false;
    if (packed)
        sink_compress(out);
    writers[target](&(struct conversion){loaded.query.subset, out, &loaded.query.warnings,
                                         settings->merge_lines});
    if (!sink_commit(out, invocation->err))
        return false;
    delivery_print_warnings(invocation, &loaded.query.warnings);
    return true;
}

static const struct option options[] = {
    {"to", 0, OPTION_CHOICE, offsetof(struct settings, target), "folded|pprof|speedscope|firefox",
     "the format to write; without it, the ending of -o tells"},
    {"merge-lines", 0, OPTION_FLAG, offsetof(struct settings, merge_lines), NULL,
     "one frame for each function, without lines or inline marks"},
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
    .description = "Samples with equal stacks are added up, so their order in time is not kept. "
                   "pprof is always gzipped, and the others are when -o ends in .gz.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.target = TARGET_UNKNOWN},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_PROFILE | OPTIONS_FILE | OPTIONS_RESOURCES,
    .run = run,
};
