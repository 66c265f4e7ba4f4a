#include "read/perf_chain_faults.h"

enum { PERCENT_TOLERATED = 5 };

static bool is_power_of_two(uint32_t number) {
    return !(number & (number - 1));
}

// A recording does not state the kernel's setting, so a raised one is known by its round number.
static bool is_limit(uint32_t depth, uint32_t stated) {
    if (stated)
        return depth == stated;
    return depth >= PERF_USUAL_CHAIN_LIMIT &&
           (is_power_of_two(depth) || is_power_of_two(depth + 1));
}

void chain_faults_warn(const struct chain_faults *faults, struct builder *builder, weight_id column,
                       uint32_t limit) {
    double percent = 100 / (double)MAX(faults->samples, 1);
    double cut = is_limit(faults->deepest, limit) ? percent * (double)faults->at_deepest : 0;
    double lacking = percent * (double)faults->lacking_caller;
    if (cut > PERCENT_TOLERATED)
        builder_warn_of(builder, column, "truncated-stacks",
                        "%.1f%% of stacks stop at perf's limit of %" PRIu32 " frames, so the "
                        "totals of outer callers are too low (self weights are right); %s",
                        cut, faults->deepest,
                        limit ? "record with a higher limit, as in --call-graph fp,1024, and raise "
                                "the sysctl kernel.perf_event_max_stack to match"
                              : "raise the sysctl kernel.perf_event_max_stack and record again");
    if (lacking > PERCENT_TOLERATED)
        builder_warn_of(builder, column, "missing-callers",
                        "%.1f%% of stacks skip the caller of a function that had no frame, so that "
                        "caller's total is too low (self weights are right); record with "
                        "--call-graph dwarf",
                        lacking);
}
