// The markers and counters of `timeline`.
#pragma once

#include "analysis/timeline/markers.h"
#include "output/results/rendering.h"

// Writes "markers" and "counters" into the open object, all of them.
void json_put_markers(struct json_writer *json, const struct profile *profile,
                      const struct marker_totals *totals);
// Adds a table of each, if there are any, with at most `limit` rows; 0 is all.
void document_add_markers(struct document *document, const struct profile *profile,
                          const struct marker_totals *totals, size_t limit);
