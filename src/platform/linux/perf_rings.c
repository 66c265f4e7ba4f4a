#include "platform/perf_rings.h"

#include "platform/linux/perf_record.h"
#include "platform/proc.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    RING_BYTES_MAX = 4 << 20,
    RING_BYTES_MIN = 128 << 10,
    ALL_RINGS_BYTES_MAX = 64 << 20,
    SMALL_STACK_BYTES = 32 << 10,
    SAMPLES_IN_A_RING_MIN = 32, // else stacks are copied less far
    RECORD_BYTES_MAX = 1 << 16,
    FORMAT_LOST = 1 << 4,
};

// What older kernels refuse, the newest first: Linux 6.0 and 5.12.
enum { FEATURE_LOST_COUNT, FEATURE_BUILD_IDS, FEATURE_COUNT };

struct perf_ring {
    struct perf_event_mmap_page *control; // NULL for a CPU that is offline
    int event;
};

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static uint64_t lockable_bytes(size_t cpus) {
    struct rlimit limit;
    if (geteuid() == 0 || getrlimit(RLIMIT_MEMLOCK, &limit) != 0)
        return ALL_RINGS_BYTES_MAX;
    uint64_t each = (uint64_t)proc_setting("kernel/perf_event_mlock_kb", 0) << 10;
    return MIN(limit.rlim_cur, ALL_RINGS_BYTES_MAX) + each * cpus;
}

static void choose_sizes(struct perf_rings *rings, size_t ring_bytes) {
    rings->ring_bytes = ring_bytes;
    rings->stack_bytes = ring_bytes / OBSERVED_STACK_BYTES_MAX >= SAMPLES_IN_A_RING_MIN
                             ? OBSERVED_STACK_BYTES_MAX
                             : SMALL_STACK_BYTES;
}

static void plan(struct perf_rings *rings) {
    size_t cpus = (size_t)MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
    uint64_t share = lockable_bytes(cpus) / cpus / MAX(rings->sharers, 1);
    size_t bytes = RING_BYTES_MAX;
    while (bytes > RING_BYTES_MIN && bytes + page_bytes() > share)
        bytes /= 2;
    choose_sizes(rings, bytes);
    VECTOR_EXTEND(&rings->rings, cpus);
    rings->joined = NEW_ARRAY(char, RECORD_BYTES_MAX);
}

// Nothing waits on the rings, so the watermark spares the program the cost of wake-ups.
static struct perf_event_attr describe_event(const struct perf_rings *rings) {
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = rings->interval,
        .sample_type = PERF_RECORD_FIELDS,
        .read_format = rings->features_dropped > FEATURE_LOST_COUNT ? 0 : FORMAT_LOST,
        .disabled = rings->start_at_exec,
        .enable_on_exec = rings->start_at_exec,
        .inherit = true,
        .exclude_kernel = rings->without_kernel,
        .exclude_hv = true,
        .exclude_callchain_kernel = rings->without_kernel,
        .exclude_callchain_user = true,
        .mmap = true,
        .mmap2 = true,
        .build_id = rings->features_dropped <= FEATURE_BUILD_IDS,
        .comm = true,
        .comm_exec = true,
        .task = true,
        .context_switch = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        .watermark = true,
        .wakeup_watermark = (uint32_t)rings->ring_bytes,
        .sample_regs_user = registers_perf_mask(),
        .sample_stack_user = rings->stack_bytes};
}

// The first event finds out what this kernel and this user can have.
static int open_event(struct perf_rings *rings, uint32_t tid, size_t cpu) {
    for (;;) {
        struct perf_event_attr attr = describe_event(rings);
        int event = (int)syscall(SYS_perf_event_open, &attr, (pid_t)tid, (int)cpu, -1,
                                 PERF_FLAG_FD_CLOEXEC);
        if (event >= 0 || rings->events.len)
            return event;
        if ((errno == EACCES || errno == EPERM) && !rings->without_kernel)
            rings->without_kernel = true;
        else if (errno == EINVAL && rings->features_dropped < FEATURE_COUNT)
            rings->features_dropped++;
        else
            return event;
    }
}

static int connect_event(struct perf_rings *rings, struct perf_ring *ring, int event) {
    if (ring->control)
        return ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, ring->event) == 0 ? 0 : errno;
    void *memory =
        mmap(NULL, page_bytes() + rings->ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (memory == MAP_FAILED)
        return ENOMEM;
    *ring = (struct perf_ring){memory, event};
    return 0;
}

static int open_on_each_cpu(struct perf_rings *rings, uint32_t tid) {
    for (size_t cpu = 0; cpu < rings->rings.len; cpu++) {
        int event = open_event(rings, tid, cpu);
        if (event < 0 && errno == ENODEV)
            continue;
        if (event < 0)
            return errno;
        VECTOR_PUSH(&rings->events, event);
        int code = connect_event(rings, &rings->rings.items[cpu], event);
        if (code)
            return code;
    }
    return rings->events.len ? 0 : ENODEV;
}

static void close_events(struct perf_rings *rings) {
    VECTOR_EACH (ring, &rings->rings) {
        if (ring->control)
            munmap(ring->control, page_bytes() + rings->ring_bytes);
        ring->control = NULL;
    }
    while (rings->events.len)
        close(rings->events.items[--rings->events.len]);
}

static void allow_many_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int perf_rings_add_thread(struct perf_rings *rings, uint32_t tid) {
    if (rings->events.len) {
        allow_many_descriptors();
        return open_on_each_cpu(rings, tid);
    }
    if (!rings->rings.len)
        plan(rings);
    // The user's other recordings may have taken some of the memory that can be locked.
    for (;; choose_sizes(rings, rings->ring_bytes / 2)) {
        int code = open_on_each_cpu(rings, tid);
        if (code)
            close_events(rings);
        if (code != ENOMEM || rings->ring_bytes == RING_BYTES_MIN)
            return code;
    }
}

uint64_t perf_rings_capacity(const struct perf_rings *rings) {
    return rings->ring_bytes / rings->stack_bytes * rings->interval;
}

static struct text record_at(struct perf_rings *rings, const char *data, uint64_t position) {
    size_t at = position & (rings->ring_bytes - 1), before_end = rings->ring_bytes - at;
    struct perf_event_header header;
    memcpy(&header, data + at, sizeof header);
    if (header.size <= before_end)
        return (struct text){data + at, header.size};
    memcpy(rings->joined, data + at, before_end);
    memcpy(rings->joined + before_end, data, header.size - before_end);
    return (struct text){rings->joined, header.size};
}

void perf_rings_drain(struct perf_rings *rings, observer *observe, void *context) {
    struct perf_record_reader reader = {observe, context, rings->interval, 0, 0};
    VECTOR_EACH (ring, &rings->rings) {
        if (!ring->control)
            continue;
        const char *data = (const char *)ring->control + page_bytes();
        uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        if (ring->control->data_tail < head)
            own_cpus_note_use(rings->own_cpus, (size_t)(ring - rings->rings.items));
        for (uint64_t tail = ring->control->data_tail; tail < head;) {
            struct text record = record_at(rings, data, tail);
            perf_record_read(&reader, record);
            tail += record.len;
        }
        __atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
    }
    rings->reported_lost += reader.lost;
    rings->throttled += reader.throttled;
}

// A ring reports its losses only with the next record that fits, and there may be none.
uint64_t perf_rings_lost(const struct perf_rings *rings) {
    uint64_t counted = 0;
    VECTOR_EACH (event, &rings->events) {
        struct {
            uint64_t value, lost;
        } counts;
        if (read(*event, &counts, sizeof counts) == sizeof counts)
            counted += counts.lost;
    }
    return MAX(counted, rings->reported_lost);
}

void perf_rings_close(struct perf_rings *rings) {
    close_events(rings);
    vector_free(&rings->rings);
    vector_free(&rings->events);
    memory_free(rings->joined);
    rings->joined = NULL;
}
