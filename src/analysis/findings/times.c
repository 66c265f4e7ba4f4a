// Findings from the course of a recording.
#include "analysis/findings/inquiry.h"

#include "base/time_units.h"

static const double SERIAL_SHARE_MIN = 0.15, SPIKES_SHARE_MIN = 0.02;
// More, and they are the steps of the program's ordinary loop.
static const double REPEATS_SHARE_MAX = 0.15;
static const double PARALLEL_CORES = 1.5, PARALLEL_SHARE_MIN = 0.15;
// A spike this long is felt however long the recording is, and one this short in none.
static const double SPIKE_ALWAYS_FELT = 250.0 * NANOSECONDS_PER_MILLISECOND;
static const double SPIKE_NEVER_FELT = 40.0 * NANOSECONDS_PER_MILLISECOND;

static struct finding finding_of(const struct inquiry *inquiry, enum finding_kind kind,
                                 const struct episode *episode, double duration, double elapsed) {
    struct finding finding = {.kind = kind,
                              .share = duration / elapsed,
                              .duration = duration,
                              .site.function = episode->function,
                              .site_share = episode->share,
                              .span = episode->span};
    VECTOR_EACH (charge, &inquiry->input->charged->list) {
        if (charge->site.function == episode->function)
            finding.site = charge->site;
    }
    return finding;
}

// Only beside a stretch that shows that the program, and the machine, can do better.
static void add_serial(struct inquiry *inquiry, const episode_list *phases, double elapsed) {
    const struct episode *longest = NULL;
    double parallel = 0;
    VECTOR_EACH (phase, phases) {
        parallel += phase->busy >= PARALLEL_CORES ? episode_duration(phase) : 0;
        if (phase->is_serial && phase->function &&
            (!longest || episode_duration(phase) > episode_duration(longest)))
            longest = phase;
    }
    if (longest && episode_duration(longest) >= SERIAL_SHARE_MIN * elapsed &&
        parallel >= PARALLEL_SHARE_MIN * elapsed)
        VECTOR_PUSH(&inquiry->found, finding_of(inquiry, FINDING_SERIAL, longest,
                                                episode_duration(longest), elapsed));
}

static void add_spike(struct inquiry *inquiry, const struct episodes *episodes, double elapsed) {
    VECTOR_EACH (repeats, &episodes->repeats) {
        const struct episode *worst = &episodes->spikes.items[repeats->longest];
        bool matters = repeats->duration >= SPIKES_SHARE_MIN * elapsed ||
                       episode_duration(worst) >= SPIKE_ALWAYS_FELT;
        bool is_routine = repeats->count > 2 && repeats->duration > REPEATS_SHARE_MAX * elapsed;
        if (!matters || is_routine || episode_duration(worst) < SPIKE_NEVER_FELT ||
            !inquiry->costs.answerable[worst->function])
            continue;
        struct finding spike =
            finding_of(inquiry, FINDING_SPIKE, worst, repeats->duration, elapsed);
        spike.count = repeats->count;
        spike.period = repeats->period;
        VECTOR_PUSH(&inquiry->found, spike);
        return;
    }
}

void inquire_into_times(struct inquiry *inquiry) {
    const struct subset *subset = inquiry->input->subset;
    struct time_span span = subset_time_span(subset);
    double elapsed = span.end - span.start;
    if (subset->profile->sources.len > 1 || !(subset->profile->kept & KEEP_TIMES) ||
        subset_times_are_estimated(subset) || !(elapsed > 0) || subset->weight->unit == UNIT_BYTES)
        return;
    SCOPED(episodes_free)
    struct episodes episodes = episodes_find(subset, inquiry->input->functions);
    add_serial(inquiry, &episodes.phases, elapsed);
    add_spike(inquiry, &episodes, elapsed);
}
