#include "model/time_log.h"

#include <math.h>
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

enum { ENTRY_BYTES_MAX = 96, RAW_NUMBER = 1 };

// Whole numbers are varints with the sign in their second bit. Any other follows as it is.
static uint8_t *put_number(uint8_t *out, double number) {
    if (UNLIKELY(!(fabs(number) < 0x1p53) || (double)(int64_t)number != number)) {
        *out++ = RAW_NUMBER;
        memcpy(out, &number, sizeof number);
        return out + sizeof number;
    }
    uint64_t bits = (uint64_t)(int64_t)fabs(number) << 2 | (uint64_t)(number < 0) << 1;
    for (; bits >= 0x80; bits >>= 7)
        *out++ = (uint8_t)(bits | 0x80);
    *out++ = (uint8_t)bits;
    return out;
}

static ALWAYS_INLINE double take_number(const uint8_t **in) {
    uint64_t bits = 0;
    for (unsigned shift = 0, more = 1; more; shift += 7) {
        more = **in & 0x80U;
        bits |= (uint64_t)(*(*in)++ & 0x7F) << shift;
    }
    double number;
    if (LIKELY(bits != RAW_NUMBER))
        return (double)(bits & 2 ? -(int64_t)(bits >> 2) : (int64_t)(bits >> 2));
    memcpy(&number, *in, sizeof number);
    *in += sizeof number;
    return number;
}

static unsigned differences(const struct time_log_state *last, const struct time_entry *entry,
                            double step) {
    unsigned flags = entry->source != last->entry.source ? NEW_SOURCE : 0;
    flags |= last->entry.time + step != entry->time ? NEW_TIME : step != last->step ? NEW_STEP : 0;
    flags |= entry->weight != last->entry.weight ? NEW_WEIGHT : 0;
    flags |= entry->count != last->entry.count ? NEW_COUNT : 0;
    flags |= entry->cpu != last->entry.cpu ? NEW_CPU : 0;
    if (entry->duration != last->entry.duration)
        flags |= entry->duration == entry->weight ? LASTS_ITS_WEIGHT : NEW_DURATION;
    return flags;
}

void time_log_add(struct time_log *log, const struct time_entry *entry) {
    struct time_log_state *last = &log->last;
    double step = entry->time - last->entry.time;
    unsigned flags = differences(last, entry, step);
    const double parts[] = {entry->source, step,       entry->time,    entry->weight,
                            entry->count,  entry->cpu, entry->duration};
    VECTOR_RESERVE(&log->bytes, log->bytes.len + ENTRY_BYTES_MAX);
    uint8_t *out = log->bytes.items + log->bytes.len;
    *out++ = (uint8_t)flags;
    for (unsigned left = flags & (LASTS_ITS_WEIGHT - 1); left; left &= left - 1)
        out = put_number(out, parts[__builtin_ctz(left)]);
    out = put_number(out, (double)entry->row - last->entry.row);
    log->bytes.len = (size_t)(out - log->bytes.items);
    *last = (struct time_log_state){*entry, flags & NEW_STEP ? step : last->step};
}

const struct time_entry *time_log_next(struct time_log_reader *reader) {
    if (reader->offset == reader->log->bytes.len)
        return NULL;
    const uint8_t *in = reader->log->bytes.items + reader->offset;
    struct time_entry *entry = &reader->state.entry;
    unsigned flags = *in++;
    if (flags & NEW_SOURCE)
        entry->source = (uint32_t)take_number(&in);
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
    entry->row = (uint32_t)(entry->row + take_number(&in));
    reader->offset = (size_t)(in - reader->log->bytes.items);
    return entry;
}
