// Adds parsed threads to the profile, and learns from them which weights the file has. A large
// thread is added in the background while the next is parsed.
#pragma once

#include "base/workers.h"
#include "read/firefox/samples.h"
#include "read/firefox/saved_samples.h"

// While `task` runs, it alone may use the builder.
struct thread_adder {
    struct input *in;
    struct builder *builder;
    const struct firefox_meta *meta;
    const struct firefox_holder *shared;
    enum firefox_weight asked; // FIREFOX_WEIGHT_COUNT if none, or an unknown one
    struct task task;

    // The rest is private.
    struct firefox_holder current;
    struct error err;
    struct mozilla_markers markers;
    struct late_sleeps sleeps;
    struct stack_map own_stacks, shared_stacks;
    enum firefox_weight own;      // that of the first thread with samples; as `asked` until then
    enum firefox_weight declared; // by the last thread, for a file that has no samples
    bool offered[FIREFOX_WEIGHT_COUNT];
    bool has_data[FIREFOX_WEIGHT_COUNT]; // filled only while the default weight has none
    // The first thread tells whether profq's columns are there, which a viewer drops when it cuts.
    enum { SAMPLES_UNSEEN, SAMPLES_PLAIN, SAMPLES_SAVED } samples;
    struct saved_offers saved_offers;
    size_t per_cpu_threads;
    size_t sampled_threads, threads_weighed_in[FIREFOX_BYTES + 1];
};

struct thread_adder thread_adder_make(struct input *in, struct builder *builder,
                                      const struct firefox_meta *meta,
                                      const struct firefox_holder *shared);
// Whether any of these weights may be kept, so that their columns must be parsed.
static inline bool thread_adder_keeps(const struct thread_adder *adder, enum firefox_weight first,
                                      enum firefox_weight last) {
    return builder_keeps(adder->builder, KEEP_ALL_WEIGHTS) ||
           (adder->asked >= first && adder->asked <= last);
}
void thread_adder_free(struct thread_adder *adder);

// samply's --per-cpu-threads repeats every sample in a process of its own.
bool thread_is_per_cpu(const struct firefox_holder *thread);

// Takes what `thread` holds, and zeroes it. False if an earlier thread has failed.
bool thread_adder_add(struct thread_adder *adder, struct firefox_holder *thread);
// Waits for the last thread. A failure becomes the input's error.
bool thread_adder_wait(struct thread_adder *adder);
// Warns of threads that were left out, and offers the weights.
bool thread_adder_finish(struct thread_adder *adder);
