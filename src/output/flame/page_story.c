#include "output/flame/page_story.h"

#include "output/results/timeline.h"

enum { ACTIVITY_LEVELS = 1000 };

static void put_function(struct data_writer *writer, function_id function) {
    json_put_integer(&writer->json, "func", writer->flame->runs.items[0].numbers[function]);
}

static void put_span(struct json_writer *json, struct time_span span) {
    json_put_number(json, "start", round(span.start));
    json_put_number(json, "end", round(span.end));
}

static void put_findings(struct data_writer *writer) {
    struct json_writer *json = &writer->json;
    json_put_array(json, "findings");
    VECTOR_EACH (finding, &writer->flame->page->findings) {
        json_put_object(json, NULL);
        data_put_shown(writer, "message", finding->told->message);
        data_put_shown(writer, "command", finding->told->command);
        put_function(writer, finding->told->finding.site.function);
        json_put_integer(json, "weight", (int64_t)finding->weight);
        json_put_string(json, "options", finding->options);
        json_put_bool(json, "mine", finding->mine);
        if (finding->has_span) {
            json_put_object(json, "span");
            put_span(json, finding->span);
            json_end_object(json);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_episodes(struct data_writer *writer, const char *key,
                         const episode_list *episodes) {
    struct json_writer *json = &writer->json;
    json_put_array(json, key);
    VECTOR_EACH (episode, episodes) {
        json_put_object(json, NULL);
        put_span(json, episode->span);
        put_function(writer, episode->function);
        json_put_string(json, "remark", episode_remark(episode));
        json_put_number(json, "busy", episode->busy);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_markers(struct data_writer *writer, const struct strip *strip) {
    const struct profile *profile = writer->flame->page->query->profile;
    struct json_writer *json = &writer->json;
    json_put_integer(json, "markerCount", (int64_t)strip->marker_count);
    json_put_array(json, "markers");
    VECTOR_EACH (marker, &strip->markers) {
        json_put_object(json, NULL);
        put_span(json, (struct time_span){marker->start, marker->start + marker->duration});
        data_put_shown(writer, "name", profile_string(profile, marker->name));
        data_put_shown(writer, "detail", profile_string(profile, marker->detail));
        json_put_integer(json, "thread",
                         marker->reach == REACH_THREAD ? (int64_t)marker->thread : -1);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_strip(struct data_writer *writer) {
    const struct page_result *page = writer->flame->page;
    const struct time_range *given = &page->query->request.selection.time;
    struct json_writer *json = &writer->json;
    json_put_object(json, "strip");
    json_put_array(json, "edges");
    VECTOR_EACH (edge, &writer->stacks->edges) {
        json_put_number(json, NULL, *edge);
    }
    json_end_array(json);
    json_put_number(json, "step", writer->stacks->step);
    json_put_number(json, "end", page->strip.span.end);
    json_put_number(json, "limit", given->spelled ? given->to : HUGE_VAL);
    put_episodes(writer, "phases", &page->strip.episodes.phases);
    put_episodes(writer, "spikes", &page->strip.episodes.spikes);
    put_markers(writer, &page->strip);
    json_end_object(json);
}

void page_story_write(struct data_writer *writer) {
    static const char *const switches[] = {[MINE_OFFERED] = "offered",
                                           [MINE_GIVEN] = "given",
                                           [MINE_NEEDLESS] = "needless",
                                           [MINE_TOO_LATE] = "late"};
    const struct page_result *page = writer->flame->page;
    const struct selection *selection = &page->query->request.selection;
    struct json_writer *json = &writer->json;
    json_put_string(json, "mine", switches[page->mine]);
    json_put_integer(json, "other",
                     writer->flame->runs.items[0].numbers[page->query->profile->other_function]);
    json_put_object(json, "command");
    data_put_shown(writer, "arguments", page->arguments);
    data_put_shown(writer, "argumentsForThread", page->arguments_for_thread);
    data_put_shown(writer, "time", selection->time.spelled);
    json_put_bool(json, "judgesThreads", selection->no_idle || selection->binary);
    json_end_object(json);
    put_findings(writer);
    if (writer->stacks->edges.len)
        put_strip(writer);
}

static double lane_peak(const struct activity_lane *lane) {
    double peak = 0;
    for (size_t bin = 0; lane && bin < ACTIVITY_BINS; bin++)
        peak = fmax(peak, lane->bins[bin]);
    return peak;
}

// Only for drawing, so whole numbers will do. Any activity at all is at least 1.
static void put_lane(struct json_writer *json, const struct activity_lane *lane, int64_t thread,
                     double peak) {
    json_put_object(json, NULL);
    json_put_integer(json, "thread", thread);
    json_put_array(json, "levels");
    for (size_t bin = 0; bin < ACTIVITY_BINS; bin++)
        json_put_number(json, NULL, peak > 0 ? ceil(ACTIVITY_LEVELS * lane->bins[bin] / peak) : 0);
    json_end_array(json);
    json_end_object(json);
}

static void put_activity(struct data_writer *writer, const struct subset *subset,
                         const struct activity *activity) {
    struct json_writer *json = &writer->json;
    const struct weight *first = writer->flame->runs.items[0].subset->weight;
    double peak = 0;
    VECTOR_EACH (lane, &activity->lanes) {
        peak = fmax(peak, lane_peak(lane));
    }
    json_put_object(json, "activity");
    json_put_bool(json, "busy", activity->is_busy);
    json_put_bool(json, "estimated", subset_times_are_estimated(subset));
    json_put_bool(json, "sharesClock",
                  subset->weight->parts.items[0].start == first->parts.items[0].start);
    json_put_array(json, "lanes");
    VECTOR_EACH (lane, &activity->lanes) {
        put_lane(json, lane, lane->thread, peak);
    }
    if (activity->rest)
        put_lane(json, activity->rest, -1, peak > 0 ? peak : lane_peak(activity->rest));
    json_end_array(json);
    json_end_object(json);
}

static void put_line(struct data_writer *writer, const struct page_line *line) {
    struct json_writer *json = &writer->json;
    json_put_object(json, NULL);
    data_put_place(writer, "file", line->file);
    json_put_integer(json, "line", line->line);
    json_put_number(json, "self", line->self);
    json_put_number(json, "total", line->total);
    json_put_string(json, "text", line->text);
    json_put_bool(json, "gap", line->follows_gap);
    json_end_object(json);
}

static void put_sources(struct data_writer *writer, const struct page_sources *sources) {
    struct json_writer *json = &writer->json;
    json_put_array(json, "sources");
    VECTOR_EACH (source, &sources->functions) {
        json_put_object(json, NULL);
        put_function(writer, source->function);
        json_put_number(json, "total", source->total);
        json_put_integer(json, "omitted", (int64_t)source->omitted);
        data_put_shown(writer, "note", source->note);
        json_put_array(json, "lines");
        for (size_t i = 0; i < source->line_count; i++)
            put_line(writer, &sources->lines.items[source->first_line + i]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

void page_story_write_weight(struct data_writer *writer, const struct page_weight *weight) {
    data_put_shown(writer, "option", weight->option);
    bool has_times = writer->stacks->edges.len && strip_suits(weight->query->subset);
    json_put_bool(&writer->json, "timed", has_times);
    if (has_times && weight->activity.lanes.len)
        put_activity(writer, weight->query->subset, &weight->activity);
    if (weight->sources.functions.len)
        put_sources(writer, &weight->sources);
}
