#include "output/flame/page_data.h"

#include "base/escape.h"
#include "output/flame/page_story.h"
#include "output/flame/palette.h"

#include <math.h>

static void data_writer_free(struct data_writer *writer) {
    string_pool_free(&writer->places);
    buffer_free(&writer->scratch);
    arena_free(&writer->text);
}

void data_put_shown(struct data_writer *writer, const char *key, const char *text) {
    if (!text) {
        json_put_null(&writer->json, key);
        return;
    }
    buffer_truncate(&writer->scratch, 0);
    escape_controls(&writer->scratch, text_of(text));
    json_put_text(&writer->json, key, buffer_text(&writer->scratch));
}

void data_put_place(struct data_writer *writer, const char *key, const char *place) {
    json_put_integer(&writer->json, key, string_pool_intern(&writer->places, text_of(place)));
}

static void put_color(struct data_writer *writer, color value) {
    json_put_string(&writer->json, "color", arena_printf(&writer->text, "#%06x", value));
}

static void put_key(struct data_writer *writer, const char *key, const char *name, color value) {
    json_put_object(&writer->json, key);
    data_put_shown(writer, "name", name);
    put_color(writer, value);
    json_end_object(&writer->json);
}

static void put_heading(struct data_writer *writer) {
    const struct flame *flame = writer->flame;
    struct json_writer *json = &writer->json;
    json_put_array(json, "scope");
    VECTOR_EACH (line, &flame->scope) {
        data_put_shown(writer, NULL, *line);
    }
    json_end_array(json);
    json_put_array(json, "groups");
    VECTOR_EACH (group, &flame->groups) {
        put_key(writer, NULL, group->name, group->color);
    }
    json_end_array(json);
    json_put_object(json, "tones");
    for (size_t i = 0; i < FLAME_TONE_COUNT; i++)
        put_key(writer, tone_styles[i].key, palette_tone_name(flame, i), tone_styles[i].color);
    json_end_object(json);
}

// Only the threads that have rows, since a filter may have left the others out.
static void put_threads(struct data_writer *writer) {
    const struct profile *profile = writer->flame->runs.items[0].subset->profile;
    struct json_writer *json = &writer->json;
    OWNED bool *is_listed = NEW_ZEROED(bool, profile->threads.len);
    json_put_array(json, "threads");
    VECTOR_EACH (series, &writer->stacks->series) {
        if (!writer->flame->page || is_listed[series->thread])
            continue;
        is_listed[series->thread] = true;
        const struct thread *thread = &profile->threads.items[series->thread];
        json_put_object(json, NULL);
        json_put_integer(json, "id", series->thread);
        data_put_shown(writer, "label", thread_label(profile, series->thread, &writer->text));
        data_put_shown(writer, "name",
                       profile_string(profile, thread->name ? thread->name : thread->process));
        data_put_shown(writer, "tid", profile_string(profile, thread->tid));
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_series(struct data_writer *writer) {
    struct json_writer *json = &writer->json;
    json_put_array(json, "series");
    VECTOR_EACH (series, &writer->stacks->series) {
        json_put_array(json, NULL);
        json_put_integer(json, NULL, series->thread);
        json_put_integer(json, NULL, series->evidence);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_change(struct json_writer *json, const struct change *change) {
    static const char *const presences[] = {[PRESENT_NEW] = "new", [PRESENT_VANISHED] = "vanished"};
    json_put_object(json, "change");
    json_put_string(json, "metric", change->is_total ? "total" : "self");
    json_put_number(json, "before", change->estimate.before);
    json_put_number(json, "after", change->estimate.after);
    json_put_number(json, "delta", change->estimate.delta);
    json_put_number(json, "low", change->estimate.low);
    json_put_number(json, "high", change->estimate.high);
    json_put_string(json, "verdict", verdict_name(change->estimate.verdict));
    json_put_string(json, "presence", presences[change->presence]);
    json_end_object(json);
}

static void put_function(struct data_writer *writer, const struct flame_function *function) {
    struct json_writer *json = &writer->json;
    json_put_object(json, NULL);
    data_put_shown(writer, "name", function->name);
    if (strcmp(function->label, function->name) != 0)
        data_put_shown(writer, "label", function->label);
    if (strcmp(function->caption, function->label) != 0)
        data_put_shown(writer, "caption", function->caption);
    data_put_place(writer, "library", function->library);
    data_put_place(writer, "file", function->file);
    json_put_integer(json, "line", function->line);
    json_put_integer(json, "group", function->group);
    if (function->color != writer->flame->groups.items[function->group].color)
        put_color(writer, function->color);
    if (function->is_own)
        json_put_bool(json, "own", true);
    if (function->change)
        put_change(json, function->change);
    json_end_object(json);
}

static void put_functions(struct data_writer *writer, const struct pruning *pruning) {
    json_put_array(&writer->json, "functions");
    VECTOR_EACH (function, &writer->flame->functions) {
        put_function(writer, function);
    }
    if (pruning->placeholder)
        put_function(writer, &(struct flame_function){"[pruned]", "[pruned]", "[pruned]", "", "",
                                                      .color = COLOR_NEUTRAL});
    json_end_array(&writer->json);
}

static void put_places(struct data_writer *writer) {
    json_put_array(&writer->json, "places");
    for (string_id id = 0; id < string_pool_count(&writer->places); id++)
        data_put_shown(writer, NULL, string_pool_get(&writer->places, id).data);
    json_end_array(&writer->json);
}

static void put_pruning(struct json_writer *json, const struct pruning *pruning) {
    json_put_object(json, "pruning");
    json_put_integer(json, "function", pruning->placeholder);
    json_put_number(json, "limit", pruning->limit);
    json_put_number(json, "width", pruning->width);
    json_put_integer(json, "frames", (int64_t)pruning->frames);
    json_end_object(json);
}

static void put_whole_figures(struct data_writer *writer, const struct whole_figures *figures) {
    struct json_writer *json = &writer->json;
    json_put_object(json, "whole");
    json_put_array(json, "total");
    for (size_t i = 0; i < writer->flame->functions.len; i++)
        json_put_number(json, NULL, figures->totals[i]);
    json_end_array(json);
    json_put_array(json, "calls");
    VECTOR_EACH (call, &figures->calls) {
        json_put_array(json, NULL);
        json_put_integer(json, NULL, call->caller);
        json_put_integer(json, NULL, call->callee);
        json_put_number(json, NULL, call->weight);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_warnings(struct data_writer *writer, const struct warnings *warnings) {
    json_put_array(&writer->json, "warnings");
    VECTOR_EACH (warning, &warnings->list) {
        data_put_shown(writer, NULL, warning->message);
    }
    json_end_array(&writer->json);
}

static void put_weight(struct data_writer *writer, size_t column) {
    const struct flame_run *run = &writer->flame->runs.items[column];
    const struct page_weight *weight = &writer->flame->page->weights.items[column];
    const struct weight *kind = run->subset->weight;
    struct json_writer *json = &writer->json;
    data_put_shown(writer, "name",
                   kind->mixed ? "default" : profile_string(run->subset->profile, kind->name));
    json_put_string(json, "unit", unit_name(kind->unit));
    json_put_number(json, "base", run->subset->base);
    data_put_shown(writer, "amount", run->amount);
    data_put_shown(writer, "filters", run->filters);
    put_warnings(writer, &weight->query->warnings);
    page_story_write_weight(writer, weight);
}

static void put_side(struct data_writer *writer, enum side side) {
    const struct flame *flame = writer->flame;
    json_put_string(&writer->json, "name", side_name(side));
    json_put_string(&writer->json, "unit",
                    flame_is_shares(flame) ? "percent" : unit_name(flame->unit));
    put_warnings(writer, flame->warnings);
}

static void put_columns(struct data_writer *writer) {
    const struct page_stacks *stacks = writer->stacks;
    struct json_writer *json = &writer->json;
    json_put_array(json, "weights");
    for (size_t column = 0; column < stacks->columns.len; column++) {
        const struct page_column *place = &stacks->columns.items[column];
        json_put_object(json, NULL);
        if (writer->flame->page)
            put_weight(writer, column);
        else
            put_side(writer, (enum side)column);
        json_put_integer(json, "offset",
                         (int64_t)page_stacks_offset(stacks, SECTION_COLUMNS + column));
        json_put_integer(json, "longSamples", (int64_t)place->long_samples);
        json_put_bool(json, "sliced", place->is_sliced);
        json_put_number(json, "factor", place->factor);
        if (stacks->whole.items[column].totals)
            put_whole_figures(writer, &stacks->whole.items[column]);
        json_end_object(json);
    }
    json_end_array(json);
}

void page_data_write(const struct page_stacks *stacks, struct sink *out) {
    const struct flame *flame = stacks->flame;
    SCOPED(data_writer_free) struct data_writer writer = {{.out = out}, flame, .stacks = stacks};
    struct json_writer *json = &writer.json;
    json_put_object(json, NULL);
    json_put_string(json, "metric",
                    !flame->diff                                  ? NULL
                    : flame->diff->options.metric == METRIC_TOTAL ? "total"
                                                                  : "self");
    json_put_bool(json, "inverted", flame->inverted);
    json_put_bool(json, "coarse", stacks->detail.is_coarse);
    json_put_integer(json, "nodeCount", (int64_t)stacks->node_count);
    json_put_integer(json, "rowCount", (int64_t)stacks->row_count);
    json_put_integer(json, "cellCount", (int64_t)stacks->cell_count);
    json_put_integer(json, "stackBytes", (int64_t)page_stacks_offset(stacks, stacks->sections.len));
    put_heading(&writer);
    put_threads(&writer);
    put_series(&writer);
    put_functions(&writer, &stacks->pruning);
    put_columns(&writer);
    if (flame->page)
        page_story_write(&writer);
    put_places(&writer);
    if (stacks->pruning.placeholder)
        put_pruning(json, &stacks->pruning);
    else
        json_put_null(json, "pruning");
    json_end_object(json);
}
