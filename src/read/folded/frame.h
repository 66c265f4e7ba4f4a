// The frames of folded stacks, as frames and as threads of the profile.
#pragma once

#include "read/builder.h"

frame_id folded_add_frame(struct builder *builder, struct text spelled, bool is_austin);

// What a frame at the root says of the thread: py-spy's `process 1:"cmd"` and `thread (2): name`,
// or Austin's `P1` and `T2`, once `Process 1` and `Thread 2`. For any other frame all are empty.
struct folded_owner {
    struct text pid, process, tid, name;
};

struct folded_owner folded_parse_owner(struct text spelled, bool is_austin);
