#include "output/convert/moments.h"

#include "select/timed_samples.h"

static const char *const other_weights[EXTENSION_WEIGHTS_MAX - 1] = {"samples", "cpu", "wait",
                                                                     "wall"};

static bool is_all_timed(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    if (profile->sources.len > 1 || !(profile->kept & KEEP_TIMES) ||
        subset->weight->parts.items[0].times_estimated)
        return false;
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin(subset);
    double total = 0;
    for (struct time_entry sample; timed_samples_next(&samples, &sample);)
        total += sample.weight;
    return fabs(total - subset->total) <= subset->magnitude * 1e-9;
}

static bool is_other_weight(const struct subset *chosen, const char *name) {
    const struct profile *profile = chosen->profile;
    VECTOR_EACH (weight, &profile->weights) {
        if (weight->name != chosen->weight->name &&
            text_is(profile_text(profile, weight->name), name))
            return true;
    }
    return false;
}

struct timed_weights timed_weight_alone(const struct subset *chosen) {
    bool has_times = is_all_timed(chosen) && chosen->weight->parts.items[0].has_times;
    return (struct timed_weights){.subsets = {chosen}, .count = 1, .has_times = has_times};
}

struct timed_weights timed_weights_find(const struct subset *chosen,
                                        const struct selection *selection,
                                        const struct limits *limits) {
    const struct profile *profile = chosen->profile;
    struct timed_weights weights = {.subsets = {chosen}, .count = 1};
    if (!is_all_timed(chosen))
        return weights;
    weights.has_times = chosen->weight->parts.items[0].has_times;
    enum unit unit = chosen->weight->unit;
    for (size_t i = 0; unit != UNIT_BYTES && i < COUNT_OF(other_weights); i++) {
        struct selection same = *selection;
        same.weight = other_weights[i];
        SCOPED(subset_drop)
        struct subset *other = is_other_weight(chosen, same.weight)
                                   ? subset_new(profile, &same, limits, &(struct error){0})
                                   : NULL;
        if (!other || !is_all_timed(other))
            continue;
        weights.has_times |= other->weight->parts.items[0].has_times;
        weights.subsets[weights.count] = weights.owned[weights.count] = other;
        weights.count++;
        other = NULL;
    }
    weights.count = weights.has_times ? weights.count : 1;
    return weights;
}

void timed_weights_free(struct timed_weights *weights) {
    for (size_t i = 0; i < EXTENSION_WEIGHTS_MAX; i++)
        subset_drop(&weights->owned[i]);
}

// Packed, since a long recording has millions of samples. Its rows are those of the subset.
struct thread_log {
    struct time_log log;
    bool is_unsorted;
};

static void gather_weight(struct moments *moments, size_t index) {
    const struct subset *subset = moments->weights->subsets[index];
    double zero = subset->time.spelled ? fmax(subset->time.from, 0) : 0;
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin(subset);
    for (struct time_entry sample; timed_samples_next(&samples, &sample);) {
        // A filter takes away the calls of a function that it hides.
        sample.count = subset->counts[sample.row] != 0 ? sample.count : 0;
        if (sample.weight == 0 && sample.count == 0 && sample.cpu == 0)
            continue;
        sample.time = round(sample.time - zero);
        struct thread_log *own =
            &moments->logs[subset->rows[sample.row].thread * moments->weights->count + index];
        own->is_unsorted |= sample.time < own->log.last.entry.time;
        time_log_add(&own->log, &sample, 1);
    }
}

struct moments moments_gather(const struct timed_weights *weights, const struct flat *flat) {
    struct moments moments = {
        .weights = weights,
        .flat = flat,
        .logs = NEW_ZEROED(struct thread_log, flat->profile->threads.len * weights->count)};
    for (size_t i = 0; i < weights->count; i++)
        gather_weight(&moments, i);
    return moments;
}

static int compare_times(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct time_entry *)a)->time, ((const struct time_entry *)b)->time);
}

static void sort_log(struct time_log *log) {
    SCOPED(vector_free) VECTOR(struct time_entry) entries = {0};
    struct time_log_reader reader = {.log = log};
    for (const struct time_entry *entry; (entry = time_log_next(&reader));)
        VECTOR_PUSH(&entries, *entry);
    VECTOR_SORT(&entries, compare_times, NULL);
    vector_free(&log->bytes);
    *log = (struct time_log){0};
    VECTOR_EACH (entry, &entries) {
        time_log_add(log, entry, 1);
    }
}

bool moments_begin_thread(struct moments *moments, thread_id thread) {
    bool has_any = false;
    for (size_t i = 0; i < moments->weights->count; i++) {
        struct thread_log *own = &moments->logs[thread * moments->weights->count + i];
        if (own->is_unsorted)
            sort_log(&own->log);
        moments->readers[i] = (struct time_log_reader){.log = &own->log};
        moments->heads[i] = time_log_next(&moments->readers[i]);
        has_any = has_any || moments->heads[i];
    }
    return has_any;
}

static stack_id stack_of_head(const struct moments *moments, size_t index) {
    return moments->flat->row_stacks.items[index][moments->heads[index]->row];
}

static uint32_t traits_of_head(const struct moments *moments, size_t index) {
    return moments->weights->subsets[index]->rows[moments->heads[index]->row].traits;
}

bool moments_next(struct moments *moments, struct moment *moment) {
    const struct time_entry **heads = moments->heads;
    size_t count = moments->weights->count, first = count;
    for (size_t i = 0; i < count; i++)
        if (heads[i] && (first == count || heads[i]->time < heads[first]->time))
            first = i;
    if (first == count)
        return false;
    *moment = (struct moment){.time = heads[first]->time,
                              .duration = heads[first]->duration,
                              .stack = stack_of_head(moments, first),
                              .traits = traits_of_head(moments, first)};
    for (size_t i = first; i < count; i++) {
        const struct time_entry *head = heads[i];
        moment->has[i] = head && head->time == moment->time && head->duration == moment->duration &&
                         stack_of_head(moments, i) == moment->stack &&
                         traits_of_head(moments, i) == moment->traits;
        if (!moment->has[i])
            continue;
        moment->amounts[i][AMOUNT_WEIGHT] = head->weight;
        moment->amounts[i][AMOUNT_COUNT] = head->count;
        moment->amounts[i][AMOUNT_CPU] = head->cpu;
        heads[i] = time_log_next(&moments->readers[i]);
    }
    return true;
}

void moments_free(struct moments *moments) {
    size_t count =
        moments->logs ? moments->flat->profile->threads.len * moments->weights->count : 0;
    for (size_t i = 0; i < count; i++)
        vector_free(&moments->logs[i].log.bytes);
    memory_free(moments->logs);
}
