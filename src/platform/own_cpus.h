// Keeps profq's threads off the CPUs that a recorded program is using. Symbols are read on several
// threads while the program starts, and the scheduler would give some of them the program's CPU.
#pragma once

#include "base/common.h"

struct own_cpus;

// NULL if profq has no choice of CPUs. The other functions then do nothing.
struct own_cpus *own_cpus_new(void);
void own_cpus_note_use(struct own_cpus *own, size_t cpu);
// Moves every thread off the CPUs whose use was noted since the last move, unless that leaves none.
void own_cpus_give_way(struct own_cpus *own);
// Gives every thread its CPUs back.
void own_cpus_drop(struct own_cpus **own);
