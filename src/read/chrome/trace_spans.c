// Puts a thread's B, E and X events into one order of opens and closes.
#include "read/chrome/trace.h"

#include <math.h>

static int compare_events(const void *left, const void *right, const void *context) {
    (void)context;
    const struct call_event *a = left;
    const struct call_event *b = right;
    return COMPARE(a->time, b->time);
}

// Of two that start together, the longer is the parent.
static int compare_spans(const void *left, const void *right, const void *context) {
    (void)context;
    const struct trace_span *a = left;
    const struct trace_span *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->end, a->end);
}

struct merge {
    const struct trace_thread *thread;
    double_vector ends;
    call_event_vector span_closes; // in time order, without those of spans that take no time
    size_t next_edge, next_span, next_close;
    call_event_vector events;
};

static void number_spans(struct merge *merge, struct trace_thread *thread) {
    if (merge->ends.len + thread->spans.len >= UINT32_MAX)
        memory_exhausted();
    // Backwards, so that of two which end together the inner closes first.
    for (size_t i = thread->spans.len; i-- > 0;) {
        struct trace_span *span = &thread->spans.items[i];
        span->call = (uint32_t)merge->ends.len;
        VECTOR_PUSH(&merge->ends, span->end);
        if (span->end > span->start)
            VECTOR_PUSH(&merge->span_closes, (struct call_event){span->end, 0, span->call});
    }
    VECTOR_SORT(&merge->span_closes, compare_events, NULL);
}

static void close_spans_until(struct merge *merge, double time) {
    const call_event_vector *closes = &merge->span_closes;
    for (; merge->next_close < closes->len && closes->items[merge->next_close].time <= time;
         merge->next_close++)
        VECTOR_PUSH(&merge->events, closes->items[merge->next_close]);
}

static bool edge_is_next(const struct merge *merge) {
    const struct trace_thread *thread = merge->thread;
    if (merge->next_edge == thread->edges.len || merge->next_span == thread->spans.len)
        return merge->next_edge < thread->edges.len;
    const struct call_event *edge = &thread->edges.items[merge->next_edge];
    const struct trace_span *span = &thread->spans.items[merge->next_span];
    if (edge->time != span->start)
        return edge->time < span->start;
    double end = merge->ends.items[edge->call];
    return !edge->frame || end == edge->time || end >= span->end;
}

static void merge_events(struct merge *merge) {
    const struct trace_thread *thread = merge->thread;
    VECTOR_RESERVE(&merge->events, thread->edges.len + 2 * thread->spans.len);
    while (merge->next_edge < thread->edges.len || merge->next_span < thread->spans.len) {
        if (edge_is_next(merge)) {
            struct call_event edge = thread->edges.items[merge->next_edge++];
            close_spans_until(merge, edge.time);
            VECTOR_PUSH(&merge->events, edge);
            continue;
        }
        struct trace_span span = thread->spans.items[merge->next_span++];
        close_spans_until(merge, span.start);
        VECTOR_PUSH(&merge->events, (struct call_event){span.start, span.frame, span.call});
        if (span.end <= span.start)
            VECTOR_PUSH(&merge->events, (struct call_event){span.start, 0, span.call});
    }
    close_spans_until(merge, HUGE_VAL);
}

static bool add_thread(struct trace *trace, uint32_t index, weight_id column,
                       struct call_faults *faults) {
    struct trace_thread *thread = &trace->threads.items[index];
    if (!thread->edges.len && !thread->spans.len)
        return true;
    VECTOR_SORT(&thread->edges, compare_events, NULL);
    VECTOR_SORT(&thread->spans, compare_spans, NULL);
    struct merge merge = {.thread = thread};
    call_events_pair(&thread->edges, false, &merge.ends, faults);
    number_spans(&merge, thread);
    merge_events(&merge);
    vector_free(&merge.span_closes);
    vector_free(&thread->edges);
    vector_free(&thread->spans);
    struct call_replay replay = {.column = column,
                                 .thread = trace_thread_add(trace, index),
                                 .events = &merge.events,
                                 .ends = &merge.ends,
                                 .end = NAN,
                                 .timed = true};
    bool added = call_events_replay(&replay, trace->builder, faults);
    vector_free(&merge.events);
    vector_free(&merge.ends);
    return added;
}

bool trace_add_spans(struct trace *trace, weight_id column) {
    struct call_faults faults = {0};
    for (uint32_t index = 0; index < trace->threads.len; index++)
        if (!add_thread(trace, index, column, &faults))
            return false;
    call_faults_warn(&faults, trace->builder, column);
    if (trace->unusable_spans)
        builder_warn_of(trace->builder, column, "skipped-events",
                        "spans without a time or a duration: %" PRIu64 "; they were left out",
                        trace->unusable_spans);
    return true;
}
