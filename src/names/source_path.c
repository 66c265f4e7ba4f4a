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
