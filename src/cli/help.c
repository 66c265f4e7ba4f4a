#include "cli/help.h"

#include "read/reader.h"

enum { HELP_WIDTH = 100, OPTION_WIDTH = 28 };

// The first line is taken to be indented already.
static void write_paragraph(const char *text, size_t indent, struct sink *out) {
    for (struct text rest = text_of(text); rest.len;) {
        struct text line = text_head(rest, HELP_WIDTH - indent);
        const char *space = line.len < rest.len ? text_find_last(line, ' ') : NULL;
        line = space ? text_between(line.data, space) : line;
        sink_printf(out, "%.*s\n", TEXT_ARG(line));
        rest = text_trim(text_after(rest, line.len));
        sink_repeat(out, " ", rest.len ? indent : 0);
    }
}

static void write_commands(bool drop_ins, struct sink *out) {
    for (size_t i = 0; i < command_count; i++)
        if (commands[i]->drop_in == drop_ins)
            sink_printf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
}

static void write_examples(const char *const *examples, struct sink *out) {
    sink_string(out, "\nExamples:\n");
    for (; *examples; examples += 2)
        sink_printf(out, "  %s\n      %s\n", examples[0], examples[1]);
}

void help_write_overview(struct sink *out) {
    static const char *const examples[] = {
        "profq profile.json.gz",
        "One screen on where the time went.",
        "profq top perf.data --mine",
        "The hottest functions of your own code.",
        "profq diff before.pprof after.pprof",
        "What changed beyond noise.",
        NULL,
    };
    sink_string(out, "profq answers \"where did the time go?\" from any profiler's file.\n\n"
                     "Usage: profq [COMMAND] PROFILE... [OPTIONS]\n\nCommands:\n");
    write_commands(false, out);
    sink_string(out, "\nDrop-in replacements for scripts:\n");
    write_commands(true, out);
    sink_string(out, "\nFormats, found by content and also when packed with gzip or zstd:\n");
    for (size_t i = 0; i < reader_count; i++)
        sink_printf(out, "  %-17s%s\n", readers[i]->name, readers[i]->description);
    write_examples(examples, out);
    sink_string(out,
                "\n'profq COMMAND --help' lists a command's options, and 'profq --version' the "
                "version.\nExit codes: 0 done, 1 a gate failed, 2 wrong usage, 3 bad input, 4 "
                "no memory or no output.\n");
}

static void write_option(const struct option *option, struct sink *out) {
    LOCAL_BUFFER(spelled);
    if (option->letter)
        buffer_printf(&spelled, "-%c, ", option->letter);
    buffer_printf(&spelled, "--%s", option->name);
    if (option->kind == OPTION_FLAG_OR_LIST)
        buffer_printf(&spelled, "[=%s]", option->value);
    else if (option->value)
        buffer_printf(&spelled, option->kind == OPTION_OPTIONAL_TEXT ? " [%s]" : " %s",
                      option->value);
    if (option->kind == OPTION_FILES)
        buffer_add_string(&spelled, "...");
    if (spelled.len >= OPTION_WIDTH) {
        sink_printf(out, "  %s\n", spelled.data);
        buffer_truncate(&spelled, 0);
    }
    LOCAL_BUFFER(help);
    buffer_printf(&help, "%s%s", option->help, option->kind == OPTION_LIST ? " (repeats)" : "");
    sink_printf(out, "  %-*s", OPTION_WIDTH, spelled.data);
    write_paragraph(buffer_string(&help), OPTION_WIDTH + 2, out);
}

void help_write_command(const struct command *command, struct sink *out) {
    sink_printf(out, "Usage: profq %s %s%s[OPTIONS]\n\n%s.\n", command->name, command->operands,
                *command->operands ? " " : "", command->summary);
    if (command->description)
        write_paragraph(command->description, 0, out);
    write_examples(command->examples, out);
    if (command->options)
        sink_string(out, "\nOptions:\n");
    for (const struct option *own = command->options; own && own->name; own++)
        write_option(own, out);
    const char *title = "";
    for (const struct option_group *group = shared_option_groups; group->title; group++) {
        for (const struct option *option = group->options; option->name; option++) {
            if (!command_takes(command, group, option))
                continue;
            if (strcmp(title, group->title) != 0)
                sink_printf(out, "\n%s:\n", title = group->title);
            write_option(option, out);
        }
    }
}
