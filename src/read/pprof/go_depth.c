#include "read/pprof/go_depth.h"

enum { WORTH_KNOWING_PERCENT = 1 };

void go_depth_note_deep(struct go_depth *depth, const struct profile *profile, frame_id root,
                        size_t locations, double cpu) {
    struct site site = profile->frames.items[root].site;
    depth->is_other_profiler |=
        locations > GO_FRAMES_MAX ||
        text_is(text_of(profile_function_name(profile, site.function)), "runtime.goexit");
    depth->cut_cpu += text_ends_with(profile_text(profile, site.file), ".go") ? cpu : 0;
}

void go_depth_warn(const struct go_depth *depth, struct builder *builder) {
    if (!depth->is_other_profiler && 100 * depth->cut_cpu > WORTH_KNOWING_PERCENT * depth->cpu)
        builder_warn(builder, "truncated-stacks",
                     "%.1f%% of CPU time is in stacks that Go cut at %d frames, so callers' totals "
                     "are too low (self weights are right); 'perf record -g' keeps more",
                     100 * depth->cut_cpu / depth->cpu, GO_FRAMES_MAX);
}
