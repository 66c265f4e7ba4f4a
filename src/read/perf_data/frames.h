// Turns the addresses of a sample into the profile's frames, by what was mapped at the time.
#pragma once

#include "read/perf_data/machine.h"

// The process and the moment that user addresses belong to.
struct frame_context {
    struct address_space space;
    uint32_t pid;
    uint64_t time;
};

enum { RECENT_FRAMES = 1 << 15 };

// A cache in front of the mappings and the frame table.
struct recent_frame {
    uint64_t address;
    uint32_t space; // its version, doubled; plus 1 for the kernel's
    frame_id frame;
};

static inline bool recent_frame_is(const struct recent_frame *recent, uint64_t address,
                                   uint32_t space) {
    return recent->address == address && recent->space == space && recent->frame;
}

struct frames {
    struct machine *machine;
    struct recent_frame *recent;
    string_id kernel_category, user_category, jit_category;
    library_id kernel_library; // 0 until there is a kernel frame
    uint32_t boot;             // likewise, or until one is expected
    bool met_fleeting;         // set by an address that may have another name at another time
};

void frames_init(struct frames *frames, struct machine *machine);
void frames_free(struct frames *frames);

// Starts loading the kernel's symbols, which takes longer than most recordings do.
void frames_expect_kernel(struct frames *frames);

// As frames_find in MODE_USER, for up to FRAMES_AT_ONCE addresses, whose waits for memory overlap.
void frames_find_user(struct frames *frames, const struct frame_context *context,
                      const uint64_t *addresses, size_t count, frame_id *ids);

// Only for frames_find.
frame_id frames_find_slowly(struct frames *frames, const struct frame_context *context,
                            enum cpu_mode mode, uint64_t address);

static inline struct recent_frame *frames_recent(const struct frames *frames, uint64_t address,
                                                 uint32_t space) {
    return &frames->recent[hash_pair(address, space) % RECENT_FRAMES];
}

static inline frame_id frames_find(struct frames *frames, const struct frame_context *context,
                                   enum cpu_mode mode, uint64_t address) {
    uint32_t space = context->space.version * 2;
    const struct recent_frame *recent = frames_recent(frames, address, space);
    if (LIKELY(mode == MODE_USER && recent_frame_is(recent, address, space)))
        return recent->frame;
    return frames_find_slowly(frames, context, mode, address);
}
