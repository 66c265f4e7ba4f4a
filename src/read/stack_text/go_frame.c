#include "read/stack_text/go_frame.h"

#include "base/words.h"

frame_id go_frame(struct builder *builder, struct text name, struct text place, uint16_t flags) {
    struct frame frame = {.flags = flags};
    if (text_strip_line_number(&place, &frame.site.line))
        frame.site.file = builder_string(builder, place);
    struct function function = {.name = builder_string(builder, name), .file = frame.site.file};
    frame.site.function = profile_add_function(builder->profile, function);
    return builder_frame(builder, frame);
}

frame_id go_frame_of_line(struct builder *builder, struct text spelled) {
    struct frame unnamed = {.address_kind = ADDRESS_ABSOLUTE};
    if (!text_starts_with(spelled, "0x") ||
        !text_to_hex(text_take_word(&spelled), &unnamed.address))
        return 0;
    const char *offset = text_find(spelled, "+0x");
    if (!offset)
        return spelled.len ? 0 : builder_frame(builder, unnamed);
    struct text name = text_trim(text_between(spelled.data, offset));
    struct text place = text_between(offset, text_end(spelled));
    text_take_word(&place);
    return name.len ? go_frame(builder, name, text_trim(place), 0) : 0;
}
