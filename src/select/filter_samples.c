// Choosing samples: by thread, process and binary, and by what their stacks hold.
#include "select/filter.h"

#include "select/idle.h"
#include "select/row_costs.h"

// samply writes a reused id as "4312.1".
static bool id_matches(struct text id, const char *wanted) {
    return text_strip_prefix(&id, wanted) && (!id.len || id.data[0] == '.');
}

// As thread_label shows it.
static string_id thread_name(const struct thread *thread) {
    return thread->name ? thread->name : thread->process;
}

static bool thread_matches(const struct profile *profile, const struct thread *thread,
                           const char *wanted, bool by_pid) {
    if (by_pid)
        return id_matches(profile_text(profile, thread->pid), wanted);
    return strcasestr(profile_string(profile, thread_name(thread)), wanted) ||
           id_matches(profile_text(profile, thread->tid), wanted);
}

static void warn_no_thread(struct filter *filter, const char *wanted, bool by_pid) {
    enum { LISTED = 6 };
    const struct profile *profile = filter->profile;
    struct nearest nearest = {.wanted = wanted};
    SCOPED(id_map_free) struct id_map seen = {0};
    LOCAL_BUFFER(what);
    buffer_add_string(&what, by_pid ? "process" : "thread");
    VECTOR_EACH (thread, &profile->threads) {
        string_id name = thread_name(thread);
        string_id known = by_pid ? thread->pid : name ? name : thread->tid;
        if (!known || (*id_map_at(&seen, known))++)
            continue;
        nearest_offer_part(&nearest, profile_string(profile, known));
        if (seen.len <= LISTED)
            buffer_printf(&what, "%s%.40s",
                          seen.len > 1 ? ", " : " (there are: ", profile_string(profile, known));
    }
    buffer_add_string(&what, seen.len > LISTED ? ", …)" : seen.len ? ")" : " (none is recorded)");
    warnings_add_unmatched(&filter->subset->warnings, by_pid ? "--pid" : "--thread",
                           buffer_string(&what), &nearest);
}

static void narrow_threads(struct filter *filter, const string_vector *choices, bool by_pid) {
    const struct profile *profile = filter->profile;
    if (!choices->len)
        return;
    OWNED bool *chosen = NEW_ZEROED(bool, profile->threads.len);
    VECTOR_EACH (wanted, choices) {
        bool any = false;
        for (size_t id = 1; id < profile->threads.len; id++)
            if (thread_matches(profile, &profile->threads.items[id], *wanted, by_pid))
                any = chosen[id] = true;
        if (!any)
            warn_no_thread(filter, *wanted, by_pid);
    }
    for (size_t id = 0; id < profile->threads.len; id++)
        filter->subset->thread_selected[id] &= chosen[id];
}

// By stack id: whether any of its frames is marked.
static bool *stacks_holding(const struct subset *subset, const bool *marked_frames) {
    bool *holds = NEW_ZEROED(bool, subset->node_count);
    for (size_t id = 1; id < subset->node_count; id++)
        holds[id] = holds[subset->nodes[id].parent] | marked_frames[subset->nodes[id].frame];
    return holds;
}

static void warn_no_binary(struct filter *filter) {
    const struct profile *profile = filter->profile;
    struct nearest nearest = {.wanted = text_base_name(text_of(filter->selection->binary)).data};
    for (library_id id = 1; id < profile->libraries.len; id++)
        nearest_offer(&nearest, profile_library_name(profile, id));
    warnings_add_unmatched(&filter->subset->warnings, "--binary", "library of the profile",
                           &nearest);
}

static void narrow_to_binary(struct filter *filter) {
    const struct profile *profile = filter->profile;
    struct subset *subset = filter->subset;
    OWNED bool *in_binary = NEW_ZEROED(bool, subset->frame_count);
    if (!profile->main_library)
        warn_no_binary(filter);
    for (size_t id = 1; profile->main_library && id < subset->frame_count; id++)
        in_binary[id] =
            profile->libraries.items[subset->frames[id].library].canonical == profile->main_library;
    OWNED bool *ran = NEW_ZEROED(bool, profile->threads.len);
    for (size_t i = 0; i < subset->row_count; i++)
        if (!ran[subset->rows[i].thread])
            ran[subset->rows[i].thread] = in_binary[subset->nodes[subset->rows[i].stack].frame];
    // Most threads are settled by a leaf in the binary; only the others need whole stacks.
    OWNED bool *holds = NULL;
    for (size_t i = 0; i < subset->row_count; i++) {
        if (ran[subset->rows[i].thread])
            continue;
        if (!holds)
            holds = stacks_holding(subset, in_binary);
        ran[subset->rows[i].thread] = holds[subset->rows[i].stack];
    }
    for (size_t id = 0; id < profile->threads.len; id++)
        subset->thread_selected[id] &= ran[id];
}

static void select_threads(struct filter *filter) {
    struct subset *subset = filter->subset;
    memset(subset->thread_selected, true, filter->profile->threads.len);
    narrow_threads(filter, &filter->selection->threads, false);
    narrow_threads(filter, &filter->selection->pids, true);
    if (filter->selection->binary)
        narrow_to_binary(filter);
    if (!memchr(subset->thread_selected, false, filter->profile->threads.len))
        return;
    OWNED bool *keep = NEW_ARRAY(bool, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++)
        keep[i] = subset->thread_selected[subset->rows[i].thread];
    if (memchr(keep, false, subset->row_count))
        filter_keep_rows(subset, keep);
}

static bool select_by_content(struct filter *filter, const char *pattern, bool keep_matches) {
    struct subset *subset = filter->subset;
    OWNED bool *functions = NEW_ZEROED(bool, filter->profile->functions.len);
    if (!filter_match_functions(filter, keep_matches ? "--focus" : "--ignore", pattern, functions))
        return false;
    OWNED bool *frames = NEW_ZEROED(bool, subset->frame_count);
    for (frame_id id = 1; id < subset->frame_count; id++)
        for (uint32_t level = 0; level < filter_levels(filter, &subset->frames[id]); level++)
            frames[id] |= functions[subset_site(subset, id, level)->function];
    OWNED bool *holds = stacks_holding(subset, frames);
    OWNED bool *keep = NEW_ARRAY(bool, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++)
        keep[i] = holds[subset->rows[i].stack] == keep_matches;
    filter_keep_rows(subset, keep);
    return true;
}

static void drop_idle(struct subset *subset) {
    for (size_t i = 0; i < subset->row_count; i++)
        subset->states |= 1U << row_state(&subset->rows[i]);
    SCOPED(idle_free) struct idle idle = idle_find(subset);
    for (size_t i = 0; idle.rows && i < subset->row_count; i++)
        idle.rows[i] = !idle.rows[i];
    if (idle.rows)
        filter_keep_rows(subset, idle.rows);
}

static bool select_by_cost(struct filter *filter) {
    enum cost wanted;
    if (!cost_parse(filter->selection->cost, &wanted, filter->err))
        return false;
    struct subset *subset = filter->subset;
    OWNED uint8_t *costs = row_costs_find(subset, NULL);
    OWNED bool *keep = NEW_ARRAY(bool, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++)
        keep[i] = costs[i] == wanted;
    filter_keep_rows(subset, keep);
    return true;
}

bool filter_samples(struct filter *filter) {
    if (filter->selection->no_idle) // first, since it judges each thread beside the others
        drop_idle(filter->subset);
    select_threads(filter);
    if (filter->selection->cost && !select_by_cost(filter))
        return false;
    VECTOR_EACH (pattern, &filter->selection->focus) {
        if (!select_by_content(filter, *pattern, true))
            return false;
    }
    VECTOR_EACH (pattern, &filter->selection->ignore) {
        if (!select_by_content(filter, *pattern, false))
            return false;
    }
    return true;
}
