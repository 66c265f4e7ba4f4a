#include "output/results/summary.h"

#include "output/results/ranking.h"

// As json_put_function, but with the place that the finding names.
static void put_site(struct json_writer *json, const struct profile *profile, struct site site) {
    const struct function *function = &profile->functions.items[site.function];
    json_put_known_string(json, "name", profile_string(profile, function->name));
    json_put_known_string(json, "library", profile_library_name(profile, function->library));
    json_put_known_string(json, "file",
                          profile_string(profile, site.file ? site.file : function->file));
    json_put_known_number(json, "line", site.line ? site.line : function->line);
}

static void put_findings(struct json_writer *json, const struct summary_result *summary) {
    json_put_array(json, "findings");
    VECTOR_EACH (told, &summary->findings.list) {
        json_put_object(json, NULL);
        json_put_string(json, "code", finding_code(&told->finding));
        json_put_number(json, "share", round(1e4 * told->finding.share) / 1e4);
        json_put_string(json, "message", told->message);
        json_put_string(json, "command", told->command);
        put_site(json, summary->query->profile, told->finding.site);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_own_code(struct json_writer *json, const struct summary_result *summary) {
    const struct charges *charged = &summary->own.charged;
    json_put_array(json, "own_code");
    for (size_t i = 0; summary->own.tells && i < MIN(charged->list.len, SUMMARY_OWN_ROWS); i++) {
        const struct charge *charge = &charged->list.items[i];
        json_put_object(json, NULL);
        json_put_function(json, summary->query->profile, charge->site.function);
        json_put_number(json, "weight", charge->weight);
        json_put_known_number(json, "hottest_line", charge->site.line);
        json_end_object(json);
    }
    json_end_array(json);
    json_put_number(json, "outside_own_code", charged->uncharged);
}

void summary_render_json(const struct summary_result *summary, json_extension *more,
                         const void *context, struct rendering *to) {
    const struct query *query = summary->query;
    struct json_writer json = json_begin_result(to, &query->warnings);
    if (more)
        more(&json, context);
    json_put_scope(&json, summary->whole);
    json_put_number(&json, "idle", summary->whole->subset->total - query->subset->total);
    json_put_integer(&json, "threads", (int64_t)summary->whole->health.threads);
    put_findings(&json, summary);
    json_put_string(&json, "grouped_by", group_plural(summary->groups.key.by));
    json_put_ranking(&json, "groups", query, &summary->groups);
    json_put_ranking(&json, "functions", query, &summary->functions);
    put_own_code(&json, summary);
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
    json_end_object(&json);
}
