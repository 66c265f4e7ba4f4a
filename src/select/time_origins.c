#include "select/time_origins.h"

#include <math.h>

double *time_origins_find(const struct profile *profile, const struct weight *weight) {
    const struct marker_tables *tables = &profile->marked;
    const struct weight_part *parts = weight->parts.items;
    double *origins = NEW_ARRAY(double, weight->parts.len);
    for (size_t source = 0; source < weight->parts.len; source++)
        origins[source] = parts[source].has_times ? parts[source].start : HUGE_VAL;
    VECTOR_EACH (marker, &tables->markers) {
        if (!parts[marker->source].has_times)
            origins[marker->source] = fmin(origins[marker->source], marker->start);
    }
    VECTOR_EACH (reading, &tables->readings) {
        uint32_t source = tables->counters.items[reading->counter].source;
        if (!parts[source].has_times)
            origins[source] = fmin(origins[source], reading->time);
    }
    return origins;
}
