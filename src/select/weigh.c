// The first step of a selection: which weight, and which of its samples by time, tag and CPU state.
#include "select/filter.h"

#include "model/evidence.h"
#include "model/numbers.h"
#include "select/timed_samples.h"

static const char *path_of(const struct filter *filter, size_t source) {
    return profile_string(filter->profile, filter->profile->sources.items[source].path);
}

static bool is_named(const struct profile *profile, string_id name, const char *wanted) {
    return name && strcmp(profile_string(profile, name), wanted) == 0;
}

// The first file that lacks the weight, or their number.
static size_t first_lacking(const struct weight *weight) {
    size_t source = 0;
    while (source < weight->parts.len && weight->parts.items[source].offered)
        source++;
    return source;
}

static bool choose_weight(struct filter *filter) {
    const struct profile *profile = filter->profile;
    const struct weight *weights = profile->weights.items;
    const char *wanted = filter->selection->weight;
    if (!wanted || is_named(profile, profile->asked_weight, wanted) ||
        (!weights[0].mixed && is_named(profile, weights[0].name, wanted)))
        return true;
    size_t lacking = 0;
    for (weight_id id = 1; id < profile->weights.len; id++) {
        if (!is_named(profile, weights[id].name, wanted))
            continue;
        filter->subset->weight_id = id;
        lacking = first_lacking(&weights[id]);
    }
    if (lacking == profile->sources.len)
        return true;
    if (weights[0].mixed || !(profile->kept & KEEP_ALL_WEIGHTS))
        return error_set(filter->err, STATUS_USAGE,
                         "the weight '%s' was not kept; start over with --weight %s", wanted,
                         wanted);
    return error_set(filter->err, STATUS_USAGE, "%s: has no weight '%s'%s",
                     path_of(filter, lacking), wanted,
                     lacking ? " in the unit of the first file" : "");
}

static bool check_files(struct filter *filter) {
    const struct selection *selection = filter->selection;
    const struct weight *weight = filter->subset->weight;
    struct warnings *warnings = &filter->subset->doubts;
    if (selection_needs(selection) & ~filter->profile->kept & (KEEP_TIMES | KEEP_TAGS) ||
        (selection_is_timed(selection) && weight->times_thinned))
        return error_set(filter->err, STATUS_USAGE,
                         "times or tags were not kept; start over with --time or --tag");
    if (selection_needs(selection) & ~filter->profile->kept & KEEP_MARKERS)
        return error_set(filter->err, STATUS_USAGE,
                         "markers were not kept; start over with --during");
    for (size_t source = 0; source < weight->parts.len; source++) {
        const struct weight_part *part = &weight->parts.items[source];
        const char *path = path_of(filter, source);
        if (selection_is_timed(selection) && !part->has_times && part->has_samples)
            return error_set(filter->err, STATUS_USAGE, "%s: has no sample times, which %s needs",
                             path, selection->time.spelled ? "--time" : "--during");
        if (selection->time.spelled && part->times_estimated)
            warnings_add(warnings, "estimated-times",
                         "%s: has no sample times, so --time went by the running sum of each "
                         "thread's weights, which leaves out any time that was not sampled",
                         path);
        if (selection->on_cpu && !part->has_states)
            warnings_add(
                warnings, "no-cpu-state",
                "%s: does not say which samples were on the CPU, so --on-cpu kept them all", path);
    }
    return true;
}

static struct text key_of(const char *spelled) {
    return text_between(spelled, strchr(spelled, '='));
}

static bool key_is_satisfied(const struct filter *filter, struct text key, struct tag_set set) {
    bool has_key = false;
    for (size_t i = 0; i < set.count; i++)
        has_key = has_key || text_equal(profile_text(filter->profile, set.tags[i].key), key);
    VECTOR_EACH (spelled, &filter->selection->tags) {
        if (!has_key && text_equal(key_of(*spelled), key) &&
            strcmp(*spelled + key.len, "=[none]") == 0)
            return true;
        for (size_t i = 0; i < set.count && text_equal(key_of(*spelled), key); i++)
            if (text_equal(profile_text(filter->profile, set.tags[i].key), key) &&
                text_is(profile_text(filter->profile, set.tags[i].value), *spelled + key.len + 1))
                return true;
    }
    return false;
}

// By tag set. The caller frees it.
static bool *match_tag_sets(const struct filter *filter) {
    const struct tag_table *table = &filter->profile->tag_sets;
    bool *matches = NEW_ARRAY(bool, tag_table_count(table));
    for (tag_set_id id = 0; id < tag_table_count(table); id++) {
        matches[id] = true;
        VECTOR_EACH (spelled, &filter->selection->tags) {
            matches[id] =
                matches[id] && key_is_satisfied(filter, key_of(*spelled), tag_table_get(table, id));
        }
    }
    return matches;
}

// Cutting rounds the weight of a wait, and diff may scale it, but it was timed all the same.
static double evidence_of_piece(const struct subset *subset, const struct row *row,
                                const struct time_entry *piece) {
    double weight = subset->time.scale != 0 ? piece->weight / subset->time.scale : piece->weight;
    return sample_evidence(row_state(row), weight,
                           fabs(weight - piece->duration) < 1 ? weight : piece->duration,
                           piece->count);
}

static struct weight_column sum_time_range(const struct filter *filter, const struct row *rows,
                                           const struct weight_column *whole) {
    struct weight_column part = {0};
    VECTOR_RESERVE(&part.weights, whole->weights.len);
    struct cut_samples samples = {
        .subset = filter->subset, .rows = rows, .reader.log.log = &whole->log};
    struct time_entry pieces[TIMED_BATCH];
    struct uncut_sample wholes[TIMED_BATCH];
    for (size_t count; (count = cut_samples_read(&samples, pieces, wholes));) {
        for (const struct time_entry *piece = pieces; piece < pieces + count; piece++) {
            weight_column_add(&part, piece->row, piece->weight, piece->count, piece->cpu);
            if (whole->squares.len)
                weight_column_add_square(
                    &part, piece->row, piece->weight,
                    evidence_of_piece(filter->subset, &rows[piece->row], piece));
        }
    }
    if (whole->cpu.len)
        weight_column_fill_cpu(&part);
    return part;
}

// `sums` and `store` get whatever the result cannot borrow from the table.
static struct row_list choose_rows(const struct filter *filter, const struct sample_table *table,
                                   struct weight_column *sums, struct row_store *store) {
    const struct selection *selection = filter->selection;
    const struct weight_column *column = &table->columns.items[filter->subset->weight_id];
    if (selection_is_timed(selection)) {
        *sums = sum_time_range(filter, table->keys.rows.items, column);
        column = sums;
    }
    bool has_cpu = filter->subset->weight->has_cpu && filter->profile->kept & KEEP_CPU &&
                   column->cpu.len == column->weights.len;
    struct row_list list = {.rows = table->keys.rows.items,
                            .weights = column->weights.items,
                            .counts = weight_column_counts(column),
                            .cpu = has_cpu ? column->cpu.items : NULL,
                            .len = column->weights.len,
                            .squares = column->squares.items};
    if (column->held == list.len && !selection->tags.len && !selection->on_cpu)
        return list;
    OWNED bool *right_tags = match_tag_sets(filter);
    OWNED bool *keep = NEW_ARRAY(bool, list.len);
    for (size_t i = 0; i < list.len; i++)
        keep[i] = weight_column_holds(column, i) && right_tags[row_tags(&list.rows[i])] &&
                  !(selection->on_cpu && row_state(&list.rows[i]) == CPU_WAITING);
    list = row_store_take(store, list, keep);
    weight_column_free(sums);
    return list;
}

static double stackless_weight(const struct filter *filter) {
    SCOPED(weight_column_free) struct weight_column sums = {0};
    SCOPED(row_store_free) struct row_store store = {0};
    struct row_list list = choose_rows(filter, &filter->profile->stackless, &sums, &store);
    double weight = 0;
    for (size_t i = 0; i < list.len; i++)
        weight += list.weights[i];
    return weight;
}

static void merge_threads(struct filter *filter) {
    const struct profile *profile = filter->profile;
    struct subset *subset = filter->subset;
    if (profile->sources.len == 1 || !(profile->kept & KEEP_THREAD_IDS) ||
        selection_names_ids(filter->selection))
        return;
    struct row_store *store = &subset->own->weighed;
    subset->weighed = row_store_take(store, subset->weighed, NULL);
    for (size_t i = 0; i < subset->weighed.len; i++)
        store->rows[i].thread = profile->threads.items[store->rows[i].thread].namesakes;
}

bool filter_weigh(struct filter *filter) {
    const struct profile *profile = filter->profile;
    struct subset *subset = filter->subset;
    if (!choose_weight(filter))
        return false;
    subset->weight = &profile->weights.items[subset->weight_id];
    if (!check_files(filter))
        return false;
    subset->during =
        windows_make(profile, subset->weight, &filter->selection->during, &subset->warnings);
    const struct weight_column *column = &profile->samples.columns.items[subset->weight_id];
    for (size_t row = 0; row < column->weights.len; row++)
        subset->whole += weight_column_get(column, row);
    subset->nothing_recorded = true;
    VECTOR_EACH (part, &subset->weight->parts) {
        subset->nothing_recorded &= !part->has_weight;
        subset->base += part->base;
    }
    subset->stackless = stackless_weight(filter);
    subset->weighed =
        choose_rows(filter, &profile->samples, &subset->own->in_range, &subset->own->weighed);
    merge_threads(filter);
    if (!subset->weighed.len)
        subset->weighed.cpu = NULL; // or results would speak of "0 s of CPU"
    return true;
}

static void warn_of_unmatched_tags(struct filter *filter) {
    const struct profile *profile = filter->profile;
    VECTOR_EACH (wanted, &filter->selection->tags) {
        struct nearest nearest = {.wanted = *wanted};
        bool known = false;
        VECTOR_EACH (tag, &profile->listed_tags) {
            known = known || strcmp(profile_string(profile, *tag), *wanted) == 0;
            nearest_offer(&nearest, profile_string(profile, *tag));
        }
        LOCAL_BUFFER(advice);
        nearest_describe(&nearest, &advice);
        if (!known)
            warnings_add(&filter->subset->warnings, "no-match", "--tag '%s' matches no sample%s",
                         *wanted,
                         advice.len                 ? advice.data
                         : profile->listed_tags.len ? "; 'profq info' lists the tags"
                                                    : "; the profile has no tags");
    }
}

void filter_explain_emptiness(struct filter *filter) {
    struct subset *subset = filter->subset;
    if (subset->row_count || subset->nothing_recorded)
        return;
    if (!subset->weighed.len)
        warn_of_unmatched_tags(filter);
    if (subset->warnings.list.len)
        return;
    const struct weight_part *first = &subset->weight->parts.items[0];
    double duration = fmax(filter->profile->sources.items[0].duration, first->end - first->start);
    if (subset->during.profile && !subset->weighed.len)
        warnings_add(&subset->warnings, "no-match",
                     "the filters leave no samples; most markers cover only their own thread, "
                     "which --during then needs samples of");
    else if (subset->time.spelled && !subset->weighed.len)
        warnings_add(&subset->warnings, "no-match",
                     "the filters leave no samples; --time is %s, and the profile lasts %s",
                     subset->time.spelled, number_weight(duration, UNIT_NANOSECONDS).text);
    else
        warnings_add(&subset->warnings, "no-match", "together, the filters leave no samples");
}
