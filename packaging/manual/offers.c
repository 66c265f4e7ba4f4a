#include "manual.h"

#include "read/reader.h"

static bool takes_format_name(const struct option *option) {
    return strcmp(option->name, "input-format") == 0;
}

enum offer option_offer(const struct option *option) {
    if (option_stands_alone(option))
        return OFFER_NO_VALUE;
    if (option->kind == OPTION_CHOICE || option->kind == OPTION_GROUPING ||
        takes_format_name(option))
        return OFFER_WORDS;
    struct text value = text_of(option->value);
    if (text_is(value, "DIR"))
        return OFFER_FOLDERS;
    bool is_file = text_is(value, "FILE") || text_is(value, "PATH") || text_is(value, "PROFILE");
    return is_file || option->kind == OPTION_FILES ? OFFER_FILES : OFFER_NOTHING;
}

void option_write_words(const struct option *option, const char *colon, struct sink *out) {
    if (takes_format_name(option)) {
        for (size_t i = 0; i < reader_count; i++)
            sink_printf(out, "%s%s", i ? " " : "", readers[i]->name);
        return;
    }
    struct text words = text_of(option->value);
    for (struct text word; text_split(&words, '|', &word);) {
        bool takes_key = text_strip_suffix(&word, ":KEY"); // the key is the user's to type
        sink_printf(out, "%s%.*s%s", word.data == option->value ? "" : " ", TEXT_ARG(word),
                    takes_key ? colon : "");
    }
}

option_list options_of(const struct command *command) {
    static const struct option help = {"help", 'h', OPTION_FLAG, 0, NULL, "list the options"};
    option_list list = {0};
    for (const struct option *own = command->options; own && own->name; own++)
        VECTOR_PUSH(&list, own);
    for (const struct option_group *group = shared_option_groups; group->title; group++)
        for (const struct option *option = group->options; option->name; option++)
            if (command_takes(command, group, option))
                VECTOR_PUSH(&list, option);
    VECTOR_PUSH(&list, &help);
    return list;
}
