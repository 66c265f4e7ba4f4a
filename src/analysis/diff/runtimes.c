#include "analysis/diff/runtimes.h"

// Go preempts with a signal, and a profiling signal that is pending then lands in the handler.
const char *runtime_interruption(const struct profile *profile) {
    VECTOR_EACH (function, &profile->functions) {
        struct text name = profile_text(profile, function->name);
        if (text_is(name, "runtime.asyncPreempt") || text_is(name, "runtime.asyncPreempt.abi0"))
            return "^runtime\\.asyncPreempt(\\.abi0)?$";
    }
    return NULL;
}

const struct harness *runtime_harness(const struct profile *profile) {
    static const struct harness harnesses[] = {
        {"testing.(*B).runN", "Go", "with -benchtime, as in -benchtime 5000x"},
        {"benchmark::internal::BenchmarkInstance::Run", "Google Benchmark",
         "with --benchmark_min_time, as in --benchmark_min_time=5000x"},
        {"org.openjdk.jmh.runner.BenchmarkHandler", "JMH", "with -bm ss and a batch size, -bs"},
        {"criterion::", "Criterion", "by calling the code from a program of its own"},
    };
    VECTOR_EACH (function, &profile->functions) {
        struct text name = profile_text(profile, function->name);
        for (size_t at = 0; at < COUNT_OF(harnesses); at++)
            if (text_starts_with(name, harnesses[at].function))
                return &harnesses[at];
    }
    return NULL;
}
