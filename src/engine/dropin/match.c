#include "engine/dropin/match.h"

struct text match_file_of(const struct match_result *match, const struct group *group) {
    const struct profile *profile = match->query->profile;
    return profile_text(profile, profile->functions.items[group->function].file);
}

static bool keep_matching(struct match_result *match, struct regex *regex, struct error *err) {
    u32_vector *order = &match->ranking.order;
    size_t kept = 0;
    for (size_t rank = 0; rank < order->len; rank++) {
        const struct group *group = ranking_group(&match->ranking, rank);
        if (!regex_matches(regex, match_file_of(match, group), err))
            continue;
        match->self += group->self;
        match->count += group->count;
        order->items[kept++] = order->items[rank];
    }
    order->len = kept;
    return !error_is_set(err);
}

static void warn_unmatched(struct match_result *match) {
    const struct profile *profile = match->query->profile;
    struct nearest nearest = {.wanted = match->pattern};
    VECTOR_EACH (function, &profile->functions) {
        nearest_offer_part(&nearest, profile_string(profile, function->file));
    }
    warnings_add_unmatched(&match->warnings, "the pattern", "source file", &nearest);
}

bool match_answer(struct match_result *match, const struct query *query,
                  struct match_question question, struct error *err) {
    const struct weight *weight = query->subset->weight;
    *match = (struct match_result){
        .query = query,
        .pattern = question.pattern,
        .ranking = ranking_compute(
            query, (struct ranking_question){.sort = question.sort, .counts = true}),
        .unit = weight->file_unit ? profile_string(query->profile, weight->file_unit)
                                  : unit_name(weight->unit),
        .unit_size = weight->file_unit ? weight->file_unit_size : 1,
        .warnings = query_copy_warnings(query)};
    if (!keep_matching(match, question.regex, err))
        return false;
    if (!match->ranking.order.len)
        warn_unmatched(match);
    return true;
}

void match_result_free(struct match_result *match) {
    ranking_free(&match->ranking);
    warnings_free(&match->warnings);
}
