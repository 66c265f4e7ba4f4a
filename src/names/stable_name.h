// Names without the parts that change from one build or run to the next.
#pragma once

#include "base/buffer.h"

// Drops hashes, the suffixes of compiler-made copies, addresses, JIT tiers, and the folder and line
// of a source path. Returns that path if the name held one, and otherwise empty text.
struct text stable_function_name(struct buffer *out, struct text name);

// V8 writes "JS:*name" for optimized code and "JS:~name" for the same function interpreted. Takes
// all before the name off, and returns whether it is V8's.
bool name_strip_v8_tier(struct text *name);

// "ns::f<int>" of "void ns::f<int>(long) const", which is all that perf prints of it.
struct text name_without_signature(struct text name);

// Drops a hash from the base name of a file, as in "main.3f9a1c2b.js".
void stable_file_name(struct buffer *out, struct text name);
// Drops a version too, as in "libfoo-1.2.so.3".
void stable_library_name(struct buffer *out, struct text name);
// Writes "N" for the thread's own id and for an address, as in "Thread 4312".
void stable_thread_name(struct buffer *out, struct text name, struct text id);

// Whether it is only an address: "0x1a2b" or "fun_1a2b".
bool name_is_address(struct text name);
