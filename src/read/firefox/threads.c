#include "read/firefox/threads.h"

static const struct weight_offer weights[FIREFOX_WEIGHT_COUNT] = {
    {"samples", UNIT_SAMPLES},
    {"tracing", UNIT_NANOSECONDS},
    {"bytes", UNIT_BYTES},
    {"cpu", UNIT_NANOSECONDS},
    {"cycles", UNIT_COUNT},
    {"wall", UNIT_NANOSECONDS},
    {"native-allocated", UNIT_BYTES},
    {"native-freed", UNIT_BYTES},
    {"native-retained", UNIT_BYTES},
    {"js-allocated", UNIT_BYTES},
};

struct thread_adder thread_adder_make(struct input *in, struct builder *builder,
                                      const struct firefox_meta *meta,
                                      const struct firefox_holder *shared) {
    struct thread_adder adder = {.in = in,
                                 .builder = builder,
                                 .meta = meta,
                                 .shared = shared,
                                 .own = FIREFOX_WEIGHT_COUNT,
                                 .offered = {[FIREFOX_SAMPLES] = true}};
    while (adder.asked < FIREFOX_WEIGHT_COUNT &&
           !builder_wants_weight(builder, weights[adder.asked].name))
        adder.asked++;
    return adder;
}

void thread_adder_free(struct thread_adder *adder) {
    task_join(&adder->task);
    mozilla_markers_free(&adder->markers);
    vector_free(&adder->sleeps.log.bytes);
    stack_map_free(&adder->own_stacks);
    stack_map_free(&adder->shared_stacks);
}

static void note_offers(struct thread_adder *adder, const struct firefox_holder *thread) {
    const struct firefox_table *samples = &thread->tables[TABLE_SAMPLES];
    const struct firefox_table *native = &thread->tables[TABLE_NATIVE_ALLOCATIONS];
    bool *offered = adder->offered;
    adder->declared = (enum firefox_weight)samples->weight_type;
    if (samples->len) {
        offered[samples->weight_type] = true;
        adder->sampled_threads++;
        adder->threads_weighed_in[samples->weight_type]++;
        offered[adder->meta->cpu_unit > 0 ? FIREFOX_CPU : FIREFOX_CYCLES] |=
            samples->columns[COL_CPU].len > 0;
        offered[FIREFOX_WALL] |=
            firefox_has_times(adder->meta) &&
            (samples->columns[COL_TIME].present || samples->columns[COL_TIME_DELTAS].present);
        if (adder->own == FIREFOX_WEIGHT_COUNT)
            adder->own = (enum firefox_weight)samples->weight_type;
    }
    offered[FIREFOX_NATIVE_ALLOCATED] |= native->present;
    offered[FIREFOX_NATIVE_FREED] |= native->present;
    offered[FIREFOX_NATIVE_RETAINED] |=
        native->present && native->columns[COL_MEMORY_ADDRESS].present;
    offered[FIREFOX_JS_ALLOCATED] |= thread->tables[TABLE_JS_ALLOCATIONS].present;
}

// Such a weight is the samples' own column, and so only of the threads that have that unit.
static bool is_column_of_samples(enum firefox_weight weight) {
    return weight == FIREFOX_TRACING || weight == FIREFOX_BYTES;
}

// The first thread with samples decides, since the unit cannot change once some have been added.
static enum firefox_weight default_weight(struct thread_adder *adder) {
    if (adder->asked == FIREFOX_WEIGHT_COUNT)
        return adder->own;
    if (adder->sampled_threads && !adder->offered[adder->asked] && !is_allocation(adder->asked) &&
        adder->builder->options->weight_may_fall_back)
        adder->asked = FIREFOX_SAMPLES;
    return adder->asked;
}

// Unasked, samples are not counted where the thread weighs them in another unit.
static bool takes_only_own_unit(const struct thread_adder *adder, enum firefox_weight weight) {
    return is_column_of_samples(weight) ||
           (adder->asked == FIREFOX_WEIGHT_COUNT && weight == adder->own);
}

static bool applies(const struct thread_adder *adder, enum firefox_weight weight,
                    const struct firefox_table *samples) {
    if (weight == FIREFOX_CPU || weight == FIREFOX_CYCLES)
        return samples->len && samples->columns[COL_CPU].len;
    return is_allocation(weight) ||
           (samples->len && (!takes_only_own_unit(adder, weight) ||
                             weight == (enum firefox_weight)samples->weight_type));
}

bool thread_is_per_cpu(const struct firefox_holder *thread) {
    return text_is(buffer_text(&thread->process), "CPU") && text_is(buffer_text(&thread->pid), "0");
}

// With a huge table, what stacks need and what samples need are not held at once. The index of
// stacks is built again for the next table, which is cheap only beside a table of like size.
static bool convert_stacks(const struct stack_context *context, struct firefox_holder *thread,
                           struct stack_map *stacks) {
    struct profile *profile = context->builder->profile;
    struct firefox_table *table = &thread->tables[TABLE_STACKS];
    if (!stacks_are_huge(table->len) || table->len < profile->stacks.nodes.len / 4)
        return firefox_convert_stacks(context, stacks);
    row_table_forget_stacks(&profile->samples.keys);
    bool converted = firefox_convert_stacks(context, stacks);
    stack_tree_seal(&profile->stacks);
    firefox_table_free(table);
    memory_return_freed();
    return converted;
}

static struct firefox_weights keep_weights(struct thread_adder *adder,
                                           const struct firefox_holder *thread) {
    struct firefox_weights kept = {0};
    enum firefox_weight first = default_weight(adder);
    for (enum firefox_weight weight = 0; weight < FIREFOX_WEIGHT_COUNT; weight++) {
        if (!applies(adder, weight, &thread->tables[TABLE_SAMPLES]))
            continue;
        // A thread without times has wall time too, if a later one has them.
        bool may_be_offered =
            adder->offered[weight] || (weight == FIREFOX_WALL && firefox_has_times(adder->meta));
        weight_id column = weight != first && may_be_offered
                               ? builder_other_weight(adder->builder, weights[weight].name)
                               : 0;
        if (weight == first || column)
            kept.items[kept.len++] = (struct firefox_kept){weight, column};
    }
    return kept;
}

static void add_thread(struct thread_adder *adder, struct firefox_holder *thread) {
    if (thread_is_per_cpu(thread)) {
        adder->per_cpu_threads++;
        return;
    }
    note_offers(adder, thread);
    bool has_stacks = thread->tables[TABLE_STACKS].present;
    struct stack_map *stacks = has_stacks ? &adder->own_stacks : &adder->shared_stacks;
    struct stack_context context = {adder->in->path,
                                    &adder->err,
                                    adder->builder,
                                    adder->meta,
                                    has_stacks ? thread : adder->shared,
                                    adder->shared};
    bool converted = !has_stacks && stacks->stacks.len;
    if (adder->samples == SAMPLES_SAVED) {
        if (!converted && !convert_stacks(&context, thread, stacks))
            return;
        context.own = thread;
        // Its markers are for the viewer, and repeat only the longer of the waits.
        saved_samples_add(&context, &stacks->stacks, &adder->saved_offers);
        return;
    }
    struct firefox_weights kept = keep_weights(adder, thread);
    if (kept.len) {
        if (!converted && !convert_stacks(&context, thread, stacks))
            return;
        context.own = thread;
        if (!firefox_add_samples(&context, stacks, &kept, &adder->sleeps))
            return;
    }
    firefox_add_markers(&context, thread, &adder->markers);
}

// Allocation tables may not have been parsed, so what they hold beyond allocations is not known.
static void note_data(struct thread_adder *adder, const struct firefox_holder *thread) {
    const struct firefox_table *samples = &thread->tables[TABLE_SAMPLES];
    bool *has_data = adder->has_data;
    for (size_t row = 0; row < samples->len; row++) {
        if (isnan(column_get(&samples->columns[COL_STACK], row)))
            continue;
        bool ran = column_get(&samples->columns[COL_CPU], row) > 0;
        has_data[samples->weight_type] |= column_get(&samples->columns[COL_WEIGHT], row) != 0;
        has_data[adder->meta->cpu_unit > 0 ? FIREFOX_CPU : FIREFOX_CYCLES] |= ran;
        has_data[FIREFOX_WALL] = true;
    }
    builder_source(adder->builder)->has_samples |= samples->len > 0;
    has_data[FIREFOX_NATIVE_ALLOCATED] |= thread->tables[TABLE_NATIVE_ALLOCATIONS].present;
    has_data[FIREFOX_JS_ALLOCATED] |= thread->tables[TABLE_JS_ALLOCATIONS].present;
}

static void add_current(void *context) {
    struct thread_adder *adder = context;
    add_thread(adder, &adder->current);
    if (!builder_has_weight(adder->builder) && !thread_is_per_cpu(&adder->current))
        note_data(adder, &adder->current);
    firefox_holder_free(&adder->current);
}

bool thread_adder_wait(struct thread_adder *adder) {
    task_join(&adder->task);
    if (error_is_set(&adder->err))
        *adder->in->err = adder->err; // it lies before anything that the parser has met since
    return !error_is_set(&adder->err);
}

static bool check_extension(struct thread_adder *adder, const struct firefox_holder *thread) {
    const struct extension *extension = &adder->meta->extension;
    bool is_saved = extension->weight_count && thread->extension.present;
    if (adder->samples == SAMPLES_SAVED && !is_saved && thread->tables[TABLE_SAMPLES].len)
        return error_set_at(adder->in->err, adder->in->path,
                            thread->tables[TABLE_SAMPLES].columns[COL_STACK].offset,
                            "these samples lack the member '" EXTENSION_KEY
                            "', which those of the first thread have");
    if (adder->samples != SAMPLES_UNSEEN)
        return true;
    adder->samples = is_saved ? SAMPLES_SAVED : SAMPLES_PLAIN;
    return !is_saved || saved_samples_begin(adder->builder, extension, &adder->saved_offers);
}

// The next thread is parsed meanwhile, so two are held. A large one needs a limit far above that.
static bool suits_background(const struct firefox_holder *thread) {
    enum { ROWS_MIN = 10000, LARGE_STACKS = 2000000, LIMIT_BYTES_PER_STACK = 512 };
    size_t stack_count = thread->tables[TABLE_STACKS].len;
    return stack_count + thread->tables[TABLE_SAMPLES].len >= ROWS_MIN &&
           stack_count <= MAX(LARGE_STACKS, memory_limit() / LIMIT_BYTES_PER_STACK);
}

bool thread_adder_add(struct thread_adder *adder, struct firefox_holder *thread) {
    if (!thread_adder_wait(adder) || !check_extension(adder, thread))
        return false;
    adder->current = *thread;
    *thread = (struct firefox_holder){0};
    if (!suits_background(&adder->current) || adder->in->options->jobs < 2 ||
        !task_start(&adder->task, add_current, adder))
        add_current(adder);
    return true;
}

static void describe_weight(const struct thread_adder *adder, enum firefox_weight weight,
                            weight_id column) {
    builder_weight(adder->builder, column)->has_cpu |=
        adder->offered[FIREFOX_CPU] && !is_allocation(weight);
    size_t left_out = takes_only_own_unit(adder, weight)
                          ? adder->sampled_threads - adder->threads_weighed_in[weight]
                          : 0;
    if (left_out)
        builder_warn_of(adder->builder, column, "mixed-units",
                        "%zu threads are weighed in another unit and were left out; choose theirs "
                        "with --weight",
                        left_out);
}

bool thread_adder_finish(struct thread_adder *adder) {
    const struct firefox_meta *meta = adder->meta;
    late_sleeps_add(&adder->sleeps, adder->builder);
    mozilla_finish_markers(adder->builder, &adder->markers, meta->profiling_start,
                           meta->profiling_end, meta->interval);
    if (adder->samples == SAMPLES_SAVED)
        return true;
    if (adder->per_cpu_threads)
        builder_warn(adder->builder, "per-cpu-threads",
                     "%zu per-CPU threads only repeat the real threads' samples, and were left out",
                     adder->per_cpu_threads);
    struct weight_offer offers[FIREFOX_WEIGHT_COUNT];
    enum firefox_weight of_offer[FIREFOX_WEIGHT_COUNT];
    enum firefox_weight first = adder->own == FIREFOX_WEIGHT_COUNT ? adder->declared : adder->own;
    size_t count = 0, own = 0;
    for (enum firefox_weight weight = 0; weight < FIREFOX_WEIGHT_COUNT; weight++) {
        own = weight == first ? count : own;
        of_offer[count] = weight;
        if (adder->offered[weight] || weight == first)
            offers[count++] = weights[weight];
    }
    if (!builder_offer_weights(adder->builder, offers, count, own))
        return false;
    for (size_t i = 0; i < count; i++)
        if (adder->has_data[of_offer[i]])
            builder_note_data(adder->builder, offers[i].name);
    VECTOR_EACH (kept, &adder->builder->kept) {
        describe_weight(adder, of_offer[kept->offer], kept->column);
    }
    return true;
}
