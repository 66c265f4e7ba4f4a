#include "read/nested_tags.h"

static tag_set_id add_joined(struct nested_tags *nested, tag_set_id outer, tag_set_id inner) {
    nested->scratch.len = 0;
    struct tag_set own = tag_table_get(nested->table, inner);
    for (size_t i = 0; i < own.count; i++) {
        *id_map_at(&nested->set_of_key, own.tags[i].key) = inner;
        VECTOR_PUSH(&nested->scratch, own.tags[i]);
    }
    struct tag_set around = tag_table_get(nested->table, outer);
    for (size_t i = 0; i < around.count; i++)
        if (id_map_get(&nested->set_of_key, around.tags[i].key) != inner)
            VECTOR_PUSH(&nested->scratch, around.tags[i]);
    return tag_table_add(nested->table,
                         (struct tag_set){nested->scratch.items, nested->scratch.len});
}

tag_set_id nested_tags_join(struct nested_tags *nested, tag_set_id outer, tag_set_id inner) {
    if (!outer || !inner || outer == inner)
        return inner ? inner : outer;
    uint32_t *known = id_map_at(&nested->joined, id_pair(outer, inner));
    if (!*known)
        *known = add_joined(nested, outer, inner);
    return *known;
}

void nested_tags_free(struct nested_tags *nested) {
    id_map_free(&nested->joined);
    id_map_free(&nested->set_of_key);
    vector_free(&nested->scratch);
}
