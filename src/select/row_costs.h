// The kind of cost of each row, from its stack as it was recorded: --hide and --mine change none.
#pragma once

#include "names/costs.h"
#include "select/subset.h"

// What the profile should have kept. Only a weight of its own tells a JVM's monitors from its
// sleeps.
enum { ROW_COSTS_KEEP = KEEP_CAUSES };

// An enum cost for each of the subset's rows. `costs` may be NULL. The caller frees the result.
uint8_t *row_costs_find(const struct subset *subset, const struct function_costs *costs);
