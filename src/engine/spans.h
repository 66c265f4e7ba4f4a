// A span of time for each side of a comparison, and what makes spans of different length
// comparable.
#pragma once

#include "analysis/diff/diff.h"
#include "engine/request.h"

enum span_measure {
    SPANS_AUTO, // sums if both spans run to the end of different files, else rates
    SPANS_RATE, // each run's weights are scaled to the length of the first span
    SPANS_SUM,
};

// Zeros ask for no spans.
struct span_question {
    const char *spelled[SIDE_COUNT]; // as --time takes them; one that is NULL is the whole file
    enum span_measure measure;
    bool one_file; // both sides are the same file, which is loaded once
};

struct spans {
    bool given;
    struct time_range ranges[SIDE_COUNT];
    bool as_rates;
    double reference;           // the length that weights are scaled to
    double lengths[SIDE_COUNT]; // the mean of a side's runs, as far as their files go
    bool scaled;                // some run's length differs from the reference
};

// Finds the mistakes that show without a profile. `shares` says that those are compared.
bool spans_begin(struct spans *spans, const struct span_question *question,
                 const struct request *request, bool shares, struct error *err);
// Sets the range that selects the span of one of a side's `runs`. Fails if it lies past the end.
bool spans_select(struct spans *spans, enum side side, size_t runs, const struct profile *profile,
                  struct time_range *range, struct error *err);
