// Async spans: b and e events. Some tracers write ordinary work on a thread that way, and others
// waits that run side by side. Only the former belong in stacks, and they are known by nesting.
#include "read/chrome/trace.h"

#include "read/nested_tags.h"

static void add_pair(struct trace *trace, const struct async_edge *begin,
                     const struct async_edge *end) {
    if (begin->thread != end->thread) {
        *id_map_at(&trace->async_frames, begin->frame) = true;
        trace->async_left_out++;
        return;
    }
    struct trace_thread *thread = &trace->threads.items[begin->thread];
    SCOPED(nested_tags_free)
    struct nested_tags nested = {.table = &trace->builder->profile->tag_sets};
    struct trace_span span = {.start = trace_thread_time(thread, begin->time),
                              .frame = begin->frame,
                              .tags = nested_tags_join(&nested, begin->tags, end->tags)};
    span.end = trace_thread_time(thread, end->time);
    // clang's lexer reads ahead, so a header may start or end within the parsing of a declaration.
    trace_span_vector *spans = begin->is_llvm ? &thread->spans : &thread->async_spans;
    VECTOR_PUSH(spans, span);
    trace->spans_may_overlap |= begin->is_llvm;
    trace->has_spans = true;
}

// LLVM gives all pairs one id, and writes the two events together. Times could not pair those that
// start in the same microsecond.
void trace_async_add(struct trace *trace, struct async_edge edge) {
    VECTOR_PUSH(&trace->async_edges, edge);
    if (trace->async_edges.len < 2)
        return;
    const struct async_edge *last = &trace->async_edges.items[trace->async_edges.len - 2];
    if (last->frame && !edge.frame && last->key == edge.key && last->thread == edge.thread &&
        instant_since(edge.time, last->time) >= 0) {
        add_pair(trace, last, &edge);
        trace->async_edges.len -= 2;
    }
}

static int compare_edges(const void *left, const void *right, const void *context) {
    (void)context;
    const struct async_edge *a = left;
    const struct async_edge *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(instant_since(a->time, b->time), 0);
}

void trace_async_pair(struct trace *trace) {
    VECTOR_SORT(&trace->async_edges, compare_edges, NULL);
    struct async_edge *open = trace->async_edges.items; // a stack, over the edges that are done
    size_t depth = 0;
    VECTOR_EACH (edge, &trace->async_edges) {
        if (edge->frame)
            open[depth++] = *edge;
        else if (depth && open[depth - 1].key == edge->key)
            add_pair(trace, &open[--depth], edge);
        else
            trace->async_unopened++;
    }
    trace->async_left_out += depth;
    vector_free(&trace->async_edges);
}

// Marks the frame of each span within which another starts and does not end.
static void mark_outlasted(trace_span_vector *spans, struct id_map *crossed) {
    trace_sort_spans(spans);
    SCOPED(vector_free) trace_span_vector open = {0};
    VECTOR_EACH (span, spans) {
        for (; open.len && VECTOR_LAST(&open).end < span->end; open.len--)
            if (VECTOR_LAST(&open).end > span->start)
                *id_map_at(crossed, VECTOR_LAST(&open).frame) = true;
        VECTOR_PUSH(&open, *span);
    }
}

// Those that are not async have the frame 0.
static trace_span_vector list_all_spans(const struct trace_thread *thread,
                                        const double_vector *ends) {
    trace_span_vector all = {0};
    VECTOR_EACH (edge, &thread->edges) {
        if (edge->frame)
            VECTOR_PUSH(&all,
                        (struct trace_span){.start = edge->time, .end = ends->items[edge->call]});
    }
    VECTOR_EACH (span, &thread->spans) {
        VECTOR_PUSH(&all, (struct trace_span){.start = span->start, .end = span->end});
    }
    VECTOR_EACH (span, &thread->async_spans) {
        VECTOR_PUSH(&all, *span);
    }
    return all;
}

// If one span of a name does not nest, the others do so only by chance.
uint64_t trace_async_admit(const struct trace *trace, struct trace_thread *thread,
                           const double_vector *ends) {
    if (!thread->async_spans.len)
        return 0;
    SCOPED(id_map_free) struct id_map crossed = {0};
    SCOPED(vector_free) trace_span_vector all = list_all_spans(thread, ends);
    mark_outlasted(&all, &crossed);
    VECTOR_EACH (span, &all) { // and with time reversed, for those that start within another
        *span = (struct trace_span){.start = -span->end, .end = -span->start, .frame = span->frame};
    }
    mark_outlasted(&all, &crossed);
    uint64_t left_out = 0;
    VECTOR_EACH (span, &thread->async_spans) {
        if (id_map_get(&crossed, span->frame) || id_map_get(&trace->async_frames, span->frame))
            left_out++;
        else
            VECTOR_PUSH(&thread->spans, *span);
    }
    vector_free(&thread->async_spans);
    return left_out;
}
