// What a function spends time on, where its name says so: one table for every allocator and
// runtime.
#pragma once

#include "base/error.h"
#include "model/profile.h"

// Of two kinds on one stack, the later one here counts. So a system call that malloc makes is
// allocation, and an allocation that starts the collector is the collector.
enum cost {
    COST_OTHER,
    COST_COPYING,
    COST_SYSTEM_CALLS,
    COST_LOCKING,
    COST_ALLOCATION,
    COST_PAGE_FAULTS,
    COST_COMPILING,
    COST_GC,
    COST_COUNT,
};

// In the order of the enum.
#define COST_WORDS "other|copying|system-calls|locking|allocation|page-faults|compiling|gc"

const char *cost_name(enum cost cost);
bool cost_parse(const char *spelled, enum cost *cost, struct error *err);

struct function_costs {
    uint8_t *kinds; // enum cost, by function id
    // Own functions that answer for a cost beneath them. A copy constructor, a destructor or a
    // wrapper of malloc does not: its caller does.
    bool *answerable;
    // Named like a system call, as `send` is, with no file to say whose it is. It is one only if it
    // calls none of the program.
    bool *doubtful;
};

// `own` is by function id.
struct function_costs function_costs_find(const struct profile *profile, const bool *own);
void function_costs_free(struct function_costs *costs);
