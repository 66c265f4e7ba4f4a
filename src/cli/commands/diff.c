// profq diff: what changed beyond noise, and a gate on it.
#include "cli/bridge.h"
#include "cli/diff_result.h"
#include "cli/picture.h"
#include "model/numbers.h"

#include <math.h>

struct settings {
    string_vector files[SIDE_COUNT];
    struct diff_options options;
    double fail_above;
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

static struct gate judge_gate(const struct diff *diff, double limit) {
    struct gate gate = {.limit = limit};
    VECTOR_EACH (change, &diff->changes) {
        if (diff_percent(diff, change->estimate.delta) > limit + 1e-9) {
            gate.failed += change->estimate.verdict == VERDICT_SLOWER;
            gate.undecided |= isnan(change->estimate.low) != 0;
        }
    }
    return gate;
}

static bool enforce(const struct gate *gate, const struct diff *diff, struct error *err) {
    struct number limit = number_exact(gate->limit);
    if (gate->undecided)
        return error_set(err, STATUS_BAD_INPUT,
                         "--fail-above cannot decide: a change is above %s%%, but without sample "
                         "counts it takes several runs to tell it from noise",
                         limit.text);
    if (!gate->failed)
        return true;
    const struct change *worst = &diff->changes.items[0];
    double percent = diff_percent(diff, worst->estimate.delta);
    error_set(err, STATUS_GATE_FAILED, "over --fail-above %s: '%.200s' is slower", limit.text,
              worst->name);
    if (isfinite(percent))
        error_append(err, " by %.2f%% of the total before", percent);
    return gate->failed > 1 && error_append(err, ", and %zu more are over", gate->failed - 1);
}

static struct sink *open_picture(const struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    if (settings->options.by == BY_FUNCTION && invocation->shared.format == FORMAT_TEXT)
        return picture_open(invocation, &settings->picture);
    error_set(invocation->err, STATUS_USAGE,
              "-o %s is a flame graph of functions, so it takes no --by or --format",
              invocation->shared.output);
    return NULL;
}

static bool run(struct invocation *invocation) {
    struct settings *settings = invocation->settings;
    settings->picture.kind = picture_kind_of(invocation->shared.output);
    bool draws = settings->picture.kind != PICTURE_NONE;
    SCOPED(sink_drop) struct sink *picture = draws ? open_picture(invocation) : NULL;
    if (draws && !picture)
        return false;
    SCOPED(comparison_free) struct comparison comparison = {0};
    struct comparison_question question = {.options = settings->options, .keep_runs = draws};
    if (!choose_runs(invocation, &question) || !load_comparison(&comparison, invocation, question))
        return false;
    // A recording that failed would pass for a great improvement.
    if (!isnan(settings->fail_above) && comparison.empty_run)
        return error_set(invocation->err, STATUS_BAD_INPUT,
                         "%s: has no samples, so --fail-above has nothing to judge",
                         comparison.empty_run);
    struct gate gate = judge_gate(&comparison.diff, settings->fail_above);
    bool written =
        draws ? picture_write_comparison(invocation, &comparison, &settings->picture, picture)
        : result_is_json(invocation) ? diff_write_json(invocation, &comparison, &gate)
                                     : diff_write_document(invocation, &comparison, &gate);
    return written && enforce(&gate, &comparison.diff, invocation->err);
}

#define AT(member) offsetof(struct settings, member)

static const struct option options[] = {
    {"before", 0, OPTION_FILES, AT(files[SIDE_BEFORE]), "PROFILE", "runs of the old program"},
    {"after", 0, OPTION_FILES, AT(files[SIDE_AFTER]), "PROFILE", "runs of the new program"},
    {"metric", 0, OPTION_CHOICE, AT(options.metric), "self|total", "total includes callees"},
    {"by", 0, OPTION_CHOICE, AT(options.by), GROUP_BY_CHOICES, "what a row is"},
    {"normalize", 0, OPTION_FLAG, AT(options.normalize), NULL,
     "compare shares, for runs of different length"},
    {"fail-above", 0, OPTION_NUMBER, AT(fail_above), "PCT",
     "exit 1 if a row is significantly slower by over PCT% of the total before"},
    PICTURE_OPTIONS(AT(picture)),
    {0},
};

static const char *const examples[] = {
    "profq diff old.json.gz new.json.gz",
    "What changed by more than sampling error.",
    "profq diff --before old/*.pprof --after new/*.pprof --fail-above 2",
    "Fail a CI job if a function adds over 2% to the run.",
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
