// What an expert would say first of a profile: the few causes that its evidence supports.
#pragma once

#include "analysis/charges.h"
#include "analysis/health/usage.h"
#include "analysis/timeline/episodes.h"
#include "names/costs.h"

enum { FINDINGS_MAX = 5 };

enum finding_kind {
    FINDING_COST,        // its share is of the weight that was spent running
    FINDING_WAIT,        // of running and waiting together; `cost` is COST_LOCKING or COST_OTHER
    FINDING_AMONG_WAITS, // the same, of waiting alone, where the running time is not known
    FINDING_PAUSES,      // of the elapsed time, as are the rest
    FINDING_SERIAL,
    FINDING_SPIKE,
};

// What ties a finding to its function. A collector's stacks hold none of the program.
enum clue { CLUE_STACKS, CLUE_ALLOCATIONS, CLUE_INTERRUPTED };

struct finding {
    enum finding_kind kind;
    enum cost cost;
    double share;       // from 0 to 1
    double duration;    // nanoseconds in all; 0 if the weight is no time
    struct site site;   // its function is 0 if none of the program's own can be named
    double site_share;  // of the finding, or of the clue
    double traced;      // the same, of the stacks that hold any function that could be named
    struct site second; // where it has a good part too
    double second_share;
    enum clue clue;
    const char *weight; // that holds the evidence, if it is not the subset's

    struct time_span span; // of the longest serial stretch or spike
    size_t count;          // of spikes or pauses
    double period;         // of spikes; 0 if they have none
};

typedef VECTOR(struct finding) finding_list;

struct findings_input {
    const struct subset *subset;
    const struct selection *selection; // that gave it
    const struct limits *limits;
    const struct totals *functions; // the subset's, with TOTALS_TOTAL
    const struct function_costs *costs;
    const struct charges *charged;   // the subset's weight, to own functions
    const struct episodes *episodes; // the subset's if findings_use_episodes, else empty
    struct usage usage;
};

// Beside KEEP_ROUGH_TIMES: no sums over time are shown, so the log may be thinned even under a
// filter on stacks.
enum { KEEP_ROUGH_UNDER_FILTERS = 1 << 16 };

// What the profile must have kept, as enum keep. The times of several files tell no one story.
static inline unsigned findings_keep(size_t file_count) {
    return KEEP_CPU | KEEP_CAUSES |
           (file_count == 1 ? (unsigned)KEEP_ROUGH_TIMES | KEEP_ROUGH_UNDER_FILTERS : 0U);
}

// Findings come from two inquiries, which may run at once. The one into costs reads only `subset`,
// `selection`, `limits`, `costs` and `usage`.
finding_list findings_of_costs(const struct findings_input *input);
bool findings_use_episodes(const struct subset *subset);
// Adds those from the course of the recording, and leaves the heaviest, in order.
void findings_conclude(finding_list *found, const struct findings_input *input);

// "allocation", "waiting", "spike" and so on.
const char *finding_code(const struct finding *finding);
