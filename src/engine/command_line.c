#include "engine/command_line.h"

#include "base/escape.h"

static void add_word(struct buffer *out, const char *before, const char *word) {
    buffer_add_string(out, before);
    escape_shell_word(out, text_of(word));
}

static void add_options(const struct command_line *line, const struct request *request,
                        struct buffer *out) {
    buffer_add_string(out, line->options ? line->options : "");
    if (!line->filters_last)
        request_spell_filters(request, out);
    options_spell(request_input_options, request, out);
    options_spell(request_symbol_options, request, out);
    if (line->reads_sources)
        options_spell(request_source_options, request, out);
    if (line->filters_last)
        request_spell_filters(request, out);
    options_spell(request_limit_options, request, out);
    options_spell(request_name_options, request, out);
    buffer_add_string(out, line->added_options ? line->added_options : "");
}

static bool looks_like_option(const char *word) {
    return word && word[0] == '-' && word[1];
}

void command_line_spell(const struct command_line *line, const struct request *request,
                        struct profile_files files, struct buffer *out) {
    bool options_first = looks_like_option(line->function);
    for (size_t i = 0; i < files.count; i++)
        options_first |= looks_like_option(files.paths[i]);
    buffer_printf(out, "profq %s", line->command);
    if (options_first) {
        add_options(line, request, out);
        buffer_add_string(out, " --");
    }
    if (line->function)
        add_word(out, " ", line->function);
    for (size_t i = 0; i < files.count; i++)
        add_word(out, " ", files.paths[i]);
    if (!options_first)
        add_options(line, request, out);
}
