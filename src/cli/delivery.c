#include "cli/delivery.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

enum { DEFAULT_WIDTH = 100, WIDTH_MIN = 20 };

static void add_all(string_vector *into, const string_vector *from) {
    VECTOR_EACH (path, from) {
        VECTOR_PUSH(into, *path);
    }
}

static string_vector list_inputs(const struct invocation *invocation) {
    const struct symbol_options *symbols = &invocation->request.symbols;
    string_vector inputs = {0};
    add_all(&inputs, &invocation->operands);
    add_all(&inputs, &symbols->sidecars);
    add_all(&inputs, &symbols->jit_maps);
    if (symbols->binary)
        VECTOR_PUSH(&inputs, symbols->binary);
    if (symbols->kallsyms)
        VECTOR_PUSH(&inputs, symbols->kallsyms);
    for (const struct option *own = invocation->command->options; own && own->name; own++) {
        const void *field = (const char *)invocation->settings + own->offset;
        if (own->kind == OPTION_FILES)
            add_all(&inputs, field);
        if (own->kind == OPTION_TEXT && strcmp(own->value, "PROFILE") == 0 &&
            *(const char *const *)field)
            VECTOR_PUSH(&inputs, *(const char *const *)field);
    }
    return inputs;
}

struct sink *delivery_open_path(const struct invocation *invocation, const char *path) {
    SCOPED(vector_free) string_vector inputs = list_inputs(invocation);
    return sink_open(path, &inputs, invocation->err);
}

static size_t output_width(int terminal) {
    struct winsize size;
    if (terminal >= 0 && ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return MAX(size.ws_col, WIDTH_MIN);
    const char *columns = getenv("COLUMNS");
    uint64_t width;
    return columns && text_to_u64(text_of(columns), &width) && width ? MAX(width, WIDTH_MIN)
                                                                     : DEFAULT_WIDTH;
}

struct text_style delivery_text_style(const struct invocation *invocation, const struct sink *out) {
    const struct shared_options *shared = &invocation->shared;
    int terminal = sink_terminal(out);
    const char *no_color = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    bool colorful =
        terminal >= 0 && !(no_color && *no_color) && !(kind && strcmp(kind, "dumb") == 0);
    return (struct text_style){
        .width = invocation->request.full_names ? SIZE_MAX : output_width(terminal),
        .color = shared->color == COLOR_AUTO ? colorful : shared->color == COLOR_ALWAYS,
        .bars = terminal >= 0};
}

bool delivery_open(struct rendering *to, const struct invocation *invocation) {
    struct sink *out = delivery_open_path(invocation, invocation->shared.output);
    if (out)
        *to = (struct rendering){.format = invocation->shared.format,
                                 .style = delivery_text_style(invocation, out),
                                 .full_names = invocation->request.full_names,
                                 .out = out};
    return out != NULL;
}

void delivery_print_asides(const struct rendering *to, const struct invocation *invocation) {
    struct text rest = buffer_text(&to->asides);
    for (struct text line; !invocation->shared.quiet && rest.len && text_split(&rest, '\n', &line);)
        fprintf(stderr, "profq: %.*s\n", TEXT_ARG(line));
}

bool delivery_finish(struct rendering *to, const struct invocation *invocation) {
    if (!sink_commit(to->out, invocation->err))
        return false;
    delivery_print_asides(to, invocation);
    return true;
}

void delivery_print_warnings(const struct invocation *invocation, const struct warnings *warnings) {
    SCOPED(rendering_free) struct rendering to = {0};
    render_warnings_aside(&to, warnings);
    delivery_print_asides(&to, invocation);
}
