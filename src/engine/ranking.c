#include "engine/ranking.h"

struct ranking ranking_compute(const struct query *query, struct ranking_question question) {
    const struct subset *subset = query->subset;
    bool counts = question.counts || question.sort == SORT_COUNT;
    struct ranking ranking = {
        .key = question.key,
        .sort = question.sort,
        .has_cpu = question.cpu && subset->cpu,
        .totals = totals_by_key(subset, question.key, TOTALS_TOTAL | (counts ? TOTALS_COUNT : 0U))};
    ranking.order =
        totals_rank(&ranking.totals, subset, question.sort, question.limit, &ranking.present);
    if (question.key.by == BY_FUNCTION && !question.without_lines)
        ranking.hottest_lines = totals_hottest_lines(subset);
    return ranking;
}

void ranking_free(struct ranking *ranking) {
    totals_free(&ranking->totals);
    vector_free(&ranking->order);
    memory_free(ranking->hottest_lines);
}
