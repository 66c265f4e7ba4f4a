#include "read/perf_data/waits.h"

// sched_switch's payload on machines of 64 and of 32 bits. The rest is padding.
enum { PAYLOAD_BYTES_64 = 68, PAYLOAD_BYTES_32 = 60, COMM_BYTES = 16 };
enum { STATES_OFF_QUEUE = 0xFF, STATES_DEAD = 0x30 };

enum switch_kind waits_kind_of_record(const struct record *record) {
    if (record->type == RECORD_FORK)
        return record->misc & MISC_FORK_SYNTHESIZED ? SWITCH_NONE : SWITCH_FORK;
    if (record->type == RECORD_EXIT)
        return SWITCH_EXIT;
    if (record->type != RECORD_SWITCH && record->type != RECORD_SWITCH_CPU_WIDE)
        return SWITCH_NONE;
    if (!(record->misc & MISC_SWITCH_OUT))
        return SWITCH_IN;
    return record->misc & MISC_SWITCH_PREEMPT ? SWITCH_PREEMPT : SWITCH_OUT;
}

struct switch_news waits_news_of_record(const struct event *event, const struct record *record,
                                        uint32_t *pid) {
    struct switch_news news = {.kind = waits_kind_of_record(record),
                               .time = event_record_time(event, record)};
    bool is_task = news.kind == SWITCH_FORK || news.kind == SWITCH_EXIT;
    struct cursor ids = is_task ? record->body : event_record_ids(event, record);
    *pid = cursor_u32(&ids);
    cursor_take(&ids, is_task ? sizeof(uint32_t) : 0); // the parent
    news.tid = cursor_u32(&ids);
    return news;
}

// The thread that leaves is named twice, which shows whether the layout is the usual one.
static void read_payload(struct cursor payload, struct switch_news *news) {
    size_t len = cursor_left(&payload);
    if (len != PAYLOAD_BYTES_64 && len != PAYLOAD_BYTES_32)
        return;
    cursor_u32(&payload); // the type and flags
    uint32_t current = cursor_u32(&payload);
    cursor_take(&payload, COMM_BYTES);
    if (cursor_u32(&payload) != current)
        return;
    cursor_u32(&payload); // its priority
    uint64_t state = len == PAYLOAD_BYTES_64 ? cursor_u64(&payload) : cursor_u32(&payload);
    cursor_take(&payload, COMM_BYTES);
    news->next_tid = cursor_u32(&payload);
    news->kind = state & STATES_DEAD        ? SWITCH_TRACED_DEATH
                 : state & STATES_OFF_QUEUE ? SWITCH_TRACED_BLOCK
                                            : SWITCH_TRACED_PREEMPT;
}

struct switch_news waits_news_of_sample(const struct perf_sample *sample) {
    struct switch_news news = {.kind = sample->event->switch_kind,
                               .tid = sample->tid,
                               .time = sample->time,
                               .period = sample->event->kind == EVENT_CLOCK ? sample->period : 0};
    if (news.kind == SWITCH_STACK)
        read_payload(sample->raw, &news);
    return news;
}
