#include "names/tiers.h"

#include "names/stable_name.h"

// Takes the tier and the address from generated code. False for any other function.
static bool drop_tier(struct profile *profile, struct function *function) {
    struct text name = profile_text(profile, function->name);
    if (name_strip_v8_tier(&name)) {
        LOCAL_BUFFER(merged);
        buffer_printf(&merged, "JS:%.*s", TEXT_ARG(name));
        function->name = profile_add_string(profile, buffer_text(&merged));
    } else if (!function->code_start) {
        return false;
    }
    function->code_start = 0;
    function->by_position = function->has_start = function->has_namesakes = false;
    return true;
}

// Only some tiers come with a source file, which would keep the others apart from them.
static void drop_tiers(struct profile *profile) {
    OWNED bool *generated = NEW_ZEROED(bool, profile->functions.len);
    SCOPED(id_map_free) struct id_map files = {0};
    for (function_id id = 1; id < profile->functions.len; id++) {
        struct function *function = &profile->functions.items[id];
        generated[id] = drop_tier(profile, function);
        if (generated[id] && function->file)
            *id_map_at(&files, id_pair(function->name, function->library)) = function->file;
    }
    for (function_id id = 1; id < profile->functions.len; id++) {
        struct function *function = &profile->functions.items[id];
        if (generated[id] && !function->file)
            function->file = id_map_get(&files, id_pair(function->name, function->library));
    }
}

void tiers_merge(struct profile *profile) {
    drop_tiers(profile);
    size_t count = profile->functions.len;
    OWNED struct function *old = memory_copy(profile->functions.items, count * sizeof *old);
    OWNED function_id *merged = NEW_ZEROED(function_id, count);
    profile->functions.len = 1;
    hash_index_free(&profile->function_index);
    for (function_id id = 1; id < count; id++)
        merged[id] = profile_add_function(profile, old[id]);
    VECTOR_EACH (frame, &profile->frames) {
        frame->site.function = merged[frame->site.function];
    }
    VECTOR_EACH (site, &profile->inlined) {
        site->function = merged[site->function];
    }
}
