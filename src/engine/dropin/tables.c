#include "engine/dropin/tables.h"

// By a name's string id: whether functions of different files have it.
static bool *find_shared_names(const struct profile *profile) {
    size_t count = string_pool_count(&profile->strings);
    OWNED string_id *first_file = NEW_ZEROED(string_id, count);
    bool *shared = NEW_ZEROED(bool, count);
    VECTOR_EACH (function, &profile->functions) {
        if (!first_file[function->name])
            first_file[function->name] = function->file;
        shared[function->name] |= function->file && function->file != first_file[function->name];
    }
    return shared;
}

static struct table_names name_functions(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    OWNED bool *shared = find_shared_names(profile);
    OWNED bool *unresolved = NEW_ZEROED(bool, profile->functions.len);
    for (size_t id = 1; id < subset->frame_count; id++)
        unresolved[subset->frames[id].site.function] = subset->frames[id].flags & FRAME_UNRESOLVED;
    struct table_names names = {.of_function = NEW_ZEROED(string_id, profile->functions.len)};
    LOCAL_BUFFER(spelled);
    for (function_id id = 1; id < profile->functions.len; id++) {
        const struct function *function = &profile->functions.items[id];
        struct text name = profile_text(profile, function->name);
        buffer_truncate(&spelled, 0);
        if (unresolved[id] && function->library)
            buffer_printf(&spelled, "%s @ ", profile_library_name(profile, function->library));
        bool is_nowhere = unresolved[id] && !function->library && !text_is(name, "[kernel]");
        buffer_add(&spelled, is_nowhere || !name.len ? text_of("UNKNOWN") : name);
        if (shared[function->name] && function->file)
            buffer_printf(&spelled, " (%s)", profile_string(profile, function->file));
        names.of_function[id] = string_pool_intern(&names.pool, buffer_text(&spelled));
    }
    return names;
}

struct tables_result tables_answer(const struct query *query, size_t with_callers) {
    struct tables_result tables = {.query = query,
                                   .names = name_functions(query->subset),
                                   .warnings = query_copy_warnings(query)};
    const char *asked = query->request.selection.weight;
    const char *found = profile_string(query->profile, query->subset->weight->name);
    if (asked && strcmp(found, asked) != 0)
        warnings_add(&tables.warnings, "other-weight",
                     "%s has no weight '%s', so the tables show '%s'",
                     query->session->files.paths[0], asked, found);
    tables.leaves =
        leaves_compute(query->subset, &tables.names.pool, tables.names.of_function, with_callers);
    return tables;
}

void tables_result_free(struct tables_result *tables) {
    string_pool_free(&tables->names.pool);
    memory_free(tables->names.of_function);
    leaves_free(&tables->leaves);
    warnings_free(&tables->warnings);
}
