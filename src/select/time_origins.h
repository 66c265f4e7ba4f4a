// The moment on each file's clock from which times are counted.
#pragma once

#include "model/profile.h"

// By source: its time zero, or without samples its first marker or reading. The caller frees them.
double *time_origins_find(const struct profile *profile, const struct weight *weight);
