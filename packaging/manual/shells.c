#include "manual.h"

// For use between single quotes. `special` characters get a backslash.
static void write_quoted(const char *text, const char *special, struct sink *out) {
    for (; *text; text++) {
        if (strchr(special, *text))
            sink_char(out, '\\');
        if (*text == '\'')
            sink_string(out, "'\\''");
        else
            sink_char(out, *text);
    }
}

// The body of a `case` on the command's name, in bash and zsh.
static void write_cases(void (*write_option)(const struct option *option, struct sink *out),
                        struct sink *out) {
    for (size_t i = 0; i < command_count; i++) {

        sink_printf(out, "    %s) known=(\n", commands[i]->name);
        option_list options = options_of(commands[i]);
        VECTOR_EACH (option, &options) {
            sink_string(out, "        ");
            write_option(*option, out);
            sink_char(out, '\n');
        }
        vector_free(&options);
        sink_string(out, "    ) ;;\n");
    }
}

static void write_bash_option(const struct option *option, struct sink *out) {
    static const char *const offers[] = {[OFFER_NO_VALUE] = "flag",
                                         [OFFER_NOTHING] = "text",
                                         [OFFER_WORDS] = "words ",
                                         [OFFER_FILES] = "files",
                                         [OFFER_FOLDERS] = "folders"};
    enum offer offer = option_offer(option);
    sink_printf(out, "'--%s -%c %s", option->name, option->letter ? option->letter : '-',
                offers[offer]);
    if (offer == OFFER_WORDS)
        option_write_words(option, ":", out);
    sink_char(out, '\'');
}

void bash_write(struct sink *out) {
    sink_string(out, "_profq_tables() {\n    commands='");
    for (size_t i = 0; i < command_count; i++)
        sink_printf(out, "%s%s", i ? " " : "", commands[i]->name);
    sink_string(out, "'\n    case $1 in\n");
    write_cases(write_bash_option, out);
    sink_string(out, "    esac\n}\n");
}

static void write_zsh_value(const struct option *option, struct sink *out) {
    enum offer offer = option_offer(option);
    sink_string(out, option->kind == OPTION_OPTIONAL_TEXT ? "::" : ":");
    write_quoted(offer == OFFER_WORDS ? option->name : option->value, ":\\", out);
    if (offer == OFFER_WORDS) {
        sink_string(out, ":(");
        option_write_words(option, "\\:", out);
        sink_char(out, ')');
    } else {
        sink_string(out, offer == OFFER_FILES     ? ":_files"
                         : offer == OFFER_FOLDERS ? ":_files -/"
                                                  : ": ");
    }
}

static void write_zsh_option(const struct option *option, struct sink *out) {
    bool has_value = !option_stands_alone(option);
    if (option->kind == OPTION_LIST || option->kind == OPTION_FILES)
        sink_string(out, "'*'");
    if (option->letter)
        sink_printf(out, "{-%c%s,", option->letter, has_value ? "+" : "");
    sink_printf(out, "--%s%s%s'[", option->name, has_value ? "=" : "", option->letter ? "}" : "");
    write_quoted(option->help, "[]:\\", out);
    sink_char(out, ']');
    if (has_value)
        write_zsh_value(option, out);
    sink_char(out, '\'');
}

void zsh_write(struct sink *out) {
    sink_string(out, "_profq_tables() {\n    subcommands=(\n");
    for (size_t i = 0; i < command_count; i++) {

        sink_printf(out, "        '%s:", commands[i]->name);
        write_quoted(commands[i]->summary, "\\", out);
        sink_string(out, "'\n");
    }
    sink_string(out, "    )\n    case $1 in\n");
    write_cases(write_zsh_option, out);
    sink_string(out, "    esac\n}\n");
}

static void write_fish_description(const char *text, struct sink *out) {
    sink_string(out, " -d '");
    write_quoted(text, "\\", out);
    sink_string(out, "'\n");
}

static void write_fish_option(const struct option *option, struct sink *out) {
    static const char *const offers[] = {[OFFER_NO_VALUE] = "",
                                         [OFFER_NOTHING] = " -x",
                                         [OFFER_WORDS] = " -x -a '",
                                         [OFFER_FILES] = " -r -F",
                                         [OFFER_FOLDERS] =
                                             " -x -a '(__fish_complete_directories)'"};
    enum offer offer = option_offer(option);
    if (option->letter)
        sink_printf(out, " -s %c", option->letter);
    sink_printf(out, " -l %s%s", option->name, offers[offer]);
    if (offer == OFFER_WORDS) {
        option_write_words(option, ":", out);
        sink_char(out, '\'');
    }
    write_fish_description(option->help, out);
}

void fish_write(struct sink *out) {
    sink_string(out, "set -g __profq_commands\n");
    for (size_t i = 0; i < command_count; i++) {

        const char *name = commands[i]->name;
        sink_printf(out, "\nset -a __profq_commands %s\n", name);
        sink_printf(out, "complete -c profq -n __profq_is_first -a %s", name);
        write_fish_description(commands[i]->summary, out);
        option_list options = options_of(commands[i]);
        VECTOR_EACH (option, &options) {
            sink_printf(out, "complete -c profq -n '__profq_runs %s'", name);
            write_fish_option(*option, out);
        }
        vector_free(&options);
    }
}
