// profq tree: the call tree, top-down or inverted.
#include "output/results/tree.h"
#include "cli/delivery.h"
#include "cli/loading.h"

struct settings {
    bool invert, no_fold;
    size_t depth;
    double min_percent;
};

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    SCOPED(loaded_free) struct loaded loaded = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), (struct needs){0}))
        return false;
    // A program that reads JSON or CSV wants every frame, so it asks for a tree without folds.
    struct outline_options question = {.inverted = settings->invert,
                                       .max_depth = settings->depth,
                                       .max_children = invocation->shared.top,
                                       .min_percent = settings->min_percent,
                                       .fold = !settings->no_fold &&
                                               format_is_for_people(invocation->shared.format)};
    SCOPED(tree_result_free) struct tree_result result = tree_answer(&loaded.query, question);
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    tree_render(&result, &to);
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"invert", 0, OPTION_FLAG, offsetof(struct settings, invert), NULL,
     "start from where the weight is spent, and list callers"},
    {"depth", 0, OPTION_COUNT, offsetof(struct settings, depth), "N",
     "prune frames deeper than this"},
    {"min-pct", 0, OPTION_NUMBER, offsetof(struct settings, min_percent), "P",
     "prune branches with a smaller share (default 1)"},
    {"no-fold", 0, OPTION_FLAG, offsetof(struct settings, no_fold), NULL,
     "show every frame of a long chain"},
    {0},
};

static const char *const examples[] = {
    "profq tree profile.json.gz --mine",
    "How the weight divides, through your own code.",
    "profq tree profile.json.gz --root parse_file --depth 3",
    "What is under one function.",
    "profq tree profile.json.gz --invert --min-pct 5",
    "The hottest functions, and how they are reached.",
    NULL,
};

const struct command tree_command = {
    .name = "tree",
    .operands = "PROFILE...",
    .summary = "Show the call tree, top-down or inverted",
    .description = "A chain of only children stays on one level, marked with an arrow, and its "
                   "middle is folded. What is pruned is summed in one line. --top limits the "
                   "children of each function.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.min_percent = 1},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .run = run,
};
