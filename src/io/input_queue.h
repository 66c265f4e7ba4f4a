// Many files in order. Other threads unpack the small ones that are soon to come, which is about
// half of the work of reading them.
#pragma once

#include "io/input.h"

struct input_queue;

// The paths and the options must outlive it.
struct input_queue *input_queue_new(const char *const *paths, size_t count,
                                    const struct input_options *options);
// As input_open for the next path, with the same errors at the same places.
struct input *input_queue_next(struct input_queue *queue, struct error *err);
void input_queue_drop(struct input_queue **queue);
