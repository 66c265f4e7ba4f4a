#include "tui/figures.h"

#include <math.h>
#include <signal.h>

// Anything lighter is under a column wide, and has few enough stacks to expand at a key press.
static const double HEAVY_PERCENT = 0.25;

static uint64_t mix(uint64_t key, const struct profile *profile, string_id id) {
    struct text text = profile_text(profile, id);
    return hash_pair(key, hash_bytes(text.data, text.len));
}

static uint64_t key_of(const struct profile *profile, const struct function *function) {
    uint64_t key = function->by_position
                       ? hash_pair(id_pair(function->line, function->column), function->code_start)
                       : 0;
    key = mix(key, profile, function->name);
    key = mix(key, profile, function->file);
    return mix(key, profile, profile->libraries.items[function->library].name);
}

void figures_name_functions(struct figures *figures, bool full_names) {
    const struct profile *profile = figures->profile;
    labels_free(&figures->labels);
    memory_free(figures->keys);
    figures->labels = labels_make(profile, full_names);
    figures->keys = NEW_ZEROED(uint64_t, profile->functions.len);
    for (function_id id = 1; id < profile->functions.len; id++)
        figures->keys[id] = key_of(profile, &profile->functions.items[id]);
}

struct figures *figures_new(const struct subset *subset, bool full_names) {
    struct figures *figures = NEW(struct figures);
    figures->subset = subset;
    figures->profile = subset->profile;
    figures_name_functions(figures, full_names);
    for (size_t part = 0; part < PART_COUNT; part++)
        pthread_mutex_init(&figures->locks[part], NULL);
    // The subset makes these on first use, which two threads must not do at once.
    subset_order(subset);
    subset_subtree_weights(subset);
    return figures;
}

void figures_drop(struct figures **figures) {
    struct figures *old = *figures;
    if (!old)
        return;
    figures_stop(old);
    for (size_t by = 0; by < GROUPING_COUNT; by++)
        totals_free(&old->totals[by]);
    for (size_t part = 0; part < PART_COUNT; part++)
        pthread_mutex_destroy(&old->locks[part]);
    call_tree_drop(&old->trees[false]);
    call_tree_drop(&old->trees[true]);
    labels_free(&old->labels);
    memory_free(old->hottest_lines);
    memory_free(old->keys);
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
            totals_compute(figures->subset, (enum group_by)part, TOTALS_TOTAL | TOTALS_COUNT);
    return true;
}

static void need(struct figures *figures, size_t part) {
    pthread_mutex_lock(&figures->locks[part]);
    if (!figures->done[part])
        figures->done[part] = compute(figures, part);
    pthread_mutex_unlock(&figures->locks[part]);
}

static void compute_all(void *context) {
    static const size_t likeliest_first[PART_COUNT] = {
        PART_HOTTEST_LINES, PART_TREE, BY_FUNCTION, PART_INVERTED, BY_LINE, BY_FILE,
        BY_LIBRARY,         BY_CRATE,  BY_THREAD,   BY_CATEGORY};
    struct figures *figures = context;
    for (size_t i = 0; i < PART_COUNT && !atomic_load(&figures->stopping); i++)
        need(figures, likeliest_first[i]);
}

// Signals go to the thread that draws, so that nothing is drawn after the terminal is restored.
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

const struct totals *figures_totals(struct figures *figures, enum group_by by) {
    need(figures, by);
    return &figures->totals[by];
}

struct call_tree *figures_tree(struct figures *figures, bool inverted) {
    need(figures, inverted ? PART_INVERTED : PART_TREE);
    return figures->trees[inverted];
}

const struct site *figures_hottest_lines(struct figures *figures) {
    need(figures, PART_HOTTEST_LINES);
    return figures->hottest_lines;
}

function_id figures_find(struct figures *figures, uint64_t key) {
    const struct totals *totals = figures_totals(figures, BY_FUNCTION);
    VECTOR_EACH (group, &totals->groups) {
        if (figures->keys[group->function] == key && (group->total != 0 || group->self != 0))
            return group->function;
    }
    SCOPED(vector_free) u32_vector first = totals_rank(totals, figures->subset, SORT_SELF, 1, NULL);
    return first.len ? first.items[0] : 0;
}
