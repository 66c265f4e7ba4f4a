#include "symbols/source_path.h"

static void path_go_up(struct buffer *path) {
    struct text whole = buffer_text(path);
    const char *slash = text_find_last(whole, '/');
    struct text last = slash ? text_between(slash + 1, text_end(whole)) : whole;
    if (!whole.len || text_is(last, ".."))
        buffer_add_string(path, whole.len ? "/.." : "..");
    else
        buffer_truncate(path, slash ? MAX((size_t)(slash - whole.data), 1) : 0);
}

void path_append(struct buffer *path, struct text more) {
    bool has_drive = more.len > 2 && char_is_letter(more.data[0]) && more.data[1] == ':';
    if (has_drive || text_starts_with(more, "/")) {
        buffer_truncate(path, 0);
        buffer_add_string(path, has_drive ? "" : "/");
    }
    for (struct text part; text_split(&more, '/', &part);) {
        if (text_is(part, "..")) {
            path_go_up(path);
        } else if (part.len && !text_is(part, ".")) {
            if (path->len && path->data[path->len - 1] != '/')
                buffer_add_char(path, '/');
            buffer_add(path, part);
        }
    }
}
