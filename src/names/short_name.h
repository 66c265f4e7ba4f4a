// Function names without their generics, argument lists and return types.
#pragma once

#include "base/buffer.h"

// Appends the short form. A name that is not shaped like C++ or Rust is appended as it is.
void short_name_append(struct buffer *out, struct text name);
void short_name_append_with_generics(struct buffer *out, struct text name);

// What follows the first library, folder, module or class of a label; empty if there is none.
struct text short_name_unqualified(struct text label);

// Of one word of a qualified name.
static inline bool char_is_in_name(char c) {
    return char_is_letter(c) || char_is_digit(c) || c == '_' || (unsigned char)c >= 0x80;
}
