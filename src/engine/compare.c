#include "engine/compare.h"

#include <math.h>

// Linux adds up resident pages in batches of at least 32.
enum { RESIDENT_SIZE_ERROR = 128 << 10 };

const char *schedule_name(enum schedule schedule) {
    static const char *const names[] = {"in-turn", "one-core", "short-turns"};
    return names[schedule];
}

const char *run_figure_name(enum run_figure figure) {
    static const char *const names[] = {"wall time", "CPU time", "peak memory"};
    return names[figure];
}

void paired_runs_free(struct paired_runs *runs) {
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        for (enum run_figure figure = 0; figure < FIGURE_COUNT; figure++)
            vector_free(&runs->figures[figure][side]);
        vector_free(&runs->profiles[side]);
    }
    arena_free(&runs->text);
}

static struct estimate estimate_figure(const struct paired_runs *runs, enum run_figure figure) {
    double none = NAN;
    if (figure == FIGURE_WALL && runs->schedule != SCHEDULE_IN_TURN)
        return (struct estimate){
            .before = none, .after = none, .delta = none, .low = none, .high = none};
    struct estimate estimate =
        statistics_compare_pairs(runs->figures[figure][SIDE_BEFORE].items,
                                 runs->figures[figure][SIDE_AFTER].items, paired_runs_count(runs));
    if (figure == FIGURE_MEMORY) {
        estimate.low -= RESIDENT_SIZE_ERROR;
        estimate.high += RESIDENT_SIZE_ERROR;
        if (estimate.low <= 0 && estimate.high >= 0)
            estimate.verdict = VERDICT_SAME;
    }
    return estimate;
}

// Intervals already allow for short runs, both sides did all their work, and the recorder itself
// warns if unwinding failed.
static bool is_beside_the_point(const struct paired_runs *runs, const struct warning *warning) {
    static const char *const codes[] = {"few-samples", "no-samples", "empty-weight",
                                        "lengths-differ", "truncated-stacks"};
    for (size_t i = 0; runs->sampler && i < COUNT_OF(codes); i++)
        if (strcmp(warning->code, codes[i]) == 0)
            return true;
    // Each side waits for the other on purpose.
    return runs->schedule != SCHEDULE_IN_TURN && (strcmp(warning->code, "mostly-waiting") == 0 ||
                                                  strcmp(warning->code, "busy-machine") == 0);
}

// Leaves only the names of files that are about to be removed.
static void add_without_folder(struct warnings *warnings, const struct warning *warning,
                               const char *folder) {
    LOCAL_BUFFER(message);
    const char *rest = warning->message;
    for (const char *found; folder && (found = strstr(rest, folder));) {
        buffer_add(&message, text_between(rest, found));
        rest = found + strlen(folder);
        rest += *rest == '/';
    }
    warnings_add(warnings, warning->code, "%s%s", buffer_string(&message), rest);
}

static void gather_warnings(struct compare_result *result, const struct comparison *comparison) {
    const struct paired_runs *runs = result->runs;
    if (runs->was_interrupted)
        warnings_add(&result->warnings, "interrupted", "the runs were interrupted after %zu pairs",
                     paired_runs_count(runs));
    VECTOR_EACH (warning, &comparison->warnings.list) {
        if (!is_beside_the_point(runs, warning))
            add_without_folder(&result->warnings, warning, runs->vanishing_folder);
    }
}

static void choose_next(struct compare_result *result) {
    const struct diff *diff = &result->diff.comparison->diff;
    const struct estimate *wall = &result->figures[FIGURE_WALL],
                          *cpu = &result->figures[FIGURE_CPU];
    bool has_run_figures = result->main_figure != FIGURE_COUNT;
    bool found =
        diff->slower || diff->faster || diff->callers.len || diff->whole.verdict != VERDICT_SAME ||
        (has_run_figures && (wall->verdict != VERDICT_SAME || cpu->verdict != VERDICT_SAME));
    bool is_gated = !isnan(result->diff.gate.limit);
    if (is_gated ? result->diff.gate.verdict == GATE_UNDECIDED : !found)
        result->next = result->runs->schedule == SCHEDULE_IN_TURN ? NEXT_TOGETHER : NEXT_LONGER;
    else if (has_run_figures && wall->verdict != VERDICT_SAME &&
             fabs(cpu->delta) < fabs(wall->delta) / 2)
        result->next = NEXT_WALL_WEIGHT;
}

static bool is_of_all_cpu_time(const struct comparison *comparison) {
    return strcmp(comparison->weight, "cpu") == 0 && !comparison->diff.options.normalize &&
           !selection_drops_samples(&comparison->request->selection);
}

bool compare_answer(struct compare_result *result, const struct paired_runs *runs,
                    const struct comparison *comparison, struct diff_question question,
                    struct error *err) {
    *result = (struct compare_result){.runs = runs, .main_figure = FIGURE_COUNT};
    for (enum run_figure figure = 0; figure < FIGURE_COUNT; figure++)
        result->figures[figure] = estimate_figure(runs, figure);
    if (runs->sampler && is_of_all_cpu_time(comparison)) {
        result->main_figure = runs->schedule == SCHEDULE_IN_TURN ? FIGURE_WALL : FIGURE_CPU;
        question.run = &result->figures[result->main_figure];
        question.run_name = run_figure_name(result->main_figure);
    }
    if (!diff_answer(&result->diff, comparison, question, err))
        return false;
    gather_warnings(result, comparison);
    choose_next(result);
    return true;
}

void compare_result_free(struct compare_result *result) {
    warnings_free(&result->warnings);
}
