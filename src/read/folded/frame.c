#include "read/folded/frame.h"

#include "names/anonymous.h"
#include "names/folded_frame.h"

frame_id folded_add_frame(struct builder *builder, struct text spelled, bool is_austin) {
    struct folded_frame parts = folded_frame_parse(spelled, is_austin);
    struct frame frame = {.address = parts.address, .flags = parts.flags};
    if (parts.is_address) {
        frame.address_kind = ADDRESS_ABSOLUTE;
    } else {
        struct function function = {.name = builder_native_name(builder, parts.name),
                                    .file = builder_string(builder, parts.file),
                                    .line = parts.line,
                                    .by_position = parts.line && name_is_anonymous(parts.name)};
        frame.site = (struct site){profile_add_function(builder->profile, function), function.file,
                                   parts.line};
    }
    if (frame.flags & (FRAME_KERNEL | FRAME_JIT))
        frame.category =
            builder_string(builder, text_of(frame.flags & FRAME_KERNEL ? "Kernel" : "JIT"));
    return builder_frame(builder, frame);
}

static bool is_number(struct text text) {
    uint64_t number;
    return text_to_hex(text, &number);
}

static struct folded_owner parse_austin_owner(struct text spelled) {
    if ((text_strip_prefix(&spelled, "Process ") || text_strip_prefix(&spelled, "P")) &&
        is_number(spelled))
        return (struct folded_owner){.pid = spelled};
    if (!text_strip_prefix(&spelled, "Thread ") && !text_strip_prefix(&spelled, "T"))
        return (struct folded_owner){0};
    const char *colon = text_find_last(spelled, ':'); // after the interpreter's number
    struct text tid = colon ? text_between(colon + 1, text_end(spelled)) : spelled;
    return (struct folded_owner){.tid = text_head(tid, is_number(tid) ? tid.len : 0)};
}

struct folded_owner folded_parse_owner(struct text spelled, bool is_austin) {
    if (is_austin)
        return parse_austin_owner(spelled);
    struct text id;
    if (text_strip_prefix(&spelled, "process ")) {
        if (text_split(&spelled, ':', &id) && is_number(id) && text_strip_prefix(&spelled, "\"") &&
            text_strip_suffix(&spelled, "\""))
            return (struct folded_owner){.pid = id, .process = spelled};
    } else if (text_strip_prefix(&spelled, "thread (") && text_split(&spelled, ')', &id) &&
               is_number(id) && (!spelled.len || text_strip_prefix(&spelled, ": "))) {
        return (struct folded_owner){.tid = id, .name = spelled};
    }
    return (struct folded_owner){0};
}
