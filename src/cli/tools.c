#include "cli/tools.h"

#include "cli/picture_options.h"

static const struct option function_operand = {
    "function", 0, OPTION_TEXT, 0, NULL, "a name as profq printed it, or a unique part of one"};
static const struct option profiles_operand = {"profiles", 0,         OPTION_LIST,
                                               0,          "PROFILE", "paths; several add up"};
static const struct option sides_operand = {"profiles", 0,         OPTION_LIST,
                                            0,          "PROFILE", "the paths before and after"};
static const struct option command_operand = {"command", 0,    OPTION_LIST,
                                              0,         NULL, "the program and its arguments"};
static const struct option commands_operand = {
    "commands", 0, OPTION_LIST, 0, NULL, "the old command line and the new one"};

enum offer { ALWAYS, IF_MAY_RUN, UNLESS_MAY_RUN };

// An agent chooses worse among many tools, so there are ten at most.
static const struct offered {
    const char *name;
    enum offer offer;
    const struct option *operands[2];
    const char *description; // NULL is the command's summary
} offered[] = {
    {"summary",
     ALWAYS,
     {&profiles_operand},
     "Say on one screen where the time went, why, and what to ask next. Start here. Every tool "
     "takes all the arguments of this one, listed there or not"},
    {"info", UNLESS_MAY_RUN, {&profiles_operand}, NULL},
    {"top", ALWAYS, {&profiles_operand}, NULL},
    {"tree", ALWAYS, {&profiles_operand}, NULL},
    {"calls", ALWAYS, {&function_operand, &profiles_operand}, NULL},
    {"stacks", ALWAYS, {&profiles_operand}, NULL},
    {"timeline", ALWAYS, {&profiles_operand}, NULL},
    {"annotate", ALWAYS, {&function_operand, &profiles_operand}, NULL},
    {"diff", ALWAYS, {&sides_operand}, NULL},
    {"record", IF_MAY_RUN, {&command_operand}, NULL},
    {"compare", IF_MAY_RUN, {&commands_operand}, NULL},
};

static bool is_among(const struct option *option, const char *names) {
    for (struct text rest = text_of(names), name; text_split(&rest, ' ', &name);)
        if (text_is(name, option->name))
            return true;
    return false;
}

static bool is_of_picture(const struct option *option) {
    static const struct option picture[] = {PICTURE_OPTIONS(0)};
    for (size_t i = 0; i < COUNT_OF(picture); i++)
        if (strcmp(picture[i].help, option->help) == 0)
            return true;
    return false;
}

// The first tool explains the shared options, and the others name those that are often of use.
static enum listing shared_listing(const struct option_group *group, const struct option *option,
                                   bool is_first) {
    if (is_among(option, "json"))
        return LISTED_NOT;
    if (is_first)
        return LISTED_WITH_HELP;
    bool is_rare = group->options == request_symbol_options || group->group == OPTIONS_RESOURCES ||
                   is_among(option, "input-format binary only-lib only-file");
    return is_rare && !is_among(option, "symbol-path source-path no-inline") ? LISTED_NOT
                                                                             : LISTED_BY_TYPE;
}

static void add_option(struct tool *tool, const struct option *option, enum listing listing) {
    // These are about the terminal or the process, which are the server's.
    if (is_among(option, "color quiet jobs max-memory"))
        return;
    bool is_forbidden = !tool->may_write && is_among(option, "output debuginfod");
    VECTOR_PUSH(
        &tool->parameters,
        (struct parameter){.option = option, .is_forbidden = is_forbidden, .listing = listing});
}

static struct tool make_tool(const struct offered *row, bool may_run) {
    const struct command *command = command_find(row->name);
    struct tool tool = {.name = row->name,
                        .description = row->description ? row->description : command->summary,
                        .runs_programs = row->offer == IF_MAY_RUN,
                        .may_write = may_run};
    for (size_t i = 0; i < COUNT_OF(row->operands) && row->operands[i]; i++) {
        bool is_explained = row->operands[i] == &profiles_operand && row != offered;
        VECTOR_PUSH(
            &tool.parameters,
            (struct parameter){.option = row->operands[i],
                               .is_operand = true,
                               .is_required = command->min_operands > 0,
                               .listing = is_explained ? LISTED_BY_TYPE : LISTED_WITH_HELP});
    }
    for (const struct option *own = command->options; own && own->name; own++)
        add_option(&tool, own, is_of_picture(own) ? LISTED_NOT : LISTED_WITH_HELP);
    for (const struct option_group *group = shared_option_groups; group->title; group++)
        for (const struct option *option = group->options; option->name; option++)
            if (command_takes(command, group, option))
                add_option(&tool, option, shared_listing(group, option, row == offered));
    return tool;
}

tool_vector tools_make(bool may_run) {
    tool_vector tools = {0};
    for (const struct offered *row = offered; row < offered + COUNT_OF(offered); row++)
        if (row->offer != (may_run ? UNLESS_MAY_RUN : IF_MAY_RUN))
            VECTOR_PUSH(&tools, make_tool(row, may_run));
    return tools;
}

void tools_free(tool_vector *tools) {
    VECTOR_EACH (tool, tools) {
        vector_free(&tool->parameters);
    }
    vector_free(tools);
}
