#include "cli/result.h"

#include "base/escape.h"
#include "model/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

enum { SCHEMA = 1, DEFAULT_WIDTH = 100, WIDTH_MIN = 20 };

static void add_all(string_vector *into, const string_vector *from) {
    VECTOR_EACH (path, from) {
        VECTOR_PUSH(into, *path);
    }
}

static string_vector list_inputs(const struct invocation *invocation) {
    const struct symbol_options *symbols = &invocation->shared.symbols;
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

struct sink *result_open_path(const struct invocation *invocation, const char *path) {
    SCOPED(vector_free) string_vector inputs = list_inputs(invocation);
    return sink_open(path, &inputs, invocation->err);
}

struct sink *result_open(const struct invocation *invocation) {
    return result_open_path(invocation, invocation->shared.output);
}

void result_print_note(const struct invocation *invocation, const char *lead, const char *message) {
    LOCAL_BUFFER(safe);
    escape_controls(&safe, text_of(message));
    if (!invocation->shared.quiet)
        fprintf(stderr, "profq: %s%s\n", lead, buffer_string(&safe));
}

void result_print_warnings(const struct invocation *invocation, const struct warnings *warnings) {
    VECTOR_EACH (warning, &warnings->list) {
        result_print_note(invocation, "warning: ", warning->message);
    }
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

struct text_style result_text_style(const struct invocation *invocation, const struct sink *out) {
    const struct shared_options *shared = &invocation->shared;
    int terminal = sink_terminal(out);
    const char *no_color = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    bool colorful =
        terminal >= 0 && !(no_color && *no_color) && !(kind && strcmp(kind, "dumb") == 0);
    return (struct text_style){.width = shared->full_names ? SIZE_MAX : output_width(terminal),
                               .color = shared->color == COLOR_AUTO ? colorful
                                                                    : shared->color == COLOR_ALWAYS,
                               .bars = terminal >= 0};
}

bool result_write(const struct invocation *invocation, const struct document *document,
                  const struct warnings *warnings) {
    SCOPED(sink_drop) struct sink *out = result_open(invocation);
    if (!out)
        return false;
    if (invocation->shared.format == FORMAT_MARKDOWN)
        document_write_markdown(document, out);
    else if (invocation->shared.format == FORMAT_CSV)
        document_write_csv(document, out);
    else
        document_write_text(document, result_text_style(invocation, out), out);
    if (!sink_commit(out, invocation->err))
        return false;
    VECTOR_EACH (block, &document->blocks) {
        if (block->kind == BLOCK_FILTERS && invocation->shared.format == FORMAT_CSV)
            result_print_note(invocation, "", block->text);
    }
    if (warnings)
        result_print_warnings(invocation, warnings);
    return true;
}

void result_describe_filters(const struct query *query, struct buffer *out) {
    const struct subset *subset = query->subset;
    LOCAL_BUFFER(filters);
    shared_options_spell_filters(&query->invocation->shared, &filters);
    if (filters.len)
        buffer_printf(
            out, "Filters:%s (%s of the profile's %s is left)", filters.data,
            number_percent(subset->whole != 0 ? 100 * subset->total / subset->whole : 0).text,
            number_weight_with_unit(subset->whole, subset->weight->unit).text);
}

void result_add_filters(struct document *document, const struct query *query) {
    LOCAL_BUFFER(filters);
    result_describe_filters(query, &filters);
    if (filters.len)
        document_add(document, BLOCK_FILTERS, "%s", filters.data);
}

void result_add_scope(struct document *document, const struct query *query) {
    const struct profile *profile = query->profile;
    struct number total =
        number_weight_with_unit(query->subset->total, query->subset->weight->unit);
    const char *weight = profile_string(profile, query->subset->weight->name);
    if (strcmp(weight, "samples") == 0)
        document_add(document, BLOCK_LINE, "Total: %s", total.text);
    else
        document_add(document, BLOCK_LINE, "Total: %s (%s)", total.text, weight);
    result_add_filters(document, query);
}

void result_add_more(struct document *document, size_t shown, size_t present, const char *things) {
    if (shown < present)
        document_add(document, BLOCK_NOTE, "%s more %s; --top 0 shows all",
                     number_grouped((double)(present - shown), 0).text, things);
}

bool json_result_open_bare(struct json_writer *json, const struct invocation *invocation,
                           const struct warnings *warnings) {
    *json = (struct json_writer){.out = result_open(invocation), .spread_depth = 2};
    if (!json->out)
        return false;
    json_put_object(json, NULL);
    json_put_integer(json, "schema", SCHEMA);
    json_put_array(json, "warnings");
    VECTOR_EACH (warning, &warnings->list) {
        json_put_object(json, NULL);
        json_put_string(json, "code", warning->code);
        json_put_string(json, "message", warning->message);
        json_end_object(json);
    }
    json_end_array(json);
    return true;
}

bool json_result_open(struct json_writer *json, const struct query *query) {
    if (!json_result_open_bare(json, query->invocation, &query->warnings))
        return false;
    const struct profile *profile = query->profile;
    json_put_string(json, "unit", unit_name(query->subset->weight->unit));
    json_put_string(json, "weight", profile_string(profile, query->subset->weight->name));
    json_put_number(json, "total", query->subset->total);
    json_put_number(json, "unfiltered_total", query->subset->whole);
    LOCAL_BUFFER(filters);
    shared_options_spell_filters(&query->invocation->shared, &filters);
    json_put_text(json, "filters", text_trim(buffer_text(&filters)));
    return true;
}

bool json_result_close(struct json_writer *json, const struct invocation *invocation) {
    json_end_object(json);
    return sink_commit(json->out, invocation->err);
}

void json_result_free(struct json_writer *json) {
    sink_drop(&json->out);
}

void json_put_function(struct json_writer *json, const struct profile *profile, function_id id) {
    const struct function *function = &profile->functions.items[id];
    json_put_string(json, "name", id ? profile_string(profile, function->name) : NULL);
    json_put_known_string(json, "library", profile_library_name(profile, function->library));
    json_put_known_string(json, "file", profile_string(profile, function->file));
    json_put_known_number(json, "line", function->line);
}

void json_put_paths(struct json_writer *json, const struct subset *subset,
                    const struct paths *paths) {
    SCOPED(vector_free) u32_vector functions = {0};
    json_put_array(json, "stacks");
    VECTOR_EACH (path, &paths->hottest) {
        subset_stack_functions(subset, path->stack, &functions);
        json_put_object(json, NULL);
        json_put_number(json, "weight", path->weight);
        json_put_array(json, "frames");
        VECTOR_EACH (function, &functions) {
            json_put_string(json, NULL, profile_function_name(subset->profile, *function));
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}
