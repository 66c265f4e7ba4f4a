#include "platform/registers.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

// Each table gives the DWARF number of every word of a layout.
enum { NO = 0xFF, PC = REGISTER_PC };

#if defined(__x86_64__)
static const char *const architecture = "x86_64";
static const uint64_t perf_mask = 0xFF01FF;
static const uint8_t perf_layout[] = {0, 3, 2, 1, 4, 5, 6, 7, PC, 8, 9, 10, 11, 12, 13, 14, 15};
static const uint8_t ptrace_layout[] = {15, 14, 13, 12, 6,  3, 11, 10, 9,  8,  0,  2,  1, 4,
                                        5,  NO, PC, NO, NO, 7, NO, NO, NO, NO, NO, NO, NO};
#elif defined(__aarch64__)
#define IN_ORDER                                                                                   \
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,  \
        26, 27, 28, 29, 30, 31, PC
static const char *const architecture = "aarch64";
static const uint64_t perf_mask = 0x1FFFFFFFF;
static const uint8_t perf_layout[] = {IN_ORDER}, ptrace_layout[] = {IN_ORDER, NO};
#else
static const char *const architecture = NULL;
static const uint64_t perf_mask = 0;
static const uint8_t perf_layout[] = {NO}, ptrace_layout[] = {NO};
#endif

const char *registers_architecture(void) {
    return architecture;
}

uint64_t registers_perf_mask(void) {
    return perf_mask;
}

static struct registers from_layout(struct text words, const uint8_t *layout, size_t count) {
    struct registers registers = {0};
    for (size_t i = 0; i < count && words.len == count * sizeof(uint64_t); i++) {
        uint64_t value;
        memcpy(&value, words.data + i * sizeof value, sizeof value);
        if (layout[i] != NO)
            registers_set(&registers, layout[i], value);
    }
    return registers;
}

struct registers registers_from_perf(struct text words) {
    return from_layout(words, perf_layout, COUNT_OF(perf_layout));
}

// Those of a 32-bit program have another size, so none of them is known.
bool registers_of_tracee(uint32_t tid, struct registers *registers) {
    uint64_t words[COUNT_OF(ptrace_layout)];
    struct iovec room = {words, sizeof words};
    if (ptrace(PTRACE_GETREGSET, (pid_t)tid, (long)NT_PRSTATUS, &room) != 0)
        return false;
    *registers = from_layout((struct text){(const char *)words, room.iov_len}, ptrace_layout,
                             COUNT_OF(ptrace_layout));
    return true;
}
