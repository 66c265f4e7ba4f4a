// The tags of a span within another: its own, and those of the outer one whose keys it lacks.
#pragma once

#include "model/tags.h"

// Start as {.table = table}.
struct nested_tags {
    struct tag_table *table;

    // The rest is private.
    struct id_map joined;     // by pair of sets
    struct id_map set_of_key; // the latest inner set that had the key
    VECTOR(struct tag) scratch;
};

tag_set_id nested_tags_join(struct nested_tags *nested, tag_set_id outer, tag_set_id inner);
void nested_tags_free(struct nested_tags *nested);
