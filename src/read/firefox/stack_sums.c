#include "read/firefox/stack_sums.h"

void stack_sums_add(struct stack_sums *sums, const struct firefox_table *table, size_t first,
                    size_t len, struct summed_span *span) {
    const struct number_column *columns = table->columns;
    int32_t stacks[COLUMN_SPAN], weights[COLUMN_SPAN], cpus[COLUMN_SPAN];
    bool are_whole = sums->entries &&
                     column_get_integers(&columns[COL_STACK], first, len, -1, stacks) &&
                     column_get_integers(&columns[COL_WEIGHT], first, len, 1, weights) &&
                     column_get_integers(&columns[COL_CPU], first, len, 0, cpus);
    const size_t stack_count = are_whole ? MIN(sums->stack_count, INT32_MAX) : 0;
    const int32_t cpu_min = sums->has_cpu, cpu_max = sums->cpu_max;
    struct stack_sum *entries = sums->entries;
    size_t taken = 0, left = 0;
    for (size_t i = 0; are_whole && i < len; i++)
        cache_prefetch(&entries[(uint32_t)stacks[i] < stack_count ? stacks[i] : 0]);
    for (size_t i = 0; i < len; i++) {
        if (UNLIKELY(!are_whole || (uint32_t)stacks[i] >= stack_count || weights[i] != 1 ||
                     cpus[i] < cpu_min || first + i == 0 ||
                     (entries[stacks[i]].samples | entries[stacks[i]].cpu) > INT32_MAX)) {
            span->left_places[left++] = (uint16_t)i;
            continue;
        }
        int32_t cpu = MIN(cpus[i], cpu_max);
        entries[stacks[i]].samples++;
        entries[stacks[i]].cpu += (uint32_t)cpu;
        span->stacks[taken] = stacks[i];
        span->cpus[taken] = cpu;
        span->taken_places[taken++] = (uint16_t)i;
    }
    span->taken = taken;
    span->left = left;
}
