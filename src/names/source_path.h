// samply and Mozilla's symbol files spell a source file by where it can be downloaded, as in
// "git:REPOSITORY:PATH:REVISION". Everything else in profq expects a path.
#pragma once

#include "base/buffer.h"

// Starts the path of a crate's file, since the profile does not say whose home it was in.
#define CARGO_HOME_MARK "~/.cargo"

// The plain path for a git:, hg:, s3: or cargo: spelling, made in `scratch`; else `path` itself.
struct text source_path_plain(struct text path, struct buffer *scratch);

// Appends a file's base name, with its crate or folder if every package has a file of that name:
// "core/ptr/mod.rs", "json/__init__.py". Each step of `detail` tells more files apart, up to
// SOURCE_PATH_WHOLE.
enum { SOURCE_PATH_WHOLE = 6 };
void source_path_brief(struct buffer *out, struct text path, unsigned detail);
