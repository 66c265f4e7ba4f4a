#include "engine/timeline.h"

#include "base/time_units.h"

enum { EARLY_PERCENT = 1 };

bool timeline_check(const struct timeline_question *question, struct error *err) {
    return question->slices <= TIMELINE_SLICES_MAX ||
           error_set(err, STATUS_USAGE, "--slices: %zu is more than %d", question->slices,
                     TIMELINE_SLICES_MAX);
}

struct needs timeline_needs(const struct timeline_question *question) {
    return (struct needs){.keep = KEEP_ROUGH_TIMES | KEEP_CPU | MARKER_TOTALS_KEEP |
                                  grouping_needs(question->ranking.key.by),
                          .totals = true};
}

static const char *how_to_get_times(const struct source *source) {
    if (text_starts_with(text_of(source->format), "perf"))
        return "record with 'perf record -T', and keep the time field if you use 'perf script -F'";
    if (strcmp(source->format, "folded") == 0)
        return "give profq the recording that these stacks were folded from, or record with "
               "'profq record'";
    if (strcmp(source->format, "pprof") == 0)
        return "pprof files hold only sums, so record the program with 'profq record'";
    return "record with 'profq record', perf, samply, 'node --cpu-prof' or Flight Recorder";
}

static bool check_times(struct timeline_result *result, struct error *err) {
    const struct subset *subset = result->query->subset;
    const struct profile *profile = subset->profile;
    const struct source *timeless = subset_source_without_times(subset);
    if (timeless)
        return error_set(err, STATUS_USAGE, "%s: has no sample times, which a timeline needs; %s",
                         profile_string(profile, timeless->path), how_to_get_times(timeless));
    if (subset_times_are_estimated(subset) && !subset->time.spelled) // else the selection says so
        warnings_add(&result->warnings, "estimated-times",
                     "%s: has no sample times, so the timeline goes by the running sum of each "
                     "thread's weights, which leaves out any time that was not sampled",
                     profile_string(profile, profile->sources.items[0].path));
    bool may_start_early = profile->asked_weight || subset->weight_id || weight_is_of_waits(subset);
    double early = may_start_early ? subset_percent(subset, subset_weight_before_zero(subset)) : 0;
    if (early > EARLY_PERCENT)
        warnings_add(&result->warnings, "before-zero",
                     "%.1f%% of the weight came before the file's first sample, from which time "
                     "is counted; it is in the totals, but is not drawn",
                     early);
    return true;
}

static void spell_time(struct buffer *out, double nanoseconds) {
    buffer_printf(out, "%.9f", nanoseconds / NANOSECONDS_PER_SECOND);
    struct text digits = buffer_text(out);
    while (text_strip_suffix(&digits, "0"))
        continue;
    text_strip_suffix(&digits, ".");
    buffer_truncate(out, digits.len);
    buffer_add_char(out, 's');
}

// A range leaves out its end, so one that reaches the last sample stays open.
struct time_range timeline_range(const struct subset *subset, struct time_span span,
                                 struct arena *arena) {
    struct time_range range = {.from = round(span.start), .to = round(span.end)};
    if (span.end >= subset_time_span(subset).end)
        range.to = subset->time.spelled ? subset->time.to : HUGE_VAL;
    LOCAL_BUFFER(spelled);
    spell_time(&spelled, range.from);
    buffer_add_string(&spelled, "..");
    if (isfinite(range.to))
        spell_time(&spelled, range.to);
    range.spelled = arena_copy(arena, buffer_text(&spelled));
    return range;
}

static const struct episode *longest_phase(const episode_list *phases, bool serial) {
    const struct episode *longest = NULL;
    VECTOR_EACH (phase, phases) {
        if (phase->function && (phase->is_serial || !serial) &&
            (!longest || episode_duration(phase) > episode_duration(longest)))
            longest = phase;
    }
    return phases->len > 1 ? longest : NULL;
}

// Beside phases, a spike is the news only if it is no small matter.
static const struct episode *most_notable(const struct episodes *episodes, const char **reason) {
    static const double SPIKES_OF_LONGEST_PHASE = 0.1;
    const struct repeats *worst = episodes->repeats.len ? episodes->repeats.items : NULL;
    const struct episode *serial = longest_phase(&episodes->phases, true);
    const struct episode *phase = serial ? serial : longest_phase(&episodes->phases, false);
    if (worst && (!phase || worst->duration >= SPIKES_OF_LONGEST_PHASE * episode_duration(phase))) {
        *reason = "what ran in the worst spike";
        return &episodes->spikes.items[worst->longest];
    }
    *reason = serial ? "what ran on one core" : "what ran in the longest phase";
    return phase;
}

static void suggest(struct timeline_result *result) {
    const struct query *query = result->query;
    const char *reason;
    const struct episode *episode = most_notable(&result->episodes, &reason);
    if (!episode)
        return;
    struct request request = query->request;
    request.selection.time = timeline_range(query->subset, episode->span, &result->text);
    LOCAL_BUFFER(line);
    command_line_spell(&(struct command_line){.command = "tree", .filters_last = true}, &request,
                       query->session->files, &line);
    result->next = (struct suggestion){arena_copy(&result->text, buffer_text(&line)), reason};
}

// A ranking ends with the groups that only call others.
static void drop_empty_lines(struct ranking *ranking) {
    while (ranking->order.len && ranking_group(ranking, ranking->order.len - 1)->self == 0)
        ranking->order.len--;
}

static void release_episodes(void *episodes) {
    episodes_free(episodes);
}

static struct episodes copy_episodes(const struct episodes *episodes) {
    struct episodes copy = {0};
    VECTOR_EACH (phase, &episodes->phases) {
        VECTOR_PUSH(&copy.phases, *phase);
    }
    VECTOR_EACH (spike, &episodes->spikes) {
        VECTOR_PUSH(&copy.spikes, *spike);
    }
    VECTOR_EACH (repeats, &episodes->repeats) {
        VECTOR_PUSH(&copy.repeats, *repeats);
    }
    return copy;
}

// The summary and the timeline both keep all that episodes depend on.
struct episodes query_episodes(const struct query *query, const struct totals *functions) {
    if (!query->memo)
        return episodes_find(query->subset, functions);
    struct episodes *known = memo_find(query->memo, query->filters, "episodes");
    if (!known) {
        known = NEW(struct episodes);
        *known = episodes_find(query->subset, functions);
        memo_add(query->memo, query->filters, "episodes", known, release_episodes);
    }
    return copy_episodes(known);
}

enum { PART_EPISODES, PART_SERIES, PART_LABELS, PART_COUNT };

struct answering {
    struct timeline_result *result;
    const struct timeline_question *question;
};

static void compute_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    struct timeline_result *result = ((struct answering *)context)->result;
    const struct timeline_question *question = ((struct answering *)context)->question;
    const struct subset *subset = result->query->subset;
    const struct totals *totals = &result->ranking.totals;
    struct grouping_key key = question->ranking.key;
    if (part == PART_EPISODES)
        result->episodes = query_episodes(result->query, key.by == BY_FUNCTION ? totals : NULL);
    else if (part == PART_LABELS) // the other core would have nothing left to do
        query_labels(result->query);
    else
        result->series = series_compute(
            subset, (struct series_question){.key = key,
                                             .totals = totals,
                                             .groups = &result->ranking.order,
                                             .inclusive = question->ranking.sort == SORT_TOTAL,
                                             .slices = question->slices ? question->slices
                                                                        : TIMELINE_SLICES});
}

bool timeline_answer(struct timeline_result *result, const struct query *query,
                     const struct timeline_question *question, struct error *err) {
    const struct subset *subset = query->subset;
    struct grouping_key key = question->ranking.key;
    result->query = query;
    result->wants_all = !question->ranking.limit;
    result->warnings = query_copy_warnings(query);
    if (!check_times(result, err))
        return false;
    row_groups_check(subset, key, &result->warnings);
    struct ranking_question lines = question->ranking;
    lines.without_lines = true;
    result->ranking = ranking_compute(query, lines);
    if (question->ranking.sort == SORT_SELF)
        drop_empty_lines(&result->ranking);
    workers_run(subset_share(subset, query->request.read.input.jobs), PART_COUNT, compute_part,
                &(struct answering){result, question});
    result->limit = question->ranking.limit;
    result->marked = marker_totals_compute(subset);
    suggest(result);
    return true;
}

void timeline_result_free(struct timeline_result *result) {
    ranking_free(&result->ranking);
    series_free(&result->series);
    marker_totals_free(&result->marked);
    episodes_free(&result->episodes);
    warnings_free(&result->warnings);
    arena_free(&result->text);
}
