// Names as people write them: "std::string", and a Java lambda without its address.
#pragma once

#include "base/buffer.h"

// The name without inline namespaces, ABI tags, the default arguments of the standard library's
// templates, the addresses of the JVM's generated classes, and the folder in V8's names. It is made
// in `out`, or is `name` itself.
struct text plain_name(struct text name, struct buffer *out);
