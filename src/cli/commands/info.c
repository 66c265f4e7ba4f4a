// profq info: what a file holds.
#include "output/results/info.h"
#include "cli/delivery.h"
#include "cli/loading.h"

static bool run(struct invocation *invocation) {
    SCOPED(loaded_free) struct loaded loaded = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), info_needs()))
        return false;
    SCOPED(info_result_free)
    struct info_result result = info_answer(&loaded.query, invocation->shared.top);
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    info_render(&result, &to);
    return delivery_finish(&to, invocation);
}

static const char *const examples[] = {
    "profq info profile.json.gz",
    "Threads, weights, and where each library's symbols came from.",
    NULL,
};

const struct command info_command = {
    .name = "info",
    .operands = "PROFILE",
    .summary = "Describe a file: format, weights, threads over time, libraries and their symbols",
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .shared_groups = OPTIONS_USUAL,
    .default_top = 40,
    .run = run,
};
