#include "read/reader.h"

extern const struct reader flame_svg_reader, xctrace_reader, macos_sample_reader, jsonl_reader;
extern const struct reader jslb_reader, perf_data_reader, jfr_reader, firefox_reader, gecko_reader,
    speedscope_reader, cpuprofile_reader, heapprofile_reader, trace_reader, pstats_reader,
    callgrind_reader, pprof_reader, perf_script_reader, folded_reader;

extern const struct reader go_text_reader, go_dump_reader, jvm_dump_reader, bpftrace_reader,
    dtrace_reader, bcc_reader;
extern const struct reader heaptrack_reader, dhat_reader, gperftools_cpu_reader,
    gperftools_heap_reader, jemalloc_reader;

// Magic numbers go first, and loose text formats last.
const struct reader *const readers[] = {
    &jslb_reader,
    &perf_data_reader,
    &jfr_reader,
    &firefox_reader,
    &gecko_reader,
    &speedscope_reader,
    &cpuprofile_reader,
    &heapprofile_reader,
    &trace_reader,
    &jsonl_reader,
    &flame_svg_reader,
    &xctrace_reader,
    &macos_sample_reader,
    &pstats_reader,
    &callgrind_reader,
    &heaptrack_reader,
    &dhat_reader,
    &gperftools_cpu_reader,
    &gperftools_heap_reader,
    &jemalloc_reader,
    &pprof_reader,
    &go_text_reader,
    &go_dump_reader,
    &jvm_dump_reader,
    &bpftrace_reader,
    &dtrace_reader,
    &bcc_reader,
    &perf_script_reader,
    &folded_reader,
};
const size_t reader_count = COUNT_OF(readers);
