// profq stacks: the hottest whole call paths.
#include "output/results/stacks.h"
#include "cli/delivery.h"
#include "cli/loading.h"

struct settings {
    size_t depth;
};

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    SCOPED(loaded_free) struct loaded loaded = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), (struct needs){0}))
        return false;
    SCOPED(stacks_result_free)
    struct stacks_result result = stacks_answer(&loaded.query, invocation->shared.top);
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    stacks_render(&result, settings->depth, &to);
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"depth", 0, OPTION_COUNT, offsetof(struct settings, depth), "N",
     "lines of text for each stack; 0 is all (default 8)"},
    {0},
};

static const char *const examples[] = {
    "profq stacks perf.data",
    "The ten hottest call paths.",
    "profq stacks perf.data --focus malloc --depth 0",
    "Whole paths that go through malloc.",
    NULL,
};

const struct command stacks_command = {
    .name = "stacks",
    .operands = "PROFILE...",
    .summary = "List the hottest call paths",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.depth = 8},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 10,
    .run = run,
};
