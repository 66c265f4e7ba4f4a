#include "manual.h"

#include "read/reader.h"

// Left alone, roff would turn these into typographic marks that a shell does not know.
static void write_escaped(const char *text, struct sink *out) {
    static const char plain[] = "\\-'\"`~^";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(dq",
                                          "\\(ga", "\\(ti", "\\(ha"};
    if (*text == '.')
        sink_string(out, "\\&");
    for (; *text; text++) {
        const char *found = strchr(plain, *text);
        if (found)
            sink_string(out, escapes[found - plain]);
        else
            sink_char(out, *text);
    }
}

static void write_between(const char *before, const char *text, const char *after,
                          struct sink *out) {
    sink_string(out, before);
    write_escaped(text, out);
    sink_string(out, after);
}

static void write_option(const struct option *option, struct sink *out) {
    sink_string(out, ".TP\n");
    if (option->letter)
        sink_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    write_between("\\fB\\-\\-", option->name, "\\fR", out);
    if (option->kind == OPTION_OPTIONAL_TEXT)
        write_between(" [\\fI", option->value, "\\fR]", out);
    else if (option->kind == OPTION_FLAG_OR_LIST)
        write_between("[=\\fI", option->value, "\\fR]", out);
    else if (option->value)
        write_between(" \\fI", option->value, option->kind == OPTION_FILES ? "\\fR..." : "\\fR",
                      out);
    write_between("\n", option->help, option->kind == OPTION_LIST ? " (repeats)\n" : "\n", out);
}

static void write_refused_options(const struct command *command, struct sink *out) {
    bool any = false;
    for (const struct option_group *group = shared_option_groups; group->title; group++) {
        for (const struct option *option = group->options; option->name; option++) {
            if (command_takes(command, group, option))
                continue;
            write_between(any ? ",\n\\fB\\-\\-"
                              : ".PP\nThese shared options do not apply:\n\\fB\\-\\-",
                          option->name, "\\fR", out);
            any = true;
        }
    }
    if (any)
        sink_string(out, ".\n");
}

static void write_command(const struct command *command, struct sink *out) {
    sink_printf(out, ".SS \"profq %s", command->name);
    write_between(" ", command->operands, "\"\n", out);
    write_between("", command->summary, ".\n", out);
    if (command->description)
        write_between("", command->description, "\n", out);
    for (const struct option *own = command->options; own && own->name; own++)
        write_option(own, out);
    write_refused_options(command, out);
    sink_string(out, ".PP\nExamples:\n");
    for (const char *const *example = command->examples; *example; example += 2) {
        write_between(".TP\n\\fB", example[0], "\\fR\n", out);
        write_between("", example[1], "\n", out);
    }
}

static void write_commands(bool drop_ins, struct sink *out) {
    for (size_t i = 0; i < command_count; i++)
        if (commands[i]->drop_in == drop_ins)
            write_command(commands[i], out);
}

static void write_shared_options(struct sink *out) {
    const char *title = "";
    for (const struct option_group *group = shared_option_groups; group->title; group++) {
        if (strcmp(title, group->title) != 0)
            write_between(".SS ", title = group->title, "\n", out);
        for (const struct option *option = group->options; option->name; option++)
            write_option(option, out);
    }
}

void man_write(struct sink *out) {
    sink_string(out, ".SH COMMANDS\n");
    write_commands(false, out);
    sink_string(out, ".SH DROP-IN REPLACEMENTS FOR SCRIPTS\n");
    write_commands(true, out);
    sink_string(out, ".SH SHARED OPTIONS\n");
    write_shared_options(out);
    sink_string(out, ".SH INPUT FORMATS\n");
    for (size_t i = 0; i < reader_count; i++) {
        write_between(".TP 15\n\\fB", readers[i]->name, "\\fR\n", out);
        write_between("", readers[i]->description, "\n", out);
    }
}
