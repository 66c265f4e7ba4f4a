// profq annotate: a function's weight by source line or by instruction.
#include "output/results/annotate.h"
#include "cli/delivery.h"
#include "cli/loading.h"

static bool run(struct invocation *invocation) {
    struct annotate_question *question = invocation->settings;
    question->function = invocation->operands.items[0];
    question->limit = invocation->shared.top;
    LOCAL_BUFFER(map_path);
    annotate_find_map(question, &invocation->request, &map_path);
    SCOPED(loaded_free) struct loaded loaded = {0};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 1), annotate_needs()))
        return false;
    SCOPED(annotate_result_free) struct annotate_result result = {0};
    if (!annotate_answer(&result, &loaded.query, question, invocation->err)) {
        if (!result.annotation.function)
            delivery_print_warnings(invocation, &loaded.query.warnings); // they may say why
        return false;
    }
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    annotate_render(&result, &to);
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"asm", 0, OPTION_FLAG, offsetof(struct annotate_question, wants_instructions), NULL,
     "show machine instructions under their source lines"},
    {"asm-dump", 0, OPTION_TEXT, offsetof(struct annotate_question, asm_dump), "FILE",
     "take the instructions from LLVMpipe's assembly dump"},
    {"context", 0, OPTION_COUNT, offsetof(struct annotate_question, context), "N",
     "lines or instructions to show around the hot ones; 3 by default"},
    {0},
};

static const char *const examples[] = {
    "profq annotate parse_file profile.json.gz",
    "The hot lines of parse_file.",
    "profq annotate parse_file perf.data --asm --top 5",
    "Its five hottest instructions, with those around them.",
    "profq annotate parse_file cpu.pprof --source-path /build=.",
    "With sources that were under /build when it was compiled.",
    NULL,
};

const struct command annotate_command = {
    .name = "annotate",
    .operands = "FUNCTION PROFILE...",
    .summary = "Show a function's weight by source line or instruction",
    .description =
        "FUNCTION is an exact name, a name as profq printed it, or a unique part of one. "
        "A line's total includes what it calls, inlined or not; its share is of the "
        "function's total, and " HOTTEST_MARK " marks the largest.",
    .examples = examples,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct annotate_question){.context = ANNOTATION_CONTEXT},
    .settings_size = sizeof(struct annotate_question),
    .shared_groups = OPTIONS_USUAL,
    .run = run,
};
