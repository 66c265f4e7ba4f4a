// profq report: the sections and layout of samply_report.py.
#include "analysis/paths.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "cli/bridge.h"
#include "cli/dropin/dropin.h"
#include "model/numbers.h"
#include "names/short_name.h"

#include <math.h>

enum { NAME_COLUMNS = 100, STACK_FRAMES = 14, STACK_NAME_PARTS = 3, TRUSTED_PERCENT = 95 };

struct settings {
    const char *label;
    size_t stacks;
};

struct report {
    struct query *query;
    struct ranking crates, functions;
    u32_vector by_total;
    size_t with_self, crates_with_self;
    struct paths paths;
    double cpu; // nanoseconds; NAN if it was not recorded
};

static void report_free(struct report *report) {
    ranking_free(&report->crates);
    ranking_free(&report->functions);
    vector_free(&report->by_total);
    paths_free(&report->paths);
}

// The tables by self weight list only rows that have some. Returns how many there are.
static size_t keep_rows_with_self(struct ranking *ranking) {
    while (ranking->order.len && ranking_group(ranking, ranking->order.len - 1)->self == 0)
        ranking->order.len--;
    size_t count = 0;
    VECTOR_EACH (group, &ranking->totals.groups) {
        count += group->self != 0;
    }
    return count;
}

static const char *title_of(const struct query *query) {
    const struct settings *settings = invocation_of(query)->settings;
    const struct source *source = &query->profile->sources.items[0];
    if (settings->label && *settings->label)
        return settings->label;
    return profile_string(query->profile, source->product ? source->product : source->path);
}

static double unwound_percent(const struct query *query) {
    return query->health.weight > 0 ? 100 * query->health.unwound / query->health.weight : 100;
}

static void describe_total(const struct report *report, struct buffer *out) {
    const struct query *query = report->query;
    const struct profile *profile = query->profile;
    double interval = profile->sources.items[0].interval;
    bool samples = query->subset->weight->unit == UNIT_SAMPLES;
    buffer_add_string(
        out, number_weight_with_unit(query->subset->total, query->subset->weight->unit).text);
    if (!samples)
        buffer_printf(out, " of %s", profile_string(profile, query->subset->weight->name));
    if (interval > 0)
        buffer_printf(out, " at %g Hz", 1e9 / interval);
    double sampled = samples ? query->subset->total * interval / 1e9 : 0;
    if (!isnan(report->cpu))
        buffer_printf(out, ": %.2f s of CPU", report->cpu / 1e9);
    else if (sampled > 0)
        buffer_printf(out, ": %.2f s sampled", sampled);
    buffer_printf(out, " across %zu thread(s) in %zu process(es)", query->health.threads,
                  query->health.processes);
    if (!isnan(report->cpu) && sampled > 0 && health_is_off_cpu(&query->health))
        buffer_printf(out, "; %.2f s with the time spent waiting", sampled);
}

static void add_head(struct document *document, const struct report *report) {
    const struct query *query = report->query;
    const struct subset *subset = query->subset;
    LOCAL_BUFFER(total);
    describe_total(report, &total);
    document_add(document, BLOCK_LINE, "%s", title_of(query));
    document_add(document, BLOCK_LINE, "%s", total.data);
    double unwound = unwound_percent(query);
    if (query->profile->unwound)
        document_add(document, BLOCK_LINE,
                     "%.1f%% of stacks unwound to their thread's first frame%s", unwound,
                     unwound > TRUSTED_PERCENT ? "" : ", so inclusive figures are lower bounds");
    LOCAL_BUFFER(filters);
    request_spell_filters(&invocation_of(query)->request, &filters);
    if (subset->whole != subset->total)
        document_add(
            document, BLOCK_LINE, "left out: %s (%.1f%%), %s%s%s%s",
            number_weight_with_unit(subset->whole - subset->total, query->subset->weight->unit)
                .text,
            subset->whole != 0 ? 100 * (subset->whole - subset->total) / subset->whole : 0,
            query->profile->main_library ? "on threads that never ran " : "",
            profile_library_name(query->profile, query->profile->main_library),
            !filters.len                   ? ""
            : query->profile->main_library ? " or by"
                                           : "by",
            buffer_string(&filters));
    document_add_warnings(document, &query->warnings);
}

static void write_title(struct sink *out, const char *title, size_t shown, size_t count) {
    if (shown < count)
        sink_printf(out, "\n## %s (top %zu of %zu)\n\n", title, shown, count);
    else
        sink_printf(out, "\n## %s (all %zu)\n\n", title, count);
}

static void write_row(struct sink *out, const struct query *query, double weight,
                      struct text name) {
    enum unit unit = query->subset->weight->unit;
    LOCAL_BUFFER(safe);
    escape_controls(&safe, name);
    struct number amount = number_weight(weight, unit);
    int width = (unit == UNIT_SAMPLES ? 7 : 9) +
                (int)(strlen(amount.text) - utf8_width(text_of(amount.text)));
    sink_printf(out, "%6.2f%%  %*s  %s\n", subset_percent(query->subset, weight), width,
                amount.text, buffer_string(&safe));
}

static void write_function(struct sink *out, const struct report *report, function_id id,
                           bool self) {
    struct query *query = report->query;
    const struct group *group = &report->functions.totals.groups.items[id];
    LOCAL_BUFFER(name);
    dropin_clip(&name, shown_name(query, id),
                invocation_of(query)->request.full_names ? SIZE_MAX : NAME_COLUMNS);
    struct site site = report->functions.hottest_lines[id];
    if (self && site.file)
        buffer_printf(&name, "  %s:%u",
                      text_base_name(profile_text(query->profile, site.file)).data, site.line);
    write_row(out, query, self ? group->self : group->total, buffer_text(&name));
}

static void add_stack_name(struct buffer *out, const struct profile *profile, function_id id) {
    LOCAL_BUFFER(brief);
    short_name_append(&brief, text_of(profile_function_name(profile, id)));
    const char *start = buffer_string(&brief) + brief.len;
    for (size_t parts = 0; start > buffer_string(&brief); start--)
        if (text_ends_with(text_between(buffer_string(&brief), start), "::") &&
            ++parts == STACK_NAME_PARTS)
            break;
    const char *library = label_library(profile, id);
    buffer_printf(out, "%s%s%s", library ? library : "", library ? "!" : "",
                  brief.len && brief.data[0] == '<' ? brief.data : start);
}

static void describe_stack(const struct subset *subset, stack_id stack, struct buffer *out) {
    SCOPED(vector_free) u32_vector functions = {0};
    subset_stack_functions(subset, stack, &functions);
    size_t first = functions.len - MIN(functions.len, STACK_FRAMES);
    buffer_add_string(out, first ? "..." : "");
    for (size_t i = first; i < functions.len; i++) {
        buffer_add_string(out, i ? ";" : "");
        add_stack_name(out, subset->profile, functions.items[i]);
    }
}

static void write_sections(struct sink *out, const struct report *report) {
    const struct query *query = report->query;
    write_title(out, "self time by crate", report->crates.order.len, report->crates_with_self);
    for (size_t rank = 0; rank < report->crates.order.len; rank++) {
        const struct group *crate = ranking_group(&report->crates, rank);
        write_row(out, query, crate->self, text_of(crate->name));
    }
    write_title(out, "self time by symbol", report->functions.order.len, report->with_self);
    VECTOR_EACH (id, &report->functions.order) {
        write_function(out, report, *id, true);
    }
    write_title(out, "time on the stack, inclusive", report->by_total.len,
                report->functions.present);
    VECTOR_EACH (id, &report->by_total) {
        write_function(out, report, *id, false);
    }
    sink_printf(out, "\n## hottest stacks, by self time (top %zu of %zu)\n\n",
                report->paths.hottest.len, report->paths.count);
    VECTOR_EACH (path, &report->paths.hottest) {
        LOCAL_BUFFER(stack);
        describe_stack(query->subset, path->stack, &stack);
        write_row(out, query, path->weight, buffer_text(&stack));
    }
}

static bool write_text(const struct report *report) {
    const struct invocation *invocation = invocation_of(report->query);
    SCOPED(sink_drop) struct sink *out = result_open(invocation);
    if (!out)
        return false;
    SCOPED(document_free) struct document head = {0};
    add_head(&head, report);
    document_write_text(&head, (struct text_style){.width = SIZE_MAX}, out);
    write_sections(out, report);
    return sink_commit(out, invocation->err);
}

// The same functions, ranked by total weight. Borrows from the report.
static struct ranking inclusive_ranking(const struct report *report) {
    struct ranking inclusive = report->functions;
    inclusive.sort = SORT_TOTAL;
    inclusive.order = report->by_total;
    return inclusive;
}

static bool write_tables(const struct report *report) {
    static const struct column columns[] = {{"Self", "self", COLUMN_WEIGHT},
                                            {"Self%", "self_percent", COLUMN_PERCENT},
                                            {"Stack", "name", COLUMN_NAME}};
    struct query *query = report->query;
    struct ranking inclusive = inclusive_ranking(report);
    SCOPED(document_free) struct document document = {0};
    add_head(&document, report);
    document_add(&document, BLOCK_HEADING, "Self time by crate");
    ranking_add_table(&document, query, &report->crates, SIZE_MAX);
    document_add(&document, BLOCK_HEADING, "Self time by symbol");
    ranking_add_table(&document, query, &report->functions, SIZE_MAX);
    document_add(&document, BLOCK_HEADING, "Time on the stack, inclusive");
    ranking_add_table(&document, query, &inclusive, SIZE_MAX);
    VECTOR_LAST(&document.blocks).table->key = "inclusive";
    document_add(&document, BLOCK_HEADING, "Hottest stacks");
    struct table *table = document_add_table(&document, "stacks", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    VECTOR_EACH (path, &report->paths.hottest) {
        LOCAL_BUFFER(stack);
        describe_stack(query->subset, path->stack, &stack);
        table_add_row(table,
                      (struct cell[]){{.number = path->weight},
                                      {.number = subset_percent(query->subset, path->weight)},
                                      {.text = arena_copy(&document.text, buffer_text(&stack))}});
    }
    bool shows_warnings = invocation_of(query)->shared.format != FORMAT_CSV;
    return result_write(invocation_of(query), &document, shows_warnings ? NULL : &query->warnings);
}

static bool write_json(const struct report *report) {
    const struct query *query = report->query;
    const struct profile *profile = query->profile;
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
    json_put_string(&json, "label", title_of(query));
    json_put_known_string(&json, "binary", profile_library_name(profile, profile->main_library));
    json_put_number(&json, "cpu", report->cpu);
    json_put_integer(&json, "threads", (int64_t)query->health.threads);
    json_put_integer(&json, "processes", (int64_t)query->health.processes);
    json_put_number(&json, "unwound_percent",
                    profile->unwound ? unwound_percent(query) : (double)NAN);
    struct ranking inclusive = inclusive_ranking(report);
    json_put_ranking(&json, "crates", query, &report->crates);
    json_put_ranking(&json, "functions", query, &report->functions);
    json_put_ranking(&json, "inclusive", query, &inclusive);
    json_put_paths(&json, query->subset, &report->paths);
    return json_result_close(&json, invocation_of(query));
}

// Threads that never ran the profiled binary belong to whatever started it.
static bool open_for_main_binary(struct loaded *loaded, struct invocation *invocation) {
    struct needs needs = {.keep = KEEP_PLACES | KEEP_CPU, .totals = true, .full_labels = true};
    loaded->session = load_session(invocation, invocation_files(invocation, 0), needs.keep);
    if (!loaded->session)
        return false;
    const struct profile *profile = loaded->session->profile;
    struct request request = invocation->request;
    if (request.selection.binary && !profile->main_library)
        return error_set(
            invocation->err, STATUS_USAGE,
            "--binary: the profile has no frames of %s; 'profq info' lists its libraries",
            request.selection.binary);
    if (profile->main_library)
        request.selection.binary = profile_library_name(profile, profile->main_library);
    bool opened = query_open(&loaded->query, loaded->session, &request, needs, invocation->err);
    loaded->query.request = invocation->request; // the filters are shown as they were typed
    return opened;
}

enum { PART_RANKINGS, PART_PATHS, PART_COUNT };

// The two take about as long, and only the first makes anything in the subset.
static void compute_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    struct report *report = context;
    const struct invocation *invocation = invocation_of(report->query);
    const struct settings *settings = invocation->settings;
    if (part == PART_PATHS) {
        report->paths = paths_compute(report->query->subset, settings->stacks);
    } else {
        report->crates = ranking_make(report->query, BY_CRATE, SORT_SELF, invocation->shared.top);
        report->functions =
            ranking_make(report->query, BY_FUNCTION, SORT_SELF, invocation->shared.top);
    }
}

static bool run(struct invocation *invocation) {
    struct shared_options *shared = &invocation->shared;
    SCOPED(loaded_free) struct loaded loaded = {.invocation = invocation};
    if (!open_for_main_binary(&loaded, invocation))
        return false;
    SCOPED(report_free)
    struct report report = {.query = &loaded.query,
                            .cpu = loaded.query.subset->weight->has_cpu ? loaded.query.health.cpu
                                                                        : (double)NAN};
    workers_run(invocation->request.read.input.jobs, PART_COUNT, compute_part, &report);
    report.by_total =
        totals_rank(&report.functions.totals, loaded.query.subset, SORT_TOTAL, shared->top, NULL);
    report.crates_with_self = keep_rows_with_self(&report.crates);
    report.with_self = keep_rows_with_self(&report.functions);
    return result_is_json(invocation)      ? write_json(&report)
           : shared->format == FORMAT_TEXT ? write_text(&report)
                                           : write_tables(&report);
}

static const struct option options[] = {
    {"label", 0, OPTION_TEXT, offsetof(struct settings, label), "TEXT", "the report's first line"},
    {"stacks", 0, OPTION_COUNT, offsetof(struct settings, stacks), "N",
     "how many stacks to list (default 20)"},
    {0},
};

static const char *const examples[] = {
    "profq report profile.json.gz --label 'render scene.ron'",
    "The whole report.",
    "profq report profile.json.gz --binary target/release/render",
    "Leave out a wrapper script's threads.",
    NULL,
};

const struct command report_command = {
    .name = "report",
    .operands = "PROFILE",
    .summary = "Report by crate, symbol and stack, like samply_report.py",
    .description = "Counts only threads that ran the main binary, and says how much it left out.",
    .examples = examples,
    .drop_in = true,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.stacks = 20},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 40,
    .run = run,
};
