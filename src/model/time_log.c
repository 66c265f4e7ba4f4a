#include "model/time_log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// An entry starts with a byte of these, which say what follows it, in this order.
enum {
    NEW_SOURCE = 1 << 0,
    NEW_STEP = 1 << 1,
    NEW_TIME = 1 << 2, // where adding a step would round
    NEW_WEIGHT = 1 << 3,
    NEW_COUNT = 1 << 4,
    NEW_CPU = 1 << 5,
    NEW_DURATION = 1 << 6,
    LASTS_ITS_WEIGHT = 1 << 7,
};

// Numbers are written and read a word at a time, so an entry has room for one after its end.
enum { ENTRY_BYTES_MAX = 96, LENGTH_BITS = 3, RAW_NUMBER = 1 << LENGTH_BITS };

// From the lowest bit: how many more bytes it has, its sign and its magnitude. A varint's loop
// would be mispredicted for most samples.
static ALWAYS_INLINE uint8_t *put_whole(uint8_t *out, int64_t number) {
    uint64_t bits = ((uint64_t)llabs(number) << 1 | (number < 0)) << LENGTH_BITS;
    unsigned more = (unsigned)(63 - __builtin_clzll(bits | 1)) / 8;
    bits |= more;
    memcpy(out, &bits, sizeof bits);
    return out + 1 + more;
}

static ALWAYS_INLINE int64_t take_whole(const uint8_t **in) {
    uint64_t bits;
    memcpy(&bits, *in, sizeof bits);
    unsigned more = **in % RAW_NUMBER;
    *in += 1 + more;
    bits = (bits & UINT64_MAX >> (56 - 8 * more)) >> LENGTH_BITS;
    return (int64_t)(bits >> 1) * (1 - 2 * (int64_t)(bits & 1));
}

// One that is not whole follows as it is, after what would be a negative zero.
static ALWAYS_INLINE uint8_t *put_number(uint8_t *out, double number) {
    if (LIKELY(fabs(number) < 0x1p53 && (double)(int64_t)number == number))
        return put_whole(out, (int64_t)number);
    *out++ = RAW_NUMBER;
    memcpy(out, &number, sizeof number);
    return out + sizeof number;
}

static ALWAYS_INLINE double take_number(const uint8_t **in) {
    if (LIKELY(**in != RAW_NUMBER))
        return (double)take_whole(in);
    double number;
    memcpy(&number, *in + 1, sizeof number);
    *in += 1 + sizeof number;
    return number;
}

// Each test is left as a branch, since most of a log has the same ones.
static ALWAYS_INLINE uint8_t *put_entry(uint8_t *start, const struct time_entry *entry,
                                        const struct time_entry *last, double *last_step) {
    uint8_t *out = start + 1;
    unsigned flags = 0;
    if (entry->source != last->source) {
        flags |= NEW_SOURCE;
        out = put_whole(out, entry->source);
    }
    double step = entry->time - last->time;
    if (last->time + step != entry->time) {
        flags |= NEW_TIME;
        out = put_number(out, entry->time);
    } else {
        flags |= step != *last_step ? NEW_STEP : 0;
        out = step != *last_step ? put_number(out, step) : out;
        *last_step = step;
    }
    if (entry->weight != last->weight) {
        flags |= NEW_WEIGHT;
        out = put_number(out, entry->weight);
    }
    if (entry->count != last->count) {
        flags |= NEW_COUNT;
        out = put_number(out, entry->count);
    }
    if (entry->cpu != last->cpu) {
        flags |= NEW_CPU;
        out = put_number(out, entry->cpu);
    }
    if (entry->duration != last->duration) {
        flags |= entry->duration == entry->weight ? LASTS_ITS_WEIGHT : NEW_DURATION;
        out = flags & NEW_DURATION ? put_number(out, entry->duration) : out;
    }
    *start = (uint8_t)flags;
    return put_whole(out, (int64_t)entry->row - last->row);
}

void time_log_add(struct time_log *log, const struct time_entry *entries, size_t count) {
    VECTOR_RESERVE(&log->bytes, log->bytes.len + count * ENTRY_BYTES_MAX);
    uint8_t *out = log->bytes.items + log->bytes.len;
    const struct time_entry *last = &log->last.entry;
    double step = log->last.step;
    for (size_t i = 0; i < count; last = &entries[i++])
        out = put_entry(out, &entries[i], last, &step);
    log->bytes.len = (size_t)(out - log->bytes.items);
    log->last = (struct time_log_state){*last, step};
}

static ALWAYS_INLINE void take_entry(struct time_log_reader *reader) {
    const uint8_t *in = reader->log->bytes.items + reader->offset;
    struct time_entry *entry = &reader->state.entry;
    unsigned flags = *in++;
    if (flags & NEW_SOURCE)
        entry->source = (uint32_t)take_whole(&in);
    if (flags & NEW_STEP)
        reader->state.step = take_number(&in);
    entry->time = flags & NEW_TIME ? take_number(&in) : entry->time + reader->state.step;
    if (flags & NEW_WEIGHT)
        entry->weight = take_number(&in);
    if (flags & NEW_COUNT)
        entry->count = take_number(&in);
    if (flags & NEW_CPU)
        entry->cpu = take_number(&in);
    if (flags & (NEW_DURATION | LASTS_ITS_WEIGHT))
        entry->duration = flags & NEW_DURATION ? take_number(&in) : entry->weight;
    entry->row = (uint32_t)(entry->row + take_whole(&in));
    reader->offset = (size_t)(in - reader->log->bytes.items);
}

const struct time_entry *time_log_next(struct time_log_reader *reader) {
    if (reader->offset == reader->log->bytes.len)
        return NULL;
    take_entry(reader);
    return &reader->state.entry;
}

size_t time_log_read(struct time_log_reader *reader, struct time_entry *entries, size_t most) {
    struct time_log_reader local = *reader; // so that it stays in registers
    size_t count = 0;
    for (; count < most && local.offset < local.log->bytes.len; count++) {
        take_entry(&local);
        entries[count] = local.state.entry;
    }
    *reader = local;
    return count;
}
