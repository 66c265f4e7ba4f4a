#include "engine/figures.h"

#include <math.h>
#include <signal.h>

// Nodes with this share are expanded ahead of time. A lighter one is quick to expand on demand.
static const double HEAVY_PERCENT = 0.25;

struct figures *figures_open(const struct session *session, const struct selection *selection,
                             struct error *err) {
    struct request request = session->request;
    request.selection = *selection;
    struct query query = {0};
    if (!query_open(&query, session, &request, (struct needs){0}, err))
        return NULL;
    struct figures *figures = NEW(struct figures);
    figures->query = query;
    figures->subset = query.subset;
    figures->profile = query.profile;
    for (size_t part = 0; part < PART_COUNT; part++)
        pthread_mutex_init(&figures->locks[part], NULL);
    subset_share_order(query.subset, &session->cache->stack_order);
    return figures;
}

void figures_drop(struct figures **figures) {
    struct figures *old = *figures;
    if (!old)
        return;
    figures_stop(old);
    for (size_t part = 0; part < COUNT_OF(old->totals); part++)
        totals_free(&old->totals[part]);
    for (size_t part = 0; part < PART_COUNT; part++)
        pthread_mutex_destroy(&old->locks[part]);
    call_tree_drop(&old->trees[false]);
    call_tree_drop(&old->trees[true]);
    memory_free(old->hottest_lines);
    query_free(&old->query);
    memory_free(old);
    *figures = NULL;
}

// False if it was told to stop. Another call goes on from there.
static bool grow_tree(struct figures *figures, bool inverted) {
    if (!figures->trees[inverted])
        figures->trees[inverted] = call_tree_new(figures->subset, inverted);
    struct call_tree *tree = figures->trees[inverted];
    call_tree_expand(tree, 0);
    for (uint32_t id = 1; !inverted && id < tree->nodes.len; id++) {
        if (atomic_load(&figures->stopping))
            return false;
        if (fabs(subset_percent(figures->subset, tree->nodes.items[id].total)) >= HEAVY_PERCENT)
            call_tree_expand(tree, id);
    }
    return true;
}

static bool compute(struct figures *figures, size_t part) {
    if (part == PART_TREE || part == PART_INVERTED)
        return grow_tree(figures, part == PART_INVERTED);
    if (part == PART_HOTTEST_LINES)
        figures->hottest_lines = totals_hottest_lines(figures->subset);
    else
        figures->totals[part] =
            totals_compute(figures->subset, (enum group_by)(part % GROUPING_COUNT),
                           TOTALS_TOTAL | (part < GROUPING_COUNT ? 0U : TOTALS_COUNT));
    return true;
}

static void need(struct figures *figures, size_t part) {
    pthread_mutex_lock(&figures->locks[part]);
    if (!figures->done[part])
        figures->done[part] = compute(figures, part);
    pthread_mutex_unlock(&figures->locks[part]);
}

// Counts cost nothing where they equal the weights, and are always shown where they are of calls.
static size_t totals_part(const struct figures *figures, enum group_by by, bool counts) {
    const struct subset *subset = figures->subset;
    counts |= subset->count_is_weight || subset->weight->count_kind == COUNT_CALLS;
    return by + (counts ? GROUPING_COUNT : 0U);
}

static void compute_all(void *context) {
    struct figures *figures = context;
    const size_t likeliest_first[] = {PART_HOTTEST_LINES, PART_TREE,
                                      totals_part(figures, BY_FUNCTION, false), PART_INVERTED,
                                      totals_part(figures, BY_FUNCTION, true)};
    for (size_t i = 0; i < COUNT_OF(likeliest_first) && !atomic_load(&figures->stopping); i++)
        need(figures, likeliest_first[i]);
    for (size_t by = 0; by < GROUPING_COUNT && !atomic_load(&figures->stopping); by++)
        need(figures, totals_part(figures, (enum group_by)by, false));
}

// The new thread blocks all signals, which leaves them to the caller's: a front end that restores
// the terminal in a handler must not go on drawing meanwhile.
void figures_work_ahead(struct figures *figures) {
    if (figures->ahead.running)
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    task_start(&figures->ahead, compute_all, figures);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void figures_stop(struct figures *figures) {
    atomic_store(&figures->stopping, true);
    task_join(&figures->ahead);
    atomic_store(&figures->stopping, false);
}

const struct totals *figures_totals(struct figures *figures, enum group_by by, bool counts) {
    size_t part = totals_part(figures, by, counts);
    need(figures, part);
    return &figures->totals[part];
}

struct call_tree *figures_tree(struct figures *figures, bool inverted) {
    need(figures, inverted ? PART_INVERTED : PART_TREE);
    return figures->trees[inverted];
}

const struct site *figures_hottest_lines(struct figures *figures) {
    need(figures, PART_HOTTEST_LINES);
    return figures->hottest_lines;
}

function_id figures_find(struct figures *figures, function_id wanted) {
    const struct totals *totals = figures_totals(figures, BY_FUNCTION, false);
    const struct group *group = &totals->groups.items[wanted];
    if (group->total != 0 || group->self != 0)
        return wanted;
    SCOPED(vector_free) u32_vector first = totals_rank(totals, figures->subset, SORT_SELF, 1, NULL);
    return first.len ? first.items[0] : 0;
}
