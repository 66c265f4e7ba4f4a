#include "analysis/lookup.h"

#include "analysis/totals.h"
#include "base/escape.h"
#include "base/nearest.h"
#include "names/labels.h"
#include "names/short_name.h"

enum { CANDIDATES_SHOWN = 10, CANDIDATE_BYTES = 160 };

// From the best kind of match to the loosest.
enum closeness {
    SAME_LABEL,
    SAME_NAME,
    SAME_SHORT_NAME,
    CLIPPED,
    PART,
    PART_IN_ANY_CASE,
    UNRELATED
};

// Text output replaces the middle of a name that does not fit with an ellipsis.
static bool matches_clipped(struct text name, const char *wanted) {
    const char *gap = strstr(wanted, ELLIPSIS);
    if (!gap)
        return false;
    struct text head = text_between(wanted, gap);
    return text_equal(text_head(name, head.len), head) &&
           text_ends_with(text_after(name, head.len), gap + strlen(ELLIPSIS));
}

struct spellings {
    struct labels brief, full;
    struct buffer scratch;
};

static void spellings_free(struct spellings *spellings) {
    labels_free(&spellings->brief);
    labels_free(&spellings->full);
    buffer_free(&spellings->scratch);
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
    if (matches_clipped(buffer_text(scratch), wanted) || matches_clipped(text_of(full), wanted))
        return CLIPPED;
    buffer_truncate(scratch, 0);
    short_name_append(scratch, text_of(name));
    if (text_is(buffer_text(scratch), wanted))
        return SAME_SHORT_NAME;
    if (strstr(strchr(wanted, '!') ? full : name, wanted) || strstr(buffer_string(scratch), wanted))
        return PART;
    return strcasestr(name, wanted) ? PART_IN_ANY_CASE : UNRELATED;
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

function_id lookup_function(const struct subset *subset, const char *wanted, struct error *err) {
    const struct profile *profile = subset->profile;
    SCOPED(totals_free) struct totals totals = totals_compute(subset, BY_FUNCTION, TOTALS_TOTAL);
    SCOPED(vector_free) u32_vector ranked = totals_rank(&totals, subset, SORT_TOTAL, 0, NULL);
    SCOPED(spellings_free)
    struct spellings spellings = {labels_make(profile, false), labels_make(profile, true), {0}};
    SCOPED(vector_free) u32_vector candidates = {0};
    enum closeness best = PART_IN_ANY_CASE;
    VECTOR_EACH (id, &ranked) {
        enum closeness closeness = compare(profile, &spellings, *id, wanted);
        if (closeness < best) {
            best = closeness;
            candidates.len = 0;
        }
        if (closeness == best)
            VECTOR_PUSH(&candidates, *id);
    }
    if (candidates.len == 1)
        return candidates.items[0];
    if (candidates.len)
        refuse_ambiguous(subset, &totals, &spellings.brief, &candidates, wanted, err);
    else
        refuse_unknown(&spellings.brief, &ranked, wanted, err);
    return 0;
}
