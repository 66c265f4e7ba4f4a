// The names of perf's events, as both of its formats spell them.
#pragma once

#include "base/string_pool.h"

// "cycles" of "cycles:Pu" and of "cycles/period=9/u", but all of "sched:sched_switch".
struct text perf_event_without_modifiers(const char *name);

// A CPU with several kinds of core has an event for each. This is the name that they share:
// "cycles:P" for "cpu_atom/cycles/P". It is 0 for an event that belongs to no kind of core.
string_id perf_event_on_all_cores(struct string_pool *strings, string_id name);

// Whether the processor was asked for the exact address of each sample, as by "cycles:pp".
bool perf_event_is_precise(const char *name);
