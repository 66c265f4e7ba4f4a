// Facts about the machine that profq runs on.
#pragma once

#include "base/buffer.h"

// The running kernel's list of its symbols.
#define HOST_KALLSYMS_PATH "/proc/kallsyms"

// The cores that this process may use; at least 1.
unsigned host_cores(void);
// The number of the one at this place among them.
unsigned host_core(unsigned place);
// The machine's memory in bytes, or the container's limit if that is lower.
uint64_t host_memory(void);
// The bytes of it that this process occupies, whichever library asked for them.
uint64_t host_resident_memory(void);

// profq's own variables, as "NAME=VALUE". The list ends in NULL.
char **host_environment(void);
// A handle for dlsym on that version of libNAME; NULL if it is not installed.
void *host_open_library(const char *name, unsigned version);

// Whether programs can be started, sampled and timed. If not, nothing of launch.h, notice.h,
// perf_rings.h, proc.h, registers.h, signals.h or tracer.h works.
bool host_can_record(void);

// Appends the running kernel's ELF notes, which hold its build id, if they can be read.
void host_kernel_notes(struct buffer *out);
// The ELF image that the kernel maps into every process. Empty if there is none.
struct text host_vdso(void);
