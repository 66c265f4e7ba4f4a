#include "output/results/convert.h"

#include "output/convert/writers.h"

enum convert_target convert_target_of(struct text name) {
    static const struct {
        const char *ending;
        enum convert_target target;
    } endings[] = {
        {".folded", TARGET_FOLDED},
        {".collapsed", TARGET_FOLDED},
        {".pprof", TARGET_PPROF},
        {".pb", TARGET_PPROF},
        {"speedscope.json", TARGET_SPEEDSCOPE},
        {".speedscope", TARGET_SPEEDSCOPE},
        {".json", TARGET_FIREFOX},
        {".jsonl", TARGET_JSONL},
        {".ndjson", TARGET_JSONL},
    };
    if (!text_strip_suffix(&name, ".gz"))
        text_strip_suffix(&name, ".zst");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i].ending))
            return endings[i].target;
    return TARGET_UNKNOWN;
}

struct needs convert_needs(enum convert_target target, size_t file_count) {
    if (target == TARGET_JSONL)
        return (struct needs){.keep = KEEP_CPU | KEEP_TAGS | KEEP_TIMES};
    if (target != TARGET_PPROF && target != TARGET_FIREFOX)
        return (struct needs){0};
    unsigned of_one_file =
        KEEP_TAGS | (target == TARGET_FIREFOX ? KEEP_TIMES | KEEP_ALL_WEIGHTS : 0U);
    return (struct needs){.keep = KEEP_CPU | (file_count == 1 ? of_one_file : 0)};
}

static struct conversion conversion_of(const struct query *query, struct convert_settings settings,
                                       struct rendering *to, struct warnings *warnings) {
    return (struct conversion){query->subset,
                               to->out,
                               warnings,
                               settings.merge_lines,
                               query->request.selection,
                               query->request.read.input.limits};
}

void convert_render(const struct query *query, struct convert_settings settings,
                    struct rendering *to) {
    static void (*const writers[])(const struct conversion *) = {
        [TARGET_FOLDED] = write_folded,
        [TARGET_PPROF] = write_pprof,
        [TARGET_SPEEDSCOPE] = write_speedscope,
        [TARGET_FIREFOX] = write_firefox,
    };
    SCOPED(warnings_free) struct warnings warnings = query_copy_warnings(query);
    struct conversion conversion = conversion_of(query, settings, to, &warnings);
    writers[settings.target](&conversion);
    render_warnings_aside(to, &warnings);
}

// The rules for adding up files, since the records will be added up.
static bool match_first(struct convert_series *series, const struct query *query, const char *path,
                        struct error *err) {
    enum unit unit = query->subset->weight->unit;
    const char *name = profile_string(query->profile, query->subset->weight->name);
    if (!series->files_done) {
        buffer_add_string(&series->first_path, path);
        buffer_add_string(&series->first_weight, name);
        series->unit = unit;
    }
    const char *first_path = buffer_string(&series->first_path);
    if (unit != series->unit)
        return error_set(err, STATUS_BAD_INPUT,
                         "%s: is in %s, but %s is in %s; choose a --weight that both have, or "
                         "convert them apart",
                         path, unit_name(unit), first_path, unit_name(series->unit));
    if (unit != UNIT_SAMPLES && !text_is(buffer_text(&series->first_weight), name))
        warnings_add(&series->warnings, "mixed-weights",
                     "%s: its weight is '%s', but that of %s is '%s'", path, name, first_path,
                     buffer_string(&series->first_weight));
    return true;
}

bool convert_render_next(struct convert_series *series, const struct query *query,
                         struct convert_settings settings, struct rendering *to,
                         struct error *err) {
    const char *path = profile_string(query->profile, query->profile->sources.items[0].path);
    if (!match_first(series, query, path, err))
        return false;
    bool is_last = ++series->files_done == series->file_count;
    SCOPED(warnings_free) struct warnings warnings = query_copy_warnings(query);
    struct conversion conversion = conversion_of(query, settings, to, &warnings);
    series->records += write_jsonl(&conversion, is_last && !series->records);
    // That a filter matched nothing, say, is true of this file alone.
    VECTOR_EACH (warning, &warnings.list) {
        if (series->file_count == 1 || text_starts_with(text_of(warning->message), path))
            warnings_add(&series->warnings, warning->code, "%s", warning->message);
        else
            warnings_add(&series->warnings, warning->code, "%s: %s", path, warning->message);
    }
    if (is_last) {
        SCOPED(warnings_free) struct warnings few = {0};
        warnings_merge(&few, &series->warnings);
        render_warnings_aside(to, &few);
    }
    return true;
}

void convert_series_free(struct convert_series *series) {
    buffer_free(&series->first_path);
    buffer_free(&series->first_weight);
    warnings_free(&series->warnings);
}
