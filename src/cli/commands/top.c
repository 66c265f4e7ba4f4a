// profq top: a ranked table, and budgets on it.
#include "output/results/top.h"
#include "cli/delivery.h"
#include "cli/loading.h"
#include "output/results/ranking.h"

static bool run(struct invocation *invocation) {
    struct top_question *question = invocation->settings;
    question->ranking.limit = invocation->shared.top;
    question->ranking.counts = format_shows_counts(invocation->shared.format);
    SCOPED(loaded_free) struct loaded loaded = {0};
    SCOPED(top_result_free) struct top_result result = {0};
    SCOPED(rendering_free) struct rendering to = {0};
    if (!top_check(question, invocation->err) ||
        !load_query(&loaded, invocation, invocation_files(invocation, 0), top_needs(question)) ||
        !top_answer(&result, &loaded.query, question, invocation->err) ||
        !delivery_open(&to, invocation))
        return false;
    top_render(&result, &to);
    return delivery_finish(&to, invocation) && top_enforce(&result, invocation->err);
}

static const struct option options[] = {
    {"by", 0, OPTION_GROUPING, offsetof(struct top_question, ranking.key), GROUPING_WORDS,
     "what a row is"},
    {"sort", 0, OPTION_CHOICE, offsetof(struct top_question, ranking.sort), "self|total|count|name",
     "count is the samples that hold a row, or its calls"},
    {"budget", 0, OPTION_LIST, offsetof(struct top_question, budgets), "RE=PCT",
     "exit 1 if matching functions have a larger total share"},
    {0},
};

static const char *const examples[] = {
    "profq top profile.json.gz",
    "The functions with the most self weight.",
    "profq top profile.json.gz --by crate --sort total",
    "Crates, with everything that they call.",
    "profq top cpu.pprof --budget 'runtime\\.gc=10'",
    "Fail a CI job if collection takes over 10%.",
    NULL,
};

const struct command top_command = {
    .name = "top",
    .operands = "PROFILE...",
    .summary =
        "Rank functions, lines, files, libraries, crates, threads, processes, categories or tags",
    .description = "Self is the weight spent in a row's own code. Total adds what it calls, and "
                   "counts a sample once however deep the recursion.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .settings_size = sizeof(struct top_question),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 20,
    .run = run,
};
