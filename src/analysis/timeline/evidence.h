// What phases and spikes are judged by: in each of a few thousand bins of time, how much of the
// weight had each function on its stack. It holds a bounded random draw of the samples, so that the
// cost of judging does not grow with the recording.
#pragma once

#include "analysis/timeline/grid.h"
#include "analysis/totals.h"

enum { EVIDENCE_CELLS = 128 };

// The bins from `from` up to `to`, which is not included.
struct stretch {
    size_t from, to;
};

typedef VECTOR(struct stretch) stretches;

static inline size_t stretch_len(struct stretch stretch) {
    return stretch.to - stretch.from;
}

enum measure {
    // Of all samples.
    MEASURE_WEIGHT,
    MEASURE_BUSY, // nanoseconds on a core
    // Of the draw, which leaves out threads that only idle. Weights are parts of the whole.
    MEASURE_DRAWN,
    MEASURE_RUNNING, // the drawn weight that was not waiting
    MEASURE_SQUARES, // the sum of the squares of the observations' weights
    MEASURE_LASTS,   // nanoseconds of threads' time
    MEASURE_COUNT,
};

// A function that is heavy enough to set a stretch apart.
struct track {
    function_id function;
    bool is_own;
    float *drawn, *running; // by bin, as the measures of those names; one array if nothing waits
    double weight, heights; // their ratio is how many tracks lie above it on a stack, on average
};

// The thread that ran the most, if any ran more than all others together, and by how much.
struct lead {
    thread_id thread;
    double margin, weight;
};

struct evidence {
    struct time_grid grid;
    double *before[MEASURE_COUNT]; // by bin, and one more: the sum over all earlier bins
    VECTOR(struct track) tracks;
    struct lead leads[EVIDENCE_CELLS]; // of evidence_lead_count() equal parts of the grid
    bool knows_busy;
    bool is_starved;  // it used little CPU because it was given little
    bool is_threaded; // no one thread did nearly all the running
    float *storage;   // private
};

// `functions` has the subset's total weights by function.
struct evidence evidence_gather(const struct subset *subset, const struct totals *functions);
void evidence_free(struct evidence *evidence);

static inline double evidence_sum(const struct evidence *evidence, enum measure measure,
                                  struct stretch stretch) {
    return evidence->before[measure][stretch.to] - evidence->before[measure][stretch.from];
}

static inline struct stretch evidence_all(const struct evidence *evidence) {
    return (struct stretch){0, evidence->grid.count};
}

// A part has at least two bins, since one bin may lie between two samples.
static inline size_t evidence_lead_count(const struct evidence *evidence) {
    return MIN(MAX(evidence->grid.count / 2, 1), EVIDENCE_CELLS);
}

static inline double evidence_duration(const struct evidence *evidence, struct stretch stretch) {
    return time_grid_edge(&evidence->grid, stretch.to) -
           time_grid_edge(&evidence->grid, stretch.from);
}

// The mean number of cores in use; NAN if it is not known.
double evidence_busy(const struct evidence *evidence, struct stretch stretch);
// The mean number of threads that ran or waited, and at least 1.
double evidence_threads(const struct evidence *evidence, struct stretch stretch);
// The least change in a function's share that is worth a report: a quarter of one thread's time.
double evidence_least_change(const struct evidence *evidence, struct stretch stretch);
// The factor by which a function must grow before the scheduler can be ruled out as the cause. When
// one thread is kept waiting, the shares of all others grow, and they may get more of the cores.
static inline double evidence_least_factor(const struct evidence *evidence) {
    return evidence->is_threaded ? 2.5 : 1.5;
}
// Whether it lies within the moments at either end in which any program starts up or exits.
bool evidence_is_marginal(const struct evidence *evidence, struct stretch stretch);

double track_sum(const float *bins, struct stretch stretch);

// Some drawn weight, and the part of it that had one function on its stack.
struct tally {
    double part, whole, squares;
};

static inline double tally_share(struct tally tally) {
    return tally.whole > 0 ? MIN(MAX(tally.part / tally.whole, 0), 1) : 0;
}

// How many equal observations would say as much as these unequal ones (Kish's effective size).
static inline double tally_size(struct tally tally) {
    return tally.whole > 0 && tally.squares > 0 ? tally.whole * tally.whole / tally.squares : 0;
}

// Twice the log of how much likelier the tally is under its own share than under `share`.
double tally_surprise(struct tally tally, double share);
// The surprise that chance exceeds in at most one search in a hundred, over this many stretches of
// every track.
double evidence_bar(const struct evidence *evidence, double stretch_count);
