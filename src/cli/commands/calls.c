// profq calls: a function's callers and callees.
#include "output/results/calls.h"
#include "cli/delivery.h"
#include "cli/loading.h"

static bool run(struct invocation *invocation) {
    SCOPED(loaded_free) struct loaded loaded = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 1), calls_needs()))
        return false;
    struct calls_question question = {invocation->operands.items[0], invocation->shared.top};
    SCOPED(calls_result_free) struct calls_result result = {0};
    if (!calls_answer(&result, &loaded.query, question, invocation->err)) {
        delivery_print_warnings(invocation, &loaded.query.warnings); // they may say why
        return false;
    }
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    calls_render(&result, &to);
    return delivery_finish(&to, invocation);
}

static const char *const examples[] = {
    "profq calls parse_file profile.json.gz",
    "Who calls parse_file, and what it calls.",
    "profq calls malloc perf.data --hide 'operator new'",
    "Who allocates, past a wrapper.",
    "profq calls malloc perf.data --mine",
    "Which of your own functions allocate, through any library code.",
    NULL,
};

const struct command calls_command = {
    .name = "calls",
    .operands = "FUNCTION PROFILE...",
    .summary = "Show a function's callers and callees",
    .description =
        "FUNCTION is an exact name, a name as profq printed it, or a unique part of one. "
        "A sample counts once for each caller and callee, so under recursion they can "
        "add up to more than the total.",
    .examples = examples,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .shared_groups = OPTIONS_USUAL,
    .default_top = 15,
    .run = run,
};
