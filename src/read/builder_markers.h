// Adding markers and counters. A reader looks for them only under KEEP_MARKERS, and adds them after
// their thread's samples. One without a usable time is left out with a warning.
#pragma once

#include "read/builder.h"

// A name or a detail. It may be a whole document, so it is clipped to the limit on names.
string_id builder_marker_text(struct builder *builder, struct text text);

// Sets the marker's `source`. One that ends before it starts becomes an instant.
void builder_add_marker(struct builder *builder, struct marker marker);
// Readings of one name and pid are of one counter.
void builder_add_reading(struct builder *builder, struct counter_series counter, double time,
                         double value);
// For a marker that the reader itself cannot make sense of.
static inline void builder_skip_marker(struct builder *builder) {
    builder->skipped_markers++;
}

// For builder.c.
void builder_end_markers(struct builder *builder);
