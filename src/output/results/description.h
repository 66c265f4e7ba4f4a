// A query in words, for the head of a result. Each function appends one line, without its end.
#pragma once

#include "engine/query.h"

// "profile.json.gz: samply profile of myapp".
void describe_source(const struct query *query, struct buffer *out);
// A space and the name, but " Time" for "Time_(10ns)": times are shown in units of their own.
void describe_weight_name(const char *name, enum unit unit, struct buffer *out);
// "4,181 samples at 1000 Hz (1.63 s of CPU) on 4 threads".
void describe_samples(const struct query *query, struct buffer *out);
// The same, and then " over 2.04 s; 0.8 cores in use", as far as those are known.
void describe_amount(const struct query *query, struct buffer *out);
// "Filters: --mine (80% of the profile's 4,181 samples is left)"; nothing if there are no filters.
void describe_filters(const struct query *query, struct buffer *out);
