#include "read/firefox/saved_samples.h"

#include "base/time_units.h"
#include "read/firefox/samples.h"

struct offering {
    struct saved_offers *offers;
    struct weight_offer names[COUNT_OF(((struct saved_offers *)NULL)->list)];
    size_t count;
};

static void offer(struct offering *offering, struct weight_offer name, struct saved_offer source) {
    for (size_t i = 0; i < offering->count; i++)
        if (strcmp(offering->names[i].name, name.name) == 0)
            return;
    offering->names[offering->count] = name;
    offering->offers->list[offering->count++] = source;
}

// The viewer's name for the first weight, and "samples", can be asked of any Firefox file.
static void offer_derived(struct offering *offering, const struct builder *builder,
                          const struct saved_weight *first) {
    if ((first->count_kind == COUNT_SAMPLES && first->unit != UNIT_BYTES) ||
        builder_wants_weight(builder, "samples"))
        offer(offering, (struct weight_offer){"samples", UNIT_SAMPLES},
              (struct saved_offer){0, first->unit == UNIT_SAMPLES ? AMOUNT_WEIGHT : AMOUNT_COUNT});
    if (first->has_cpu)
        offer(offering, (struct weight_offer){"cpu", UNIT_NANOSECONDS},
              (struct saved_offer){0, AMOUNT_CPU});
    const char *in_viewer = first->unit == UNIT_NANOSECONDS ? "tracing"
                            : first->unit == UNIT_BYTES     ? "bytes"
                                                            : NULL;
    if (in_viewer && builder_wants_weight(builder, in_viewer))
        offer(offering, (struct weight_offer){in_viewer, first->unit}, (struct saved_offer){0});
}

static void pass_on_warnings(struct builder *builder, const struct extension *extension,
                             const struct saved_offers *offers) {
    VECTOR_EACH (warning, &extension->warnings) {
        const char *message = profile_string(builder->profile, warning->message);
        if (!warning->weight)
            builder_warn(builder, warning->code, "%s", message);
        VECTOR_EACH (kept, &builder->kept) {
            if (offers->list[kept->offer].weight + 1 == warning->weight)
                builder_warn_of(builder, kept->column, warning->code, "%s", message);
        }
    }
}

bool saved_samples_begin(struct builder *builder, const struct extension *extension,
                         struct saved_offers *offers) {
    struct offering offering = {.offers = offers};
    for (size_t i = 0; i < extension->weight_count; i++) {
        const struct saved_weight *saved = &extension->weights[i];
        offer(&offering,
              (struct weight_offer){profile_string(builder->profile, saved->name), saved->unit},
              (struct saved_offer){i, AMOUNT_WEIGHT});
    }
    offer_derived(&offering, builder, &extension->weights[0]);
    if (!builder_offer_weights(builder, offering.names, offering.count, 0))
        return false;
    VECTOR_EACH (kept, &builder->kept) {
        const struct saved_weight *saved = &extension->weights[offers->list[kept->offer].weight];
        builder_weight(builder, kept->column)->has_cpu |= saved->has_cpu;
        builder_set_count_kind(builder, kept->column, saved->count_kind);
    }
    pass_on_warnings(builder, extension, offers);
    return true;
}

// Up to COLUMN_SPAN rows of a thread's samples.
struct saved_span {
    const struct stack_context *context;
    size_t first, len;
    double time;                     // of the last row that was read
    struct sample rows[COLUMN_SPAN]; // without any amount but the viewer's CPU delta
};

static bool check_trait(const struct saved_span *span, enum extension_trait trait, size_t row,
                        double cell, bool is_valid) {
    const struct stack_context *context = span->context;
    return isnan(cell) || is_valid ||
           error_set_at(context->err, context->path, context->own->extension.traits[trait].offset,
                        "samples." EXTENSION_KEY ".%s[%zu] is %.15g, which is out of range",
                        extension_trait_keys[trait], span->first + row, cell);
}

static bool read_traits(struct saved_span *span) {
    const u32_vector *tag_sets = &span->context->meta->extension.tag_sets;
    double cells[TRAIT_KINDS][COLUMN_SPAN];
    for (size_t trait = 0; trait < TRAIT_KINDS; trait++)
        column_get_span(&span->context->own->extension.traits[trait], span->first, span->len,
                        cells[trait]);
    for (size_t i = 0; i < span->len; i++) {
        double duration = cells[TRAIT_DURATION][i], state = cells[TRAIT_STATE][i];
        double tags = cells[TRAIT_TAGS][i];
        if (!check_trait(span, TRAIT_DURATION, i, duration,
                         duration >= 0 && duration < AMOUNT_MAX) ||
            !check_trait(span, TRAIT_STATE, i, state, is_index(state, CPU_WAITING + 1)) ||
            !check_trait(span, TRAIT_TAGS, i, tags, is_index(tags, tag_sets->len)))
            return false;
        span->rows[i].duration = or_else(duration, 0);
        span->rows[i].state = (enum cpu_state)or_else(state, CPU_UNKNOWN);
        span->rows[i].tags = isnan(tags) ? 0 : tag_sets->items[(size_t)tags];
    }
    return true;
}

static bool read_rows(struct saved_span *span, const u32_vector *stacks, thread_id thread) {
    const struct firefox_table *table = &span->context->own->tables[TABLE_SAMPLES];
    const struct number_column *columns = table->columns;
    bool absolute = columns[COL_TIME].len;
    bool has_time = span->context->meta->extension.has_times &&
                    builder_keeps(span->context->builder, KEEP_TIMES);
    double indexes[COLUMN_SPAN], times[COLUMN_SPAN], cpu[COLUMN_SPAN];
    column_get_span(&columns[COL_STACK], span->first, span->len, indexes);
    column_get_span(&columns[absolute ? COL_TIME : COL_TIME_DELTAS], span->first, span->len, times);
    column_get_span(&columns[COL_CPU], span->first, span->len, cpu);
    for (size_t i = 0; i < span->len; i++) {
        if (!isnan(indexes[i]) && !is_index(indexes[i], stacks->len))
            return firefox_fail_index(span->context, table, TABLE_SAMPLES, COL_STACK,
                                      span->first + i, stacks->len);
        if (has_time) // each step is rounded, so that errors do not add up
            span->time = round(or_else(times[i], 0) * NANOSECONDS_PER_MILLISECOND) +
                         (absolute ? 0 : span->time);
        span->rows[i] =
            (struct sample){.thread = thread,
                            .stack = isnan(indexes[i]) ? 0 : stacks->items[(size_t)indexes[i]],
                            .time = span->time,
                            .cpu = or_else(cpu[i], 0),
                            .has_time = has_time};
    }
    return read_traits(span);
}

// The viewer's column holds the first weight, wherever that is not 0.
static void fill_in_first_weight(const struct saved_span *span, double *weights) {
    const struct firefox_table *table = &span->context->own->tables[TABLE_SAMPLES];
    double shown[COLUMN_SPAN];
    column_get_span(&table->columns[COL_WEIGHT], span->first, span->len, shown);
    for (size_t i = 0; i < span->len; i++)
        if (isnan(weights[i]) && shown[i] != 0)
            weights[i] = table->weight_type == WEIGHT_TRACING_MS
                             ? round(shown[i] * NANOSECONDS_PER_MILLISECOND)
                             : shown[i];
}

static void add_weight(const struct saved_span *span, struct saved_offer source, weight_id column) {
    const struct saved_weight *saved = &span->context->meta->extension.weights[source.weight];
    double cells[AMOUNT_KINDS][COLUMN_SPAN];
    for (size_t amount = 0; amount < AMOUNT_KINDS; amount++)
        column_get_span(&span->context->own->extension.amounts[source.weight][amount], span->first,
                        span->len, cells[amount]);
    if (!source.weight)
        fill_in_first_weight(span, cells[AMOUNT_WEIGHT]);
    struct sample samples[COLUMN_SPAN];
    size_t len = 0;
    for (size_t i = 0; i < span->len; i++) {
        double weight = cells[AMOUNT_WEIGHT][i];
        if (isnan(weight))
            continue;
        struct sample *sample = &samples[len++];
        *sample = span->rows[i];
        sample->column = column;
        sample->count = or_else(cells[AMOUNT_COUNT][i], extension_usual_count(saved->unit, weight));
        sample->cpu = saved->has_cpu ? or_else(cells[AMOUNT_CPU][i], sample->cpu) : 0;
        sample->weight = (double[]){weight, sample->count, sample->cpu}[source.amount];
    }
    builder_add_all(span->context->builder, samples, len);
}

// The writer leaves out the column of a weight that a thread does not have.
static void note_weights_with_data(const struct stack_context *context) {
    const struct extension *extension = &context->meta->extension;
    struct builder *builder = context->builder;
    for (size_t i = 1; i < extension->weight_count; i++)
        if (context->own->extension.amounts[i][AMOUNT_WEIGHT].len)
            builder_note_data(builder,
                              profile_string(builder->profile, extension->weights[i].name));
    const struct number_column *shown = &context->own->tables[TABLE_SAMPLES].columns[COL_WEIGHT];
    size_t row = 0;
    while (row < shown->len && column_get(shown, row) == 0)
        row++;
    if (row < shown->len)
        builder_note_data(builder, profile_string(builder->profile, extension->weights[0].name));
}

bool saved_samples_add(const struct stack_context *context, const u32_vector *stacks,
                       const struct saved_offers *offers) {
    size_t len = context->own->tables[TABLE_SAMPLES].len;
    thread_id thread = firefox_thread_of(context->builder, context->own);
    struct saved_span span = {.context = context};
    for (; span.first < len; span.first += COLUMN_SPAN) {
        span.len = MIN(len - span.first, COLUMN_SPAN);
        if (!read_rows(&span, stacks, thread))
            return false;
        VECTOR_EACH (kept, &context->builder->kept) {
            add_weight(&span, offers->list[kept->offer], kept->column);
        }
    }
    note_weights_with_data(context);
    return true;
}
