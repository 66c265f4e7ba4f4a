#include "names/demangle.h"

#include <demangle.h>

static void collect(const char *piece, size_t len, void *out) {
    buffer_add(out, (struct text){piece, len});
}

static struct text without_hashes(struct text name) {
    enum { HASH_DIGITS = 16 };
    const char *llvm = text_find(name, ".llvm.");
    if (llvm && llvm > name.data) {
        name = text_between(name.data, llvm);
        text_strip_suffix(&name, " (");
    }
    uint64_t hash;
    struct text rest = text_head(name, name.len - MIN(name.len, HASH_DIGITS));
    struct text digits = text_after(name, rest.len);
    return text_strip_suffix(&rest, "::h") && text_to_hex(digits, &hash) ? rest : name;
}

static bool demangle_into(struct text symbol, struct buffer *out) {
    LOCAL_BUFFER(terminated);
    buffer_add(&terminated, symbol);
    buffer_truncate(out, 0);
    // Rust goes first, since its legacy names are also valid C++ names.
    if (rust_demangle_callback(terminated.data, DMGL_PARAMS | DMGL_ANSI, collect, out))
        return true;
    buffer_truncate(out, 0);
    return cplus_demangle_v3_callback(terminated.data, DMGL_PARAMS | DMGL_ANSI, collect, out);
}

struct text demangle(struct text symbol, struct buffer *scratch) {
    struct text mangled = without_hashes(symbol);
    if (text_starts_with(mangled, "__Z") || text_starts_with(mangled, "__R"))
        mangled = text_after(mangled, 1); // Mach-O adds an underscore
    if (!text_starts_with(mangled, "_Z") && !text_starts_with(mangled, "_R"))
        return without_hashes(symbol);
    // A suffix such as .cold or .isra.0 marks a piece or a copy of the same function.
    const char *dot = memchr(mangled.data, '.', mangled.len);
    if ((dot && demangle_into(text_between(mangled.data, dot), scratch)) ||
        demangle_into(mangled, scratch))
        return without_hashes(buffer_text(scratch));
    return without_hashes(symbol);
}
