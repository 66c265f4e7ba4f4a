// Puts a thread's B, E and X events into one order of opens and closes.
#include "read/chrome/trace.h"

#include "base/turns.h"
#include "read/nested_tags.h"

#include <math.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { SHARED_EVENTS_MIN = 8 };
#else
enum { SHARED_EVENTS_MIN = 10000 }; // fewer are not worth another core
#endif

enum { WORKERS_MAX = 4 }; // more would only wait for their turn

static bool holds(const struct trace_span *outer, const struct trace_span *inner) {
    return outer->start <= inner->start && inner->end <= outer->end;
}

// Only their order tells which of two spans with the same times is the parent. Some tracers write
// a span as it starts, and others, such as LLVM, as it ends. The other spans show which.
static void sort_parents_first(trace_span_vector *spans) {
    struct trace_span *items = spans->items;
    int64_t parents_last = 0;
    for (size_t i = 1; i < spans->len; i++)
        parents_last += holds(&items[i], &items[i - 1]) - holds(&items[i - 1], &items[i]);
    trace_sort_spans(spans);
    for (size_t first = 0, end = 0; parents_last > 0 && first < spans->len; first = end) {
        while (end < spans->len && items[end].start == items[first].start &&
               items[end].end == items[first].end)
            end++;
        for (size_t low = first, high = end - 1; low < high; low++, high--) {
            struct trace_span span = items[low];
            items[low] = items[high];
            items[high] = span;
        }
    }
}

struct merge {
    const struct trace_thread *thread;
    double_vector ends;
    u32_vector tags;               // by call; empty unless tags are kept
    call_event_vector span_closes; // of the open spans: a heap, with the next to close first
    size_t next_edge, next_span;
    call_event_vector events;
    struct call_faults faults;
    uint64_t async_left_out;
};

// The `args` of an E add to those of its B.
static void tag_calls(struct merge *merge, struct trace_thread *thread, struct profile *profile) {
    SCOPED(nested_tags_free) struct nested_tags nested = {.table = &profile->tag_sets};
    trace_sort_edges(&thread->edge_tags);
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
    VECTOR_RESERVE(&merge->ends, merge->ends.len + thread->spans.len);
    // Backwards, so that of two which end together the inner closes first.
    for (size_t i = thread->spans.len; i-- > 0;) {
        struct trace_span *span = &thread->spans.items[i];
        if (merge->tags.len)
            merge->tags.items[merge->ends.len] = span->tags;
        span->call = (uint32_t)merge->ends.len;
        VECTOR_PUSH(&merge->ends, span->end);
    }
}

static bool closes_before(struct call_event a, struct call_event b) {
    return a.time != b.time ? a.time < b.time : a.call < b.call;
}

static void expect_close(call_event_vector *heap, struct call_event close) {
    VECTOR_PUSH(heap, close);
    size_t at = heap->len - 1;
    for (; at && closes_before(close, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = close;
}

static void drop_first_close(call_event_vector *heap) {
    struct call_event *items = heap->items;
    struct call_event last = items[--heap->len];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->len; at = child) {
        child += child + 1 < heap->len && closes_before(items[child + 1], items[child]);
        if (!closes_before(items[child], last))
            break;
        items[at] = items[child];
    }
    items[at] = last;
}

static void close_spans_until(struct merge *merge, double time) {
    call_event_vector *closes = &merge->span_closes;
    for (; closes->len && closes->items[0].time <= time; drop_first_close(closes))
        VECTOR_PUSH(&merge->events, closes->items[0]);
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
        else
            expect_close(&merge->span_closes, (struct call_event){span.end, 0, span.call});
    }
    close_spans_until(merge, HUGE_VAL);
}

// Unless tags are kept, this changes nothing but the thread.
static void order_thread(const struct trace *trace, struct trace_thread *thread,
                         struct merge *merge) {
    trace_sort_edges(&thread->edges);
    call_events_pair(&thread->edges, false, &merge->ends, &merge->faults);
    sort_parents_first(&thread->spans);
    size_t sorted = thread->spans.len;
    merge->async_left_out = trace_async_admit(trace, thread, &merge->ends);
    if (thread->spans.len > sorted)
        trace_sort_spans(&thread->spans);
    if (builder_keeps(trace->builder, KEEP_TAGS))
        tag_calls(merge, thread, trace->builder->profile);
    number_spans(merge, thread);
    merge_events(merge);
    vector_free(&merge->span_closes);
    vector_free(&thread->edges);
    vector_free(&thread->spans);
}

// Threads are put in order side by side, and replayed in turn.
struct adding {
    struct trace *trace;
    weight_id column;
    struct turns turns;
    struct call_faults faults;
    bool failed;
};

static bool replay_thread(struct adding *adding, uint32_t index, const struct merge *merge) {
    struct trace *trace = adding->trace;
    const struct trace_thread *thread = merge->thread;
    adding->faults.unopened += merge->faults.unopened;
    adding->faults.backwards += merge->faults.backwards;
    trace->async_left_out += merge->async_left_out;
    struct call_replay replay = {
        .column = adding->column,
        .thread = trace_thread_add(trace, index),
        .events = &merge->events,
        .ends = &merge->ends,
        .end = NAN,
        .offset = trace_nanoseconds(thread->origin, trace_origin(trace, thread->origin)),
        .sampled = trace->spans_are_sampled,
        .timed = true,
        .tags = merge->tags.items};
    return call_events_replay(&replay, trace->builder, &adding->faults);
}

static size_t count_events(const struct trace_thread *thread) {
    return thread->edges.len + thread->spans.len + thread->async_spans.len;
}

static void add_thread(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct adding *adding = context;
    struct trace_thread *thread = &adding->trace->threads.items[index];
    struct merge merge = {.thread = thread};
    bool has_events = count_events(thread);
    if (has_events)
        order_thread(adding->trace, thread, &merge);
    turns_await(&adding->turns, index);
    if (has_events && !adding->failed)
        adding->failed = !replay_thread(adding, (uint32_t)index, &merge);
    turns_pass(&adding->turns);
    vector_free(&merge.events);
    vector_free(&merge.ends);
    vector_free(&merge.tags);
}

bool trace_add_spans(struct trace *trace, weight_id column) {
    size_t events = 0;
    VECTOR_EACH (thread, &trace->threads) {
        events += count_events(thread);
    }
    bool shared = events >= SHARED_EVENTS_MIN && !builder_keeps(trace->builder, KEEP_TAGS);
    struct adding adding = {trace, column, .turns = FIRST_TURN};
    workers_run(shared ? MIN(trace->in->options->jobs, (unsigned)WORKERS_MAX) : 1,
                trace->threads.len, add_thread, &adding);
    if (adding.failed)
        return false;
    if (trace->spans_may_overlap)
        adding.faults.misnested = 0;
    call_faults_warn(&adding.faults, trace->builder, column);
    if (trace->async_left_out)
        builder_warn_of(trace->builder, column, "async-spans",
                        "async spans that do not nest on one thread, or never end: %" PRIu64
                        "; they are in no stack",
                        trace->async_left_out);
    if (trace->async_unopened)
        builder_warn_of(trace->builder, column, "async-spans",
                        "ends of async spans that never began: %" PRIu64 "; they were ignored",
                        trace->async_unopened);
    if (trace->unusable_spans)
        builder_warn_of(trace->builder, column, "skipped-events",
                        "spans without a time or a duration: %" PRIu64 "; they were left out",
                        trace->unusable_spans);
    return true;
}
