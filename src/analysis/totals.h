// Self and total weight by function, or by any other group of sites.
#pragma once

#include "analysis/row_groups.h"

struct group {
    const char *name;     // never shortened
    function_id function; // BY_FUNCTION, where it is also the group's index; BY_LINE, the heaviest
    string_id file;       // BY_LINE and BY_FILE
    uint32_t line;        // BY_LINE
    // BY_LINE: how many more have weight on it. BY_FUNCTION: how many more it stands for.
    uint32_t other_functions;
    double self, total;
    double count;      // samples that hold the group, or its calls
    double self_count; // samples that end in it
    double self_cpu;   // nanoseconds, where the subset has them
};

enum totals_parts {
    TOTALS_SELF = 0,
    TOTALS_TOTAL = 1,
    TOTALS_COUNT = 2,
};

// Groups of which the subset has no sample are present, with zeros.
struct totals {
    VECTOR(struct group) groups;
    struct arena names;
};

struct totals totals_by_key(const struct subset *subset, struct grouping_key key, unsigned parts);

// For any grouping but BY_TAG.
static inline struct totals totals_compute(const struct subset *subset, enum group_by by,
                                           unsigned parts) {
    return totals_by_key(subset, (struct grouping_key){.by = by}, parts);
}

// For groupings of one's own. `group_of` gives an index below `count` for a level of a frame, and
// is called once for each; the groups have no names.
typedef uint32_t group_function(void *context, frame_id frame, uint32_t level);
struct totals totals_compute_custom(const struct subset *subset, size_t count,
                                    group_function *group_of, void *context, unsigned parts);
void totals_free(struct totals *totals);

enum sort_by { SORT_SELF, SORT_TOTAL, SORT_COUNT, SORT_NAME };

// The indexes of the groups that have any weight or calls, heaviest first and then by name. Only
// the first `limit` are returned, unless that is 0; `*present` may be NULL, else gets how many
// there are.
u32_vector totals_rank(const struct totals *totals, const struct subset *subset, enum sort_by by,
                       size_t limit, size_t *present);

// Orders functions by name, library, file and position: the tie-break everywhere.
int function_compare(const struct profile *profile, function_id a, function_id b);

// By function id: the source line with the most self weight, or zeros. The caller frees it.
struct site *totals_hottest_lines(const struct subset *subset);
// The same for any site and weight of each frame. A frame's site may be NULL.
struct site *totals_heaviest_sites(const struct subset *subset, const struct site *const *sites,
                                   const double *weights);
