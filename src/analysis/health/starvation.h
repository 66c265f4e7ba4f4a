// Whether a program that used little CPU was waiting for a core, as the file's other weights show.
#pragma once

#include "select/subset.h"

// All threads in the subset's span of time, by the weight `wall`. NULL unless that was kept and was
// made of switches, and so has all CPU time, sampled or not, and the time spent ready to run.
struct subset *starvation_open_wall(const struct subset *subset);

// `missing` is the elapsed time less the CPU time. False if it is not known.
bool starvation_explains(const struct subset *subset, double missing);
