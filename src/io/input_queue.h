// Many files in order. Other threads unpack and prepare the small ones that are soon to come, which
// is about half of the work of reading them.
#pragma once

#include "io/input.h"

struct input_queue;

// Runs on any thread, for an input whose window holds all of it. It may read on, fail, and set
// `prepared`; only the last has an effect.
struct input_preparer {
    void (*prepare)(struct input *in, const void *context);
    const void *context;
};

// The paths and the options must outlive it.
struct input_queue *input_queue_new(const char *const *paths, size_t count,
                                    const struct input_options *options,
                                    struct input_preparer preparer);
// As input_open for the next path, with the same errors at the same places.
struct input *input_queue_next(struct input_queue *queue, struct error *err);
void input_queue_drop(struct input_queue **queue);
