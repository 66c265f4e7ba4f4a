// What the renderers of the engine's results share. Each turns one result into a document or JSON,
// writes it to a sink, and computes nothing.
#pragma once

#include "engine/query.h"
#include "output/document.h"
#include "output/json_writer.h"

enum output_format { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_JSON, FORMAT_CSV };

// How and where to write one result. The caller sets all but `asides`, and commits the sink.
struct rendering {
    enum output_format format;
    struct text_style style; // width and colour, for FORMAT_TEXT
    bool full_names;
    struct sink *out;
    // Filled by the renderer: the warnings and filters that the format has no place for, as escaped
    // lines. The caller shows them beside the result.
    struct buffer asides;
};

// Drops the sink, too.
void rendering_free(struct rendering *to);

static inline bool format_is_for_people(enum output_format format) {
    return format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
}

// The function's label in text and Markdown, and otherwise its whole name.
const char *rendering_name(const struct rendering *to, const struct query *query,
                           function_id function);

// Both add to `asides`.
void render_aside(struct rendering *to, const char *lead, const char *message);
void render_warnings_aside(struct rendering *to, const struct warnings *warnings);

// As text, Markdown or CSV. `warnings` become asides, so pass NULL if the document shows them.
void render_document(struct rendering *to, const struct document *document,
                     const struct warnings *warnings);

// Adds a line with the total, and one with the filters and what they left if there are any.
void document_add_scope(struct document *document, const struct query *query);
// Only the second of those.
void document_add_filters(struct document *document, const struct query *query);
// Adds "N more functions; --top 0 shows all" if fewer are shown than are present.
void document_add_more(struct document *document, size_t shown, size_t present, const char *things);

// Opens the result's object, with "schema" and "warnings". json_end_object ends it.
struct json_writer json_begin_result(struct rendering *to, const struct warnings *warnings);
// Writes "unit", "weight", "total", "unfiltered_total", any "base" and "filters" into the open
// object.
void json_put_totals(struct json_writer *json, const struct query *query);
// Those, and "elapsed" and "busy".
void json_put_scope(struct json_writer *json, const struct query *query);
// Only the last of those.
void json_put_filters(struct json_writer *json, const struct request *request);
// Writes "name", "library", "file" and "line" into the open object.
void json_put_function(struct json_writer *json, const struct profile *profile, function_id id);
