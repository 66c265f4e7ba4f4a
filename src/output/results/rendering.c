#include "output/results/rendering.h"

#include "base/escape.h"
#include "model/numbers.h"
#include "output/results/description.h"

#include <math.h>

enum { SCHEMA = 1 };

void rendering_free(struct rendering *to) {
    sink_drop(&to->out);
    buffer_free(&to->asides);
}

const char *rendering_name(const struct rendering *to, const struct query *query,
                           function_id function) {
    return format_is_for_people(to->format) ? query_label(query, function)
                                            : profile_function_name(query->profile, function);
}

void render_aside(struct rendering *to, const char *lead, const char *message) {
    buffer_add_string(&to->asides, lead);
    escape_controls(&to->asides, text_of(message));
    buffer_add_char(&to->asides, '\n');
}

void render_warnings_aside(struct rendering *to, const struct warnings *warnings) {
    VECTOR_EACH (warning, &warnings->list) {
        render_aside(to, "warning: ", warning->message);
    }
}

void render_document(struct rendering *to, const struct document *document,
                     const struct warnings *warnings) {
    if (to->format == FORMAT_MARKDOWN)
        document_write_markdown(document, to->out);
    else if (to->format == FORMAT_CSV)
        document_write_csv(document, to->out);
    else
        document_write_text(document, to->style, to->out);
    VECTOR_EACH (block, &document->blocks) {
        if (block->kind == BLOCK_FILTERS && to->format == FORMAT_CSV)
            render_aside(to, "", block->text);
    }
    if (warnings)
        render_warnings_aside(to, warnings);
}

void document_add_filters(struct document *document, const struct query *query) {
    LOCAL_BUFFER(filters);
    describe_filters(query, &filters);
    if (filters.len)
        document_add(document, BLOCK_FILTERS, "%s", filters.data);
}

void document_add_scope(struct document *document, const struct query *query) {
    const struct profile *profile = query->profile;
    struct number total =
        number_weight_with_unit(query->subset->total, query->subset->weight->unit);
    const char *weight = profile_string(profile, query->subset->weight->name);
    if (strcmp(weight, "samples") == 0)
        document_add(document, BLOCK_LINE, "Total: %s", total.text);
    else
        document_add(document, BLOCK_LINE, "Total: %s (%s)", total.text, weight);
    document_add_filters(document, query);
}

void document_add_more(struct document *document, size_t shown, size_t present,
                       const char *things) {
    if (shown < present)
        document_add(document, BLOCK_NOTE, "%s more %s; --top 0 shows all",
                     number_grouped((double)(present - shown), 0).text, things);
}

struct json_writer json_begin_result(struct rendering *to, const struct warnings *warnings) {
    struct json_writer json = {.out = to->out, .spread_depth = 2};
    json_put_object(&json, NULL);
    json_put_integer(&json, "schema", SCHEMA);
    json_put_array(&json, "warnings");
    VECTOR_EACH (warning, &warnings->list) {
        json_put_object(&json, NULL);
        json_put_string(&json, "code", warning->code);
        json_put_string(&json, "message", warning->message);
        json_end_object(&json);
    }
    json_end_array(&json);
    return json;
}

void json_put_filters(struct json_writer *json, const struct request *request) {
    LOCAL_BUFFER(filters);
    request_spell_filters(request, &filters);
    json_put_text(json, "filters", text_trim(buffer_text(&filters)));
}

void json_put_totals(struct json_writer *json, const struct query *query) {
    const struct profile *profile = query->profile;
    json_put_string(json, "unit", unit_name(query->subset->weight->unit));
    json_put_string(json, "weight", profile_string(profile, query->subset->weight->name));
    json_put_number(json, "total", query->subset->total);
    json_put_number(json, "unfiltered_total", query->subset->whole);
    if (query->subset->base > 0)
        json_put_number(json, "base", query->subset->base);
    json_put_filters(json, &query->request);
}

void json_put_scope(struct json_writer *json, const struct query *query) {
    json_put_totals(json, query);
    json_put_number(json, "elapsed", round(query->health.usage.elapsed));
    json_put_number(json, "busy", round(1e4 * query->health.usage.busy) / 1e4);
}

void json_put_function(struct json_writer *json, const struct profile *profile, function_id id) {
    const struct function *function = &profile->functions.items[id];
    json_put_string(json, "name", id ? profile_string(profile, function->name) : NULL);
    json_put_known_string(json, "library", profile_library_name(profile, function->library));
    json_put_known_string(json, "file", profile_string(profile, function->file));
    json_put_known_number(json, "line", function->line);
}
