#include "analysis/timeline/series.h"

#include "analysis/timeline/stack_groups.h"

// A thread uses at most one core, so CPU time that was noted in one moment took as long. Left in
// that moment's slice, it would show several cores wherever slices are shorter than the interval.
static ALWAYS_INLINE void spread_busy(struct series *series, const struct placed_sample *sample) {
    const struct time_grid *grid = &series->grid;
    double to = sample->next_tick, from = to - sample->busy;
    size_t slice = sample->first;
    while (slice && time_grid_edge(grid, slice) > from)
        slice--;
    for (; slice < grid->count && time_grid_edge(grid, slice) < to; slice++) {
        double start = time_grid_edge(grid, slice), end = time_grid_edge(grid, slice + 1);
        series->busy[slice] += MAX(MIN(to, end) - MAX(from, start), 0);
    }
}

static ALWAYS_INLINE void add_to_whole(struct series *series, const struct placed_sample *sample) {
    placed_add(sample, sample->weight, series->weights);
    series->mean_busy += sample->busy;
    if (sample->from < sample->to)
        placed_add(sample, sample->busy, series->busy);
    else if (sample->busy > 0)
        spread_busy(series, sample);
}

// By row: the place of its group among the question's, counted from 1; or 0.
static uint32_t *places_by_row_group(const struct subset *subset,
                                     const struct series_question *question) {
    SCOPED(row_groups_free)
    struct row_groups groups = row_groups_make(subset, question->key);
    OWNED uint32_t *of_group = NEW_ZEROED(uint32_t, groups.list.len);
    for (uint32_t place = 0; place < question->groups->len; place++)
        of_group[question->groups->items[place]] = place + 1;
    uint32_t *places = NEW_ARRAY(uint32_t, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++)
        places[i] = of_group[row_group_of(&groups, &subset->rows[i])];
    return places;
}

// The same for the group that its stack ends in.
static uint32_t *places_by_leaf(const struct subset *subset,
                                const struct series_question *question) {
    SCOPED(stack_groups_free)
    struct stack_groups groups =
        stack_groups_make(subset, question->key.by, question->groups, true);
    return stack_groups_of_rows(&groups);
}

static void add_to_one_line(struct series *series, const struct subset *subset,
                            struct placed_samples *samples,
                            const struct series_question *question) {
    OWNED uint32_t *places =
        (grouping_is_by_row(question->key.by) ? places_by_row_group : places_by_leaf)(subset,
                                                                                      question);
    // Whether a sample has a line is too random to branch on.
    OWNED double *no_line = NEW_ZEROED(double, series->grid.count);
    OWNED double **lines = NEW_ARRAY(double *, question->groups->len + 1);
    lines[0] = no_line;
    for (size_t place = 0; place < question->groups->len; place++)
        lines[place + 1] = series_of_group(series, place);
    for (struct placed_sample sample; placed_samples_next(samples, &sample);) {
        cache_prefetch(&places[timed_samples_coming_row(&samples->timed)]);
        add_to_whole(series, &sample);
        placed_add(&sample, sample.weight, lines[places[sample.row - subset->rows]]);
    }
}

static void add_to_lines_of_stack(struct series *series, const struct subset *subset,
                                  struct placed_samples *samples,
                                  const struct series_question *question) {
    SCOPED(stack_groups_free)
    struct stack_groups groups =
        stack_groups_make(subset, question->key.by, question->groups, false);
    SCOPED(stack_search_free) struct stack_search search = {0};
    for (struct placed_sample sample; placed_samples_next(samples, &sample);) {
        add_to_whole(series, &sample);
        stack_groups_find(&groups, &search, sample.row->stack);
        VECTOR_EACH (place, &search.found) {
            placed_add(&sample, sample.weight, series_of_group(series, *place));
        }
    }
}

// A thinned log gives the shape of each line, and the exact totals give its height.
static void scale_to_totals(struct series *series, const struct series_question *question) {
    for (size_t place = 0; place < question->groups->len; place++) {
        const struct group *group = &question->totals->groups.items[question->groups->items[place]];
        double *line = series_of_group(series, place), sum = 0;
        for (size_t slice = 0; slice < series->grid.count; slice++)
            sum += line[slice];
        for (size_t slice = 0; sum != 0 && slice < series->grid.count; slice++)
            line[slice] *= (question->inclusive ? group->total : group->self) / sum;
    }
}

static void turn_time_into_cores(struct series *series, bool is_known) {
    double duration = series->grid.span.end - series->grid.span.start;
    is_known &= duration > 0;
    for (size_t slice = 0; slice < series->grid.count; slice++)
        series->busy[slice] = is_known ? series->busy[slice] / series->grid.width : (double)NAN;
    series->mean_busy = is_known ? series->mean_busy / duration : (double)NAN;
}

struct series series_compute(const struct subset *subset, struct series_question question) {
    struct series series = {
        .grid = time_grid_even(subset_time_span(subset), question.slices),
        .weights = NEW_ZEROED(double, question.slices),
        .busy = NEW_ZEROED(double, question.slices),
        .of_groups = memory_zeroed(question.groups->len, question.slices * sizeof(double))};
    SCOPED(placed_samples_free)
    struct placed_samples samples = placed_samples_begin(subset, series.grid);
    if (question.inclusive && !grouping_is_by_row(question.key.by))
        add_to_lines_of_stack(&series, subset, &samples, &question);
    else
        add_to_one_line(&series, subset, &samples, &question);
    if (subset->weight->times_thinned)
        scale_to_totals(&series, &question);
    turn_time_into_cores(&series, samples.knows_busy);
    return series;
}

void series_free(struct series *series) {
    memory_free(series->weights);
    memory_free(series->busy);
    memory_free(series->of_groups);
}
