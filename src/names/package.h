// The unit of code that a function comes from, judged by its name and file.
#pragma once

#include "base/buffer.h"
#include "model/profile.h"

// The Rust crate, C++ namespace, or Python, JavaScript, Go or Java package; empty if there is none.
// The result points into the profile or into `scratch`.
struct text package_of_function(const struct profile *profile, function_id id,
                                struct buffer *scratch);

bool file_is_python(struct text file);
// py-spy puts a native frame's library in the place of its source file.
bool file_is_shared_library(struct text file);
