// A short time log for a long thread. Each run of a few samples becomes one entry, with the weight
// of them all and the time and stack of one that is drawn by weight. So the weight over time stays
// right, and each stack's is right on average.
#pragma once

#include "read/firefox/stack_sums.h"

// A thread keeps at least this many.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { THINNED_ENTRIES = 2 };
#else
enum { THINNED_ENTRIES = 16384 };
#endif

// The taken rows of a span, by their number among those.
struct runs {
    const struct summed_span *span;
    double times[COLUMN_SPAN], weights[COLUMN_SPAN];
    double earliest, latest;
    size_t count;
    struct run {
        size_t from, to;
        uint64_t cpu;
    } items[COLUMN_SPAN];
};

struct thinner {
    const struct summed_thread *thread; // must have its `rows` if some weight has `unthinned`
    const struct firefox_weights *weights;
    size_t run_len;    // in samples
    double run_length; // in nanoseconds: a run ends after this long, so that it spans no sleep
    struct thinned_weight {
        uint64_t chance;
        struct sample_block *unthinned; // or NULL
    } of_weight[FIREFOX_WEIGHT_COUNT];
    struct runs runs; // of the present span
};

// The weights are among samples, cpu and wall. Both arguments are borrowed.
struct thinner thinner_begin(const struct summed_thread *thread,
                             const struct firefox_weights *weights);

static inline bool thinner_needs_rows(const struct thinner *thinner) {
    bool needs = false;
    for (size_t i = 0; i < COUNT_OF(thinner->of_weight); i++)
        needs |= thinner->of_weight[i].unthinned != NULL;
    return needs;
}

// Logs the rows that were taken. `times` and `walls` are nanoseconds, of all the span's rows.
void thinner_add(struct thinner *thinner, const struct summed_span *span, const double *times,
                 const double *walls);
