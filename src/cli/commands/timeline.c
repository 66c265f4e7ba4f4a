// profq timeline: weight over time, with its phases and spikes.
#include "output/results/timeline.h"
#include "cli/delivery.h"
#include "cli/loading.h"

static bool run(struct invocation *invocation) {
    struct timeline_question *question = invocation->settings;
    question->ranking.limit = invocation->shared.top;
    SCOPED(loaded_free) struct loaded loaded = {0};
    SCOPED(timeline_result_free) struct timeline_result result = {0};
    SCOPED(rendering_free) struct rendering to = {0};
    if (!timeline_check(question, invocation->err) ||
        !load_query(&loaded, invocation, invocation_files(invocation, 0),
                    timeline_needs(question)) ||
        !timeline_answer(&result, &loaded.query, question, invocation->err) ||
        !delivery_open(&to, invocation))
        return false;
    timeline_render(&result, &to);
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"by", 0, OPTION_GROUPING, offsetof(struct timeline_question, ranking.key), GROUPING_WORDS,
     "what a line is"},
    {"sort", 0, OPTION_CHOICE, offsetof(struct timeline_question, ranking.sort), "self|total",
     "the weight that the lines show and are ranked by"},
    {"slices", 0, OPTION_COUNT, offsetof(struct timeline_question, slices), "N",
     "columns of time; the default is 48"},
    {0},
};

static const char *const examples[] = {
    "profq timeline perf.data",
    "The phases and spikes of a run, each with its --time range.",
    "profq timeline profile.json.gz --by thread --time 2s..3s",
    "Which threads ran in that second.",
    NULL,
};

const struct command timeline_command = {
    .name = "timeline",
    .operands = "PROFILE",
    .summary = "Show when what ran, and find phases, spikes and stretches on one core",
    .description = "Each phase and spike is named by the function of your own that most sets it "
                   "apart from the rest. A steady program has one phase and no spike.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .settings_size = sizeof(struct timeline_question),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 8,
    .run = run,
};
