// A thread's samples. The viewer's columns hold the chosen weight. What they cannot hold follows in
// profq's own, of which only those are written that say more than the viewer's.
#include "base/time_units.h"
#include "model/numbers.h"
#include "output/convert/firefox_writer.h"

enum { INTERVAL_MARKER = 1 };

// Below this, a count of nanoseconds survives being read as milliseconds.
static const double EXACT_NANOSECONDS_MAX = 1e15;

struct column {
    struct buffer cells; // as JSON, each followed by a comma
    bool is_needed;
};

struct wait {
    double start, end;
    stack_id stack;
};

struct sample_columns {
    struct firefox_writer *writer;
    size_t cpu_weight; // the one whose CPU time the viewer gets
    size_t len;
    struct column stack, step, weight, cpu;
    struct column traits[TRAIT_KINDS];
    struct column amounts[EXTENSION_WEIGHTS_MAX][AMOUNT_KINDS];
    VECTOR(struct wait) waits;
};

static void sample_columns_free(struct sample_columns *columns) {
    buffer_free(&columns->stack.cells);
    buffer_free(&columns->step.cells);
    buffer_free(&columns->weight.cells);
    buffer_free(&columns->cpu.cells);
    for (size_t trait = 0; trait < TRAIT_KINDS; trait++)
        buffer_free(&columns->traits[trait].cells);
    for (size_t i = 0; i < EXTENSION_WEIGHTS_MAX; i++)
        for (size_t amount = 0; amount < AMOUNT_KINDS; amount++)
            buffer_free(&columns->amounts[i][amount].cells);
    vector_free(&columns->waits);
}

static void add_number(struct buffer *cells, double value) {
    buffer_add_string(cells, isnan(value) ? "null" : number_exact(value).text);
    buffer_add_char(cells, ',');
}

// Whole nanoseconds are spelled out, which is exact, and many times faster than printf.
static void add_milliseconds(struct buffer *cells, double nanoseconds) {
    if (!(fabs(nanoseconds) < 0x1p63) || nanoseconds != round(nanoseconds)) {
        add_number(cells, nanoseconds / NANOSECONDS_PER_MILLISECOND);
        return;
    }
    int64_t whole = (int64_t)fabs(nanoseconds), unit = NANOSECONDS_PER_MILLISECOND;
    buffer_add_string(cells, nanoseconds < 0 ? "-" : "");
    buffer_add_string(cells, number_integer(whole / unit).text);
    if (whole % unit) {
        struct number digits = number_integer(unit + whole % unit);
        digits.text[0] = '.';
        struct text fraction = text_of(digits.text);
        while (text_strip_suffix(&fraction, "0"))
            continue;
        buffer_add(cells, fraction);
    }
    buffer_add_char(cells, ',');
}

// A column starts at its first cell that the reader could not do without. Those before it are null,
// which stands for the usual value.
static void add_unusual(const struct sample_columns *columns, struct column *column, double value,
                        bool is_usual) {
    if (!is_usual && !column->is_needed)
        buffer_repeat(&column->cells, "null,", columns->len);
    column->is_needed |= !is_usual;
    if (column->is_needed)
        add_number(&column->cells, is_usual ? (double)NAN : value);
}

static const struct weight *weight_at(const struct firefox_writer *writer, size_t index) {
    return writer->weights.subsets[index]->weight;
}

// The weight "cpu" if there is one, since it may hold time that gave no sample.
static size_t find_cpu_weight(const struct firefox_writer *writer) {
    for (size_t i = 0; i < writer->weights.count; i++) {
        const struct weight *weight = weight_at(writer, i);
        if (weight->has_cpu && text_is(profile_text(writer->profile, weight->name), "cpu"))
            return i;
    }
    return 0;
}

bool firefox_has_cpu(const struct firefox_writer *writer) {
    return weight_at(writer, find_cpu_weight(writer))->has_cpu;
}

// The viewer's column of weights stands for the first weight, unless a cell is 0 or not exact.
static void add_amounts(struct sample_columns *columns, const struct moment *moment, size_t index) {
    const struct weight *weight = weight_at(columns->writer, index);
    const double *amounts = moment->amounts[index];
    double value = amounts[AMOUNT_WEIGHT], count = amounts[AMOUNT_COUNT], cpu = amounts[AMOUNT_CPU];
    bool is_exact = weight->unit != UNIT_NANOSECONDS ||
                    (value == round(value) && fabs(value) < EXACT_NANOSECONDS_MAX);
    bool absent = !moment->has[index];
    struct column *own = columns->amounts[index];
    add_unusual(columns, &own[AMOUNT_WEIGHT], value, absent || (!index && value != 0 && is_exact));
    add_unusual(columns, &own[AMOUNT_COUNT], count,
                absent || count == extension_usual_count(weight->unit, value));
    add_unusual(columns, &own[AMOUNT_CPU], cpu,
                absent || !weight->has_cpu ||
                    cpu == moment->amounts[columns->cpu_weight][AMOUNT_CPU]);
}

static void add_moment(struct sample_columns *columns, const struct moment *moment, double step) {
    struct firefox_writer *writer = columns->writer;
    add_number(&columns->stack.cells, moment->stack ? (double)moment->stack - 1 : (double)NAN);
    add_milliseconds(&columns->step.cells, step);
    (writer->flat.weight->unit == UNIT_NANOSECONDS ? add_milliseconds : add_number)(
        &columns->weight.cells, moment->amounts[0][AMOUNT_WEIGHT]);
    if (columns->cpu.is_needed)
        add_number(&columns->cpu.cells, moment->amounts[columns->cpu_weight][AMOUNT_CPU]);
    struct row row = {.traits = moment->traits};
    double tags = row_tags(&row) ? (double)numbering_row(&writer->tag_sets, row_tags(&row)) : -1;
    add_unusual(columns, &columns->traits[TRAIT_DURATION], moment->duration, moment->duration == 0);
    add_unusual(columns, &columns->traits[TRAIT_STATE], row_state(&row), !row_state(&row));
    add_unusual(columns, &columns->traits[TRAIT_TAGS], tags, tags < 0);
    for (size_t i = 0; i < writer->weights.count; i++)
        add_amounts(columns, moment, i);
    columns->len++;
}

static void put_cells(struct json_writer *json, const char *key, const struct buffer *cells) {
    json_put_array(json, key);
    sink_write(json->out, text_head(buffer_text(cells), cells->len ? cells->len - 1 : 0));
    json_end_array(json);
}

static void put_needed(struct json_writer *json, const char *const *keys,
                       const struct column *columns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (columns[i].is_needed)
            put_cells(json, keys[i], &columns[i].cells);
}

static void write_samples(const struct sample_columns *columns) {
    struct json_writer *json = &columns->writer->json;
    enum unit unit = columns->writer->flat.weight->unit;
    json_put_object(json, "samples");
    json_put_integer(json, "length", (int64_t)columns->len);
    json_put_string(json, "weightType",
                    unit == UNIT_NANOSECONDS ? "tracing-ms"
                    : unit == UNIT_BYTES     ? "bytes"
                                             : "samples");
    put_cells(json, "stack", &columns->stack.cells);
    put_cells(json, "timeDeltas", &columns->step.cells);
    put_cells(json, "weight", &columns->weight.cells);
    if (columns->cpu.is_needed)
        put_cells(json, "threadCPUDelta", &columns->cpu.cells);
    json_put_object(json, EXTENSION_KEY);
    put_needed(json, extension_trait_keys, columns->traits, TRAIT_KINDS);
    json_put_array(json, "weights");
    for (size_t i = 0; i < columns->writer->weights.count; i++) {
        json_put_object(json, NULL);
        put_needed(json, extension_amount_keys, columns->amounts[i], AMOUNT_KINDS);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

static void put_constant(struct json_writer *json, const char *key, size_t value, size_t len) {
    json_put_array(json, key);
    while (len--)
        json_put_integer(json, NULL, (int64_t)value);
    json_end_array(json);
}

// Waits weigh nothing in the viewer's call tree unless they were chosen, so markers show them.
static void write_markers(const struct sample_columns *columns) {
    struct json_writer *json = &columns->writer->json;
    LOCAL_BUFFER(starts);
    LOCAL_BUFFER(ends);
    json_put_object(json, "markers");
    json_put_integer(json, "length", (int64_t)columns->waits.len);
    json_put_array(json, "data");
    VECTOR_EACH (wait, &columns->waits) {
        add_milliseconds(&starts, round(wait->start / 1e3) * 1e3);
        add_milliseconds(&ends, round(wait->end / 1e3) * 1e3);
        json_put_object(json, NULL);
        json_put_string(json, "type", FIREFOX_WAIT_MARKER);
        json_put_object(json, "cause");
        json_put_integer(json, "stack", wait->stack - 1);
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
    put_cells(json, "startTime", &starts);
    put_cells(json, "endTime", &ends);
    put_constant(json, "name", columns->writer->strings.ids.len, columns->waits.len);
    put_constant(json, "phase", INTERVAL_MARKER, columns->waits.len);
    put_constant(json, "category", 0, columns->waits.len);
    json_end_object(json);
}

static struct sample_columns sample_columns_make(struct firefox_writer *writer) {
    return (struct sample_columns){.writer = writer,
                                   .cpu_weight = find_cpu_weight(writer),
                                   .cpu.is_needed = firefox_has_cpu(writer)};
}

static void note_wait(struct sample_columns *columns, const struct moment *moment) {
    bool is_repeated = columns->waits.len && VECTOR_LAST(&columns->waits).start == moment->time;
    if (row_state(&(struct row){.traits = moment->traits}) == CPU_WAITING && !is_repeated &&
        moment->duration >= columns->writer->interval)
        VECTOR_PUSH(&columns->waits,
                    (struct wait){moment->time, moment->time + moment->duration, moment->stack});
}

// The viewer draws a sample up to the next, so one without a stack closes a stretch before a gap.
void firefox_write_moments(struct firefox_writer *writer, struct moments *moments) {
    SCOPED(sample_columns_free) struct sample_columns columns = sample_columns_make(writer);
    double slack = 2 * writer->profile->sources.items[0].interval;
    double time = 0, end = 0;
    for (struct moment moment; moments_next(moments, &moment);) {
        if (end > time && moment.time > end + slack) {
            add_moment(&columns, &(struct moment){0}, end - time);
            time = end;
        }
        add_moment(&columns, &moment, moment.time - time);
        note_wait(&columns, &moment);
        time = moment.time;
        end = fmax(end, round(time + moment.duration));
    }
    if (end > time)
        add_moment(&columns, &(struct moment){0}, end - time);
    write_samples(&columns);
    write_markers(&columns);
}

// How long the row takes on the timeline.
static double length_of(const struct firefox_writer *writer, const struct flat_row *row) {
    enum unit unit = writer->flat.weight->unit;
    if (unit == UNIT_NANOSECONDS)
        return fabs(row->weight);
    return unit == UNIT_SAMPLES ? fabs(row->weight) * writer->interval : writer->interval;
}

void firefox_write_rows(struct firefox_writer *writer, size_t first, size_t end) {
    SCOPED(sample_columns_free) struct sample_columns columns = sample_columns_make(writer);
    for (size_t i = first; i < end; i++) {
        const struct flat_row *row = &writer->flat.rows.items[i];
        struct moment moment = {.stack = row->stack,
                                .traits = row->traits,
                                .has = {true},
                                .amounts = {{row->weight, row->count, row->cpu}}};
        add_moment(&columns, &moment, length_of(writer, row));
    }
    write_samples(&columns);
    write_markers(&columns);
}
