#include "platform/linux/perf_record.h"

#include "platform/registers.h"

enum { WORD = sizeof(uint64_t), BUILD_ID_AT = 4, IDENTITY_BYTES = 24 };

// The kernel wrote these bytes, so they hold what their type promises.
static struct text take(struct text *rest, size_t len) {
    struct text taken = text_head(*rest, len);
    *rest = text_after(*rest, taken.len);
    return taken;
}

static void take_into(struct text *rest, void *field, size_t size) {
    struct text bytes = take(rest, size);
    memcpy(field, bytes.data, bytes.len);
}

static uint64_t take_word(struct text *rest) {
    uint64_t word = 0;
    take_into(rest, &word, sizeof word);
    return word;
}

static struct text string_in(struct text padded) {
    return text_head(padded, strnlen(padded.data, padded.len));
}

static void take_ids_and_time(struct text *rest, struct observation *seen) {
    take_into(rest, &seen->of, sizeof seen->of);
    seen->time = take_word(rest);
}

static void read_sample(struct perf_record_reader *reader, struct text body) {
    struct observation seen = {.kind = SEEN_RUNNING, .cpu = reader->interval};
    take_ids_and_time(&body, &seen);
    struct text chain = take(&body, take_word(&body) * WORD);
    take(&chain, WORD); // the mark that kernel addresses follow
    seen.parts[PART_KERNEL] = text_head(chain, (size_t)OBSERVED_KERNEL_FRAMES_MAX * WORD);
    uint64_t abi = take_word(&body);
    struct registers registers = {0};
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
        size_t count = (size_t)__builtin_popcountll(registers_perf_mask());
        registers = registers_from_perf(take(&body, count * WORD));
        seen.parts[PART_REGISTERS] = (struct text){(const char *)&registers, sizeof registers};
    }
    if (abi == PERF_SAMPLE_REGS_ABI_32)
        registers.known = (uint64_t)1 << REGISTER_PC; // which is too little to unwind by
    struct text room = take(&body, take_word(&body));
    seen.parts[PART_STACK] = text_head(room, take_word(&body));
    seen.stack_is_full = room.len && seen.parts[PART_STACK].len == room.len;
    reader->observe(reader->context, &seen);
}

static void read_mapping(struct text body, uint16_t misc, struct observation *seen) {
    seen->kind = SEEN_MAPPING;
    take_into(&body, &seen->of, sizeof seen->of);
    take_into(&body, &seen->mapping, sizeof seen->mapping);
    struct text identity = take(&body, IDENTITY_BYTES);
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
        seen->parts[PART_BUILD_ID] =
            text_head(text_after(identity, BUILD_ID_AT), (uint8_t)identity.data[0]);
    take_word(&body); // protection and flags
    seen->parts[PART_NAME] = string_in(body);
}

static void read_task_change(struct text body, struct observation *seen) {
    struct {
        uint32_t pid, parent_pid, tid, parent_tid;
    } ids = {0};
    take_into(&body, &ids, sizeof ids);
    seen->of = (struct thread_ids){ids.pid, ids.tid};
    seen->parent = (struct thread_ids){ids.parent_pid, ids.parent_tid};
}

static enum observation_kind kind_of_switch(uint16_t misc) {
    if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
        return SEEN_SWITCH_IN;
    return misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SEEN_PREEMPT : SEEN_BLOCK;
}

// False for a record that makes no observation.
static bool read_change(struct perf_record_reader *reader, struct perf_event_header header,
                        struct text body, struct observation *seen) {
    switch (header.type) {
    case PERF_RECORD_SWITCH:
        seen->kind = kind_of_switch(header.misc);
        return true;
    case PERF_RECORD_MMAP2:
        read_mapping(body, header.misc, seen);
        return true;
    case PERF_RECORD_COMM:
        seen->kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? SEEN_EXEC : SEEN_NAME;
        take_into(&body, &seen->of, sizeof seen->of);
        seen->parts[PART_NAME] = string_in(body);
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        seen->kind = header.type == PERF_RECORD_FORK ? SEEN_FORK : SEEN_EXIT;
        read_task_change(body, seen);
        return true;
    case PERF_RECORD_LOST:
        seen->kind = SEEN_GAP;
        take_word(&body); // the event
        reader->lost += take_word(&body);
        return true;
    default:
        reader->throttled += header.type == PERF_RECORD_THROTTLE;
        return false;
    }
}

void perf_record_read(struct perf_record_reader *reader, struct text record) {
    struct perf_event_header header = {0};
    take_into(&record, &header, sizeof header);
    if (header.type == PERF_RECORD_SAMPLE) {
        read_sample(reader, record);
        return;
    }
    struct observation seen = {0};
    struct text body = take(&record, record.len - sizeof seen.of - WORD);
    take_ids_and_time(&record, &seen);
    if (read_change(reader, header, body, &seen))
        reader->observe(reader->context, &seen);
}
