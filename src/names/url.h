// URLs, as JavaScript engines and source maps use them to name files.
#pragma once

#include "base/buffer.h"

// Appends the text with %20 and the like decoded.
void url_decode(struct buffer *out, struct text text);

// A file: URL becomes its path, which may be made in `scratch`. Any other stays as it is.
struct text url_as_file(struct text url, struct buffer *scratch);

// Without its query and fragment. A plain path has neither.
struct text url_without_query(struct text url);

// Replaces `out` with what `reference` names from the file `base`, without "." and ".." where they
// can be resolved. Each is a path or a URL.
void url_resolve(struct buffer *out, struct text base, struct text reference);
