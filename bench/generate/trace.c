// Trace events as Chrome writes them. A sample becomes a task: nested spans for the innermost
// frames of its stack, written as they end. Threads of several processes hand in their events in
// bursts, so the file is not in the order of time.
#include "writers.h"

enum { DEPTH_MAX = 6, BURST_TASKS = 24, THREADS_PER_PROCESS = 4, SPAN_MARGIN = 7 };
static const uint64_t FIRST_TIME = 9632399668;

struct origin {
    uint32_t pid, tid;
};

static void put_member(const char *key, uint64_t number) {
    put_text(key);
    put_number(number);
}

static void put_arguments(const struct routine *routine, uint64_t bits) {
    put_text(",\n{\"args\":{");
    switch (routine->address / 16 % 5) {
    case 0:
        break;
    case 1:
        printf("\"src_file\":\"%s\",\"src_func\":\"Run\"", routine->file);
        break;
    case 2:
        printf("\"data\":{\"columnNumber\":%u,\"frame\":\"%016" PRIX64
               "\",\"url\":\"https://example.com/%s\"}",
               (unsigned)(bits % 300), bits, routine->file);
        break;
    case 3:
        printf("\"beginData\":{\"dirty\":%s,\"quad\":[0,0,%u.5,%u],\"text\":\"a \\\"b\\\"\"}",
               bits & 1 ? "true" : "false", (unsigned)(bits % 1920), (unsigned)(bits % 1080));
        break;
    default:
        put_member("\"bytes\":", bits % 100000);
    }
}

static void put_span(struct origin origin, const struct routine *routine, uint64_t start,
                     uint64_t duration) {
    static const char *const categories[] = {"toplevel", "devtools.timeline", "cc,benchmark",
                                             "disabled-by-default-devtools.timeline", "v8"};
    put_arguments(routine, random_at(start, origin.tid));
    put_text("},\"cat\":\"");
    put_text(categories[random_at(routine->address, 0) % COUNT_OF(categories)]);
    put_member("\",\"dur\":", duration);
    put_text(",\"name\":\"");
    put_text(routine->name);
    put_member("\",\"ph\":\"X\",\"pid\":", origin.pid);
    put_member(",\"tdur\":", duration - duration / 8);
    put_member(",\"tid\":", origin.tid);
    put_member(",\"ts\":", start);
    put_member(",\"tts\":", (start - FIRST_TIME) / 2);
    put_text("}");
}

static void put_task(const struct run *run, const struct run_thread *thread, struct origin origin,
                     uint64_t sample) {
    const struct program *program = run->program;
    uint64_t bits = random_at(~thread->stream, sample);
    uint64_t start = FIRST_TIME + sample * INTERVAL_MICROSECONDS + INTERVAL_MICROSECONDS / 4;
    uint64_t duration = 1 + random_skewed(bits, INTERVAL_MICROSECONDS / 2);
    uint32_t node = run_node(run, thread, sample);
    for (uint64_t depth = 1 + node % DEPTH_MAX; node && depth; depth--) {
        put_span(origin, program_routine(program, program->nodes.items[node].frame), start,
                 duration);
        start -= SPAN_MARGIN;
        duration += SPAN_MARGIN + bits % SPAN_MARGIN;
        node = program->nodes.items[node].parent;
    }
    if (bits % 8 == 0)
        printf(",\n{\"args\":{},\"cat\":\"toplevel.flow\",\"id\":%" PRIu64 ",\"name\":\"Post\","
               "\"ph\":\"s\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 "}",
               bits >> 40, origin.pid, origin.tid, start);
}

void put_trace(const struct run *run) {
    put_text("{\"traceEvents\":[");
    for (uint64_t first = 0, written = 1; written; first += BURST_TASKS) {
        written = 0;
        for (uint32_t number = 0; number < run->threads; number++) {
            struct run_thread thread = run_thread(run, number);
            struct origin origin = {run->pid + number / THREADS_PER_PROCESS, thread.tid};
            if (!first)
                printf("%s\n{\"args\":{\"name\":\"%s\"},\"cat\":\"__metadata\",\"name\":"
                       "\"thread_name\",\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"ts\":0}",
                       number ? "," : "", thread.name, origin.pid, origin.tid);
            for (uint64_t at = first; at < MIN(first + BURST_TASKS, thread.samples);
                 at++, written++)
                put_task(run, &thread, origin, at);
        }
    }
    put_text("],\"metadata\":{\"clock-domain\":\"LINUX_CLOCK_MONOTONIC\"}}\n");
}
