// Spans, async spans and instants as markers, and C events as counters.
#include "read/chrome/trace.h"

#include "read/builder_markers.h"

#include <math.h>

// Each argument that is a number is a series of its own.
static void keep_readings(struct trace *trace, struct trace_mark mark, string_id id) {
    const struct profile *profile = trace->builder->profile;
    struct text event_name = profile_text(profile, mark.name);
    struct text rest = buffer_text(&trace->arguments.text);
    LOCAL_BUFFER(name);
    VECTOR_EACH (tag, &trace->arguments.tags) {
        struct text key = text_head(rest, tag->key.len);
        struct text value = text_head(text_after(rest, key.len), tag->value.len);
        rest = text_after(rest, key.len + value.len);
        if (!text_to_double(value, &mark.amount))
            continue;
        buffer_truncate(&name, 0);
        buffer_add(&name, event_name);
        if (id)
            buffer_printf(&name, "[%s]", profile_string(profile, id));
        if (!text_is(key, "value") && !text_equal(key, event_name))
            buffer_printf(&name, ".%.*s", TEXT_ARG(key));
        mark.name = builder_marker_text(trace->builder, buffer_text(&name));
        VECTOR_PUSH(&trace->marks, mark);
    }
}

void trace_keep_mark(struct trace *trace, struct trace_mark mark, string_id id) {
    if (!instant_is_known(mark.time) || (mark.phase == 'X' && !(mark.amount >= 0)))
        builder_skip_marker(trace->builder);
    else if (mark.phase == 'C')
        keep_readings(trace, mark, id);
    else
        VECTOR_PUSH(&trace->marks, mark);
}

struct marking {
    struct trace *trace;
    thread_id *threads;      // by the trace's index; 0 until one has a marker
    struct instant *latest;  // by the same: the end of its last event
    struct instant file_end; // of the last event of all
};

static bool is_opening(const struct trace_mark *mark) {
    return mark->phase == 'B' || mark->phase == 'b' || mark->phase == 'S';
}

static bool is_edge(const struct trace_mark *mark) {
    return is_opening(mark) || mark->phase == 'E' || mark->phase == 'e' || mark->phase == 'F';
}

static bool is_call(const struct trace_mark *mark) {
    return mark->phase == 'B' || mark->phase == 'E';
}

static double time_of(struct trace *trace, const struct trace_mark *mark) {
    return trace_nanoseconds(mark->time, trace_origin(trace, mark->time));
}

static void add_marker(struct marking *marking, const struct trace_mark *mark,
                       struct marker marker) {
    thread_id *thread = &marking->threads[mark->thread];
    if (!*thread && marker.reach != REACH_FILE)
        *thread = trace_thread_add(marking->trace, mark->thread);
    marker.start = time_of(marking->trace, mark);
    marker.name = mark->name;
    marker.thread = marker.reach == REACH_FILE ? 0 : *thread;
    builder_add_marker(marking->trace->builder, marker);
}

static void add_single(struct marking *marking, const struct trace_mark *mark) {
    struct trace *trace = marking->trace;
    if (mark->phase == 'C') {
        struct counter_series counter = {
            .name = mark->name, .pid = trace->threads.items[mark->thread].pid, .unit = UNIT_COUNT};
        builder_add_reading(trace->builder, counter, time_of(trace, mark), mark->amount);
        return;
    }
    double duration = mark->phase == 'X' ? round(mark->amount * NANOSECONDS_PER_MICROSECOND) : 0;
    add_marker(marking, mark,
               (struct marker){.duration = duration,
                               .reach = mark->scope == 'g'   ? REACH_FILE
                                        : mark->scope == 'p' ? REACH_PROCESS
                                                             : REACH_THREAD});
}

// The edges are in time order: the B and E events of one thread, or the async ones of one id. A
// span that ends on another thread than it began on belongs to neither, but to the process.
static void add_paired(struct marking *marking, const struct trace_mark *edges, size_t count) {
    SCOPED(vector_free) call_event_vector events = {0};
    SCOPED(vector_free) double_vector ends = {0};
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&events, (struct call_event){trace_nanoseconds(edges[i].time, edges->time),
                                                 is_opening(&edges[i]), edges[i].name});
    call_events_pair(&events, false, &ends, &(struct call_faults){0});
    OWNED uint32_t *closers = NEW_ZEROED(uint32_t, ends.len); // by call: the thread
    for (size_t i = 0; i < count; i++)
        if (!events.items[i].frame)
            closers[events.items[i].call] = edges[i].thread;
    for (size_t i = 0; i < count; i++) {
        const struct trace_mark *edge = &edges[i];
        if (!is_opening(edge))
            continue;
        const struct call_event *event = &events.items[i];
        struct marker marker = {.duration = ends.items[event->call] - event->time};
        if (isinf(marker.duration)) {
            struct instant end = is_call(edge) ? marking->latest[edge->thread] : marking->file_end;
            marker.duration = trace_nanoseconds(end, edge->time);
            marker.incomplete = true;
        } else if (closers[event->call] != edge->thread) {
            marker.reach = REACH_PROCESS;
        }
        add_marker(marking, edge, marker);
    }
}

static uint64_t group_of(const struct trace_mark *edge) {
    return is_call(edge) ? edge->thread : edge->key;
}

static int compare_edges(const void *left, const void *right, const void *context) {
    (void)context;
    const struct trace_mark *a = left;
    const struct trace_mark *b = right;
    return group_of(a) != group_of(b) ? COMPARE(group_of(a), group_of(b))
                                      : COMPARE(instant_since(a->time, b->time), 0);
}

static void extend(struct instant *end, struct instant time) {
    if (!(instant_since(*end, time) >= 0))
        *end = time;
}

void trace_add_markers(struct trace *trace) {
    OWNED thread_id *threads = NEW_ZEROED(thread_id, trace->threads.len);
    OWNED struct instant *latest = NEW_ARRAY(struct instant, trace->threads.len);
    struct marking marking = {trace, threads, latest, NO_INSTANT};
    for (size_t i = 0; i < trace->threads.len; i++)
        latest[i] = NO_INSTANT;
    size_t edge_count = 0;
    VECTOR_EACH (mark, &trace->marks) {
        struct instant end = instant_after(mark->time, mark->phase == 'X' ? mark->amount : 0);
        extend(&latest[mark->thread], end);
        extend(&marking.file_end, end);
        if (!is_edge(mark))
            add_single(&marking, mark);
        else if (!is_call(mark) || !trace->spans_are_sampled)
            trace->marks.items[edge_count++] = *mark;
    }
    trace->marks.len = edge_count;
    VECTOR_SORT(&trace->marks, compare_edges, NULL);
    const struct trace_mark *edges = trace->marks.items;
    for (size_t first = 0, end = 0; first < edge_count; first = end) {
        while (end < edge_count && group_of(&edges[end]) == group_of(&edges[first]))
            end++;
        add_paired(&marking, edges + first, end - first);
    }
}
