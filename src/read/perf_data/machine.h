// The recorded machine as it was at one moment: its tasks, and the code that each had mapped. It is
// fed records in time order.
#pragma once

#include "read/perf_data/address_space.h"
#include "read/perf_data/recording.h"

// A thread. The one whose tid is the pid also stands for the process.
struct machine_task {
    string_id name;
    struct address_space space;
    // As of its last sample.
    thread_id thread;
    string_id thread_process;
    uint32_t thread_pid;
};

enum code_kind { CODE_FILE, CODE_ANONYMOUS, CODE_MODULE, CODE_KERNEL_SYMBOL };

// What a mapping's `file` stands for.
struct mapped_code {
    enum code_kind kind;
    string_id path;     // or the name of a CODE_KERNEL_SYMBOL
    string_id build_id; // if the mapping itself had one
    library_id library; // 0 until a frame needs it
    bool is_generated;  // a CODE_FILE that `perf inject --jit` wrote
};

// Start as {.recording = ...}.
struct machine {
    struct recording *recording;
    VECTOR(struct machine_task) tasks;
    struct id_map task_of_tid; // counted from 1
    VECTOR(struct mapped_code) code;
    struct id_map code_of_name[CODE_KERNEL_SYMBOL + 1]; // counted from 1
    struct space_pool spaces;
    struct address_space kernel_space; // modules and generated code, but not the kernel's image
    struct kernel_anchor kernel_anchor;
};

// Takes an MMAP, MMAP2, KSYMBOL, COMM or FORK record.
bool machine_apply(struct machine *machine, const struct record *record);

// Adds the task if it is new. Valid until the next task is added.
struct machine_task *machine_task(struct machine *machine, uint32_t tid);
// The profile's thread for the task under its present name.
thread_id machine_thread(struct machine *machine, uint32_t pid, uint32_t tid);

void machine_free(struct machine *machine);
