// Puts a thread's B, E and X events into one order of opens and closes.
#include "read/chrome/trace.h"

#include "read/nested_tags.h"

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

void trace_sort_spans(trace_span_vector *spans) {
    VECTOR_SORT(spans, compare_spans, NULL);
}

static bool holds(const struct trace_span *outer, const struct trace_span *inner) {
    return outer->start <= inner->start && inner->end <= outer->end;
}

// Only their order tells which of two spans with the same times is the parent. Some tracers write
// a span as it starts, and others, such as LLVM, as it ends. The other spans show which.
static void put_parents_first(trace_span_vector *spans) {
    struct trace_span *items = spans->items;
    int64_t parents_last = 0;
    for (size_t i = 1; i < spans->len; i++)
        parents_last += holds(&items[i], &items[i - 1]) - holds(&items[i - 1], &items[i]);
    for (size_t low = 0, high = spans->len; parents_last > 0 && low + 1 < high; low++, high--) {
        struct trace_span span = items[low];
        items[low] = items[high - 1];
        items[high - 1] = span;
    }
}

struct merge {
    const struct trace_thread *thread;
    double_vector ends;
    u32_vector tags;               // by call; empty unless tags are kept
    call_event_vector span_closes; // in time order, without those of spans that take no time
    size_t next_edge, next_span, next_close;
    call_event_vector events;
};

// The `args` of an E add to those of its B.
static void tag_calls(struct merge *merge, struct trace_thread *thread, struct profile *profile) {
    SCOPED(nested_tags_free) struct nested_tags nested = {.table = &profile->tag_sets};
    VECTOR_SORT(&thread->edge_tags, compare_events, NULL);
    VECTOR_EXTEND(&merge->tags, merge->ends.len + thread->spans.len);
    for (size_t i = 0; i < thread->edges.len; i++) {
        tag_set_id *tags = &merge->tags.items[thread->edges.items[i].call];
        *tags = nested_tags_join(&nested, *tags, thread->edge_tags.items[i].call);
    }
    vector_free(&thread->edge_tags);
}

static void number_spans(struct merge *merge, struct trace_thread *thread) {
    if (merge->ends.len + thread->spans.len >= UINT32_MAX)
        memory_exhausted();
    // Backwards, so that of two which end together the inner closes first.
    for (size_t i = thread->spans.len; i-- > 0;) {
        struct trace_span *span = &thread->spans.items[i];
        if (merge->tags.len)
            merge->tags.items[merge->ends.len] = span->tags;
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
    if (!thread->edges.len && !thread->spans.len && !thread->async_spans.len)
        return true;
    VECTOR_SORT(&thread->edges, compare_events, NULL);
    struct merge merge = {.thread = thread};
    call_events_pair(&thread->edges, false, &merge.ends, faults);
    put_parents_first(&thread->spans);
    trace_async_admit(trace, thread, &merge.ends);
    trace_sort_spans(&thread->spans);
    if (builder_keeps(trace->builder, KEEP_TAGS))
        tag_calls(&merge, thread, trace->builder->profile);
    number_spans(&merge, thread);
    merge_events(&merge);
    vector_free(&merge.span_closes);
    vector_free(&thread->edges);
    vector_free(&thread->spans);
    struct call_replay replay = {
        .column = column,
        .thread = trace_thread_add(trace, index),
        .events = &merge.events,
        .ends = &merge.ends,
        .end = NAN,
        .offset = trace_nanoseconds(thread->origin, trace_origin(trace, thread->origin)),
        .sampled = trace->spans_are_sampled,
        .timed = true,
        .tags = merge.tags.items};
    bool added = call_events_replay(&replay, trace->builder, faults);
    vector_free(&merge.events);
    vector_free(&merge.ends);
    vector_free(&merge.tags);
    return added;
}

bool trace_add_spans(struct trace *trace, weight_id column) {
    struct call_faults faults = {0};
    for (uint32_t index = 0; index < trace->threads.len; index++)
        if (!add_thread(trace, index, column, &faults))
            return false;
    if (trace->spans_may_overlap)
        faults.misnested = 0;
    call_faults_warn(&faults, trace->builder, column);
    if (trace->async_left_out)
        builder_warn_of(trace->builder, column, "async-spans",
                        "async spans that do not nest on one thread, or never end: %" PRIu64
                        "; they are in no stack",
                        trace->async_left_out);
    if (trace->unusable_spans)
        builder_warn_of(trace->builder, column, "skipped-events",
                        "spans without a time or a duration: %" PRIu64 "; they were left out",
                        trace->unusable_spans);
    return true;
}
