#include "targets.h"

#include "read/reader.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define FUZZ_FOLDER "/proc/self/fd/"

// The size limit keeps a packed input from passing for a hang.
const struct input_options fuzz_input_options = {.limits = {.input_bytes = 1 << 20,
                                                            .json_depth = 1000,
                                                            .stack_depth = 10000,
                                                            .line_length = 1 << 16,
                                                            .name_length = 1 << 14,
                                                            .regex_steps = 10000},
                                                 .jobs = 1};

static const struct fuzz_target other_targets[] = {
    {"detection", fuzz_detection}, {"sidecar", fuzz_sidecar},   {"perf-map", fuzz_code_map},
    {"jitdump", fuzz_code_map},    {"asm-dump", fuzz_asm_dump}, {"kallsyms", fuzz_kallsyms},
    {"binary", fuzz_binary},       {"dwarf", fuzz_dwarf},       {"source-map", fuzz_source_map},
    {"request", fuzz_request},
};

struct fuzz_target fuzz_target_at(size_t index) {
    if (index < reader_count)
        return (struct fuzz_target){readers[index]->name, fuzz_reader};
    index -= reader_count;
    return index < COUNT_OF(other_targets) ? other_targets[index] : (struct fuzz_target){0};
}

struct fuzz_target fuzz_target_named(const char *name) {
    for (size_t i = 0;; i++) {
        struct fuzz_target target = fuzz_target_at(i);
        REQUIRE(name && target.name);
        if (strcmp(target.name, name) == 0)
            return target;
    }
}

void fuzz_fail(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: required, but false: %s\n", file, line, what);
    abort();
}

struct fuzz_file fuzz_file_of(struct text bytes) {
    struct fuzz_file file = {.fd = memfd_create("input", MFD_CLOEXEC)};
    REQUIRE(write(file.fd, bytes.data, bytes.len) == (ssize_t)bytes.len);
    snprintf(file.path, sizeof file.path, FUZZ_FOLDER "%d", file.fd);
    return file;
}

void fuzz_file_close(struct fuzz_file *file) {
    close(file->fd);
}

// The linker sends file_open_regular here, so that no input can lead to a file of the machine.
int open_any_file(const char *path) __asm__("__real_file_open_regular");
int open_own_file(const char *path) __asm__("__wrap_file_open_regular");
int open_own_file(const char *path) {
    struct text rest = text_of(path);
    uint64_t descriptor;
    if (text_strip_prefix(&rest, FUZZ_FOLDER) && text_to_u64(rest, &descriptor) &&
        descriptor > STDERR_FILENO)
        return open_any_file(path);
    errno = ENOENT;
    return -1;
}

// For a binary without an .eh_frame section libdw reads the whole file, after which libelf 0.188
// does not free the section names that it had read before.
const char *tolerated_leaks(void) __asm__("__lsan_default_suppressions");
const char *tolerated_leaks(void) {
    return "leak:libelf.so";
}
