// Weighs the samples of a V8 CPU profile, and reads the file that is just one.
#include "read/chrome/cpu_profile.h"

#include "base/time_units.h"
#include "read/chrome/call_frames.h"
#include "read/chrome/line_shares.h"
#include "read/chrome/node_file_name.h"
#include "read/reader.h"

#include <math.h>

struct sampler {
    struct cpu_profile *profile;
    struct cpu_weighing weighing;
    struct tick_weight weight;
    struct line_shares lines;
    string_id idle_name;
    size_t first;                  // of the samples that count
    size_t missing, first_missing; // samples of nodes that do not exist
};

static void add_sample(struct sampler *sampler, node_number number, struct sample sample) {
    const struct profile *profile = sampler->lines.builder->profile;
    sample.column = sampler->weight.column;
    sample.thread = sampler->weighing.thread;
    if (number) {
        const struct tree_node *node = node_tree_at(&sampler->profile->tree, number);
        function_id function = profile->frames.items[node->frame].site.function;
        bool idle = profile->functions.items[function].name == sampler->idle_name;
        sample.stack = node->stack;
        sample.state = idle ? CPU_WAITING : CPU_RUNNING;
    }
    line_shares_add(&sampler->lines, number, &sample);
}

// Turns the deltas into nanoseconds since the origin, with the end after the last. Samples arrive
// out of order, so the deltas are summed first and each time is then raised to the highest so far.
static void make_times(struct cpu_profile *profile, struct instant origin,
                       struct builder *builder) {
    double now = instant_is_known(profile->start) ? instant_since(profile->start, origin) : 0;
    double end = now + instant_since(profile->end, profile->start);
    double highest = -HUGE_VAL;
    size_t unknown = 0;
    VECTOR_EACH (delta, &profile->deltas) {
        if (UNLIKELY(isnan(*delta)))
            unknown++;
        else
            now += *delta;
        highest = MAX(highest, now);
        *delta = round(highest * NANOSECONDS_PER_MICROSECOND);
    }
    VECTOR_PUSH(&profile->deltas, round(fmax(highest, end) * NANOSECONDS_PER_MICROSECOND));
    if (unknown)
        builder_warn(builder, "missing-times",
                     "samples whose time is not a number: %zu; each took that of the one before",
                     unknown);
}

// Leaves out the samples in time that is covered. The one that is running when that time ends is
// kept, and starts there.
static void skip_covered(struct sampler *sampler, struct builder *builder, double *covered) {
    double *times = sampler->profile->deltas.items;
    size_t count = sampler->profile->samples.len;
    while (sampler->first < count && times[sampler->first] < *covered &&
           times[sampler->first + 1] <= *covered)
        sampler->first++;
    if (times[0] < *covered)
        builder_warn(builder, "overlapping-profiles",
                     "two CPU profiles of one thread cover the same time, which counts once; "
                     "samples of the later one that were left out: %zu",
                     sampler->first);
    times[sampler->first] = MAX(times[sampler->first], *covered);
    *covered = MAX(*covered, times[count]);
}

// Samples of such nodes have no stack.
static bool report_missing_nodes(const struct sampler *sampler, struct input *in,
                                 struct builder *builder) {
    if (sampler->missing && !sampler->weighing.in_trace)
        return input_fail(in, "sample %zu is of node %" PRId64 ", which does not exist",
                          sampler->first_missing,
                          sampler->profile->samples.items[sampler->first_missing]);
    if (sampler->missing)
        builder_warn(builder, "missing-nodes",
                     "samples of a node that their CPU profile does not list: %zu of %zu; they "
                     "are in no total",
                     sampler->missing, sampler->profile->samples.len);
    return true;
}

static void add_samples(struct sampler *sampler, struct builder *builder, bool timed) {
    struct cpu_profile *profile = sampler->profile;
    const double *times = profile->deltas.items;
    sampler->missing = 0;
    for (size_t i = sampler->first; i < profile->samples.len; i++) {
        node_number node = node_tree_find(&profile->tree, profile->samples.items[i]);
        if (!node && !sampler->missing++)
            sampler->first_missing = i;
        struct sample sample = {.weight = 1, .count = 1};
        if (timed && sampler->weight.by_time)
            sample.weight = sample.duration = times[i + 1] - times[i];
        sample.has_time = timed && builder_keeps(builder, KEEP_TIMES);
        sample.time = timed ? times[i] : 0;
        add_sample(sampler, node, sample);
    }
    struct source *source = builder_source(builder);
    if (timed)
        source->duration = fmax(source->duration, times[profile->samples.len] - times[0]);
}

// The hit counts can disagree with the samples, so they serve only where there are none.
static void add_hit_counts(struct sampler *sampler) {
    VECTOR_EACH (hits, &sampler->profile->tree.own_amounts) {
        add_sample(sampler, hits->node,
                   (struct sample){.weight = hits->amount, .count = hits->amount});
    }
}

bool cpu_profile_add(struct cpu_profile *profile, struct input *in, struct builder *builder,
                     struct cpu_weighing weighing) {
    if (!node_tree_resolve(&profile->tree, in, builder, weighing.in_trace))
        return false;
    bool timed = cpu_profile_has_times(profile) && profile->samples.len;
    if (timed)
        make_times(profile, weighing.origin, builder);
    struct sampler sampler = {.profile = profile,
                              .weighing = weighing,
                              .lines = {.tree = &profile->tree, .builder = builder},
                              .idle_name = builder_string(builder, text_of("(idle)"))};
    if (timed && weighing.covered)
        skip_covered(&sampler, builder, weighing.covered);
    line_shares_begin(&sampler.lines);
    for (size_t i = 0; i < weighing.weights.count; i++) {
        sampler.weight = weighing.weights.kept[i];
        add_samples(&sampler, builder, timed);
        if (!profile->has_samples)
            add_hit_counts(&sampler);
        line_shares_flush(&sampler.lines);
    }
    line_shares_free(&sampler.lines);
    return report_missing_nodes(&sampler, in, builder);
}

static bool read_cpuprofile(struct input *in, struct builder *builder) {
    static const struct weight_offer offers[] = {{"wall", UNIT_NANOSECONDS},
                                                 {"samples", UNIT_SAMPLES}};
    SCOPED(node_parser_free) struct node_parser parser = {.json = {.in = in}, .builder = builder};
    SCOPED(cpu_profile_free) struct cpu_profile profile = cpu_profile_empty();
    cpu_profile_parse(&profile, &parser);
    if (!json_finish(&parser.json))
        return false;
    if (!profile.tree.nodes.len && !profile.has_samples)
        return input_fail(in, "'nodes' and 'samples' are missing");
    bool timed = cpu_profile_has_times(&profile);
    if (!timed && profile.deltas.len)
        return input_fail(in, "there are %zu samples but %zu times", profile.samples.len,
                          profile.deltas.len);
    if (!builder_offer_weights(builder, timed ? offers : offers + 1, timed ? 2 : 1, 0))
        return false;
    call_frames_assign_all(&parser, &profile.tree);
    struct cpu_weighing weighing = {.thread = node_file_thread(builder), .origin = profile.start};
    VECTOR_EACH (kept, &builder->kept) {
        weighing.weights.kept[weighing.weights.count++] =
            (struct tick_weight){kept->column, timed && kept->offer == 0};
    }
    return cpu_profile_add(&profile, in, builder, weighing);
}

static const char *const keys[] = {"nodes.*.callFrame", "head.hitCount", "timeDeltas", "timestamps",
                                   NULL};

const struct reader cpuprofile_reader = {
    .name = "cpuprofile",
    .description = "V8's .cpuprofile, as from Chrome, Node, Deno and Bun",
    .json_keys = keys,
    .read = read_cpuprofile,
};
