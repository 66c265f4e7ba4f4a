// profq tables: the three Markdown files of samply_tables.py.
#include "engine/dropin/tables.h"
#include "cli/dropin/dropin.h"
#include "cli/dropin/tables_escape.h"
#include "model/numbers.h"

#include <errno.h>
#include <sys/stat.h>

enum { LEAVES_WITH_CALLERS = 40 };

struct settings {
    const char *profile, *out_dir, *label;
    size_t top_n, callers_n;
};

// A result, and how to write it.
struct tables {
    const struct settings *settings;
    const struct tables_result *result;
    const char *heading; // "CPU ms"
    const char *unit;    // "ms"
};

// Names the weight that was read, which differs from the one asked for if the file lacks that.
static void name_weight(struct tables *tables) {
    const struct profile *profile = tables->result->query->profile;
    struct text weight = profile_text(profile, tables->result->query->subset->weight->name);
    static const char *const headings[] = {"Samples", "ms", "Bytes", "Count"};
    static const char *const units[] = {"samples", "ms", "bytes", "counted"};
    tables->heading = headings[tables->result->query->subset->weight->unit];
    tables->unit = units[tables->result->query->subset->weight->unit];
    if (tables->result->query->subset->weight->unit == UNIT_NANOSECONDS &&
        (text_is(weight, "cpu") || text_is(weight, "wall")))
        tables->heading = text_is(weight, "cpu") ? "CPU ms" : "Wall ms";
}

static struct number amount(const struct tables *tables, double weight) {
    return tables->result->query->subset->weight->unit == UNIT_NANOSECONDS
               ? number_grouped(weight / 1e6, 1)
               : number_exact(weight);
}

static void write_rows(struct sink *out, const struct tables *tables, const leaf_shares *rows,
                       size_t limit, double whole) {
    sink_string(out, "| -: | --: | --: | --- |\n");
    for (size_t i = 0; i < rows->len && (!limit || i < limit); i++) {
        const struct leaf_share *row = &rows->items[i];
        LOCAL_BUFFER(name);
        table_name_escape(&name, table_name(&tables->result->names, row->group));
        sink_printf(out, "| %zu | %s | %5.1f%% | %s |\n", i + 1, amount(tables, row->weight).text,
                    whole != 0 ? 100 * row->weight / whole : 0, buffer_string(&name));
    }
}

static void write_leaves(struct sink *out, const struct tables *tables) {
    const struct settings *settings = tables->settings;
    sink_printf(out, "| # | %s | %% | Leaf |\n", tables->heading);
    write_rows(out, tables, &tables->result->leaves.by_self, settings->top_n,
               tables->result->query->subset->magnitude);
}

static void write_inclusive(struct sink *out, const struct tables *tables) {
    const struct settings *settings = tables->settings;
    sink_printf(out, "| # | Inclusive %s | Samples %% | Function |\n", tables->heading);
    write_rows(out, tables, &tables->result->leaves.by_total, settings->top_n,
               tables->result->query->subset->magnitude);
}

static size_t leaves_with_callers(const struct settings *settings) {
    return settings->top_n ? MIN(settings->top_n, LEAVES_WITH_CALLERS) : LEAVES_WITH_CALLERS;
}

static void write_callers(struct sink *out, const struct tables *tables) {
    const struct settings *settings = tables->settings;
    const struct subset *subset = tables->result->query->subset;
    sink_printf(out, "| # | Leaf %s | Leaf %% | Leaf |\n", tables->heading);
    write_rows(out, tables, &tables->result->leaves.by_self, leaves_with_callers(settings),
               subset->magnitude);
    sink_string(out, "\n### Top immediate callers per hot leaf\n\n");
    for (size_t rank = 0; rank < tables->result->leaves.callers.len; rank++) {
        const struct leaf_share *leaf = &tables->result->leaves.by_self.items[rank];
        LOCAL_BUFFER(name);
        markdown_code(&name, text_of(table_name(&tables->result->names, leaf->group)));
        sink_printf(out, "#### Leaf: %s (%s %s, %.1f%%)\n", buffer_string(&name),
                    amount(tables, leaf->weight).text, tables->unit,
                    subset_percent(subset, leaf->weight));
        sink_printf(out, "| # | Caller %s | Caller %% of leaf | Caller |\n", tables->heading);
        write_rows(out, tables, &tables->result->leaves.callers.items[rank], settings->callers_n,
                   leaf->weight);
        sink_char(out, '\n');
    }
}

static bool make_folders(const char *folder, struct error *err) {
    LOCAL_BUFFER(path);
    struct text rest = text_of(folder);
    for (struct text part; text_split(&rest, '/', &part);) {
        buffer_printf(&path, "%.*s/", TEXT_ARG(part));
        if (mkdir(path.data, 0777) != 0 && errno != EEXIST)
            return error_set(err, STATUS_NO_RESOURCE, "%s: cannot make this folder: %s", path.data,
                             strerror(errno));
    }
    return true;
}

static bool write_files(const struct invocation *invocation, const struct tables *tables) {
    static const struct {
        const char *stem;
        bool names_weight;
        void (*write)(struct sink *out, const struct tables *tables);
    } files[] = {{"top_leaves", true, write_leaves},
                 {"top_inclusive", true, write_inclusive},
                 {"leaf_callers", false, write_callers}};
    const struct settings *settings = invocation->settings;
    SCOPED(sink_drop) struct sink *listing = sink_open(NULL, NULL, invocation->err);
    sink_string(listing, "Wrote:\n");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        LOCAL_BUFFER(path);
        buffer_printf(&path, "%s%s%s_%s%s%s.md", settings->out_dir,
                      text_ends_with(text_of(settings->out_dir), "/") ? "" : "/", files[i].stem,
                      settings->label, files[i].names_weight ? "_" : "",
                      files[i].names_weight ? invocation->request.selection.weight : "");
        SCOPED(sink_drop) struct sink *out = delivery_open_path(invocation, path.data);
        if (!out)
            return false;
        files[i].write(out, tables);
        if (!sink_commit(out, invocation->err))
            return false;
        sink_printf(listing, " %s\n", path.data);
    }
    return sink_commit(listing, invocation->err);
}

static bool check_arguments(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    struct selection *selection = &invocation->request.selection;
    const char *missing = !settings->profile                          ? "--profile PROFILE"
                          : !settings->out_dir || !*settings->out_dir ? "--out-dir DIR"
                          : !settings->label                          ? "--label TEXT"
                                                                      : NULL;
    if (missing)
        return error_set(invocation->err, STATUS_USAGE, "tables: needs %s", missing);
    selection->weight = selection->weight ? selection->weight : "cpu";
    invocation->request.read.weight_may_fall_back = strcmp(selection->weight, "cpu") == 0 ||
                                                    strcmp(selection->weight, "wall") == 0 ||
                                                    strcmp(selection->weight, "samples") == 0;
    bool bad_label = strchr(settings->label, '/');
    if (bad_label || strchr(selection->weight, '/'))
        return error_set(invocation->err, STATUS_USAGE,
                         "%s: '%s' becomes part of a file name, so it cannot hold '/'",
                         bad_label ? "--label" : "--weight",
                         bad_label ? settings->label : selection->weight);
    return true;
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {.totals = true};
    if (!check_arguments(invocation) ||
        !load_query(&loaded, invocation,
                    (struct profile_files){.paths = &settings->profile, .count = 1}, needs))
        return false;
    SCOPED(tables_result_free)
    struct tables_result result = tables_answer(&loaded.query, leaves_with_callers(settings));
    struct tables tables = {.settings = settings, .result = &result};
    name_weight(&tables);
    if (!make_folders(settings->out_dir, invocation->err) || !write_files(invocation, &tables))
        return false;
    SCOPED(rendering_free) struct rendering notes = {0};
    dropin_add_asides(&notes, &loaded.query, &result.warnings);
    delivery_print_asides(&notes, invocation);
    return true;
}

static const struct option options[] = {
    {"profile", 0, OPTION_TEXT, offsetof(struct settings, profile), "PROFILE",
     "the profile to read"},
    {"out-dir", 0, OPTION_TEXT, offsetof(struct settings, out_dir), "DIR",
     "where to write; it is made if need be"},
    {"label", 0, OPTION_TEXT, offsetof(struct settings, label), "TEXT",
     "goes into the files' names"},
    {"top-n", 0, OPTION_COUNT, offsetof(struct settings, top_n), "N",
     "rows in each table (default 60)"},
    {"callers-n", 0, OPTION_COUNT, offsetof(struct settings, callers_n), "N",
     "callers of each leaf (default 10)"},
    {0},
};

static const char *const examples[] = {
    "profq tables --profile profile.json.gz --out-dir reports --label rust",
    "Three files in reports/, by CPU time.",
    NULL,
};

const struct command tables_command = {
    .name = "tables",
    .operands = "--profile PROFILE --out-dir DIR --label TEXT",
    .summary = "Write Markdown tables of leaves and callers, like samply_tables.py",
    .description = "The default weight is cpu. A file without cpu or wall gives samples, and the "
                   "columns say so.",
    .examples = examples,
    .drop_in = true,
    .options = options,
    .default_settings = &(const struct settings){.top_n = 60, .callers_n = 10},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_PROFILE | OPTIONS_NAMES | OPTIONS_RESOURCES,
    .run = run,
};
