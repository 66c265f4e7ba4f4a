// profq report: the sections and layout of samply_report.py.
#include "engine/dropin/report.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "cli/dropin/dropin.h"
#include "model/numbers.h"
#include "names/short_name.h"
#include "output/results/stacks.h"

#include <math.h>

enum { NAME_COLUMNS = 100, STACK_FRAMES = 14, STACK_NAME_PARTS = 3 };

static void describe_total(const struct report_result *report, struct buffer *out) {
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
    double sampled = report->sampled_seconds;
    if (!isnan(report->cpu))
        buffer_printf(out, ": %.2f s of CPU", report->cpu / 1e9);
    else if (sampled > 0)
        buffer_printf(out, ": %.2f s sampled", sampled);
    buffer_printf(out, " across %zu thread(s) in %zu process(es)", query->health.threads,
                  query->health.processes);
    if (!isnan(report->cpu) && sampled > 0 && health_is_off_cpu(&query->health))
        buffer_printf(out, "; %.2f s with the time spent waiting", sampled);
}

static void add_head(struct document *document, const struct report_result *report) {
    const struct query *query = report->query;
    const struct subset *subset = query->subset;
    LOCAL_BUFFER(total);
    describe_total(report, &total);
    document_add(document, BLOCK_LINE, "%s", report->title);
    document_add(document, BLOCK_LINE, "%s", total.data);
    if (query->profile->unwound)
        document_add(document, BLOCK_LINE,
                     "%.1f%% of stacks unwound to their thread's first frame%s",
                     report->unwound_percent,
                     report->totals_are_low ? ", so inclusive figures are lower bounds" : "");
    LOCAL_BUFFER(filters);
    request_spell_filters(&query->request, &filters);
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

static void write_function(struct sink *out, const struct report_result *report, function_id id,
                           bool self) {
    const struct query *query = report->query;
    const struct group *group = &report->functions.totals.groups.items[id];
    LOCAL_BUFFER(name);
    dropin_clip(&name, query_label(query, id), query->request.full_names ? SIZE_MAX : NAME_COLUMNS);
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

static void write_sections(struct sink *out, const struct report_result *report) {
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
    write_title(out, "time on the stack, inclusive", report->inclusive.order.len,
                report->functions.present);
    VECTOR_EACH (id, &report->inclusive.order) {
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

static void write_text(struct rendering *to, const struct report_result *report) {
    SCOPED(document_free) struct document head = {0};
    add_head(&head, report);
    document_write_text(&head, (struct text_style){.width = SIZE_MAX}, to->out);
    write_sections(to->out, report);
}

static void write_tables(struct rendering *to, const struct report_result *report) {
    static const struct column columns[] = {{"Self", "self", COLUMN_WEIGHT},
                                            {"Self%", "self_percent", COLUMN_PERCENT},
                                            {"Stack", "name", COLUMN_NAME}};
    const struct query *query = report->query;
    SCOPED(document_free) struct document document = {0};
    add_head(&document, report);
    document_add(&document, BLOCK_HEADING, "Self time by crate");
    document_add_ranking(&document, to, query, &report->crates, SIZE_MAX, NULL);
    document_add(&document, BLOCK_HEADING, "Self time by symbol");
    document_add_ranking(&document, to, query, &report->functions, SIZE_MAX, NULL);
    document_add(&document, BLOCK_HEADING, "Time on the stack, inclusive");
    document_add_ranking(&document, to, query, &report->inclusive, SIZE_MAX, NULL);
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
    render_document(to, &document, to->format == FORMAT_CSV ? &query->warnings : NULL);
}

static void write_json(struct rendering *to, const struct report_result *report) {
    const struct query *query = report->query;
    const struct profile *profile = query->profile;
    struct json_writer json = json_begin_result(to, &query->warnings);
    json_put_totals(&json, query);
    json_put_string(&json, "label", report->title);
    json_put_known_string(&json, "binary", profile_library_name(profile, profile->main_library));
    json_put_number(&json, "cpu", report->cpu);
    json_put_integer(&json, "threads", (int64_t)query->health.threads);
    json_put_integer(&json, "processes", (int64_t)query->health.processes);
    json_put_number(&json, "unwound_percent",
                    profile->unwound ? report->unwound_percent : (double)NAN);
    json_put_ranking(&json, "crates", query, &report->crates);
    json_put_ranking(&json, "functions", query, &report->functions);
    json_put_ranking(&json, "inclusive", query, &report->inclusive);
    json_put_paths(&json, query->subset, &report->paths);
    json_end_object(&json);
}

static bool run(struct invocation *invocation) {
    struct report_question *question = invocation->settings;
    question->limit = invocation->shared.top;
    question->counts = format_shows_counts(invocation->shared.format);
    SCOPED(loaded_free)
    struct loaded loaded = {
        .session = load_session(invocation, invocation_files(invocation, 0), REPORT_KEEP)};
    if (!loaded.session || !report_open_query(&loaded.query, loaded.session, invocation->err))
        return false;
    SCOPED(report_result_free)
    struct report_result report = report_answer(&loaded.query, *question);
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    if (to.format == FORMAT_JSON)
        write_json(&to, &report);
    else
        (to.format == FORMAT_TEXT ? write_text : write_tables)(&to, &report);
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"label", 0, OPTION_TEXT, offsetof(struct report_question, label), "TEXT",
     "the report's first line"},
    {"stacks", 0, OPTION_COUNT, offsetof(struct report_question, stacks), "N",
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
    .default_settings = &(const struct report_question){.stacks = 20},
    .settings_size = sizeof(struct report_question),
    .shared_groups = OPTIONS_USUAL,
    .default_top = 40,
    .run = run,
};
