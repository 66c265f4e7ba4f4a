#include "output/flame/page_data.h"

#include "base/escape.h"
#include "output/flame/palette.h"
#include "output/json_writer.h"

#include <math.h>

struct data_writer {
    struct json_writer json;
    const struct flame *flame;
    struct string_pool places; // libraries and files
    struct buffer scratch;
    struct arena text;
};

static void data_writer_free(struct data_writer *writer) {
    string_pool_free(&writer->places);
    buffer_free(&writer->scratch);
    arena_free(&writer->text);
}

// Spelled as in a terminal, where control characters and bad bytes can be seen.
static void put_shown(struct data_writer *writer, const char *key, const char *text) {
    buffer_truncate(&writer->scratch, 0);
    escape_controls(&writer->scratch, text_of(text));
    json_put_text(&writer->json, key, buffer_text(&writer->scratch));
}

static void put_color(struct data_writer *writer, color value) {
    json_put_string(&writer->json, "color", arena_printf(&writer->text, "#%06x", value));
}

static void put_key(struct data_writer *writer, const char *key, const char *name, color value) {
    json_put_object(&writer->json, key);
    put_shown(writer, "name", name);
    put_color(writer, value);
    json_end_object(&writer->json);
}

static void put_heading(struct data_writer *writer) {
    const struct flame *flame = writer->flame;
    struct json_writer *json = &writer->json;
    json_put_array(json, "scope");
    VECTOR_EACH (line, &flame->scope) {
        put_shown(writer, NULL, *line);
    }
    json_end_array(json);
    json_put_array(json, "warnings");
    VECTOR_EACH (warning, &flame->warnings->list) {
        put_shown(writer, NULL, warning->message);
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

// A thread without weight has no name here, since a filter may have left it out.
static void put_series(struct data_writer *writer, const struct path_tree *tree) {
    const struct flame *flame = writer->flame;
    const struct profile *profile = flame->runs.items[0].subset->profile;
    size_t count = flame->diff ? SIDE_COUNT : profile->threads.len;
    OWNED double *widths = NEW_ZEROED(double, count);
    bool has_negative = false;
    VECTOR_EACH (row, &tree->rows) {
        widths[row->series] += fabs(row->weight);
        has_negative |= row->weight < 0;
    }
    json_put_bool(&writer->json, "signed", has_negative);
    json_put_array(&writer->json, "series");
    for (uint32_t i = 0; i < count; i++) {
        json_put_object(&writer->json, NULL);
        put_shown(writer, "name",
                  widths[i] == 0 ? ""
                  : flame->diff  ? side_name((enum side)i)
                                 : thread_label(profile, i, &writer->text));
        json_put_number(&writer->json, "width", widths[i]);
        json_end_object(&writer->json);
    }
    json_end_array(&writer->json);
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
    put_shown(writer, "name", function->name);
    if (strcmp(function->label, function->name) != 0)
        put_shown(writer, "label", function->label);
    if (strcmp(function->caption, function->label) != 0)
        put_shown(writer, "caption", function->caption);
    json_put_integer(json, "library",
                     string_pool_intern(&writer->places, text_of(function->library)));
    json_put_integer(json, "file", string_pool_intern(&writer->places, text_of(function->file)));
    json_put_integer(json, "line", function->line);
    json_put_integer(json, "group", function->group);
    if (function->color != writer->flame->groups.items[function->group].color)
        put_color(writer, function->color);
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
    json_put_array(&writer->json, "places");
    for (string_id id = 0; id < string_pool_count(&writer->places); id++)
        put_shown(writer, NULL, string_pool_get(&writer->places, id).data);
    json_end_array(&writer->json);
}

static void put_pruning(struct json_writer *json, const struct pruning *pruning) {
    json_put_object(json, "pruning");
    json_put_integer(json, "function", pruning->placeholder);
    json_put_number(json, "limit", pruning->limit);
    json_put_number(json, "width", pruning->width);
    json_put_integer(json, "frames", (int64_t)pruning->frames);
    json_put_array(json, "total");
    for (size_t i = 0; i <= pruning->placeholder; i++)
        json_put_number(json, NULL, pruning->totals[i]);
    json_end_array(json);
    json_put_array(json, "calls");
    VECTOR_EACH (call, &pruning->calls) {
        if (!call->caller)
            continue;
        json_put_array(json, NULL);
        json_put_integer(json, NULL, call->caller);
        json_put_integer(json, NULL, call->callee);
        json_put_number(json, NULL, call->weights[SIDE_BEFORE]);
        json_put_number(json, NULL, call->weights[SIDE_AFTER]);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void page_data_write(const struct flame *flame, const struct path_tree *tree,
                     const struct pruning *pruning, struct sink *out) {
    SCOPED(data_writer_free) struct data_writer writer = {.json = {.out = out}, .flame = flame};
    struct json_writer *json = &writer.json;
    json_put_object(json, NULL);
    json_put_string(json, "unit", flame_is_shares(flame) ? "percent" : unit_name(flame->unit));
    json_put_string(json, "metric",
                    !flame->diff                                  ? NULL
                    : flame->diff->options.metric == METRIC_TOTAL ? "total"
                                                                  : "self");
    json_put_bool(json, "inverted", flame->inverted);
    json_put_integer(json, "nodeCount", (int64_t)tree->nodes.len);
    json_put_integer(json, "rowCount", (int64_t)tree->rows.len);
    put_heading(&writer);
    put_series(&writer, tree);
    put_functions(&writer, pruning);
    if (pruning->placeholder)
        put_pruning(json, pruning);
    else
        json_put_null(json, "pruning");
    json_end_object(json);
}
