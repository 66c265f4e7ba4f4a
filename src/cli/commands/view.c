// profq view: the terminal explorer, and what it needs of the command line.
#include "base/escape.h"
#include "cli/loading.h"
#include "engine/command_line.h"
#include "tui/explorer.h"

#include <stdio.h>

// The queries of the last two choices.
struct outcomes {
    struct query present, previous;
};

static void outcomes_free(struct outcomes *outcomes) {
    query_free(&outcomes->previous);
    query_free(&outcomes->present);
}

static struct shown shown_of(const struct query *outcome) {
    return (struct shown){outcome->subset, &outcome->warnings};
}

// A failure is the explorer's to show, and does not fail the command.
static bool choose(void *context, const struct choice *choice, struct shown *shown,
                   struct error *err) {
    struct outcomes *outcomes = context;
    struct request request = outcomes->present.request;
    request.selection = choice->selection;
    struct query next = {0};
    *err = (struct error){0};
    bool chosen = query_open(&next, outcomes->present.session, &request, (struct needs){0}, err);
    if (chosen) {
        query_free(&outcomes->previous);
        *outcomes = (struct outcomes){next, outcomes->present};
    }
    *shown = shown_of(&outcomes->present);
    return chosen;
}

static struct shown take_back(void *context) {
    struct outcomes *outcomes = context;
    *outcomes = (struct outcomes){outcomes->previous, outcomes->present};
    return shown_of(&outcomes->present);
}

static void spell(void *context, const struct choice *choice, const struct screen_command *command,
                  struct buffer *out) {
    const struct query *query = &((const struct outcomes *)context)->present;
    struct request request = query->request;
    request.selection = choice->selection;
    struct command_line line = {.command = command->name,
                                .function = command->function,
                                .options = command->options.data,
                                .reads_sources = command->reads_sources};
    command_line_spell(&line, &request, query->session->files, out);
}

static bool explore(const struct invocation *invocation, struct outcomes *outcomes,
                    struct terminal *terminal) {
    const struct explorer_host host = {.context = outcomes,
                                       .choose = choose,
                                       .take_back = take_back,
                                       .spell = spell,
                                       .limits = &invocation->request.read.input.limits,
                                       .source_paths = &invocation->request.source_paths,
                                       .full_names = invocation->request.full_names,
                                       .may_use_threads = invocation->request.read.input.jobs > 1};
    const struct choice first = {invocation->request.selection};
    LOCAL_BUFFER(command);
    bool quit = explorer_run(terminal, &host, &first, shown_of(&outcomes->present), &command);
    terminal_leave(terminal);
    if (!quit)
        return error_set(invocation->err, STATUS_NO_RESOURCE, "the terminal went away");
    LOCAL_BUFFER(escaped);
    escape_controls(&escaped, buffer_text(&command));
    puts(buffer_string(&escaped));
    return true;
}

static bool run(struct invocation *invocation) {
    const char *lack;
    SCOPED(terminal_drop) struct terminal *terminal = terminal_find(&lack);
    if (!terminal)
        return error_set(invocation->err, STATUS_USAGE,
                         "view needs a terminal, and %s; use 'profq summary', 'profq top' or "
                         "'profq tree' for text, or 'profq flame -o FILE.html' for a page",
                         lack);
    SCOPED(session_drop)
    struct session *session = load_session(invocation, invocation_files(invocation, 0),
                                           KEEP_ALL_WEIGHTS | KEEP_THREAD_IDS | KEEP_LINES);
    SCOPED(outcomes_free) struct outcomes outcomes = {0};
    return session &&
           query_open(&outcomes.present, session, &invocation->request, (struct needs){0},
                      invocation->err) &&
           terminal_enter(terminal, invocation->err) && explore(invocation, &outcomes, terminal);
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
        "Top, call trees, callers and callees, a flame graph and annotated source, with "
        "search and filters that can be undone. Each screen shows the command that gives "
        "its figures, and the last one is printed on leaving.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .shared_groups = OPTIONS_PROFILE | OPTIONS_SOURCES | OPTIONS_NAMES | OPTIONS_RESOURCES,
    .run = run,
};
