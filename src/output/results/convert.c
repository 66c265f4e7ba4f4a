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
    };
    text_strip_suffix(&name, ".gz");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i].ending))
            return endings[i].target;
    return TARGET_UNKNOWN;
}

struct needs convert_needs(enum convert_target target, size_t file_count) {
    if (target != TARGET_PPROF && target != TARGET_FIREFOX)
        return (struct needs){0};
    unsigned of_one_file =
        KEEP_TAGS | (target == TARGET_FIREFOX ? KEEP_TIMES | KEEP_ALL_WEIGHTS : 0U);
    return (struct needs){.keep = KEEP_CPU | (file_count == 1 ? of_one_file : 0)};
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
    writers[settings.target](&(struct conversion){query->subset, to->out, &warnings,
                                                  settings.merge_lines, query->request.selection,
                                                  query->request.read.input.limits});
    render_warnings_aside(to, &warnings);
}
