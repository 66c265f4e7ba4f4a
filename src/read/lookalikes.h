// Files that people mistake for profiles, so that the error can say what they are.
#pragma once

#include "base/text.h"

// Each gives a phrase for "this is ...", with what to do instead, or NULL.
const char *lookalike_by_content(struct text head);
const char *lookalike_by_json_key(const char *key_path, bool *leads_on);

// Whether `key` is this path. If it lies below the path instead, sets `leads_on`.
static inline bool json_key_matches(const char *key, const char *path, bool *leads_on) {
    struct text rest = text_of(key);
    if (!text_strip_prefix(&rest, path))
        return false;
    *leads_on = *leads_on || text_starts_with(rest, ".");
    return !rest.len;
}
