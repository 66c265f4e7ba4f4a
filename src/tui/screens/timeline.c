// Weight over time, as `profq timeline` has it, and the choice of a range for all screens.
#include "engine/timeline.h"
#include "base/utf8.h"
#include "model/numbers.h"
#include "output/results/timeline.h"
#include "output/sparkline.h"
#include "tui/choices.h"
#include "tui/list.h"

enum { LINES = 10, SHARE_WIDTH = 7, NAME_WIDTH_MIN = 24, SLICES_MIN = 8 };

static const struct {
    enum group_by by;
    const char *word;
} groupings[] = {{BY_FUNCTION, "function"}, {BY_THREAD, "thread"}, {BY_LIBRARY, "library"},
                 {BY_CRATE, "crate"},       {BY_FILE, "file"},     {BY_CATEGORY, "category"}};

// Its rows are the whole, the groups, the phases and the spikes. Without times it has one, the
// error.
struct timeline {
    size_t grouping;
    bool inclusive;
    size_t width; // of the terminal when it was built
    struct timeline_result result;
    struct error err;
    size_t slice;  // under the cursor
    size_t anchor; // the other end of the range that is being marked
    bool is_marking;
};

static void release(void *state) {
    struct timeline *timeline = state;
    timeline_result_free(&timeline->result);
    timeline->result = (struct timeline_result){0};
}

static size_t first_episode_row(const struct timeline *timeline) {
    return 1 + timeline->result.ranking.order.len;
}

static void build(struct screen *screen) {
    struct timeline *timeline = screen->state;
    const struct episodes *episodes = &timeline->result.episodes;
    size_t width = screen->explorer->body.width;
    size_t taken = 1 + SHARE_WIDTH + 2 + MAX(width / 4, NAME_WIDTH_MIN);
    struct timeline_question question = {
        .ranking = {.key.by = groupings[timeline->grouping].by,
                    .sort = timeline->inclusive ? SORT_TOTAL : SORT_SELF,
                    .limit = LINES},
        .slices = MAX(width - MIN(width, taken), SLICES_MIN)};
    release(timeline);
    timeline->err = (struct error){0};
    timeline->width = width;
    timeline->slice = MIN(timeline->slice, question.slices - 1);
    timeline->is_marking = false;
    timeline_answer(&timeline->result, &screen->explorer->figures->query, &question,
                    &timeline->err);
    list_set_rows(screen,
                  first_episode_row(timeline) + episodes->phases.len + episodes->spikes.len);
}

// Both give NULL for a row of another kind.
static const struct group *group_at(const struct timeline *timeline, size_t row) {
    return row && row < first_episode_row(timeline)
               ? ranking_group(&timeline->result.ranking, row - 1)
               : NULL;
}

static const struct episode *episode_at(const struct timeline *timeline, size_t row) {
    const struct episodes *episodes = &timeline->result.episodes;
    if (row < first_episode_row(timeline))
        return NULL;
    size_t index = row - first_episode_row(timeline);
    return index < episodes->phases.len ? &episodes->phases.items[index]
                                        : &episodes->spikes.items[index - episodes->phases.len];
}

static function_id row_function(struct screen *screen, size_t row) {
    const struct group *group = group_at(screen->state, row);
    const struct episode *episode = episode_at(screen->state, row);
    return group ? group->function : episode ? episode->function : 0;
}

static const char *row_text(struct screen *screen, size_t row) {
    const struct timeline *timeline = screen->state;
    function_id function = row_function(screen, row);
    if (function)
        return figures_label(screen->explorer->figures, function);
    if (group_at(timeline, row))
        return group_at(timeline, row)->name;
    return row ? "" : isnan(timeline->result.series.mean_busy) ? "[all]" : "[cores]";
}

static size_t first_marked(const struct timeline *timeline) {
    return timeline->is_marking ? MIN(timeline->slice, timeline->anchor) : timeline->slice;
}

static size_t last_marked(const struct timeline *timeline) {
    return timeline->is_marking ? MAX(timeline->slice, timeline->anchor) : timeline->slice;
}

// What Enter would choose. A slice's edges are rounded, so that the command stays short.
static struct time_span chosen_span(const struct screen *screen) {
    const struct timeline *timeline = screen->state;
    const struct time_grid *grid = &timeline->result.series.grid;
    const struct episode *episode = episode_at(timeline, screen->cursor);
    if (episode && !timeline->is_marking)
        return episode->span;
    double step = pow(10, floor(log10(fmax(grid->width / 5, 1))));
    double start = round(time_grid_edge(grid, first_marked(timeline)) / step) * step;
    double end = round(time_grid_edge(grid, last_marked(timeline) + 1) / step) * step;
    return (struct time_span){first_marked(timeline) ? start : grid->span.start,
                              last_marked(timeline) + 1 < grid->count ? end : grid->span.end};
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    const struct timeline *timeline = screen->state;
    SCOPED(arena_free) struct arena text = {0};
    LOCAL_BUFFER(axis);
    sparkline_axis(&axis, &timeline->result.series.grid);
    pen_cell(pen, STYLE_STRONG, timeline->inclusive ? "Total%" : "Self%", SHARE_WIDTH);
    pen_printf(pen, STYLE_FAINT, " %s ", buffer_string(&axis));
    pen_string(
        pen, STYLE_ACCENT,
        timeline_range(screen->explorer->figures->subset, chosen_span(screen), &text).spelled);
}

// The marked slices stand out in every line, also in that of the cursor.
static void draw_slices(const struct timeline *timeline, struct pen *pen, struct text drawn) {
    bool selected = pen->selected;
    pen->selected = false;
    pen_space(pen, STYLE_PLAIN, 1);
    for (size_t slice = 0; drawn.len; slice++) {
        const char *start = drawn.data;
        utf8_take(&drawn);
        bool is_marked = slice >= first_marked(timeline) && slice <= last_marked(timeline);
        pen_text(pen, is_marked ? STYLE_SELECTED : STYLE_ACCENT, text_between(start, drawn.data));
    }
    pen_space(pen, STYLE_PLAIN, 1);
    pen->selected = selected;
}

static void draw_line(const struct screen *screen, size_t row, struct pen *pen,
                      struct buffer *out) {
    const struct timeline *timeline = screen->state;
    const struct series *series = &timeline->result.series;
    const struct group *group = group_at(timeline, row);
    bool shows_cores = !group && !isnan(series->mean_busy);
    struct number figure = {0};
    if (group)
        figure = number_percent(subset_percent(screen->explorer->figures->subset,
                                               timeline->inclusive ? group->total : group->self));
    else if (shows_cores)
        figure = number_grouped(series->mean_busy, 1);
    pen_cell(pen, STYLE_PLAIN, figure.text, SHARE_WIDTH);
    sparkline_bars(out,
                   group         ? series_of_group(series, row - 1)
                   : shows_cores ? series->busy
                                 : series->weights,
                   series->grid.count);
}

static void draw_row(struct screen *screen, size_t row, struct pen *pen) {
    const struct timeline *timeline = screen->state;
    const struct episode *episode = episode_at(timeline, row);
    bool is_phase = row < first_episode_row(timeline) + timeline->result.episodes.phases.len;
    LOCAL_BUFFER(drawn);
    if (episode) {
        pen_cell(pen, is_phase ? STYLE_FAINT : STYLE_HOT, is_phase ? "phase" : "spike",
                 SHARE_WIDTH);
        sparkline_span(&drawn, &timeline->result.series.grid, episode->span);
    } else {
        draw_line(screen, row, pen, &drawn);
    }
    draw_slices(timeline, pen, buffer_text(&drawn));
    list_name(screen, pen, row_text(screen, row), episode ? episode_remark(episode) : NULL);
}

static void draw_error(struct explorer *explorer, const char *message) {
    struct text rest = text_of(message);
    for (size_t row = 0; rest.len && row < explorer->body.height; row++) {
        struct pen pen = pen_at(&explorer->canvas, explorer->body.top + row);
        pen_space(&pen, STYLE_PLAIN, 1);
        pen_text(&pen, STYLE_WARM, canvas_wrap(&explorer->canvas, &rest, pen_room(&pen), true));
    }
}

static void draw(struct screen *screen) {
    const struct timeline *timeline = screen->state;
    if (timeline->width != screen->explorer->body.width) {
        screen_locate(screen, &screen->bookmark);
        build(screen);
    }
    if (error_is_set(&timeline->err))
        draw_error(screen->explorer, timeline->err.message);
    else
        list_draw(screen);
}

static void choose_range(struct screen *screen) {
    struct explorer *explorer = screen->explorer;
    struct timeline *timeline = screen->state;
    struct time_range range =
        timeline_range(explorer->figures->subset, chosen_span(screen), &explorer->selection_text);
    if (range.from >= range.to) {
        explorer_complain(explorer, "This range is too short to choose");
    } else if (choices_set_time(explorer, range)) {
        timeline->slice = 0;
        explorer_say(explorer, "All screens show %s; 0 shows all time, u undoes", range.spelled);
    }
}

// False for an action that is not about slices.
static bool mark(struct screen *screen, enum action action) {
    struct timeline *timeline = screen->state;
    if (action == ACTION_LEFT) {
        timeline->slice -= timeline->slice > 0;
    } else if (action == ACTION_RIGHT) {
        timeline->slice += timeline->slice + 1 < timeline->result.series.grid.count;
    } else if (action == ACTION_TOGGLE || (action == ACTION_BACK && timeline->is_marking)) {
        timeline->is_marking = !timeline->is_marking;
        timeline->anchor = timeline->slice;
    } else {
        return false;
    }
    if (episode_at(timeline, screen->cursor)) // where Enter would choose the episode
        screen->cursor = 0;
    return true;
}

static bool act(struct screen *screen, enum action action) {
    struct explorer *explorer = screen->explorer;
    struct timeline *timeline = screen->state;
    if (error_is_set(&timeline->err))
        return false;
    if (action == ACTION_OPEN) {
        choose_range(screen);
    } else if (action == ACTION_RESET) {
        if (explorer_request(explorer)->selection.time.spelled &&
            choices_set_time(explorer, (struct time_range){0}))
            explorer_say(explorer, "All screens show the whole recording");
    } else if (action == ACTION_GROUP || action == ACTION_SORT) {
        timeline->grouping = (timeline->grouping + (action == ACTION_GROUP)) % COUNT_OF(groupings);
        timeline->inclusive ^= action == ACTION_SORT;
        screen_return_to(screen, &(struct bookmark){0});
    } else {
        return mark(screen, action);
    }
    return true;
}

static void spell(struct screen *screen, struct command_line *command, struct buffer *options) {
    const struct timeline *timeline = screen->state;
    command->command = "timeline";
    if (timeline->grouping)
        buffer_printf(options, " --by %s", groupings[timeline->grouping].word);
    if (timeline->inclusive)
        buffer_add_string(options, " --sort total");
}

const struct screen_ops timeline_screen = {
    .title = "Time",
    .hints = "←→ move,Space mark,Enter choose,0 all time,b group,s total,u undo,q quit",
    .state_size = sizeof(struct timeline),
    .build = build,
    .release = release,
    .act = act,
    .spell = spell,
    .draw = draw,
    .draw_heading = draw_heading,
    .draw_row = draw_row,
    .row_function = row_function,
    .row_text = row_text,
};
