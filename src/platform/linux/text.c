// The part of base/text.h that needs more than the C library of every system has.
#include "base/text.h"

const char *text_find_last(struct text text, char c) {
    return text.len ? memrchr(text.data, c, text.len) : NULL;
}
