#include "read/perf_script/events.h"

#include "read/perf_event_name.h"

enum { EVENTS_LISTED_MAX = 8 };

typedef VECTOR(struct weight_offer) offer_vector;

static const char *event_name(const struct script_events *events,
                              const struct script_event *event) {
    return profile_string(events->builder->profile, event->name);
}

static enum cpu_state clock_of(struct text name) {
    if (text_starts_with(name, "cpu-clock") || text_starts_with(name, "task-clock"))
        return CPU_RUNNING;
    return text_starts_with(name, "offcpu-time") ? CPU_WAITING : CPU_UNKNOWN;
}

static const char *family_name(const struct script_events *events,
                               const struct script_event *event) {
    return profile_string(events->builder->profile, event->family_name);
}

// Whether `wanted` is the event's name without its kind of core, its modifiers, or both.
static bool is_abbreviated(const struct script_events *events, const char *wanted,
                           const struct script_event *event) {
    const char *name = family_name(events, event);
    return wanted && *name && strcmp(event_name(events, event), wanted) != 0 &&
           (strcmp(name, wanted) == 0 || text_is(perf_event_without_modifiers(name), wanted));
}

static bool is_named(const struct script_weight *weight, const char *name) {
    return weight->name && strcmp(weight->name, name) == 0;
}

static bool fits(const struct script_events *events, const struct script_weight *weight,
                 const struct script_event *event) {
    const char *name = event_name(events, event);
    return !weight->name || is_named(weight, "samples") || is_named(weight, name) ||
           is_abbreviated(events, weight->name, event) ||
           (event->has_period && is_named(weight, "period")) ||
           (script_event_has_cpu(event) && is_named(weight, "cpu"));
}

static void keep_other(struct script_events *events, const char *name) {
    const char *first = events->builder->options->weight;
    if (!first || events->weights.items[0].fell_back)
        first = events->weights.items[0].by_period ? "period" : "samples";
    weight_id column = strcmp(name, first) != 0 ? builder_other_weight(events->builder, name) : 0;
    if (column)
        VECTOR_PUSH(&events->weights, (struct script_weight){.column = column, .name = name});
}

// Gives the newest event to those of the weights from `first` on that it is the first to fit.
static void assign(struct script_events *events, size_t first) {
    struct script_event *event = &VECTOR_LAST(&events->list);
    uint32_t number = (uint32_t)events->list.len;
    for (size_t at = first; at < events->weights.len; at++) {
        struct script_weight *weight = &events->weights.items[at];
        event->counted |= script_weight_counts(events, weight, number);
        bool wanted = weight->event
                          ? weight->abbreviates && is_named(weight, event_name(events, event))
                          : fits(events, weight, event);
        if (!wanted && (weight->event || at || !events->builder->options->weight_may_fall_back))
            continue;
        weight->event = number;
        weight->one_core = event->family != number || is_named(weight, event_name(events, event));
        weight->fell_back = !wanted;
        weight->by_period = wanted && event->has_period && !is_named(weight, "samples");
        weight->abbreviates = is_abbreviated(events, weight->name, event);
        weight->held.len = 0;
        weight->faults = (struct chain_faults){0};
        event->counted = true;
    }
}

static void join_family(struct script_events *events, struct script_event *event, uint32_t number) {
    string_id shared = perf_event_on_all_cores(&events->builder->profile->strings, event->name);
    uint32_t *first = shared ? id_map_at(&events->family_of_name, shared) : &number;
    event->family = *first = *first ? *first : number;
    event->family_name = shared ? shared : event->name;
}

uint32_t script_events_add(struct script_events *events, struct text name, bool has_period) {
    struct script_event event = {.name = builder_string(events->builder, name),
                                 .has_period = has_period,
                                 .clock = clock_of(name)};
    uint32_t *number = id_map_at(&events->number_of_name, event.name);
    if (*number)
        return *number;
    script_events_flush(events); // it may bring a second weight
    *number = (uint32_t)events->list.len + 1;
    join_family(events, &event, *number);
    event.switch_kind = switch_kind_of_event(text_of(family_name(events, &event)));
    VECTOR_PUSH(&events->list, event);
    if (*number == 1)
        VECTOR_PUSH(&events->weights,
                    (struct script_weight){.name = events->builder->options->weight});
    assign(events, 0);
    size_t known = events->weights.len;
    static const char *const general[] = {"period", "samples", "cpu"};
    bool is_general = false;
    for (size_t i = 0; i < COUNT_OF(general); i++) {
        is_general = is_general || text_is(name, general[i]);
        if (*number == 1)
            keep_other(events, general[i]);
    }
    if (event.name && !is_general)
        keep_other(events, event_name(events, &event));
    assign(events, known);
    return *number;
}

void script_events_flush(struct script_events *events) {
    builder_add_all(events->builder, events->weighed.items, events->weighed.len);
    events->weighed.len = 0;
}

void script_events_weigh(struct script_events *events, uint32_t number, const struct sample *sample,
                         double period, struct chain_facts facts) {
    VECTOR_EACH (weight, &events->weights) {
        if (!script_weight_counts(events, weight, number))
            continue;
        chain_faults_add(&weight->faults, facts);
        sample_vector *list = weight->abbreviates ? &weight->held : &events->weighed;
        VECTOR_PUSH(list, *sample);
        VECTOR_LAST(list).column = weight->column;
        VECTOR_LAST(list).weight = weight->by_period ? period : 1;
        if (events->weights.len > 1)
            script_events_flush(events);
    }
}

static enum unit event_unit(const struct script_event *event) {
    if (!event->has_period)
        return UNIT_SAMPLES;
    return event->clock == CPU_UNKNOWN ? UNIT_COUNT : UNIT_NANOSECONDS;
}

// The file's own weight comes first.
static void list_offers(const struct script_events *events, offer_vector *offers) {
    const struct script_weight *first = &events->weights.items[0];
    const struct script_event *counted = &events->list.items[MAX(first->event, 1) - 1];
    const struct script_event *periodic = events->list.items;
    while (counted->has_period && !periodic->has_period)
        periodic++;
    if (counted->has_period)
        VECTOR_PUSH(offers, (struct weight_offer){"period", event_unit(periodic)});
    VECTOR_PUSH(offers, (struct weight_offer){"samples", UNIT_SAMPLES});
    if (first->abbreviates)
        VECTOR_PUSH(offers, (struct weight_offer){first->name, event_unit(counted)});
    bool has_cpu = false;
    for (size_t i = 0; i < (first->fell_back ? 1 : events->list.len); i++) {
        const struct script_event *event = &events->list.items[i];
        if (event->name)
            VECTOR_PUSH(offers,
                        (struct weight_offer){event_name(events, event), event_unit(event)});
        has_cpu = has_cpu || script_event_has_cpu(event);
    }
    if (has_cpu)
        VECTOR_PUSH(offers, (struct weight_offer){"cpu", UNIT_NANOSECONDS});
}

static void warn_of_others(const struct script_events *events, const struct script_weight *weight) {
    const struct script_event *counted = &events->list.items[weight->event - 1];
    if (is_named(weight, event_name(events, counted)))
        return;
    LOCAL_BUFFER(others);
    size_t listed = 0;
    VECTOR_EACH (event, &events->list) {
        if (event->family != counted->family && listed++ < EVENTS_LISTED_MAX)
            buffer_printf(&others, "%s%s (%" PRIu64 " sample%s)", others.len ? ", " : "",
                          event->name ? event_name(events, event) : "one without a name",
                          event->sample_count, event->sample_count == 1 ? "" : "s");
    }
    if (listed)
        builder_warn_of(
            events->builder, weight->column, "other-events",
            "only the event %s was counted, not %s%s; choose another with --weight EVENT",
            counted->name ? family_name(events, counted) : "without a name", buffer_string(&others),
            listed > EVENTS_LISTED_MAX ? " and more" : "");
}

// With a call chain, perf script prints where the interrupt came and not the sampled address.
static void warn_of_skid(const struct script_events *events, const struct script_weight *weight) {
    const struct script_event *event = &events->list.items[weight->event - 1];
    if (event->clock == CPU_UNKNOWN && perf_event_is_precise(event_name(events, event)))
        builder_warn_of(events->builder, weight->column, "inexact-leaves",
                        "perf script leaves the exact addresses of %s out of its call chains, so "
                        "self weight can fall on code that ran just after; give profq the "
                        "perf.data file",
                        family_name(events, event));
}

bool script_events_finish(struct script_events *events, bool has_switches) {
    SCOPED(vector_free) offer_vector offers = {0};
    list_offers(events, &offers);
    for (size_t i = 0; has_switches && i < SWITCH_WEIGHTS; i++)
        VECTOR_PUSH(&offers, switch_weights[i]);
    if (!builder_offer_weights(events->builder, offers.items, offers.len, 0))
        return false;
    VECTOR_EACH (weight, &events->weights) {
        if (!weight->event)
            continue;
        VECTOR_EACH (sample, &weight->held) {
            builder_add(events->builder, sample);
        }
        builder_weight(events->builder, weight->column)->event =
            events->list.items[weight->event - 1].family_name;
        builder_weight(events->builder, weight->column)->has_cpu |=
            script_event_has_cpu(&events->list.items[weight->event - 1]);
        builder_part(events->builder, weight->column)->cpu_per_sample =
            script_event_has_cpu(&events->list.items[weight->event - 1]) && !weight->column
                ? builder_source(events->builder)->interval
                : 0;
        warn_of_others(events, weight);
        chain_faults_warn(&weight->faults, events->builder, weight->column, 0);
        if (weight->faults.deepest)
            warn_of_skid(events, weight);
    }
    return true;
}

void script_events_free(struct script_events *events) {
    VECTOR_EACH (weight, &events->weights) {
        vector_free(&weight->held);
    }
    vector_free(&events->list);
    vector_free(&events->weighed);
    vector_free(&events->weights);
    id_map_free(&events->number_of_name);
    id_map_free(&events->family_of_name);
}
