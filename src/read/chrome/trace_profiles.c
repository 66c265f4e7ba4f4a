// V8's CPU profiles inside a trace. Chunks come from the sampler's thread and ids repeat across
// processes, so a chunk belongs to the Profile event that has its pid and id.
#include "read/chrome/trace.h"

#include <math.h>

static int compare_profiles(const struct profile_piece *a, const struct profile_piece *b) {
    if ((a->kind == PIECE_WHOLE) != (b->kind == PIECE_WHOLE))
        return a->kind == PIECE_WHOLE ? -1 : 1;
    return COMPARE(id_pair(a->pid, a->id), id_pair(b->pid, b->id));
}

static int compare_pieces(const void *left, const void *right, const void *context) {
    (void)context;
    const struct profile_piece *a = left;
    const struct profile_piece *b = right;
    int order = compare_profiles(a, b);
    return order ? order : COMPARE(instant_since(a->time, b->time), 0);
}

// Joins the pieces from `first` on that make one profile, and returns the index after them.
static size_t join_pieces(struct trace *trace, size_t first, struct profile_piece *whole) {
    struct profile_piece *pieces = trace->pieces.items;
    struct cpu_profile *profile = &whole->profile;
    *whole = (struct profile_piece){
        .kind = PIECE_WHOLE, .thread = pieces[first].thread, .profile = cpu_profile_empty()};
    bool started = false;
    double length = NAN;
    size_t at = first;
    for (; at < trace->pieces.len && compare_profiles(&pieces[first], &pieces[at]) == 0; at++) {
        struct profile_piece *piece = &pieces[at];
        if (piece->kind == PIECE_START && started)
            break; // the id is used again
        if (piece->kind == PIECE_START) {
            started = true;
            whole->thread = piece->thread;
            profile->start = piece->start;
        }
        if (instant_is_known(piece->end))
            profile->end = piece->end;
        // A whole profile passed off as a chunk keeps its own clock, so only its length counts.
        length = fmax(length, instant_since(piece->profile.end, piece->profile.start));
        cpu_profile_append(profile, &piece->profile);
    }
    if (!instant_is_known(profile->start)) {
        profile->start = pieces[first].time;
        profile->end = NO_INSTANT;
    }
    if (!instant_is_known(profile->end))
        profile->end = instant_after(profile->start, length);
    profile->has_samples = true;
    return at;
}

void trace_join_profiles(struct trace *trace) {
    VECTOR_SORT(&trace->pieces, compare_pieces, NULL);
    size_t kept = 0;
    for (size_t at = 0; at < trace->pieces.len;) {
        struct profile_piece whole = trace->pieces.items[at];
        at = whole.kind == PIECE_WHOLE ? at + 1 : join_pieces(trace, at, &whole);
        if (whole.profile.samples.len)
            trace->pieces.items[kept++] = whole;
        else
            cpu_profile_free(&whole.profile);
    }
    trace->pieces.len = kept;
    VECTOR_EACH (piece, &trace->pieces) { // here, so that it is the same whichever weights are kept
        trace_origin(trace, piece->profile.start);
    }
}

// Those without a start come first.
static int compare_starts(const void *left, const void *right, const void *context) {
    (void)context;
    struct instant a = ((const struct profile_piece *)left)->profile.start;
    struct instant b = ((const struct profile_piece *)right)->profile.start;
    if (!instant_is_known(a) || !instant_is_known(b))
        return COMPARE(instant_is_known(a), instant_is_known(b));
    return COMPARE(instant_since(a, b), 0);
}

// Each profiler that runs writes a profile of its own, so several may cover a thread at once.
bool trace_add_profiles(struct trace *trace, struct tick_weights weights) {
    VECTOR_SORT(&trace->pieces, compare_starts, NULL);
    VECTOR_EACH (piece, &trace->pieces) {
        bool has_start = instant_is_known(piece->profile.start);
        struct cpu_weighing weighing = {
            .thread = trace_thread_add(trace, piece->thread),
            .weights = weights,
            .in_trace = true,
            .origin = trace->origin,
            .covered = has_start ? &trace->threads.items[piece->thread].profiled_until : NULL};
        if (!cpu_profile_add(&piece->profile, trace->in, trace->builder, weighing))
            return false;
        cpu_profile_free(&piece->profile);
    }
    return true;
}
