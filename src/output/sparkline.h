// Figures over time as one line of text, with a column for each slice.
#pragma once

#include "analysis/timeline/episodes.h"
#include "base/buffer.h"

// The largest absolute value; 0 if none is known.
double sparkline_peak(const double *values, size_t count);

// Each of these appends one line. This one has bars, of which the peak's is full, and dots for 0.
void sparkline_bars(struct buffer *out, const double *values, size_t count);
// Round times, each starting in its column.
void sparkline_axis(struct buffer *out, const struct time_grid *grid);
// Each phase's letter where it starts, and a rule for as long as it lasts.
void sparkline_phases(struct buffer *out, const struct time_grid *grid, const episode_list *phases);
// A rule for as long as the span lasts.
void sparkline_span(struct buffer *out, const struct time_grid *grid, struct time_span span);
// A mark under each spike.
void sparkline_spikes(struct buffer *out, const struct time_grid *grid, const episode_list *spikes);

static inline char phase_letter(size_t index) {
    return (char)('A' + index % ('Z' - 'A' + 1));
}
