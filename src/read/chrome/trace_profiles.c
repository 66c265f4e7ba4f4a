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
    return order ? order : COMPARE(a->time, b->time);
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
        profile->end = fmax(profile->end, piece->end);
        // A whole profile passed off as a chunk keeps its own clock, so only its length counts.
        length = fmax(length, piece->profile.end - piece->profile.start);
        cpu_profile_append(profile, &piece->profile);
    }
    if (isnan(profile->start)) {
        profile->start = pieces[first].time;
        profile->end = NAN;
    }
    if (isnan(profile->end))
        profile->end = profile->start + length;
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
}

bool trace_add_profiles(struct trace *trace, struct tick_weights weights) {
    VECTOR_EACH (piece, &trace->pieces) {
        if (isnan(trace->origin))
            trace->origin = floor(piece->profile.start);
        struct cpu_weighing weighing = {.thread = trace_thread_add(trace, piece->thread),
                                        .weights = weights,
                                        .in_trace = true,
                                        .cut = trace->cut,
                                        .origin = trace->origin};
        if (!cpu_profile_add(&piece->profile, trace->in, trace->builder, weighing))
            return false;
        cpu_profile_free(&piece->profile);
    }
    return true;
}
