// The numbers of the perf.data format. They are spelled out here, rather than taken from
// <linux/perf_event.h>, since a recording may be newer than the headers that profq is built with.
#pragma once

#include "io/cursor.h"

enum { WORD_BYTES = 8, RECORD_HEADER_BYTES = 8, BUILD_ID_BYTES = 20, ATTR_BYTES_MIN = 64 };

enum record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_EXIT = 4,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_SWITCH = 14,
    RECORD_SWITCH_CPU_WIDE = 15,
    RECORD_KSYMBOL = 17,
    RECORD_DEFERRED_CHAIN = 22,
    // The rest come from perf itself, not from the kernel.
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUX_TRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
};

// The upper bits mean different things in different records.
enum record_misc {
    MISC_MODE = 7,
    MISC_MMAP_DATA = 1 << 13,
    MISC_COMM_EXEC = 1 << 13,
    MISC_FORK_SYNTHESIZED = 1 << 13,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_SWITCH_PREEMPT = 1 << 14,
    MISC_EXACT_ADDRESS = 1 << 14,
    MISC_MMAP_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_SIZE = 1 << 15,
    MISC_LOST_BY_FILTER = 1 << 15,
};

enum cpu_mode {
    MODE_UNKNOWN,
    MODE_KERNEL,
    MODE_USER,
    MODE_HYPERVISOR,
    MODE_GUEST_KERNEL,
    MODE_GUEST_USER,
};

enum sample_field {
    FIELD_IP = 1 << 0,
    FIELD_TID = 1 << 1,
    FIELD_TIME = 1 << 2,
    FIELD_ADDR = 1 << 3,
    FIELD_READ = 1 << 4,
    FIELD_CALLCHAIN = 1 << 5,
    FIELD_ID = 1 << 6,
    FIELD_CPU = 1 << 7,
    FIELD_PERIOD = 1 << 8,
    FIELD_STREAM_ID = 1 << 9,
    FIELD_RAW = 1 << 10,
    FIELD_BRANCH_STACK = 1 << 11,
    FIELD_REGS_USER = 1 << 12,
    FIELD_STACK_USER = 1 << 13,
    FIELD_IDENTIFIER = 1 << 16,
};

enum read_field {
    READ_TIME_ENABLED = 1 << 0,
    READ_TIME_RUNNING = 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4,
};

enum branch_field {
    BRANCH_CALL_STACK = 1 << 11,
    BRANCH_HARDWARE_INDEX = 1 << 17,
    BRANCH_COUNTERS = 1 << 19,
};
enum { BRANCH_BYTES = 24 };

// Call chain entries that, taken as signed, are not addresses.
enum chain_marker {
    MARKER_HYPERVISOR = -32,
    MARKER_KERNEL = -128,
    MARKER_USER = -512,
    MARKER_USER_DEFERRED = -640,
    MARKER_GUEST_KERNEL = -2176,
    MARKER_LOWEST = -4095,
};

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST_NAME = 3,
    FEATURE_VERSION = 5,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_GROUPS = 17,
    FEATURE_DIRECTORY = 24,
};

struct record {
    uint32_t type;
    uint16_t misc;
    struct cursor body;
    uint64_t offset; // in the file; that of the compressed record, if it came out of one
};

static inline enum cpu_mode record_mode(const struct record *record) {
    return (enum cpu_mode)(record->misc & MISC_MODE);
}

// The size in bytes of those of the one-word fields in `wanted` that are `present`.
static inline size_t fields_size(uint64_t present, uint64_t wanted) {
    size_t size = 0;
    for (uint64_t left = present & wanted; left; left &= left - 1)
        size += WORD_BYTES;
    return size;
}
