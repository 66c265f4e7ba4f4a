#include "engine/command_line.h"

#include "base/escape.h"
#include "base/words.h"
#include "io/files.h"

#include <glob.h>
#include <unistd.h>

// Beyond either, a list of files is no longer something to read or to copy.
enum { LISTED_FILES_MAX = 12, LISTED_BYTES_MAX = 300 };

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
    if (line->filters_last)
        request_spell_filters(request, out);
    options_spell(request_limit_options, request, out);
    options_spell(request_name_options, request, out);
}

static bool looks_like_option(const char *word) {
    return word && word[0] == '-' && word[1];
}

// A path that does not exist yet is of a recording that is still being saved.
static bool is_pipe(const char *path) {
    return strcmp(path, "-") == 0 || text_starts_with(text_of(path), "/dev/") ||
           (!file_is_regular(path) && access(path, F_OK) == 0);
}

static size_t common_ending(struct text a, struct text b) {
    size_t len = 0;
    while (len < MIN(a.len, b.len) && a.data[a.len - len - 1] == b.data[b.len - len - 1])
        len++;
    return len;
}

static int compare_paths(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool expands_to(const char *pattern, struct profile_files files) {
    glob_t found;
    bool same = glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == files.count;
    OWNED const char **sorted = memory_copy(files.paths, files.count * sizeof *files.paths);
    sort_items(sorted, files.count, sizeof *sorted, compare_paths, NULL);
    for (size_t i = 0; same && i < files.count; i++)
        same = strcmp(sorted[i], found.gl_pathv[i]) == 0;
    globfree(&found);
    return same;
}

// Appends HEAD*TAIL, with a star for each folder in between, if a shell would give just these
// files.
static bool add_pattern(struct profile_files files, struct buffer *out) {
    struct text first = text_of(files.paths[0]);
    size_t head = first.len, tail = first.len;
    for (size_t i = 1; i < files.count; i++)
        head = MIN(head, text_common_prefix(first, text_of(files.paths[i])));
    for (size_t i = 0; i < files.count; i++)
        tail = MIN(tail, common_ending(text_after(first, head),
                                       text_after(text_of(files.paths[i]), head)));
    struct text ending = text_after(first, first.len - tail);
    LOCAL_BUFFER(stars);
    buffer_add_char(&stars, '*');
    for (size_t at = head; at < first.len - tail; at++)
        buffer_add_string(&stars, first.data[at] == '/' ? "/*" : "");
    LOCAL_BUFFER(pattern);
    buffer_printf(&pattern, "%.*s%s%.*s", (int)head, first.data, stars.data, TEXT_ARG(ending));
    if (!expands_to(pattern.data, files))
        return false;
    buffer_add_char(out, ' ');
    if (head)
        escape_shell_word(out, text_head(first, head));
    buffer_add(out, buffer_text(&stars));
    if (tail)
        escape_shell_word(out, ending);
    return true;
}

// False where a placeholder stands for files that the line cannot name.
static bool add_files(struct profile_files files, struct buffer *out) {
    LOCAL_BUFFER(list);
    bool all_named = true;
    for (size_t i = 0; i < files.count; i++) {
        bool is_gone = is_pipe(files.paths[i]);
        add_word(&list, " ", is_gone ? "PROFILE" : files.paths[i]);
        all_named = all_named && !is_gone;
    }
    if (files.count <= 2 || (files.count <= LISTED_FILES_MAX && list.len <= LISTED_BYTES_MAX)) {
        buffer_add(out, buffer_text(&list));
        return all_named;
    }
    if (all_named && add_pattern(files, out))
        return true;
    buffer_add_string(out, " PROFILE...");
    return false;
}

bool command_line_spell(const struct command_line *line, const struct request *request,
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
    bool runs = add_files(files, out);
    if (!options_first)
        add_options(line, request, out);
    return runs;
}
