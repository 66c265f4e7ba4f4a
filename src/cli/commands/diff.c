// profq diff: what changed beyond noise, and a gate on it.
#include "output/results/diff.h"
#include "cli/delivery.h"
#include "cli/loading.h"
#include "cli/picture_options.h"

#include <math.h>

struct settings {
    string_vector files[SIDE_COUNT];
    struct grouping_key key;
    struct diff_options options; // but for the key
    double fail_above;
    enum { UNDECIDED_PASS, UNDECIDED_FAIL } undecided;
    struct picture_settings picture;
};

static bool choose_runs(const struct invocation *invocation, struct comparison_question *question) {
    const struct settings *settings = invocation->settings;
    const string_vector *operands = &invocation->operands;
    size_t before = settings->files[SIDE_BEFORE].len;
    size_t after = settings->files[SIDE_AFTER].len;
    if (operands->len ? operands->len != SIDE_COUNT || before || after : !before || !after)
        return error_set(invocation->err, STATUS_USAGE,
                         "usage: profq diff BEFORE AFTER, or profq diff --before PROFILE... "
                         "--after PROFILE...");
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        const string_vector *files = &settings->files[side];
        question->sides[side].paths = operands->len ? &operands->items[side] : files->items;
        question->sides[side].count = operands->len ? 1 : files->len;
    }
    return true;
}

static bool open_picture(struct rendering *to, const struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    if (settings->key.by != BY_FUNCTION || invocation->shared.format != FORMAT_TEXT)
        return error_set(invocation->err, STATUS_USAGE,
                         "-o %s is a flame graph of functions, so it takes no --by or --format",
                         invocation->shared.output);
    return picture_open(to, invocation, &settings->picture);
}

static bool run(struct invocation *invocation) {
    struct settings *settings = invocation->settings;
    settings->options.by = settings->key.by;
    settings->options.tag = settings->key.tag;
    settings->picture.kind = picture_kind_of(invocation->shared.output);
    bool draws = settings->picture.kind != PICTURE_NONE;
    SCOPED(rendering_free) struct rendering to = {0};
    if (settings->undecided == UNDECIDED_FAIL && isnan(settings->fail_above))
        return error_set(invocation->err, STATUS_USAGE, "--undecided fail needs --fail-above");
    if (draws && !open_picture(&to, invocation))
        return false;
    struct comparison_question runs = {.options = settings->options, .keep_runs = draws};
    SCOPED(comparison_free) struct comparison comparison = {0};
    if (!choose_runs(invocation, &runs) || !load_comparison(&comparison, invocation, runs))
        return false;
    struct diff_question question = {settings->fail_above, invocation->shared.top,
                                     settings->undecided == UNDECIDED_FAIL};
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
    {"paired", 0, OPTION_FLAG, AT(options.paired), NULL,
     "the n-th run before goes with the n-th after"},
    {"metric", 0, OPTION_CHOICE, AT(options.metric), "self|total", "total includes callees"},
    {"by", 0, OPTION_GROUPING, AT(key), GROUPING_WORDS, "what a row is"},
    {"normalize", 0, OPTION_FLAG, AT(options.normalize), NULL,
     "compare shares, for runs of different length"},
    {"fail-above", 0, OPTION_NUMBER, AT(fail_above), "PCT",
     "exit 1 if anything is significantly slower by over PCT% of the total before"},
    {"undecided", 0, OPTION_CHOICE, AT(undecided), "pass|fail",
     "whether to exit 1 if a slowdown over PCT may be noise"},
    PICTURE_OPTIONS(AT(picture)),
    {0},
};

static const char *const examples[] = {
    "profq diff old.json.gz new.json.gz",
    "What changed by more than sampling error.",
    "profq diff --before old/*.pprof --after new/*.pprof --fail-above 2",
    "Fail a CI job if a function, or all together, add over 2% to the run.",
    "profq diff old.data new.data --symbol-path old/ --symbol-path new/",
    "Each side takes its symbols from its own build.",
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
    .default_settings =
        &(const struct settings){.fail_above = (double)NAN, .picture = PICTURE_DEFAULTS},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 20,
    .run = run,
};
