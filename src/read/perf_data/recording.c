#include "read/perf_data/recording.h"

enum { EVENT_UPDATE_NAME = 2, BUILD_ID_FIELD_BYTES = 24, BUILD_ID_BYTES_MIN = 8 };

void recording_free(struct recording *recording) {
    events_free(&recording->events);
    id_map_free(&recording->build_id_of_path);
}

bool recording_refuse_record(struct recording *recording, const struct record *record) {
    return input_fail_at(recording->in, record->offset,
                         "a record of type %" PRIu32 " is too short for its fields, at %zu bytes",
                         record->type, cursor_left(&record->body) + RECORD_HEADER_BYTES);
}

// A recording that was cut short no longer names its machine, but its choice of registers tells.
enum unwind_machine recording_machine(const struct recording *recording,
                                      const struct event *event) {
    const uint64_t x86_64_dump = 0xFF0FFF, aarch64_dump = 0x1FFFFFFFF, aarch64_link = 1 << 30;
    struct text name = profile_text(recording->builder->profile, recording->architecture);
    uint64_t mask = event->user_registers;
    if (name.len)
        return text_is(name, "x86_64")                              ? UNWIND_X86_64
               : text_is(name, "aarch64") || text_is(name, "arm64") ? UNWIND_AARCH64
                                                                    : UNWIND_UNSUPPORTED;
    if (mask == aarch64_link || (mask & aarch64_dump) == aarch64_dump)
        return UNWIND_AARCH64;
    return !mask || mask == x86_64_dump ? UNWIND_X86_64 : UNWIND_UNSUPPORTED;
}

string_id recording_build_id(struct recording *recording, struct text bytes) {
    LOCAL_BUFFER(hex);
    bool is_set = false;
    for (size_t i = 0; i < bytes.len; i++) {
        buffer_printf(&hex, "%02x", (unsigned char)bytes.data[i]);
        is_set |= bytes.data[i] != 0;
    }
    return is_set ? builder_string(recording->builder, buffer_text(&hex)) : 0;
}

// Before perf stated the length, it filled up the shorter kinds of id with zeros.
static size_t unpadded_length(struct text id) {
    static const char zeros[4] = {0};
    size_t len = BUILD_ID_BYTES;
    while (len > BUILD_ID_BYTES_MIN && !memcmp(id.data + len - sizeof zeros, zeros, sizeof zeros))
        len -= sizeof zeros;
    return len;
}

// The kernel's own entry may bear the path of a vmlinux file.
static bool names_kernel_image(struct text path) {
    return text_starts_with(path, "[kernel.kallsyms]") ||
           text_starts_with(text_base_name(path), "vmlinu");
}

static bool read_build_id(struct recording *recording, uint16_t misc, struct cursor body) {
    cursor_u32(&body); // the pid of a virtual machine
    struct text field = cursor_take(&body, BUILD_ID_FIELD_BYTES);
    struct text path = cursor_string(&body);
    if (body.overrun)
        return false;
    size_t len =
        misc & MISC_BUILD_ID_SIZE ? (uint8_t)field.data[BUILD_ID_BYTES] : unpadded_length(field);
    string_id id = recording_build_id(recording, text_head(field, MIN(len, BUILD_ID_BYTES)));
    unsigned mode = misc & MISC_MODE;
    if (mode == MODE_KERNEL && names_kernel_image(path))
        recording->kernel_build_id = id;
    else if (mode < MODE_HYPERVISOR)
        *id_map_at(&recording->build_id_of_path, builder_string(recording->builder, path)) = id;
    return true;
}

static bool read_build_ids(struct recording *recording, struct cursor *bytes) {
    while (cursor_left(bytes) >= RECORD_HEADER_BYTES) {
        cursor_u32(bytes); // the type
        uint16_t misc = cursor_u16(bytes);
        struct text body = cursor_take(bytes, (uint64_t)cursor_u16(bytes) - RECORD_HEADER_BYTES);
        if (!read_build_id(recording, misc, cursor_over(body, bytes->big_endian)))
            return false;
    }
    return true;
}

static struct text take_string(struct cursor *bytes) {
    struct cursor padded = cursor_over(cursor_take(bytes, cursor_u32(bytes)), bytes->big_endian);
    return cursor_string(&padded);
}

static void read_event_names(struct recording *recording, struct cursor *bytes) {
    struct events *events = &recording->events;
    uint32_t count = cursor_u32(bytes);
    uint32_t attr_size = cursor_u32(bytes);
    for (uint32_t i = 0; i < count && !bytes->overrun; i++) {
        cursor_take(bytes, attr_size);
        uint32_t id_count = cursor_u32(bytes);
        struct text name = take_string(bytes);
        struct cursor ids =
            cursor_over(cursor_take_items(bytes, id_count, WORD_BYTES), bytes->big_endian);
        struct event *event = id_count ? events_find(events, cursor_u64(&ids)) : NULL;
        if (!event && i < events->list.len)
            event = &events->list.items[i];
        if (event)
            event_set_name(event, &recording->builder->profile->strings, name);
    }
}

// Groups follow each other, so none starts inside an earlier one.
static void read_groups(struct recording *recording, struct cursor *bytes) {
    uint64_t end = 0;
    for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
        take_string(bytes); // its name
        uint32_t first = cursor_u32(bytes);
        uint32_t count = cursor_u32(bytes);
        if (first >= end)
            events_note_group(&recording->events, first, count);
        end = MAX(end, (uint64_t)first + count);
    }
}

static void read_version(struct builder *builder, struct cursor *bytes) {
    struct text version = take_string(bytes);
    LOCAL_BUFFER(producer);
    buffer_printf(&producer, "perf %.*s", TEXT_ARG(version));
    builder_source(builder)->producer = builder_string(builder, text_trim(buffer_text(&producer)));
}

bool recording_wants_feature(uint64_t feature) {
    return feature == FEATURE_BUILD_IDS || feature == FEATURE_VERSION ||
           feature == FEATURE_ARCHITECTURE || feature == FEATURE_EVENT_NAMES ||
           feature == FEATURE_GROUPS;
}

bool recording_read_feature(struct recording *recording, uint64_t feature, struct cursor bytes,
                            uint64_t offset) {
    bool sound = true;
    if (feature == FEATURE_BUILD_IDS)
        sound = read_build_ids(recording, &bytes);
    else if (feature == FEATURE_VERSION)
        read_version(recording->builder, &bytes);
    else if (feature == FEATURE_ARCHITECTURE)
        recording->architecture = builder_string(recording->builder, take_string(&bytes));
    else if (feature == FEATURE_EVENT_NAMES)
        read_event_names(recording, &bytes);
    else if (feature == FEATURE_GROUPS)
        read_groups(recording, &bytes);
    return (sound && !bytes.overrun) ||
           input_fail_at(recording->in, offset, "feature %" PRIu64 " is too short for its fields",
                         feature);
}

static bool read_attr(struct recording *recording, struct cursor body) {
    struct cursor head = body;
    cursor_u32(&head);                 // the type
    uint32_t size = cursor_u32(&head); // 0 stands for the first layout
    struct cursor attr =
        cursor_over(cursor_take(&body, size ? size : ATTR_BYTES_MIN), body.big_endian);
    return events_add(&recording->events, &recording->builder->profile->strings, attr, body);
}

static bool read_event_update(struct recording *recording, struct cursor body) {
    uint64_t kind = cursor_u64(&body);
    struct event *event = events_find(&recording->events, cursor_u64(&body));
    if (event && kind == EVENT_UPDATE_NAME)
        event_set_name(event, &recording->builder->profile->strings, cursor_string(&body));
    return !body.overrun;
}

bool recording_read_record(struct recording *recording, const struct record *record) {
    struct cursor body = record->body;
    bool sound;
    if (record->type == RECORD_ATTR) {
        sound = read_attr(recording, body);
    } else if (record->type == RECORD_BUILD_ID) {
        sound = read_build_id(recording, record->misc, body);
    } else if (record->type == RECORD_EVENT_UPDATE) {
        sound = read_event_update(recording, body);
    } else {
        uint64_t feature = cursor_u64(&body);
        sound = !body.overrun && recording_read_feature(recording, feature, body, record->offset);
    }
    return sound || recording_refuse_record(recording, record);
}
