#include "analysis/diff/run.h"

#include "analysis/grouping.h"
#include "names/labels.h"
#include "names/stable_name.h"

#include <math.h>

enum {
    TELLING_ROWS = 20,  // so many stacks share no large divisor by chance
    PERIOD_MIN = 10000, // nanoseconds or cycles
};
static const double SAMPLES_MAX = 1e9; // eleven days at 1 kHz

static double common_divisor(double a, double b) {
    while (b != 0) {
        double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

// Folded stacks are often made of perf's periods. Taken for samples, those would make every
// difference significant. Returns the figure of one sample, or 0 if they are no counts at all.
static double guess_per_sample(const struct row_list *rows) {
    double divisor = 0;
    double largest = 0;
    double sum = 0;
    for (size_t i = 0; i < rows->len; i++) {
        if (!isfinite(rows->counts[i]) || rows->counts[i] != floor(rows->counts[i]))
            return 0;
        divisor = divisor == 1 ? 1 : common_divisor(fabs(rows->counts[i]), divisor);
        largest = fmax(largest, fabs(rows->counts[i]));
        sum += fabs(rows->counts[i]);
    }
    bool telling = rows->len >= TELLING_ROWS;
    // A few round figures may have been typed, but a period such as 1001001 was not.
    if (divisor >= PERIOD_MIN && divisor < largest && (telling || fmod(divisor, 100) != 0))
        return divisor;
    return telling && sum > SAMPLES_MAX ? 0 : 1;
}

static void judge_counts(struct diff_run *run, const struct subset *subset) {
    enum count_kind kind = subset->weight->count_kind;
    double guess = kind == COUNT_ASSUMED ? guess_per_sample(&subset->weighed) : 0;
    run->counting = kind == COUNT_SAMPLES ? COUNTING_REAL
                    : guess > 0           ? COUNTING_ASSUMED
                                          : COUNTING_UNKNOWN;
    run->per_sample = guess > 0 ? guess : 1;
}

// The samples of one stack are taken to weigh the same.
static double squares_of(const struct diff_run *run, size_t row) {
    double weight = run->subset->weights[row];
    double samples = fabs(run->subset->counts[row]) / run->per_sample;
    return weight * weight / (samples > 0 ? samples : 1);
}

static void add_sample_row(struct measure *measure, const struct diff_run *run, size_t row) {
    measure->weight += run->subset->weights[row];
    measure->squares += squares_of(run, row);
}

struct describer {
    struct diff_run *run;
    const struct profile *profile;
    enum group_by by;
    struct string_pool *strings;
    struct buffer text;
};

static string_id copy(struct describer *describer, string_id id) {
    return string_pool_intern(describer->strings, profile_text(describer->profile, id));
}

static string_id take_text(struct describer *describer) {
    string_id id = string_pool_intern(describer->strings, buffer_text(&describer->text));
    buffer_truncate(&describer->text, 0);
    return id;
}

static void describe_library(struct describer *describer, struct run_entry *entry, library_id id) {
    const struct library *library = &describer->profile->libraries.items[id];
    entry->library = copy(describer, library->name);
    entry->build_id = copy(describer, library->build_id ? library->build_id : library->breakpad_id);
    entry->in_main = id && library->canonical == describer->profile->main_library;
    stable_library_name(&describer->text, profile_text(describer->profile, library->name));
    entry->stable_library = take_text(describer);
}

static void describe_function(struct describer *describer, struct run_entry *entry,
                              function_id id) {
    const struct function *function = &describer->profile->functions.items[id];
    struct text name = profile_text(describer->profile, function->name);
    struct text path = stable_function_name(&describer->text, name);
    entry->key = string_pool_intern(describer->strings,
                                    name_without_signature(buffer_text(&describer->text)));
    entry->stable_name = take_text(describer);
    entry->signature = entry->key != entry->stable_name ? entry->stable_name : 0;
    entry->file = copy(describer, function->file);
    entry->key_file = entry->file ? entry->file : string_pool_intern(describer->strings, path);
    entry->line = function->line;
    entry->column = function->column;
    entry->anonymous = function->by_position && !function->code_start;
    entry->is_address = name_is_address(name);
    entry->outside_main = label_library(describer->profile, id) != NULL;
    describe_library(describer, entry, function->library);
}

// A file, or a line of one.
static void describe_place(struct describer *describer, struct run_entry *entry,
                           const struct group *group) {
    entry->key_file = entry->file = copy(describer, group->file);
    entry->line = group->line;
    stable_file_name(&describer->text,
                     text_base_name(profile_text(describer->profile, group->file)));
    buffer_printf(&describer->text, ":%u", group->line);
    entry->key = take_text(describer);
}

// Code without a file or a line is known by its function.
static void describe_placeless(struct describer *describer, struct run_entry *entry,
                               const struct group *group) {
    struct text name = text_of(profile_function_name(describer->profile, group->function));
    stable_function_name(&describer->text, name_is_address(name) ? text_of(UNNAMED_CODE) : name);
    buffer_add(&describer->text, text_after(text_of(group->name), name.len));
    entry->key = entry->stable_name = take_text(describer);
}

static struct run_entry named_entry(struct describer *describer, const char *name) {
    string_id id = string_pool_intern(describer->strings, text_of(name));
    return (struct run_entry){.name = id, .stable_name = id, .key = id};
}

static struct run_entry describe_group(struct describer *describer, const struct group *group,
                                       library_id library) {
    enum group_by by = describer->by;
    struct run_entry entry = named_entry(describer, group->name);
    if (by == BY_FUNCTION) {
        describe_function(describer, &entry, group->function);
    } else if (group->file && (by == BY_FILE || group->line)) {
        describe_place(describer, &entry, group);
    } else if (by == BY_LINE) {
        describe_placeless(describer, &entry, group);
    } else if (by != BY_CATEGORY &&
               strcmp(group->name, profile_library_name(describer->profile, library)) == 0) {
        entry.is_library = true;
        describe_library(describer, &entry, library);
    }
    return entry;
}

// By frame id. The caller frees it.
static bool *find_sampled_frames(const struct subset *subset) {
    OWNED bool *reached = NEW_ZEROED(bool, subset->node_count);
    bool *sampled = NEW_ZEROED(bool, subset->frame_count);
    for (size_t i = 0; i < subset->row_count; i++)
        reached[subset->rows[i].stack] = true;
    for (size_t id = subset->node_count; id-- > 1;)
        if (reached[id])
            reached[subset->nodes[id].parent] = sampled[subset->nodes[id].frame] = true;
    return sampled;
}

static void add_groups(struct describer *describer, const struct subset *subset) {
    struct diff_run *run = describer->run;
    SCOPED(totals_free) struct totals totals = {0};
    SCOPED(grouping_free) struct grouping grouping = grouping_begin(subset, describer->by, &totals);
    OWNED bool *sampled = find_sampled_frames(subset);
    OWNED uint32_t *innermost = NEW_ZEROED(uint32_t, subset->frame_count);
    // Frames without samples get groups too, so that a later pass numbers them the same.
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        for (uint32_t level = 0; level < subset_depth(subset, frame); level++) {
            uint32_t group = grouping_assign(&grouping, frame, level);
            VECTOR_EXTEND(&run->entry_of_group, (size_t)group + 1);
            if (sampled[frame] && !run->entry_of_group.items[group]) {
                VECTOR_PUSH(&run->entries, describe_group(describer, &totals.groups.items[group],
                                                          subset->frames[frame].library));
                run->entry_of_group.items[group] = (uint32_t)run->entries.len;
            }
            innermost[frame] = run->entry_of_group.items[group];
        }
    }
    for (size_t row = 0; row < subset->row_count; row++)
        add_sample_row(
            &run->entries.items[innermost[subset->nodes[subset->rows[row].stack].frame] - 1].self,
            run, row);
}

// Ids differ in every run, so threads or processes of one name are one row.
static void add_row_groups(struct describer *describer, const struct subset *subset,
                           struct grouping_key key) {
    struct diff_run *run = describer->run;
    SCOPED(row_groups_free) struct row_groups groups = row_groups_make(subset->profile, key);
    OWNED uint32_t *entry_of_group = NEW_ZEROED(uint32_t, groups.list.len);
    for (size_t row = 0; row < subset->row_count; row++) {
        uint32_t index = row_group_of(&groups, &subset->rows[row]);
        if (!entry_of_group[index]) {
            const struct row_group *group = &groups.list.items[index];
            const char *name = *group->name ? group->name : "[unnamed]";
            struct run_entry entry = named_entry(describer, name);
            if (key.by != BY_TAG) {
                stable_thread_name(&describer->text, text_of(name), text_of(group->id));
                entry.key = entry.stable_name = take_text(describer);
            }
            VECTOR_PUSH(&run->entries, entry);
            entry_of_group[index] = (uint32_t)run->entries.len;
        }
        add_sample_row(&run->entries.items[entry_of_group[index] - 1].self, run, row);
    }
}

struct diff_run diff_run_make(const struct subset *subset, enum side side, struct grouping_key key,
                              struct string_pool *strings) {
    struct diff_run run = {.side = side, .subset = subset, .magnitude = subset->magnitude};
    judge_counts(&run, subset);
    if (!subset->row_count)
        return run;
    for (size_t i = 0; i < subset->row_count; i++)
        add_sample_row(&run.whole, &run, i);
    run.sample_weight = subset->count > 0 ? subset->magnitude / subset->count * run.per_sample : 0;
    struct describer describer = {&run, subset->profile, key.by, strings, {0}};
    if (grouping_is_by_row(key.by))
        add_row_groups(&describer, subset, key);
    else
        add_groups(&describer, subset);
    buffer_free(&describer.text);
    return run;
}

void diff_run_free(struct diff_run *run) {
    vector_free(&run->entries);
    vector_free(&run->entry_of_group);
}

struct row_finder {
    const struct diff_run *run;
    struct grouping *grouping;
    uint32_t spare_row; // for frames without samples
};

static uint32_t row_of_site(void *context, frame_id frame, uint32_t level) {
    const struct row_finder *finder = context;
    uint32_t group = grouping_assign(finder->grouping, frame, level);
    uint32_t number = finder->run->entry_of_group.items[group];
    return number ? finder->run->entries.items[number - 1].row : finder->spare_row;
}

// Squares add up like counts, so they take the counts' place in a copy of the subset.
static void measure_totals(const struct diff_run *run, enum group_by by, struct measure *rows,
                           size_t row_count) {
    struct subset squared = *run->subset;
    OWNED double *squares = NEW_ARRAY(double, squared.row_count);
    for (size_t i = 0; i < squared.row_count; i++)
        squares[i] = squares_of(run, i);
    squared.counts = squares;
    squared.count_is_weight = false;
    SCOPED(totals_free) struct totals groups = {0};
    SCOPED(grouping_free) struct grouping grouping = grouping_begin(run->subset, by, &groups);
    struct row_finder finder = {run, &grouping, (uint32_t)row_count};
    SCOPED(totals_free)
    struct totals totals = totals_compute_custom(&squared, row_count + 1, row_of_site, &finder,
                                                 TOTALS_TOTAL | TOTALS_COUNT);
    for (size_t row = 0; row < row_count; row++)
        rows[row] =
            (struct measure){totals.groups.items[row].total, totals.groups.items[row].count};
}

void diff_run_measure(const struct diff_run *run, const struct diff_options *options,
                      struct measure *rows, size_t row_count) {
    if (options->metric == METRIC_TOTAL && !grouping_is_by_row(options->by) && run->entries.len) {
        measure_totals(run, options->by, rows, row_count);
        return;
    }
    VECTOR_EACH (entry, &run->entries) {
        rows[entry->row].weight += entry->self.weight;
        rows[entry->row].squares += entry->self.squares;
    }
}
