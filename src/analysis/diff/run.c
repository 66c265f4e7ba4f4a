#include "analysis/diff/run.h"

#include "analysis/diff/run_totals.h"
#include "analysis/grouping.h"
#include "names/labels.h"
#include "names/ownership.h"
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

struct describer {
    struct diff_run *run;
    const struct subset *subset;
    const struct profile *profile;
    enum group_by by;
    struct string_pool *strings;
    struct buffer text;
    double per_sample; // how much of a sample row's `count` is one sample; 0 if it has none
};

static bool any_waits(const struct subset *subset) {
    for (size_t row = 0; row < subset->row_count; row++)
        if (row_state(&subset->rows[row]) == CPU_WAITING)
            return true;
    return false;
}

static void judge_counts(struct describer *describer) {
    struct diff_run *run = describer->run;
    const struct subset *subset = describer->subset;
    const struct weight_part *part = &subset->weight->parts.items[0];
    enum count_kind kind = subset->weight->count_kind;
    // In a file of differences, the samples that cancelled out are lost, but not their noise.
    if (part->has_period && (part->period == 0 || part->base == 0)) {
        run->sample_weight = part->period;
        run->is_exact = part->period == 0 && subset->weight->unit != UNIT_NANOSECONDS;
        return;
    }
    describer->per_sample = kind == COUNT_SAMPLES   ? 1
                            : kind == COUNT_ASSUMED ? guess_per_sample(&subset->weighed)
                                                    : 0;
    run->counting = kind == COUNT_SAMPLES       ? COUNTING_REAL
                    : describer->per_sample > 0 ? COUNTING_ASSUMED
                                                : COUNTING_UNKNOWN;
    if (subset->count > 0)
        run->sample_weight = subset->magnitude / subset->count * describer->per_sample;
    // Waits that were timed are no samples of their own length.
    if (kind == COUNT_SAMPLES && subset->magnitude > 0 && profile_offers(subset->profile, "wait") &&
        subset->weight->unit == UNIT_NANOSECONDS && any_waits(subset)) {
        double squares = 0;
        for (size_t row = 0; row < subset->row_count; row++)
            squares += subset->squares[row];
        run->sample_weight = squares / subset->magnitude;
    }
}

static struct measure measure_row(const struct describer *describer, size_t row) {
    const struct subset *subset = describer->subset;
    double weight = subset->weights[row];
    return (struct measure){weight, describer->per_sample > 0
                                        ? subset->squares[row] * describer->per_sample
                                        : fabs(weight) * describer->run->sample_weight};
}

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
    if (subset->edge_weights) // a frame that only makes calls may be in no stack
        return memset(sampled, true, subset->frame_count);
    for (size_t i = 0; i < subset->row_count; i++)
        reached[subset->rows[i].stack] = true;
    for (size_t id = subset->node_count; id-- > 1;)
        if (reached[id])
            reached[subset->nodes[id].parent] = sampled[subset->nodes[id].frame] = true;
    return sampled;
}

static void add_groups(struct describer *describer, struct frame_entries *frames) {
    struct diff_run *run = describer->run;
    const struct subset *subset = describer->subset;
    SCOPED(totals_free) struct totals totals = {0};
    SCOPED(grouping_free) struct grouping grouping = grouping_begin(subset, describer->by, &totals);
    OWNED bool *sampled = find_sampled_frames(subset);
    VECTOR_EXTEND(&frames->first, subset->frame_count + 1);
    for (frame_id frame = 1; frame < subset->frame_count; frame++) {
        for (uint32_t level = 0; sampled[frame] && level < subset_depth(subset, frame); level++) {
            uint32_t group = grouping_assign(&grouping, frame, level);
            VECTOR_EXTEND(&run->entry_of_group, (size_t)group + 1);
            if (!run->entry_of_group.items[group]) {
                VECTOR_PUSH(&run->entries, describe_group(describer, &totals.groups.items[group],
                                                          subset->frames[frame].library));
                run->entry_of_group.items[group] = (uint32_t)run->entries.len;
            }
            VECTOR_PUSH(&frames->entries, run->entry_of_group.items[group] - 1);
        }
        frames->first.items[frame + 1] = (uint32_t)frames->entries.len;
    }
}

static void measure_groups(struct describer *describer, const struct frame_entries *frames,
                           bool with_totals) {
    const struct subset *subset = describer->subset;
    if (!describer->run->entries.items)
        return;
    OWNED struct measure *by_stack = NEW_ZEROED(struct measure, subset->node_count);
    for (size_t row = 0; row < subset->row_count; row++) {
        stack_id stack = subset->rows[row].stack;
        uint32_t entry = frame_innermost_entry(frames, subset->nodes[stack].frame);
        struct measure measure = measure_row(describer, row);
        measure_add(&describer->run->entries.items[entry].self, measure);
        measure_add(&by_stack[stack], measure);
    }
    if (with_totals)
        run_totals_measure(describer->run, subset, frames, by_stack);
}

static void mark_own_functions(struct diff_run *run, const struct profile *profile) {
    OWNED bool *own = ownership_of_functions(profile);
    for (size_t function = 0; function < run->entry_of_group.len; function++)
        if (run->entry_of_group.items[function])
            run->entries.items[run->entry_of_group.items[function] - 1].own = own[function];
}

// Ids differ in every run, so threads or processes of one name are one row.
static void add_row_groups(struct describer *describer, const struct subset *subset,
                           struct grouping_key key) {
    struct diff_run *run = describer->run;
    SCOPED(row_groups_free) struct row_groups groups = row_groups_make(subset, key);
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
        struct run_entry *entry = &run->entries.items[entry_of_group[index] - 1];
        measure_add(&entry->self, measure_row(describer, row));
        entry->total = entry->self;
    }
}

struct diff_run diff_run_make(const struct subset *subset, enum side side,
                              const struct diff_options *options, struct string_pool *strings,
                              struct frame_entries *frames) {
    struct diff_run run = {.side = side, .magnitude = subset->magnitude};
    struct describer describer = {&run, subset, subset->profile, options->by, .strings = strings};
    judge_counts(&describer);
    if (!subset->row_count)
        return run;
    for (size_t row = 0; row < subset->row_count; row++) {
        measure_add(&run.whole, measure_row(&describer, row));
        run.has_negative |= subset->weights[row] < 0;
    }
    if (grouping_is_by_row(options->by)) {
        add_row_groups(&describer, subset, (struct grouping_key){options->by, options->tag});
    } else {
        add_groups(&describer, frames);
        measure_groups(&describer, frames,
                       options->metric == METRIC_TOTAL || diff_tests_callers(options));
    }
    if (diff_tests_callers(options))
        mark_own_functions(&run, subset->profile);
    buffer_free(&describer.text);
    return run;
}

void diff_run_free(struct diff_run *run) {
    vector_free(&run->entries);
    vector_free(&run->nested);
    vector_free(&run->entry_of_group);
}

void frame_entries_free(struct frame_entries *frames) {
    vector_free(&frames->first);
    vector_free(&frames->entries);
}
