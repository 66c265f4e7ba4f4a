// How many standard errors a difference must exceed to be significant, on either side of zero.
#pragma once

#include "base/vector.h"

// Those found so far. Start with zeros.
struct critical_values {
    VECTOR(double_vector) by_freedom;
};

// Of Student's t with `freedom` degrees, at least 1 and maybe fractional; HUGE_VAL gives the normal
// distribution. `level` is the chance of exceeding the result, between 0 and 1. It is rounded down
// by up to 9%, so that thousands of rows share a few searches.
double critical_value(struct critical_values *values, double freedom, double level);
void critical_values_free(struct critical_values *values);
