// One thing that was seen of a running program, whether the kernel reported it or profq looked.
#pragma once

#include "base/text.h"

struct thread_ids {
    uint32_t pid, tid;
};

enum observation_kind {
    SEEN_RUNNING, // a sample: `cpu`, and the registers, stack and kernel's frames
    SEEN_WAITING, // the registers and stack of a thread that has been blocked since `blocked_at`
    SEEN_BLOCK,   // it left the CPU to wait
    SEEN_PREEMPT, // it left the CPU, but is ready to go on
    SEEN_SWITCH_IN,
    SEEN_FORK, // a new thread or process, made by `parent`
    SEEN_EXEC, // with the new name
    SEEN_NAME,
    SEEN_MAPPING, // of code; the name is its path
    SEEN_EXIT,
    SEEN_GAP, // some observations were lost
    SEEN_PAUSE,
    SEEN_RESUME,
};

enum observation_part {
    PART_NAME = 0,
    PART_BUILD_ID = 1,  // bytes
    PART_REGISTERS = 0, // a struct registers, which may not be aligned; empty if there are none
    PART_STACK = 1,     // from the stack pointer up
    PART_KERNEL = 2,    // addresses, innermost first
    OBSERVATION_PARTS = 3,
};

enum { OBSERVED_STACK_BYTES_MAX = 60 * 1024, OBSERVED_KERNEL_FRAMES_MAX = 256 };

struct observation {
    enum observation_kind kind;
    bool stack_is_full; // the copy used all the room it had
    struct thread_ids of;
    uint64_t time; // by clock_now
    union {
        uint64_t cpu; // the nanoseconds that the sample stands for
        uint64_t blocked_at;
        struct thread_ids parent;
        struct {
            uint64_t start, len, file_offset;
        } mapping;
    };
    struct text parts[OBSERVATION_PARTS]; // borrowed
};

typedef void observer(void *context, const struct observation *seen);
