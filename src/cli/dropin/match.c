// profq match: the functions of matching source files, as speedscope_match.py lists them.
#include "base/escape.h"
#include "base/regex.h"
#include "base/utf8.h"
#include "cli/bridge.h"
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

struct match {
    struct query *query;
    const char *pattern;
    struct ranking ranking; // of all matching functions
    double self, count;
    const char *unit; // the file's own
    double unit_size; // in the profile's unit
};

static void match_free(struct match *match) {
    ranking_free(&match->ranking);
}

static struct text file_of(const struct match *match, const struct group *group) {
    const struct profile *profile = match->query->profile;
    return profile_text(profile, profile->functions.items[group->function].file);
}

static bool keep_matching(struct match *match, struct regex *regex) {
    struct error *err = invocation_of(match->query)->err;
    u32_vector *order = &match->ranking.order;
    size_t kept = 0;
    for (size_t rank = 0; rank < order->len; rank++) {
        const struct group *group = ranking_group(&match->ranking, rank);
        if (!regex_matches(regex, file_of(match, group), err))
            continue;
        match->self += group->self;
        match->count += group->count;
        order->items[kept++] = order->items[rank];
    }
    order->len = kept;
    return !error_is_set(err);
}

static size_t shown_count(const struct match *match) {
    const struct settings *settings = invocation_of(match->query)->settings;
    return settings->top ? MIN(settings->top, match->ranking.order.len) : match->ranking.order.len;
}

// A time never goes down to a unit finer than the file's own.
static void add_amount(struct buffer *out, const struct match *match, double weight, size_t width) {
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

static void write_head(struct sink *out, const struct match *match, const char *pattern) {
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

// Paths lose their start, names their end.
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

static void write_table(struct sink *out, const struct match *match) {
    size_t most = invocation_of(match->query)->request.full_names ? SIZE_MAX : NAME_COLUMNS;
    size_t names = strlen("Name"), files = strlen("File");
    for (size_t rank = 0; rank < shown_count(match); rank++) {
        const struct group *group = ranking_group(&match->ranking, rank);
        names = MAX(names, MIN(shown_width(text_of(group->name)), most));
        files = MAX(files, MIN(shown_width(file_of(match, group)), most));
    }
    sink_printf(out, "%-*s  %-*s  %12s  %12s  %8s  %7s\n", (int)names, "Name", (int)files, "File",
                "Self Time", "Total Time", "Count", "Self %");
    sink_repeat(out, "-", names + files + FIGURES_WIDTH);
    sink_char(out, '\n');
    for (size_t rank = 0; rank < shown_count(match); rank++) {
        const struct group *group = ranking_group(&match->ranking, rank);
        LOCAL_BUFFER(line);
        dropin_pad(&line, group->name, names);
        buffer_add_string(&line, "  ");
        add_file(&line, file_of(match, group), files);
        buffer_add_string(&line, "  ");
        add_amount(&line, match, group->self, FIGURE_COLUMNS);
        buffer_add_string(&line, "  ");
        add_amount(&line, match, group->total, FIGURE_COLUMNS);
        sink_printf(out, "%s  %8s  %6.1f%%\n", line.data, number_exact(group->count).text,
                    subset_percent(match->query->subset, group->self));
    }
}

static bool write_text(const struct match *match) {
    const struct invocation *invocation = invocation_of(match->query);
    SCOPED(sink_drop) struct sink *out = result_open(invocation);
    if (!out)
        return false;
    LOCAL_BUFFER(pattern);
    escape_controls(&pattern, text_of(match->pattern));
    if (match->ranking.order.len) {
        write_head(out, match, buffer_string(&pattern));
        write_table(out, match);
    } else {
        sink_printf(out, "No frames found matching pattern '%s'\n", buffer_string(&pattern));
    }
    if (!sink_commit(out, invocation->err))
        return false;
    dropin_print_notes(match->query);
    return true;
}

static bool write_document(const struct match *match) {
    SCOPED(document_free) struct document document = {0};
    document_add_scope(&document, match->query);
    ranking_add_table(&document, match->query, &match->ranking, shown_count(match));
    return result_write(invocation_of(match->query), &document, &match->query->warnings);
}

static bool write_json(const struct match *match) {
    const struct query *query = match->query;
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open_bare(&json, invocation_of(query), &query->warnings))
        return false;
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
        json_put_text(&json, "file", file_of(match, group));
        json_put_number(&json, "self_time", group->self / match->unit_size);
        json_put_number(&json, "total_time", group->total / match->unit_size);
        json_put_number(&json, "count", group->count);
        json_end_object(&json);
    }
    json_end_array(&json);
    return json_result_close(&json, invocation_of(query));
}

static void warn_unmatched(struct match *match) {
    const struct profile *profile = match->query->profile;
    struct nearest nearest = {.wanted = match->pattern};
    VECTOR_EACH (function, &profile->functions) {
        nearest_offer_part(&nearest, profile_string(profile, function->file));
    }
    warnings_add_unmatched(&match->query->warnings, "the pattern", "source file", &nearest);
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
    struct needs needs = {.keep = KEEP_PLACES};
    if (!regex || !load_query(&loaded, invocation,
                              (struct profile_files){
                                  .paths = &invocation->operands.items[FILE_OPERAND], .count = 1},
                              needs))
        return false;
    const struct profile *profile = loaded.query.profile;
    SCOPED(match_free)
    struct match match = {
        .query = &loaded.query,
        .pattern = pattern,
        .ranking = ranking_compute(
            &loaded.query, (struct ranking_question){.sort = settings->sort, .counts = true}),
        .unit = loaded.query.subset->weight->file_unit
                    ? profile_string(profile, loaded.query.subset->weight->file_unit)
                    : unit_name(loaded.query.subset->weight->unit),
        .unit_size = loaded.query.subset->weight->file_unit
                         ? loaded.query.subset->weight->file_unit_size
                         : 1};
    if (!keep_matching(&match, regex))
        return false;
    if (!match.ranking.order.len)
        warn_unmatched(&match);
    return shared->format == FORMAT_JSON   ? write_json(&match)
           : shared->format == FORMAT_TEXT ? write_text(&match)
                                           : write_document(&match);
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
