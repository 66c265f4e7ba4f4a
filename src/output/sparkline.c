#include "output/sparkline.h"

#include "base/time_units.h"

enum { COLUMNS_PER_TICK = 6 };

double sparkline_peak(const double *values, size_t count) {
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, fabs(values[i]));
    return peak;
}

void sparkline_bars(struct buffer *out, const double *values, size_t count) {
    static const char *const heights[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double peak = sparkline_peak(values, count);
    for (size_t i = 0; i < count; i++) {
        double value = fabs(values[i]);
        buffer_add_string(out, heights[value > 0 ? (size_t)fmax(round(8 * value / peak), 1) : 0]);
    }
}

// The column in which a time lies, or the nearest.
static size_t column_of(const struct time_grid *grid, double time) {
    double column = floor((time - grid->span.start) / grid->width);
    return (size_t)fmin(fmax(column, 0), (double)grid->count - 1);
}

struct columns {
    size_t first, last;
};

// Those whose middle the span covers, or else the one that holds the span's middle.
static struct columns columns_of(const struct time_grid *grid, struct time_span span) {
    double inset = fmin(grid->width, span.end - span.start) / 2;
    return (struct columns){column_of(grid, span.start + inset), column_of(grid, span.end - inset)};
}

void sparkline_span(struct buffer *out, const struct time_grid *grid, struct time_span span) {
    struct columns columns = columns_of(grid, span);
    for (size_t column = 0; column < grid->count; column++)
        buffer_add_string(out, column >= columns.first && column <= columns.last ? "━" : " ");
}

void sparkline_axis(struct buffer *out, const struct time_grid *grid) {
    double step = time_round_up(COLUMNS_PER_TICK * grid->width);
    bool in_seconds = grid->span.end >= NANOSECONDS_PER_SECOND;
    double unit = in_seconds ? NANOSECONDS_PER_SECOND : NANOSECONDS_PER_MILLISECOND;
    size_t used = 0;
    for (size_t tick = 0; tick < grid->count; tick++) {
        double time = (ceil(grid->span.start / step) + (double)tick) * step;
        LOCAL_BUFFER(label);
        buffer_printf(&label, "%.10g%s", time / unit, in_seconds ? "s" : "ms");
        size_t column = column_of(grid, time + grid->width / 2);
        if (time > grid->span.end)
            break;
        if (column < used + (used > 0) || column + label.len > grid->count)
            continue;
        buffer_repeat(out, " ", column - used);
        buffer_add(out, buffer_text(&label));
        used = column + label.len;
    }
    buffer_repeat(out, " ", grid->count - used);
}

void sparkline_phases(struct buffer *out, const struct time_grid *grid,
                      const episode_list *phases) {
    size_t next = 0;
    for (size_t column = 0; column < grid->count; column++) {
        double middle = time_grid_edge(grid, column) + grid->width / 2;
        if (next < phases->len && phases->items[next].span.start <= middle)
            buffer_add_char(out, phase_letter(next++));
        else
            buffer_add_string(out, "─");
    }
}

void sparkline_spikes(struct buffer *out, const struct time_grid *grid,
                      const episode_list *spikes) {
    OWNED bool *marked = NEW_ZEROED(bool, grid->count);
    VECTOR_EACH (spike, spikes) {
        struct columns columns = columns_of(grid, spike->span);
        for (size_t column = columns.first; column <= columns.last; column++)
            marked[column] = true;
    }
    for (size_t column = 0; column < grid->count; column++)
        buffer_add_char(out, marked[column] ? '^' : ' ');
}
