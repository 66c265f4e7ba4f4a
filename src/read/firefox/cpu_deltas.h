// Whether a samply file's CPU deltas are CPU time. When it imports a recording without context
// switches, samply stores each sample's period as nanoseconds, whatever the event was, or 0 if the
// samples have no periods. The file does not say so, but the first rows of its threads show it.
#pragma once

#include "read/firefox/document.h"

enum delta_verdict {
    DELTAS_UNDECIDED,
    DELTAS_ARE_TIME,
    DELTAS_ARE_PERIODS, // larger than the time that passed
    DELTAS_ARE_BLANK,
};

// A zeroed survey is empty.
struct delta_survey {
    enum delta_verdict verdict;
    size_t rows;
    size_t close_rows;      // those that closely follow another, so that the thread kept running
    size_t impossible_rows; // of those, with more CPU time than passed
    bool any_delta;
};

// Decides once it has seen enough. It goes by the first rows alone, however many were kept.
void delta_survey_add(struct delta_survey *survey, const struct firefox_meta *meta,
                      const struct firefox_table *samples);
// Decides by what it has seen.
void delta_survey_close(struct delta_survey *survey, const struct firefox_meta *meta);
