#include "analysis/health/usage.h"

#include "analysis/health/starvation.h"
#include "model/numbers.h"
#include "model/recorded.h"
#include "select/idle.h"

// Anything shorter is mostly the start of a process.
static const double WAITING_ELAPSED_MIN = 250e6;
static const double WAITING_BUSY_MAX = 1.0 / 3;

static struct text weight_name(const struct subset *subset) {
    return profile_text(subset->profile, subset->weight->name);
}

static double elapsed_of(const struct subset *subset) {
    const struct source *source = subset->profile->sources.items;
    const struct weight_part *part = subset->weight->parts.items;
    double end = fmax(source->duration, source->elapsed), start = 0;
    if (subset->time.spelled) {
        start = fmax(subset->time.from, 0);
        end = fmin(end, subset->time.to);
    }
    bool is_known = subset->weight->parts.len == 1 && !subset->during.profile &&
                    !part->times_estimated && part->base == 0;
    return is_known && end > start ? end - start : (double)NAN;
}

// Each running row's CPU time is its amount times `scale`. NULL if it is not known.
static const double *cpu_by_row(const struct subset *subset, double *scale) {
    const struct weight *weight = subset->weight;
    const struct weight_part *part = weight->parts.items;
    struct text name = weight_name(subset);
    bool is_time = weight->unit == UNIT_NANOSECONDS;
    *scale = 1;
    if (subset->weighed.cpu)
        return subset->weighed.cpu;
    if (is_time && text_is(name, "cpu"))
        return subset->weighed.weights;
    // Where a file has CPU times, its wall time also holds the time spent ready to run.
    if (is_time && part->has_states && weight->count_kind == COUNT_SAMPLES &&
        !weight_is_of_waits(subset) && !(weight->has_cpu && text_is(name, "wall")))
        return subset->weighed.weights;
    *scale = part->cpu_per_sample;
    return *scale > 0 ? subset->weighed.counts : NULL;
}

static double cpu_of(const struct subset *subset, const bool *thread_selected) {
    double scale, cpu = 0;
    const double *amounts = cpu_by_row(subset, &scale);
    if (!amounts)
        return NAN;
    const struct profile *profile = subset->profile;
    OWNED bool *counts = NEW_ARRAY(bool, profile->threads.len);
    for (thread_id id = 0; id < profile->threads.len; id++)
        counts[id] = thread_selected[id] && !idle_is_swapper(profile, id);
    bool holds_waits = amounts != subset->weighed.cpu;
    for (size_t i = 0; i < subset->weighed.len; i++) {
        const struct row *row = &subset->weighed.rows[i];
        if (counts[row->thread] && !(holds_waits && row_state(row) == CPU_WAITING))
            cpu += amounts[i];
    }
    return cpu > 0 ? cpu * scale : (double)NAN;
}

struct usage usage_measure(const struct subset *subset, const struct selection *selection) {
    struct usage usage = {.elapsed = elapsed_of(subset), .cpu = NAN};
    if (!isnan(usage.elapsed) && !selection->tags.len) {
        bool lacks_some =
            profile_is_recorded(subset->profile) && subset->weight->unit == UNIT_SAMPLES;
        SCOPED(subset_drop) struct subset *wall = lacks_some ? starvation_open_wall(subset) : NULL;
        usage.cpu = cpu_of(wall ? wall : subset, subset->thread_selected);
    }
    usage.busy = usage.cpu / usage.elapsed;
    return usage;
}

static const char *how_to_see_waits(const struct profile *profile) {
    if (profile_offers(profile, "wait"))
        return "add --weight wait to see where";
    if (profile_offers(profile, "offcpu-time"))
        return "add --weight offcpu-time to see where";
    if (profile_offers(profile, "wall"))
        return "--weight wall includes the waits, and 'profq record' shows where they were";
    return "to see where, use 'profq record', perf with '-e sched:sched_switch --switch-events', "
           "or Go's block profile";
}

static bool lacks_kernel(const struct profile *profile) {
    VECTOR_EACH (library, &profile->libraries) {
        if (library->kind == LIBRARY_KERNEL)
            return false;
    }
    return profile->unwound && !profile_is_recorded(profile);
}

static bool misses_cpu_time(const struct warnings *warnings, bool counts_unsampled) {
    VECTOR_EACH (warning, &warnings->list) {
        struct text code = text_of(warning->code);
        if (text_is(code, "lost-samples") || text_is(code, "throttled") ||
            (!counts_unsampled &&
             (text_is(code, "kernel-unsampled") || text_is(code, "brief-threads"))))
            return true;
    }
    return false;
}

void usage_check(const struct usage *usage, const struct subset *subset,
                 struct warnings *warnings) {
    if (!(usage->elapsed >= WAITING_ELAPSED_MIN && usage->busy < WAITING_BUSY_MAX))
        return;
    weight_id wall;
    bool counts_unsampled = profile_is_recorded(subset->profile) &&
                            subset->profile->kept & KEEP_CPU &&
                            profile_find_weight(subset->profile, "wall", &wall);
    if (misses_cpu_time(&subset->profile->warnings, counts_unsampled) ||
        misses_cpu_time(&subset->weight->warnings, counts_unsampled))
        return;
    struct number cpu = number_weight(usage->cpu, UNIT_NANOSECONDS);
    struct number elapsed = number_weight(usage->elapsed, UNIT_NANOSECONDS);
    if (starvation_explains(subset, usage->elapsed - usage->cpu))
        warnings_add(warnings, "busy-machine",
                     "only %s of CPU time in %s, though the program was seldom blocked, so it "
                     "waited for a core; the shares hold, and the elapsed time does not",
                     cpu.text, elapsed.text);
    else if (!text_is(weight_name(subset), "wall"))
        warnings_add(warnings, "mostly-waiting",
                     "only %s of CPU time in %s, so most of the time went to waiting%s, which "
                     "this weight leaves out (unless the machine was busy); %s",
                     cpu.text, elapsed.text,
                     lacks_kernel(subset->profile) ? " or to the kernel" : "",

                     how_to_see_waits(subset->profile));
}
