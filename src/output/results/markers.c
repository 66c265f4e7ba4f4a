#include "output/results/markers.h"

#include "model/numbers.h"

#include <math.h>

static void put_marker(struct json_writer *json, const struct profile *profile,
                       const struct marker_total *total) {
    json_put_object(json, NULL);
    json_put_text(json, "name", profile_text(profile, total->name));
    json_put_integer(json, "count", (int64_t)total->count);
    json_put_integer(json, "incomplete", (int64_t)total->incomplete);
    json_put_number(json, "total", round(total->total));
    json_put_object(json, "longest");
    json_put_number(json, "start", round(total->longest_start));
    json_put_number(json, "duration", round(total->longest));
    json_put_known_string(json, "detail", profile_string(profile, total->longest_detail));
    json_end_object(json);
    json_end_object(json);
}

static void put_counter(struct json_writer *json, const struct profile *profile,
                        const struct counter_range *range) {
    json_put_object(json, NULL);
    json_put_text(json, "name", profile_text(profile, range->counter->name));
    json_put_known_string(json, "pid", profile_string(profile, range->counter->pid));
    json_put_string(json, "unit", unit_name(range->counter->unit));
    json_put_number(json, "min", range->min);
    json_put_number(json, "max", range->max);
    json_put_number(json, "first", range->first);
    json_put_number(json, "last", range->last);
    json_end_object(json);
}

void json_put_markers(struct json_writer *json, const struct profile *profile,
                      const struct marker_totals *totals) {
    json_put_array(json, "markers");
    VECTOR_EACH (total, &totals->markers) {
        put_marker(json, profile, total);
    }
    json_end_array(json);
    json_put_array(json, "counters");
    VECTOR_EACH (range, &totals->counters) {
        put_counter(json, profile, range);
    }
    json_end_array(json);
}

static struct cell figure(struct document *document, double value, enum unit unit) {
    struct number number = unit == UNIT_COUNT && value != round(value) ? number_grouped(value, 3)
                                                                       : number_weight(value, unit);
    return (struct cell){.text = arena_copy(&document->text, text_of(number.text)),
                         .number = value};
}

static const char *note_of(struct document *document, const struct profile *profile,
                           const struct marker_total *total) {
    LOCAL_BUFFER(note);
    struct text detail = profile_text(profile, total->longest_detail);
    if (total->incomplete)
        buffer_printf(&note, "%zu incomplete", total->incomplete);
    if (detail.len && strcasecmp(detail.data, profile_string(profile, total->name)) != 0)
        buffer_printf(&note, "%s%s: %s", note.len ? "; " : "",
                      total->longest > 0 ? "longest" : "first", detail.data);
    return arena_copy(&document->text, buffer_text(&note));
}

static void add_markers(struct document *document, const struct profile *profile,
                        const struct marker_totals *totals, size_t shown) {
    static const struct column columns[] = {
        {"Count", "count", COLUMN_COUNT},    {"Total", "total", COLUMN_TIME},
        {"Longest", "longest", COLUMN_TIME}, {"At", "start", COLUMN_FIGURE},
        {"Marker", "name", COLUMN_NAME},     {"Note", NULL, COLUMN_NOTE}};
    document_add(document, BLOCK_HEADING, "Markers, which --during selects");
    struct table *table =
        document_add_table(document, "markers", UNIT_NANOSECONDS, columns, COUNT_OF(columns));
    for (const struct marker_total *total = totals->markers.items;
         total < totals->markers.items + shown; total++) {
        bool lasts = total->total > 0;
        table_add_row(table, (struct cell[]){
                                 {.number = (double)total->count},
                                 {.number = lasts ? round(total->total) : (double)NAN},
                                 {.number = lasts ? round(total->longest) : (double)NAN},
                                 figure(document, round(total->longest_start), UNIT_NANOSECONDS),
                                 {.text = profile_string(profile, total->name)},
                                 {.text = note_of(document, profile, total), .tone = TONE_FAINT}});
    }
    document_add_more(document, shown, totals->markers.len, "markers");
}

static void add_counters(struct document *document, const struct profile *profile,
                         const struct marker_totals *totals, size_t shown) {
    static const struct column columns[] = {
        {"First", "first", COLUMN_FIGURE}, {"Last", "last", COLUMN_FIGURE},
        {"Min", "min", COLUMN_FIGURE},     {"Max", "max", COLUMN_FIGURE},
        {"Counter", "name", COLUMN_NAME},  {"Process", "pid", COLUMN_NOTE}};
    struct table *table =
        document_add_table(document, "counters", UNIT_COUNT, columns, COUNT_OF(columns));
    for (const struct counter_range *range = totals->counters.items;
         range < totals->counters.items + shown; range++) {
        enum unit unit = range->counter->unit;
        table_add_row(table,
                      (struct cell[]){figure(document, range->first, unit),
                                      figure(document, range->last, unit),
                                      figure(document, range->min, unit),
                                      figure(document, range->max, unit),
                                      {.text = profile_string(profile, range->counter->name)},
                                      {.text = profile_string(profile, range->counter->pid)}});
    }
    document_add_more(document, shown, totals->counters.len, "counters");
}

void document_add_markers(struct document *document, const struct profile *profile,
                          const struct marker_totals *totals, size_t limit) {
    limit = limit ? limit : SIZE_MAX;
    if (totals->markers.len)
        add_markers(document, profile, totals, MIN(limit, totals->markers.len));
    if (totals->counters.len)
        add_counters(document, profile, totals, MIN(limit, totals->counters.len));
}
