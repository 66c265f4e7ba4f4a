// The result of `diff`, in each output format.
#pragma once

#include "engine/diff.h"
#include "output/results/rendering.h"

void diff_render(const struct diff_result *result, struct rendering *to);

// Appends the first line of a result: what happened to the whole profile.
void diff_describe_whole(const struct diff *diff, struct buffer *out);

// For a result that is diff's with more keys: writes all but "schema" and "warnings" into the open
// object.
void json_put_diff(struct json_writer *json, const struct diff_result *result);
