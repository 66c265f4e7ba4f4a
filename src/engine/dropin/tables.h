// The question of `tables`: leaves, their callers and inclusive weights.
#pragma once

#include "analysis/leaves.h"
#include "engine/query.h"

// Functions as samply_tables.py spells them. Its tables have no column for the library, so
// functions of one name and file are one row.
struct table_names {
    struct string_pool pool;
    string_id *of_function; // in that pool
};

struct tables_result {
    const struct query *query;
    struct table_names names;
    struct leaves leaves;     // its groups are ids in `names`
    struct warnings warnings; // the query's, and one if the file lacks the weight asked for
};

// Finds the callers of the `with_callers` heaviest leaves.
struct tables_result tables_answer(const struct query *query, size_t with_callers);
void tables_result_free(struct tables_result *tables);

// Id 0 stands for the caller of a stack's first frame.
static inline const char *table_name(const struct table_names *names, string_id id) {
    return id ? string_pool_get(&names->pool, id).data : "(root)";
}
