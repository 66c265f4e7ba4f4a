// What a binary has shown of the caller between a leaf without a frame and the frame after it.
// Finding out reads code, so both of perf's formats keep the answer for each pair.
#pragma once

#include "model/stack_tree.h"

// An answer is the caller's frame, or one of these.
static const frame_id CALLER_NOT_SKIPPED = UINT32_MAX, CALLER_NOT_SHOWN = UINT32_MAX - 1;

struct skipped_callers {
    struct id_map answer_of_pair;
};

// 0 until it is set. Valid until the next call.
static inline frame_id *skipped_callers_answer(struct skipped_callers *callers, uint64_t pair) {
    return id_map_at(&callers->answer_of_pair, pair);
}

// The frame to restore, or 0. Sets `is_lacking` if there is one that is not known.
static inline frame_id skipped_caller_frame(frame_id answer, bool *is_lacking) {
    *is_lacking = answer == CALLER_NOT_SHOWN;
    return answer < CALLER_NOT_SHOWN ? answer : 0;
}

static inline void skipped_callers_free(struct skipped_callers *callers) {
    id_map_free(&callers->answer_of_pair);
}
