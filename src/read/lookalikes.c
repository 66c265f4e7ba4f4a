#include "read/lookalikes.h"

#include "io/protobuf.h"
#include "io/xml.h"

#define EXECUTABLE "not a profile; name it with --binary or --symbol-path, after the profile"
#define LEGACY_PPROF "profile in a legacy pprof format; convert it with 'go tool pprof -proto'"
#define MAGIC(bytes)                                                                               \
    { bytes, sizeof(bytes) - 1 }

#define RECORD_AGAIN "run the program under 'profq record -- COMMAND'"
#define GPROF "gprof output, which has no call stacks; " RECORD_AGAIN
#define NODE_PROF "from V8's --prof; run 'node --cpu-prof' instead"
#define OTLP                                                                                       \
    "OTLP (OpenTelemetry) data, which profq does not read; have the profiler save pprof or JFR, "  \
    "or " RECORD_AGAIN
#define MEMRAY                                                                                     \
    "a memray capture; convert it with 'memray transform speedscope FILE', or where memray is "    \
    "too old for that, view it with 'memray flamegraph FILE'"
#define STACKPROF                                                                                  \
    "a stackprof profile; if it was recorded with 'raw: true', convert it: "                       \
    "stackprof --stackcollapse FILE | profq -"
#define MASSIF "from massif, whose trees are pruned; run 'valgrind --tool=dhat' instead"
#define PYINSTRUMENT "a pyinstrument report; run 'pyinstrument -r speedscope -o FILE' instead"
#define PYINSTRUMENT_SESSION                                                                       \
    "a pyinstrument session; convert it with 'pyinstrument --load FILE -r speedscope -o OUT'"
#define SCALENE                                                                                    \
    "a Scalene report, which has figures by line; record with 'py-spy record -f speedscope'"
#define HEAPTRACK_PRINT "the text of heaptrack_print; give profq heaptrack's own file"
#define MEMLEAK                                                                                    \
    "the text of bcc's memleak, which lists only the largest stacks; record with heaptrack"
#define THREAD_DUMP_FILE "from jcmd's Thread.dump_to_file; use 'jcmd PID Thread.print' instead"

// Other profilers' files, each by two phrases near its start.
static const char *by_phrases(struct text head) {
    enum { SEARCHED = 4096 };
    static const struct {
        const char *first, *second, *what;
    } kinds[] = {
        {"Time and Allocation Profiling Report", "total time",
         "a GHC profile of a Haskell program; convert it: inferno-collapse-ghcprof FILE | profq -"},
        {"Function Stack", "CPU Time",
         "a VTune report; with the columns 'CPU Time:Self' and 'Module', as CSV, convert it: "
         "inferno-collapse-vtune FILE | profq -"},
        {"Function,", "CPU Time",
         "a VTune report without stacks; export '-report top-down' for inferno-collapse-vtune"},
        {"time_unit: ", "snapshot=", MASSIF},
        {"Massif arguments:", "ms_print arguments:", MASSIF},
        {"Flat profile:", "cumulative", GPROF},
        {"Call graph", "granularity: each sample hit", GPROF},
        {"call graph profile:", "self and descendents", GPROF},
        {"index  % time ", " self  children ", GPROF},
        {"index % time ", " self  children ", GPROF},
        {"index  %time ", " self descendents ", GPROF},
        {"Profile data file '", "Events recorded: ",
         "the text of callgrind_annotate; give profq the callgrind.out file itself"},
        {"Data file: ", "Events recorded: ",
         "the text of cg_annotate; give profq the cachegrind.out file itself"},
        {"reading file \"", "finished reading file, now analyzing data:", HEAPTRACK_PRINT},
        {"MOST CALLS TO ALLOCATION FUNCTIONS", " peak consumption from", HEAPTRACK_PRINT},
        {"] Top ", " stacks with outstanding allocations:", MEMLEAK},
        {"Attaching to ", " allocations from stack", MEMLEAK},
        {"--- heapz ", "format = java", "a Java heap " LEGACY_PPROF},
        {"Statistical profiling result from ", " ticks, ", "a report " NODE_PROF},
        {"shared-library,", "profiler,", "a log " NODE_PROF},
        {"# Total Lost Samples: ", "# Samples: ",
         "the text of perf report; give profq perf.data itself"},
        {" function calls ", "ncalls  tottime",
         "a printed table of cProfile; save the profile with 'python -m cProfile -o FILE'"},
        {"_     ._   __/__", "Samples: ", PYINSTRUMENT},
        {"waker:          ", "target:         ",
         "the text of offwaketime or wakeuptime; run the tool with -f, for folded stacks"},
        {"\n#1 \"main\"", " java.base/", THREAD_DUMP_FILE},
        {"\n#3 \"main\"", " java.base/", THREAD_DUMP_FILE},
    };
    head = text_trim(text_head(head, SEARCHED));
    bool starts_with_time = head.len > 1 && head.data[0] == '[' && char_is_digit(head.data[1]);
    if (!head.len || (strchr("[{", head.data[0]) && !starts_with_time) ||
        memchr(head.data, '\0', head.len))
        return NULL; // JSON and binary profiles may hold any phrase
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_find(head, kinds[i].first) && text_find(head, kinds[i].second))
            return kinds[i].what;
    return NULL;
}

// Like protobuf_next, but a message that the head cuts off is given as far as it goes.
static bool next_field(struct cursor *cursor, struct protobuf_field *field) {
    struct cursor start = *cursor;
    *field = (struct protobuf_field){0};
    if (protobuf_next(cursor, field))
        return true;
    if (!field->number || field->wire != WIRE_BYTES)
        return false;
    protobuf_varint(&start);
    protobuf_varint(&start);
    field->bytes = text_between(start.pos, start.end);
    return true;
}

// The numbers of a message's fields, as bits. 63 stands for all that are higher.
struct shape {
    uint64_t messages, numbers;
    struct text first[3]; // the first message in each of the lowest fields
    bool is_malformed;
};

static struct shape shape_of(struct text message) {
    struct shape shape = {0};
    struct cursor cursor = cursor_over(message, false);
    for (struct protobuf_field field; cursor_left(&cursor);) {
        if (!next_field(&cursor, &field)) {
            shape.is_malformed = cursor_left(&cursor);
            break;
        }
        *(field.wire == WIRE_BYTES ? &shape.messages : &shape.numbers) |= UINT64_C(1)
                                                                          << MIN(field.number, 63);
        if (field.number < COUNT_OF(shape.first) && !shape.first[field.number].len)
            shape.first[field.number] = field.bytes;
    }
    return shape;
}

static bool has_only_messages(struct shape shape, unsigned highest_field) {
    return shape.messages && !shape.is_malformed && !shape.numbers &&
           !(shape.messages >> (highest_field + 1));
}

// Both start with field 1, as pprof may. But pprof's holds two integers, in fields 1 and 2.
static const char *by_protobuf_shape(struct text head) {
    enum { CONTROL_BYTE_WITHIN = 256, PACKET_FIELDS_FROM = 3 };
    bool is_binary = false; // the tag of field 1 is a newline
    for (size_t i = 0; i < MIN(head.len, CONTROL_BYTE_WITHIN); i++)
        is_binary =
            is_binary || ((unsigned char)head.data[i] < ' ' && !char_is_space(head.data[i]));
    if (!is_binary || head.data[0] != '\n')
        return NULL;
    struct shape file = shape_of(head);
    if (!has_only_messages(file, 2) || !file.first[1].len)
        return NULL;
    struct shape first = shape_of(file.first[1]);
    if (has_only_messages(first, 3) && first.first[2].len &&
        has_only_messages(shape_of(first.first[2]), 3))
        return OTLP;
    if (has_only_messages(file, 1) && !first.is_malformed &&
        (first.numbers | first.messages) >> PACKET_FIELDS_FROM)
        return "a Perfetto trace; convert its spans with 'traceconv json FILE OUT', or its stack "
               "samples with 'traceconv profile --perf FILE'";
    return NULL;
}

static const char *other_profiler(struct text head) {
    enum { LZ4_FIRST_BYTES_WITHIN = 48, GO_MAGIC_LEN = 16 };
    if (text_starts_with(head, "\4\"M\x18") &&
        text_find(text_head(head, LZ4_FIRST_BYTES_WITHIN), "memray"))
        return MEMRAY;
    struct text magic = text_head(head, GO_MAGIC_LEN);
    if (text_starts_with(magic, "go 1.") && text_find(magic, " trace") && !text_end(magic)[-1])
        return "an execution trace of Go; convert its waits with "
               "'go tool trace -pprof=sync FILE > OUT', or record with -cpuprofile";
    if (text_starts_with(head, "\4\b{") && text_find(head, "gc_samples")) // Ruby's Marshal
        return STACKPROF;
    if (text_starts_with(head, "MOJ") && head.len > 3 && (unsigned char)head.data[3] < '\t')
        return "Austin's binary MOJO format; convert it with 'mojo2austin FILE OUT', or before "
               "Austin 4, record without -b";
    const char *what = by_protobuf_shape(head);
    return what ? what : by_phrases(head);
}

const char *lookalike_by_content(struct text head) {
    static const struct {
        struct text magic;
        const char *what;
    } kinds[] = {
        {MAGIC("\177ELF"), "an ELF file, " EXECUTABLE},
        {MAGIC("\xCF\xFA\xED\xFE"), "a Mach-O file, " EXECUTABLE},
        {MAGIC("MZ\x90\0"), "a PE file, " EXECUTABLE},
        {MAGIC("MZx\0"), "a PE file, " EXECUTABLE},
        {MAGIC("DTiJ"), "a jitdump file, not a profile; name it with --jit-map, after the profile"},
        {MAGIC("--- contentionz"), "a contention " LEGACY_PPROF},
        {MAGIC("--- threadz"), "a thread " LEGACY_PPROF},
        // gperftools' header with the version 1, in words of 4 and of 8 bytes
        {MAGIC("\0\0\0\0\3\0\0\0\1\0\0\0"), "a Java CPU " LEGACY_PPROF},
        {MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0"), "a Java CPU " LEGACY_PPROF},
        {MAGIC("JAVA PROFILE 1.0"), "a Java heap dump, not a profile; record a JFR file instead"},
        {MAGIC("gmon\1"), GPROF},
        {MAGIC("memray\0"), MEMRAY},
        {MAGIC("rbspy0"), "rbspy's raw data; convert it with "
                          "'rbspy report --format speedscope --input FILE --output OUT'"},
        {MAGIC("v8-version,"), "a log " NODE_PROF},
        {MAGIC("Nettrace"),
         "a .NET trace; convert it with 'dotnet-trace convert --format speedscope'"},
        {MAGIC("SIMPLEPERF"), "a simpleperf protobuf report; use the text of report_sample.py"},
        {MAGIC("PK\3\4"), "a zip archive; unpack it first"},
        {MAGIC("\3757zXZ\0"), "packed with xz; unpack it first: xz -dc FILE | profq -"},
        {MAGIC("BZh91AY"), "packed with bzip2; unpack it first: bzip2 -dc FILE | profq -"},
        {MAGIC("\4\"M\x18"), "packed with lz4; unpack it first: lz4 -dc FILE | profq -"},
        {MAGIC("\xFF\xFE\0\0"), "UTF-32 text; save it as UTF-8"},
        {MAGIC("\0\0\xFE\xFF"), "UTF-32 text; save it as UTF-8"},
        {MAGIC("{'"), "not JSON, whose strings have double quotes; in Python, use json.dump"},
        {MAGIC("<?xml"), "XML, but neither a flame graph nor an export of xctrace"},
        {MAGIC("<!DOCTYPE"), "a web page, not a profile"},
        {MAGIC("<!doctype"), "a web page, not a profile"},
        {MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the file with 'git lfs pull'"},
    };
    struct text root = xml_root_name(head);
    if (text_is(root, "svg") || text_is(root, "trace-query-result") || text_is(root, "trace-toc"))
        return NULL; // a reader tells what these are
    const char *what = other_profiler(head);
    if (what)
        return what;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(text_head(head, kinds[i].magic.len), kinds[i].magic))
            return kinds[i].what;
    enum { TAR_MAGIC_AT = 257 };
    if (head.len > TAR_MAGIC_AT && head.data[TAR_MAGIC_AT - 1] == '\0' &&
        text_starts_with(text_after(head, TAR_MAGIC_AT), "ustar"))
        return "a tar archive; unpack it first";
    return NULL;
}

const char *lookalike_by_json_key(const char *key_path, bool *leads_on) {
    static const char heap_snapshot[] =
        "a V8 heap snapshot, not a profile; record one with 'node --heap-prof'";
    static const struct {
        const char *key, *what;
    } kinds[] = {
        {"snapshot", heap_snapshot},
        {"edges", heap_snapshot},
        {"string_table",
         "a samply symbol sidecar, not a profile; give the profile that lies beside it"},
        {"gc_samples", STACKPROF},
        {"root_frame", PYINSTRUMENT},
        {"frame_records", PYINSTRUMENT_SESSION},
        {"start_call_stack", PYINSTRUMENT_SESSION},
        {"max_footprint_mb", SCALENE},
        {"alloc_samples", SCALENE},
        {"resourceProfiles", OTLP},
        {"resource_profiles", OTLP},
        {"rts_arguments", "a GHC profile of a Haskell program, as JSON; run it with '+RTS -p', and "
                          "convert that: inferno-collapse-ghcprof FILE | profq -"},
        {"ticks.*.vm", "a preprocessed log " NODE_PROF},
        {"data.probes", "bpftrace's JSON; run it without '-f json'"},
        {"threadDump.threadContainers", THREAD_DUMP_FILE},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (json_key_matches(kinds[i].key, key_path, leads_on))
            return kinds[i].what;
    return NULL;
}
