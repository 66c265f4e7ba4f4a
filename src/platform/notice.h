// News that one thread gives once, and that others can sleep on.
#pragma once

#include "base/common.h"

#include <stdatomic.h>

struct notice {
    atomic_bool is_given; // whoever sees this also sees all that the giver did before
    int fd;
};

// It must be closed even if this fails.
bool notice_open(struct notice *notice);
void notice_close(struct notice *notice);
void notice_give(struct notice *notice);
void notice_await(const struct notice *notice);
// Until one of them is given, or for `timeout` nanoseconds. Any may be NULL. False if a signal
// came first.
bool notices_await(const struct notice *const *notices, size_t count, uint64_t timeout);
