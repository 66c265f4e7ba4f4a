#include "names/pattern.h"

#include "base/regex.h"

bool pattern_match_functions(const struct profile *profile, const char *pattern, const char *what,
                             const struct limits *limits, bool *matched, struct error *err) {
    SCOPED(regex_drop) struct regex *regex = regex_compile(pattern, 0, what, limits, err);
    bool may_name_library =
        strchr(pattern, '!') && !strstr(pattern, "?!") && !strstr(pattern, "?<!");
    LOCAL_BUFFER(qualified);
    bool any = false;
    for (function_id id = 1; regex && id < profile->functions.len; id++) {
        const struct function *function = &profile->functions.items[id];
        bool matches = regex_matches(regex, profile_text(profile, function->name), err);
        if (!matches && may_name_library && function->library) {
            buffer_truncate(&qualified, 0);
            buffer_printf(&qualified, "%s!%s", profile_library_name(profile, function->library),
                          profile_string(profile, function->name));
            matches = regex_matches(regex, buffer_text(&qualified), err);
        }
        matched[id] |= matches;
        any |= matches && profile_records(profile, id);
    }
    return any && !error_is_set(err);
}

void pattern_warn_unmatched(const struct profile *profile, const char *pattern, const char *what,
                            struct warnings *warnings) {
    struct nearest nearest = {.wanted = pattern};
    for (function_id id = 1; id < profile->functions.len; id++)
        if (profile_records(profile, id))
            nearest_offer_part(&nearest, profile_function_name(profile, id));
    warnings_add_unmatched(warnings, what, "function", &nearest);
}
