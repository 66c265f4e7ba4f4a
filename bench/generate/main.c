// Writes a realistic profile of any size. The same arguments give the same bytes.
#include "writers.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: profq_generate FORMAT [--OPTION VALUE]... >PROFILE 2>TOTALS.json\n"
    "\n"
    "FORMAT: samply, folded, perf-script, perf-data, speedscope, cpuprofile, pprof or trace\n"
    "  --seed N        chooses the program\n"
    "  --run N         chooses one recording of that program\n"
    "  --samples N\n"
    "  --stacks N      the distinct stacks that samples are drawn from\n"
    "  --functions N\n"
    "  --threads N\n"
    "  --main-share N  the percentage of samples on the first thread\n"
    "  --binary PATH   with --symbols, the output of 'nm -S PATH': sample that program's\n"
    "                  functions, as bare addresses where the format has them\n";

enum { EXIT_USAGE = 2, OUTPUT_BUFFER_BYTES = 1 << 20 };
enum { FIRST_PID = 5000000, PID_STEP = 64, PID_COUNT = 1 << 20 }; // above any real process
static const uint64_t FIRST_LOAD_ADDRESS = 0x550000000000, LOAD_ADDRESS_MASK = 0xFFFFFFF000;

static const struct format {
    const char *name;
    void (*write)(const struct run *run);
} formats[] = {
    {"samply", put_samply},       {"folded", put_folded},         {"perf-script", put_perf_script},
    {"perf-data", put_perf_data}, {"speedscope", put_speedscope}, {"cpuprofile", put_cpuprofile},
    {"pprof", put_pprof},         {"trace", put_trace},
};

struct settings {
    uint64_t seed, run, samples, stacks, functions, threads, main_share;
    const char *binary, *symbols;
};

static bool set_number(struct settings *settings, const char *name, const char *value) {
    const struct {
        const char *name;
        uint64_t *value;
        uint64_t least, most;
    } options[] = {
        {"--seed", &settings->seed, 0, UINT32_MAX},
        {"--run", &settings->run, 0, UINT32_MAX},
        {"--samples", &settings->samples, 1, 1ULL << 40},
        {"--stacks", &settings->stacks, 1, 1 << 28},
        {"--functions", &settings->functions, 1, 1 << 24},
        {"--threads", &settings->threads, 1, 1 << 16},
        {"--main-share", &settings->main_share, 1, 100},
    };
    char *end;
    uint64_t number = strtoull(value, &end, 10);
    for (size_t at = 0; at < COUNT_OF(options); at++) {
        if (strcmp(name, options[at].name) != 0)
            continue;
        *options[at].value = number;
        return end != value && !*end && number >= options[at].least && number <= options[at].most;
    }
    return false;
}

static bool parse_options(struct settings *settings, char **words) {
    for (; words[0]; words += 2) {
        if (!words[1])
            return false;
        if (strcmp(words[0], "--binary") == 0)
            settings->binary = words[1];
        else if (strcmp(words[0], "--symbols") == 0)
            settings->symbols = words[1];
        else if (!set_number(settings, words[0], words[1]))
            return false;
    }
    return !settings->binary == !settings->symbols &&
           !(settings->binary && strpbrk(settings->binary, "\"\\\n"));
}

static const struct format *find_format(const char *name) {
    for (size_t at = 0; at < COUNT_OF(formats); at++)
        if (strcmp(name, formats[at].name) == 0)
            return &formats[at];
    return NULL;
}

static struct run run_of(const struct program *program, const struct settings *settings) {
    uint64_t stream = random_at(~settings->seed, settings->run);
    return (struct run){.program = program,
                        .stream = stream,
                        .samples = settings->samples,
                        .threads = (uint32_t)settings->threads,
                        .main_percent = (uint32_t)settings->main_share,
                        .pid = FIRST_PID + (uint32_t)(settings->run % PID_COUNT) * PID_STEP,
                        .load_address = FIRST_LOAD_ADDRESS + (stream & LOAD_ADDRESS_MASK)};
}

// What a reader of the profile should find.
static void report_totals(const struct run *run) {
    const struct program *program = run->program;
    OWNED uint64_t *counts = run_count(run, 0, run->threads);
    OWNED uint64_t *self = NEW_ZEROED(uint64_t, program->routines.len);
    uint64_t samples = 0, stacks = 0;
    size_t hottest = 0;
    for (size_t node = 1; node < program->nodes.len; node++) {
        size_t routine = program->nodes.items[node].frame / SITES;
        samples += counts[node];
        stacks += counts[node] != 0;
        self[routine] += counts[node];
        hottest = self[routine] > self[hottest] ? routine : hottest;
    }
    fprintf(stderr,
            "{\"samples\":%" PRIu64 ",\"stacks\":%" PRIu64
            ",\"hottest\":\"%s\",\"hottest_self\":%" PRIu64 "}\n",
            samples, stacks, program->routines.items[hottest].name, self[hottest]);
}

int main(int argc, char **argv) {
    struct settings settings = {.seed = 1,
                                .samples = 100000,
                                .stacks = 10000,
                                .functions = 4000,
                                .threads = 6,
                                .main_share = 25};
    const struct format *format = argc > 1 ? find_format(argv[1]) : NULL;
    if (!format || !parse_options(&settings, argv + 2)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    SCOPED(program_free)
    struct program program = {.path = settings.binary ? settings.binary : "/generated/app"};
    if (!settings.symbols) {
        program_invent_routines(&program, settings.seed, settings.functions);
    } else if (!program_read_routines(&program, settings.symbols)) {
        fprintf(stderr, "%s: is unreadable or lists no function\n", settings.symbols);
        return EXIT_FAILURE;
    }
    program_grow_stacks(&program, settings.seed, settings.stacks);
    struct run run = run_of(&program, &settings);
    static char output_buffer[OUTPUT_BUFFER_BYTES];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
    format->write(&run);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("standard output");
        return EXIT_FAILURE;
    }
    report_totals(&run);
    return EXIT_SUCCESS;
}
