#include "analysis/edge_totals.h"

#include "analysis/ways_in.h"

static function_id function_of(const struct subset *subset, frame_id frame) {
    return subset->frames[frame].site.function;
}

// By function. The caller frees it.
static double *function_totals(const struct subset *subset) {
    const struct edge_table *edges = &subset->profile->edges;
    double *totals = NEW_ZEROED(double, subset->profile->functions.len);
    for (size_t at = 0; at < edges->list.len; at++)
        if (!edges->list.items[at].caller)
            totals[function_of(subset, edges->list.items[at].callee)] += subset->edge_weights[at];
    return totals;
}

double edge_totals_of_function(const struct subset *subset, function_id function) {
    OWNED double *totals = function_totals(subset);
    return totals[function];
}

static const uint32_t NO_HOME = UINT32_MAX;

// By function: the group that holds all of it but for code inlined from other files, or NO_HOME.
static uint32_t *find_homes(const struct subset *subset, const uint32_t *groups) {
    const struct profile *profile = subset->profile;
    uint32_t *homes = NEW_ZEROED(uint32_t, profile->functions.len);
    VECTOR_EACH (edge, &profile->edges.list) {
        if (!edge->caller)
            homes[function_of(subset, edge->callee)] = groups[edge->callee - 1];
    }
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        const struct site *site = &subset->frames[frame].site;
        if (groups[frame - 1] != homes[site->function] &&
            (!site->file || site->file == profile->functions.items[site->function].file))
            homes[site->function] = NO_HOME;
    }
    return homes;
}

struct group_sum {
    double spent;        // by its frames, and by their calls to other groups
    double self, abroad; // parts of that; the second by functions whose home is another
    double of_functions; // that have a frame in it
    uint32_t functions;
    bool is_home; // of any of them
};

struct summing {
    const struct subset *subset;
    const uint32_t *groups, *homes;
    struct group_sum *sums;
};

// `to` is the home of the callee; NO_HOME for self weight.
static void spend(const struct summing *summing, frame_id frame, uint32_t to, double weight) {
    uint32_t group = summing->groups[frame - 1];
    uint32_t home = summing->homes[function_of(summing->subset, frame)];
    if (group != to)
        summing->sums[group].spent += weight;
    if (group != to && group != home)
        summing->sums[group].abroad += weight;
    if (home != NO_HOME && home != group && home != to)
        summing->sums[home].spent += weight;
}

static void add_functions(const struct summing *summing) {
    const struct subset *subset = summing->subset;
    OWNED double *totals = function_totals(subset);
    OWNED bool *is_at_home = NEW_ZEROED(bool, subset->profile->functions.len);
    SCOPED(id_map_free) struct id_map is_abroad = {0};
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        function_id function = function_of(subset, frame);
        uint32_t group = summing->groups[frame - 1];
        bool is_home = group == summing->homes[function];
        if (is_home ? is_at_home[function] : (*id_map_at(&is_abroad, id_pair(function, group)))++)
            continue;
        is_at_home[function] |= is_home;
        summing->sums[group].of_functions += totals[function];
        summing->sums[group].functions++;
        summing->sums[group].is_home |= is_home;
    }
}

// Calls that come back into a group from beneath it do not count as ways in. Each group costs a
// search of the graph, so only some of the heavy ones get this.
static void lower_to_entries(const struct summing *summing, double *totals, size_t count) {
    enum { SEARCHES_MAX = 100, HEAVY_PERCENT = 1 };
    SCOPED(ways_in_free) struct ways_in ways = {.subset = summing->subset};
    for (uint32_t group = 0, searches = 0; group < count && searches < SEARCHES_MAX; group++) {
        const struct group_sum *sum = &summing->sums[group];
        if (!sum->is_home || sum->functions == 1 ||
            subset_percent(summing->subset, totals[group]) < HEAVY_PERCENT)
            continue;
        double entering = ways_in_weigh(&ways, summing->homes, group) + sum->abroad;
        totals[group] = fmin(totals[group], fmax(entering, sum->self));
        searches++;
    }
}

double *edge_totals_by_group(const struct subset *subset, const uint32_t *groups, size_t count) {
    OWNED uint32_t *homes = find_homes(subset, groups);
    OWNED struct group_sum *sums = NEW_ZEROED(struct group_sum, count);
    const struct summing summing = {subset, groups, homes, sums};
    add_functions(&summing);
    for (size_t row = 0; row < subset->row_count; row++) {
        frame_id frame = subset->nodes[subset->rows[row].stack].frame;
        sums[groups[frame - 1]].self += subset->weights[row];
        spend(&summing, frame, NO_HOME, subset->weights[row]);
    }
    const struct edge_table *edges = &subset->profile->edges;
    for (size_t at = 0; at < edges->list.len; at++)
        if (edges->list.items[at].caller)
            spend(&summing, edges->list.items[at].caller,
                  homes[function_of(subset, edges->list.items[at].callee)],
                  subset->edge_weights[at]);
    double *totals = NEW_ARRAY(double, count);
    for (size_t group = 0; group < count; group++) {
        const struct group_sum *sum = &sums[group];
        bool is_function = sum->functions == 1 && sum->is_home;
        double total = is_function ? sum->of_functions : fmin(sum->spent, sum->of_functions);
        totals[group] = fmax(fmin(total, subset->magnitude), -subset->magnitude);
    }
    lower_to_entries(&summing, totals, count);
    return totals;
}

static call_edges list_calls(const struct subset *subset, function_id function, bool callers,
                             const double *totals) {
    const struct profile *profile = subset->profile;
    OWNED uint32_t *places = NEW_ZEROED(uint32_t, profile->functions.len); // from 1
    call_edges list = {0};
    for (size_t at = 0; at < profile->edges.list.len; at++) {
        const struct edge *edge = &profile->edges.list.items[at];
        function_id caller = function_of(subset, edge->caller);
        function_id callee = function_of(subset, edge->callee);
        function_id other = callers ? caller : callee;
        if (!caller || (callers ? callee : caller) != function)
            continue;
        if (!places[other] || !list.items) {
            VECTOR_PUSH(&list, (struct call_edge){.function = other});
            places[other] = (uint32_t)list.len;
        }
        struct call_edge *sum = &list.items[places[other] - 1];
        sum->calls += edge->calls;
        sum->weight = fmin(sum->weight + subset->edge_weights[at], subset->magnitude);
        if (edge->may_repeat)
            sum->weight = fmin(sum->weight, fmin(totals[caller], totals[callee]));
    }
    call_edges_sort(&list, profile);
    return list;
}

struct calls edge_totals_calls(const struct subset *subset, function_id function) {
    OWNED double *totals = function_totals(subset);
    struct calls calls = {.total = totals[function],
                          .callers = list_calls(subset, function, true, totals),
                          .callees = list_calls(subset, function, false, totals),
                          .is_counted = true};
    for (size_t row = 0; row < subset->row_count; row++) {
        if (function_of(subset, subset->nodes[subset->rows[row].stack].frame) != function)
            continue;
        calls.self += subset->weights[row];
        calls.count += subset->counts[row];
    }
    return calls;
}

static bool has_calls(const struct subset *subset) {
    return subset->edge_weights && subset->weight->count_kind == COUNT_CALLS;
}

void edge_totals_check_budget(const struct subset *subset, const bool *matched, const char *pattern,
                              struct warnings *warnings) {
    size_t count = 0;
    for (function_id id = 1; has_calls(subset) && id < subset->profile->functions.len; id++)
        count += matched[id];
    if (count > 1)
        warnings_add(warnings, "cycle-totals",
                     "--budget: '%s' matches %zu functions, and a call graph does not say which "
                     "calls lead back to them, so where some do, their total is too high",
                     pattern, count);
}

void edge_totals_check_grouping(const struct subset *subset, enum group_by by,
                                struct warnings *warnings) {
    if (has_calls(subset) && by != BY_FUNCTION && !grouping_is_by_row(by))
        warnings_add(warnings, "cycle-totals",
                     "a call graph does not say which calls lead back into a group, so where "
                     "some do, its total is too high (self weights are right)");
}

void edge_totals_check_calls(const struct subset *subset, function_id function,
                             struct warnings *warnings) {
    VECTOR_EACH (edge, &subset->profile->edges.list) {
        if (subset->edge_weights && edge->may_repeat &&
            function_of(subset, edge->caller) == function) {
            warnings_add(warnings, "cycle-totals",
                         "this function is in a cycle, and the file counts nested calls again, so "
                         "calls within the cycle may weigh too much (their counts are right)");
            return;
        }
    }
}
