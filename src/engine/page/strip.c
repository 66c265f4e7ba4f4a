#include "engine/page/strip.h"

enum { LANES_MAX = 100, EVENT_EDGES_PER_STEP = 2 };

// Beyond this, whole nanoseconds do not survive being spelled as seconds.
static const double SPAN_MAX = 1e15;

bool strip_suits(const struct subset *subset) {
    struct time_span span = subset_time_span(subset);
    return subset->row_count && !subset_source_without_times(subset) && span.end > span.start &&
           span.end < SPAN_MAX;
}

void strip_cover(struct strip *strip, const struct subset *subset) {
    if (!strip_suits(subset))
        return;
    struct time_span span = subset_time_span(subset);
    strip->span = (struct time_span){span.start, fmax(strip->span.end, span.end)};
}

static int compare_longest_first(const void *a, const void *b, const void *unused) {
    (void)unused;
    return COMPARE(((const struct marker *)b)->duration, ((const struct marker *)a)->duration);
}

void strip_find_events(struct strip *strip, const struct subset *subset, struct episodes *known) {
    if (!strip_suits(subset))
        return;
    if (known && known->phases.len) {
        strip->episodes = *known;
        *known = (struct episodes){0};
    } else {
        strip->episodes = episodes_find(subset, NULL);
    }
    strip->markers = markers_select(subset);
    VECTOR_SORT(&strip->markers, compare_longest_first, NULL);
    strip->marker_count = strip->markers.len;
    strip->markers.len = MIN(strip->markers.len, STRIP_MARKERS_MAX);
}

void strip_free(struct strip *strip) {
    episodes_free(&strip->episodes);
    vector_free(&strip->markers);
    vector_free(&strip->cited);
}

struct edge_list {
    const struct strip *strip;
    double_vector edges;
    size_t room;
};

static void add_edge(struct edge_list *list, double time) {
    struct time_span span = list->strip->span;
    time = round(time);
    if (list->edges.len >= list->room || !(time > span.start && time < span.end))
        return;
    VECTOR_EACH (edge, &list->edges) {
        if (*edge == time)
            return;
    }
    VECTOR_PUSH(&list->edges, time);
}

static void add_span(struct edge_list *list, struct time_span span) {
    add_edge(list, span.start);
    add_edge(list, span.end);
}

// The most telling go first, since there may not be room for all.
static void add_events(struct edge_list *list) {
    const struct episodes *episodes = &list->strip->episodes;
    VECTOR_EACH (span, &list->strip->cited) {
        add_span(list, *span);
    }
    VECTOR_EACH (phase, &episodes->phases) {
        add_edge(list, phase->span.start);
    }
    VECTOR_EACH (repeats, &episodes->repeats) {
        add_span(list, episodes->spikes.items[repeats->longest].span);
    }
    VECTOR_EACH (spike, &episodes->spikes) {
        add_span(list, spike->span);
    }
    VECTOR_EACH (marker, &list->strip->markers) {
        if (marker->duration > 0)
            add_span(list, (struct time_span){marker->start, marker->start + marker->duration});
    }
}

static int compare_times(const void *a, const void *b, const void *unused) {
    (void)unused;
    return COMPARE(*(const double *)a, *(const double *)b);
}

double_vector strip_edges(const struct strip *strip, size_t steps, double *step) {
    struct time_span span = strip->span;
    struct edge_list list = {strip,
                             .room = MIN(steps * (1 + EVENT_EDGES_PER_STEP), STRIP_EDGES_MAX)};
    *step = time_round_up((span.end - span.start) / (double)steps);
    VECTOR_PUSH(&list.edges, span.start);
    for (size_t i = 1; i <= steps; i++)
        add_edge(&list, (floor(span.start / *step) + (double)i) * *step);
    add_events(&list);
    VECTOR_SORT(&list.edges, compare_times, NULL);
    return list.edges;
}

static int compare_lanes(const void *a, const void *b, const void *unused) {
    (void)unused;
    return COMPARE(((const struct activity_lane *)b)->sum, ((const struct activity_lane *)a)->sum);
}

static int compare_threads(const void *a, const void *b, const void *context) {
    const double *weights = context;
    return COMPARE(weights[*(const uint32_t *)b], weights[*(const uint32_t *)a]);
}

static u32_vector rank_threads(const struct subset *subset) {
    OWNED double *weights = NEW_ZEROED(double, subset->profile->threads.len);
    for (size_t row = 0; row < subset->row_count; row++)
        weights[subset->rows[row].thread] += fabs(subset->weights[row]);
    u32_vector threads = {0};
    for (uint32_t thread = 0; thread < subset->profile->threads.len; thread++)
        if (weights[thread] > 0)
            VECTOR_PUSH(&threads, thread);
    VECTOR_SORT(&threads, compare_threads, weights);
    return threads;
}

// Or a steady thread would look like a comb, as its bins hold now five samples and now six.
static void spread_over_interval(struct placed_sample *sample, double bin_width) {
    if (sample->to > sample->from || sample->count != 1)
        return;
    sample->to = fmin(sample->from + sample->lasts / bin_width, ACTIVITY_BINS);
    if (sample->to > (double)sample->first + 1)
        sample->last = (size_t)ceil(sample->to) - 1;
}

static bool knows_busy(const struct subset *subset) {
    SCOPED(placed_samples_free)
    struct placed_samples samples = placed_samples_begin(subset, (struct time_grid){0});
    return strip_suits(subset) && samples.knows_busy;
}

bool activity_is_shared(const struct subset *a, const struct subset *b) {
    return a->row_count && a->count == b->count && a->row_count == b->row_count &&
           !a->cpu == !b->cpu &&
           a->weight->parts.items[0].start == b->weight->parts.items[0].start &&
           memcmp(a->rows, b->rows, a->row_count * sizeof *a->rows) == 0 && knows_busy(a) &&
           knows_busy(b);
}

struct activity activity_compute(const struct subset *subset, struct time_span span) {
    struct activity activity = {0};
    if (!strip_suits(subset))
        return activity;
    SCOPED(vector_free) u32_vector threads = rank_threads(subset);
    size_t count = MIN(threads.len, LANES_MAX);
    VECTOR_EXTEND(&activity.lanes, count);
    activity.rest = threads.len > count ? NEW(struct activity_lane) : NULL;
    OWNED uint32_t *lane_of_thread = NEW_ZEROED(uint32_t, subset->profile->threads.len); // from 1
    for (uint32_t lane = 0; lane < count; lane++) {
        activity.lanes.items[lane].thread = threads.items[lane];
        lane_of_thread[threads.items[lane]] = lane + 1;
    }
    struct time_grid grid = time_grid_even(span, ACTIVITY_BINS);
    SCOPED(placed_samples_free) struct placed_samples samples = placed_samples_begin(subset, grid);
    activity.is_busy = samples.knows_busy;
    for (struct placed_sample sample; placed_samples_next(&samples, &sample);) {
        uint32_t number = lane_of_thread[sample.row->thread];
        struct activity_lane *lane = number ? &activity.lanes.items[number - 1] : activity.rest;
        double amount = activity.is_busy ? sample.busy : fabs(sample.weight);
        if (!lane)
            continue;
        spread_over_interval(&sample, grid.width);
        lane->sum += amount;
        placed_add(&sample, amount, lane->bins);
    }
    VECTOR_SORT(&activity.lanes, compare_lanes, NULL);
    return activity;
}

void activity_free(struct activity *activity) {
    vector_free(&activity->lanes);
    memory_free(activity->rest);
}
