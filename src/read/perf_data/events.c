#include "read/perf_data/events.h"

#include "base/buffer.h"
#include "base/time_units.h"
#include "read/perf_event_name.h"

#include <inttypes.h>

enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT, TYPE_CACHE };
enum {
    SOFTWARE_CPU_CLOCK = 0,
    SOFTWARE_TASK_CLOCK = 1,
    SOFTWARE_CONTEXT_SWITCHES = 3,
    SOFTWARE_DUMMY = 9,
    SOFTWARE_BPF_OUTPUT = 10,
};
enum {
    FLAG_INHERIT = 1,
    FLAG_FREQUENCY = 10,
    FLAG_PRECISE = 15,
    FLAG_SAMPLE_ID_ALL = 18,
    FLAG_SWITCHES = 26
};
enum { ATTR_BYTES_BEFORE_BRANCHES = 24, ATTR_BYTES_BEFORE_LIMIT = 20, REGISTERS_ABI_64 = 2 };
enum {
    FAMILY_SEARCH_MAX = 256
}; // events; a CPU has a few kinds of core, which perf lists close by

void events_free(struct events *events) {
    vector_free(&events->list);
    id_map_free(&events->of_id);
}

// For a recording that lacks the names, as one that was cut short does.
static string_id standard_name(struct string_pool *strings, uint32_t type, uint64_t config) {
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const software[] = {
        "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
    LOCAL_BUFFER(name);
    if (type == TYPE_HARDWARE && config < COUNT_OF(hardware))
        buffer_add_string(&name, hardware[config]);
    else if (type == TYPE_SOFTWARE && config < COUNT_OF(software))
        buffer_add_string(&name, software[config]);
    else
        buffer_printf(&name, "event-%" PRIu32 "-0x%" PRIx64, type, config);
    return string_pool_intern(strings, buffer_text(&name));
}

static enum event_kind kind_of(uint32_t type, uint64_t config) {
    if (type != TYPE_SOFTWARE)
        return type == TYPE_TRACEPOINT ? EVENT_TRACE : EVENT_ON_CPU;
    switch (config) {
    case SOFTWARE_CPU_CLOCK:
    case SOFTWARE_TASK_CLOCK:
        return EVENT_CLOCK;
    case SOFTWARE_CONTEXT_SWITCHES:
    case SOFTWARE_BPF_OUTPUT:
        return EVENT_TRACE;
    case SOFTWARE_DUMMY:
        return EVENT_DUMMY;
    default:
        return EVENT_ON_CPU;
    }
}

// The flags are C bit fields, which big-endian machines fill from the top.
static bool has_flag(uint64_t flags, unsigned bit, bool big_endian) {
    return flags >> (big_endian ? 63 - bit : bit) & 1;
}

static void set_rate(struct event *event, uint64_t rate, bool is_frequency) {
    bool is_clock = event->kind == EVENT_CLOCK;
    if (is_frequency && rate) {
        event->interval = NANOSECONDS_PER_SECOND / (double)rate;
        event->period = is_clock ? (uint64_t)event->interval : 1;
    } else {
        event->interval = is_clock ? (double)rate : 0;
        event->period = MAX(rate, 1);
    }
}

static bool is_placed(const struct event *event) {
    return event->fields & FIELD_TID && event->fields & FIELD_TIME;
}

bool events_add(struct events *events, struct string_pool *strings, struct cursor attr,
                struct cursor ids) {
    if (cursor_left(&attr) < ATTR_BYTES_MIN)
        return false;
    uint32_t type = cursor_u32(&attr);
    cursor_u32(&attr); // its size
    uint64_t config = cursor_u64(&attr);
    uint32_t core_kind = type == TYPE_HARDWARE || type == TYPE_CACHE ? (uint32_t)(config >> 32) : 0;
    struct event event = {.name =
                              standard_name(strings, type, core_kind ? (uint32_t)config : config),
                          .kind = kind_of(type, config),
                          .family = (uint32_t)events->list.len,
                          .core_kind = core_kind};
    uint64_t rate = cursor_u64(&attr);
    event.fields = cursor_u64(&attr);
    event.read_fields = cursor_u64(&attr);
    uint64_t flags = cursor_u64(&attr);
    cursor_take(&attr, ATTR_BYTES_BEFORE_BRANCHES);
    event.branch_fields = cursor_u64(&attr); // an older attr ends early, which reads as 0
    event.user_registers = cursor_u64(&attr);
    cursor_take(&attr, ATTR_BYTES_BEFORE_LIMIT);
    event.chain_limit = cursor_u16(&attr);
    event.is_precise = has_flag(flags, FLAG_PRECISE, attr.big_endian) ||
                       has_flag(flags, FLAG_PRECISE + 1, attr.big_endian);
    event.inherited = has_flag(flags, FLAG_INHERIT, attr.big_endian);
    event.has_trailer = has_flag(flags, FLAG_SAMPLE_ID_ALL, attr.big_endian);
    event.has_switches =
        has_flag(flags, FLAG_SWITCHES, attr.big_endian) && event.has_trailer && is_placed(&event);
    set_rate(&event, rate, has_flag(flags, FLAG_FREQUENCY, attr.big_endian));
    VECTOR_PUSH(&events->list, event);
    while (cursor_left(&ids) >= WORD_BYTES)
        *id_map_at(&events->of_id, cursor_u64(&ids)) = (uint32_t)events->list.len;
    return true;
}

void event_set_name(struct event *event, struct string_pool *strings, struct text name) {
    if (name.len)
        event->name = string_pool_intern(strings, name);
    if (event->kind == EVENT_TRACE && text_starts_with(name, "offcpu-time"))
        event->kind = EVENT_OFF_CPU;
}

// If one member asks for counters with its branches, the samples of all have them.
void events_note_group(struct events *events, uint32_t first, uint32_t count) {
    size_t end = MIN((size_t)first + count, events->list.len);
    uint64_t counters = 0;
    for (size_t i = first; i < end; i++)
        counters |= events->list.items[i].branch_fields & BRANCH_COUNTERS;
    for (size_t i = first; i < end; i++)
        events->list.items[i].branch_fields |= counters;
}

static string_id shared_name(const struct event *event) {
    return event->family_name ? event->family_name : event->core_kind ? event->name : 0;
}

// An event that was asked for twice is still two, so a family takes each kind of core once.
static uint32_t find_family(const struct event *list, uint32_t index) {
    const struct event *event = &list[index];
    uint32_t family = index, taken = UINT32_MAX;
    for (uint32_t i = index; shared_name(event) && i-- > 0 && index - i < FAMILY_SEARCH_MAX;) {
        if (shared_name(&list[i]) != shared_name(event) || list[i].family == taken)
            continue;
        if (list[i].name == event->name && list[i].core_kind == event->core_kind)
            taken = list[i].family;
        else if (list[i].family == i)
            family = i;
    }
    return family;
}

void events_find_families(struct events *events, struct string_pool *strings) {
    for (uint32_t i = 0; i < events->list.len; i++) {
        struct event *event = &events->list.items[i];
        event->family_name = perf_event_on_all_cores(strings, event->name);
        event->family = find_family(events->list.items, i);
    }
}

bool events_find_switches(struct events *events, const struct string_pool *strings) {
    bool found = false;
    VECTOR_EACH (event, &events->list) {
        struct text name =
            string_pool_get(strings, event->family_name ? event->family_name : event->name);
        event->switch_kind = !is_placed(event)            ? SWITCH_NONE
                             : event->kind == EVENT_CLOCK ? SWITCH_CLOCK
                                                          : switch_kind_of_event(name);
        found |= event->has_switches ||
                 (event->switch_kind == SWITCH_STACK && event->fields & FIELD_RAW);
    }
    return found;
}

static bool has_wait_in_raw_field(const struct event *event) {
    return event->kind == EVENT_OFF_CPU && event->fields & FIELD_RAW;
}

bool event_has_callers(const struct event *event) {
    return event->fields & (FIELD_CALLCHAIN | FIELD_STACK_USER) ||
           event->branch_fields & BRANCH_CALL_STACK || has_wait_in_raw_field(event);
}

struct event *events_find(const struct events *events, uint64_t id) {
    uint32_t number = id_map_get(&events->of_id, id);
    return number ? &events->list.items[number - 1] : NULL;
}

static struct cursor body_from(const struct record *record, size_t offset) {
    struct cursor body = record->body;
    cursor_take(&body, offset);
    return body;
}

// The end of the record, from the first of `fields` on.
static struct cursor trailer_of(const struct event *event, const struct record *record,
                                uint64_t fields) {
    return body_from(record, cursor_left(&record->body) - fields_size(event->fields, fields));
}

// All events of a recording keep the id in the same place, so the first can speak for them.
static uint64_t record_id(const struct event *first, const struct record *record) {
    bool has_identifier = first->fields & FIELD_IDENTIFIER;
    if (!has_identifier && !(first->fields & FIELD_ID))
        return 0;
    struct cursor at = record->body;
    if (record->type != RECORD_SAMPLE)
        at = trailer_of(first, record,
                        has_identifier ? FIELD_IDENTIFIER : FIELD_ID | FIELD_STREAM_ID | FIELD_CPU);
    else if (!has_identifier)
        cursor_take(&at,
                    fields_size(first->fields, FIELD_IP | FIELD_TID | FIELD_TIME | FIELD_ADDR));
    return cursor_u64(&at);
}

struct event *events_owner(const struct events *events, const struct record *record) {
    struct event *first = events->list.items;
    if (events->list.len <= 1 || (record->type != RECORD_SAMPLE && !first->has_trailer))
        return first;
    uint64_t id = record_id(first, record);
    return id ? events_find(events, id) : first; // what perf makes up itself has id 0
}

enum { TRAILER_FROM_TIME = FIELD_TIME | FIELD_ID | FIELD_STREAM_ID | FIELD_CPU | FIELD_IDENTIFIER };

uint64_t event_record_time(const struct event *event, const struct record *record) {
    if (!event->has_trailer || !(event->fields & FIELD_TIME))
        return 0;
    struct cursor at =
        record->type == RECORD_SAMPLE
            ? body_from(record, fields_size(event->fields, FIELD_IDENTIFIER | FIELD_IP | FIELD_TID))
            : trailer_of(event, record, TRAILER_FROM_TIME);
    uint64_t time = cursor_u64(&at);
    return time == UINT64_MAX ? 0 : time;
}

struct cursor event_record_ids(const struct event *event, const struct record *record) {
    bool has_ids = event->has_trailer && event->fields & FIELD_TID;
    return trailer_of(event, record, has_ids ? FIELD_TID | TRAILER_FROM_TIME : 0);
}

static struct cursor take_items(struct cursor *body, uint64_t count, size_t size) {
    return cursor_over(cursor_take_items(body, count, size), body->big_endian);
}

enum { READ_TIMES = READ_TIME_ENABLED | READ_TIME_RUNNING };

static struct cursor take_counters(const struct event *event, struct cursor *body) {
    size_t times = fields_size(event->read_fields, READ_TIMES);
    size_t each = WORD_BYTES + fields_size(event->read_fields, READ_ID | READ_LOST);
    if (!(event->read_fields & READ_GROUP))
        return take_items(body, 1, each + times);
    uint64_t count = cursor_u64(body);
    cursor_take(body, times);
    return take_items(body, count, each);
}

struct counter event_take_counter(const struct event *event, struct cursor *counters) {
    struct counter counter = {.value = cursor_u64(counters)};
    if (!(event->read_fields & READ_GROUP))
        cursor_take(counters, fields_size(event->read_fields, READ_TIMES));
    if (event->read_fields & READ_ID)
        counter.id = cursor_u64(counters);
    cursor_take(counters, fields_size(event->read_fields, READ_LOST));
    return counter;
}

static void take_branches(const struct event *event, struct cursor *body,
                          struct perf_sample *sample) {
    uint64_t count = cursor_u64(body);
    cursor_take(body, fields_size(event->branch_fields, BRANCH_HARDWARE_INDEX));
    sample->branches = take_items(body, count, BRANCH_BYTES);
    if (event->branch_fields & BRANCH_COUNTERS)
        cursor_take_items(body, count, WORD_BYTES);
}

// The sample's own fields are those of whichever thread was running when perf noted the wait.
static bool read_wait(struct cursor raw, struct perf_sample *sample) {
    sample->pid = cursor_u32(&raw);
    sample->tid = cursor_u32(&raw);
    sample->period = cursor_u64(&raw);
    sample->chain = take_items(&raw, cursor_u64(&raw), WORD_BYTES);
    sample->mode = MODE_USER;
    sample->address = 0;
    return !raw.overrun;
}

static void take_user_state(const struct event *event, struct cursor *body,
                            struct perf_sample *sample) {
    uint64_t abi = event->fields & FIELD_REGS_USER ? cursor_u64(body) : 0;
    if (abi)
        sample->registers = take_items(body, 1, fields_size(event->user_registers, UINT64_MAX));
    sample->registers_are_64_bit = abi & REGISTERS_ABI_64;
    uint64_t room = event->fields & FIELD_STACK_USER ? cursor_u64(body) : 0;
    if (room) {
        struct text dump = cursor_take(body, room);
        sample->stack = text_head(dump, cursor_u64(body));
        sample->stack_is_full = sample->stack.len == room;
    }
}

bool event_parse_sample(const struct event *event, const struct record *record,
                        struct perf_sample *sample) {
    uint64_t fields = event->fields;
    struct cursor body = body_from(record, fields_size(fields, FIELD_IDENTIFIER));
    struct cursor none = cursor_over(text_of(""), body.big_endian);
    sample->event = event;
    sample->mode = record_mode(record);
    sample->address = fields & FIELD_IP ? cursor_u64(&body) : 0;
    sample->is_precise = event->is_precise || record->misc & MISC_EXACT_ADDRESS;
    sample->pid = fields & FIELD_TID ? cursor_u32(&body) : UINT32_MAX;
    sample->tid = fields & FIELD_TID ? cursor_u32(&body) : UINT32_MAX;
    sample->time = fields & FIELD_TIME ? cursor_u64(&body) : 0;
    cursor_take(&body, fields_size(fields, FIELD_ADDR | FIELD_ID | FIELD_STREAM_ID | FIELD_CPU));
    sample->period = fields & FIELD_PERIOD ? cursor_u64(&body) : event->period;
    sample->counters = fields & FIELD_READ ? take_counters(event, &body) : none;
    sample->chain = take_items(&body, fields & FIELD_CALLCHAIN ? cursor_u64(&body) : 0, WORD_BYTES);
    sample->branches = sample->registers = none;
    sample->stack = text_of("");
    sample->stack_is_full = false;
    sample->raw = fields & FIELD_RAW ? take_items(&body, cursor_u32(&body), 1) : none;
    if (fields & FIELD_BRANCH_STACK)
        take_branches(event, &body, sample);
    take_user_state(event, &body, sample);
    return !body.overrun && (!has_wait_in_raw_field(event) || read_wait(sample->raw, sample));
}
