// The recording starts as many short segments. The most alike neighbours are joined until all that
// remain differ, in some function's share, both by much and beyond chance.
#include "analysis/timeline/phases.h"

enum { PHASES_MAX = 12, OBSERVATIONS_PER_CELL = 8, CELLS_PER_CHANGE = 16, PRIOR_PAIRS = 4 };

// Both are parts of the recording.
static const double PHASE_MIN = 0.02, INTERRUPTION_MAX = 0.1;
static const double INTERRUPTION_OF_SURROUNDINGS = 0.25;

struct contrast {
    double surprise; // of the track that differs most, allowing for its bursts
    size_t track;
    bool is_distinct;
};

struct segment {
    struct stretch bins;
    double whole, squares;
    double *parts; // by track
    struct contrast with_next;
};

struct cutting {
    const struct evidence *evidence;
    VECTOR(struct segment) segments;
    double *dispersions; // by track: its variance, over that of independent samples
    size_t cell_len;
    double bar;
};

static struct tally tally_of(const struct segment *segment, size_t track) {
    return (struct tally){segment->parts[track], segment->whole, segment->squares};
}

static double pooled_share(struct tally a, struct tally b) {
    return tally_share((struct tally){.part = a.part + b.part, .whole = a.whole + b.whole});
}

// The variance of the difference between two segments' shares, over that of one observation. NAN
// if either says nothing.
static double spread_between(const struct segment *first, const struct segment *second) {
    double a = tally_size(tally_of(first, 0)), b = tally_size(tally_of(second, 0));
    return a == 0 || b == 0 ? (double)NAN : 1 / a + 1 / b;
}

// Pearson's statistic, which is about 1 by chance. NAN if neither tally says anything.
static inline double chi_squared(struct tally a, struct tally b, double spread) {
    double share = pooled_share(a, b), change = tally_share(a) - tally_share(b);
    double variance = share * (1 - share);
    return variance < 1e-6 ? (double)NAN : change * change / (variance * spread);
}

// Samples are not independent: a call that lasts 20 intervals gives 20 at once. How much that adds
// shows in the differences between neighbouring cells, without the largest few, which may be real.
static double estimate_dispersion(const struct cutting *cutting, size_t track) {
    const struct segment *cells = cutting->segments.items;
    double largest[EVIDENCE_CELLS / CELLS_PER_CHANGE + 1] = {0}, sum = 0;
    size_t left_out = cutting->segments.len / CELLS_PER_CHANGE + 1, pairs = 0;
    for (size_t i = 0; i + 1 < cutting->segments.len; i++) {
        double value = chi_squared(tally_of(&cells[i], track), tally_of(&cells[i + 1], track),
                                   spread_between(&cells[i], &cells[i + 1]));
        if (isnan(value))
            continue;
        for (size_t rank = 0; rank < left_out; rank++) {
            double lesser = MIN(value, largest[rank]);
            largest[rank] = MAX(value, largest[rank]);
            value = lesser;
        }
        sum += value;
        pairs++;
    }
    return fmax((sum + PRIOR_PAIRS) / (double)(pairs - MIN(pairs, left_out) + PRIOR_PAIRS), 1);
}

static struct contrast compare(const struct cutting *cutting, const struct segment *first,
                               const struct segment *second) {
    double least = fmax(evidence_least_change(cutting->evidence, first->bins),
                        evidence_least_change(cutting->evidence, second->bins));
    double spread = spread_between(first, second);
    struct contrast best = {0};
    for (size_t track = 0; track < cutting->evidence->tracks.len; track++) {
        struct tally a = tally_of(first, track), b = tally_of(second, track);
        double low = MIN(tally_share(a), tally_share(b)),
               high = MAX(tally_share(a), tally_share(b));
        bool is_large =
            high - low >= least && high >= evidence_least_factor(cutting->evidence) * low;
        // The surprise is at most twice Pearson's statistic, which takes no logarithm.
        if (!is_large &&
            !(2 * chi_squared(a, b, spread) > best.surprise * cutting->dispersions[track]))
            continue;
        double share = pooled_share(a, b);
        double surprise =
            (tally_surprise(a, share) + tally_surprise(b, share)) / cutting->dispersions[track];
        bool is_distinct = is_large && surprise >= cutting->bar;
        if (is_distinct != best.is_distinct ? is_distinct : surprise > best.surprise)
            best = (struct contrast){surprise, track, is_distinct};
    }
    return best;
}

static void compare_with_next(struct cutting *cutting, size_t at) {
    struct segment *segments = cutting->segments.items;
    if (at + 1 < cutting->segments.len)
        segments[at].with_next = compare(cutting, &segments[at], &segments[at + 1]);
}

// The segments between the two give their time, but are left out of the mix.
static void join(struct cutting *cutting, size_t first, size_t last) {
    struct segment *segments = cutting->segments.items;
    segments[first].bins.to = segments[last].bins.to;
    segments[first].whole += segments[last].whole;
    segments[first].squares += segments[last].squares;
    for (size_t track = 0; track < cutting->evidence->tracks.len; track++)
        segments[first].parts[track] += segments[last].parts[track];
    memmove(&segments[first + 1], &segments[last + 1],
            (cutting->segments.len - last - 1) * sizeof *segments);
    cutting->segments.len -= last - first;
    compare_with_next(cutting, first);
    if (first)
        compare_with_next(cutting, first - 1);
}

static bool is_too_short(const struct cutting *cutting, const struct segment *segment) {
    return (double)stretch_len(segment->bins) < PHASE_MIN * (double)cutting->evidence->grid.count ||
           evidence_is_marginal(cutting->evidence, segment->bins);
}

enum reason { ALIKE, TOO_SHORT, TOO_MANY };

// Joins the most alike of the neighbours to which the reason applies, if there are any.
static bool join_neighbours(struct cutting *cutting, enum reason reason) {
    const struct segment *segments = cutting->segments.items, *best = NULL;
    for (const struct segment *at = segments; at + 1 < segments + cutting->segments.len; at++) {
        bool applies = reason == ALIKE ? !at->with_next.is_distinct
                       : reason == TOO_SHORT
                           ? is_too_short(cutting, at) || is_too_short(cutting, at + 1)
                           : cutting->segments.len > PHASES_MAX;
        if (applies && (!best || at->with_next.surprise < best->with_next.surprise))
            best = at;
    }
    if (best)
        join(cutting, (size_t)(best - segments), (size_t)(best - segments) + 1);
    return best;
}

// What briefly interrupts one mix is no phase. The search for spikes will find it.
static bool join_across_interruption(struct cutting *cutting) {
    const struct segment *segments = cutting->segments.items;
    double longest = INTERRUPTION_MAX * (double)cutting->evidence->grid.count;
    for (size_t first = 0; first < cutting->segments.len; first++) {
        for (size_t last = first + 2; last < cutting->segments.len; last++) {
            struct stretch before = segments[first].bins, after = segments[last].bins;
            double gap = (double)(after.from - before.to);
            double around = (double)(stretch_len(before) + stretch_len(after));
            if (gap <= fmin(longest, INTERRUPTION_OF_SURROUNDINGS * around) &&
                !compare(cutting, &segments[first], &segments[last]).is_distinct) {
                join(cutting, first, last);
                return true;
            }
        }
    }
    return false;
}

// Moves the cut after a segment from the edge of a cell to the bin where the change is.
static void sharpen_cut(struct cutting *cutting, struct segment *segment) {
    const struct evidence *evidence = cutting->evidence;
    struct segment *next = segment + 1;
    size_t track = segment->with_next.track, cut = segment->bins.to, reach = 2 * cutting->cell_len;
    double before = tally_share(tally_of(segment, track));
    double after = tally_share(tally_of(next, track));
    size_t from = cut - MIN(reach, stretch_len(segment->bins) / 2);
    size_t to = cut + MIN(reach, stretch_len(next->bins) / 2);
    double fit = 0, best_fit = 0;
    cut = from;
    for (size_t bin = from; bin < to; bin++) {
        double whole = evidence_sum(evidence, MEASURE_DRAWN, (struct stretch){bin, bin + 1});
        fit += (before - after) *
               ((double)evidence->tracks.items[track].drawn[bin] - whole * (before + after) / 2);
        if (fit >= best_fit && bin + 1 < next->bins.to) {
            best_fit = fit;
            cut = bin + 1;
        }
    }
    segment->bins.to = next->bins.from = cut;
}

static void make_cells(struct cutting *cutting, double *parts) {
    const struct evidence *evidence = cutting->evidence;
    struct stretch all = evidence_all(evidence);
    double size =
        tally_size((struct tally){.whole = evidence_sum(evidence, MEASURE_DRAWN, all),
                                  .squares = evidence_sum(evidence, MEASURE_SQUARES, all)});
    size_t count =
        (size_t)fmin(size / OBSERVATIONS_PER_CELL + 1, (double)MIN(all.to, EVIDENCE_CELLS));
    for (size_t cell = 0; cell < count; cell++) {
        struct stretch bins = {cell * all.to / count, (cell + 1) * all.to / count};
        struct segment segment = {.bins = bins,
                                  .whole = evidence_sum(evidence, MEASURE_DRAWN, bins),
                                  .squares = evidence_sum(evidence, MEASURE_SQUARES, bins),
                                  .parts = parts + cell * evidence->tracks.len};
        for (size_t track = 0; track < evidence->tracks.len; track++)
            segment.parts[track] = track_sum(evidence->tracks.items[track].drawn, bins);
        VECTOR_PUSH(&cutting->segments, segment);
    }
    cutting->cell_len = all.to / MAX(count, 1) + 1;
    cutting->bar = evidence_bar(evidence, (double)(count * count));
}

stretches phases_by_mix(const struct evidence *evidence) {
    stretches phases = {0};
    if (!evidence->tracks.len) {
        VECTOR_PUSH(&phases, evidence_all(evidence));
        return phases;
    }
    OWNED double *parts = NEW_ARRAY(double, evidence->tracks.len *EVIDENCE_CELLS);
    OWNED double *dispersions = NEW_ARRAY(double, evidence->tracks.len);
    struct cutting cutting = {.evidence = evidence, .dispersions = dispersions};
    make_cells(&cutting, parts);
    for (size_t track = 0; track < evidence->tracks.len; track++)
        dispersions[track] = estimate_dispersion(&cutting, track);
    for (size_t at = 0; at < cutting.segments.len; at++)
        compare_with_next(&cutting, at);
    while (join_neighbours(&cutting, ALIKE) || join_across_interruption(&cutting) ||
           join_neighbours(&cutting, TOO_SHORT) || join_neighbours(&cutting, TOO_MANY))
        continue;
    VECTOR_EACH (segment, &cutting.segments) {
        if (segment != &VECTOR_LAST(&cutting.segments))
            sharpen_cut(&cutting, segment);
        VECTOR_PUSH(&phases, segment->bins);
    }
    vector_free(&cutting.segments);
    return phases;
}
