// profq view: the terminal explorer.
#include "base/escape.h"
#include "cli/loading.h"
#include "tui/explorer.h"

#include <stdio.h>

static bool run(struct invocation *invocation) {
    const char *lack;
    SCOPED(terminal_drop) struct terminal *terminal = terminal_find(&lack);
    if (!terminal)
        return error_set(invocation->err, STATUS_USAGE,
                         "view needs a terminal, and %s; use 'profq summary', 'profq top' or "
                         "'profq tree' for text, or 'profq flame -o FILE.html' for a page",
                         lack);
    SCOPED(session_drop)
    struct session *session =
        load_session(invocation, invocation_files(invocation, 0), EXPLORER_KEEP);
    LOCAL_BUFFER(command);
    if (!session || !explorer_run(terminal, session, &command, invocation->err))
        return false;
    LOCAL_BUFFER(escaped);
    escape_controls(&escaped, buffer_text(&command));
    puts(buffer_string(&escaped));
    return true;
}

static const char *const examples[] = {
    "profq view profile.json.gz",
    "Explore a profile; ? lists the keys.",
    "profq view perf.data --mine --source-path ~/src/app",
    "Start with your own code, and find its source.",
    NULL,
};

const struct command view_command = {
    .name = "view",
    .operands = "PROFILE...",
    .summary = "Explore a profile in the terminal",
    .description =
        "Top, call trees, callers and callees, a flame graph, annotated source and a timeline, "
        "with "
        "search and filters that can be undone. Each screen shows the command that gives "
        "its figures, and the last one is printed on leaving.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .shared_groups = OPTIONS_PROFILE | OPTIONS_NAMES | OPTIONS_RESOURCES,
    .run = run,
};
