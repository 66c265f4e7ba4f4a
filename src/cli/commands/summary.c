// profq summary: one screen on where the time went.
#include "analysis/outline.h"
#include "cli/advice.h"
#include "cli/bridge.h"
#include "model/numbers.h"
#include "names/package.h"

#include <math.h>

enum {
    SCREEN_LINES = 50,
    GROUP_ROWS = 6,
    FUNCTION_ROWS = 12,
    OWN_ROWS = 4,
    PATH_ROWS = 8,
    ROWS_MIN = 3
};
static const double PATH_MIN_PERCENT = 2;

struct summary {
    struct query *query;
    struct ranking groups, functions;
    struct own_code own;
    outline path;
    struct advice advice;
};

// How much of each part to show.
struct portions {
    size_t warnings, groups, functions, own, path;
};

static void summary_free(struct summary *summary) {
    ranking_free(&summary->groups);
    ranking_free(&summary->functions);
    own_code_free(&summary->own);
    vector_free(&summary->path);
    advice_free(&summary->advice);
}

static bool has_packages(const struct profile *profile) {
    LOCAL_BUFFER(scratch);
    for (function_id id = 0; id < profile->functions.len; id++)
        if (package_of_function(profile, id, &scratch).len)
            return true;
    return false;
}

static bool has_rust(const struct profile *profile) {
    VECTOR_EACH (function, &profile->functions) {
        if (text_ends_with(profile_text(profile, function->file), ".rs") ||
            text_starts_with(profile_text(profile, function->name), "core::"))
            return true;
    }
    return false;
}

// The first of these groupings that divides the self weight.
static struct ranking rank_groups(const struct query *query) {
    const enum group_by choices[] = {has_packages(query->profile) ? BY_CRATE : BY_LIBRARY, BY_FILE,
                                     BY_THREAD};
    for (size_t i = 0;; i++) {
        struct ranking ranking = ranking_make(query, choices[i], SORT_SELF, GROUP_ROWS);
        bool divides = ranking.order.len > 1 && ranking_group(&ranking, 1)->self != 0;
        if (divides || i + 1 == COUNT_OF(choices))
            return ranking;
        ranking_free(&ranking);
    }
}

// How much a frame of the hot path tells: the user's own code first, then where weight leaves it.
static double *rate_frames(const struct summary *summary) {
    const outline *path = &summary->path;
    const bool *own = summary->own.functions;
    double *ratings = NEW_ARRAY(double, path->len);
    for (size_t i = 0; i < path->len; i++) {
        const struct outline_line *line = &path->items[i];
        bool is_end = i + 1 == path->len;
        double leaving =
            subset_percent(summary->query->subset, line->total - (is_end ? 0 : line[1].total));
        ratings[i] = is_end ? HUGE_VAL : fabs(leaving) + (own[line->function] ? 100 : 0);
    }
    return ratings;
}

static bool *choose_frames(const struct summary *summary, size_t rows) {
    size_t len = summary->path.len;
    OWNED double *ratings = rate_frames(summary);
    bool *chosen = NEW_ZEROED(bool, len);
    for (size_t taken = 0; taken < MIN(rows, len); taken++) {
        size_t best = len;
        for (size_t i = len; i-- > 0;)
            if (!chosen[i] && (best == len || ratings[i] > ratings[best]))
                best = i;
        chosen[best] = true;
    }
    return chosen;
}

static void add_hot_path(struct document *document, const struct summary *summary, size_t rows) {
    static const struct column columns[] = {
        {"Total%", "total_percent", COLUMN_PERCENT},
        {"Self%", "self_percent", COLUMN_PERCENT},
        {"Depth", "depth", COLUMN_COUNT},
        {"Function", "name", COLUMN_NAME},
    };
    struct query *query = summary->query;
    OWNED bool *chosen = choose_frames(summary, rows);
    document_add(document, BLOCK_HEADING, "Hot path: the heaviest callee at each step%s",
                 memchr(chosen, false, summary->path.len) ? ", main frames only" : "");
    struct table *table = document_add_table(document, "hot_path", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    for (size_t i = 0; i < summary->path.len; i++) {
        const struct outline_line *line = &summary->path.items[i];
        if (chosen[i])
            table_add_row(table,
                          (struct cell[]){{.number = subset_percent(query->subset, line->total)},
                                          {.number = subset_percent(query->subset, line->self)},
                                          {.number = line->depth},
                                          {.text = shown_name(query, line->function)}});
    }
}

static void add_own_code(struct document *document, const struct summary *summary, size_t rows) {
    static const struct column columns[] = {
        {"Weight", "self", COLUMN_WEIGHT},
        {"Share", "self_percent", COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},
        {"Function", "name", COLUMN_NAME},
    };
    struct query *query = summary->query;
    document_add(document, BLOCK_HEADING,
                 "Your code, with the library code that it calls (--mine)");
    struct table *table = document_add_table(document, "own_code", query->subset->weight->unit,
                                             columns, COUNT_OF(columns));
    for (size_t i = 0; i < rows; i++) {
        struct call_edge charged = summary->own.charged.items[i];
        double percent = subset_percent(query->subset, charged.weight);
        table_add_row(table, (struct cell[]){{.number = charged.weight},
                                             {.number = percent},
                                             {.number = percent},
                                             {.text = shown_name(query, charged.function)}});
    }
}

// Only Rust's users call their packages crates.
static void add_groups(struct document *document, const struct summary *summary, size_t rows) {
    struct ranking groups = summary->groups;
    const char *title = NULL;
    if (groups.key.by == BY_CRATE && !has_rust(summary->query->profile)) {
        title = "Package";
        document_add(document, BLOCK_HEADING, "Top packages of %zu (--by crate)", groups.present);
    } else {
        document_add(document, BLOCK_HEADING, "Top %s of %zu", group_plural(groups.key.by),
                     groups.present);
    }
    struct rendering to = rendering_of(summary->query);
    document_add_ranking(document, &to, summary->query, &groups, rows, title);
}

static void add_head(struct document *document, const struct query *query, size_t warning_count) {
    LOCAL_BUFFER(source);
    LOCAL_BUFFER(amount);
    describe_source(query, &source);
    describe_amount(query, &amount);
    document_add(document, BLOCK_HEADING, "%s", buffer_string(&source));
    document_add(document, BLOCK_LINE, "%s", buffer_string(&amount));
    document_add_filters(document, query);
    for (size_t i = 0; i < warning_count; i++)
        document_add(document, BLOCK_WARNING, "%s", query->warnings.list.items[i].message);
    if (warning_count < query->warnings.list.len)
        document_add(document, BLOCK_WARNING, "%zu more; 'profq info' shows them all",
                     query->warnings.list.len - warning_count);
}

static struct document compose(const struct summary *summary, struct portions portions) {
    struct query *query = summary->query;
    struct document document = {0};
    add_head(&document, query, portions.warnings);
    if (summary->groups.present > 1 && portions.groups)
        add_groups(&document, summary, portions.groups);
    if (summary->functions.present) {
        document_add(&document, BLOCK_HEADING, "Top functions of %s",
                     number_grouped((double)summary->functions.present, 0).text);
        ranking_add_table(&document, query, &summary->functions, portions.functions);
    }
    if (portions.own)
        add_own_code(&document, summary, portions.own);
    if (summary->path.len)
        add_hot_path(&document, summary, portions.path);
    document_add(&document, BLOCK_HEADING, "Next");
    VECTOR_EACH (suggestion, &summary->advice.list) {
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

// Takes `excess` lines from the tables, the longest first; when they are at their least, a warning.
// False if nothing is left to take.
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
    if (shrunk || !portions->warnings)
        return shrunk;
    portions->warnings--;
    return true;
}

// Past these the order is by name, which says nothing.
static size_t rows_with_self_weight(const struct ranking *ranking) {
    size_t rows = ranking->order.len;
    while (rows > 1 && ranking_group(ranking, rows - 1)->self == 0)
        rows--;
    return rows;
}

static bool write_document(const struct summary *summary) {
    const struct invocation *invocation = invocation_of(summary->query);
    struct portions portions = {summary->query->warnings.list.len, summary->groups.order.len,
                                rows_with_self_weight(&summary->functions),
                                MIN(summary->own.charged.len, OWN_ROWS),
                                MIN(summary->path.len, PATH_ROWS)};
    SCOPED(document_free) struct document document = compose(summary, portions);
    SCOPED(sink_drop) struct sink *terminal = sink_open(NULL, NULL, invocation->err);
    struct text_style style = delivery_text_style(invocation, terminal);
    bool must_fit =
        invocation->shared.format == FORMAT_TEXT && invocation->shared.top == FUNCTION_ROWS;
    for (size_t lines; must_fit && (lines = count_lines(&document, style)) > SCREEN_LINES &&
                       shrink(&portions, lines - SCREEN_LINES);) {
        document_free(&document);
        document = compose(summary, portions);
    }
    bool shows_warnings = invocation->shared.format != FORMAT_CSV;
    return result_write(invocation, &document, shows_warnings ? NULL : &summary->query->warnings);
}

static bool write_json(const struct summary *summary) {
    const struct query *query = summary->query;
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
    json_put_integer(&json, "threads", (int64_t)query->health.threads);
    json_put_string(&json, "grouped_by", group_plural(summary->groups.key.by));
    json_put_ranking(&json, "groups", query, &summary->groups);
    json_put_ranking(&json, "functions", query, &summary->functions);
    json_put_array(&json, "own_code");
    for (size_t i = 0; i < MIN(summary->own.charged.len, OWN_ROWS); i++) {
        json_put_object(&json, NULL);
        json_put_function(&json, query->profile, summary->own.charged.items[i].function);
        json_put_number(&json, "weight", summary->own.charged.items[i].weight);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_put_array(&json, "hot_path");
    VECTOR_EACH (line, &summary->path) {
        json_put_object(&json, NULL);
        json_put_function(&json, query->profile, line->function);
        json_put_number(&json, "total", line->total);
        json_put_number(&json, "self", line->self);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_put_array(&json, "next");
    VECTOR_EACH (suggestion, &summary->advice.list) {
        json_put_object(&json, NULL);
        json_put_string(&json, "command", suggestion->command);
        json_put_string(&json, "reason", suggestion->reason);
        json_end_object(&json);
    }
    json_end_array(&json);
    return json_result_close(&json, invocation_of(query));
}

static bool run(struct invocation *invocation) {
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {.keep = KEEP_CPU, .totals = true};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 0), needs))
        return false;
    SCOPED(summary_free)
    struct summary summary = {
        .query = &loaded.query,
        .groups = rank_groups(&loaded.query),
        .functions = ranking_make(&loaded.query, BY_FUNCTION, SORT_SELF, invocation->shared.top),
        .path = outline_hot_path(loaded.query.subset, PATH_MIN_PERCENT)};
    summary.own = own_code_find(&loaded.query, &summary.functions);
    summary.advice = advice_make(&loaded.query, &summary.functions, &summary.own);
    return result_is_json(invocation) ? write_json(&summary) : write_document(&summary);
}

static const char *const examples[] = {
    "profq profile.json.gz",
    "The word 'summary' can be left out.",
    "profq summary perf.data --thread worker --time 2s..5s",
    "Part of a recording.",
    NULL,
};

const struct command summary_command = {
    .name = "summary",
    .operands = "PROFILE...",
    .summary = "Say on one screen where the time went (the default)",
    .description = "Shows what was recorded, warnings, the top groups and functions, the hot path, "
                   "and what to run next, in at most 50 lines unless --top asks for more.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .shared_groups = OPTIONS_USUAL,
    .default_top = FUNCTION_ROWS,
    .run = run,
};
