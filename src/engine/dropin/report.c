#include "engine/dropin/report.h"

#include <math.h>

enum { TRUSTED_PERCENT = 95 };

bool report_open_query(struct query *query, const struct session *session, struct error *err) {
    const struct profile *profile = session->profile;
    struct request request = session->request;
    if (request.selection.binary && !profile->main_library)
        return error_set(
            err, STATUS_USAGE,
            "--binary: the profile has no frames of %s; 'profq info' lists its libraries",
            request.selection.binary);
    if (profile->main_library)
        request.selection.binary = profile_library_name(profile, profile->main_library);
    if (!query_open(query, session, &request, (struct needs){.totals = true, .full_labels = true},
                    err))
        return false;
    query->request = session->request; // the filters are shown as they were typed
    return true;
}

// Drops the rows without self weight. Returns how many groups have some, listed or not.
static size_t keep_rows_with_self(struct ranking *ranking) {
    while (ranking->order.len && ranking_group(ranking, ranking->order.len - 1)->self == 0)
        ranking->order.len--;
    size_t count = 0;
    VECTOR_EACH (group, &ranking->totals.groups) {
        count += group->self != 0;
    }
    return count;
}

enum { PART_RANKINGS, PART_PATHS, PART_COUNT };

struct report_job {
    struct report_result *report;
    struct report_question question;
};

static void compute_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    const struct report_job *job = context;
    struct report_result *report = job->report;
    if (part == PART_PATHS) {
        report->paths = paths_compute(report->query->subset, job->question.stacks);
        return;
    }
    struct ranking_question question = {.limit = job->question.limit,
                                        .counts = job->question.counts};
    report->functions = ranking_compute(report->query, question);
    question.key.by = BY_CRATE;
    report->crates = ranking_compute(report->query, question);
}

static struct report_result measure_head(const struct query *query, const char *label) {
    const struct source *source = &query->profile->sources.items[0];
    const struct weight *weight = query->subset->weight;
    const struct health *health = &query->health;
    double unwound = health->weight > 0 ? 100 * health->unwound / health->weight : 100;
    string_id name = source->product ? source->product : source->path;
    return (struct report_result){
        .query = query,
        .title = label && *label ? label : profile_string(query->profile, name),
        .cpu = weight->has_cpu ? health->cpu : (double)NAN,
        .sampled_seconds =
            weight->unit == UNIT_SAMPLES ? query->subset->total * source->interval / 1e9 : 0,
        .unwound_percent = unwound,
        .totals_are_low = unwound <= TRUSTED_PERCENT};
}

struct report_result report_answer(const struct query *query, struct report_question question) {
    struct report_result report = measure_head(query, question.label);
    workers_run(query->request.read.input.jobs, PART_COUNT, compute_part,
                &(struct report_job){&report, question});
    report.inclusive = report.functions;
    report.inclusive.sort = SORT_TOTAL;
    report.inclusive.order =
        totals_rank(&report.functions.totals, query->subset, SORT_TOTAL, question.limit, NULL);
    report.crates_with_self = keep_rows_with_self(&report.crates);
    report.with_self = keep_rows_with_self(&report.functions);
    return report;
}

void report_result_free(struct report_result *report) {
    ranking_free(&report->crates);
    ranking_free(&report->functions);
    vector_free(&report->inclusive.order);
    paths_free(&report->paths);
}
