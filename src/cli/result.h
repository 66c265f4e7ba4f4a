// The steps that every command ends with: writing its result in the format and place asked for.
#pragma once

#include "analysis/paths.h"
#include "cli/query.h"
#include "output/document.h"
#include "output/json_writer.h"

static inline bool result_is_json(const struct invocation *invocation) {
    return invocation->shared.format == FORMAT_JSON;
}

// Opens -o, else standard output. Refuses to replace an operand, or any file that an option reads.
struct sink *result_open(const struct invocation *invocation);
// The same for another path.
struct sink *result_open_path(const struct invocation *invocation, const char *path);

// Both go to standard error, unless --quiet.
void result_print_note(const struct invocation *invocation, const char *lead, const char *message);
void result_print_warnings(const struct invocation *invocation, const struct warnings *warnings);

// As text, Markdown or CSV. `warnings` go to standard error, so pass NULL if the document has them.
bool result_write(const struct invocation *invocation, const struct document *document,
                  const struct warnings *warnings);
// The width is the terminal's, else COLUMNS, else 100.
struct text_style result_text_style(const struct invocation *invocation, const struct sink *out);

// Adds a line with the total, and one with the filters and what they left if there are any.
void result_add_scope(struct document *document, const struct query *query);
// Only the second of those.
void result_add_filters(struct document *document, const struct query *query);
// Appends that line, if there is one.
void result_describe_filters(const struct query *query, struct buffer *out);
// Adds "N more functions: --top 0 shows all" if fewer are shown than are present.
void result_add_more(struct document *document, size_t shown, size_t present, const char *things);

// Declare as `SCOPED(json_result_free) struct json_writer json = {0}`. Opening writes "schema" and
// "warnings"; with a query, also "unit", "weight", "total", "unfiltered_total" and "filters".
bool json_result_open(struct json_writer *json, const struct query *query);
bool json_result_open_bare(struct json_writer *json, const struct invocation *invocation,
                           const struct warnings *warnings);
bool json_result_close(struct json_writer *json, const struct invocation *invocation);
void json_result_free(struct json_writer *json);

// Writes "name", "library", "file" and "line" into the open object.
void json_put_function(struct json_writer *json, const struct profile *profile, function_id id);
// Writes the array "stacks".
void json_put_paths(struct json_writer *json, const struct subset *subset,
                    const struct paths *paths);
