#include "read/firefox/thinning.h"

void thinner_begin(struct thinner *thinner) {
    thinner->chance = thinner->common.thread;
    thinner->earliest = HUGE_VAL;
    thinner->latest = -HUGE_VAL;
    builder_weight(thinner->builder, thinner->common.column)->times_thinned = true;
}

void thinner_end_run(struct thinner *thinner) {
    struct thinned_run run = thinner->run;
    if (run.count == 0)
        return;
    struct sample sample = thinner->common;
    sample.stack = thinner->stacks[run.stack];
    sample.weight = run.weight;
    sample.count = run.count;
    sample.cpu = run.cpu;
    sample.time = run.time;
    builder_log_time(thinner->builder, &sample);
    thinner->run = (struct thinned_run){0};
}

void thinner_finish(struct thinner *thinner) {
    if (thinner->run.count == 0)
        return;
    thinner_end_run(thinner);
    builder_note_time(thinner->builder, thinner->common.column, thinner->earliest);
    builder_note_time(thinner->builder, thinner->common.column, thinner->latest);
}
