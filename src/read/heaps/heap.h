// What the readers of heap profiles share: their weights, and what they do to stacks.
#pragma once

#include "read/builder.h"

// Each size is followed by its number of objects. The last is no weight of its own.
enum heap_weight {
    ALLOC_SPACE,
    ALLOC_OBJECTS,
    INUSE_SPACE,
    INUSE_OBJECTS,
    PEAK_SPACE,
    PEAK_OBJECTS,
};

struct heap_amounts {
    double of[PEAK_OBJECTS + 1];
};

// Start as {.builder = ...}.
struct heap {
    struct builder *builder;
    enum heap_weight first; // of those offered
    struct heap_amounts all, cut;
    VECTOR(uint8_t) verdicts; // by frame: whether it is the allocator's
};

void heap_free(struct heap *heap);

// Offers the weights from `first` to `last`. `period` is the mean number of bytes between samples,
// or 0 if every allocation was recorded.
bool heap_offer_weights(struct heap *heap, enum heap_weight first, enum heap_weight last,
                        enum heap_weight own, double period);

// The stack that called malloc or its like, so that self weight tells who allocates. It is never
// empty, unless `stack` is.
stack_id heap_without_allocator(struct heap *heap, stack_id stack);

// `is_cut` if the stack is as deep as the profiler goes.
void heap_add(struct heap *heap, stack_id stack, const struct heap_amounts *amounts, bool is_cut);
// `advice` ends the message.
void heap_warn_of_cut_stacks(const struct heap *heap, const char *advice);

// For profilers that name frames themselves, and give only the file of each line. An empty name
// leaves the address.
frame_id heap_named_frame(struct builder *builder, struct frame frame, struct text name);
library_id heap_library(struct builder *builder, struct text path);
// Names the source's product after the program of a command line.
void heap_note_command(struct builder *builder, struct text command);
