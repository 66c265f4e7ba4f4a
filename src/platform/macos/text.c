// The part of base/text.h that needs more than the C library of every system has.
#include "base/text.h"

const char *text_find_last(struct text text, char c) {
    for (size_t at = text.len; at-- > 0;)
        if (text.data[at] == c)
            return text.data + at;
    return NULL;
}
