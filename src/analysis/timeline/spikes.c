// Each track offers its bursts. One is a spike if the rest of the track cannot explain it, and if
// bursts of its kind are the exception in the phase and not its rhythm.
#include "analysis/timeline/spikes.h"

#include "base/time_units.h"

enum {
    OBSERVATIONS_MIN = 4,
    OBSERVATIONS_THAT_END_A_BURST = 8,
    REPEATS_MIN = 3,
    FEW_REPEATS = 12,
    STEPS_PER_SPIKE = 3,
};

static const double SPIKE_MIN = 10.0 * NANOSECONDS_PER_MILLISECOND;
// One or two bursts shorter than this are only the longest calls of a rare function.
static const double LONE_SPIKE_MIN = 20.0 * NANOSECONDS_PER_MILLISECOND;
// In a program that mostly sleeps, any work at all is a burst, and so is a scheduler's time slice.
static const double SLEEPY_CORES = 0.25, SLEEPY_SPIKE_MIN = 30.0 * NANOSECONDS_PER_MILLISECOND;
// How much of a phase the spikes of one function may cover.
static const double COVER_OF_FEW = 1.0 / 3, COVER_OF_MANY = 0.15;

struct burst {
    struct stretch bins;
    struct tally tally;
    double surprise;
};

typedef VECTOR(struct burst) bursts;

struct search {
    const struct evidence *evidence;
    struct stretch phase;
    size_t cell_len;
    double least_change, least_duration, bar;
    double grain;     // the weight of an average observation
    double idle_core; // in a sleepy phase, what a bin would weigh with one core in use; else 0
    double *before;   // by bin of the phase: the sum of the present track over the earlier ones
    double step;      // in bins: the length of the longest bursts that are the phase's rhythm
};

// In a sleepy phase, shares are of one core and not of the few samples.
static double whole_of(const struct search *search, struct stretch bins) {
    return search->idle_core > 0 ? search->idle_core * (double)stretch_len(bins)
                                 : evidence_sum(search->evidence, MEASURE_DRAWN, bins);
}

static struct tally tally_of(const struct search *search, struct stretch bins) {
    const double *before = search->before;
    struct tally tally = {
        before[bins.to - search->phase.from] - before[bins.from - search->phase.from],
        whole_of(search, bins), evidence_sum(search->evidence, MEASURE_SQUARES, bins)};
    if (search->idle_core > 0)
        tally.squares = tally.whole * search->grain;
    return tally;
}

static struct tally without(struct tally tally, struct tally taken) {
    return (struct tally){tally.part - taken.part, tally.whole - taken.whole,
                          tally.squares - taken.squares};
}

// Half an observation is added, since a function that was never seen is still not impossible.
static double usual_share(const struct search *search, struct tally rest) {
    return (fmax(rest.part, 0) + search->grain / 2) / (fmax(rest.whole, 0) + search->grain);
}

static void offer(const struct search *search, struct stretch bins, bursts *found) {
    struct tally tally = tally_of(search, bins);
    if (evidence_duration(search->evidence, bins) >= search->least_duration &&
        tally_size(tally) * tally_share(tally) >= OBSERVATIONS_MIN - 0.5)
        VECTOR_PUSH(found, (struct burst){bins, tally, 0});
}

// A burst runs for as long as the weight above `level` keeps adding up. A dip ends it once it has
// cost all that was gained, or both a few observations and a tenth of the gain.
static void find_bursts(const struct search *search, const float *track, double level,
                        bursts *found) {
    double few = OBSERVATIONS_THAT_END_A_BURST * level * search->grain, gain = 0, peak = 0;
    struct stretch burst = {0};
    for (size_t bin = search->phase.from; bin < search->phase.to; bin++) {
        double above =
            (double)track[bin] - level * whole_of(search, (struct stretch){bin, bin + 1});
        if (peak == 0 && above <= 0)
            continue;
        burst.from = peak == 0 ? bin : burst.from;
        gain += above;
        if (gain > peak) {
            peak = gain;
            burst.to = bin + 1;
        } else if (gain <= 0 || peak - gain > fmax(few, peak / 10)) {
            if (peak > 0)
                offer(search, burst, found);
            gain = peak = 0;
        }
    }
    if (peak > 0)
        offer(search, burst, found);
}

// The track's variance outside the bursts, over that of independent samples, in blocks of `len`.
static double dispersion(const struct search *search, const bursts *found, double share,
                         size_t len) {
    double seen = 0, expected = 0;
    size_t from = search->phase.from;
    for (size_t i = 0; i <= found->len; i++) {
        size_t to = i < found->len ? found->items[i].bins.from : search->phase.to;
        for (; from < to; from += len) {
            struct tally block = tally_of(search, (struct stretch){from, MIN(from + len, to)});
            seen += pow(block.part - share * block.whole, 2);
            expected += share * (1 - share) * block.squares;
        }
        from = i < found->len ? found->items[i].bins.to : to;
    }
    return seen > expected && expected > 0 ? seen / expected : 1;
}

// A burst that is dropped joins the rest, which then explains more. So a function whose calls are
// of all lengths loses its bursts one after the other, and one with a few long stalls keeps them.
static void keep_surprising(const struct search *search, bursts *found) {
    double mean_whole = whole_of(search, search->phase) / (double)stretch_len(search->phase);
    for (size_t before = 0; found->len && found->len != before;) {
        struct tally rest = tally_of(search, search->phase);
        size_t longest = search->cell_len;
        VECTOR_EACH (burst, found) {
            rest = without(rest, burst->tally);
            longest = MAX(longest, stretch_len(burst->bins));
        }
        double share = usual_share(search, rest);
        double spread = dispersion(search, found, share, longest);
        double least_rate = evidence_least_factor(search->evidence) * share * mean_whole;
        before = found->len;
        found->len = 0;
        for (size_t i = 0; i < before; i++) {
            struct burst burst = found->items[i];
            burst.surprise = tally_surprise(burst.tally, share) / spread;
            if (burst.surprise >= search->bar && tally_share(burst.tally) > share &&
                burst.tally.part >= least_rate * (double)stretch_len(burst.bins))
                found->items[found->len++] = burst;
        }
    }
}

// Whether it is only the end of the neighbouring phase, which the cut between them missed.
static bool spills_over(const struct search *search, const float *track, struct stretch burst,
                        double level) {
    struct stretch phase = search->phase, beyond = {0};
    size_t reach = search->cell_len;
    if (burst.from < phase.from + reach && phase.from)
        beyond = (struct stretch){phase.from - MIN(phase.from, reach), phase.from};
    else if (burst.to + reach > phase.to)
        beyond = (struct stretch){phase.to, MIN(phase.to + reach, search->evidence->grid.count)};
    return track_sum(track, beyond) > level * whole_of(search, beyond);
}

static void search_track(struct search *search, const float *track, bursts *all) {
    struct stretch phase = search->phase;
    double sum = 0;
    for (size_t i = 0; i < stretch_len(phase); i++)
        search->before[i + 1] = sum += (double)track[phase.from + i];
    double level = tally_share(tally_of(search, phase)) + search->least_change;
    SCOPED(vector_free) bursts found = {0};
    find_bursts(search, track, level, &found);
    keep_surprising(search, &found);
    double covered = 0;
    bool all_marginal = true;
    VECTOR_EACH (burst, &found) {
        covered += (double)stretch_len(burst->bins);
        all_marginal &= evidence_is_marginal(search->evidence, burst->bins);
    }
    bool are_few = found.len <= FEW_REPEATS;
    if (covered > (are_few ? COVER_OF_FEW : COVER_OF_MANY) * (double)stretch_len(phase)) {
        search->step = are_few ? search->step : fmax(search->step, covered / (double)found.len);
        return;
    }
    VECTOR_EACH (burst, &found) {
        bool counts = found.len >= REPEATS_MIN ||
                      (evidence_duration(search->evidence, burst->bins) >= LONE_SPIKE_MIN &&
                       stretch_len(burst->bins) > 1);
        if (counts && !all_marginal && !spills_over(search, track, burst->bins, level))
            VECTOR_PUSH(all, *burst);
    }
}

static int compare_surprise(const void *a, const void *b, const void *unused) {
    (void)unused;
    return COMPARE(((const struct burst *)b)->surprise, ((const struct burst *)a)->surprise);
}

// A stall is a burst in the tracks of all its callers and callees. The clearest stands for them.
static void keep_clearest(const struct search *search, bursts *all, stretches *spikes) {
    struct stretch phase = search->phase;
    OWNED size_t *taken_until = NEW_ZEROED(size_t, phase.to); // by bin
    VECTOR_SORT(all, compare_surprise, NULL);
    VECTOR_EACH (burst, all) {
        bool is_free = (double)stretch_len(burst->bins) >= STEPS_PER_SPIKE * search->step;
        for (size_t bin = burst->bins.from; is_free && bin < burst->bins.to; bin++)
            is_free = !taken_until[bin];
        for (size_t bin = burst->bins.from; is_free && bin < burst->bins.to; bin++)
            taken_until[bin] = burst->bins.to;
    }
    for (size_t bin = phase.from; bin < phase.to; bin = MAX(taken_until[bin], bin + 1))
        if (taken_until[bin])
            VECTOR_PUSH(spikes, (struct stretch){bin, taken_until[bin]});
}

void spikes_find(const struct evidence *evidence, struct stretch phase, stretches *spikes) {
    double drawn = evidence_sum(evidence, MEASURE_DRAWN, phase);
    double squares = evidence_sum(evidence, MEASURE_SQUARES, phase);
    if (!(drawn > 0 && squares > 0))
        return;
    double cores =
        evidence_sum(evidence, MEASURE_LASTS, phase) / evidence_duration(evidence, phase);
    bool is_sleepy = cores > 0 && cores < SLEEPY_CORES && !evidence->is_starved;
    OWNED double *before = NEW_ZEROED(double, stretch_len(phase) + 1);
    struct search search = {
        .evidence = evidence,
        .phase = phase,
        .cell_len = evidence->grid.count / EVIDENCE_CELLS + 1,
        .least_change = evidence_least_change(evidence, phase),
        .least_duration = is_sleepy ? SLEEPY_SPIKE_MIN : SPIKE_MIN,
        .bar = evidence_bar(evidence, fmin(drawn * drawn / squares, (double)stretch_len(phase))),
        .grain = squares / drawn,
        .idle_core = is_sleepy ? drawn / cores / (double)stretch_len(phase) : 0,
        .before = before};
    SCOPED(vector_free) bursts all = {0};
    VECTOR_EACH (track, &evidence->tracks) {
        search_track(&search, track->drawn, &all);
    }
    keep_clearest(&search, &all, spikes);
}
