#include "record/run_command.h"

#include "base/escape.h"

#include <stdlib.h>
#include <unistd.h>
#include <wordexp.h>

// Stands for the placeholder while the line is split, since braces are not allowed there.
static const char SPLIT_PLACEHOLDER[] = "\x01out\x01";

static const char *replace(struct arena *text, const char *string, const char *old,
                           const char *new) {
    LOCAL_BUFFER(out);
    for (const char *found; (found = strstr(string, old)); string = found + strlen(old)) {
        buffer_add(&out, text_between(string, found));
        buffer_add_string(&out, new);
    }
    return arena_printf(text, "%s%s", buffer_string(&out), string);
}

static bool is_assignment(const char *word) {
    size_t name = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
    return name && word[name] == '=';
}

bool run_command_parse(struct run_command *command, struct error *err) {
    if (command->in_shell)
        return true;
    const char *line =
        replace(&command->text, command->line, PROFILE_PLACEHOLDER, SPLIT_PLACEHOLDER);
    wordexp_t split;
    int code = wordexp(line, &split, WRDE_NOCMD);
    if (code)
        return error_set(err, STATUS_USAGE, "'%s' %s", command->line,
                         code == WRDE_BADCHAR || code == WRDE_CMDSUB
                             ? "needs a shell; add --shell, or quote its special characters"
                             : "cannot be split into words; check its quotes");
    for (size_t i = 0; i < split.we_wordc; i++) {
        const char *word = arena_copy(&command->text, text_of(split.we_wordv[i]));
        string_vector *list =
            !command->words.len && is_assignment(word) ? &command->variables : &command->words;
        VECTOR_PUSH(list, word);
    }
    wordfree(&split);
    return command->words.len ||
           error_set(err, STATUS_USAGE, "'%s' names no program", command->line);
}

void run_command_free(struct run_command *command) {
    vector_free(&command->variables);
    vector_free(&command->words);
    arena_free(&command->text);
}

// Node appends the name of its profile to the working folder, even an absolute one. A path that
// first climbs to the root means the same either way.
static void add_path(const struct run_command *command, const char *profile, struct buffer *out) {
    char *folder = strstr(command->line, "-prof-name") ? getcwd(NULL, 0) : NULL;
    for (const char *at = folder; at && *at; at++)
        buffer_add_string(out, *at == '/' ? "/.." : "");
    free(folder);
    buffer_add_string(out, profile);
}

// The size of the environment moves the stack, which can change a program's speed by percents.
static void add_padding(struct run_words *words, size_t padding) {
    LOCAL_BUFFER(variable);
    buffer_add_string(&variable, "PROFQ_PADDING=");
    buffer_repeat(&variable, "x", padding);
    VECTOR_PUSH(&words->environment, arena_copy(&words->text, buffer_text(&variable)));
}

void run_command_fill(const struct run_command *command, const char *profile, size_t padding,
                      struct run_words *words, struct record_options *options) {
    LOCAL_BUFFER(path);
    add_path(command, profile, &path);
    if (command->in_shell) {
        LOCAL_BUFFER(quoted);
        escape_shell_word(&quoted, buffer_text(&path));
        options->shell_line =
            replace(&words->text, command->line, PROFILE_PLACEHOLDER, quoted.data);
    }
    VECTOR_EACH (word, &command->words) {
        VECTOR_PUSH(&words->arguments, replace(&words->text, *word, SPLIT_PLACEHOLDER, path.data));
    }
    VECTOR_PUSH(&words->arguments, NULL);
    VECTOR_EACH (word, &command->variables) {
        VECTOR_PUSH(&words->environment,
                    replace(&words->text, *word, SPLIT_PLACEHOLDER, path.data));
    }
    add_padding(words, padding);
    options->command.arguments = words->arguments.items;
    options->command.environment = words->environment;
}

void run_words_free(struct run_words *words) {
    vector_free(&words->arguments);
    vector_free(&words->environment);
    arena_free(&words->text);
}
