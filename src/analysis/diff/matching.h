// Decides which functions of several runs are one and the same. The name decides; library,
// signature, file and position only tell apart namesakes that some run holds together.
#pragma once

#include "analysis/diff/experiment.h"
#include "base/string_pool.h"

// Whatever is unknown is 0.
struct identity {
    uint32_t run;
    enum side side;
    string_id name, library; // in forms that are equal across builds
    string_id signature;     // the name with its arguments
    string_id file;          // the whole path
    uint32_t line, column;   // only of an anonymous function
    bool nameless;           // the name says nothing, so library and file always count
    float samples;           // that hold it
    uint32_t row;            // the result
};

// The identities must be in the order of their runs. Returns the number of rows.
size_t matching_assign_rows(struct identity *identities, size_t count, struct string_pool *strings);
