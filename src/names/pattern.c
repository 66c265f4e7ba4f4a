#include "names/pattern.h"

#include "base/escape.h"
#include "base/regex.h"
#include "names/labels.h"

// A name has its brackets in pairs, unless it was clipped.
static bool may_be_name(const char *pattern) {
    int round = 0, square = 0;
    for (const char *at = pattern; *at; at++) {
        round += (*at == '(') - (*at == ')');
        square += (*at == '[') - (*at == ']');
    }
    return strstr(pattern, ELLIPSIS) || (!round && !square && *pattern != '*');
}

bool pattern_check(const char *pattern, const char *what, const struct limits *limits,
                   struct error *err) {
    if (may_be_name(pattern))
        return true;
    SCOPED(regex_drop) struct regex *regex = regex_compile(pattern, 0, what, limits, err);
    return regex != NULL;
}

typedef void name_speller(struct buffer *out, struct text name);

static bool search_names(const struct profile *profile, struct regex *regex, const char *pattern,
                         name_speller *spell, bool *matched, struct error *err) {
    bool may_name_library =
        strchr(pattern, '!') && !strstr(pattern, "?!") && !strstr(pattern, "?<!");
    LOCAL_BUFFER(qualified);
    bool any = false;
    for (function_id id = 1; id < profile->functions.len; id++) {
        const struct function *function = &profile->functions.items[id];
        buffer_truncate(&qualified, 0);
        if (may_name_library && function->library)
            buffer_printf(&qualified, "%s!", profile_library_name(profile, function->library));
        size_t library_len = qualified.len;
        spell(&qualified, profile_text(profile, function->name));
        bool matches =
            regex_matches(regex, text_after(buffer_text(&qualified), library_len), err) ||
            (library_len && regex_matches(regex, buffer_text(&qualified), err));
        matched[id] |= matches;
        any |= matches && profile_records(profile, id);
    }
    return any;
}

static bool match_labels(const struct profile *profile, struct text shown, bool *matched) {
    bool any = false;
    for (function_id id = 1; id < profile->functions.len; id++) {
        bool matches = label_may_be(profile, id, shown);
        matched[id] |= matches;
        any |= matches && profile_records(profile, id);
    }
    return any;
}

bool pattern_match_functions(const struct profile *profile, const char *pattern, const char *what,
                             const struct limits *limits, bool *matched, struct error *err) {
    bool any = match_labels(profile, text_of(pattern), matched);
    struct error unneeded = {0}; // a name need not be a valid pattern
    SCOPED(regex_drop)
    struct regex *regex = regex_compile(pattern, 0, what, limits, any ? &unneeded : err);
    any |= regex && search_names(profile, regex, pattern, buffer_add, matched, err);
    if (regex && !any)
        any = search_names(profile, regex, pattern, label_append_short_name, matched, err);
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
