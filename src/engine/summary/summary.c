#include "engine/summary/summary.h"

#include "engine/summary/unnamed_code.h"
#include "engine/timeline.h"
#include "names/ownership.h"
#include "names/package.h"
#include "select/idle.h"

#include <math.h>

enum { GROUP_ROWS = 5, TELLING_GROUP_PERCENT = 5, IDLE_PERCENT_MIN = 10 };
static const double PATH_MIN_PERCENT = 2;

static bool has_packages(const struct profile *profile) {
    LOCAL_BUFFER(scratch);
    for (function_id id = 0; id < profile->functions.len; id++)
        if (package_of_function(profile, id, &scratch).len)
            return true;
    return false;
}

static const char *word_for_packages(const struct profile *profile,
                                     const struct totals *functions) {
    double rust = 0, cpp = 0, other = 0;
    VECTOR_EACH (group, &functions->groups) {
        struct text name = text_of(group->name);
        struct text file = profile_text(profile, profile->functions.items[group->function].file);
        if (text_ends_with(file, ".rs") || text_starts_with(name, "core::"))
            rust += fabs(group->total);
        else if (group->total != 0 && text_find(name, "::"))
            cpp += fabs(group->self);
        else if (!profile->functions.items[group->function].library || text_find(name, "."))
            other += fabs(group->self);
    }
    return rust > 0 ? "crate" : cpp > other ? "namespace" : "package";
}

// The first of these groupings that divides the self weight.
static struct ranking rank_groups(const struct query *query, bool counts) {
    const enum group_by choices[] = {has_packages(query->profile) ? BY_CRATE : BY_LIBRARY, BY_FILE,
                                     BY_THREAD};
    for (size_t i = 0;; i++) {
        struct ranking ranking = ranking_compute(
            query, (struct ranking_question){
                       .key.by = choices[i], .limit = GROUP_ROWS, .counts = counts, .cpu = true});
        bool divides = ranking.order.len > 1 && ranking_group(&ranking, 1)->self != 0;
        if (divides || i + 1 == COUNT_OF(choices))
            return ranking;
        ranking_free(&ranking);
    }
}

// Rates each frame of the hot path by how much it tells. The last frame is highest, then the user's
// own code; within those, a frame rates by the weight that does not go on to the next.
static double *rate_frames(const struct summary_result *summary) {
    const outline *path = &summary->path;
    const bool *own = summary->own.functions;
    double *ratings = NEW_ARRAY(double, path->len);
    for (size_t i = 0; i < path->len; i++) {
        const struct outline_line *line = &path->items[i];
        bool is_end = i + 1 == path->len;
        double leaving =
            subset_percent(summary->query->subset, line->total - (is_end ? 0 : line[1].total));
        ratings[i] = is_end ? HUGE_VAL : fabs(leaving) + (own[line->function] ? 100 : 0);
    }
    return ratings;
}

// Of two equal ratings, the deeper frame is first.
static int compare_ratings(const void *a, const void *b, const void *context) {
    const double *ratings = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = COMPARE(ratings[second], ratings[first]);
    return order ? order : COMPARE(second, first);
}

static u32_vector order_path(const struct summary_result *summary) {
    OWNED double *ratings = rate_frames(summary);
    u32_vector order = {0};
    for (uint32_t step = 0; step < summary->path.len; step++)
        VECTOR_PUSH(&order, step);
    VECTOR_SORT(&order, compare_ratings, ratings);
    return order;
}

// Not if one group has nearly all, or if they are no fewer than the functions that matter.
static bool groups_tell(const struct summary_result *summary) {
    const struct ranking *groups = &summary->groups;
    const struct subset *subset = summary->query->subset;
    if (groups->order.len < 2 ||
        fabs(subset_percent(subset, ranking_group(groups, 1)->self)) < TELLING_GROUP_PERCENT)
        return false;
    for (size_t rank = 0; rank < MIN(groups->order.len, summary->functions.order.len); rank++)
        if (ranking_group(groups, rank)->self != ranking_group(&summary->functions, rank)->self &&
            ranking_group(groups, rank)->self != 0)
            return true;
    return groups->key.by == BY_THREAD;
}

// NULL unless idle threads would crowd out the work, and there is any.
static struct query *open_without_idle(const struct query *query) {
    SCOPED(idle_free) struct idle idle = idle_find(query->subset);
    double percent = subset_percent(query->subset, idle.weight);
    if (percent < IDLE_PERCENT_MIN || idle.weight >= query->subset->total)
        return NULL;
    struct request request = query->request;
    request.selection.no_idle = true;
    struct query *rest = NEW_ZEROED(struct query, 1);
    if (query_open(rest, query->session, &request, (struct needs){0}, &(struct error){0}))
        return rest;
    memory_free(rest);
    return NULL;
}

// The longest comes first. Findings need only those before the groups.
enum {
    PART_FUNCTIONS,
    PART_COSTS,
    PART_OWN_CODE,
    PART_GROUPS,
    PART_HOT_PATH,
    PART_LABELS,
    PART_COUNT
};

struct answering {
    struct summary_result *summary;
    struct ranking_question functions;
    const struct function_costs *costs; // the memo's, or else `own_costs`
    struct function_costs own_costs;
    finding_list findings;
};

static void answering_free(struct answering *answering) {
    function_costs_free(&answering->own_costs);
    vector_free(&answering->findings);
}

static struct findings_input input_of_findings(const struct answering *answering) {
    const struct summary_result *summary = answering->summary;
    const struct query *query = summary->query;
    return (struct findings_input){.subset = query->subset,
                                   .selection = &query->request.selection,
                                   .limits = &query->request.read.input.limits,
                                   .functions = &summary->functions.totals,
                                   .costs = answering->costs,
                                   .charged = &summary->own.charged,
                                   .episodes = &summary->episodes,
                                   .usage = query->health.usage};
}

static void release_costs(void *costs) {
    function_costs_free(costs);
}

static void find_costs(struct answering *answering) {
    const struct profile *profile = answering->summary->query->profile;
    struct memo *memo = answering->summary->query->memo;
    answering->costs = memo ? memo_find(memo, "", "function costs") : NULL;
    if (!answering->costs) {
        OWNED bool *own = ownership_of_functions(profile);
        struct function_costs *made = memo ? NEW(struct function_costs) : &answering->own_costs;
        *made = function_costs_find(profile, own);
        if (memo)
            memo_add(memo, "", "function costs", made, release_costs);
        answering->costs = made;
    }
    struct findings_input input = input_of_findings(answering);
    answering->findings = findings_of_costs(&input);
}

static void compute_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    struct answering *answering = context;
    struct summary_result *summary = answering->summary;
    const struct query *query = summary->query;
    if (part == PART_FUNCTIONS) {
        summary->functions = ranking_compute(query, answering->functions);
        if (findings_use_episodes(query->subset))
            summary->episodes = query_episodes(query, &summary->functions.totals);
    } else if (part == PART_COSTS) {
        find_costs(answering);
    } else if (part == PART_OWN_CODE) {
        summary->own = own_code_find(query);
    } else if (part == PART_GROUPS) {
        summary->groups = rank_groups(query, answering->functions.counts);
    } else if (part == PART_HOT_PATH) {
        summary->path = outline_hot_path(query->subset, PATH_MIN_PERCENT);
    } else {
        query_labels(query);
    }
}

// For a huge tree. The costs and the own code come first, since they give back their tables by
// stack, and those of the totals stay.
static void compute_parts_in_turn(struct answering *answering, size_t count) {
    for (size_t i = 0; i < count; i++) {
        compute_part(answering, (PART_COSTS + i) % count, 0);
        memory_return_freed();
    }
}

struct needs summary_needs(size_t file_count) {
    return (struct needs){.keep = findings_keep(file_count), .totals = true};
}

static struct summary_result answer_parts(const struct query *query,
                                          struct ranking_question functions, size_t part_count) {
    struct summary_result summary = {.whole = query, .without_idle = open_without_idle(query)};
    summary.query = query = summary.without_idle ? summary.without_idle : query;
    SCOPED(answering_free)
    struct answering answering = {.summary = &summary, .functions = functions};
    if (stacks_are_huge(query->subset->node_count))
        compute_parts_in_turn(&answering, part_count);
    else
        workers_run(subset_share(query->subset, query->request.read.input.jobs), part_count,
                    compute_part, &answering);
    struct findings_input input = input_of_findings(&answering);
    findings_conclude(&answering.findings, &input);
    summary.findings = findings_tell(query, &answering.findings);
    return summary;
}

struct summary_result summary_of_findings(const struct query *query) {
    return answer_parts(query, (struct ranking_question){.limit = 1}, PART_GROUPS);
}

struct summary_result summary_answer(const struct query *query, struct summary_question question) {
    struct ranking_question functions = {
        .limit = question.limit, .counts = question.counts, .cpu = true};
    struct summary_result summary = answer_parts(query, functions, PART_COUNT);
    query = summary.query;
    summary.joined = unnamed_code_join(query, &summary.functions, functions);
    summary.groups_tell = groups_tell(&summary);
    if (summary.groups.key.by == BY_CRATE)
        summary.package_word = word_for_packages(query->profile, &summary.functions.totals);
    own_code_weigh(&summary.own, query, &summary.functions);
    summary.path_order = order_path(&summary);
    summary.advice = advice_make(query, &summary.functions, &summary.own);
    return summary;
}

static void release_summary(void *summary) {
    summary_result_free(summary);
}

const struct summary_result *summary_recall(const struct query *query,
                                            struct summary_question question,
                                            struct summary_result *fresh) {
    if (!query->memo) {
        *fresh = summary_answer(query, question);
        return fresh;
    }
    LOCAL_BUFFER(name);
    buffer_printf(&name, "summary %zu %d %d", question.limit, question.counts,
                  query->request.full_names);
    struct summary_result *known = memo_find(query->memo, query->filters, name.data);
    if (!known) {
        known = NEW(struct summary_result);
        *known = summary_answer(query->original, question);
        memo_add(query->memo, query->filters, name.data, known, release_summary);
    }
    return known;
}

void summary_result_free(struct summary_result *summary) {
    told_findings_free(&summary->findings);
    episodes_free(&summary->episodes);
    ranking_free(&summary->groups);
    ranking_free(&summary->functions);
    ranking_free(&summary->joined);
    own_code_free(&summary->own);
    vector_free(&summary->path);
    vector_free(&summary->path_order);
    advice_free(&summary->advice);
    if (summary->without_idle)
        query_free(summary->without_idle);
    memory_free(summary->without_idle);
}
