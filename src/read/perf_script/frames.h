// From the frame lines of a sample to its stack.
#pragma once

#include "read/perf_chain_faults.h"
#include "read/perf_script/leaves.h"
#include "read/spellings.h"

enum script_line_kind { SCRIPT_FRAME, SCRIPT_PLACE, SCRIPT_UNREADABLE };

// One line of a call chain, with the source line below it, if any.
struct script_entry {
    uint32_t frame, place; // places in `lines`
};

struct script_line {
    frame_id simple; // its one frame, once it is known to depend on nothing around it
    uint8_t kind;
    bool is_sound_leaf; // a chain that starts with it is known to skip no caller
};

struct script_frames {
    struct builder *builder;
    bool chains_have_offsets;
    struct script_leaves leaves;
    bool depends_on_time; // the latest stack may differ for the same lines at another time

    // The rest is private.
    VECTOR(struct script_line) lines; // by a spelling's meaning, as is the next
    VECTOR(struct text) texts;
    struct hash_index text_index; // each worker brings its own spelling of a line
    struct text last_path;        // of a native library, which most new lines share
    library_id last_library;
    u32_vector spot_of_line; // counted from 1; 0 until it is needed
    VECTOR(struct script_spot) spots;
    VECTOR(struct script_run) runs;
    u32_vector run_frames;
    struct id_map run_of_key;
    VECTOR(struct script_step) path; // of the latest stacks, from the root
    size_t depth;                    // how much of the path belongs to the stack being built
};

void script_frames_learn(struct script_frames *frames, struct spelling *line);

// Afterwards the spelling's meaning can stand in a script_entry.
static inline enum script_line_kind script_frames_classify(struct script_frames *frames,
                                                           struct spelling *line) {
    if (UNLIKELY(!line->meaning))
        script_frames_learn(frames, line);
    return (enum script_line_kind)frames->lines.items[line->meaning].kind;
}

static inline struct text script_frames_text(const struct script_frames *frames, uint32_t line) {
    return frames->texts.items[line];
}

struct script_chain {
    const struct script_entry *entries; // the leaf first
    size_t count;
    bool in_header; // there is no call chain, only the frame on the header's line
    bool has_time;
    uint64_t time;
};

stack_id script_frames_stack(struct script_frames *frames, const struct script_chain *chain,
                             struct chain_facts *facts);
// Names the callers that were restored.
void script_frames_finish(struct script_frames *frames);
void script_frames_free(struct script_frames *frames);
