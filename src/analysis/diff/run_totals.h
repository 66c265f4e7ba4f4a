// The totals of a run's entries, in a form that outlives its profile.
#pragma once

#include "analysis/diff/run.h"

// `by_stack` has what ends in each stack, and is used up.
void run_totals_measure(struct diff_run *run, const struct subset *subset,
                        const struct frame_entries *frames, struct measure *by_stack);

// Adds them to the table as the readings of run `number`, once every entry has its row.
void run_totals_read(const struct diff_run *run, uint32_t number, struct reading_table *table);
