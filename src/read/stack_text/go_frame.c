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
