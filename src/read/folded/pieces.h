// Folded stacks have no escapes, so some semicolons lie within a frame: in the JVM's names of
// classes, in Rust's array types, and before Austin's line markers. A piece is the text between
// two.
#pragma once

#include "base/buffer.h"

// `L12`, which Austin puts after the frame that it belongs to.
bool piece_is_line_marker(struct text piece);

// Whether the frame could go on after this text. Most cannot.
bool piece_may_go_on(struct text start, bool has_line_markers);

// If `next` belongs to the same frame, puts both in `joined`.
bool pieces_join(struct text start, struct text next, bool has_line_markers, struct buffer *joined);
