#include "analysis/activity.h"

#include "select/timed_samples.h"

enum { BINS = 256 };
static const double FIRST_WIDTH = 1e3;

// Bin i covers start + i * width, in nanoseconds. The bins double in width as needed.
struct histogram {
    double start, width;
    double bins[BINS];
};

static double end_of(const struct histogram *histogram) {
    return histogram->start + histogram->width * BINS;
}

static void widen(struct histogram *histogram, bool backwards) {
    double merged[BINS] = {0};
    for (size_t i = 0; i < BINS; i++)
        merged[(backwards ? BINS / 2 : 0) + i / 2] += histogram->bins[i];
    memcpy(histogram->bins, merged, sizeof merged);
    if (backwards)
        histogram->start -= histogram->width * BINS;
    histogram->width *= 2;
}

// `from` and `to` are in bins, and are clamped to those there are.
static void spread(double *bins, size_t count, double from, double to, double weight) {
    from = fmin(fmax(from, 0), (double)count);
    to = fmin(fmax(to, from), (double)count);
    size_t first = MIN((size_t)from, count - 1);
    if (to <= (double)first + 1) {
        bins[first] += weight;
        return;
    }
    for (size_t i = first; (double)i < to; i++)
        bins[i] += weight * (fmin(to, (double)i + 1) - fmax(from, (double)i)) / (to - from);
}

static void add(struct histogram *histogram, double time, double duration, double weight) {
    if (!(fabs(time) + duration < 1e30)) // widening must end
        return;
    if (histogram->width == 0) {
        histogram->start = time;
        histogram->width = FIRST_WIDTH;
    }
    while (time < histogram->start || time + duration >= end_of(histogram))
        widen(histogram, time < histogram->start);
    double from = (time - histogram->start) / histogram->width;
    spread(histogram->bins, BINS, from, from + duration / histogram->width, weight);
}

static void resample(const struct histogram *histogram, double from, double to, double *bins,
                     size_t count) {
    double scale = (double)count / fmax(to - from, 1);
    for (size_t i = 0; i < BINS; i++) {
        double start = histogram->start + (double)i * histogram->width - from;
        spread(bins, count, start * scale, (start + histogram->width) * scale, histogram->bins[i]);
    }
}

struct activity *activity_of_threads(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    struct activity *threads = NEW_ZEROED(struct activity, profile->threads.len);
    OWNED struct histogram **histograms = NEW_ZEROED(struct histogram *, profile->threads.len);
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin(subset);
    for (struct time_entry sample; timed_samples_next(&samples, &sample);) {
        if (subset->weight->parts.items[sample.source].times_estimated)
            continue;
        struct histogram **histogram = &histograms[subset->rows[sample.row].thread];
        if (!*histogram)
            *histogram = NEW(struct histogram);
        add(*histogram, sample.time, sample.duration, fabs(sample.weight));
    }
    for (size_t id = 0; id < profile->threads.len; id++) {
        threads[id].has_times = histograms[id];
        if (histograms[id])
            resample(histograms[id], 0, profile->sources.items[0].duration, threads[id].columns,
                     ACTIVITY_COLUMNS);
        memory_free(histograms[id]);
    }
    return threads;
}
