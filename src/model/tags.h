// The key=value labels that samples carry. Each distinct set is stored once. A zeroed table is
// empty.
#pragma once

#include "base/string_pool.h"

ID_TYPE(tag_set_id); // 0 is the empty set

enum { TAG_SETS_MAX = (1 << 30) - 1 };

struct tag {
    string_id key, value;
};

struct tag_set {
    const struct tag *tags; // a key may have several values
    size_t count;
};

struct tag_table {
    VECTOR(struct tag) tags;
    u64_vector ends; // of each set's run of `tags`, from set 1 on
    struct hash_index index;
};

// Sets with the same tags in the same order get the same id. `set` must not point into the table.
tag_set_id tag_table_add(struct tag_table *table, struct tag_set set);
// Valid until the next set is added.
struct tag_set tag_table_get(const struct tag_table *table, tag_set_id id);
void tag_table_free(struct tag_table *table);

// One more than the highest id.
static inline size_t tag_table_count(const struct tag_table *table) {
    return table->ends.len + 1;
}
