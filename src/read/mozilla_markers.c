#include "read/mozilla_markers.h"

#include "base/time_units.h"
#include "read/mozilla.h"

#include <math.h>

enum phase { PHASE_INSTANT, PHASE_INTERVAL, PHASE_START, PHASE_END, PHASE_COUNT };

// The sender's call, the two ends of the transfer, its arrival, and the receiver's call.
enum { STEP_SENT, STEP_LEAVING, STEP_LEFT, STEP_ARRIVED, STEP_RECEIVED, STEP_COUNT };

// Times are milliseconds on the thread's clock.
struct open_marker {
    double start;
    string_id name, detail;
    uint32_t outer; // the one that was open with the same key, as a place from 1
    bool closed;
};

struct joiner {
    struct builder *builder;
    const struct marker_rows *rows;
    struct mozilla_markers *file;
    double first, last; // the thread's time, to which a marker that lacks an end is cut
    VECTOR(struct open_marker) opened;
    struct id_map by_name, by_request; // the innermost that is open, as a place from 1
};

static double nanoseconds(const struct joiner *joiner, double milliseconds) {
    return round(milliseconds * NANOSECONDS_PER_MILLISECOND) + joiner->rows->shift;
}

static void add(const struct joiner *joiner, struct open_marker open, double end, bool incomplete) {
    double start = nanoseconds(joiner, open.start);
    builder_add_marker(joiner->builder,
                       (struct marker){.start = start,
                                       .duration = nanoseconds(joiner, end) - start,
                                       .name = open.name,
                                       .detail = open.detail,
                                       .thread = joiner->rows->thread,
                                       .incomplete = incomplete});
}

static void open_marker(struct joiner *joiner, uint32_t *innermost, struct open_marker open) {
    open.outer = *innermost;
    VECTOR_PUSH(&joiner->opened, open);
    *innermost = (uint32_t)joiner->opened.len;
}

// Without a start, it began with the thread, or at the latest at `close.start`.
static void close_marker(struct joiner *joiner, uint32_t *innermost, struct open_marker close,
                         double end) {
    struct open_marker *open = *innermost ? &joiner->opened.items[*innermost - 1] : NULL;
    if (open) {
        *innermost = open->outer;
        open->closed = true;
        close.detail = close.detail ? close.detail : open->detail;
    }
    close.start = open ? open->start : fmin(close.start, joiner->first);
    add(joiner, close, end, !open);
}

// Before phases, the payload told what kind of marker it was.
static struct marker_row with_phase(struct marker_row row, const struct marker_payload *payload) {
    if (!isnan(row.phase) || isnan(row.time))
        return row;
    row.start = row.end = row.time;
    row.phase = PHASE_INSTANT;
    if (payload->type == PAYLOAD_TRACING) {
        row.phase = payload->opens ? PHASE_START : payload->closes ? PHASE_END : PHASE_INSTANT;
    } else if (!isnan(payload->start) && !isnan(payload->end)) {
        row.start = payload->start;
        row.end = payload->end;
        row.phase = PHASE_INTERVAL;
    }
    return row;
}

static string_id string_at(const struct joiner *joiner, double index) {
    const struct marker_rows *rows = joiner->rows;
    return is_index(index, rows->string_count)
               ? builder_marker_text(joiner->builder, rows->string(rows->table, (size_t)index))
               : 0;
}

static string_id label_of(const struct joiner *joiner, const struct marker_payload *payload) {
    if (!payload->label_len)
        return 0;
    if (!isnan(payload->label_index))
        return string_at(joiner, payload->label_index);
    struct text rest = text_after(buffer_text(&joiner->rows->payloads->labels), payload->label_at);
    return builder_marker_text(joiner->builder, text_head(rest, payload->label_len));
}

static void keep_step(const struct joiner *joiner, const struct marker_payload *payload,
                      double time) {
    static const char *const names[2][2] = {{"IPCIn", "IPCOut"}, {"SyncIPCIn", "SyncIPCOut"}};
    uint64_t own = hash_bytes(joiner->rows->pid.data, joiner->rows->pid.len);
    uint64_t route =
        payload->sending ? hash_pair(own, payload->peer) : hash_pair(payload->peer, own);
    unsigned sender_step = payload->transfer_starts ? STEP_LEAVING
                           : payload->transfer_ends ? STEP_LEFT
                                                    : STEP_SENT;
    struct message_step step = {
        .message = hash_pair(route, payload->key),
        .time = nanoseconds(joiner, isnan(payload->start) ? time : payload->start),
        .name = builder_string(joiner->builder, text_of(names[payload->sync][payload->sending])),
        .thread = joiner->rows->thread,
        .order = payload->sending         ? sender_step
                 : payload->transfer_ends ? STEP_ARRIVED
                                          : STEP_RECEIVED};
    VECTOR_PUSH(&joiner->file->steps, step);
}

static void join_row(struct joiner *joiner, struct marker_row row,
                     const struct marker_payload *payload) {
    struct open_marker marker = {.start = row.phase == PHASE_END ? row.end : row.start,
                                 .name = string_at(joiner, row.name),
                                 .detail = label_of(joiner, payload)};
    if (!is_index(row.name, joiner->rows->string_count) || !is_index(row.phase, PHASE_COUNT) ||
        isnan(marker.start))
        builder_skip_marker(joiner->builder);
    else if (payload->type == PAYLOAD_IPC)
        keep_step(joiner, payload, marker.start);
    else if (payload->type == PAYLOAD_NETWORK && payload->opens)
        open_marker(joiner, id_map_at(&joiner->by_request, payload->key), marker);
    else if (payload->type == PAYLOAD_NETWORK)
        close_marker(joiner, id_map_at(&joiner->by_request, payload->key), marker, row.end);
    else if (row.phase == PHASE_START)
        open_marker(joiner, id_map_at(&joiner->by_name, marker.name), marker);
    else if (row.phase == PHASE_END)
        close_marker(joiner, id_map_at(&joiner->by_name, marker.name), marker, row.end);
    else
        add(joiner, marker, row.phase == PHASE_INSTANT ? row.start : row.end, false);
}

static void widen_to_row(struct joiner *joiner, struct marker_row row,
                         const struct marker_payload *payload) {
    (void)payload;
    double start = row.phase == PHASE_END ? row.end : row.start;
    double end = row.phase == PHASE_INTERVAL ? row.end : start;
    joiner->first = fmin(joiner->first, start);
    joiner->last = fmax(joiner->last, end + joiner->rows->interval);
}

static void visit_rows(struct joiner *joiner, void visit(struct joiner *, struct marker_row,
                                                         const struct marker_payload *)) {
    const struct marker_payload none = {.start = NAN, .end = NAN};
    const struct marker_rows *rows = joiner->rows;
    for (size_t row = 0, next = 0; row < rows->row_count; row++) {
        const struct marker_payload *payload = &none;
        for (; next < rows->payloads->list.len && rows->payloads->list.items[next].row <= row;
             next++)
            payload = &rows->payloads->list.items[next];
        if (payload->type != PAYLOAD_ALLOCATION)
            visit(joiner, with_phase(rows->row(rows->table, row), payload), payload);
    }
}

void mozilla_add_markers(struct builder *builder, const struct marker_rows *rows,
                         struct mozilla_markers *file) {
    struct joiner joiner = {.builder = builder,
                            .rows = rows,
                            .file = file,
                            .first = rows->first_sample,
                            .last = rows->last_sample + rows->interval};
    if (isnan(rows->first_sample))
        visit_rows(&joiner, widen_to_row);
    if (rows->row_count) {
        double first = nanoseconds(&joiner, joiner.first), last = nanoseconds(&joiner, joiner.last);
        file->first = file->thread_count ? fmin(file->first, first) : first;
        file->last = file->thread_count++ ? fmax(file->last, last) : last;
    }
    visit_rows(&joiner, join_row);
    VECTOR_EACH (open, &joiner.opened) {
        if (!open->closed)
            add(&joiner, *open, fmax(joiner.last, open->start), true);
    }
    vector_free(&joiner.opened);
    id_map_free(&joiner.by_name);
    id_map_free(&joiner.by_request);
}

static int compare_steps(const void *left, const void *right, const void *context) {
    (void)context;
    const struct message_step *a = left;
    const struct message_step *b = right;
    return COMPARE(a->message, b->message);
}

// A message that was both sent and received is a marker on those two threads. Any other is an
// instant on each thread that saw it.
static void add_message(struct builder *builder, const struct message_step *const *steps) {
    static const unsigned by_rank[] = {STEP_SENT, STEP_RECEIVED, STEP_LEAVING, STEP_LEFT,
                                       STEP_ARRIVED};
    const struct message_step *sent = steps[STEP_SENT], *received = steps[STEP_RECEIVED];
    bool whole = sent && received;
    for (size_t rank = 0; rank < (whole ? 2 : STEP_COUNT); rank++) {
        const struct message_step *step = steps[by_rank[rank]];
        bool repeats = by_rank[rank] == STEP_LEFT && steps[STEP_LEAVING];
        for (size_t above = 0; step && rank >= 2 && above < rank; above++)
            repeats |= steps[by_rank[above]] && steps[by_rank[above]]->thread == step->thread;
        if (step && !repeats)
            builder_add_marker(builder,
                               (struct marker){.start = whole ? sent->time : step->time,
                                               .duration = whole ? received->time - sent->time : 0,
                                               .name = step->name,
                                               .thread = step->thread,
                                               .incomplete = !whole});
    }
}

static void add_messages(struct builder *builder, struct mozilla_markers *file) {
    VECTOR_SORT(&file->steps, compare_steps, NULL);
    for (size_t at = 0; at < file->steps.len;) {
        const struct message_step *by_order[STEP_COUNT] = {0};
        uint64_t message = file->steps.items[at].message;
        for (; at < file->steps.len && file->steps.items[at].message == message; at++)
            if (!by_order[file->steps.items[at].order])
                by_order[file->steps.items[at].order] = &file->steps.items[at];
        add_message(builder, by_order);
    }
}

// Firefox keeps markers longer than samples, and a process may write some before it is sampled.
static void drop_outside(struct builder *builder, double first, double last) {
    struct marker_tables *tables = &builder->profile->marked;
    uint32_t source = (uint32_t)builder->profile->sources.len - 1;
    size_t kept = 0, dropped = 0;
    bool any_lasted = false;
    VECTOR_EACH (marker, &tables->markers) {
        bool outside = marker->source == source &&
                       (marker->start > last || marker->start + marker->duration < first);
        dropped += outside;
        any_lasted |= outside && marker->duration > 0;
        if (!outside)
            tables->markers.items[kept++] = *marker;
    }
    tables->markers.len = kept;
    if (any_lasted)
        builder_warn(builder, "skipped-markers",
                     "markers before or after the recorded time: %zu; they were left out", dropped);
}

void mozilla_finish_markers(struct builder *builder, struct mozilla_markers *file, double start,
                            double end, double interval) {
    add_messages(builder, file);
    const struct weight_part *samples = builder_part(builder, 0);
    if (file->thread_count && end > 0)
        drop_outside(builder, round(start * NANOSECONDS_PER_MILLISECOND),
                     round(end * NANOSECONDS_PER_MILLISECOND));
    else if (file->thread_count && samples->has_times)
        drop_outside(builder, fmin(file->first, samples->start),
                     fmax(file->last, samples->end + interval * NANOSECONDS_PER_MILLISECOND));
    else if (file->thread_count)
        drop_outside(builder, file->first, file->last);
}

void mozilla_markers_free(struct mozilla_markers *file) {
    vector_free(&file->steps);
}

struct mozilla_counter mozilla_counter(struct builder *builder, struct text name,
                                       struct text category, string_id pid) {
    bool is_size = text_is(category, "Memory") || text_is(category, "Bandwidth");
    return (struct mozilla_counter){.counter = {.name = builder_marker_text(builder, name),
                                                .pid = pid,
                                                .unit = is_size ? UNIT_BYTES : UNIT_COUNT}};
}

void mozilla_counter_add(struct builder *builder, struct mozilla_counter *counter, double time,
                         double change) {
    counter->sum += isfinite(change) ? change : 0;
    builder_add_reading(builder, counter->counter, time, counter->sum);
}
