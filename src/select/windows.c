#include "select/windows.h"

#include "select/time_origins.h"

enum { REACH_ANY = REACH_FILE + 1, REACH_BITS = 2 };

static uint64_t owner_of(const struct profile *profile, uint32_t source, unsigned reach,
                         thread_id thread) {
    uint32_t id = reach == REACH_THREAD    ? (uint32_t)thread
                  : reach == REACH_PROCESS ? (uint32_t)profile->threads.items[thread].pid
                                           : 0;
    return id_pair(source << REACH_BITS | reach, id);
}

static void warn_of_unknown(const struct profile *profile, const char *name,
                            struct warnings *warnings) {
    struct nearest nearest = {.wanted = name};
    SCOPED(id_map_free) struct id_map seen = {0};
    VECTOR_EACH (marker, &profile->marked.markers) {
        const string_id spellings[] = {marker->name, marker->detail};
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            if (spellings[i] && !(*id_map_at(&seen, spellings[i]))++)
                nearest_offer_part(&nearest, profile_string(profile, spellings[i]));
    }
    warnings_add_unmatched(warnings, "--during",
                           !seen.len       ? "marker (none is recorded)"
                           : nearest.count ? "marker"
                                           : "marker ('profq timeline' lists them)",
                           &nearest);
}

static void add_named(struct windows *windows, const double *origins, const char *name,
                      struct warnings *warnings) {
    const struct profile *profile = windows->profile;
    struct text wanted = text_of(name);
    size_t found = 0, known = windows->list.len;
    VECTOR_EACH (marker, &profile->marked.markers) {
        if (!text_equal(profile_text(profile, marker->name), wanted) &&
            !(marker->detail && text_equal(profile_text(profile, marker->detail), wanted)))
            continue;
        found++;
        double from = marker->start - origins[marker->source];
        const unsigned reaches[] = {marker->reach, REACH_ANY};
        for (size_t i = 0; marker->duration > 0 && i < COUNT_OF(reaches); i++)
            VECTOR_PUSH(&windows->list, (struct window){owner_of(profile, marker->source,
                                                                 reaches[i], marker->thread),
                                                        from, from + marker->duration});
    }
    if (!found)
        warn_of_unknown(profile, name, warnings);
    else if (windows->list.len == known)
        warnings_add(warnings, "no-match",
                     "--during '%s' matches only instants, which hold no samples; give --time a "
                     "range around one",
                     name);
}

static int compare_windows(const void *left, const void *right, const void *context) {
    (void)context;
    const struct window *a = left;
    const struct window *b = right;
    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a->from, b->from);
}

struct windows windows_make(const struct profile *profile, const struct weight *weight,
                            const string_vector *names, struct warnings *warnings) {
    struct windows windows = {.profile = names->len ? profile : NULL};
    OWNED double *origins = names->len ? time_origins_find(profile, weight) : NULL;
    VECTOR_EACH (name, names) {
        add_named(&windows, origins, *name, warnings);
    }
    VECTOR_SORT(&windows.list, compare_windows, NULL);
    size_t kept = 0;
    VECTOR_EACH (window, &windows.list) {
        struct window *last = kept ? &windows.list.items[kept - 1] : NULL;
        if (last && last->owner == window->owner && window->from <= last->to)
            last->to = fmax(last->to, window->to);
        else
            windows.list.items[kept++] = *window;
    }
    windows.list.len = kept;
    return windows;
}

void windows_free(struct windows *windows) {
    vector_free(&windows->list);
}

// Replaces `best` if the owner has an earlier window that ends after `time`.
static void find_earlier(const struct windows *windows, uint64_t owner, double time,
                         struct window *best) {
    const struct window *list = windows->list.items;
    size_t low = 0;
    for (size_t high = windows->list.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list[middle].owner < owner || (list[middle].owner == owner && list[middle].to <= time))
            low = middle + 1;
        else
            high = middle;
    }
    if (low < windows->list.len && list[low].owner == owner && list[low].from < best->from)
        *best = list[low];
}

bool windows_next(const struct windows *windows, const struct time_range *range, uint32_t source,
                  thread_id thread, double time, struct window *next) {
    time = range->spelled ? fmax(time, range->from) : time;
    *next = (struct window){.from = windows->profile ? HUGE_VAL : time, .to = HUGE_VAL};
    unsigned first = thread == ANY_THREAD ? REACH_ANY : REACH_THREAD;
    unsigned last = thread == ANY_THREAD ? REACH_ANY : REACH_FILE;
    for (unsigned reach = first; windows->profile && reach <= last; reach++)
        find_earlier(windows, owner_of(windows->profile, source, reach, thread), time, next);
    next->from = fmax(next->from, time);
    next->to = range->spelled ? fmin(next->to, range->to) : next->to;
    return next->from < next->to;
}
