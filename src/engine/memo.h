// Results that are kept for later questions, each under the filters that it holds for and a name.
#pragma once

#include "base/common.h"

struct memo;

struct memo *memo_new(void);
void memo_drop(struct memo **memo);

// NULL if there is none. Any thread may call these two.
void *memo_find(struct memo *memo, const char *filters, const char *name);
// The memo takes `value`, which came from memory_alloc. `release` frees what it owns, and may be
// NULL. A value may borrow from earlier ones with the same filters, or with none.
void memo_add(struct memo *memo, const char *filters, const char *name, void *value,
              void (*release)(void *value));

// Forgets what it has under all but the `count` filters that were used last, and under none.
void memo_keep_recent(struct memo *memo, size_t count);
size_t memo_size(const struct memo *memo);
