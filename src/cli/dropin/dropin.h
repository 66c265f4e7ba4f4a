// Layout that the drop-in commands share, as their scripts have it.
#pragma once

#include "cli/delivery.h"
#include "cli/loading.h"
#include "output/results/ranking.h"

// Appends the name made safe, and cut to end in "..." if it is wider than `columns`.
void dropin_clip(struct buffer *out, const char *name, size_t columns);
// The same, padded with spaces to exactly `columns`.
void dropin_pad(struct buffer *out, const char *name, size_t columns);
// A line of 70 of this character.
void dropin_rule(struct sink *out, const char *character);

// The scripts' layouts have no place for filters or warnings, so these become asides.
void dropin_add_asides(struct rendering *to, const struct query *query,
                       const struct warnings *warnings);
