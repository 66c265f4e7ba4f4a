// Names for kernel addresses, from /proc/kallsyms or a copy of it.
#pragma once

#include "base/workers.h"
#include "model/profile.h"
#include "symbols/kernel/kallsyms.h"
#include "symbols/options.h"

// The library that stands for the kernel itself, as perf and samply name it.
#define KERNEL_IMAGE_NAME "[kernel.kallsyms]"

// Where a symbol of the kernel was while recording, which differs with every boot.
struct kernel_anchor {
    struct text symbol;
    uint64_t address; // 0 if unknown
};

// Reads the symbols once, however many files and profiles it serves. The kernel is slow to list
// them, so that goes on beside the reading. Set the options and zero the rest; it must not move.
struct kernel_job {
    const struct symbol_options *options;
    const struct input_options *input;

    VECTOR(struct kernel_boot) boots;
    struct arena names;
    const char *path; // NULL until symbols are needed
    struct task task;
    bool started;
    struct kallsyms table;
    struct error err;
};

// The `boot` of the kernel's libraries in a recording. Recordings of one boot get the same, and so
// share their frames.
uint32_t kernel_job_add_boot(struct kernel_job *job, struct text build_id,
                             struct kernel_anchor anchor);

// Names the unnamed kernel frames from --kallsyms, shifted to their boot where that is known.
// Without it, this machine's symbols serve the frames of the boot that it is running.
bool kernel_job_name_frames(struct kernel_job *job, struct profile *profile, struct error *err);
void kernel_job_free(struct kernel_job *job);
