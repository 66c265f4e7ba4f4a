// Sums of a thread's ordinary samples by the file's own stack rows. Adding each sum to the profile
// once, in the order of the stacks, is several times faster than adding each sample.
#pragma once

#include "read/firefox/stacks.h"

struct stack_sums {
    struct stack_sum {
        uint32_t samples, cpu; // in the file's unit
    } * entries;
    size_t stack_count;
    bool has_cpu;
};

// False for any sample but one of weight 1 that has a stack and was running, or may have been.
static inline bool stack_sums_add(struct stack_sums *sums, double stack, double weight,
                                  double cpu) {
    if (!is_index(stack, sums->stack_count) || (weight != 1 && !isnan(weight)) ||
        (sums->has_cpu && !(cpu > 0 && is_index(cpu, INT32_MAX))))
        return false;
    struct stack_sum *entry = &sums->entries[(int64_t)stack];
    if ((entry->samples | entry->cpu) > INT32_MAX)
        return false;
    entry->samples++;
    entry->cpu += sums->has_cpu ? (uint32_t)(int64_t)cpu : 0;
    return true;
}

static inline void stack_sums_free(struct stack_sums *sums) {
    memory_free(sums->entries);
}
