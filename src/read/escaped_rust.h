// DTrace and Apple's tools take a Rust symbol for C++, which leaves its escapes:
// _$LT$T$GT$::f::h0123456789abcdef.
#pragma once

#include "read/builder.h"

// Like builder_native_name, and undoes those.
string_id escaped_rust_name(struct builder *builder, struct text spelled);
