// Files that people mistake for profiles, so that the error can say what they are.
#pragma once

#include "base/text.h"

// Each gives a phrase for "this is ...", with what to do instead, or NULL.
const char *lookalike_by_content(struct text head);
const char *lookalike_by_json_key(const char *key_path);
