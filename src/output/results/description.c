#include "output/results/description.h"

#include "model/numbers.h"
#include "model/recorded.h"

#include <math.h>

void describe_source(const struct query *query, struct buffer *out) {
    const struct profile *profile = query->profile;
    const struct source *source = &profile->sources.items[0];
    buffer_add(out, text_base_name(profile_text(profile, source->path)));
    if (profile->sources.len > 1)
        buffer_printf(out, " and %zu more", profile->sources.len - 1);
    const char *maker =
        source->producer ? profile_string(profile, source->producer) : source->format;
    buffer_printf(out, ": %s%s", maker,
                  text_ends_with(text_of(maker), "profile") ? "" : " profile");
    string_id subject = profile->main_library ? profile->libraries.items[profile->main_library].name
                                              : source->product;
    // py-spy names every file "py-spy profile".
    if (subject && !text_ends_with(profile_text(profile, subject), " profile"))
        buffer_printf(out, " of %s", profile_string(profile, subject));
}

// "page-faults:u" reads as "page faults". Other names stay as --weight takes them.
static void describe_event(const char *name, struct buffer *out) {
    struct text rest = text_of(name), event, word;
    text_split(&rest, ':', &event);
    bool has_modifiers_only = strspn(rest.len ? rest.data : "", "ukhpPSDGHI") == rest.len;
    if (!has_modifiers_only || !text_ends_with(event, "s") || text_find(event, "_")) {
        buffer_printf(out, " %s events", name);
        return;
    }
    while (text_split(&event, '-', &word))
        buffer_printf(out, " %.*s", TEXT_ARG(word));
}

static bool is_live_objects(const struct subset *subset) {
    return subset->weight->unit == UNIT_COUNT &&
           text_is(profile_text(subset->profile, subset->weight->name), "live");
}

// With those that have none of this weight. Only a recording is known to list them all.
static size_t count_all_threads(const struct subset *subset) {
    size_t count = 0;
    for (thread_id id = 1;
         profile_is_recorded(subset->profile) && id < subset->profile->threads.len; id++)
        count += subset->thread_selected[id];
    return count;
}

void describe_weight_name(const char *name, enum unit unit, struct buffer *out) {
    const char *tick = unit == UNIT_NANOSECONDS ? strstr(name, "_(") : NULL;
    buffer_printf(out, " %.*s", (int)(tick ? (size_t)(tick - name) : strlen(name)), name);
}

// What follows the figure, as in "2.10 s of wall time". `is_cpu` says that it is all CPU time.
static void describe_weight(const struct subset *subset, bool is_cpu, struct buffer *out) {
    const char *name = profile_string(subset->profile, subset->weight->name);
    bool is_time = subset->weight->unit == UNIT_NANOSECONDS;
    if (is_cpu)
        buffer_add_string(out, " of CPU");
    else if (is_time && strcmp(name, "wall") == 0)
        buffer_add_string(out, " of wall time");
    else if (is_time && strcmp(name, "wait") == 0)
        buffer_add_string(out, " of waiting");
    else if (is_live_objects(subset))
        buffer_printf(out, " sampled live object%s", subset->total == 1 ? "" : "s");
    else if (subset->weight->event && subset->weight->unit == UNIT_COUNT)
        describe_event(weight_event_name(subset->profile, subset->weight), out);
    else if (strcmp(name, "period") == 0)
        buffer_add_string(out, is_time ? "" : " events");
    else if (strcmp(name, "samples") != 0 && strcmp(name, "bytes") != 0) {
        buffer_add_string(out, subset->weight->unit == UNIT_COUNT ? "" : " of");
        describe_weight_name(name, subset->weight->unit, out);
    }
}

void describe_samples(const struct query *query, struct buffer *out) {
    const struct profile *profile = query->profile;
    const struct subset *subset = query->subset;
    const char *weight = profile_string(profile, subset->weight->name);
    buffer_add_string(out, number_weight_with_unit(subset->total, subset->weight->unit).text);
    double cpu = 0;
    for (size_t i = 0; subset->cpu && i < subset->row_count; i++)
        cpu += subset->cpu[i];
    bool is_cpu = subset->weight->unit == UNIT_NANOSECONDS &&
                  (strcmp(weight, "cpu") == 0 || (subset->cpu && cpu == subset->total));
    describe_weight(subset, is_cpu, out);
    bool is_of_waits = weight_is_of_waits(subset);
    if (is_of_waits && subset->weight->count_kind == COUNT_SAMPLES)
        buffer_printf(out, " in %s wait%s", number_grouped(subset->count, 0).text,
                      subset->count == 1 ? "" : "s");
    else if (subset->weight->unit != UNIT_SAMPLES && subset->weight->count_kind == COUNT_SAMPLES &&
             !is_live_objects(subset))
        buffer_printf(out, " in %s", number_weight_with_unit(subset->count, UNIT_SAMPLES).text);
    if (profile->sources.items[0].interval > 0 && !is_of_waits)
        buffer_printf(
            out, " at %s Hz",
            number_weight(round(1e11 / profile->sources.items[0].interval) / 100, UNIT_COUNT).text);
    if (subset->cpu && !is_cpu)
        buffer_printf(out, " (%s of CPU)",
                      cpu != 0 ? number_weight(cpu, UNIT_NANOSECONDS).text : "0 s");
    size_t all_threads = count_all_threads(subset);
    if (query->health.threads && all_threads > query->health.threads)
        buffer_printf(out, " on %zu of %zu threads", query->health.threads, all_threads);
    else if (query->health.threads > 1)
        buffer_printf(out, " on %zu threads", query->health.threads);
    if (query->health.processes > 1)
        buffer_printf(out, " in %zu processes", query->health.processes);
}

void describe_amount(const struct query *query, struct buffer *out) {
    const struct usage *usage = &query->health.usage;
    describe_samples(query, out);
    if (!isnan(usage->elapsed))
        buffer_printf(out, " over %s", number_weight(usage->elapsed, UNIT_NANOSECONDS).text);
    if (!isnan(usage->busy))
        buffer_printf(out, "; %.*f cores in use", usage->busy < 0.95 ? 2 : 1, usage->busy);
}

void describe_filters(const struct query *query, struct buffer *out) {
    const struct subset *subset = query->subset;
    LOCAL_BUFFER(filters);
    request_spell_filters(&query->request, &filters);
    if (filters.len && subset->base > 0) // its total is a difference, of which there are no shares
        buffer_printf(out, "Filters:%s", filters.data);
    else if (filters.len)
        buffer_printf(
            out, "Filters:%s (%s of the profile's %s is left)", filters.data,
            number_percent(subset->whole != 0 ? 100 * subset->total / subset->whole : 0).text,
            number_weight_with_unit(subset->whole, subset->weight->unit).text);
}
