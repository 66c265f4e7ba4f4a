#include "read/firefox/cpu_deltas.h"

#include "base/time_units.h"

// Threads are held until there is a verdict, which the second of these bounds.
enum { CLOSE_ROWS_ENOUGH = 100, ROWS_ENOUGH = 20000, IMPOSSIBLE_ROWS_MIN = 3 };

// A timer that fires late shortens the gap after it.
static const double JITTER = 1.1;

static bool can_be_wrong(const struct firefox_meta *meta) {
    return !firefox_samples_sleepers(meta) && meta->cpu_unit > 0 && meta->interval > 0;
}

// In milliseconds; NAN if there are no times.
static double gap_before(const struct number_column *columns, size_t row) {
    const struct number_column *times = &columns[COL_TIME];
    return times->len ? column_get(times, row) - column_get(times, row - 1)
                      : column_get(&columns[COL_TIME_DELTAS], row);
}

void delta_survey_add(struct delta_survey *survey, const struct firefox_meta *meta,
                      const struct firefox_table *samples) {
    if (survey->verdict)
        return;
    for (size_t row = 1; row < MIN(samples->len, COLUMN_SPAN); row++) {
        double gap = gap_before(samples->columns, row);
        double cpu = column_get(&samples->columns[COL_CPU], row) * meta->cpu_unit /
                     NANOSECONDS_PER_MILLISECOND;
        bool impossible = cpu > JITTER * gap;
        survey->impossible_rows += impossible;
        survey->close_rows += impossible || gap < 2 * meta->interval;
        survey->any_delta |= cpu != 0;
    }
    survey->rows += samples->len;
    if (!can_be_wrong(meta) || survey->close_rows >= CLOSE_ROWS_ENOUGH ||
        survey->rows >= ROWS_ENOUGH)
        delta_survey_close(survey, meta);
}

void delta_survey_close(struct delta_survey *survey, const struct firefox_meta *meta) {
    if (survey->verdict)
        return;
    survey->verdict = DELTAS_ARE_TIME;
    if (!can_be_wrong(meta))
        return;
    if (survey->impossible_rows >= IMPOSSIBLE_ROWS_MIN &&
        2 * survey->impossible_rows > survey->close_rows)
        survey->verdict = DELTAS_ARE_PERIODS;
    else if (meta->from_perf && !survey->any_delta && survey->rows > 1)
        survey->verdict = DELTAS_ARE_BLANK;
}
