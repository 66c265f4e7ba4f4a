// profq flame: a flame graph, as a picture or as an interactive page.
#include "cli/loading.h"
#include "cli/picture_options.h"

static bool run(struct invocation *invocation) {
    struct picture_settings *settings = invocation->settings;
    if (settings->kind == PICTURE_NONE)
        settings->kind = picture_kind_of(invocation->shared.output);
    if (settings->kind == PICTURE_NONE)
        return error_set(invocation->err, STATUS_USAGE,
                         "flame needs -o FILE.svg or -o FILE.html, or else --to svg or html");
    bool is_page = settings->kind == PICTURE_HTML;
    if (settings->page.with_source && !is_page)
        return error_set(invocation->err, STATUS_USAGE,
                         "--with-source is for the HTML page; an SVG shows no source");
    settings->page.any_size = settings->max_frames == 0;
    struct profile_files files = invocation_files(invocation, 0);
    struct needs needs = is_page ? page_needs(settings->page, files.count) : (struct needs){0};
    SCOPED(rendering_free) struct rendering to = {0};
    SCOPED(loaded_free) struct loaded loaded = {0};
    if (!picture_open(&to, invocation, settings) || !load_query(&loaded, invocation, files, needs))
        return false;
    if (is_page) {
        SCOPED(page_result_free) struct page_result page;
        page_answer(&page, &loaded.query, settings->page);
        picture_render_page(&page, settings, &to);
    } else {
        picture_render_svg(&loaded.query, settings, &to);
    }
    return delivery_finish(&to, invocation);
}

static const struct option options[] = {
    {"to", 0, OPTION_CHOICE, offsetof(struct picture_settings, kind), "svg|html",
     "what to write; without it, the ending of -o tells"},
    PICTURE_OPTIONS(0),
    {"with-source", 0, OPTION_FLAG, offsetof(struct picture_settings, page.with_source), NULL,
     "HTML: put the hot source lines of the heaviest functions into the page"},
    {0},
};

static const char *const examples[] = {
    "profq flame profile.json.gz -o flame.html",
    "A page to zoom and search in, with findings, a time strip, and callers.",
    "profq flame perf.data --with-source -o flame.html",
    "The same with hot source lines, for someone who may see your code.",
    "profq flame perf.data --mine --title 'Import, 10k rows' -o flame.svg",
    "A picture of your own code, for a README or a pull request.",
    "profq flame app.jfr --invert -o hot.svg",
    "The hottest functions on top, each above its callers.",
    NULL,
};

const struct command flame_command = {
    .name = "flame",
    .operands = "PROFILE...",
    .summary = "Draw a flame graph, as SVG or as an interactive page",
    .description = "Either is one file that needs no network. The SVG has tooltips and no script. "
                   "To draw what changed between two profiles, give diff the same -o.",
    .examples = examples,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct picture_settings)PICTURE_DEFAULTS,
    .settings_size = sizeof(struct picture_settings),
    .shared_groups = OPTIONS_PROFILE | OPTIONS_NAMES | OPTIONS_FILE | OPTIONS_RESOURCES,
    .run = run,
};
