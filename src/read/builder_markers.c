#include "read/builder_markers.h"

#include <math.h>

// Far beyond any measurement, and small enough that sums stay finite. False for NAN.
static bool is_usable(double number) {
    return fabs(number) < 1e100;
}

string_id builder_marker_text(struct builder *builder, struct text text) {
    return builder_string(builder, text_head(text, builder->options->input.limits.name_length));
}

void builder_add_marker(struct builder *builder, struct marker marker) {
    if (!is_usable(marker.start) || !is_usable(marker.duration)) {
        builder_skip_marker(builder);
        return;
    }
    marker.name = marker.name ? marker.name : builder_string(builder, text_of("(unnamed)"));
    marker.duration = fmax(marker.duration, 0);
    marker.source = (uint32_t)builder->profile->sources.len - 1;
    VECTOR_PUSH(&builder->profile->marked.markers, marker);
}

void builder_add_reading(struct builder *builder, struct counter_series counter, double time,
                         double value) {
    if (!is_usable(time) || !is_usable(value)) {
        builder_skip_marker(builder);
        return;
    }
    struct marker_tables *tables = &builder->profile->marked;
    counter.name = counter.name ? counter.name : builder_string(builder, text_of("(unnamed)"));
    uint32_t *number = id_map_at(&builder->counters_of_file, id_pair(counter.name, counter.pid));
    if (!*number) {
        counter.source = (uint32_t)builder->profile->sources.len - 1;
        VECTOR_PUSH(&tables->counters, counter);
        *number = (uint32_t)tables->counters.len;
    }
    VECTOR_PUSH(&tables->readings, (struct counter_reading){time, value, *number - 1});
}

void builder_end_markers(struct builder *builder) {
    if (builder->skipped_markers)
        builder_warn(builder, "skipped-markers",
                     "markers or counter values without a usable name, time or phase: %" PRIu64
                     "; they were left out",
                     builder->skipped_markers);
    builder->skipped_markers = 0;
    id_map_free(&builder->counters_of_file);
}
