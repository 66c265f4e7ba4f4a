#include "analysis/health/starvation.h"

#include "select/idle.h"

// All threads in the same span of time, by another weight. NULL if that was not kept.
static struct subset *open_weight(const struct subset *subset, const char *name) {
    weight_id id;
    if (!profile_offers(subset->profile, name) || !profile_find_weight(subset->profile, name, &id))
        return NULL;
    struct selection selection = {.weight = name, .time = subset->time};
    selection.time.scale = 0;
    return subset_new(subset->profile, &selection, &(struct limits){0}, &(struct error){0});
}

struct subset *starvation_open_wall(const struct subset *subset) {
    struct subset *wall =
        profile_offers(subset->profile, "wait") ? open_weight(subset, "wall") : NULL;
    if (wall && !wall->cpu)
        subset_drop(&wall);
    return wall;
}

// The threads were ready to run for most of the time without CPU, and for longer than anything
// held them up.
static bool was_mostly_ready(const struct subset *wall, double missing) {
    SCOPED(idle_free) struct idle idle = idle_find(wall);
    double ready = 0, blocked = 0;
    for (size_t i = 0; i < wall->row_count; i++) {
        if (row_state(&wall->rows[i]) != CPU_WAITING)
            ready += wall->weights[i] - wall->cpu[i];
        else if (!idle_has_row(&idle, i))
            blocked += wall->weights[i];
    }
    return ready >= missing / 2 && ready > blocked;
}

// The waits of all threads together are too few to explain the time without CPU. A join only
// repeats what the joined thread did, but other idling may be all that the program does.
static bool was_seldom_blocked(const struct subset *waits, double missing) {
    SCOPED(idle_free) struct idle idle = idle_find(waits);
    return waits->total - idle.joining < missing / 2;
}

bool starvation_explains(const struct subset *subset, double missing) {
    SCOPED(subset_drop) struct subset *wall = starvation_open_wall(subset);
    if (wall)
        return was_mostly_ready(wall, missing);
    bool omits_short_waits = strcmp(subset->profile->sources.items[0].format, "jfr") == 0;
    SCOPED(subset_drop)
    struct subset *waits = omits_short_waits ? NULL : open_weight(subset, "wait");
    return waits && was_seldom_blocked(waits, missing);
}
