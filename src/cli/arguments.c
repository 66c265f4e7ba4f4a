// Parsing the command line against the option tables.
#include "base/arena.h"
#include "base/nearest.h"
#include "cli/command.h"

#include <unistd.h>

// An option, and the struct that its offset is into.
struct bound_option {
    const struct option *option;
    void *base;
};

struct parser {
    struct invocation *invocation;
    VECTOR(struct bound_option) known;
    char *const *words;
    size_t count, next;
};

static void parser_free(struct parser *parser) {
    vector_free(&parser->known);
}

static void bind_options(struct parser *parser, const struct command *command) {
    struct invocation *invocation = parser->invocation;
    for (const struct option *own = command->options; own && own->name; own++)
        VECTOR_PUSH(&parser->known, (struct bound_option){own, invocation->settings});
    for (const struct option_group *group = shared_option_groups; group->title; group++) {
        void *base = group->of_request ? (void *)&invocation->request : &invocation->shared;
        for (const struct option *option = group->options; option->name; option++)
            if (command_takes(command, group, option))
                VECTOR_PUSH(&parser->known, (struct bound_option){option, base});
    }
}

static bool is_option_word(const char *word) {
    return word[0] == '-' && word[1];
}

// `spelled` is "name=value" or "xvalue", without dashes. `*attached` is the value, or NULL.
static const struct bound_option *find_option(const struct parser *parser, const char *spelled,
                                              bool is_long, const char **attached) {
    struct text name = {spelled, is_long ? strcspn(spelled, "=") : 1};
    const char *rest = text_end(name);
    *attached = *rest ? rest + (*rest == '=') : NULL;
    VECTOR_EACH (bound, &parser->known) {
        if (is_long ? text_is(name, bound->option->name) : *spelled == bound->option->letter)
            return bound;
    }
    return NULL;
}

static const struct command *other_command_with(const char *word) {
    for (size_t i = 0; i < command_count; i++) {
        if (commands[i]->drop_in)
            continue;
        for (const struct option *own = commands[i]->options; own && own->name; own++)
            if (strcmp(own->name, word + 2) == 0)
                return commands[i];
    }
    return NULL;
}

static bool refuse_option(struct parser *parser, const char *word) {
    SCOPED(arena_free) struct arena spellings = {0};
    const char *name = word + strspn(word, "-");
    struct nearest nearest = {
        .wanted = arena_printf(&spellings, "--%.*s", (int)strcspn(name, "="), name)};
    VECTOR_EACH (bound, &parser->known) {
        nearest_offer(&nearest, arena_printf(&spellings, "--%s", bound->option->name));
    }
    LOCAL_BUFFER(advice);
    const char *command = parser->invocation->command->name;
    const struct command *other = other_command_with(nearest.wanted);
    if (other)
        buffer_printf(&advice, "; it belongs to 'profq %s'", other->name);
    else if (nearest.count && name[0] && name[1])
        nearest_describe(&nearest, &advice);
    else
        buffer_printf(&advice, "; see 'profq %s --help'", command);
    return error_set(parser->invocation->err, STATUS_USAGE, "%s: unknown option '%s'%s", command,
                     word, buffer_string(&advice));
}

static bool value_follows(const struct parser *parser) {
    return parser->next < parser->count && !is_option_word(parser->words[parser->next]);
}

static bool parse_option(struct parser *parser, const char *word) {
    struct error *err = parser->invocation->err;
    const char *value;
    bool is_long = word[1] == '-';
    const struct bound_option *bound = find_option(parser, word + 1 + is_long, is_long, &value);
    // Letters may be joined, as in -ij.
    while (!is_long && bound && bound->option->kind == OPTION_FLAG && value && *value) {
        *(bool *)((char *)bound->base + bound->option->offset) = true;
        bound = find_option(parser, value, false, &value);
    }
    if (!bound)
        return refuse_option(parser, word);
    const struct option *option = bound->option;
    if (option_stands_alone(option)) {
        *(bool *)((char *)bound->base + option->offset) = true;
        if (value && option->kind == OPTION_FLAG_OR_LIST)
            return option_set(option, value, bound->base, err);
        return !value || error_set(err, STATUS_USAGE, "--%s takes no value", option->name);
    }
    if (!value && option->kind == OPTION_OPTIONAL_TEXT && !value_follows(parser))
        value = "";
    if (!value &&
        (parser->next == parser->count || (option->kind == OPTION_FILES && !value_follows(parser))))
        return error_set(err, STATUS_USAGE, "--%s needs a value: %s", option->name, option->value);
    bool set = option_set(option, value ? value : parser->words[parser->next++], bound->base, err);
    while (option->kind == OPTION_FILES && value_follows(parser))
        option_set(option, parser->words[parser->next++], bound->base, err);
    return set;
}

static bool takes_separate_value(const char *word) {
    struct parser all = {.invocation = &(struct invocation){0}};
    for (size_t i = 0; i < command_count; i++)
        if (!commands[i]->drop_in)
            bind_options(&all, commands[i]);
    const char *attached;
    bool is_long = word[1] == '-';
    const struct bound_option *bound = find_option(&all, word + 1 + is_long, is_long, &attached);
    bool takes = bound && !option_stands_alone(bound->option) && !attached;
    parser_free(&all);
    return takes;
}

// The place of the first word that is neither an option nor its value; `count` if there is none.
static size_t first_operand(char *const *words, size_t count) {
    size_t at = 0;
    while (at < count && is_option_word(words[at]) && strcmp(words[at], "--") != 0)
        at += takes_separate_value(words[at]) ? 2 : 1;
    return MIN(at, count);
}

// A word that is no file, and nearly a command, is a slip rather than a missing profile.
static bool check_not_misspelled(const char *word, struct error *err) {
    struct nearest nearest = {.wanted = word};
    for (size_t i = 0; i < command_count && !strpbrk(word, "./") && access(word, F_OK) != 0; i++)
        nearest_offer(&nearest, commands[i]->name);
    LOCAL_BUFFER(advice);
    nearest_describe(&nearest, &advice);
    return !nearest.count ||
           error_set(err, STATUS_USAGE, "no command or file '%s'%s", word, buffer_string(&advice));
}

static bool check_operands(const struct invocation *invocation) {
    const struct command *command = invocation->command;
    size_t count = invocation->operands.len;
    if (count > command->max_operands)
        return error_set(invocation->err, STATUS_USAGE,
                         "%s: did not expect '%s'; usage: profq %s%s%s", command->name,
                         invocation->operands.items[command->max_operands], command->name,
                         *command->operands ? " " : "", command->operands);
    return count >= command->min_operands ||
           error_set(invocation->err, STATUS_USAGE, "usage: profq %s %s; see 'profq %s --help'",
                     command->name, command->operands, command->name);
}

static void start(struct invocation *invocation, const struct command *command) {
    invocation->command = command;
    invocation->settings = memory_zeroed(1, command->settings_size);
    if (command->default_settings)
        memcpy(invocation->settings, command->default_settings, command->settings_size);
    invocation->shared.top = command->default_top;
    invocation->request = request_default();
    // The scripts that these stand in for know only what is in the profile.
    invocation->request.symbols.only_given_source_maps = command->drop_in;
    invocation->request.read.ignores_file_names = command->drop_in;
}

bool invocation_parse(struct invocation *invocation, char *const *words, size_t count) {
    size_t command_at = first_operand(words, count);
    const struct command *named = command_at < count ? command_find(words[command_at]) : NULL;
    if (!named && command_at < count && !check_not_misspelled(words[command_at], invocation->err))
        return false;
    start(invocation, named ? named : commands[0]);
    SCOPED(parser_free)
    struct parser parser = {.invocation = invocation, .words = words, .count = count};
    bind_options(&parser, invocation->command);
    for (bool options_ended = false; parser.next < count;) {
        const char *word = words[parser.next++];
        if (named && parser.next - 1 == command_at)
            continue;
        options_ended |= invocation->command->operands_end_options && invocation->operands.len;
        if (options_ended || !is_option_word(word))
            VECTOR_PUSH(&invocation->operands, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            return invocation->wants_help = true;
        else if (!parse_option(&parser, word))
            return false;
    }
    if (invocation->shared.json)
        invocation->shared.format = FORMAT_JSON;
    return check_operands(invocation) && request_finish(&invocation->request, invocation->err);
}

void invocation_free(struct invocation *invocation) {
    if (invocation->command)
        options_free(invocation->command->options, invocation->settings);
    memory_free(invocation->settings);
    vector_free(&invocation->operands);
    request_free(&invocation->request);
}
