// Units of time and size, which files give as free text.
#pragma once

#include "base/text.h"
#include "model/weight.h"

struct spelled_unit {
    enum unit unit;
    double size; // of one, in nanoseconds or bytes
};

// Takes words, abbreviations and symbols, in any case. Anything else is a count, of size 1.
struct spelled_unit unit_spelled(struct text spelling);
