// Findings from the course of a recording.
#include "analysis/findings/inquiry.h"

#include "base/time_units.h"

static const double SERIAL_SHARE_MIN = 0.15, SPIKES_SHARE_MIN = 0.02;
// More, and they are the steps of the program's ordinary loop. Long ones are felt as stalls anyway.
static const double REPEATS_SHARE_MAX = 0.1, LONG_REPEATS_SHARE_MAX = 0.25;
static const double LONG_REPEAT = 100.0 * NANOSECONDS_PER_MILLISECOND;
static const double FUNCTION_SHARE_MIN = 0.5; // of a stretch that is named after it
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
        if (phase->is_serial && phase->function && phase->share >= FUNCTION_SHARE_MIN &&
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
        bool are_long = repeats->duration >= LONG_REPEAT * (double)repeats->count;
        double most = are_long ? LONG_REPEATS_SHARE_MAX : REPEATS_SHARE_MAX;
        bool is_routine = repeats->count > 2 && repeats->duration > most * elapsed;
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

static bool is_followed_by_a_return(const episode_list *phases, size_t at) {
    for (size_t before = 0; before < at; before++)
        for (size_t after = at + 1; after < phases->len; after++)
            if (phases->items[before].function == phases->items[after].function)
                return phases->items[before].function != phases->items[at].function;
    return false;
}

// Where a JIT keeps changing the mix of functions, a stall is only one of many phases. It is known
// by being short, by holding all of its function, and by the program going back to its work.
static void add_interruptions(struct inquiry *inquiry, const episode_list *phases, double elapsed) {
    static const double NEARLY_ALL = 0.8;
    for (size_t at = 0; at < phases->len; at++) {
        const struct episode *phase = &phases->items[at];
        double duration = episode_duration(phase);
        double total = inquiry->input->functions->groups.items[phase->function].total;
        if (duration < SPIKE_NEVER_FELT || duration < SPIKES_SHARE_MIN * elapsed ||
            duration > REPEATS_SHARE_MAX * elapsed || phase->share < NEARLY_ALL ||
            phase->share * phase->weight < NEARLY_ALL * total ||
            !inquiry->costs.answerable[phase->function] || !is_followed_by_a_return(phases, at))
            continue;
        struct finding spike = finding_of(inquiry, FINDING_SPIKE, phase, duration, elapsed);
        spike.count = 1;
        VECTOR_PUSH(&inquiry->found, spike);
    }
}

bool findings_use_episodes(const struct subset *subset) {
    struct time_span span = subset_time_span(subset);
    return !is_difference(subset) && subset->profile->sources.len == 1 &&
           subset->profile->kept & KEEP_TIMES && !subset_times_are_estimated(subset) &&
           span.end - span.start > 0 && subset->weight->unit != UNIT_BYTES;
}

void inquire_into_times(struct inquiry *inquiry) {
    const struct episodes *episodes = inquiry->input->episodes;
    struct time_span span = subset_time_span(inquiry->input->subset);
    double elapsed = span.end - span.start;
    add_serial(inquiry, &episodes->phases, elapsed);
    add_spike(inquiry, episodes, elapsed);
    add_interruptions(inquiry, &episodes->phases, elapsed);
}
