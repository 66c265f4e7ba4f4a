#include "platform/proc.h"

#include "base/words.h"
#include "platform/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PATH_BYTES = 96, SMALL_FILE_BYTES = 1024 };

// The start of a file, which is empty if it cannot be read; errno then says why.
struct small_file {
    char bytes[SMALL_FILE_BYTES];
    struct text text;
};

static bool read_start(struct small_file *file, const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? -1 : read(fd, file->bytes, sizeof file->bytes - 1);
    if (fd >= 0)
        close(fd);
    file->text = (struct text){file->bytes, (size_t)MAX(got, 0)};
    file->bytes[file->text.len] = '\0';
    return got > 0;
}

static const char *thread_path(char path[PATH_BYTES], struct thread_ids thread, const char *name) {
    snprintf(path, PATH_BYTES, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", thread.pid, thread.tid,
             name);
    return path;
}

static bool read_of_thread(struct small_file *file, struct thread_ids thread, const char *name) {
    char path[PATH_BYTES];
    return read_start(file, thread_path(path, thread, name));
}

static uint64_t take_decimal(struct text *rest) {
    uint64_t number;
    return text_to_u64(text_take_word(rest), &number) ? number : 0;
}

static uint64_t hex_value(struct text text) {
    uint64_t number;
    return text_to_hex(text, &number) ? number : 0;
}

uint32_t proc_process_of(uint32_t tid) {
    struct small_file file;
    read_of_thread(&file, (struct thread_ids){tid, tid}, "status");
    const char *line = strstr(file.bytes, "\nTgid:");
    return line ? (uint32_t)strtoul(line + strlen("\nTgid:"), NULL, 10) : 0;
}

// The fields of "stat" from the state on. The name before them may hold any character.
static struct text read_stat(struct small_file *file, struct thread_ids thread) {
    read_of_thread(file, thread, "stat");
    const char *name_end = text_find_last(file->text, ')');
    return name_end ? text_trim(text_of(name_end + 1)) : text_of("");
}

enum proc_state proc_state(struct thread_ids thread) {
    struct small_file file;
    struct text fields = read_stat(&file, thread);
    if (!fields.len || strchr("ZX", fields.data[0]))
        return PROC_GONE;
    return fields.data[0] == 'R' ? PROC_RUNNABLE : PROC_BLOCKED;
}

static void list_numbers(const char *folder, u32_vector *numbers) {
    DIR *listing = opendir(folder);
    uint64_t number;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (text_to_u64(text_of(entry->d_name), &number))
            VECTOR_PUSH(numbers, (uint32_t)number);
    if (listing)
        closedir(listing);
}

void proc_list_threads(uint32_t pid, thread_vector *threads) {
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task", pid);
    SCOPED(vector_free) u32_vector tids = {0};
    list_numbers(path, &tids);
    VECTOR_EACH (tid, &tids) {
        VECTOR_PUSH(threads, (struct thread_ids){pid, *tid});
    }
}

static uint32_t parent_of(uint32_t pid) {
    struct small_file file;
    struct text fields = read_stat(&file, (struct thread_ids){pid, pid});
    text_take_word(&fields); // the state
    return (uint32_t)take_decimal(&fields);
}

void proc_list_family(uint32_t pid, thread_vector *threads) {
    SCOPED(vector_free) u32_vector pids = {0};
    SCOPED(vector_free) u32_vector parents = {0};
    SCOPED(vector_free) u32_vector family = {0};
    list_numbers("/proc", &pids);
    VECTOR_EACH (other, &pids) {
        VECTOR_PUSH(&parents,
                    *other == pid || *other == (uint32_t)getpid() ? 0 : parent_of(*other));
    }
    VECTOR_PUSH(&family, pid);
    for (size_t member = 0; member < family.len; member++) {
        proc_list_threads(family.items[member], threads);
        for (size_t i = 0; i < parents.len; i++)
            if (parents.items[i] == family.items[member])
                VECTOR_PUSH(&family, pids.items[i]);
    }
}

bool proc_name(struct thread_ids thread, struct buffer *name) {
    struct small_file file;
    bool exists = read_of_thread(&file, thread, "comm");
    text_strip_suffix(&file.text, "\n");
    buffer_add(name, file.text);
    return exists;
}

bool proc_folder(uint32_t pid, struct buffer *path) {
    char link[PATH_BYTES], folder[PATH_MAX];
    ssize_t len =
        readlink(thread_path(link, (struct thread_ids){pid, pid}, "cwd"), folder, sizeof folder);
    buffer_add(path, (struct text){folder, (size_t)MAX(len, 0)});
    return len > 0;
}

// A line is "START-END rwxp OFFSET DEVICE INODE PATH".
static bool parse_code_mapping(struct text line, struct observation *seen) {
    struct text end = text_take_word(&line), start;
    struct text rights = text_take_word(&line);
    if (!text_split(&end, '-', &start) || !end.data || !text_find(rights, "x"))
        return false;
    seen->mapping.start = hex_value(start);
    seen->mapping.len = hex_value(end) - seen->mapping.start;
    seen->mapping.file_offset = hex_value(text_take_word(&line));
    text_take_word(&line);
    text_take_word(&line);
    seen->parts[PART_NAME] = text_head(text_trim(line), PATH_MAX);
    return true;
}

void proc_list_code(struct thread_ids thread, uint64_t time, observer *observe, void *context) {
    char path[PATH_BYTES], *line = NULL;
    size_t room = 0;
    FILE *maps = fopen(thread_path(path, thread, "maps"), "re");
    struct observation seen = {.kind = SEEN_MAPPING, .of = thread, .time = time};
    while (maps && getline(&line, &room, maps) > 0)
        if (parse_code_mapping(text_of(line), &seen))
            observe(context, &seen);
    free(line);
    if (maps)
        fclose(maps);
}

struct proc_usage proc_usage(struct thread_ids thread) {
    struct small_file file;
    read_of_thread(&file, thread, "schedstat");
    struct text fields = text_trim(file.text);
    struct proc_usage usage = {.cpu = take_decimal(&fields)};
    text_take_word(&fields); // the time that it was ready
    usage.turns = take_decimal(&fields);
    return usage;
}

// The file is "running", or ends in the stack pointer and the program counter.
int proc_blocked_registers(struct thread_ids thread, struct registers *registers) {
    struct small_file file;
    errno = ESRCH;
    if (!read_of_thread(&file, thread, "syscall"))
        return errno;
    uint64_t stack = 0, pc = 0;
    for (struct text rest = text_trim(file.text); rest.len;) {
        stack = pc;
        pc = hex_value(text_take_word(&rest));
    }
    *registers = (struct registers){0};
    registers_set(registers, REGISTER_STACK, stack);
    registers_set(registers, REGISTER_PC, pc);
    return stack && pc ? 0 : EAGAIN;
}

// The read stops at the first page that is not mapped, which is mostly the end of the stack.
void proc_copy_stack(struct snapshot *snapshot, struct observation *seen) {
    struct iovec here = {snapshot->stack, sizeof snapshot->stack}, there = here;
    memcpy(&there.iov_base, &snapshot->registers.values[REGISTER_STACK], sizeof there.iov_base);
    ssize_t got = process_vm_readv((pid_t)seen->of.tid, &here, 1, &there, 1, 0);
    seen->parts[PART_REGISTERS] =
        (struct text){(const char *)&snapshot->registers, sizeof snapshot->registers};
    seen->parts[PART_STACK] = (struct text){snapshot->stack, (size_t)MAX(got, 0)};
    seen->stack_is_full = got == sizeof snapshot->stack;
}

long proc_setting(const char *name, long if_absent) {
    char path[PATH_BYTES];
    struct small_file file;
    snprintf(path, sizeof path, "/proc/sys/%s", name);
    return read_start(&file, path) ? strtol(file.bytes, NULL, 10) : if_absent;
}

uint64_t proc_kernel_anchor(struct buffer *symbol) {
    char line[SMALL_FILE_BYTES];
    uint64_t address = 0;
    FILE *symbols = fopen(HOST_KALLSYMS_PATH, "re");
    while (symbols && !symbol->len && fgets(line, sizeof line, symbols)) {
        struct text rest = text_trim(text_of(line));
        address = hex_value(text_take_word(&rest));
        if (text_is(text_take_word(&rest), "T"))
            buffer_add(symbol, text_take_word(&rest));
    }
    if (symbols)
        fclose(symbols);
    return address;
}
