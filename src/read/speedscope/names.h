// What the producers of speedscope files mean by their names of frames and profiles.
#pragma once

#include "read/speedscope/document.h"

struct speedscope_frames {
    u32_vector ids;       // by the file's index plus 1
    struct id_map merged; // leaves that only say what kind of time their caller spent
};

void speedscope_frames_add(struct speedscope_frames *frames, struct builder *builder,
                           const speedscope_frame_vector *listed, string_id exporter);
void speedscope_frames_free(struct speedscope_frames *frames);

// Whether this exporter makes its events from samples, so that an open is not a call.
bool speedscope_events_are_sampled(struct text exporter);

thread_id speedscope_thread_add(struct builder *builder, string_id profile_name);
