#include "output/results/timeline.h"

#include "output/results/markers.h"

// Sums of shares and of thinned samples have more digits than meaning.
static double tidy(double value) {
    return round(value * 1e4) / 1e4;
}

static void put_span(struct json_writer *json, struct time_span span, double weight, double busy) {
    json_put_number(json, "start", round(span.start));
    json_put_number(json, "end", round(span.end));
    json_put_number(json, "weight", tidy(weight));
    json_put_number(json, "busy", tidy(busy));
}

static void put_slices(struct json_writer *json, const struct series *series) {
    json_put_array(json, "slices");
    for (size_t i = 0; i < series->grid.count; i++) {
        struct time_span span = {time_grid_edge(&series->grid, i),
                                 time_grid_edge(&series->grid, i + 1)};
        json_put_object(json, NULL);
        put_span(json, span, series->weights[i], series->busy[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_rows(struct json_writer *json, const struct timeline_result *result) {
    const struct ranking *ranking = &result->ranking;
    json_put_array(json, "rows");
    for (size_t rank = 0; rank < ranking->order.len; rank++) {
        const struct group *group = ranking_group(ranking, rank);
        json_put_object(json, NULL);
        if (ranking->key.by == BY_FUNCTION)
            json_put_function(json, result->query->profile, group->function);
        else
            json_put_string(json, "name", group->name);
        json_put_array(json, "weights");
        for (size_t i = 0; i < result->series.grid.count; i++)
            json_put_number(json, NULL, tidy(series_of_group(&result->series, rank)[i]));
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_put_integer(json, "omitted", (int64_t)(ranking->present - ranking->order.len));
}

// `repeats` is NULL for a phase.
static void put_episode(struct json_writer *json, const struct query *query,
                        const struct episode *episode, const struct repeats *repeats) {
    SCOPED(arena_free) struct arena text = {0};
    json_put_object(json, NULL);
    json_put_string(json, "kind", repeats ? "spike" : "phase");
    put_span(json, episode->span, episode->weight, episode->busy);
    json_put_function(json, query->profile, episode->function);
    json_put_number(json, "share", tidy(episode->share));
    json_put_string(json, "time", timeline_range(query->subset, episode->span, &text).spelled);
    json_put_bool(json, "waiting", episode->is_waiting);
    if (repeats) {
        json_put_integer(json, "repeats", (int64_t)repeats->count);
        json_put_known_number(json, "period", repeats->period);
    } else {
        json_put_bool(json, "serial", episode->is_serial);
    }
    json_end_object(json);
}

static void put_episodes(struct json_writer *json, const struct timeline_result *result) {
    const struct episodes *episodes = &result->episodes;
    json_put_array(json, "phases");
    VECTOR_EACH (phase, &episodes->phases) {
        put_episode(json, result->query, phase, NULL);
    }
    VECTOR_EACH (spike, &episodes->spikes) {
        put_episode(json, result->query, spike, &episodes->repeats.items[spike->group]);
    }
    json_end_array(json);
}

void timeline_write_json(const struct timeline_result *result, struct rendering *to) {
    struct time_span span = result->series.grid.span;
    struct json_writer json = json_begin_result(to, &result->warnings);
    json_put_totals(&json, result->query);
    json_put_number(&json, "duration", round(span.end - span.start));
    json_put_number(&json, "busy", tidy(result->series.mean_busy));
    json_put_bool(&json, "thinned", result->query->subset->weight->times_thinned);
    put_slices(&json, &result->series);
    put_rows(&json, result);
    put_episodes(&json, result);
    json_put_markers(&json, result->query->profile, &result->marked);
    json_end_object(&json);
}
