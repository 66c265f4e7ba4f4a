// A short time log for a long thread. Each run of a few samples becomes one entry, with the weight
// of them all and the time and stack of one that is drawn by weight. So the weight over time stays
// right, and each stack's is right on average.
#pragma once

#include "read/builder.h"

enum { THINNED_ENTRIES = 16384 }; // a thread keeps from this many to twice as many

struct thinner {
    struct builder *builder;
    const stack_id *stacks; // by the file's own row
    struct sample common;   // the column, thread and state
    bool weighs_cpu;
    size_t run_len;    // in samples
    double run_length; // in nanoseconds: a run ends after this long, so that it spans no sleep

    // The rest is private.
    struct thinned_run {
        double start, count, weight, cpu;
        double time; // of the sample that was drawn
        size_t stack;
    } run;
    uint64_t chance;
    double earliest, latest;
};

// Only for thinner_add.
void thinner_end_run(struct thinner *thinner);

static inline void thinner_add(struct thinner *thinner, size_t stack, double time, double cpu) {
    struct thinned_run *run = &thinner->run;
    if (run->count == 0 || run->count >= (double)thinner->run_len ||
        !(fabs(time - run->start) <= thinner->run_length)) {
        thinner_end_run(thinner);
        run->start = time;
    }
    double weight = thinner->weighs_cpu ? cpu : 1;
    run->count++;
    run->weight += weight;
    run->cpu += cpu;
    thinner->chance = thinner->chance * 6364136223846793005U + 1442695040888963407U;
    bool is_drawn = (double)(uint32_t)(thinner->chance >> 32) * 0x1p-32 * run->weight < weight;
    run->time = is_drawn ? time : run->time;
    run->stack = is_drawn ? stack : run->stack;
    thinner->earliest = MIN(thinner->earliest, time);
    thinner->latest = MAX(thinner->latest, time);
}

// `thinner` has its public members set.
void thinner_begin(struct thinner *thinner);
void thinner_finish(struct thinner *thinner);
