// profq diff: what changed beyond noise, and a gate on it.
#include "output/results/diff.h"
#include "cli/diff_options.h"
#include "cli/loading.h"

struct settings {
    string_vector files[SIDE_COUNT];
    struct span_question spans;
    struct diff_settings diff;
};

static bool choose_runs(const struct invocation *invocation, struct comparison_question *question) {
    const struct settings *settings = invocation->settings;
    const string_vector *operands = &invocation->operands;
    size_t before = settings->files[SIDE_BEFORE].len;
    size_t after = settings->files[SIDE_AFTER].len;
    question->spans = settings->spans;
    question->spans.one_file = operands->len == 1 && settings->spans.spelled[SIDE_BEFORE] &&
                               settings->spans.spelled[SIDE_AFTER];
    size_t wanted = question->spans.one_file ? 1 : SIDE_COUNT;
    if (operands->len ? operands->len != wanted || before || after : !before || !after)
        return error_set(invocation->err, STATUS_USAGE,
                         "usage: profq diff BEFORE AFTER, or profq diff --before PROFILE... "
                         "--after PROFILE..., or profq diff PROFILE --before-time FROM..TO "
                         "--after-time FROM..TO");
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        const string_vector *files = &settings->files[side];
        question->sides[side].paths =
            operands->len ? &operands->items[side % wanted] : files->items;
        question->sides[side].count = operands->len ? 1 : files->len;
    }
    return true;
}

static bool run(struct invocation *invocation) {
    struct diff_settings *settings = &((struct settings *)invocation->settings)->diff;
    SCOPED(rendering_free) struct rendering to = {0};
    if (!diff_settings_finish(settings, invocation, &to))
        return false;
    bool draws = diff_settings_draw(settings);
    struct comparison_question runs = {
        .options = settings->options, .keep_runs = draws, .store = invocation->store};
    SCOPED(comparison_free) struct comparison comparison = {0};
    if (!choose_runs(invocation, &runs) || !load_comparison(&comparison, invocation, runs))
        return false;
    struct diff_question question = diff_settings_question(settings, invocation);
    struct diff_result result;
    if (!diff_answer(&result, &comparison, question, invocation->err) ||
        (!draws && !delivery_open(&to, invocation)))
        return false;
    if (draws)
        picture_render_comparison(&comparison, &settings->picture, &to);
    else
        diff_render(&result, &to);
    return delivery_finish(&to, invocation) && diff_enforce(&result, invocation->err);
}

#define AT(member) offsetof(struct settings, member)

static const struct option options[] = {
    {"before", 0, OPTION_FILES, AT(files[SIDE_BEFORE]), "PROFILE", "runs of the old program"},
    {"after", 0, OPTION_FILES, AT(files[SIDE_AFTER]), "PROFILE", "runs of the new program"},
    {"before-time", 0, OPTION_TEXT, AT(spans.spelled[SIDE_BEFORE]), "FROM..TO",
     "this span of the runs before"},
    {"after-time", 0, OPTION_TEXT, AT(spans.spelled[SIDE_AFTER]), "FROM..TO",
     "this span of the runs after; with both, one profile will do"},
    {"spans", 0, OPTION_CHOICE, AT(spans.measure), "auto|rate|sum",
     "whether spans of different length are scaled to one"},
    {"paired", 0, OPTION_FLAG, AT(diff.options.paired), NULL,
     "the n-th run before goes with the n-th after"},
    DIFF_OPTIONS(AT(diff)),
    {0},
};

static const char *const examples[] = {
    "profq diff old.json.gz new.json.gz",
    "What changed by more than sampling error.",
    "profq diff --before old/*.pprof --after new/*.pprof --fail-above 2",
    "Fail a CI job if a function, or all together, add over 2% to the run.",
    "profq diff old.data new.data --symbol-path old/ --symbol-path new/",
    "Each side takes its symbols from its own build.",
    "profq diff perf.data --before-time 0..2s --after-time 8s..9s",
    "What differs between two spans of one run.",
    "profq diff old.json.gz new.json.gz -o diff.html",
    "A flame graph, coloured where the change is significant; also as .svg.",
    NULL,
};

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Show what changed between two profiles, beyond noise",
    .description = "Each file is one run, and functions are matched by name. A change is "
                   "significant if its interval leaves out zero. Intervals come from the sample "
                   "counts, and are widened by the spread between runs and for the number of rows.",
    .examples = examples,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.diff = DIFF_DEFAULTS},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 20,
    .run = run,
};
