#include "read/mozilla.h"

#include "read/units.h"

void mozilla_parse_categories(struct json *json, struct builder *builder, u32_vector *names,
                              string_id *fallback) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        string_id name = 0;
        bool grey = false;
        struct text key;
        for (json_enter_object(json); json_next_key(json, &key);) {
            if (text_is(key, "name"))
                name = json_name(json, builder);
            else if (text_is(key, "color"))
                grey = text_is(json_scalar_text(json), "grey");
            else
                json_skip(json);
        }
        VECTOR_PUSH(names, name);
        if (grey && !*fallback)
            *fallback = name;
    }
}

string_id mozilla_parse_code_id(struct json *json, struct builder *builder) {
    LOCAL_BUFFER(lower);
    buffer_add(&lower, json_scalar_text(json));
    for (size_t i = 0; i < lower.len; i++)
        if (char_is_letter(lower.data[i]))
            lower.data[i] |= 0x20;
    return builder_string(builder, buffer_text(&lower));
}

double mozilla_cpu_unit(struct text spelling) {
    struct spelled_unit spelled = unit_spelled(spelling);
    return spelled.unit == UNIT_NANOSECONDS ? spelled.size : 0;
}

static bool is_module_file(struct text path) {
    return text_ends_with(path, ".ko") || text_find(text_base_name(path), ".ko.");
}

bool mozilla_is_kernel(const struct profile *profile, const struct library *library) {
    struct text name = profile_text(profile, library->name);
    return text_starts_with(name, "[kernel") || text_starts_with(name, "vmlinux") ||
           is_module_file(name) || is_module_file(profile_text(profile, library->path));
}
