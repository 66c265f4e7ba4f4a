#include "analysis/timeline/culprit.h"

#include "names/anonymous.h"

// Both are parts of the best excess of any function.
static const double OWN_WILL_DO = 1.0 / 3, TIE = 0.98;
static const double NAMELESS_DISCOUNT = 0.8;
static const double EXCESS_MIN = 0.1; // of one thread's time
static const double RUNNING_THREADS_MIN = 0.5;

struct backdrop backdrop_make(const struct evidence *evidence, struct stretch bins) {
    struct backdrop backdrop = {evidence, bins, NEW_ARRAY(double, evidence->tracks.len),
                                NEW_ARRAY(double, evidence->tracks.len)};
    for (size_t i = 0; i < evidence->tracks.len; i++) {
        const struct track *track = &evidence->tracks.items[i];
        backdrop.drawn[i] = track_sum(track->drawn, bins);
        backdrop.running[i] =
            track->running == track->drawn ? backdrop.drawn[i] : track_sum(track->running, bins);
    }
    return backdrop;
}

void backdrop_free(struct backdrop *backdrop) {
    memory_free(backdrop->drawn);
    memory_free(backdrop->running);
}

static double height_of(const struct track *track) {
    return track->heights / track->weight;
}

// Callers score at least as well as the function that they all lead to, so of those that tie the
// innermost says the most. NULL if none scores `least`.
static const struct track *choose(const struct evidence *evidence, const double *scores,
                                  double least) {
    const struct track *tracks = evidence->tracks.items, *chosen = NULL;
    double best = 0, best_own = 0;
    for (size_t i = 0; i < evidence->tracks.len; i++) {
        best = fmax(best, scores[i]);
        best_own = fmax(best_own, tracks[i].is_own ? scores[i] : 0);
    }
    bool wants_own = best_own >= OWN_WILL_DO * best;
    for (size_t i = 0; best > least && i < evidence->tracks.len; i++)
        if ((tracks[i].is_own || !wants_own) && scores[i] >= TIE * (wants_own ? best_own : best) &&
            (!chosen || height_of(&tracks[i]) < height_of(chosen)))
            chosen = &tracks[i];
    return chosen;
}

static bool says_nothing(const struct profile *profile, function_id id) {
    struct text name = profile_text(profile, profile->functions.items[id].name);
    return name_is_anonymous(name) || text_starts_with(name, "0x") ||
           text_starts_with(name, "[unknown");
}

// A thread that waits is in some function too, but those that run tell what is going on.
struct culprit culprit_find(const struct profile *profile, const struct backdrop *backdrop,
                            struct stretch stretch) {
    const struct evidence *evidence = backdrop->evidence;
    double drawn = evidence_sum(evidence, MEASURE_DRAWN, stretch);
    double threads = evidence_threads(evidence, stretch);
    bool waits =
        evidence_sum(evidence, MEASURE_RUNNING, stretch) * threads < RUNNING_THREADS_MIN * drawn;
    enum measure measure = waits ? MEASURE_DRAWN : MEASURE_RUNNING;
    double inside = evidence_sum(evidence, measure, stretch);
    double outside = evidence_sum(evidence, measure, backdrop->bins) - inside;
    OWNED double *shares = NEW_ARRAY(double, evidence->tracks.len);
    OWNED double *excesses = NEW_ARRAY(double, evidence->tracks.len);
    for (size_t i = 0; i < evidence->tracks.len; i++) {
        const struct track *track = &evidence->tracks.items[i];
        double part = track_sum(waits ? track->drawn : track->running, stretch);
        double rest = (waits ? backdrop->drawn : backdrop->running)[i] - part;
        double discount = says_nothing(profile, track->function) ? NAMELESS_DISCOUNT : 1;
        shares[i] = discount * tally_share((struct tally){.part = part, .whole = inside});
        excesses[i] =
            shares[i] - discount * tally_share((struct tally){.part = rest, .whole = outside});
    }
    const struct track *track = choose(evidence, excesses, EXCESS_MIN / threads);
    track = track ? track : choose(evidence, shares, 0);
    if (!track)
        return (struct culprit){0};
    struct tally held = {.part = track_sum(track->drawn, stretch), .whole = drawn};
    return (struct culprit){track->function, tally_share(held),
                            excesses[track - evidence->tracks.items], waits};
}
