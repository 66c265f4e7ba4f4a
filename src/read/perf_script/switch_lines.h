// What a header's line tells of threads' states: records of switches, forks and exits, and the
// payload of sched_switch.
#pragma once

#include "read/perf_script/line.h"
#include "read/perf_switches.h"

struct switch_line {
    enum switch_kind kind;
    uint32_t tid; // that runs next, or that starts or ends
    bool is_cpu_wide;
};

struct switch_line switch_line_parse(const struct script_header *header);

// 0 unless it is a number that a thread can have.
uint32_t switch_line_tid(struct text digits);
