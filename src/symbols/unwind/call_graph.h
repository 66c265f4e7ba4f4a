// What machine code shows of who calls whom, for mending call chains that were walked by frame
// pointers. Functions are known by their .eh_frame entries. Call it from
// one thread.
#pragma once

#include "base/buffer.h"
#include "symbols/unwind/state.h"

struct symbolizer;
struct call_graph;

// Both must outlive it. Binaries of another machine count as not found.
struct call_graph *call_graph_new(struct symbolizer *symbolizer, const struct profile *profile,
                                  enum unwind_machine machine);
void call_graph_drop(struct call_graph **graph); // *graph may be NULL

// Warns if it had binaries that this build of profq cannot learn from. `graph` may be NULL.
void call_graph_warn(const struct call_graph *graph, struct warnings *warnings);

struct code_place {
    library_id library; // 0 if it is in no file
    uint64_t offset;    // in the file
};

// Whether code that is stopped here has set up no frame, so that a walk skips its caller. False
// where that is unknown.
bool call_graph_is_frameless(struct call_graph *graph, struct code_place place);

// A number for the function that holds the place; 0 if it is unknown.
uint32_t call_graph_function(struct call_graph *graph, struct code_place place);

// Whether one function has a direct call of the other. Either may be 0.
bool call_graph_calls(struct call_graph *graph, uint32_t caller, uint32_t callee);

// Appends the demangled symbol of the function that holds the place, if it has one.
void call_graph_symbol(struct call_graph *graph, struct code_place place, struct buffer *out);

// Whether the x86-64 code just before the place is a call.
bool call_graph_follows_call(struct call_graph *graph, struct code_place place);

enum skipped_kind { SKIPPED_NOTHING, SKIPPED_FOUND, SKIPPED_UNKNOWN };

struct skipped_caller {
    enum skipped_kind kind;
    // The rest is for one that was found, which is in the file of the return address.
    uint32_t function;
    uint64_t call; // an offset inside its call of the leaf, or its start if it has several
};

// The caller that a walk skipped between a frameless leaf and the first return address it found.
struct skipped_caller call_graph_skipped(struct call_graph *graph, struct code_place leaf,
                                         struct code_place return_address);
