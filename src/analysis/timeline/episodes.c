#include "analysis/timeline/episodes.h"

#include "analysis/timeline/culprit.h"
#include "analysis/timeline/lulls.h"
#include "analysis/timeline/phases.h"
#include "analysis/timeline/spikes.h"

enum { PHASES_AT_A_GLANCE = 6, SPIKE_FUNCTIONS_AT_A_GLANCE = 8, MEDIANS_PER_SPIKE = 5 };

static const double PARENT_EXCESS = 0.9; // of that of the less distinct of its two parts
static const double ONE_CORE_MIN = 0.5, ONE_CORE_MAX = 1.15, SEVERAL_CORES = 1.5;
// Spikes have a period if this many of the gaps between them are this near to the median gap.
static const double REGULAR_GAPS = 0.75, GAP_TOLERANCE = 0.2;

static struct episode describe(const struct profile *profile, const struct backdrop *backdrop,
                               struct stretch bins) {
    const struct evidence *evidence = backdrop->evidence;
    struct culprit culprit = culprit_find(profile, backdrop, bins);
    return (struct episode){.span = {time_grid_edge(&evidence->grid, bins.from),
                                     time_grid_edge(&evidence->grid, bins.to)},
                            .weight = evidence_sum(evidence, MEASURE_WEIGHT, bins),
                            .busy = evidence_busy(evidence, bins),
                            .function = culprit.function,
                            .share = culprit.share,
                            .is_waiting = culprit.is_waiting};
}

static bool uses_one_core(const struct episode *phase) {
    return phase->busy >= ONE_CORE_MIN && phase->busy <= ONE_CORE_MAX;
}

// Whether another function sets two neighbours apart together, about as well as their own do. One
// that holds most of the run would hide its story.
static bool have_parent(const struct profile *profile, const struct backdrop *all,
                        struct stretch first, struct stretch second) {
    if (second.to - first.from > stretch_len(all->bins) / 2)
        return false;
    struct culprit a = culprit_find(profile, all, first), b = culprit_find(profile, all, second);
    struct culprit both = culprit_find(profile, all, (struct stretch){first.from, second.to});
    return both.function != a.function && both.function != b.function &&
           both.excess >= PARENT_EXCESS * fmin(a.excess, b.excess);
}

// Where phases are many, neighbours that are parts of one call make way for it, the shortest first.
static void join_under_parents(const struct profile *profile, const struct backdrop *all,
                               stretches *cuts) {
    while (cuts->len > PHASES_AT_A_GLANCE) {
        struct stretch *best = NULL;
        for (struct stretch *at = cuts->items; at < &VECTOR_LAST(cuts); at++)
            if ((!best || at[1].to - at->from < best[1].to - best->from) &&
                have_parent(profile, all, at[0], at[1]))
                best = at;
        if (!best)
            return;
        best[1].from = best->from;
        memmove(best, best + 1, (size_t)(&VECTOR_LAST(cuts) - best) * sizeof *best);
        cuts->len--;
    }
}

static bool read_alike(const struct episode *a, const struct episode *b) {
    bool differ_in_cores =
        fmax(a->busy, b->busy) >= SEVERAL_CORES * fmax(fmin(a->busy, b->busy), 1);
    return a->function == b->function && a->is_waiting == b->is_waiting && !differ_in_cores;
}

// Neighbours that would read the same are one phase to the reader. `cuts` gets the joined ones.
static episode_list describe_phases(const struct profile *profile, const struct backdrop *all,
                                    stretches *cuts) {
    episode_list phases = {0};
    for (size_t i = 0; i < cuts->len; i++) {
        struct stretch bins = cuts->items[i];
        struct episode phase = describe(profile, all, bins);
        while (phases.len && read_alike(&VECTOR_LAST(&phases), &phase)) {
            bins.from = cuts->items[--phases.len].from;
            phase = describe(profile, all, bins);
        }
        cuts->items[phases.len] = bins;
        VECTOR_PUSH(&phases, phase);
    }
    return phases;
}

static void mark_serial(episode_list *phases, bool is_threaded) {
    VECTOR_EACH (phase, phases) {
        is_threaded |= phase->busy >= SEVERAL_CORES;
    }
    VECTOR_EACH (phase, phases) {
        phase->is_serial = is_threaded && uses_one_core(phase);
    }
}

static void add_spikes(episode_list *spikes, const struct profile *profile,
                       const struct evidence *evidence, struct stretch phase) {
    SCOPED(vector_free) stretches found = {0};
    spikes_find(evidence, phase, &found);
    if (!found.len)
        return;
    SCOPED(backdrop_free) struct backdrop backdrop = backdrop_make(evidence, phase);
    VECTOR_EACH (bins, &found) {
        VECTOR_PUSH(spikes, describe(profile, &backdrop, *bins));
    }
}

// A phase may have been joined from several mixes, none of which is a spike of the others.
static void add_spikes_of_phase(episode_list *spikes, const struct profile *profile,
                                const struct evidence *evidence, struct stretch phase,
                                const stretches *mixes) {
    VECTOR_EACH (mix, mixes) {
        struct stretch part = {MAX(mix->from, phase.from), MIN(mix->to, phase.to)};
        if (part.from < part.to)
            add_spikes(spikes, profile, evidence, part);
    }
}

static double find_period(const episode_list *spikes, function_id function) {
    SCOPED(vector_free) double_vector gaps = {0};
    const struct episode *last = NULL;
    VECTOR_EACH (spike, spikes) {
        if (last && spike->function == function)
            VECTOR_PUSH(&gaps, spike->span.start - last->span.start);
        last = spike->function == function ? spike : last;
    }
    if (gaps.len < 2)
        return 0;
    VECTOR_SORT(&gaps, compare_doubles, NULL);
    double median = gaps.items[gaps.len / 2], regular = 0, sum = 0;
    VECTOR_EACH (gap, &gaps) {
        if (fabs(*gap - median) <= GAP_TOLERANCE * median) {
            regular++;
            sum += *gap;
        }
    }
    return regular >= REGULAR_GAPS * (double)gaps.len ? round(sum / regular) : 0;
}

static int compare_repeats(const void *a, const void *b, const void *unused) {
    (void)unused;
    return COMPARE(((const struct repeats *)b)->duration, ((const struct repeats *)a)->duration);
}

static void group_repeats(struct episodes *episodes) {
    struct episode *spikes = episodes->spikes.items;
    SCOPED(id_map_free) struct id_map places = {0}; // by function, counted from 1
    for (size_t i = 0; i < episodes->spikes.len; i++) {
        uint32_t *place = id_map_at(&places, spikes[i].function);
        if (!*place) {
            double period = find_period(&episodes->spikes, spikes[i].function);
            VECTOR_PUSH(&episodes->repeats, (struct repeats){.longest = i, .period = period});
            *place = (uint32_t)episodes->repeats.len;
        }
        struct repeats *repeats = &episodes->repeats.items[*place - 1];
        repeats->count++;
        repeats->duration += episode_duration(&spikes[i]);
        repeats->weight += spikes[i].weight;
        if (episode_duration(&spikes[i]) > episode_duration(&spikes[repeats->longest]))
            repeats->longest = i;
    }
    VECTOR_SORT(&episodes->repeats, compare_repeats, NULL);
    for (uint32_t place = 0; place < episodes->repeats.len; place++)
        *id_map_at(&places, spikes[episodes->repeats.items[place].longest].function) = place;
    VECTOR_EACH (spike, &episodes->spikes) {
        spike->group = id_map_get(&places, spike->function);
    }
}

// In a program that goes from one thing to the next, as a compiler does, everything is a burst. So
// where many functions have spikes, only the regular ones and the far longer ones are kept.
static void drop_ordinary_spikes(struct episodes *episodes) {
    episode_list *spikes = &episodes->spikes;
    SCOPED(vector_free) double_vector durations = {0};
    VECTOR_EACH (spike, spikes) {
        VECTOR_PUSH(&durations, episode_duration(spike));
    }
    if (episodes->repeats.len <= SPIKE_FUNCTIONS_AT_A_GLANCE || !durations.len)
        return;
    VECTOR_SORT(&durations, compare_doubles, NULL);
    spikes->len = 0;
    for (size_t i = 0; i < durations.len; i++)
        if (episodes->repeats.items[spikes->items[i].group].period > 0 ||
            episode_duration(&spikes->items[i]) >=
                MEDIANS_PER_SPIKE * durations.items[durations.len / 2])
            spikes->items[spikes->len++] = spikes->items[i];
    episodes->repeats.len = 0;
    group_repeats(episodes);
}

struct episodes episodes_find(const struct subset *subset, const struct totals *functions) {
    struct episodes episodes = {0};
    if (!(subset->magnitude > 0) || subset_source_without_times(subset))
        return episodes;
    SCOPED(totals_free)
    struct totals own =
        functions ? (struct totals){0} : totals_compute(subset, BY_FUNCTION, TOTALS_TOTAL);
    SCOPED(evidence_free)
    struct evidence evidence = evidence_gather(subset, functions ? functions : &own);
    SCOPED(vector_free) stretches mixes = phases_by_mix(&evidence);
    SCOPED(vector_free) stretches cuts = {0};
    VECTOR_EACH (mix, &mixes) {
        VECTOR_PUSH(&cuts, *mix);
    }
    SCOPED(backdrop_free) struct backdrop all = backdrop_make(&evidence, evidence_all(&evidence));
    join_under_parents(subset->profile, &all, &cuts);
    lulls_cut_out(&evidence, &cuts);
    episodes.phases = describe_phases(subset->profile, &all, &cuts);
    mark_serial(&episodes.phases, evidence.is_threaded);
    for (size_t i = 0; i < episodes.phases.len; i++)
        add_spikes_of_phase(&episodes.spikes, subset->profile, &evidence, cuts.items[i], &mixes);
    group_repeats(&episodes);
    drop_ordinary_spikes(&episodes);
    return episodes;
}

void episodes_free(struct episodes *episodes) {
    vector_free(&episodes->phases);
    vector_free(&episodes->spikes);
    vector_free(&episodes->repeats);
}
