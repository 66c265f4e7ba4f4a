#include "read/pprof/values.h"

#include "read/units.h"

#include <math.h>
#include <strings.h>

enum { SAMPLE_TYPES_MAX = 4096 };

struct value_type {
    struct text name;
    enum unit unit;
    double scale;
};

typedef VECTOR(struct value_type) type_vector;

static bool spells(struct text text, const char *word) {
    return text.len == strlen(word) && strncasecmp(text.data, word, text.len) == 0;
}

static struct value_type type_with_unit(struct text name, struct text unit) {
    struct spelled_unit measure = unit_spelled(unit);
    bool samples = spells(name, "samples") || spells(name, "sample") ||
                   spells(name, PPROF_TYPE_RECORDED) || spells(unit, "samples") ||
                   spells(unit, "sample");
    if (samples && measure.unit == UNIT_COUNT)
        measure.unit = UNIT_SAMPLES;
    return (struct value_type){name, measure.unit, measure.size};
}

static struct value_type read_type(const struct pprof_file *file, struct text message) {
    uint64_t fields[VALUE_TYPE_FIELDS];
    pprof_numbers(file, message, fields, COUNT_OF(fields));
    struct text name = pprof_name(file, fields[VALUE_TYPE_NAME], message);
    return type_with_unit(name, pprof_string(file, fields[VALUE_TYPE_UNIT], message));
}

static struct pprof_column find_column(const type_vector *types, const char *name, enum unit unit) {
    for (size_t i = 0; i < types->len; i++)
        if (types->items[i].unit == unit && text_is(types->items[i].name, name))
            return (struct pprof_column){true, i, types->items[i].scale};
    return (struct pprof_column){0};
}

static struct pprof_column find_samples(const type_vector *types) {
    struct pprof_column plural = find_column(types, "samples", UNIT_SAMPLES);
    return plural.present ? plural : find_column(types, "sample", UNIT_SAMPLES);
}

static size_t find_default(const type_vector *types, const struct pprof_file *file) {
    struct text name = pprof_string(file, file->numbers[PROFILE_DEFAULT_TYPE], file->bytes);
    for (size_t i = 0; name.len && i < types->len; i++)
        if (text_equal(types->items[i].name, name))
            return i;
    return types->len - 1;
}

static bool offer_weights(const type_vector *types, const struct pprof_file *file,
                          struct builder *builder) {
    OWNED struct weight_offer *offers = NEW_ARRAY(struct weight_offer, types->len + 1);
    bool has_samples = false;
    for (size_t i = 0; i < types->len; i++) {
        const struct value_type *type = &types->items[i];
        string_id name = builder_string(builder, type->name.len ? type->name : text_of("value"));
        offers[i] = (struct weight_offer){profile_string(builder->profile, name), type->unit};
        has_samples = has_samples || text_is(type->name, "samples");
    }
    offers[types->len] = (struct weight_offer){"samples", UNIT_SAMPLES};
    size_t own = find_default(types, file);
    return pprof_ok(file) && builder_offer_weights(builder, offers, types->len + !has_samples, own);
}

// `interval` is in nanoseconds of CPU time, or 0.
static struct pprof_column find_count(const type_vector *types, struct pprof_column cpu,
                                      double interval) {
    struct pprof_column count = find_column(types, PPROF_TYPE_RECORDED, UNIT_SAMPLES);
    if (!count.present)
        count = find_samples(types);
    if (count.present || !cpu.present || interval <= 1)
        return count;
    return (struct pprof_column){true, cpu.index, cpu.scale / interval};
}

// Profiles that also measure the time spent waiting have a second type in a unit of time.
static bool measures_only_cpu(const type_vector *types, bool period_is_cpu) {
    bool found = period_is_cpu;
    VECTOR_EACH (type, types) {
        if (type->unit == UNIT_NANOSECONDS && !text_is(type->name, "cpu"))
            return false;
        found = found || text_is(type->name, "cpu");
    }
    return found;
}

// A heap is sampled once in so many bytes. Goroutines, threads and calls are all counted.
static void note_period(struct weight_part *part, const struct value_type *type,
                        struct value_type period, const struct pprof_file *file) {
    double bytes = (double)(int64_t)file->numbers[PROFILE_PERIOD] * period.scale;
    if (type->unit == UNIT_BYTES && period.unit == UNIT_BYTES && bytes > 0) {
        part->has_period = true;
        part->period = bytes;
    } else if (type->unit == UNIT_COUNT) {
        part->has_period = text_starts_with(type->name, "goroutine") ||
                           text_is(type->name, "threadcreate") || text_is(type->name, "calls");
    }
}

bool pprof_values_offer(struct pprof_values *values, const struct pprof_file *file,
                        struct builder *builder) {
    if (file->sample_types.len > SAMPLE_TYPES_MAX)
        return pprof_fail(file, file->sample_types.items[SAMPLE_TYPES_MAX],
                          "%zu sample types are more than any profiler writes",
                          file->sample_types.len);
    SCOPED(vector_free) type_vector types = {0};
    VECTOR_EACH (message, &file->sample_types) {
        VECTOR_PUSH(&types, read_type(file, *message));
    }
    struct value_type period = read_type(file, file->period_type);
    if (!offer_weights(&types, file, builder))
        return false;
    struct source *source = builder_source(builder);
    if (period.unit == UNIT_NANOSECONDS)
        source->interval = fmax((double)(int64_t)file->numbers[PROFILE_PERIOD] * period.scale, 0);
    source->duration = fmax((double)(int64_t)file->numbers[PROFILE_DURATION], 0);

    bool period_is_cpu = text_is(period.name, "cpu");
    values->samples = find_samples(&types);
    values->cpu = find_column(&types, "cpu", UNIT_NANOSECONDS);
    values->count = find_count(&types, values->cpu, period_is_cpu ? source->interval : 0);
    // profq writes CPU time beside samples that may include sleep.
    bool converted = pprof_has_comment(file, PPROF_COMMENT_PRODUCER);
    bool only_cpu = converted ? period_is_cpu : measures_only_cpu(&types, period_is_cpu);
    enum count_kind counts = !values->count.present                           ? COUNT_ENTRIES
                             : pprof_has_comment(file, PPROF_COMMENT_ASSUMED) ? COUNT_ASSUMED
                                                                              : COUNT_SAMPLES;
    VECTOR_EACH (kept, &builder->kept) {
        struct pprof_column value =
            kept->offer < types.len
                ? (struct pprof_column){true, kept->offer, types.items[kept->offer].scale}
                : values->samples;
        bool is_cpu = values->cpu.present && value.present && value.index == values->cpu.index;
        VECTOR_PUSH(&values->kept, (struct pprof_weight){kept->column, value, only_cpu || is_cpu});
        builder_weight(builder, kept->column)->has_cpu |= values->cpu.present;
        builder_set_count_kind(builder, kept->column, counts);
        if (kept->offer < types.len)
            note_period(builder_part(builder, kept->column), &types.items[kept->offer], period,
                        file);
    }
    return pprof_ok(file);
}

static double read_column(struct pprof_column column, const uint64_t *numbers, double if_absent) {
    return column.present ? (double)(int64_t)numbers[column.index] * column.scale : if_absent;
}

struct sample pprof_values_weigh(const struct pprof_values *values,
                                 const struct pprof_weight *weight, const uint64_t *numbers) {
    struct sample sample = {.column = weight->column,
                            .weight = read_column(weight->value, numbers, 1),
                            .cpu = read_column(values->cpu, numbers, 0),
                            .state = weight->all_running ? CPU_RUNNING : CPU_UNKNOWN};
    sample.count = round(fabs(read_column(values->count, numbers, sample.weight != 0)));
    return sample;
}

void pprof_values_note_data(const struct pprof_values *values, const u64_vector *numbers,
                            struct builder *builder) {
    struct offered_weight *offers = builder->offers.items;
    for (size_t i = 0; i < numbers->len; i++)
        offers[i].has_data |= numbers->items[i] != 0;
    if (builder->offers.len > numbers->len)
        offers[numbers->len].has_data |= read_column(values->samples, numbers->items, 1) != 0;
}
