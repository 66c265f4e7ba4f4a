// Runs of plainly spelled items in a JSON array, which are most of a large profile. The functions
// start at a comma, stop at the comma or bracket after the last item that they take, and leave any
// other spelling to the ordinary scanner. The text must end in INPUT_PADDING zeros.
#pragma once

#include "base/simd.h"

enum { PLAIN_NULL = INT32_MIN };

// Takes null, and whole numbers of up to eight digits. Returns how many.
size_t plain_read_integers(const char **comma, int32_t *out, size_t capacity,
                           enum simd_width width);

// Takes numbers that have a point, with up to eight digits before it and seven after. Returns how
// many.
size_t plain_read_decimals(const char **comma, double *out, size_t capacity, enum simd_width width);

// Passes null, false, and numbers without a sign or an exponent.
const char *plain_skip_items(const char *comma, enum simd_width width);
