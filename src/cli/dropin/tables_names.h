// Functions as samply_tables.py spells them. Its tables have no column for the library, so
// functions of one name and file are one row.
#pragma once

#include "select/subset.h"

struct table_names {
    struct string_pool pool;
    string_id *of_function; // in that pool
};

struct table_names table_names_make(const struct subset *subset);
void table_names_free(struct table_names *names);

// Id 0 stands for the caller of a stack's first frame.
static inline const char *table_name(const struct table_names *names, string_id id) {
    return id ? string_pool_get(&names->pool, id).data : "(root)";
}

// Appends the name as it is, but for whatever would break the table or act as markup. Generics stay
// unescaped, as the script leaves them, since programs read these files too.
void table_name_escape(struct buffer *out, const char *name);
