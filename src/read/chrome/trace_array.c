// The array of events. In a large plain file, workers scan chunks of it ahead of the reading. They
// can only guess where an event starts, so what they found is used only if the reading arrives at
// that very byte. All else is read in order, and so are all faults found.
#include "read/chrome/trace_scan.h"

#include "base/turns.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { CHUNK_BYTES = 512, OVERREAD_BYTES = 128 };
#else
enum { CHUNK_BYTES = 512 * 1024, OVERREAD_BYTES = 8192 }; // for the rest of a chunk's last event
#endif

enum {
    CHUNKS_MIN = 2,
    WORKERS_MAX = 8, // more would only wait for their turn
    READ_ALIGNMENT = 64,
    SCANNED_DEPTH_MAX = 64,
    EVENT_DEPTH = 3, // the event, its `args`, and their `data`
};

// Between steps, the input is at the start of an event unless the array has ended.
struct reading {
    struct trace *trace;
    struct node_parser *parser;
    struct trace_scanner scanner;
    bool bare, scans, any, ended;
};

static bool at_end_of_input(struct json *json) {
    return !json_peek(json) && json_ok(json) && !input_available(json->in);
}

// Tracers append events as they go, so the last may have a comma after it, and a bare array may
// lack its bracket.
static bool find_event(struct json *json, bool bare) {
    while (!(bare && at_end_of_input(json)) && json_next_item(json))
        if (json_peek(json) != ']' && !(bare && at_end_of_input(json)))
            return true;
    return false;
}

static void read_event(struct reading *reading) {
    struct json *json = &reading->parser->json;
    const char *next = json->in->pos;
    struct scanned_event scanned;
    trace_scanner_trim(&reading->scanner);
    if (reading->scans && trace_scan_event(&reading->scanner, &next, json->in->end, &scanned) &&
        trace_keep_scanned(reading->trace, &reading->scanner, &scanned)) {
        json->in->pos = next;
        reading->any = true;
        return;
    }
    trace_parse_event(reading->trace, reading->parser);
    reading->any = reading->any || json_ok(json);
    reading->ended = !find_event(json, reading->bare);
}

struct chunk_worker {
    struct trace_scanner scanner;
    VECTOR(struct scanned_event) events;
    char *block;
};

struct chunking {
    struct reading *reading;
    struct input file; // a copy that reports no progress, for input_read_at
    uint64_t start;
    struct chunk_worker *workers[WORKERS_MAX];
    struct turns turns;
    atomic_bool ended;
};

// The first brace before `limit` that could follow a comma, else `limit`.
static const char *guess_event(const char *bytes, const char *from, const char *limit) {
    for (; from < limit && (from = memchr(from, '{', (size_t)(limit - from))); from++) {
        const char *before = from;
        while (before > bytes && char_is_space(before[-1]))
            before--;
        if (before == bytes || before[-1] == ',')
            return from;
    }
    return limit;
}

static void scan_chunk(const struct input *file, uint64_t offset, struct chunk_worker *worker) {
    size_t len = (size_t)MIN(input_plain_size(file) - offset, CHUNK_BYTES + OVERREAD_BYTES);
    char *bytes = worker->block + (offset - (uintptr_t)worker->block) % READ_ALIGNMENT;
    if (!input_read_at(file, offset, bytes, len, &(struct error){0}))
        return; // the reading will meet the same fault
    memset(bytes + len, 0, INPUT_PADDING);
    trace_scanner_trim(&worker->scanner);
    const char *limit = bytes + MIN(len, CHUNK_BYTES);
    for (const char *at = guess_event(bytes, bytes, limit); at < limit;) {
        VECTOR_RESERVE(&worker->events, worker->events.len + 1);
        struct scanned_event *scanned = &worker->events.items[worker->events.len];
        const char *start = at;
        if (trace_scan_event(&worker->scanner, &at, bytes + len, scanned)) {
            scanned->start = (uint32_t)(start - bytes);
            scanned->next = (uint32_t)(at - bytes);
            worker->events.len++;
        } else {
            at = guess_event(bytes, at, limit);
        }
    }
}

// Reads the events from `from` that start before `until`, and returns where the next one starts.
static uint64_t read_between(struct reading *reading, uint64_t from, uint64_t until) {
    struct input *in = reading->trace->in;
    input_seek_forward(in, from);
    while (!reading->ended && input_offset(in) < until)
        read_event(reading);
    return input_offset(in);
}

static void keep_chunk(struct reading *reading, uint64_t offset, struct chunk_worker *worker) {
    uint64_t next = input_offset(reading->trace->in);
    VECTOR_EACH (scanned, &worker->events) {
        if (next < offset + scanned->start)
            next = read_between(reading, next, offset + scanned->start);
        if (reading->ended)
            return;
        if (next == offset + scanned->start &&
            trace_keep_scanned(reading->trace, &worker->scanner, scanned)) {
            next = offset + scanned->next;
            reading->any = true;
        }
    }
    read_between(reading, next, offset + CHUNK_BYTES);
}

static void read_chunk(void *context, size_t number, unsigned worker_number) {
    struct chunking *chunking = context;
    struct chunk_worker *worker = chunking->workers[worker_number];
    uint64_t offset = chunking->start + number * CHUNK_BYTES;
    worker->events.len = 0;
    if (!atomic_load(&chunking->ended))
        scan_chunk(&chunking->file, offset, worker);
    turns_await(&chunking->turns, number);
    if (!chunking->reading->ended)
        keep_chunk(chunking->reading, offset, worker);
    atomic_store(&chunking->ended, chunking->reading->ended);
    turns_pass(&chunking->turns);
}

static void read_chunks(struct reading *reading) {
    const struct input *in = reading->trace->in;
    uint64_t start = input_offset(in);
    size_t count = (size_t)((MAX(input_plain_size(in), start) - start) / CHUNK_BYTES);
    unsigned jobs = MIN(in->options->jobs, (unsigned)WORKERS_MAX);
    if (count < CHUNKS_MIN || jobs < 2 || error_is_set(in->err))
        return;
    struct chunking chunking = {reading, *in, start, .turns = FIRST_TURN};
    chunking.file.options = &(struct input_options){0};
    for (unsigned i = 0; i < jobs; i++) {
        chunking.workers[i] = NEW(struct chunk_worker);
        chunking.workers[i]->scanner.depth_max = reading->scanner.depth_max;
        chunking.workers[i]->block =
            NEW_ARRAY(char, READ_ALIGNMENT + CHUNK_BYTES + OVERREAD_BYTES + INPUT_PADDING);
    }
    workers_run(jobs, count, read_chunk, &chunking);
    for (unsigned i = 0; i < jobs; i++) {
        trace_scanner_free(&chunking.workers[i]->scanner);
        vector_free(&chunking.workers[i]->events);
        memory_free(chunking.workers[i]->block);
        memory_free(chunking.workers[i]);
    }
}

bool trace_parse_events(struct trace *trace, struct node_parser *parser, bool bare) {
    struct json *json = &parser->json;
    const struct limits *limits = &trace->in->options->limits;
    json_enter_array(json);
    struct reading reading = {.trace = trace,
                              .parser = parser,
                              .scanner.depth_max = SCANNED_DEPTH_MAX,
                              .bare = bare,
                              .scans = !builder_keeps(trace->builder, KEEP_TAGS) &&
                                       limits->json_depth >
                                           json->depth + EVENT_DEPTH + SCANNED_DEPTH_MAX};
    reading.ended = !find_event(json, bare);
    if (reading.scans && !reading.ended && limits->line_length > CHUNK_BYTES + OVERREAD_BYTES)
        read_chunks(&reading);
    while (!reading.ended)
        read_event(&reading);
    trace_scanner_free(&reading.scanner);
    return reading.any;
}
