#include "read/firefox/stack_sums.h"

enum { LOOK_AHEAD = 32 };

struct stack_sums stack_sums_begin(const struct summed_thread *thread) {
    const struct firefox_table *table = &thread->context->own->tables[TABLE_SAMPLES];
    double cpu_max = thread->context->meta->cpu_max;
    struct stack_sums sums = {.stack_count = thread->stacks->stacks.len,
                              .has_cpu = table->columns[COL_CPU].len,
                              .cpu_max = cpu_max > 0 && cpu_max < INT32_MAX ? (int32_t)cpu_max
                                                                            : INT32_MAX};
    if (table->len >= sums.stack_count / 4)
        sums.entries = NEW_ZEROED(struct stack_sum, sums.stack_count);
    return sums;
}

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
    // A processor drops prefetches that come faster than memory answers, so they go in step.
    for (size_t ahead = 0; ahead < len + LOOK_AHEAD; ahead++) {
        if (are_whole && ahead < len)
            cache_prefetch(&entries[(uint32_t)stacks[ahead] < stack_count ? stacks[ahead] : 0]);
        if (ahead < LOOK_AHEAD)
            continue;
        size_t i = ahead - LOOK_AHEAD;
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

// The next of the file's stacks that have samples, in the profile's order. Returns how many.
static size_t next_sampled(const struct stack_sums *sums, const struct summed_thread *thread,
                           size_t *next, uint32_t stacks[COLUMN_SPAN]) {
    const u32_vector *order = &thread->stacks->rows_in_order;
    size_t len = 0, at = *next;
    for (; sums->entries && at < sums->stack_count && len < COLUMN_SPAN; at++) {
        if (at + LOOK_AHEAD < order->len)
            cache_prefetch(&sums->entries[order->items[at + LOOK_AHEAD]]);
        stacks[len] = order->len ? order->items[at] : (uint32_t)at;
        len += sums->entries[stacks[len]].samples > 0;
    }
    for (size_t i = 0; i < len; i++) {
        cache_prefetch(&thread->stacks->stacks.items[stacks[i]]);
        if (sums->walls)
            cache_prefetch(&sums->walls[stacks[i]]);
    }
    *next = at;
    return len;
}

void stack_sums_finish(const struct stack_sums *sums, const struct summed_thread *thread,
                       const struct firefox_weights *weights) {
    uint32_t stacks[COLUMN_SPAN];
    struct sample batch[COLUMN_SPAN];
    for (size_t next = 0, len; (len = next_sampled(sums, thread, &next, stacks));) {
        for (size_t i = 0; i < len; i++) {
            batch[i] = thread->common;
            batch[i].stack = thread->stacks->stacks.items[stacks[i]];
            batch[i].count = sums->entries[stacks[i]].samples;
            batch[i].cpu = sums->entries[stacks[i]].cpu * thread->context->meta->cpu_unit;
        }
        for (const struct firefox_kept *kept = weights->items; kept < weights->items + weights->len;
             kept++) {
            for (size_t i = 0; i < len; i++) {
                batch[i].column = kept->column;
                batch[i].weight = kept->kind == FIREFOX_SAMPLES ? batch[i].count
                                  : kept->kind == FIREFOX_CPU   ? batch[i].cpu
                                                                : sums->walls[stacks[i]];
            }
            builder_add_all(thread->context->builder, batch, len);
        }
    }
}

void summed_thread_make_rows(struct summed_thread *thread) {
    const struct firefox_table *table = &thread->context->own->tables[TABLE_SAMPLES];
    SCOPED(stack_sums_free) struct stack_sums sums = stack_sums_begin(thread);
    struct summed_span span;
    for (size_t first = 0; first < table->len; first += COLUMN_SPAN)
        stack_sums_add(&sums, table, first, MIN(table->len - first, COLUMN_SPAN), &span);
    thread->rows = NEW_ZEROED(uint32_t, sums.stack_count);
    struct sample sample = thread->common;
    uint32_t stacks[COLUMN_SPAN];
    for (size_t next = 0, len; (len = next_sampled(&sums, thread, &next, stacks));) {
        for (size_t i = 0; i < len; i++) {
            sample.stack = thread->stacks->stacks.items[stacks[i]];
            thread->rows[stacks[i]] =
                sample.stack ? builder_row(thread->context->builder, &sample) + 1 : 0;
        }
    }
}
