#include "output/results/summary.h"

#include "model/numbers.h"
#include "names/stable_name.h"
#include "output/results/description.h"
#include "output/results/ranking.h"

enum {
    SCREEN_LINES = 50,
    PATH_ROWS = 6,
    ROWS_MIN = 3,
    WARNINGS_KEPT = 3,
    LEFTOVER_PERCENT_MIN = 1,
    OTHER_EXPLAINED_PERCENT = 10
};

// How many rows of each part to show.
struct portions {
    size_t warnings, groups, functions, own, path, advice;
};

static void add_hot_path(struct document *document, const struct rendering *to,
                         const struct summary_result *summary, size_t rows) {
    static const struct column columns[] = {
        {"Total%", "total_percent", COLUMN_PERCENT},
        {"Self%", "self_percent", COLUMN_PERCENT},
        {"Depth", "depth", COLUMN_COUNT},
        {"Function", "name", COLUMN_NAME},
    };
    const struct query *query = summary->query;
    OWNED bool *chosen = NEW_ZEROED(bool, summary->path.len);
    for (size_t i = 0; i < rows; i++)
        chosen[summary->path_order.items[i]] = true;
    document_add(document, BLOCK_HEADING, "Hot path: the heaviest callee at each step%s",
                 rows < summary->path.len ? ", main frames only" : "");
    struct table *table = document_add_table(document, "hot_path", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    for (size_t i = 0; i < summary->path.len; i++) {
        const struct outline_line *line = &summary->path.items[i];
        if (chosen[i])
            table_add_row(table,
                          (struct cell[]){{.number = subset_percent(query->subset, line->total)},
                                          {.number = subset_percent(query->subset, line->self)},
                                          {.number = line->depth},
                                          {.text = rendering_name(to, query, line->function)}});
    }
}

static void add_findings(struct document *document, const struct summary_result *summary) {
    document_add(document, BLOCK_HEADING, "Findings");
    VECTOR_EACH (told, &summary->findings.list) {
        document_add(document, BLOCK_LINE, "%s:", told->message);
        document_add(document, BLOCK_COMMAND, "%s", told->command);
    }
}

static void add_charge(struct table *table, const struct subset *subset, double weight,
                       struct cell name, const char *note) {
    double percent = subset_percent(subset, weight);
    table_add_row(
        table,
        (struct cell[]){
            {.number = weight}, {.number = percent}, {.number = percent}, name, {.text = note}});
}

static bool is_unnamed(const struct summary_result *summary, const struct charge *charge) {
    return name_is_address(
        text_of(profile_function_name(summary->query->profile, charge->site.function)));
}

// The rows that make the table add up to the whole. The first `shown` named functions have rows.
static void add_leftovers(struct document *document, struct table *table,
                          const struct summary_result *summary, size_t shown) {
    const struct own_code *own = &summary->own;
    const struct subset *subset = summary->query->subset;
    struct leftover {
        double weight;
        size_t count;
    } named = {0}, unnamed = {0};
    size_t passed = 0;
    VECTOR_EACH (charge, &own->charged.list) {
        struct leftover *into = is_unnamed(summary, charge) ? &unnamed : &named;
        if (into == &unnamed || passed++ >= shown)
            *into = (struct leftover){into->weight + charge->weight, into->count + 1};
    }
    const char *names[] = {arena_printf(&document->text, "[%zu more]", named.count),
                           arena_printf(&document->text, "[%zu unnamed]", unnamed.count),
                           "[other]"};
    const double weights[] = {named.weight, unnamed.weight, own->charged.uncharged};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fabs(subset_percent(subset, weights[i])) >= LEFTOVER_PERCENT_MIN)
            add_charge(table, subset, weights[i],
                       (struct cell){.text = names[i], .tone = TONE_FAINT}, NULL);
    if (fabs(subset_percent(subset, own->charged.uncharged)) >= OTHER_EXPLAINED_PERCENT)
        document_add(document, BLOCK_NOTE, "[other] is the stacks without your code, led by %s",
                     query_label(summary->query, own->leads_the_rest));
}

static void add_own_code(struct document *document, const struct rendering *to,
                         const struct summary_result *summary, size_t rows) {
    static const struct column columns[] = {
        {"Weight", "self", COLUMN_WEIGHT},
        {"Share", "self_percent", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {"Function", "name", COLUMN_NAME},
        {"Source", NULL, COLUMN_NOTE},
    };
    const struct query *query = summary->query;
    document_add(document, BLOCK_HEADING,
                 "Your code, with the library code that it calls (--mine)");
    struct table *table = document_add_table(document, "own_code", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    bool for_people = format_is_for_people(to->format);
    VECTOR_EACH (charge, &summary->own.charged.list) {
        if (table_row_count(table) < rows && !(for_people && is_unnamed(summary, charge)))
            add_charge(table, query->subset, charge->weight,
                       (struct cell){.text = rendering_name(to, query, charge->site.function)},
                       describe_place(document, query, charge->site));
    }
    if (for_people)
        add_leftovers(document, table, summary, rows);
}

static void add_groups(struct document *document, const struct rendering *to,
                       const struct summary_result *summary, size_t rows) {
    const struct ranking *groups = &summary->groups;
    const char *word = summary->package_word;
    if (word)
        document_add(document, BLOCK_HEADING, "Top %ss of %zu%s", word, groups->present,
                     strcmp(word, "namespace") == 0 ? " (--by package)" : "");
    else
        document_add(document, BLOCK_HEADING, "Top %s of %zu", group_plural(groups->key.by),
                     groups->present);
    const char *title =
        word ? arena_printf(&document->text, "%c%s", word[0] - 'a' + 'A', word + 1) : NULL;
    document_add_ranking(document, to, summary->query, groups, rows, title);
}

static void add_head(struct document *document, const struct summary_result *summary,
                     size_t warning_count) {
    const struct query *whole = summary->whole;
    LOCAL_BUFFER(source);
    LOCAL_BUFFER(amount);
    describe_source(whole, &source);
    describe_amount(whole, &amount);
    document_add(document, BLOCK_HEADING, "%s", buffer_string(&source));
    document_add(document, BLOCK_LINE, "%s", buffer_string(&amount));
    document_add_filters(document, whole);
    double idle = whole->subset->total - summary->query->subset->total;
    if (summary->query != whole)
        document_add(
            document, BLOCK_FILTERS,
            "Idle threads are %s of that. All below is of the other %s (--no-idle).",
            number_percent(subset_percent(whole->subset, idle)).text,
            number_weight_with_unit(summary->query->subset->total, whole->subset->weight->unit)
                .text);
    const struct warnings *warnings = &summary->query->warnings;
    for (size_t i = 0; i < warning_count; i++)
        document_add(document, BLOCK_WARNING, "%s", warnings->list.items[i].message);
    if (warning_count < warnings->list.len)
        document_add(document, BLOCK_WARNING, "%zu more; 'profq info' shows them all",
                     warnings->list.len - warning_count);
}

static const struct ranking *functions_to_show(const struct rendering *to,
                                               const struct summary_result *summary) {
    bool joins = summary->joined.present && format_is_for_people(to->format);
    return joins ? &summary->joined : &summary->functions;
}

// Rows without self weight are ordered by name, so they say nothing.
static size_t rows_with_self_weight(const struct ranking *ranking) {
    size_t rows = ranking->order.len;
    while (rows > 1 && ranking_group(ranking, rows - 1)->self == 0)
        rows--;
    return rows;
}

static struct document compose(const struct rendering *to, const struct summary_result *summary,
                               struct portions portions) {
    const struct query *query = summary->query;
    struct document document = {0};
    const struct ranking *functions = functions_to_show(to, summary);
    add_head(&document, summary, portions.warnings);
    if (summary->findings.list.len)
        add_findings(&document, summary);
    if (portions.own)
        add_own_code(&document, to, summary, portions.own);
    if (functions->present) {
        document_add(&document, BLOCK_HEADING, "Top functions of %s",
                     number_grouped((double)summary->functions.present, 0).text);
        document_add_ranking(&document, to, query, functions, portions.functions, NULL);
    }
    if (portions.groups)
        add_groups(&document, to, summary, portions.groups);
    if (portions.path)
        add_hot_path(&document, to, summary, portions.path);
    document_add(&document, BLOCK_HEADING, "Next%s",
                 !summary->advice.has_placeholder  ? ""
                 : query->session->files.count > 1 ? ", with the same files for PROFILE"
                                                   : ", once the profile is saved as a file");
    for (size_t i = 0; i < portions.advice; i++) {
        const struct suggestion *suggestion = &summary->advice.list.items[i];
        document_add(&document, BLOCK_NOTE, "%s:", suggestion->reason);
        document_add(&document, BLOCK_COMMAND, "%s", suggestion->command);
    }
    return document;
}

static size_t count_lines(const struct document *document, struct text_style style) {
    LOCAL_BUFFER(text);
    SCOPED(sink_drop) struct sink *memory = sink_to_buffer(&text);
    document_write_text(document, style, memory);
    sink_commit(memory, &(struct error){0});
    size_t lines = 0;
    for (size_t i = 0; i < text.len; i++)
        lines += text.data[i] == '\n';
    return lines;
}

// Takes `excess` rows from the tables, the longest first. If none can spare a row, drops the part
// that tells least. False if nothing is left to take.
static bool shrink(struct portions *portions, size_t excess) {
    size_t *tables[] = {&portions->groups, &portions->path, &portions->own, &portions->functions};
    bool shrunk = false;
    for (; excess > 0; excess--) {
        size_t *longest = tables[0];
        for (size_t i = 1; i < COUNT_OF(tables); i++) // functions get twice the room of the others
            if (*tables[i] > (tables[i] == &portions->functions ? 2 * *longest : *longest))
                longest = tables[i];
        longest = *longest > ROWS_MIN ? longest : &portions->functions;
        if (*longest <= ROWS_MIN)
            break;
        --*longest;
        shrunk = true;
    }
    if (shrunk)
        return true;
    if (portions->groups)
        portions->groups = 0;
    else if (portions->advice > 1)
        portions->advice--;
    else if (portions->warnings > WARNINGS_KEPT || (portions->warnings && !portions->path))
        portions->warnings--;
    else if (portions->path)
        portions->path = 0;
    else
        return false;
    return true;
}

static void write_document(const struct summary_result *summary, const struct text_style *screen,
                           struct rendering *to) {
    bool shows_groups =
        format_is_for_people(to->format) ? summary->groups_tell : summary->groups.present > 1;
    struct portions portions = {
        .warnings = summary->query->warnings.list.len,
        .groups = shows_groups ? summary->groups.order.len : 0,
        .functions = rows_with_self_weight(functions_to_show(to, summary)),
        .own = summary->own.tells ? MIN(summary->own.charged.list.len, SUMMARY_OWN_ROWS) : 0,
        .path = MIN(summary->path.len, PATH_ROWS),
        .advice = summary->advice.list.len};
    SCOPED(document_free) struct document document = compose(to, summary, portions);
    bool must_fit = to->format == FORMAT_TEXT && screen;
    for (size_t lines; must_fit && (lines = count_lines(&document, *screen)) > SCREEN_LINES &&
                       shrink(&portions, lines - SCREEN_LINES);) {
        document_free(&document);
        document = compose(to, summary, portions);
    }
    bool shows_warnings = to->format != FORMAT_CSV;
    render_document(to, &document, shows_warnings ? NULL : &summary->query->warnings);
}

void summary_render(const struct summary_result *summary, const struct text_style *screen,
                    struct rendering *to) {
    if (to->format == FORMAT_JSON)
        summary_render_json(summary, NULL, NULL, to);
    else
        write_document(summary, screen, to);
}
