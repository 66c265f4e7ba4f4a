#include "engine/comparison.h"

#include "analysis/diff/runtimes.h"
#include "analysis/edge_totals.h"

#include <math.h>

// Totals that differ by more than this are more often runs of different length than a real change.
static const double LENGTH_RATIO = 1.5;
static const double NOTABLE_PERCENT = 5;

// The runs of a side mostly have the same flaws, so the first run with each kind speaks for all.
struct flaw {
    const char *code;
    enum side side;
    size_t first_run, last_run, runs;
    const char *message;
};

typedef VECTOR(struct flaw) flaw_vector;

static void note_flaws(struct comparison *comparison, enum side side, size_t run,
                       flaw_vector *flaws) {
    VECTOR_EACH (warning, &comparison->sides[side].runs[run].query.warnings.list) {
        // It speaks of one run, and the intervals already allow for the samples of all.
        bool known =
            comparison->sides[side].run_count > 1 && strcmp(warning->code, "few-samples") == 0;
        VECTOR_EACH (flaw, flaws) {
            if (flaw->side != side || flaw->first_run == run ||
                strcmp(flaw->code, warning->code) != 0)
                continue;
            known = true;
            flaw->runs += flaw->last_run != run;
            flaw->last_run = run;
        }
        if (!known)
            VECTOR_PUSH(flaws,
                        (struct flaw){warning->code, side, run, run, 1,
                                      arena_copy(&comparison->text, text_of(warning->message))});
    }
}

static void warn_of_flaws(struct comparison *comparison, const flaw_vector *flaws) {
    VECTOR_EACH (flaw, flaws) {
        const struct comparison_side *side = &comparison->sides[flaw->side];
        LOCAL_BUFFER(where);
        if (side->run_count > 1)
            buffer_printf(&where, flaw->runs > 1 ? " (%s and %zu more)" : " (%s)",
                          side->paths[flaw->first_run], flaw->runs - 1);
        warnings_add(&comparison->warnings, flaw->code, "%s%s: %s", side_name(flaw->side),
                     buffer_string(&where), flaw->message);
    }
}

// Events of the processor stand for time; other counts are of things, such as objects.
static bool is_amount(const struct weight *weight, const char *name) {
    return weight->unit == UNIT_BYTES ||
           (weight->unit == UNIT_COUNT && !weight->event && strcmp(name, "Ir") != 0 &&
            !strstr(name, "cycles") && !strstr(name, "instructions"));
}

static bool check_weight(struct comparison *comparison, const struct query *query,
                         struct error *err) {
    const struct profile *profile = query->profile;
    const char *weight = profile_string(profile, query->subset->weight->name);
    const char *first_path = comparison->sides[SIDE_BEFORE].paths[0];
    if (!comparison->weight) {
        comparison->weight = arena_copy(&comparison->text, text_of(weight));
        comparison->unit = query->subset->weight->unit;
        comparison->diff.of_amounts = is_amount(query->subset->weight, weight);
    }
    if (query->subset->weight->unit != comparison->unit)
        return error_set(err, STATUS_BAD_INPUT,
                         "%s: is in %s, but %s is in %s; choose a --weight that both have",
                         query->session->files.paths[0], unit_name(query->subset->weight->unit),
                         first_path, unit_name(comparison->unit));
    if (comparison->unit != UNIT_SAMPLES && strcmp(weight, comparison->weight) != 0)
        warnings_add(&comparison->warnings, "mixed-weights",
                     "the weight '%s' is compared with '%s' of %s; choose one with --weight",
                     weight, comparison->weight, first_path);
    return true;
}

// A sample stands for more time at a lower rate.
static void check_rate(struct comparison *comparison, const struct profile *profile) {
    double interval = profile->sources.items[0].interval;
    if (comparison->interval == 0)
        comparison->interval = interval;
    double ratio = interval > 0 ? interval / comparison->interval : 1;
    if (comparison->unit == UNIT_SAMPLES && !comparison->diff.options.normalize &&
        (ratio > 1.02 || ratio < 0.98))
        warnings_add(&comparison->warnings, "rates-differ",
                     "samples taken at %.0f Hz are compared with samples taken at %.0f Hz; use "
                     "--normalize, or a --weight in time",
                     1e9 / comparison->interval, 1e9 / interval);
}

static double inlined_percent(const struct subset *subset) {
    double inlined = 0;
    for (size_t row = 0; row < subset->row_count; row++) {
        frame_id frame = subset->nodes[subset->rows[row].stack].frame;
        if (subset_flags(subset, frame, subset_depth(subset, frame) - 1) & FRAME_INLINED)
            inlined += fabs(subset->weights[row]);
    }
    return subset_percent(subset, inlined);
}

static void run_free(struct comparison_run *run) {
    query_free(&run->query);
    session_drop(&run->session);
    vector_free(&run->hide);
}

static unsigned runs_keep(const struct comparison *comparison,
                          const struct comparison_question *question) {
    return grouping_needs(question->options.by) | KEEP_SQUARES |
           (comparison->spans.given ? KEEP_TIMES : 0U) |
           (question->keep_runs ? 0U : KEEP_NO_STACKS);
}

static bool run_open(struct comparison *comparison, const struct comparison_question *question,
                     enum side which, size_t index, struct error *err) {
    const struct comparison_side *side = &comparison->sides[which];
    struct comparison_run *run = &side->runs[index];
    struct profile_files file = {&side->paths[index], 1, question->sides[which].bytes_read};
    const struct session *session =
        question->spans.one_file ? comparison->sides[SIDE_BEFORE].runs->session : NULL;
    // Several runs of a side are not stored: they share their binaries, and are freed one by one.
    if (question->store && !question->store->is_frugal && side->run_count == 1)
        session = session_store_open(question->store, &side->base->request, file,
                                     runs_keep(comparison, question), err);
    else if (!session)
        session = run->session = session_open_beside(side->base, file, err);
    struct request request = side->base->request;
    if (!session ||
        (comparison->spans.given && !spans_select(&comparison->spans, which, side->run_count,
                                                  session->profile, &request.selection.time, err)))
        return false;
    const char *interruption = runtime_interruption(session->profile);
    if (interruption && !session->profile->edges.list.len) {
        VECTOR_EACH (pattern, &request.selection.hide) {
            VECTOR_PUSH(&run->hide, *pattern);
        }
        VECTOR_PUSH(&run->hide, interruption);
        request.selection.hide = run->hide;
    }
    return query_open(&run->query, session, &request, (struct needs){0}, err);
}

static bool load_side(struct comparison *comparison, const struct comparison_question *question,
                      enum side which, flaw_vector *flaws, struct error *err) {
    struct comparison_side *side = &comparison->sides[which];
    side->runs = NEW_ZEROED(struct comparison_run, side->run_count);
    side->base =
        session_new(question->requests[which] ? question->requests[which] : comparison->request,
                    runs_keep(comparison, question), err);
    if (!side->base)
        return false;
    for (size_t run = 0; run < side->run_count; run++) {
        const struct query *query = &side->runs[run].query;
        if (!run_open(comparison, question, which, run, err) ||
            !check_weight(comparison, query, err))
            return false;
        check_rate(comparison, query->profile);
        side->inlined_percent = fmax(side->inlined_percent, inlined_percent(query->subset));
        const struct diff_options *options = &comparison->diff.options;
        row_groups_check(query->subset, (struct grouping_key){options->by, options->tag},
                         &comparison->warnings);
        if (options->metric == METRIC_TOTAL)
            edge_totals_check_grouping(query->subset, options->by, &comparison->warnings);
        side->harness = side->harness ? side->harness : runtime_harness(query->profile);
        note_flaws(comparison, which, run, flaws);
        if (query->subset->nothing_recorded) {
            comparison->empty_run = side->paths[run];
            comparison->empty_run_has_samples = query->profile->sources.items[0].has_samples;
        }
        side->has_chosen_threads |= query->health.weight > 0;
        side->has_rows |= query->subset->row_count > 0;
        diff_add_run(&comparison->diff, which, query->subset);
        if (!question->keep_runs && !question->spans.one_file)
            run_free(&side->runs[run]);
    }
    return true;
}

static bool check_standard_input(const struct comparison *comparison, struct error *err) {
    size_t uses = 0;
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        for (size_t run = 0; run < comparison->sides[side].run_count; run++)
            uses += strcmp(comparison->sides[side].paths[run], "-") == 0;
    return uses <= 1 || error_set(err, STATUS_USAGE, "only one run can come from standard input");
}

static bool check_pairs(const struct comparison *comparison, struct error *err) {
    size_t before = comparison->sides[SIDE_BEFORE].run_count;
    size_t after = comparison->sides[SIDE_AFTER].run_count;
    return !comparison->diff.options.paired || before == after ||
           error_set(err, STATUS_USAGE,
                     "--paired needs as many runs after as before, but there are %zu before and "
                     "%zu after",
                     before, after);
}

// A profile does not say whether its benchmark had a fixed number of iterations. Totals that are
// far apart show that it had.
static void check_harness(struct comparison *comparison) {
    const double *totals = comparison->diff.totals;
    const struct harness *harness = comparison->sides[SIDE_AFTER].harness;
    if (harness && comparison->sides[SIDE_BEFORE].harness && !comparison->spans.as_rates &&
        (comparison->diff.whole.verdict == VERDICT_SAME ||
         MAX(totals[SIDE_BEFORE], totals[SIDE_AFTER]) <=
             LENGTH_RATIO * MIN(totals[SIDE_BEFORE], totals[SIDE_AFTER])))
        warnings_add(&comparison->warnings, "fixed-time",
                     "both sides are %s benchmarks, which by default run for a fixed time, so that "
                     "slower code has the same total; fix the number of iterations %s",
                     harness->name, harness->advice);
}

// When one side simply ran longer, every row changes the same way, whatever the program did.
static void check_lengths(struct comparison *comparison) {
    const struct diff *diff = &comparison->diff;
    double least = MIN(diff->totals[SIDE_BEFORE], diff->totals[SIDE_AFTER]);
    double most = MAX(diff->totals[SIDE_BEFORE], diff->totals[SIDE_AFTER]);
    bool one_way = diff->slower + diff->faster > 1 && !(diff->slower && diff->faster);
    // Memory in use is a state at one moment, and its growth is what was asked for.
    struct text weight = text_of(comparison->weight);
    if (text_starts_with(weight, "inuse_") || text_is(weight, "live"))
        return;
    if (!diff->options.normalize && !comparison->spans.as_rates && one_way && least > 0 &&
        most > LENGTH_RATIO * least)
        warnings_add(&comparison->warnings, "lengths-differ",
                     "one side has %.1f times the weight of the other; if the runs did different "
                     "amounts of work, compare shares with --normalize",
                     most / least);
}

// When only one side knows its inlined functions, weight moves between them and their callers
// though the program is the same.
static void check_inlining(struct comparison *comparison) {
    const struct diff *diff = &comparison->diff;
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        double own = comparison->sides[side].inlined_percent;
        double other = comparison->sides[!side].inlined_percent;
        if (own > NOTABLE_PERCENT && other == 0 && diff->slower + diff->faster > 0)
            warnings_add(
                &comparison->warnings, "inlining-differs",
                "%.0f%% of '%s' is in inlined functions, but the other side marks none; if it "
                "lacks debug information, give its --symbol-path, or use --no-inline",
                own, side_name(side));
    }
}

static void free_runs(struct comparison *comparison) {
    for (size_t which = SIDE_COUNT; which-- > 0;) { // "after" may borrow a session of "before"
        struct comparison_side *side = &comparison->sides[which];
        for (size_t run = 0; side->runs && run < side->run_count; run++)
            run_free(&side->runs[run]);
    }
}

bool comparison_open(struct comparison *comparison, const struct request *request,
                     const struct comparison_question *question, struct error *err) {
    *comparison = (struct comparison){.request = request, .diff.options = question->options};
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        comparison->sides[side] = (struct comparison_side){
            .paths = question->sides[side].paths, .run_count = question->sides[side].count};
    SCOPED(vector_free) flaw_vector flaws = {0};
    if (!spans_begin(&comparison->spans, &question->spans, request, question->options.normalize,
                     err) ||
        (!question->spans.one_file && !check_standard_input(comparison, err)) ||
        !check_pairs(comparison, err) ||
        !load_side(comparison, question, SIDE_BEFORE, &flaws, err) ||
        !load_side(comparison, question, SIDE_AFTER, &flaws, err))
        return false;
    diff_finish(&comparison->diff);
    warnings_merge(&comparison->warnings, &comparison->diff.warnings);
    check_harness(comparison);
    check_lengths(comparison);
    check_inlining(comparison);
    warn_of_flaws(comparison, &flaws);
    return true;
}

void comparison_free(struct comparison *comparison) {
    free_runs(comparison);
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        memory_free(comparison->sides[side].runs);
        session_drop(&comparison->sides[side].base);
    }
    diff_free(&comparison->diff);
    warnings_free(&comparison->warnings);
    arena_free(&comparison->text);
}
