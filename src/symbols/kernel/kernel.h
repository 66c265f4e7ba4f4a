// Names for kernel addresses, from /proc/kallsyms or a copy of it.
#pragma once

#include "base/workers.h"
#include "symbols/for_readers.h"
#include "symbols/kernel/kallsyms.h"
#include "symbols/options.h"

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

// See naming_add_boot.
uint32_t kernel_job_add_boot(struct kernel_job *job, struct text build_id,
                             struct kernel_anchor anchor);

// Names the unnamed kernel frames from --kallsyms, shifted to their boot where that is known.
// Without it, this machine's symbols serve the frames of the boot that it is running.
bool kernel_job_name_frames(struct kernel_job *job, struct profile *profile, struct error *err);
// Waits for any reading that adding a boot has started on another thread.
void kernel_job_await(struct kernel_job *job);
void kernel_job_free(struct kernel_job *job);
