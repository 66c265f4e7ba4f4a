#include "analysis/lookup.h"

#include "analysis/totals.h"
#include "base/escape.h"
#include "base/nearest.h"
#include "names/clipping.h"
#include "names/labels.h"
#include "names/short_name.h"
#include "names/stable_name.h"

enum { CANDIDATES_SHOWN = 10, CANDIDATE_BYTES = 160 };

// From the best kind of match to the loosest.
enum closeness {
    SAME_LABEL,
    SAME_NAME,
    CLIPPED_LABEL,
    OTHER_FORM, // of its label
    LAST_PART,  // "score" of "app::score", but not of the closures in it
    PART_OF_SHORT_NAME,
    PART,
    PART_IN_ANY_CASE,
    UNRELATED
};

struct spellings {
    struct labels brief, full;
    struct buffer scratch;
};

static struct spellings spellings_make(const struct profile *profile) {
    return (struct spellings){labels_make(profile, false), labels_make(profile, true), {0}};
}

static void spellings_free(struct spellings *spellings) {
    labels_free(&spellings->brief);
    labels_free(&spellings->full);
    buffer_free(&spellings->scratch);
}

static bool is_last_part(struct text name, const char *wanted) {
    if (name_strip_v8_tier(&name) && text_find_last(name, ' '))
        name = text_between(name.data, text_find_last(name, ' ')); // its file follows
    return text_strip_suffix(&name, wanted) &&
           (!name.len || strchr(":./\\#", name.data[name.len - 1]));
}

static enum closeness compare(const struct profile *profile, struct spellings *spellings,
                              function_id id, const char *wanted) {
    const char *name = profile_function_name(profile, id);
    const char *full = spellings->full.of_function[id];
    struct buffer *scratch = &spellings->scratch;
    buffer_truncate(scratch, 0);
    escape_controls(scratch, text_of(spellings->brief.of_function[id]));
    if (text_is(buffer_text(scratch), wanted) || strcmp(full, wanted) == 0)
        return SAME_LABEL;
    if (strcmp(name, wanted) == 0)
        return SAME_NAME;
    if (clipped_name_matches(text_of(wanted), buffer_text(scratch)))
        return CLIPPED_LABEL;
    bool is_in_label = strstr(buffer_string(scratch), wanted);
    buffer_truncate(scratch, 0);
    short_name_append(scratch, text_of(name));
    if (text_is(buffer_text(scratch), wanted) || label_may_be(profile, id, text_of(wanted)))
        return OTHER_FORM;
    if (is_last_part(buffer_text(scratch), wanted))
        return LAST_PART;
    if (strstr(buffer_string(scratch), wanted))
        return PART_OF_SHORT_NAME;
    if (strstr(strchr(wanted, '!') ? full : name, wanted) || (is_in_label && strstr(wanted, "::")))
        return PART;
    return strcasestr(name, wanted) ? PART_IN_ANY_CASE : UNRELATED;
}

// The functions of one subset that come closest.
struct search {
    const struct subset *subset;
    struct totals totals;
    u32_vector ranked, candidates;
    enum closeness closeness;
};

static struct search search_subset(const struct subset *subset, struct totals totals,
                                   struct spellings *spellings, const char *wanted) {
    struct search search = {.subset = subset, .totals = totals, .closeness = UNRELATED};
    search.ranked = totals_rank(&search.totals, subset, SORT_TOTAL, 0, NULL);
    VECTOR_EACH (id, &search.ranked) {
        enum closeness closeness = compare(subset->profile, spellings, *id, wanted);
        if (closeness < search.closeness) {
            search.closeness = closeness;
            search.candidates.len = 0;
        }
        if (closeness == search.closeness && closeness != UNRELATED)
            VECTOR_PUSH(&search.candidates, *id);
    }
    return search;
}

static void search_free(struct search *search) {
    totals_free(&search->totals);
    vector_free(&search->ranked);
    vector_free(&search->candidates);
}

static void refuse_unknown(const struct labels *labels, const u32_vector *ranked,
                           const char *wanted, struct error *err) {
    struct nearest nearest = {.wanted = wanted};
    VECTOR_EACH (id, ranked) {
        nearest_offer_part(&nearest, labels->of_function[*id]);
    }
    LOCAL_BUFFER(advice);
    nearest_describe(&nearest, &advice);
    error_set(err, STATUS_USAGE, "no function with samples matches '%s'%s", wanted,
              buffer_string(&advice));
}

static void refuse_ambiguous(const struct subset *subset, const struct totals *totals,
                             const struct labels *labels, const u32_vector *candidates,
                             const char *wanted, struct error *err) {
    error_set(err, STATUS_USAGE, "'%.200s' matches %zu functions; name one of them:", wanted,
              candidates->len);
    for (size_t i = 0; i < MIN(candidates->len, CANDIDATES_SHOWN); i++) {
        function_id id = candidates->items[i];
        LOCAL_BUFFER(shown);
        escape_clipped(&shown, text_of(labels->of_function[id]), CANDIDATE_BYTES);
        error_append(err, ERROR_NEW_LINE "%6.1f%%  %s",
                     subset_percent(subset, totals->groups.items[id].total), buffer_string(&shown));
    }
    if (candidates->len > CANDIDATES_SHOWN)
        error_append(err, ERROR_NEW_LINE "and %zu more", candidates->len - CANDIDATES_SHOWN);
}

static function_id conclude(const struct search *search, const struct labels *labels,
                            const char *wanted, struct error *err) {
    if (search->candidates.len == 1)
        return search->candidates.items[0];
    if (search->candidates.len)
        refuse_ambiguous(search->subset, &search->totals, labels, &search->candidates, wanted, err);
    else
        refuse_unknown(labels, &search->ranked, wanted, err);
    return 0;
}

function_id lookup_function(const struct subset *subset, struct totals totals, const char *wanted,
                            struct error *err) {
    SCOPED(spellings_free) struct spellings spellings = spellings_make(subset->profile);
    SCOPED(search_free) struct search search = search_subset(subset, totals, &spellings, wanted);
    return conclude(&search, &spellings.brief, wanted, err);
}

function_id lookup_function_or_hidden(const struct subset *shown, struct totals totals,
                                      const struct subset *whole, const char *wanted,
                                      bool *is_hidden, struct error *err) {
    SCOPED(spellings_free) struct spellings spellings = spellings_make(shown->profile);
    SCOPED(search_free) struct search near = search_subset(shown, totals, &spellings, wanted);
    SCOPED(search_free) struct search far = {.closeness = UNRELATED};
    if (near.closeness > LAST_PART)
        far = search_subset(whole, totals_compute(whole, BY_FUNCTION, TOTALS_TOTAL), &spellings,
                            wanted);
    *is_hidden = near.closeness == UNRELATED || far.closeness <= OTHER_FORM;
    return conclude(*is_hidden ? &far : &near, &spellings.brief, wanted, err);
}
