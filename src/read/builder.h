// What a reader fills a profile through. Strings, libraries, functions and stacks go straight into
// the profile's tables; the builder adds what is common to all formats: a column for each weight
// that is kept, summing samples into rows, and adding up files.
#pragma once

#include "base/buffer.h"
#include "model/profile.h"
#include "read/options.h"
#include "symbols/for_readers.h"

// One sample as one weight measures it. A reader adds a sample once for each kept weight.
struct sample {
    weight_id column;
    thread_id thread;
    stack_id stack;  // 0 for a sample without a stack, which is still to be reported
    tag_set_id tags; // from builder_tags
    double weight;   // in the weight's unit
    double count;    // see enum count_kind
    double time;     // nanoseconds on any one clock per file, if `has_time`
    double duration; // if not 0, the weight is spread over this long, and --time may cut it
    double cpu;      // nanoseconds; set the weight's `has_cpu` if the format has them
    enum cpu_state state;
    bool has_time;
};

struct kept_weight {
    size_t offer; // its place among those offered
    weight_id column;
};

struct offered_weight {
    string_id name;
    bool has_data; // see builder_note_data
};

struct builder {
    struct profile *profile;
    const struct read_options *options;
    struct naming *naming;
    struct error *err;
    VECTOR(struct kept_weight) kept; // from builder_offer_weights; the default comes first
    VECTOR(struct offered_weight) offers;
    struct graph *graph; // of the files that are call graphs, if any

    // The rest is private.
    bool several_files;
    struct hash_index thread_index;
    struct id_map threads_of_file, prefetched, known_tags, weight_of_name;
    struct id_map counters_of_file;
    uint64_t skipped_markers;
    VECTOR(struct tag) tags;
    struct buffer scratch;
    struct call_graph *call_graph;
    enum unwind_machine call_graph_machine;
    const char *path;
    stack_id waiting_stack;
    double magnitude; // of all that the file has added
};

// The file being read, for the reader to describe.
static inline struct source *builder_source(const struct builder *builder) {
    return &VECTOR_LAST(&builder->profile->sources);
}

// Adds a warning that starts with the file's path.
void builder_warn(struct builder *builder, const char *code, const char *format, ...)
    PRINTF_LIKE(3, 4);

// The same for a warning that concerns only one weight, and is shown only with it.
void builder_warn_of(struct builder *builder, weight_id column, const char *code,
                     const char *format, ...) PRINTF_LIKE(4, 5);

static inline bool builder_keeps(const struct builder *builder, unsigned any_part) {
    return builder->options->keep & any_part;
}

struct weight_offer {
    const char *name;
    enum unit unit;
};

// Every reader calls this once, with all the weights that the file has and its own at `own`. It
// fills the builder's `kept`. Fails if --weight names none of them, or if an earlier file's default
// had another unit.
bool builder_offer_weights(struct builder *builder, const struct weight_offer *offers, size_t count,
                           size_t own);
// Lets the reader of the first file offer again, with more weights at the end.
void builder_withdraw_offers(struct builder *builder);

// These two are for a reader that must weigh samples before it knows all that the file has. It
// puts the weight that is wanted, or else the file's own, in column 0, and any other in the column
// that builder_other_weight gives: 0 if that weight is not kept.
static inline bool builder_wants_weight(const struct builder *builder, const char *name) {
    return builder->options->weight && strcmp(builder->options->weight, name) == 0;
}
weight_id builder_other_weight(struct builder *builder, const char *name);
bool builder_keeps_other_weight(const struct builder *builder, const char *name);

// An empty weight gets a warning that names those that have data. The builder sees only the kept
// ones and the number of samples, so after offering weights a reader tells it of the others.
void builder_note_data(struct builder *builder, const char *name);
// The same for all that one sample weighs, by offer.
void builder_note_weights(struct builder *builder, const double *weights);

// Valid until another weight is kept.
static inline struct weight *builder_weight(const struct builder *builder, weight_id column) {
    return &builder->profile->weights.items[column];
}

// What the file being read has of the weight.
static inline struct weight_part *builder_part(const struct builder *builder, weight_id column) {
    return &VECTOR_LAST(&builder_weight(builder, column)->parts);
}

// Once it has, a reader need not look for what to tell builder_note_data.
static inline bool builder_has_weight(const struct builder *builder) {
    return builder_part(builder, 0)->has_weight;
}

// Files may differ, and the least informative kind stands. The default is COUNT_SAMPLES.
static inline void builder_set_count_kind(struct builder *builder, weight_id column,
                                          enum count_kind kind) {
    struct weight *weight = builder_weight(builder, column);
    weight->count_kind = MAX(weight->count_kind, kind);
}

static inline string_id builder_string(struct builder *builder, struct text text) {
    return profile_add_string(builder->profile, text);
}

// For the name of native code: demangles it, and drops compiler hashes.
string_id builder_native_name(struct builder *builder, struct text symbol);

// For a source file: see source_path_plain.
string_id builder_source_path(struct builder *builder, struct text path);

// The library at this path, named by its base name. 0 if it has none.
library_id builder_library(struct builder *builder, struct text path);

// Like profile_add_frame, and starts opening a library that turns out to need symbols.
frame_id builder_frame(struct builder *builder, struct frame frame);
// Faster, for up to FRAMES_AT_ONCE.
void builder_frames(struct builder *builder, const struct frame *frames, size_t count,
                    frame_id *ids);

static inline stack_id builder_stack(struct builder *builder, stack_id parent, frame_id frame) {
    return stack_tree_child(&builder->profile->stacks, parent, frame);
}

// One graph serves all files of a machine, so that each binary is read once. It lasts until the
// file ends. NULL under --no-symbols.
struct call_graph *builder_call_graph(struct builder *builder, enum unwind_machine machine);

// Takes name, process, tid and pid, any of which may be 0. Equal ones give the same thread.
thread_id builder_thread(struct builder *builder, struct thread thread);
// A tid or pid as a thread holds it.
string_id builder_number(struct builder *builder, int64_t number);

struct tag_text {
    struct text key, value;
};

// For a sample's `tags`. A format that has tags calls this for each sample or each distinct set.
tag_set_id builder_tags(struct builder *builder, const struct tag_text *tags, size_t count);

// Without KEEP_TIMES a reader may skip times, and add up samples that differ only in time (under
// KEEP_SQUARES, not in weight). It should then set the source's `duration` itself.
void builder_add(struct builder *builder, const struct sample *sample);
// Adds it for each kept weight, where they differ only in `weight`. `weights` is by offer.
static inline void builder_add_weighed(struct builder *builder, struct sample sample,
                                       const double *weights) {
    VECTOR_EACH (kept, &builder->kept) {
        sample.column = kept->column;
        sample.weight = weights[kept->offer];
        builder_add(builder, &sample);
    }
    if (!builder_has_weight(builder) && sample.stack)
        builder_note_weights(builder, weights);
}
// Adds time asleep to "[waiting]", and so sets the sample's stack and CPU state.
void builder_add_waiting(struct builder *builder, struct sample sample);
// Faster for a hundred or so of one column at a time, since their waits for memory overlap.
void builder_add_all(struct builder *builder, const struct sample *samples, size_t count);
// Makes the row of a sample that has a stack and is yet to be added, and gives its index.
uint32_t builder_row(struct builder *builder, const struct sample *sample);

// For samples that are added without their times. The first only writes to the time log, and the
// second only widens the file's span of time.
void builder_log_times(struct builder *builder, const struct sample *samples, size_t count);
void builder_note_time(struct builder *builder, weight_id column, double time);
// Before up to `count` samples are logged as fewer. Returns a block with room for them, which the
// reader must fill before it calls this again; or NULL.
struct sample_block *builder_begin_thinning(struct builder *builder, weight_id id, size_t count,
                                            bool has_weights);

// For load.c.
void builder_begin_file(struct builder *builder, const char *path, const char *format);
bool builder_end_file(struct builder *builder);
void builder_warn_of_empty_weights(struct builder *builder);
void builder_free(struct builder *builder);
