// What DTrace, bpftrace and bcc have in common: frames of native code, then a number.
#pragma once

#include "read/stack_text/scan.h"

enum tracer_line {
    TRACER_FRAME,
    TRACER_END,   // ends a record in a way that only this tracer does
    TRACER_KNOWN, // anything else that it prints
    TRACER_OTHER,
};

// Whether the head has a whole record, and from there on is not mostly something else.
bool tracer_sniff(struct text head, bool whole, enum tracer_line (*classify)(struct text line));

// [ADDRESS] [module`]function[+OFFSET] [(library)], or an address alone.
frame_id tracer_frame(struct builder *builder, struct text spelled);

// The file does not say what its numbers measure, so they are taken for samples.
bool tracer_offer_weights(struct builder *builder, const struct weight_offer *offers, size_t count);
bool tracer_offer_samples(struct builder *builder);

// Ends the record, with this as its number.
void tracer_add(struct stack_scan *scan, double number);

// Adds a key that is no stack to `keys`, which become the name of the record's thread.
void tracer_add_key(struct buffer *keys, struct text key);
void tracer_use_keys(struct stack_scan *scan, struct buffer *keys);
