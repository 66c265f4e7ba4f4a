// profq view: the terminal explorer, and what it needs of the command line.
#include "base/escape.h"
#include "cli/query.h"
#include "tui/explorer.h"

#include <stdio.h>

// What came of the last two choices. Both borrow the profile that was loaded.
struct outcomes {
    struct query present, previous;
};

static void outcome_free(struct query *outcome) {
    outcome->profile = NULL;
    query_free(outcome);
}

static void outcomes_free(struct outcomes *outcomes) {
    outcome_free(&outcomes->previous);
    query_free(&outcomes->present);
}

static struct shown shown_of(const struct query *outcome) {
    return (struct shown){outcome->subset, &outcome->warnings};
}

// A failure is the explorer's to show, and does not fail the command.
static bool choose(void *context, const struct choice *choice, struct shown *shown,
                   struct error *err) {
    struct outcomes *outcomes = context;
    const struct query *present = &outcomes->present;
    struct invocation *invocation = present->invocation;
    struct query next = {.invocation = invocation,
                         .paths = present->paths,
                         .path_count = present->path_count,
                         .naming = present->naming,
                         .profile = present->profile};
    bool chosen = query_select(&next, &choice->selection);
    outcome_free(chosen ? &outcomes->previous : &next);
    if (chosen)
        *outcomes = (struct outcomes){next, outcomes->present};
    *shown = shown_of(&outcomes->present);
    *err = *invocation->err;
    *invocation->err = (struct error){0};
    return chosen;
}

static struct shown take_back(void *context) {
    struct outcomes *outcomes = context;
    *outcomes = (struct outcomes){outcomes->previous, outcomes->present};
    return shown_of(&outcomes->present);
}

static void add_word(struct buffer *out, const char *before, const char *word) {
    buffer_add_string(out, before);
    escape_shell_word(out, text_of(word));
}

static void spell_options(const struct query *query, const struct choice *choice,
                          const struct screen_command *command, struct buffer *out) {
    struct shared_options shared = query->invocation->shared;
    shared.selection = choice->selection;
    buffer_add(out, buffer_text(&command->options));
    shared_options_spell_filters(&shared, out);
    shared_options_spell_reading(&shared, out);
    for (size_t i = 0; command->reads_sources && i < shared.source_paths.len; i++)
        add_word(out, " --source-path ", shared.source_paths.items[i]);
    VECTOR_EACH (limit, &shared.limits) {
        add_word(out, " --limit ", *limit);
    }
    buffer_add_string(out, shared.full_names ? " --full-names" : "");
}

static bool looks_like_option(const char *word) {
    return word && word[0] == '-' && word[1];
}

static void spell(void *context, const struct choice *choice, const struct screen_command *command,
                  struct buffer *out) {
    const struct query *query = &((const struct outcomes *)context)->present;
    bool options_first = looks_like_option(command->function);
    for (size_t i = 0; i < query->path_count; i++)
        options_first |= looks_like_option(query->paths[i]);
    buffer_printf(out, "profq %s", command->name);
    if (options_first) {
        spell_options(query, choice, command, out);
        buffer_add_string(out, " --");
    }
    if (command->function)
        add_word(out, " ", command->function);
    for (size_t i = 0; i < query->path_count; i++)
        add_word(out, " ", query->paths[i]);
    if (!options_first)
        spell_options(query, choice, command, out);
}

static bool explore(struct outcomes *outcomes, struct terminal *terminal) {
    struct invocation *invocation = outcomes->present.invocation;
    struct shared_options *shared = &invocation->shared;
    shared->quiet = true; // a progress line would spoil the screen
    const struct explorer_host host = {.context = outcomes,
                                       .choose = choose,
                                       .take_back = take_back,
                                       .spell = spell,
                                       .limits = &shared->read.input.limits,
                                       .source_paths = &shared->source_paths,
                                       .full_names = shared->full_names,
                                       .may_use_threads = shared->read.input.jobs > 1};
    const struct choice first = {shared->selection};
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
    struct shared_options *shared = &invocation->shared;
    const char *lack;
    SCOPED(terminal_drop) struct terminal *terminal = terminal_find(&lack);
    if (!terminal)
        return error_set(invocation->err, STATUS_USAGE,
                         "view needs a terminal, and %s; use 'profq summary', 'profq top' or "
                         "'profq tree' for text, or 'profq flame -o FILE.html' for a page",
                         lack);
    shared_options_keep(shared, KEEP_ALL_WEIGHTS | KEEP_THREAD_IDS | KEEP_LINES);
    SCOPED(naming_drop)
    struct naming *naming = naming_new(&shared->symbols, &shared->read.input, invocation->err);
    SCOPED(outcomes_free)
    struct outcomes outcomes = {.present = {.naming = naming}};
    return naming && query_open_operands(&outcomes.present, invocation, 0) &&
           terminal_enter(terminal, invocation->err) && explore(&outcomes, terminal);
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
