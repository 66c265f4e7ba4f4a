#include "base/escape.h"
#include "cli/command.h"

#include <stdio.h>

extern const struct command summary_command, info_command, top_command, tree_command, calls_command,
    stacks_command, timeline_command, annotate_command, diff_command, flame_command, view_command,
    convert_command, record_command, compare_command, mcp_command, guide_command, report_command,
    tables_command, analyze_command, match_command, jitmap_command;

const struct command *const commands[] = {
    &summary_command, &info_command,     &top_command,      &tree_command,    &calls_command,
    &stacks_command,  &timeline_command, &annotate_command, &diff_command,    &flame_command,
    &view_command,    &convert_command,  &record_command,   &compare_command, &mcp_command,
    &guide_command,   &report_command,   &tables_command,   &analyze_command, &match_command,
    &jitmap_command,
};
const size_t command_count = COUNT_OF(commands);

const struct command *command_find(const char *name) {
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

bool command_takes(const struct command *command, const struct option_group *group,
                   const struct option *option) {
    for (const struct option *own = command->options; own && own->name; own++)
        if (strcmp(own->name, option->name) == 0 || (own->letter && own->letter == option->letter))
            return false;
    return command->shared_groups & group->group;
}

int command_report(const struct error *err) {
    if (!error_is_set(err))
        return STATUS_OK;
    LOCAL_BUFFER(message);
    const char *rest = err->message;
    for (const char *next; (next = strstr(rest, ERROR_NEW_LINE));
         rest = next + strlen(ERROR_NEW_LINE)) {
        escape_controls(&message, text_between(rest, next));
        buffer_add_string(&message, "\n  ");
    }
    escape_controls(&message, text_of(rest));
    fprintf(stderr, "profq: %s\n", buffer_string(&message));
    return (int)err->status;
}
