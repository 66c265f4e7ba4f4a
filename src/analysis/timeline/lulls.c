#include "analysis/timeline/lulls.h"

#include "base/time_units.h"

// A busy machine makes lulls too, but short ones.
static const double LULL_SHARE = 0.1, LULL_MIN = 0.2 * NANOSECONDS_PER_SECOND;
static const double SAMPLES_MISSED_MIN = 15; // fewer are missing from any stretch by chance
static const double ALONE_MARGIN = 0.7, PARALLEL_GAIN = 1.5;

static bool is_long(const struct evidence *evidence, struct stretch stretch) {
    return (double)stretch_len(stretch) >= LULL_SHARE * (double)evidence->grid.count &&
           evidence_duration(evidence, stretch) >= LULL_MIN;
}

// Cuts that lie within `slack` bins of the lull's ends are moved there.
static void cut_out(stretches *phases, struct stretch lull, size_t slack) {
    stretches cut = {0};
    size_t end = VECTOR_LAST(phases).to, from = 0;
    lull.from = lull.from <= slack ? 0 : lull.from;
    lull.to = lull.to + slack >= end ? end : lull.to;
    VECTOR_EACH (phase, phases) {
        if (phase->to + slack >= lull.from && from <= lull.from) {
            if (from < lull.from)
                VECTOR_PUSH(&cut, (struct stretch){from, lull.from});
            VECTOR_PUSH(&cut, lull);
            from = lull.to;
        }
        if (from < phase->to &&
            (from < lull.from || phase->to > lull.to + slack || phase->to == end)) {
            VECTOR_PUSH(&cut, (struct stretch){from, phase->to});
            from = phase->to;
        }
    }
    vector_free(phases);
    *phases = cut;
}

static void cut_out_silences(const struct evidence *evidence, stretches *phases) {
    struct stretch all = evidence_all(evidence);
    double size =
        tally_size((struct tally){.whole = evidence_sum(evidence, MEASURE_DRAWN, all),
                                  .squares = evidence_sum(evidence, MEASURE_SQUARES, all)});
    for (struct stretch gap = {0}; gap.from < all.to; gap.from = ++gap.to) {
        while (gap.to < all.to &&
               evidence_sum(evidence, MEASURE_DRAWN, (struct stretch){gap.to, gap.to + 1}) == 0)
            gap.to++;
        if (is_long(evidence, gap) &&
            size * (double)stretch_len(gap) >= SAMPLES_MISSED_MIN * (double)all.to)
            cut_out(phases, gap, 0);
    }
}

static bool runs_alone(const struct lead *lead, thread_id thread) {
    return lead->weight > 0 && lead->thread == thread &&
           lead->margin >= ALONE_MARGIN * lead->weight;
}

// Whether the lull lies in a phase that otherwise uses far more cores, and for long.
static bool stands_out(const struct evidence *evidence, struct stretch phase, struct stretch lull) {
    struct stretch rest = {0, stretch_len(phase) - stretch_len(lull)};
    double busy_in_rest =
        (evidence_sum(evidence, MEASURE_BUSY, phase) - evidence_sum(evidence, MEASURE_BUSY, lull)) /
        evidence_duration(evidence, rest);
    return is_long(evidence, lull) && is_long(evidence, rest) &&
           busy_in_rest >= PARALLEL_GAIN * fmax(evidence_busy(evidence, lull), 1);
}

// This goes by which threads ran and not by how much, since a busy machine slows them all.
static void cut_out_solos(const struct evidence *evidence, stretches *phases) {
    size_t count = evidence->grid.count, leads = evidence_lead_count(evidence);
    for (size_t first = 0, end; first < leads; first = MAX(end, first + 1)) {
        end = first;
        while (end < leads && runs_alone(&evidence->leads[end], evidence->leads[first].thread))
            end++;
        struct stretch solo = {(first * count + leads - 1) / leads,
                               (end * count + leads - 1) / leads};
        for (size_t i = 0; i < phases->len; i++) {
            struct stretch phase = phases->items[i];
            struct stretch lull = {MAX(solo.from, phase.from), MIN(solo.to, phase.to)};
            if (lull.from < lull.to && stands_out(evidence, phase, lull))
                cut_out(phases, lull, 2 * count / EVIDENCE_CELLS);
        }
    }
}

void lulls_cut_out(const struct evidence *evidence, stretches *phases) {
    cut_out_silences(evidence, phases);
    if (evidence->knows_busy)
        cut_out_solos(evidence, phases);
}
