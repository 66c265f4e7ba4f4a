// The groupings that put each sample in one group: by its thread, its tags or its cost.
#pragma once

#include "analysis/grouping_key.h"
#include "select/subset.h"

struct row_group {
    const char *label;     // unique within the profile: "worker (4312)"
    const char *name, *id; // its two parts, either of which may be ""; the id differs between runs
};

struct row_groups {
    VECTOR(struct row_group) list; // under BY_THREAD, by thread id
    bool by_tags;
    uint32_t *of_key; // the group of each thread, or of each tag set
    uint8_t *costs;   // in its place under BY_COST: the group of each row
    const struct row *rows;
    struct arena text;
};

struct row_groups row_groups_make(const struct subset *subset, struct grouping_key key);
void row_groups_free(struct row_groups *groups);

// The row must be one of the subset's.
static inline uint32_t row_group_of(const struct row_groups *groups, const struct row *row) {
    if (groups->costs)
        return groups->costs[row - groups->rows];
    return groups->by_tags ? groups->of_key[row_tags(row)] : groups->of_key[row->thread];
}

// Warns if the grouping puts every sample in one group for want of what it groups by.
void row_groups_check(const struct subset *subset, struct grouping_key key,
                      struct warnings *warnings);

// "name (tid)", or as much of that as is known.
const char *thread_label(const struct profile *profile, thread_id id, struct arena *arena);
