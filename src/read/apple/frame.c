#include "read/apple/frame.h"

#include "read/escaped_rust.h"

string_id apple_function_name(struct builder *builder, struct text spelled) {
    uint64_t address;
    if (text_is(spelled, "???") ||
        (text_starts_with(spelled, "0x") && text_to_hex(spelled, &address)))
        return 0;
    return escaped_rust_name(builder, spelled);
}

library_id apple_add_library(struct builder *builder, struct text name, struct text path,
                             struct text uuid) {
    LOCAL_BUFFER(hex);
    for (size_t i = 0; i < uuid.len; i++)
        if (char_hex_value(uuid.data[i]) >= 0)
            buffer_add_char(&hex, "0123456789abcdef"[char_hex_value(uuid.data[i])]);
    struct library library = {.name = builder_string(builder, name)};
    library.path = builder_string(builder, path);
    library.build_id = builder_string(builder, buffer_text(&hex));
    return library.name ? profile_add_library(builder->profile, library) : 0;
}

frame_id apple_add_frame(struct builder *builder, struct apple_frame spelled) {
    struct frame frame = {.library = spelled.library};
    if (spelled.name) {
        // The file is the line's, which for inlined code is not where the function is defined.
        struct function function = {
            spelled.name, .library = builder->profile->libraries.items[spelled.library].canonical};
        frame.site = (struct site){profile_add_function(builder->profile, function), spelled.file,
                                   spelled.line};
    } else {
        frame.address = spelled.address;
        frame.address_kind = spelled.library ? ADDRESS_RELATIVE : ADDRESS_ABSOLUTE;
    }
    return builder_frame(builder, frame);
}
