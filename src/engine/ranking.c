#include "engine/ranking.h"

static void release_totals(void *totals) {
    totals_free(totals);
}

// Totals with counts or CPU times also serve a question that does not look at those.
static const struct totals *find_totals(const struct query *query, struct grouping_key key,
                                        bool counts, bool cpu, struct buffer *name) {
    for (unsigned with = 4; with-- > 0;) {
        if ((counts && !(with & 1)) || (cpu && !(with & 2)))
            continue;
        buffer_truncate(name, 0);
        buffer_printf(name, "totals %u %d %s", with, key.by, key.tag ? key.tag : "");
        const struct totals *known = memo_find(query->memo, query->filters, name->data);
        if (known)
            return known;
    }
    return NULL;
}

static struct totals totals_of(const struct query *query, struct grouping_key key, bool counts) {
    unsigned parts = TOTALS_TOTAL | (counts ? TOTALS_COUNT : 0U);
    if (!query->memo)
        return totals_by_key(query->subset, key, parts);
    LOCAL_BUFFER(name);
    const struct totals *known = find_totals(query, key, counts, query->subset->cpu, &name);
    if (!known) {
        struct totals *made = NEW(struct totals);
        *made = totals_by_key(query->subset, key, parts);
        memo_add(query->memo, query->filters, name.data, made, release_totals);
        known = made;
    }
    struct totals copy = {.groups = known->groups}; // which borrows the names
    copy.groups.items = memory_copy(copy.groups.items, copy.groups.len * sizeof(struct group));
    copy.groups.capacity = copy.groups.len;
    return copy;
}

struct totals query_function_totals(const struct query *query) {
    return totals_of(query, (struct grouping_key){.by = BY_FUNCTION}, false);
}

static struct site *hottest_lines_of(const struct query *query) {
    if (!query->memo)
        return totals_hottest_lines(query->subset);
    struct site *known = memo_find(query->memo, query->filters, "hottest lines");
    if (!known) {
        known = totals_hottest_lines(query->subset);
        memo_add(query->memo, query->filters, "hottest lines", known, NULL);
    }
    return memory_copy(known, query->profile->functions.len * sizeof *known);
}

struct ranking ranking_compute(const struct query *query, struct ranking_question question) {
    const struct subset *subset = query->subset;
    bool counts = question.counts || question.sort == SORT_COUNT;
    struct ranking ranking = {.key = question.key,
                              .sort = question.sort,
                              .has_cpu = question.cpu && subset->cpu,
                              .totals = totals_of(query, question.key, counts)};
    ranking.order =
        totals_rank(&ranking.totals, subset, question.sort, question.limit, &ranking.present);
    if (question.key.by == BY_FUNCTION && !question.without_lines)
        ranking.hottest_lines = hottest_lines_of(query);
    return ranking;
}

void ranking_free(struct ranking *ranking) {
    totals_free(&ranking->totals);
    vector_free(&ranking->order);
    memory_free(ranking->hottest_lines);
}
