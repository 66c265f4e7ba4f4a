#include "platform/notice.h"

#include "base/memory.h"
#include "platform/clock.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

bool notice_open(struct notice *notice) {
    notice->fd = eventfd(0, EFD_CLOEXEC);
    return notice->fd >= 0;
}

void notice_close(struct notice *notice) {
    if (notice->fd >= 0)
        close(notice->fd);
}

void notice_give(struct notice *notice) {
    notice->is_given = true;
    eventfd_write(notice->fd, 1);
}

void notice_await(const struct notice *notice) {
    while (!notice->is_given)
        poll(&(struct pollfd){notice->fd, POLLIN, 0}, 1, -1);
}

bool notices_await(const struct notice *const *notices, size_t count, uint64_t timeout) {
    OWNED struct pollfd *waiting = NEW_ARRAY(struct pollfd, count);
    for (size_t i = 0; i < count; i++)
        waiting[i] = (struct pollfd){notices[i] ? notices[i]->fd : -1, POLLIN, 0};
    struct timespec span = clock_span(timeout);
    return ppoll(waiting, count, &span, NULL) >= 0;
}
