// The single samples of a profile's weights, by thread and in the order of time. Samples that
// differ only in their weight are one moment.
#pragma once

#include "model/firefox_extension.h"
#include "output/convert/flat.h"

// The weight that was chosen, then those that tell how the threads spent their time.
struct timed_weights {
    const struct subset *subsets[EXTENSION_WEIGHTS_MAX];
    size_t count;
    bool has_times; // else there is only the first

    struct subset *owned[EXTENSION_WEIGHTS_MAX];
};

// Only a single file has times, and only if they are real and every sample has one. The other
// weights get the `selection` that gave `chosen`.
struct timed_weights timed_weights_find(const struct subset *chosen,
                                        const struct selection *selection,
                                        const struct limits *limits);
// For a format that holds one weight. It owns nothing.
struct timed_weights timed_weight_alone(const struct subset *chosen);
void timed_weights_free(struct timed_weights *weights);

struct moment {
    double time; // whole nanoseconds from time zero, or from the start of --time
    double duration;
    stack_id stack; // of the flat
    uint32_t traits;
    bool has[EXTENSION_WEIGHTS_MAX];
    double amounts[EXTENSION_WEIGHTS_MAX][AMOUNT_KINDS];
};

struct moments {
    const struct timed_weights *weights;
    const struct flat *flat;
    struct thread_log *logs; // by thread, then weight
    struct time_log_reader readers[EXTENSION_WEIGHTS_MAX];
    const struct time_entry *heads[EXTENSION_WEIGHTS_MAX];
};

// `flat` was made of the weights' subsets.
struct moments moments_gather(const struct timed_weights *weights, const struct flat *flat);
// False if the thread has none.
bool moments_begin_thread(struct moments *moments, thread_id thread);
bool moments_next(struct moments *moments, struct moment *moment);
void moments_free(struct moments *moments);
