// Making one function of all the code that a JIT compiler made for it, for --merge-tiers.
#pragma once

#include "model/profile.h"

// Before profile_freeze. Functions get new ids.
void tiers_merge(struct profile *profile);
