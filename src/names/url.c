#include "names/url.h"

void url_decode(struct buffer *out, struct text text) {
    for (size_t at = 0; at < text.len; at++) {
        bool is_escape = text.data[at] == '%' && at + 2 < text.len;
        int high = is_escape ? char_hex_value(text.data[at + 1]) : -1;
        int low = high >= 0 ? char_hex_value(text.data[at + 2]) : -1;
        if (low < 0) {
            buffer_add_char(out, text.data[at]);
            continue;
        }
        buffer_add_char(out, (char)(high << 4 | low));
        at += 2;
    }
}

struct text url_as_file(struct text url, struct buffer *scratch) {
    if (!text_strip_prefix(&url, "file://") || !memchr(url.data, '%', url.len))
        return url;
    buffer_truncate(scratch, 0);
    url_decode(scratch, url);
    return buffer_text(scratch);
}

struct text url_without_query(struct text url) {
    struct text part = url;
    if (text_find(url, "://")) {
        text_split(&url, '?', &part);
        url = part;
        text_split(&url, '#', &part);
    }
    return part;
}

// "https://host", or nothing.
static struct text origin_of(struct text url) {
    const char *slashes = text_find(url, "://");
    if (!slashes)
        return text_head(url, 0);
    const char *path = text_find(text_between(slashes + strlen("://"), text_end(url)), "/");
    return path ? text_between(url.data, path) : url;
}

// `out` ends with a slash, or is empty. Its first `root` bytes stay.
static void add_steps(struct buffer *out, size_t root, struct text path) {
    for (size_t start = 0, end = 0; start < path.len; start = ++end) {
        while (end < path.len && path.data[end] != '/' && path.data[end] != '\\')
            end++;
        struct text step = {path.data + start, end - start};
        struct text so_far = text_after(buffer_text(out), root);
        struct text last = text_strip_suffix(&so_far, "/") ? text_base_name(so_far) : text_of("..");
        bool goes_up = text_is(step, "..");
        if (goes_up && !text_is(last, "..")) {
            buffer_truncate(out, out->len - last.len - 1);
        } else if (step.len && !text_is(step, ".") && !(goes_up && root)) {
            buffer_add(out, step);
            buffer_add_string(out, end < path.len || goes_up ? "/" : "");
        }
    }
}

void url_resolve(struct buffer *out, struct text base, struct text reference) {
    LOCAL_BUFFER(scratch);
    bool has_drive = reference.len > 2 && char_is_letter(reference.data[0]) &&
                     reference.data[1] == ':' && strchr("/\\", reference.data[2]);
    base = has_drive || text_find(reference, "://") ? text_of("") : url_without_query(base);
    reference = url_as_file(reference, &scratch);
    struct text origin = origin_of(base.len ? base : reference);
    if (base.len)
        base = text_after(base, origin.len);
    else
        reference = text_after(reference, origin.len);
    bool is_absolute = text_starts_with(reference, "/");
    buffer_truncate(out, 0);
    buffer_add(out, origin);
    buffer_add_string(out, origin.len || is_absolute || text_starts_with(base, "/") ? "/" : "");
    size_t root = out->len;
    if (!is_absolute)
        add_steps(out, root, text_head(base, base.len - text_base_name(base).len));
    add_steps(out, root, reference);
}
