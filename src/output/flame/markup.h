// Text from a profile inside XML and HTML.
#pragma once

#include "base/buffer.h"

// Fit for element content and quoted attributes. Control characters and bad bytes, which XML
// cannot hold at all, are spelled out.
void markup_add_text(struct buffer *out, struct text text);
// The same in ASCII alone, which Chromium parses faster.
void markup_add_ascii(struct buffer *out, struct text text);

// Appends a label of at most `columns`, not yet escaped as markup. The end of a name tells the
// most, so its qualifiers go first.
void markup_fit_label(struct buffer *out, struct text label, size_t columns);
