// The thread that runs a sampler, so that no sample is lost while a binary is opened for unwinding.
#pragma once

#include "base/error.h"
#include "base/workers.h"
#include "platform/notice.h"
#include "record/recorder.h"
#include "record/sampler.h"

#include <stdatomic.h>

// Set the first two members and zero the rest. It must not move.
struct gatherer {
    struct sampler_task task;
    bool unsampled; // it only waits for the process to end

    enum sampler_kind kind;
    int perf_refusal, ptrace_refusal; // errno values
    struct sampler_gaps gaps;         // as in struct sampler
    struct notice done;               // from then on it leaves the process and the feed alone

    // The rest is private.
    struct task thread;
    struct notice opened;
    atomic_bool must_stop;
};

// Takes the best sampler that is allowed. If none is, the error names the fix.
bool gatherer_start(struct gatherer *gatherer, struct error *err);
// Returns once it is done, which is before the kernel has taken its time to close the sampler.
void gatherer_stop(struct gatherer *gatherer);
void gatherer_free(struct gatherer *gatherer);

// Says why perf_event_open was refused, and what would allow it.
void gatherer_explain_refusal(const struct gatherer *gatherer, struct buffer *out);
