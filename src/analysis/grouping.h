// Which group a site belongs to under each --by.
#pragma once

#include "analysis/totals.h"
#include "base/buffer.h"

struct grouping {
    const struct subset *subset;
    enum group_by by;
    struct totals *totals; // gains a named group for each one met
    struct string_pool names;
    struct id_map known; // group + 1, by whatever decides the group
    struct known_group {
        uint32_t traits, number;
    } * last_of_function; // in front of `known`
    struct buffer scratch;
};

struct grouping grouping_begin(const struct subset *subset, enum group_by by,
                               struct totals *totals);
// A group_function, with a grouping as its context.
uint32_t grouping_assign(void *context, frame_id frame, uint32_t level);
void grouping_free(struct grouping *grouping);
