// What must hold of every profile that a reader accepts.
#include "analysis/call_tree.h"
#include "analysis/health/health.h"
#include "analysis/timeline/markers.h"
#include "analysis/totals.h"
#include "names/labels.h"
#include "select/timed_samples.h"
#include "targets.h"

#include <math.h>

enum { EXPANDED_NODES_MAX = 64 };

static void check_site(const struct profile *profile, const struct site *site) {
    REQUIRE(site->function && site->function < profile->functions.len);
    REQUIRE(site->file < string_pool_count(&profile->strings));
}

static void check_tables(const struct profile *profile) {
    size_t strings = string_pool_count(&profile->strings);
    VECTOR_EACH (library, &profile->libraries) {
        REQUIRE(library->name < strings && library->path < strings);
        REQUIRE(library->canonical < profile->libraries.len);
    }
    VECTOR_EACH (function, &profile->functions) {
        REQUIRE(function->name < strings && function->file < strings);
        REQUIRE(function->library < profile->libraries.len);
    }
    VECTOR_EACH (thread, &profile->threads) {
        REQUIRE(thread->name < strings && thread->process < strings);
    }
    for (size_t id = 1; id < profile->frames.len; id++) {
        const struct frame *frame = &profile->frames.items[id];
        REQUIRE(frame->library < profile->libraries.len && frame->category < strings);
        REQUIRE((size_t)frame->first_inlined + frame->inlined_count <= profile->inlined.len);
        for (uint32_t level = 0; level < frame_depth(frame); level++)
            check_site(profile, frame_site(profile, frame, level));
    }
}

static void check_samples(const struct profile *profile) {
    for (size_t id = 1; id < profile->stacks.nodes.len; id++) {
        struct stack_node node = profile->stacks.nodes.items[id];
        REQUIRE(node.parent < id && node.frame && node.frame < profile->frames.len);
    }
    VECTOR_EACH (row, &profile->samples.keys.rows) {
        REQUIRE(row->stack && row->stack < profile->stacks.nodes.len);
        REQUIRE(row->thread < profile->threads.len);
        REQUIRE(row_tags(row) < tag_table_count(&profile->tag_sets));
    }
    VECTOR_EACH (column, &profile->samples.columns) {
        REQUIRE(column->weights.len <= profile->samples.keys.rows.len);
        for (size_t row = 0; row < column->weights.len; row++)
            REQUIRE(isfinite(weight_column_get(column, row)));
        VECTOR_EACH (cpu, &column->cpu) {
            REQUIRE(isfinite(*cpu));
        }
    }
    VECTOR_EACH (source, &profile->sources) {
        REQUIRE(isfinite(source->interval) && isfinite(source->duration));
    }
}

static void check_markers(const struct profile *profile) {
    const struct marker_tables *tables = &profile->marked;
    size_t strings = string_pool_count(&profile->strings);
    REQUIRE(profile->kept & KEEP_MARKERS || !(tables->markers.len + tables->readings.len));
    VECTOR_EACH (marker, &tables->markers) {
        REQUIRE(isfinite(marker->start + marker->duration) && marker->duration >= 0);
        REQUIRE(marker->name && marker->name < strings && marker->detail < strings);
        REQUIRE(marker->thread < profile->threads.len && marker->source < profile->sources.len);
        REQUIRE(marker->reach != REACH_FILE || !marker->thread);
    }
    VECTOR_EACH (counter, &tables->counters) {
        REQUIRE(counter->name && counter->name < strings && counter->pid < strings);
        REQUIRE(counter->source < profile->sources.len);
    }
    VECTOR_EACH (reading, &tables->readings) {
        REQUIRE(reading->counter < tables->counters.len);
        REQUIRE(isfinite(reading->time) && isfinite(reading->value));
    }
}

// Returns how many markers the subset has.
static size_t check_marker_totals(const struct subset *subset) {
    SCOPED(marker_totals_free) struct marker_totals totals = marker_totals_compute(subset);
    size_t count = 0;
    VECTOR_EACH (total, &totals.markers) {
        count += total->count;
        REQUIRE(total->longest >= 0 && total->longest <= total->total && isfinite(total->total));
    }
    VECTOR_EACH (range, &totals.counters) {
        REQUIRE(range->min <= fmin(range->first, range->last));
        REQUIRE(range->max >= fmax(range->first, range->last));
    }
    return count;
}

static void check_during(const struct profile *profile, uint64_t *choices) {
    const struct marker_tables *tables = &profile->marked;
    if (!tables->markers.len)
        return;
    const char *name = profile_string(
        profile, tables->markers.items[fuzz_choose(choices, tables->markers.len)].name);
    struct selection selection = {.during = {.items = &name, .len = 1}};
    struct error err = {0};
    SCOPED(subset_drop)
    struct subset *subset = subset_new(profile, &selection, &fuzz_input_options.limits, &err);
    REQUIRE(subset ? isfinite(subset->total) && check_marker_totals(subset) <= tables->markers.len
                   : !profile->weights.items[0].parts.items[0].has_times);
}

// Sums in another order round differently.
static bool agree(const struct subset *subset, double a, double b) {
    return fabs(a - b) <= 1e-9 * subset->magnitude;
}

static void check_totals(const struct subset *subset, enum group_by by) {
    SCOPED(totals_free)
    struct totals totals = totals_compute(subset, by, TOTALS_TOTAL | TOTALS_COUNT);
    double self = 0;
    VECTOR_EACH (group, &totals.groups) {
        self += group->self;
        REQUIRE(fabs(group->total) <= 1.00001 * subset->magnitude);
    }
    REQUIRE(agree(subset, self, subset->total));
}

static void check_call_tree(const struct subset *subset, bool inverted) {
    SCOPED(call_tree_drop) struct call_tree *tree = call_tree_new(subset, inverted);
    REQUIRE(agree(subset, tree->nodes.items[0].total, subset->total));
    for (uint32_t id = 0; id < MIN(tree->nodes.len, EXPANDED_NODES_MAX); id++) {
        call_tree_expand(tree, id);
        const struct call_node *node = &tree->nodes.items[id];
        double sum = node->self;
        for (uint32_t child = 0; child < node->child_count; child++)
            sum += tree->nodes.items[node->first_child + child].total;
        REQUIRE(agree(subset, sum, node->total));
    }
}

void fuzz_check_profile(const struct profile *profile, uint64_t choices) {
    check_tables(profile);
    check_samples(profile);
    check_markers(profile);
    struct selection selection = {.mine = !fuzz_choose(&choices, 3)};
    selection.no_inline = !fuzz_choose(&choices, 4);
    selection.collapse_recursion = !fuzz_choose(&choices, 4);
    struct error err = {0};
    SCOPED(subset_drop)
    struct subset *subset = subset_new(profile, &selection, &fuzz_input_options.limits, &err);
    REQUIRE(subset);
    check_totals(subset, BY_CRATE);
    check_totals(subset, fuzz_choose(&choices, BY_CATEGORY + 1));
    check_call_tree(subset, fuzz_choose(&choices, 2));
    REQUIRE(check_marker_totals(subset) == profile->marked.markers.len);
    check_during(profile, &choices);

    SCOPED(warnings_free) struct warnings warnings = {0};
    health_check(subset, &(struct selection){0}, &(struct symbol_options){0}, &warnings);
    struct labels labels = labels_make(profile, false);
    labels_free(&labels);
}

// By row, and the same in any load: a hash of its stack and thread. The caller frees them.
static uint64_t *hash_rows(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    OWNED uint64_t *of_stack = NEW_ZEROED(uint64_t, subset->node_count);
    for (size_t id = 1; id < subset->node_count; id++) {
        function_id function = subset_innermost(subset, subset->nodes[id].frame)->function;
        struct text name = profile_text(profile, profile->functions.items[function].name);
        of_stack[id] =
            hash_pair(of_stack[subset->nodes[id].parent], hash_bytes(name.data, name.len));
    }
    uint64_t *of_row = NEW_ARRAY(uint64_t, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++) {
        struct text tid = profile_text(profile, profile->threads.items[subset->rows[i].thread].tid);
        of_row[i] = hash_pair(of_stack[subset->rows[i].stack], hash_bytes(tid.data, tid.len));
    }
    return of_row;
}

static double factor_of(uint64_t hash) {
    return 1 + (double)(hash % 1024) / 1024;
}

// A sum over rows that any change to a row's stack, thread, weight, count or CPU time would alter.
static double fingerprint(const struct subset *subset) {
    OWNED uint64_t *of_row = hash_rows(subset);
    double sum = 0;
    for (size_t i = 0; i < subset->row_count; i++) {
        double cpu = subset->cpu ? subset->cpu[i] : 0;
        sum += factor_of(of_row[i]) * (subset->weights[i] + subset->counts[i] / 3 + cpu / 7);
    }
    return sum;
}

// The same for single samples and their times. Adds their absolute weights to `size`.
static double fingerprint_of_times(const struct subset *subset, double *size) {
    OWNED uint64_t *of_row = hash_rows(subset);
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin_unthinned(subset);
    double sum = 0;
    for (struct time_entry sample; timed_samples_next(&samples, &sample);) {
        double time = sample.time + 0.0; // without a sign on zero
        sum += factor_of(hash_pair(of_row[sample.row], hash_bytes(&time, sizeof time))) *
               sample.weight;
        *size += fabs(sample.weight);
    }
    return sum;
}

static double size_of(const struct subset *subset) {
    double size = subset->magnitude;
    for (size_t i = 0; i < subset->row_count; i++)
        size += fabs(subset->counts[i]) + (subset->cpu ? fabs(subset->cpu[i]) : 0);
    return size;
}

void fuzz_check_same_answers(const struct profile *spare, const struct profile *full,
                             const struct selection *selection) {
    struct error spare_error = {0}, full_error = {0};
    const struct limits *limits = &fuzz_input_options.limits;
    SCOPED(subset_drop) struct subset *a = subset_new(spare, selection, limits, &spare_error);
    SCOPED(subset_drop) struct subset *b = subset_new(full, selection, limits, &full_error);
    REQUIRE(spare_error.status == full_error.status);
    if (!a || !b)
        return;
    REQUIRE(a->weight->unit == b->weight->unit && a->weight->count_kind == b->weight->count_kind);
    REQUIRE(a->weight->has_cpu == b->weight->has_cpu);
    REQUIRE(a->nothing_recorded == b->nothing_recorded && a->base == b->base);
    REQUIRE(fabs(fingerprint(a) - fingerprint(b)) <= 1e-9 * size_of(a));
}

void fuzz_check_same_times(const struct profile *thinned, const struct profile *full,
                           const char *weight) {
    const struct selection selection = {.weight = weight};
    const struct limits *limits = &fuzz_input_options.limits;
    SCOPED(subset_drop)
    struct subset *a = subset_new(thinned, &selection, limits, &(struct error){0});
    SCOPED(subset_drop) struct subset *b = subset_new(full, &selection, limits, &(struct error){0});
    REQUIRE(!a == !b);
    if (!a || !b || !a->weight->has_unthinned)
        return;
    double size = 0, difference = fingerprint_of_times(a, &size);
    difference -= fingerprint_of_times(b, &size);
    REQUIRE(fabs(difference) <= 1e-9 * size);
}
