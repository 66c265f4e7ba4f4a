// profq match: the functions of matching source files, as speedscope_match.py lists them.
#include "engine/dropin/match.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "cli/dropin/dropin.h"
#include "model/numbers.h"

#include <math.h>

enum { FILE_OPERAND, PATTERN_OPERAND };
enum { NAME_COLUMNS = 40, FIGURE_COLUMNS = 12, FIGURES_WIDTH = 49 };

struct settings {
    bool ignore_case, json;
    enum sort_by sort;
    size_t top;
};

// Right-aligned. A time takes the largest unit that it fills, but none finer than the file's own.
static void add_amount(struct buffer *out, const struct match_result *match, double weight,
                       size_t width) {
    static const struct {
        double size;
        const char *suffix;
    } units[] = {{1e9, "s"}, {1e6, "ms"}, {1e3, "µs"}, {1, "ns"}};
    LOCAL_BUFFER(amount);
    if (match->query->subset->weight->unit == UNIT_NANOSECONDS) {
        size_t at = 0;
        while (at + 1 < COUNT_OF(units) && fabs(weight) < units[at].size &&
               match->unit_size < units[at].size)
            at++;
        buffer_printf(&amount, "%.*f%s", units[at].size > 1 ? 3 : 0, weight / units[at].size,
                      units[at].suffix);
    } else {
        buffer_printf(&amount, "%.2f ", weight / match->unit_size);
        escape_controls(&amount, text_of(match->unit));
    }
    buffer_repeat(out, " ", width - MIN(width, utf8_width(buffer_text(&amount))));
    buffer_add(out, buffer_text(&amount));
}

static void write_head(struct sink *out, const struct match_result *match, const char *pattern) {
    const struct subset *subset = match->query->subset;
    LOCAL_BUFFER(head);
    buffer_printf(&head, "Pattern: %s\nMatching frames: %zu\nTotal self time: ", pattern,
                  match->ranking.order.len);
    add_amount(&head, match, match->self, 0);
    buffer_printf(&head, "\nTotal calls: %s\n", number_exact(match->count).text);
    if (subset->total > 0) {
        buffer_add_string(&head, "Profile time: ");
        add_amount(&head, match, subset->total, 0);
        buffer_printf(&head, " (%.1f%% in matched)\n", subset_percent(subset, match->self));
    }
    sink_char(out, '\n');
    dropin_rule(out, "=");
    sink_write(out, buffer_text(&head));
    dropin_rule(out, "=");
    sink_char(out, '\n');
}

// A long path loses its start, unlike a name.
static void add_file(struct buffer *line, struct text file, size_t width) {
    LOCAL_BUFFER(safe);
    LOCAL_BUFFER(clipped);
    escape_controls(&safe, file);
    bool fits = utf8_width(buffer_text(&safe)) <= width;
    buffer_add_string(&clipped, fits ? "" : "...");
    buffer_add(&clipped, utf8_tail(buffer_text(&safe), fits ? width : width - strlen("...")));
    dropin_pad(line, buffer_string(&clipped), width);
}

static size_t shown_width(struct text text) {
    LOCAL_BUFFER(safe);
    escape_controls(&safe, text);
    return utf8_width(buffer_text(&safe));
}

static void write_table(struct rendering *to, const struct match_result *match, size_t rows) {
    struct sink *out = to->out;
    size_t most = to->full_names ? SIZE_MAX : NAME_COLUMNS;
    size_t names = strlen("Name"), files = strlen("File");
    for (size_t rank = 0; rank < rows; rank++) {
        const struct group *group = ranking_group(&match->ranking, rank);
        names = MAX(names, MIN(shown_width(text_of(group->name)), most));
        files = MAX(files, MIN(shown_width(match_file_of(match, group)), most));
    }
    sink_printf(out, "%-*s  %-*s  %12s  %12s  %8s  %7s\n", (int)names, "Name", (int)files, "File",
                "Self Time", "Total Time", "Count", "Self %");
    sink_repeat(out, "-", names + files + FIGURES_WIDTH);
    sink_char(out, '\n');
    for (size_t rank = 0; rank < rows; rank++) {
        const struct group *group = ranking_group(&match->ranking, rank);
        LOCAL_BUFFER(line);
        dropin_pad(&line, group->name, names);
        buffer_add_string(&line, "  ");
        add_file(&line, match_file_of(match, group), files);
        buffer_add_string(&line, "  ");
        add_amount(&line, match, group->self, FIGURE_COLUMNS);
        buffer_add_string(&line, "  ");
        add_amount(&line, match, group->total, FIGURE_COLUMNS);
        sink_printf(out, "%s  %8s  %6.1f%%\n", line.data, number_exact(group->count).text,
                    subset_percent(match->query->subset, group->self));
    }
}

static void write_text(struct rendering *to, const struct match_result *match, size_t rows) {
    LOCAL_BUFFER(pattern);
    escape_controls(&pattern, text_of(match->pattern));
    if (match->ranking.order.len) {
        write_head(to->out, match, buffer_string(&pattern));
        write_table(to, match, rows);
    } else {
        sink_printf(to->out, "No frames found matching pattern '%s'\n", buffer_string(&pattern));
    }
    dropin_add_asides(to, match->query, &match->warnings);
}

static void write_document(struct rendering *to, const struct match_result *match, size_t rows) {
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, match->query);
    document_add_ranking(&document, to, match->query, &match->ranking, rows, NULL);
    render_document(to, &document, &match->warnings);
}

static void write_json(struct rendering *to, const struct match_result *match) {
    const struct query *query = match->query;
    struct json_writer json = json_begin_result(to, &match->warnings);
    json_put_string(&json, "pattern", match->pattern);
    json_put_string(&json, "unit", match->unit);
    json_put_number(&json, "total_self_time", match->self / match->unit_size);
    json_put_number(&json, "total_count", match->count);
    json_put_number(&json, "profile_time", query->subset->total / match->unit_size);
    json_put_array(&json, "frames");
    for (size_t rank = 0; rank < match->ranking.order.len; rank++) {
        const struct group *group = ranking_group(&match->ranking, rank);
        json_put_object(&json, NULL);
        json_put_string(&json, "name", group->name);
        json_put_text(&json, "file", match_file_of(match, group));
        json_put_number(&json, "self_time", group->self / match->unit_size);
        json_put_number(&json, "total_time", group->total / match->unit_size);
        json_put_number(&json, "count", group->count);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    struct shared_options *shared = &invocation->shared;
    shared->format = settings->json ? FORMAT_JSON : shared->format;
    const char *pattern = invocation->operands.items[PATTERN_OPERAND];
    SCOPED(regex_drop)
    struct regex *regex =
        regex_compile(pattern, settings->ignore_case ? REGEX_IGNORE_CASE : 0, "PATTERN",
                      &invocation->request.read.input.limits, invocation->err);
    SCOPED(loaded_free) struct loaded loaded = {0};
    SCOPED(match_result_free) struct match_result match = {0};
    SCOPED(rendering_free) struct rendering to = {0};
    struct profile_files file = {.paths = &invocation->operands.items[FILE_OPERAND], .count = 1};
    struct match_question question = {pattern, regex, settings->sort};
    if (!regex || !load_query(&loaded, invocation, file, MATCH_NEEDS) ||
        !match_answer(&match, &loaded.query, question, invocation->err) ||
        !delivery_open(&to, invocation))
        return false;
    size_t rows = MIN(settings->top ? settings->top : SIZE_MAX, match.ranking.order.len);
    if (to.format == FORMAT_JSON)
        write_json(&to, &match);
    else
        (to.format == FORMAT_TEXT ? write_text : write_document)(&to, &match, rows);
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"ignore-case", 'i', OPTION_FLAG, offsetof(struct settings, ignore_case), NULL,
     "match in any case"},
    {"sort", 's', OPTION_CHOICE, offsetof(struct settings, sort), "self|total|count|name",
     "the order of the rows"},
    {"top", 'n', OPTION_COUNT, offsetof(struct settings, top), "N",
     "rows of the table; JSON has them all"},
    {"json", 'j', OPTION_FLAG, offsetof(struct settings, json), NULL, "write JSON"},
    {0},
};

static const char *const examples[] = {
    "profq match app.speedscope.json 'myapp/.*\\.py' -n 10",
    "The ten hottest functions of one package.",
    NULL,
};

const struct command match_command = {
    .name = "match",
    .operands = "PROFILE PATTERN",
    .summary = "List the functions of matching source files, like speedscope_match.py",
    .description = "Times are in the file's own unit.",
    .examples = examples,
    .drop_in = true,
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .run = run,
};
