// The result of `diff`, in each output format.
#pragma once

#include "engine/diff.h"
#include "output/results/rendering.h"

void diff_render(const struct diff_result *result, struct rendering *to);

// For a result that is diff's with more: its own opening, in place of the headline and the sides,
// and its last lines.
struct diff_frame {
    void (*open)(struct document *document, const void *context);
    void (*close)(struct document *document, const void *context);
    const void *context;
    const struct warnings *warnings; // in place of the comparison's
};

// In any format but JSON. `frame` may be NULL.
void diff_render_framed(const struct diff_result *result, const struct diff_frame *frame,
                        struct rendering *to);

// Appends the first line of a result: what happened to the whole profile.
void diff_describe_whole(const struct comparison *comparison, struct buffer *out);
// Appends ", during 2s..3s (1.00 s, scaled to 2.00 s)", or nothing if there are no spans.
void diff_describe_span(const struct spans *spans, enum side side, struct buffer *out);

// For a result that is diff's with more keys: writes all but "schema" and "warnings" into the open
// object.
void json_put_diff(struct json_writer *json, const struct diff_result *result);
// Writes "before", "after", "delta", "low", "high" and "verdict" into the open object.
void json_put_estimate(struct json_writer *json, const struct estimate *estimate);
