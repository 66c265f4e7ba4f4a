// profq analyze: the modes and layout of samply_analyze.py.
#include "cli/dropin/analyze.h"

#include "cli/bridge.h"
#include "model/numbers.h"

#include <math.h>

enum { LIBRARIES_SHOWN = 10, LIBRARY_COLUMNS = 40, NAME_COLUMNS = 80, JSON_FUNCTIONS = 100 };

struct analysis {
    struct query *query;
    struct ranking functions;
    struct string_pool library_names;
    string_id *library_of;   // by function
    struct totals libraries; // by id in `library_names`; `count` is of functions
    u32_vector library_order;
};

static void analysis_free(struct analysis *analysis) {
    ranking_free(&analysis->functions);
    string_pool_free(&analysis->library_names);
    memory_free(analysis->library_of);
    totals_free(&analysis->libraries);
    vector_free(&analysis->library_order);
}

static uint32_t library_at(void *context, frame_id frame, uint32_t level) {
    const struct analysis *analysis = context;
    return analysis->library_of[subset_site(analysis->query->subset, frame, level)->function];
}

static void add_up_libraries(struct analysis *analysis) {
    const struct profile *profile = analysis->query->profile;
    const struct subset *subset = analysis->query->subset;
    analysis->library_of = NEW_ARRAY(string_id, profile->functions.len);
    for (function_id id = 0; id < profile->functions.len; id++) {
        const char *name = profile_library_name(profile, profile->functions.items[id].library);
        analysis->library_of[id] =
            string_pool_intern(&analysis->library_names, text_of(*name ? name : "unknown"));
    }
    size_t count = string_pool_count(&analysis->library_names);
    analysis->libraries = totals_compute_custom(subset, count, library_at, analysis, TOTALS_TOTAL);
    struct group *groups = analysis->libraries.groups.items;
    for (string_id id = 0; id < count; id++) {
        groups[id].name = string_pool_get(&analysis->library_names, id).data;
        groups[id].count = 0;
    }
    VECTOR_EACH (id, &analysis->functions.order) {
        groups[analysis->library_of[*id]].count++;
    }
    analysis->library_order = totals_rank(&analysis->libraries, subset, SORT_SELF, 0, NULL);
}

static const char *library_name(const struct analysis *analysis, function_id id) {
    return string_pool_get(&analysis->library_names, analysis->library_of[id]).data;
}

// --lib chooses rows, and changes no figure.
static void keep_chosen_rows(struct analysis *analysis) {
    const struct analyze_settings *settings = invocation_of(analysis->query)->settings;
    u32_vector *order = &analysis->functions.order;
    size_t kept = 0;
    for (size_t rank = 0; rank < order->len && (!settings->top || kept < settings->top); rank++)
        if (!settings->library ||
            strcasestr(library_name(analysis, order->items[rank]), settings->library))
            order->items[kept++] = order->items[rank];
    order->len = kept;
}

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

void analyze_write_name(struct sink *out, const struct invocation *invocation, const char *name,
                        size_t columns) {
    LOCAL_BUFFER(clipped);
    dropin_clip(&clipped, name, invocation->request.full_names ? SIZE_MAX : columns);
    sink_printf(out, "%s\n", buffer_string(&clipped));
}

static void write_libraries(struct sink *out, const struct analysis *analysis) {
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

static void write_summary(struct sink *out, const struct analysis *analysis) {
    const struct query *query = analysis->query;
    const struct analyze_settings *settings = invocation_of(query)->settings;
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
    for (size_t rank = 0; rank < analysis->functions.order.len; rank++) {
        const struct group *group = ranking_group(&analysis->functions, rank);
        sink_printf(
            out, "%8s %6.1f%% %6.1f%%  ",
            (unit == UNIT_SAMPLES ? number_exact(group->self) : number_weight(group->self, unit))
                .text,
            subset_percent(query->subset, group->self),
            subset_percent(query->subset, group->total));
        analyze_write_name(out, invocation_of(query), group->name, NAME_COLUMNS);
    }
}

static void put_libraries(struct json_writer *json, const struct analysis *analysis) {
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

static bool write_json(const struct analysis *analysis) {
    const struct query *query = analysis->query;
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
    json_put_number(&json, "total_samples", query->subset->total);
    put_libraries(&json, analysis);
    json_put_array(&json, "functions");
    for (size_t rank = 0; rank < MIN(analysis->functions.order.len, JSON_FUNCTIONS); rank++) {
        const struct group *group = ranking_group(&analysis->functions, rank);
        json_put_object(&json, NULL);
        json_put_string(&json, "name", group->name);
        json_put_string(&json, "library", library_name(analysis, group->function));
        json_put_number(&json, "self_samples", group->self);
        json_put_number(&json, "total_samples", group->total);
        json_put_number(&json, "self_pct",
                        round(subset_percent(query->subset, group->self) * 100) / 100);
        json_put_number(&json, "total_pct",
                        round(subset_percent(query->subset, group->total) * 100) / 100);
        json_end_object(&json);
    }
    json_end_array(&json);
    return json_result_close(&json, invocation_of(query));
}

bool analyze_write_result(const struct invocation *invocation, const struct buffer *text) {
    SCOPED(sink_drop) struct sink *out = result_open(invocation);
    if (!out)
        return false;
    if (invocation->shared.format == FORMAT_MARKDOWN)
        markdown_write_fenced(text, "text", out);
    else
        sink_write(out, buffer_text(text));
    return sink_commit(out, invocation->err);
}

// Without an analysis, the mode is --callers, --callees or --tree.
static bool write_text(const struct query *query, const struct analysis *analysis) {
    const struct analyze_settings *settings = invocation_of(query)->settings;
    LOCAL_BUFFER(text);
    SCOPED(sink_drop) struct sink *memory = sink_to_buffer(&text);
    if (analysis)
        write_summary(memory, analysis);
    else if (settings->callers || settings->callees)
        analyze_write_calls(memory, query);
    else
        analyze_write_tree(memory, query);
    if (!sink_commit(memory, invocation_of(query)->err) ||
        !analyze_write_result(invocation_of(query), &text))
        return false;
    dropin_print_notes(query);
    return true;
}

static bool run_summary(struct query *query) {
    const struct invocation *invocation = invocation_of(query);
    SCOPED(analysis_free)
    struct analysis analysis = {.query = query,
                                .functions = ranking_make(query, BY_FUNCTION, SORT_SELF, 0)};
    add_up_libraries(&analysis);
    if (result_is_json(invocation))
        return write_json(&analysis);
    keep_chosen_rows(&analysis);
    if (invocation->shared.format != FORMAT_CSV)
        return write_text(query, &analysis);
    SCOPED(document_free) struct document document = {0};
    ranking_add_table(&document, query, &analysis.functions, SIZE_MAX);
    return result_write(invocation, &document, &query->warnings);
}

// As in the script, --diff goes before --json, and --json before the other modes.
static bool run(struct invocation *invocation) {
    const struct analyze_settings *settings = invocation->settings;
    struct shared_options *shared = &invocation->shared;
    shared->format = settings->json ? FORMAT_JSON : shared->format;
    if (settings->thread)
        VECTOR_PUSH(&invocation->request.selection.threads, settings->thread);
    // Its columns are samples, so a file that has those is read in them.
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
    return has_mode && !result_is_json(invocation) ? write_text(&loaded.query, NULL)
                                                   : run_summary(&loaded.query);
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
