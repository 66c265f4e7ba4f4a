// Turns a recording's switch records, exits and tracepoints into news for read/perf_switches.h.
#pragma once

#include "read/perf_data/machine.h"
#include "read/perf_switches.h"

// SWITCH_NONE for a record that tells nothing of threads' states.
enum switch_kind waits_kind_of_record(const struct record *record);

// Neither has a thread or a stack yet. `pid` gets the process of the record's thread.
struct switch_news waits_news_of_record(const struct event *event, const struct record *record,
                                        uint32_t *pid);
struct switch_news waits_news_of_sample(const struct perf_sample *sample);
