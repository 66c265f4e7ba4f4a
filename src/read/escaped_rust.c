#include "read/escaped_rust.h"

#include "base/words.h"

// Mangled again, it can be demangled as Rust.
static bool mangle_rust(struct text name, struct buffer *mangled) {
    enum { HASH_LEN = 17 };
    const char *suffix = text_find(name, " (.llvm.");
    name = suffix ? text_between(name.data, suffix) : name;
    if (!text_has_any(name, "$") || text_has_any(name, " ") || name.len < HASH_LEN + 2 ||
        !text_starts_with(text_after(name, name.len - HASH_LEN - 2), "::h"))
        return false;
    buffer_add_string(mangled, "_ZN");
    for (struct text part; text_split(&name, ':', &part);)
        if (part.len)
            buffer_printf(mangled, "%zu%.*s", part.len, TEXT_ARG(part));
    buffer_add_char(mangled, 'E');
    return true;
}

string_id escaped_rust_name(struct builder *builder, struct text spelled) {
    LOCAL_BUFFER(mangled);
    if (mangle_rust(spelled, &mangled)) {
        string_id name = builder_native_name(builder, buffer_text(&mangled));
        if (!text_starts_with(profile_text(builder->profile, name), "_ZN"))
            return name;
    }
    return builder_native_name(builder, spelled);
}
