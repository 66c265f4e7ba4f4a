#include "platform/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

// Appends nothing if the file cannot be read. The kernel gives such a file whole in one read.
static void read_small_file(const char *path, struct buffer *out) {
    char bytes[4096];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t got = read(fd, bytes, sizeof bytes);
    close(fd);
    if (got > 0)
        buffer_add(out, (struct text){bytes, (size_t)got});
}

unsigned host_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (unsigned)MAX(CPU_COUNT(&allowed), 1);
}

unsigned host_core(unsigned place) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 0;
    for (unsigned core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &allowed) && !place--)
            return core;
    return 0;
}

uint64_t host_memory(void) {
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    LOCAL_BUFFER(limit);
    read_small_file("/sys/fs/cgroup/memory.max", &limit);
    uint64_t container = strtoull(buffer_string(&limit), NULL, 10); // 0 for "max"
    return container ? MIN(container, machine) : machine;
}

uint64_t host_resident_memory(void) {
    LOCAL_BUFFER(line);
    read_small_file("/proc/self/statm", &line);
    const char *pages = strchr(buffer_string(&line), ' ');
    if (pages)
        return strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    struct rusage usage = {0}; // without /proc, the peak has to do
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
}

char **host_environment(void) {
    return environ;
}

void *host_open_library(const char *name, unsigned version) {
    LOCAL_BUFFER(file);
    buffer_printf(&file, "lib%s.so.%u", name, version);
    return dlopen(file.data, RTLD_NOW | RTLD_LOCAL);
}

bool host_can_record(void) {
    return true;
}

void host_kernel_notes(struct buffer *out) {
    read_small_file("/sys/kernel/notes", out);
}

struct text host_vdso(void) {
    const ElfW(Ehdr) * header;
    unsigned long address = getauxval(AT_SYSINFO_EHDR);
    memcpy(&header, &address, sizeof header);
    if (!header)
        return text_of("");
    // The section headers come last.
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return (struct text){(const char *)header, size};
}
