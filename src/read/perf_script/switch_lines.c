#include "read/perf_script/switch_lines.h"

#include "base/words.h"

uint32_t switch_line_tid(struct text digits) {
    uint64_t tid;
    return text_to_u64(digits, &tid) && tid < UINT32_MAX ? (uint32_t)tid : 0;
}

// "(pid:tid):(parent pid:parent tid)"
static struct switch_line parse_task(enum switch_kind kind, struct text ids) {
    struct text pid, tid;
    bool is_whole = text_split(&ids, ':', &pid) && text_split(&ids, ')', &tid);
    return is_whole ? (struct switch_line){.kind = kind, .tid = switch_line_tid(tid)}
                    : (struct switch_line){0};
}

static struct switch_line parse_record(struct text rest) {
    struct text name = text_take_word(&rest);
    if (text_strip_prefix(&name, "PERF_RECORD_FORK("))
        return parse_task(SWITCH_FORK, name);
    if (text_strip_prefix(&name, "PERF_RECORD_EXIT("))
        return parse_task(SWITCH_EXIT, name);
    struct switch_line line = {.is_cpu_wide = text_is(name, "PERF_RECORD_SWITCH_CPU_WIDE")};
    if (!line.is_cpu_wide && !text_is(name, "PERF_RECORD_SWITCH"))
        return line;
    struct text way = text_take_word(&rest);
    if (text_is(way, "IN"))
        line.kind = SWITCH_IN;
    else if (text_is(way, "OUT"))
        line.kind = text_is(text_take_word(&rest), "preempt") ? SWITCH_PREEMPT : SWITCH_OUT;
    return line;
}

// "... prev_state=S ==> next_comm=b next_pid=2 next_prio=120", or through the plugin of
// libtraceevent "a:1 [120] S ==> b:2 [120]". Names may hold spaces, so both halves are read from
// their ends.
static struct switch_line parse_payload(struct text payload) {
    const char *arrow = text_find(payload, " ==> ");
    if (!arrow)
        return (struct switch_line){0};
    struct text before = text_between(payload.data, arrow);
    struct text after = text_between(arrow, text_end(payload));
    struct text state = text_take_last_word(&before);
    // A sample without a call chain has its frame after the payload.
    const char *end = text_strip_prefix(&state, "prev_state=") ? text_find(after, " next_prio=")
                                                               : text_find(after, " [");
    after = text_between(arrow, end ? end : arrow);
    size_t digits = 0;
    while (digits < after.len && char_is_digit(after.data[after.len - 1 - digits]))
        digits++;
    if (!digits || !state.len)
        return (struct switch_line){0};
    return (struct switch_line){.kind = state.data[0] == 'R'         ? SWITCH_TRACED_PREEMPT
                                        : text_has_any(state, "XZx") ? SWITCH_TRACED_DEATH
                                                                     : SWITCH_TRACED_BLOCK,
                                .tid = switch_line_tid(text_after(after, after.len - digits))};
}

struct switch_line switch_line_parse(const struct script_header *header) {
    if (header->is_record)
        return parse_record(header->detail);
    return text_starts_with(header->event, "sched:sched_switch") ? parse_payload(header->detail)
                                                                 : (struct switch_line){0};
}
