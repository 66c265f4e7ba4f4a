// profq analyze: the modes and layout of samply_analyze.py.
#include "cli/dropin/analyze.h"

#include "model/numbers.h"

#include <math.h>

enum { LIBRARIES_SHOWN = 10, LIBRARY_COLUMNS = 40, NAME_COLUMNS = 80, JSON_FUNCTIONS = 100 };

void analyze_write_title(struct sink *out, const char *format, ...) {
    LOCAL_BUFFER(title);
    LOCAL_BUFFER(safe);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&title, format, arguments);
    va_end(arguments);
    dropin_clip(&safe, buffer_string(&title), SIZE_MAX);
    sink_char(out, '\n');
    dropin_rule(out, "=");
    sink_printf(out, "%s\n", buffer_string(&safe));
    dropin_rule(out, "=");
}

void analyze_write_name(struct rendering *to, const char *name, size_t columns) {
    LOCAL_BUFFER(clipped);
    dropin_clip(&clipped, name, to->full_names ? SIZE_MAX : columns);
    sink_printf(to->out, "%s\n", buffer_string(&clipped));
}

static void write_libraries(struct sink *out, const struct analyze_result *analysis) {
    const struct subset *subset = analysis->query->subset;
    analyze_write_title(out, "LIBRARY BREAKDOWN (by self time)");
    sink_printf(out, "%-40s %10s %10s %8s\n", "Library", "Self %", "Total %", "Funcs");
    dropin_rule(out, "-");
    for (size_t rank = 0; rank < MIN(analysis->library_order.len, LIBRARIES_SHOWN); rank++) {
        const struct group *library =
            &analysis->libraries.groups.items[analysis->library_order.items[rank]];
        LOCAL_BUFFER(name);
        dropin_pad(&name, library->name, LIBRARY_COLUMNS);
        sink_printf(out, "%s %9.1f%% %9.1f%% %8.0f\n", name.data,
                    subset_percent(subset, library->self), subset_percent(subset, library->total),
                    library->count);
    }
}

static void write_summary(struct rendering *to, const struct analyze_result *analysis,
                          const struct analyze_settings *settings) {
    struct sink *out = to->out;
    const struct query *query = analysis->query;
    enum unit unit = query->subset->weight->unit;
    analyze_write_title(out, "PROFILE SUMMARY");
    sink_printf(out, "Total samples: %s\nUnique functions: %s\nLibraries: %zu\n",
                number_weight(query->subset->total, unit).text,
                number_grouped((double)analysis->functions.present, 0).text,
                query->profile->libraries.len - 1);
    write_libraries(out, analysis);
    analyze_write_title(out, "HOT FUNCTIONS (by self time)%s%s",
                        settings->library ? " - filtered: " : "",
                        settings->library ? settings->library : "");
    sink_printf(out, "%8s %7s %7s  Function\n", "Samples", "Self%", "Total%");
    dropin_rule(out, "-");
    VECTOR_EACH (id, &analysis->rows) {
        const struct group *group = &analysis->functions.totals.groups.items[*id];
        sink_printf(
            out, "%8s %6.1f%% %6.1f%%  ",
            (unit == UNIT_SAMPLES ? number_exact(group->self) : number_weight(group->self, unit))
                .text,
            subset_percent(query->subset, group->self),
            subset_percent(query->subset, group->total));
        analyze_write_name(to, group->name, NAME_COLUMNS);
    }
}

static void put_libraries(struct json_writer *json, const struct analyze_result *analysis) {
    json_put_object(json, "libraries");
    VECTOR_EACH (id, &analysis->library_order) {
        const struct group *library = &analysis->libraries.groups.items[*id];
        json_put_object(json, library->name);
        json_put_number(json, "self", library->self);
        json_put_number(json, "total", library->total);
        json_put_number(json, "functions", library->count);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_json(struct rendering *to, const struct analyze_result *analysis) {
    const struct query *query = analysis->query;
    struct json_writer json = json_begin_result(to, &query->warnings);
    json_put_totals(&json, query);
    json_put_number(&json, "total_samples", query->subset->total);
    put_libraries(&json, analysis);
    json_put_array(&json, "functions");
    for (size_t rank = 0; rank < MIN(analysis->functions.order.len, JSON_FUNCTIONS); rank++) {
        const struct group *group = ranking_group(&analysis->functions, rank);
        json_put_object(&json, NULL);
        json_put_string(&json, "name", group->name);
        json_put_string(&json, "library", analyze_library_name(analysis, group->function));
        json_put_number(&json, "self_samples", group->self);
        json_put_number(&json, "total_samples", group->total);
        json_put_number(&json, "self_pct",
                        round(subset_percent(query->subset, group->self) * 100) / 100);
        json_put_number(&json, "total_pct",
                        round(subset_percent(query->subset, group->total) * 100) / 100);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void write_csv(struct rendering *to, const struct analyze_result *analysis) {
    struct ranking chosen = analysis->functions;
    chosen.order = analysis->rows;
    SCOPED(document_free) struct document document = {0};
    document_add_ranking(&document, to, analysis->query, &chosen, SIZE_MAX, NULL);
    render_document(to, &document, &analysis->query->warnings);
}

bool analyze_deliver_text(struct rendering *page, const struct buffer *text,
                          const struct invocation *invocation) {
    SCOPED(rendering_free) struct rendering to = {0};
    if (!sink_commit(page->out, invocation->err) || !delivery_open(&to, invocation))
        return false;
    if (to.format == FORMAT_MARKDOWN)
        markdown_write_fenced(text, "text", to.out);
    else
        sink_write(to.out, buffer_text(text));
    buffer_add(&to.asides, buffer_text(&page->asides));
    return delivery_finish(&to, invocation);
}

static struct analyze_result ask_summary(const struct invocation *invocation,
                                         const struct query *query) {
    const struct analyze_settings *settings = invocation->settings;
    return analyze_answer(
        query, (struct analyze_question){settings->top, settings->library,
                                         format_shows_counts(invocation->shared.format)});
}

static bool run_for_people(const struct invocation *invocation, const struct query *query) {
    const struct analyze_settings *settings = invocation->settings;
    LOCAL_BUFFER(text);
    SCOPED(rendering_free)
    struct rendering page = {.full_names = query->request.full_names, .out = sink_to_buffer(&text)};
    if (settings->callers || settings->callees) {
        analyze_write_calls(&page, query, settings);
    } else if (settings->tree) {
        analyze_write_tree(&page, query, settings);
    } else {
        SCOPED(analyze_result_free) struct analyze_result analysis = ask_summary(invocation, query);
        write_summary(&page, &analysis, settings);
    }
    dropin_add_asides(&page, query, &query->warnings);
    return analyze_deliver_text(&page, &text, invocation);
}

static bool run_for_programs(const struct invocation *invocation, const struct query *query) {
    SCOPED(analyze_result_free) struct analyze_result analysis = ask_summary(invocation, query);
    SCOPED(rendering_free) struct rendering to = {0};
    if (!delivery_open(&to, invocation))
        return false;
    (to.format == FORMAT_JSON ? write_json : write_csv)(&to, &analysis);
    return delivery_finish(&to, invocation);
}

// As in the script, --diff goes before --json, and --json before the other modes.
static bool run(struct invocation *invocation) {
    const struct analyze_settings *settings = invocation->settings;
    struct shared_options *shared = &invocation->shared;
    shared->format = settings->json ? FORMAT_JSON : shared->format;
    if (settings->thread)
        VECTOR_PUSH(&invocation->request.selection.threads, settings->thread);
    // The script's columns are samples, so those are the default weight wherever a file has them.
    invocation->request.read.weight_may_fall_back = !invocation->request.selection.weight;
    invocation->request.selection.weight =
        invocation->request.selection.weight ? invocation->request.selection.weight : "samples";
    bool has_mode = settings->callers || settings->callees || settings->tree;
    if (shared->format == FORMAT_CSV && (has_mode || settings->diff))
        return error_set(invocation->err, STATUS_USAGE,
                         "analyze: CSV is only for the function table; use 'profq calls', 'profq "
                         "tree' or 'profq diff'");
    if (settings->diff)
        return analyze_run_diff(invocation);
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {.totals = true};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), needs))
        return false;
    return format_is_for_people(shared->format) ? run_for_people(invocation, &loaded.query)
                                                : run_for_programs(invocation, &loaded.query);
}

#define AT(member) offsetof(struct analyze_settings, member)

static const struct option options[] = {
    {"top", 'n', OPTION_COUNT, AT(top), "N", "rows of the table (default 20)"},
    {"lib", 'l', OPTION_TEXT, AT(library), "TEXT",
     "only rows of libraries with this in their name"},
    {"thread", 't', OPTION_TEXT, AT(thread), "TEXT", "only threads with this in their name"},
    {"callers", 'c', OPTION_TEXT, AT(callers), "TEXT",
     "callers of the heaviest function with this in its name"},
    {"callees", 0, OPTION_TEXT, AT(callees), "TEXT", "its callees"},
    {"tree", 0, OPTION_FLAG, AT(tree), NULL, "the call tree"},
    {"tree-depth", 0, OPTION_COUNT, AT(tree_depth), "N", "levels under each root (default 5)"},
    {"min-pct", 0, OPTION_NUMBER, AT(min_percent), "P", "the least share in the tree (default 1)"},
    {"json", 'j', OPTION_FLAG, AT(json), NULL, "write JSON"},
    {"diff", 'd', OPTION_TEXT, AT(diff), "PROFILE", "compare shares with this later profile"},
    {0},
};

static const char *const examples[] = {
    "profq analyze profile.json.gz -n 30 -l myapp",
    "The 30 hottest functions of one library.",
    "profq analyze before.json.gz --diff after.json.gz",
    "The largest changes in share.",
    NULL,
};

const struct command analyze_command = {
    .name = "analyze",
    .operands = "PROFILE",
    .summary = "Summarize libraries, functions and callers, like samply_analyze.py",
    .examples = examples,
    .drop_in = true,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings =
        &(const struct analyze_settings){.top = 20, .tree_depth = 5, .min_percent = 1},
    .settings_size = sizeof(struct analyze_settings),
    .shared_groups = OPTIONS_USUAL,
    .run = run,
};
