// A ranking as a table or a JSON array.
#pragma once

#include "engine/ranking.h"
#include "output/results/rendering.h"

// Whether the format shows every row's count, so that the question must ask for `counts`.
static inline bool format_shows_counts(enum output_format format) {
    return !format_is_for_people(format);
}

// "Function", "Crate", or a tag's key; and "functions", "crates".
const char *group_title(struct grouping_key key);
const char *group_plural(enum group_by by);
// The group's name as the format shows it.
const char *group_label(const struct rendering *to, const struct query *query,
                        const struct ranking *ranking, const struct group *group);

// Adds the first `rows` as a table. `title` heads the names; NULL is the group's own.
void document_add_ranking(struct document *document, const struct rendering *to,
                          const struct query *query, const struct ranking *ranking, size_t rows,
                          const char *title);
void json_put_ranking(struct json_writer *json, const char *key, const struct query *query,
                      const struct ranking *ranking);

// As query_spell_place, or NULL for nothing.
const char *describe_place(struct document *document, const struct query *query, struct site site);
