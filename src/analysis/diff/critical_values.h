// How many standard errors a difference must exceed to be significant, on either side of zero.
#pragma once

#include "base/vector.h"

// Start as {.freedom = N} for Student's t with N degrees of freedom, or as zeros for the normal
// distribution.
struct critical_values {
    size_t freedom;
    double_vector known; // private
};

// `level` is the chance of exceeding the result, between 0 and 1. It is rounded down by up to 9%,
// so that thousands of rows share a few searches.
double critical_value(struct critical_values *values, double level);
void critical_values_free(struct critical_values *values);
