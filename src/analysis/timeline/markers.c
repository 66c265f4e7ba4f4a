#include "analysis/timeline/markers.h"

#include "select/time_origins.h"

struct scope {
    const struct subset *subset;
    double *origins;    // by source
    struct id_map pids; // that have a selected thread
    bool any_thread, all_threads;
};

// Across files, a filter may have judged only the thread that stands for its namesakes.
static bool is_selected(const struct subset *subset, thread_id id) {
    return subset->thread_selected[id] ||
           subset->thread_selected[id ? subset->profile->threads.items[id].namesakes : 0];
}

static struct scope scope_make(const struct subset *subset) {
    struct scope scope = {.subset = subset,
                          .origins = time_origins_find(subset->profile, subset->weight),
                          .all_threads = true};
    for (thread_id id = 0; id < subset->profile->threads.len; id++) {
        bool selected = is_selected(subset, id);
        scope.any_thread |= selected;
        scope.all_threads &= selected;
        *id_map_at(&scope.pids, subset->profile->threads.items[id].pid) |= selected;
    }
    return scope;
}

static bool covers_selection(const struct scope *scope, const struct marker *marker) {
    const struct thread *thread = &scope->subset->profile->threads.items[marker->thread];
    return marker->reach == REACH_THREAD    ? is_selected(scope->subset, marker->thread)
           : marker->reach == REACH_PROCESS ? id_map_get(&scope->pids, thread->pid) != 0
                                            : scope->any_thread;
}

// Leaves the start of the first piece that the time filters leave, and the length of them all.
// False if there is none.
static bool cut_to_time(const struct scope *scope, struct marker *marker) {
    const struct subset *subset = scope->subset;
    thread_id thread = marker->reach == REACH_THREAD ? marker->thread : ANY_THREAD;
    double start = marker->start - scope->origins[marker->source];
    double end = start + marker->duration;
    struct window window;
    if (!windows_next(&subset->during, &subset->time, marker->source, thread, start, &window) ||
        (window.from > start && window.from >= end))
        return false;
    marker->start = window.from;
    if (window.from == start && window.to >= end)
        return true;
    marker->duration = 0;
    do
        marker->duration += fmin(window.to, end) - window.from;
    while (
        windows_next(&subset->during, &subset->time, marker->source, thread, window.to, &window) &&
        window.from < end);
    return true;
}

static int compare_totals(const void *left, const void *right, const void *profile) {
    const struct marker_total *a = left;
    const struct marker_total *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total)
           : a->count != b->count
               ? COMPARE(b->count, a->count)
               : strcmp(profile_string(profile, a->name), profile_string(profile, b->name));
}

static void add_up_markers(struct marker_totals *totals, const struct scope *scope) {
    SCOPED(id_map_free) struct id_map numbers = {0};
    VECTOR_EACH (recorded, &scope->subset->profile->marked.markers) {
        struct marker marker = *recorded;
        if (!covers_selection(scope, &marker) || !cut_to_time(scope, &marker))
            continue;
        uint32_t *number = id_map_at(&numbers, marker.name);
        if (!*number || !totals->markers.items) {
            VECTOR_PUSH(&totals->markers, (struct marker_total){.name = marker.name});
            *number = (uint32_t)totals->markers.len;
        }
        struct marker_total *total = &totals->markers.items[*number - 1];
        if (!total->count++ || marker.duration > total->longest ||
            (marker.duration == total->longest && marker.start < total->longest_start)) {
            total->longest = marker.duration;
            total->longest_start = marker.start;
            total->longest_detail = marker.detail;
        }
        total->total += marker.duration;
        total->incomplete += marker.incomplete;
    }
    VECTOR_SORT(&totals->markers, compare_totals, scope->subset->profile);
}

static void add_reading(struct counter_range *range, double time, double value) {
    bool is_first = !range->readings++;
    range->min = is_first ? value : fmin(range->min, value);
    range->max = is_first ? value : fmax(range->max, value);
    if (is_first || time < range->first_time) {
        range->first = value;
        range->first_time = time;
    }
    if (is_first || time >= range->last_time) {
        range->last = value;
        range->last_time = time;
    }
}

static void add_up_counters(struct marker_totals *totals, const struct scope *scope) {
    const struct marker_tables *tables = &scope->subset->profile->marked;
    OWNED struct counter_range *ranges = NEW_ZEROED(struct counter_range, tables->counters.len);
    VECTOR_EACH (reading, &tables->readings) {
        const struct counter_series *counter = &tables->counters.items[reading->counter];
        bool selected = scope->all_threads ||
                        (counter->pid ? id_map_get(&scope->pids, counter->pid) : scope->any_thread);
        struct marker instant = {
            .start = reading->time, .source = counter->source, .reach = REACH_FILE};
        if (selected && cut_to_time(scope, &instant))
            add_reading(&ranges[reading->counter], instant.start, reading->value);
    }
    for (size_t i = 0; i < tables->counters.len; i++) {
        ranges[i].counter = &tables->counters.items[i];
        if (ranges[i].readings)
            VECTOR_PUSH(&totals->counters, ranges[i]);
    }
}

static void scope_free(struct scope *scope) {
    memory_free(scope->origins);
    id_map_free(&scope->pids);
}

struct marker_totals marker_totals_compute(const struct subset *subset) {
    struct marker_totals totals = {0};
    SCOPED(scope_free) struct scope scope = scope_make(subset);
    add_up_markers(&totals, &scope);
    add_up_counters(&totals, &scope);
    return totals;
}

marker_list markers_select(const struct subset *subset) {
    marker_list markers = {0};
    SCOPED(scope_free) struct scope scope = scope_make(subset);
    VECTOR_EACH (recorded, &subset->profile->marked.markers) {
        struct marker marker = *recorded;
        if (covers_selection(&scope, &marker) && cut_to_time(&scope, &marker))
            VECTOR_PUSH(&markers, marker);
    }
    return markers;
}

void marker_totals_free(struct marker_totals *totals) {
    vector_free(&totals->markers);
    vector_free(&totals->counters);
}
