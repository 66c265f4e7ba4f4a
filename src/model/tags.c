#include "model/tags.h"

struct tag_set tag_table_get(const struct tag_table *table, tag_set_id id) {
    if (!id)
        return (struct tag_set){0};
    size_t start = id > 1 ? table->ends.items[id - 2] : 0;
    return (struct tag_set){table->tags.items + start, table->ends.items[id - 1] - start};
}

tag_set_id tag_table_add(struct tag_table *table, struct tag_set set) {
    if (!set.count)
        return 0;
    size_t bytes = set.count * sizeof *set.tags;
    struct hash_probe probe = hash_index_probe(&table->index, hash_bytes(set.tags, bytes));
    for (tag_set_id id; (id = hash_probe_next(&probe));) {
        struct tag_set known = tag_table_get(table, id);
        if (known.count == set.count && memcmp(known.tags, set.tags, bytes) == 0)
            return id;
    }
    if (table->ends.len == TAG_SETS_MAX)
        memory_exhausted();
    for (size_t i = 0; i < set.count; i++)
        VECTOR_PUSH(&table->tags, set.tags[i]);
    VECTOR_PUSH(&table->ends, table->tags.len);
    hash_probe_insert(&probe, (uint32_t)table->ends.len);
    return (tag_set_id)table->ends.len;
}

void tag_table_free(struct tag_table *table) {
    vector_free(&table->tags);
    vector_free(&table->ends);
    hash_index_free(&table->index);
}
