// profq guide: how a coding agent should use profq.
#include "cli/guide.h"
#include "cli/command.h"

static bool run(struct invocation *invocation) {
    SCOPED(sink_drop) struct sink *out = sink_open(NULL, NULL, invocation->err);
    sink_write(out, guide_text);
    return sink_commit(out, invocation->err);
}

static const char *const examples[] = {
    "profq guide > .claude/skills/profq/SKILL.md",
    "Gives a project the guide as a skill.",
    NULL,
};

const struct command guide_command = {
    .name = "guide",
    .operands = "",
    .summary = "Print the guide for coding agents, which is also a skill file",
    .examples = examples,
    .run = run,
};
