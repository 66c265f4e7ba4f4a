// profq summary: one screen on where the time went.
#include "output/results/summary.h"
#include "cli/delivery.h"
#include "cli/loading.h"
#include "output/results/ranking.h"

static bool run(struct invocation *invocation) {
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct profile_files files = invocation_files(invocation, 0);
    if (!load_query(&loaded, invocation, files, summary_needs(files.count)))
        return false;
    struct summary_question question = {.limit = invocation->shared.top,
                                        .counts = format_shows_counts(invocation->shared.format)};
    SCOPED(summary_result_free) struct summary_result fresh = {0};
    const struct summary_result *result = summary_recall(&loaded.query, question, &fresh);
    SCOPED(sink_drop) struct sink *terminal = sink_open(NULL, NULL, invocation->err);
    struct text_style screen = delivery_text_style(invocation, terminal);
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    summary_render(result, question.limit == SUMMARY_FUNCTION_ROWS ? &screen : NULL, &to);
    return delivery_finish(&to, invocation);
}

static const char *const examples[] = {
    "profq profile.json.gz",
    "The word 'summary' can be left out.",
    "profq summary perf.data --thread worker --time 2s..5s",
    "Part of a recording.",
    NULL,
};

const struct command summary_command = {
    .name = "summary",
    .operands = "PROFILE...",
    .summary = "Say on one screen where the time went (the default)",
    .description = "Shows what was recorded, warnings, the causes that profq finds, your own code, "
                   "the top functions, the hot path, "
                   "and what to run next, in at most 50 lines unless --top asks for more.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .shared_groups = OPTIONS_USUAL,
    .default_top = SUMMARY_FUNCTION_ROWS,
    .run = run,
};
