#include "analysis/diff/diff.h"

#include "analysis/diff/run.h"

#include <math.h>

struct diff_state {
    struct string_pool strings;
    VECTOR(struct diff_run) runs;
    uint32_t *place_of_row; // in `changes`
};

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"same", "slower", "faster"};
    return names[verdict];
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
    VECTOR_PUSH(&state->runs,
                diff_run_make(subset, side,
                              (struct grouping_key){diff->options.by, diff->options.tag},
                              &state->strings));
    diff->run_counts[side]++;
}

// What all runs together say of the libraries with one stable name.
struct library_facts {
    string_id build_id;
    unsigned sides; // a bit for each that has it
    bool rebuilt;   // or not known to be one build
    bool is_main;
};

// By string id. The caller frees it.
static struct library_facts *survey_libraries(const struct diff_state *state) {
    struct library_facts *all =
        NEW_ZEROED(struct library_facts, string_pool_count(&state->strings));
    VECTOR_EACH (run, &state->runs) {
        VECTOR_EACH (entry, &run->entries) {
            struct library_facts *facts = &all[entry->stable_library];
            facts->rebuilt |=
                !entry->build_id || (facts->sides && facts->build_id != entry->build_id);
            facts->build_id = entry->build_id;
            facts->sides |= 1U << run->side;
            facts->is_main |= entry->in_main;
        }
    }
    return all;
}

static size_t match_entries(struct diff_state *state) {
    string_id renamed_main = string_pool_intern(&state->strings, text_of("[main binary]"));
    string_id unnamed = string_pool_intern(&state->strings, text_of(UNNAMED_CODE));
    OWNED struct library_facts *libraries = survey_libraries(state);
    size_t count = 0;
    VECTOR_EACH (run, &state->runs) {
        count += run->entries.len;
    }
    OWNED struct identity *identities = NEW_ZEROED(struct identity, count);
    size_t next = 0;
    VECTOR_EACH (run, &state->runs) {
        VECTOR_EACH (entry, &run->entries) {
            struct library_facts facts = libraries[entry->stable_library];
            bool renamed = facts.is_main && facts.sides == 1U << run->side;
            string_id library = renamed ? renamed_main : entry->stable_library;
            // An address means the same only within one build.
            if (entry->is_address && (facts.rebuilt || renamed))
                entry->key = entry->stable_name = entry->name = unnamed;
            struct identity identity = {.run = (uint32_t)(run - state->runs.items),
                                        .side = run->side,
                                        .name = entry->is_library ? library : entry->key,
                                        .library = library,
                                        .signature = entry->signature,
                                        .file = entry->key_file,
                                        .line = entry->anonymous ? entry->line : 0,
                                        .column = entry->anonymous ? entry->column : 0,
                                        .nameless = entry->anonymous || entry->is_address};
            identities[next++] = identity;
        }
    }
    size_t row_count = matching_assign_rows(identities, count, &state->strings);
    next = 0;
    VECTOR_EACH (run, &state->runs) {
        VECTOR_EACH (entry, &run->entries) {
            entry->row = identities[next++].row;
        }
    }
    return row_count;
}

// Of a row that stands for several things in one run, only what they share is said.
struct row_facts {
    struct run_entry shown;
    const struct diff_run *last_run;
    unsigned sides;
    bool spelled_apart, signatures_differ, several_libraries, several_files, several_lines;
};

static void note_entry(struct row_facts *facts, const struct diff_run *run,
                       const struct run_entry *entry) {
    struct run_entry earlier = facts->shown;
    facts->spelled_apart |= facts->sides && earlier.name != entry->name;
    facts->signatures_differ |= facts->sides && earlier.signature != entry->signature;
    if (facts->last_run == run) {
        facts->several_libraries |= earlier.library != entry->library;
        facts->several_files |= earlier.file != entry->file;
        facts->several_lines |= earlier.line != entry->line;
    }
    facts->shown = *entry;
    if (!entry->library) {
        facts->shown.library = earlier.library;
        facts->shown.outside_main = earlier.outside_main;
    }
    facts->shown.file = entry->file ? entry->file : earlier.file;
    facts->shown.line = entry->line ? entry->line : earlier.line;
    facts->last_run = run;
    facts->sides |= 1U << run->side;
}

static void describe_rows(struct diff *diff, size_t row_count) {
    const struct string_pool *strings = &diff->state->strings;
    OWNED struct row_facts *all = NEW_ZEROED(struct row_facts, row_count);
    VECTOR_EACH (run, &diff->state->runs) {
        VECTOR_EACH (entry, &run->entries) {
            note_entry(&all[entry->row], run, entry);
        }
    }
    for (const struct row_facts *facts = all; facts < all + row_count; facts++) {
        const struct run_entry *shown = &facts->shown;
        string_id name = facts->signatures_differ ? shown->key
                         : facts->spelled_apart   ? shown->stable_name
                                                  : shown->name;
        struct change change = {
            .name = string_pool_get(strings, name).data,
            .library = string_pool_get(strings, facts->several_libraries ? 0 : shown->library).data,
            .file = string_pool_get(strings, facts->several_files ? 0 : shown->file).data,
            .line = facts->several_files || facts->several_lines ? 0 : shown->line,
            .column = shown->column,
            .anonymous = shown->anonymous,
            .outside_main = shown->outside_main && !facts->several_libraries,
            .presence = facts->sides == 1U << SIDE_AFTER    ? PRESENT_NEW
                        : facts->sides == 1U << SIDE_BEFORE ? PRESENT_VANISHED
                                                            : PRESENT_IN_BOTH};
        VECTOR_PUSH(&diff->changes, change);
    }
}

static void estimate_rows(struct diff *diff) {
    const struct diff_state *state = diff->state;
    size_t row_count = diff->changes.len;
    OWNED struct measured_run *runs = NEW_ARRAY(struct measured_run, state->runs.len);
    OWNED struct measure *measures = NEW_ZEROED(struct measure, row_count * state->runs.len);
    for (size_t at = 0; at < state->runs.len; at++) {
        const struct diff_run *run = &state->runs.items[at];
        struct measure *rows = measures + at * row_count;
        diff_run_measure(run, &diff->options, rows, row_count);
        runs[at] = (struct measured_run){run->side, run->whole, run->sample_weight, rows};
        if (diff->options.normalize)
            runs[at].whole.weight = run->magnitude;
        diff->totals[run->side] += run->whole.weight;
        diff->base += run->side == SIDE_BEFORE ? run->magnitude : 0;
    }
    struct experiment experiment = {runs, state->runs.len, row_count, diff->options.normalize,
                                    diff->counts_known};
    OWNED struct estimate *estimates = NEW_ARRAY(struct estimate, row_count + 1);
    statistics_compare(&experiment, estimates);
    for (size_t row = 0; row < row_count; row++)
        diff->changes.items[row].estimate = estimates[row];
    diff->whole = estimates[row_count];
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        diff->scales[side] = statistics_scale(&experiment, side);
        diff->totals[side] /= (double)diff->run_counts[side];
    }
    diff->base = diff->options.normalize ? 100 : diff->base * diff->scales[SIDE_BEFORE];
}

static int standing(const struct estimate *estimate) {
    if (estimate->verdict != VERDICT_SAME)
        return estimate->verdict == VERDICT_SLOWER ? 0 : 1;
    return estimate->before != 0 || estimate->after != 0 ? 2 : 3;
}

static int compare_changes(const void *a, const void *b, const void *context) {
    const struct change *first = (const struct change *)context + *(const uint32_t *)a;
    const struct change *second = (const struct change *)context + *(const uint32_t *)b;
    int order = COMPARE(standing(&first->estimate), standing(&second->estimate));
    order = order ? order : COMPARE(fabs(second->estimate.delta), fabs(first->estimate.delta));
    order = order ? order : COMPARE(fabs(second->estimate.after), fabs(first->estimate.after));
    order = order ? order : strcmp(first->name, second->name);
    order = order ? order : strcmp(first->library, second->library);
    order = order ? order : strcmp(first->file, second->file);
    order = order ? order : COMPARE(first->line, second->line);
    return order ? order : COMPARE(first->column, second->column);
}

static void rank_changes(struct diff *diff) {
    size_t count = diff->changes.len;
    OWNED uint32_t *order = NEW_ARRAY(uint32_t, count);
    OWNED struct change *by_row = NEW_ARRAY(struct change, count);
    for (uint32_t row = 0; row < count; row++) {
        order[row] = row;
        by_row[row] = diff->changes.items[row];
    }
    sort_items(order, count, sizeof *order, compare_changes, by_row);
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
    if (runs == SIDE_COUNT && counting != COUNTING_UNKNOWN)
        warnings_add(warnings, "one-run",
                     "one run a side hides run-to-run noise, such as a busier machine; give "
                     "several with diff's --before and --after");
    else if (runs < ENOUGH_RUNS && counting != COUNTING_UNKNOWN)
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
    describe_rows(diff, match_entries(diff->state));
    estimate_rows(diff);
    rank_changes(diff);
    warn_of_method(diff, counting);
}

void diff_free(struct diff *diff) {
    vector_free(&diff->changes);
    warnings_free(&diff->warnings);
    if (!diff->state)
        return;
    VECTOR_EACH (run, &diff->state->runs) {
        diff_run_free(run);
    }
    vector_free(&diff->state->runs);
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
