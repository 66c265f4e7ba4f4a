#include "platform/host.h"

#include <crt_externs.h>
#include <dlfcn.h>
#include <mach/mach.h>
#include <unistd.h>

unsigned host_cores(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)MAX(cores, 1);
}

unsigned host_core(unsigned place) {
    return place;
}

uint64_t host_memory(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t host_resident_memory(void) {
    mach_task_basic_info_data_t info = {0};
    mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
    task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&info, &count);
    return info.resident_size;
}

char **host_environment(void) {
    return *_NSGetEnviron();
}

// The loader does not look where Homebrew and MacPorts install. Given a bare name it would look in
// the working folder, which may have come with a profile.
void *host_open_library(const char *name, unsigned version) {
    static const char *const prefixes[] = {"/opt/homebrew", "/usr/local", "/opt/local"};
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(prefixes); i++) {
        LOCAL_BUFFER(path);
        buffer_printf(&path, "%s/lib/lib%s.%u.dylib", prefixes[i], name, version);
        library = dlopen(path.data, RTLD_NOW | RTLD_LOCAL);
    }
    return library;
}

bool host_can_record(void) {
    return false;
}

// No profile of Linux is of the running kernel.
void host_kernel_notes(struct buffer *out) {
    (void)out;
}

struct text host_vdso(void) {
    return text_of("");
}
