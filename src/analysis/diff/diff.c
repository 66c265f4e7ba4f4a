#include "analysis/diff/diff.h"

#include "analysis/diff/callers.h"
#include "analysis/diff/rows.h"
#include "analysis/diff/run_totals.h"

#include <math.h>

static const double ROUNDING = 1e-9; // of a sum of weights, relative to it

struct diff_state {
    struct string_pool strings;
    run_vector runs;
    struct joint_tree tree;
    uint32_t *place_of_row; // in `changes`
    bool in_bytes;
};

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"same", "slower", "faster"};
    return names[verdict];
}

const char *diff_verdict_word(const struct diff *diff, enum verdict verdict) {
    if (!diff->of_amounts || verdict == VERDICT_SAME)
        return verdict_name(verdict);
    return verdict == VERDICT_SLOWER ? "larger" : "smaller";
}

const char *presence_name(enum presence presence) {
    static const char *const names[] = {"both", "new", "vanished"};
    return names[presence];
}

const char *side_name(enum side side) {
    return side == SIDE_BEFORE ? "before" : "after";
}

void diff_add_run(struct diff *diff, enum side side, const struct subset *subset) {
    if (!diff->state)
        diff->state = NEW(struct diff_state);
    struct diff_state *state = diff->state;
    SCOPED(frame_entries_free) struct frame_entries frames = {0};
    VECTOR_PUSH(&state->runs,
                diff_run_make(subset, side, &diff->options, &state->strings, &frames));
    if (diff_tests_callers(&diff->options) && !subset->edge_weights)
        joint_tree_add(&state->tree, &VECTOR_LAST(&state->runs), subset, &frames);
    state->in_bytes = subset->weight->unit == UNIT_BYTES;
    diff->run_counts[side]++;
}

// `runs` gets one item for each. The caller frees the experiment's table.
static struct experiment make_experiment(const struct diff *diff, struct measured_run *runs) {
    struct experiment experiment = {runs,
                                    {diff->run_counts[SIDE_BEFORE], diff->run_counts[SIDE_AFTER]},
                                    .paired = diff->options.paired,
                                    .shares = diff->options.normalize,
                                    .counts_known = diff->counts_known};
    for (uint32_t at = 0; at < diff->state->runs.len; at++) {
        const struct diff_run *run = &diff->state->runs.items[at];
        runs[at] = (struct measured_run){run->whole, run->sample_weight};
        if (experiment.shares)
            runs[at].whole.weight = run->magnitude;
        experiment.has_negative |= run->has_negative;
        VECTOR_EACH (entry, &run->entries) {
            if (entry->self.weight != 0 || entry->self.squares != 0)
                VECTOR_PUSH(&experiment.self.readings,
                            (struct reading){entry->row, at, entry->self});
        }
    }
    experiment.additive = experiment.has_negative || diff->state->in_bytes;
    reading_table_finish(&experiment.self, diff->changes.len);
    return experiment;
}

static void sum_sides(struct diff *diff, const struct experiment *experiment) {
    VECTOR_EACH (run, &diff->state->runs) {
        diff->totals[run->side] += run->whole.weight;
        diff->base += run->side == SIDE_BEFORE ? run->magnitude : 0;
    }
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        diff->scales[side] = experiment_scale(experiment, side);
        diff->totals[side] /= (double)diff->run_counts[side];
    }
    diff->base = diff->options.normalize ? 100 : diff->base * diff->scales[SIDE_BEFORE];
}

// With `callers_only`, a function that calls nothing is left out: its total is its self weight.
static void read_totals(const struct diff *diff, bool callers_only, struct reading_table *table) {
    OWNED bool *calls = NEW_ZEROED(bool, diff->changes.len);
    VECTOR_EACH (run, &diff->state->runs) {
        VECTOR_EACH (entry, &run->entries) {
            calls[entry->row] |= fabs(entry->total.weight - entry->self.weight) >
                                 ROUNDING * fabs(entry->self.weight);
        }
    }
    for (uint32_t at = 0; at < diff->state->runs.len; at++) {
        size_t kept = table->readings.len;
        run_totals_read(&diff->state->runs.items[at], at, table);
        for (size_t next = kept; next < table->readings.len; next++)
            if (!callers_only || calls[table->readings.items[next].row])
                table->readings.items[kept++] = table->readings.items[next];
        table->readings.len = kept;
    }
    reading_table_finish(table, diff->changes.len);
}

// Until the rows are ranked, a caller's `place` is its row.
static struct caller_change caller_of(const struct diff *diff, const struct estimate *totals,
                                      uint32_t row) {
    struct caller_change caller = {diff->changes.items[row], row};
    caller.change.estimate = totals[row];
    caller.change.is_total = true;
    return caller;
}

static void name_callers(struct diff *diff, const struct estimate *totals) {
    SCOPED(vector_free) joint_nodes nodes = joint_tree_order(&diff->state->tree, diff->scales);
    struct caller_evidence evidence = {&nodes, diff->changes.items, totals, diff->changes.len,
                                       diff->whole.delta};
    SCOPED(vector_free) u32_vector named = {0};
    callers_find(&evidence, VERDICT_SLOWER, &named);
    callers_find(&evidence, VERDICT_FASTER, &named);
    VECTOR_EACH (row, &named) {
        VECTOR_PUSH(&diff->callers, caller_of(diff, totals, *row));
    }
    uint32_t largest;
    if (callers_find_largest(&evidence, VERDICT_SLOWER, &largest))
        VECTOR_PUSH(&diff->largest_callers, caller_of(diff, totals, largest));
    if (callers_find_largest(&evidence, VERDICT_SAME, &largest))
        VECTOR_PUSH(&diff->largest_callers, caller_of(diff, totals, largest));
}

static void estimate_rows(struct diff *diff) {
    OWNED struct measured_run *runs = NEW_ARRAY(struct measured_run, diff->state->runs.len);
    struct experiment experiment = make_experiment(diff, runs);
    sum_sides(diff, &experiment);
    diff->whole = statistics_compare_whole(&experiment);
    bool by_totals = diff->options.metric == METRIC_TOTAL;
    bool with_callers = diff_tests_callers(&diff->options);
    SCOPED(reading_table_free) struct reading_table totals = {0};
    if (by_totals || with_callers)
        read_totals(diff, with_callers, &totals);
    OWNED struct estimate *of_rows = NEW_ARRAY(struct estimate, diff->changes.len);
    OWNED struct estimate *of_callers = NEW_ARRAY(struct estimate, diff->changes.len);
    statistics_compare_rows(&experiment, by_totals ? &totals : &experiment.self, of_rows,
                            with_callers ? &totals : &(struct reading_table){0}, of_callers);
    reading_table_free(&experiment.self);
    for (size_t row = 0; row < diff->changes.len; row++)
        diff->changes.items[row].estimate = of_rows[row];
    if (with_callers)
        name_callers(diff, of_callers);
}

static int standing(const struct estimate *estimate) {
    if (estimate->verdict != VERDICT_SAME)
        return estimate->verdict == VERDICT_SLOWER ? 0 : 1;
    return estimate->before != 0 || estimate->after != 0 ? 2 : 3;
}

static int compare_changes(const struct change *first, const struct change *second) {
    int order = COMPARE(standing(&first->estimate), standing(&second->estimate));
    order = order ? order : COMPARE(fabs(second->estimate.delta), fabs(first->estimate.delta));
    order = order ? order : COMPARE(fabs(second->estimate.after), fabs(first->estimate.after));
    order = order ? order : strcmp(first->name, second->name);
    order = order ? order : strcmp(first->library, second->library);
    order = order ? order : strcmp(first->file, second->file);
    order = order ? order : COMPARE(first->line, second->line);
    return order ? order : COMPARE(first->column, second->column);
}

static int compare_rows(const void *a, const void *b, const void *context) {
    const struct change *changes = context;
    return compare_changes(&changes[*(const uint32_t *)a], &changes[*(const uint32_t *)b]);
}

static int compare_callers(const void *a, const void *b, const void *context) {
    (void)context;
    return compare_changes(&((const struct caller_change *)a)->change,
                           &((const struct caller_change *)b)->change);
}

static void rank_changes(struct diff *diff) {
    size_t count = diff->changes.len;
    OWNED uint32_t *order = NEW_ARRAY(uint32_t, count);
    OWNED struct change *by_row = NEW_ARRAY(struct change, count);
    for (uint32_t row = 0; row < count; row++) {
        order[row] = row;
        by_row[row] = diff->changes.items[row];
    }
    sort_items(order, count, sizeof *order, compare_rows, by_row);
    diff->state->place_of_row = NEW_ARRAY(uint32_t, count);
    for (uint32_t place = 0; place < count; place++) {
        const struct estimate *estimate = &by_row[order[place]].estimate;
        diff->changes.items[place] = by_row[order[place]];
        diff->state->place_of_row[order[place]] = place;
        diff->listed += estimate->before != 0 || estimate->after != 0;
        diff->slower += estimate->verdict == VERDICT_SLOWER;
        diff->faster += estimate->verdict == VERDICT_FASTER;
        diff->tested += estimate->tested;
    }
    VECTOR_EACH (caller, &diff->callers) {
        caller->place = diff->state->place_of_row[caller->place];
    }
    VECTOR_EACH (caller, &diff->largest_callers) {
        caller->place = diff->state->place_of_row[caller->place];
    }
    VECTOR_SORT(&diff->callers, compare_callers, NULL);
}

static void warn_of_method(struct diff *diff, enum counting counting) {
    struct warnings *warnings = &diff->warnings;
    size_t runs = diff->state->runs.len;
    if (counting == COUNTING_UNKNOWN)
        warnings_add(warnings, "counts-unknown", "sample counts are unknown, so %s; %s",
                     runs > SIDE_COUNT ? "only the spread between runs measures the noise"
                                       : "with one run a side, noise cannot be told from change",
                     runs < ENOUGH_RUNS
                         ? "give three or more runs a side with diff's --before and --after"
                         : "more runs narrow the intervals");
    if (counting == COUNTING_ASSUMED)
        warnings_add(warnings, "counts-assumed",
                     "the format does not record sample counts, so they are inferred from its "
                     "figures; if those are times or sizes, the intervals may be too narrow");
    const struct diff_run *pair = diff->state->runs.items;
    if (runs == SIDE_COUNT && counting != COUNTING_UNKNOWN &&
        !(pair[0].is_exact && pair[1].is_exact))
        warnings_add(warnings, "one-run",
                     "one run a side hides run-to-run noise%s; give several with diff's --before "
                     "and --after",
                     diff->state->in_bytes ? "" : ", such as a busier machine");
    if (runs > SIDE_COUNT && runs < ENOUGH_RUNS && counting != COUNTING_UNKNOWN)
        warnings_add(
            warnings, "few-runs",
            "%zu runs give only a rough idea of run-to-run noise; give three or more a side", runs);
    if (diff->options.by == BY_LINE)
        warnings_add(warnings, "line-numbers",
                     "lines are matched by number, so code that moved shows as a change");
}

void diff_finish(struct diff *diff) {
    enum counting counting = COUNTING_REAL;
    VECTOR_EACH (run, &diff->state->runs) {
        counting = MAX(counting, run->counting);
    }
    diff->counts_known = counting != COUNTING_UNKNOWN;
    diff_make_rows(diff, &diff->state->runs, &diff->state->strings);
    estimate_rows(diff);
    joint_tree_free(&diff->state->tree);
    diff->state->tree = (struct joint_tree){0};
    rank_changes(diff);
    warn_of_method(diff, counting);
}

void diff_free(struct diff *diff) {
    vector_free(&diff->changes);
    vector_free(&diff->callers);
    vector_free(&diff->largest_callers);
    warnings_free(&diff->warnings);
    if (!diff->state)
        return;
    VECTOR_EACH (run, &diff->state->runs) {
        diff_run_free(run);
    }
    vector_free(&diff->state->runs);
    joint_tree_free(&diff->state->tree);
    string_pool_free(&diff->state->strings);
    memory_free(diff->state->place_of_row);
    memory_free(diff->state);
    diff->state = NULL;
}

const struct change *diff_change_of(const struct diff *diff, size_t run, function_id function) {
    const struct diff_run *kept = &diff->state->runs.items[run];
    if (diff->options.by != BY_FUNCTION || function >= kept->entry_of_group.len)
        return NULL;
    uint32_t number = kept->entry_of_group.items[function];
    return number ? &diff->changes
                         .items[diff->state->place_of_row[kept->entries.items[number - 1].row]]
                  : NULL;
}

const struct change *diff_noisiest(const struct diff *diff) {
    const struct change *noisiest = NULL;
    for (size_t at = 0; at < diff->listed; at++) {
        const struct change *change = &diff->changes.items[at];
        if (change->estimate.tested && (!noisiest || estimate_margin(&change->estimate) >
                                                         estimate_margin(&noisiest->estimate)))
            noisiest = change;
    }
    return noisiest;
}

double diff_percent(const struct diff *diff, double figure) {
    return figure == 0      ? 0
           : diff->base > 0 ? 100 * figure / diff->base
                            : copysign(HUGE_VAL, figure);
}
