#include "names/source_path.h"

struct text source_path_plain(struct text path, struct buffer *scratch) {
    struct text scheme, origin, middle, last = path;
    if (!text_split(&last, ':', &scheme) || !text_split(&last, ':', &origin) ||
        !text_split(&last, ':', &middle) || !last.data || !origin.len || origin.data[0] == '/')
        return path;
    buffer_truncate(scratch, 0);
    struct text digest;
    if (text_is(scheme, "cargo"))
        buffer_printf(scratch, CARGO_HOME_MARK "/registry/src/%.*s/%.*s/%.*s", TEXT_ARG(origin),
                      TEXT_ARG(middle), TEXT_ARG(last));
    else if (text_is(scheme, "git") && text_is(origin, "github.com/rust-lang/rust"))
        buffer_printf(scratch, "/rustc/%.*s/%.*s", TEXT_ARG(last), TEXT_ARG(middle));
    else if (text_is(scheme, "git") || text_is(scheme, "hg") ||
             (text_is(scheme, "s3") && text_split(&middle, '/', &digest) && middle.len))
        buffer_printf(scratch, "%.*s/%.*s", TEXT_ARG(origin), TEXT_ARG(middle));
    return scratch->len ? buffer_text(scratch) : path;
}

static bool is_common_name(struct text name) {
    static const char *const names[] = {"mod.rs",    "lib.rs",    "__init__.py", "index.js",
                                        "index.mjs", "index.cjs", "index.ts",    "index.tsx"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(name, names[i]))
            return true;
    return false;
}

// The end of the path, with so many folders before `kept`, which is an end of it too.
static struct text with_folders(struct text path, struct text kept, unsigned folders) {
    for (; folders && kept.data > path.data; folders--)
        kept = text_between(text_base_name(text_between(path.data, kept.data - 1)).data,
                            text_end(path));
    return kept;
}

// What follows a Rust file's last "src" folder; empty for any other file.
static struct text path_in_crate(struct text path) {
    struct text inside = text_head(path, 0);
    for (const char *found; text_ends_with(path, ".rs") && (found = text_find(path, "/src/"));)
        inside = path = text_between(found + strlen("/src/"), text_end(path));
    return inside;
}

// Cargo unpacks a crate as "rayon-1.6.1".
static struct text without_version(struct text folder) {
    for (size_t i = 1; i + 1 < folder.len; i++)
        if (folder.data[i] == '-' && char_is_digit(folder.data[i + 1]) &&
            text_find(text_after(folder, i), "."))
            return text_head(folder, i);
    return folder;
}

void source_path_brief(struct buffer *out, struct text path, unsigned detail) {
    struct text name = text_base_name(path), inside = path_in_crate(path);
    unsigned folders = detail + is_common_name(name);
    struct text crate = inside.len
                            ? text_base_name(text_between(path.data, inside.data - strlen("/src/")))
                            : inside;
    if (detail >= SOURCE_PATH_WHOLE)
        buffer_add(out, path);
    else if (!crate.len || !folders)
        buffer_add(out, with_folders(path, name, folders));
    else if (folders == 1)
        buffer_printf(out, "%.*s/%.*s", TEXT_ARG(without_version(crate)), TEXT_ARG(inside));
    else
        buffer_add(out, with_folders(path, inside, folders));
}
