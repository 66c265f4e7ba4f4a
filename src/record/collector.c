#include "record/collector.h"

#include "model/recorded.h"
#include "platform/host.h"
#include "platform/proc.h"
#include "read/clock.h"
#include "read/load.h"
#include "symbols/find/object_store.h"
#include "symbols/naming.h"

enum { UNSAMPLED_PERCENT_TOLERATED = 10, UNSAMPLED_INTERVALS_TOLERATED = 20 };

struct jitdump_mapping {
    uint32_t pid;
    string_id path;
};

static void describe_kernel(struct collector *collector) {
    struct builder *builder = &collector->builder;
    LOCAL_BUFFER(notes);
    LOCAL_BUFFER(build_id);
    LOCAL_BUFFER(symbol);
    host_kernel_notes(&notes);
    elf_notes_build_id(cursor_over(buffer_text(&notes), false), sizeof(uint32_t), &build_id);
    collector->recording.kernel_build_id = builder_string(builder, buffer_text(&build_id));
    struct kernel_anchor anchor = {.address = proc_kernel_anchor(&symbol)};
    anchor.symbol = profile_text(builder->profile, builder_string(builder, buffer_text(&symbol)));
    collector->machine.kernel_anchor = anchor;
    // Listing the kernel's symbols keeps a core busy, which slows a program on its twin.
    frames_expect_kernel(&collector->paths.frames);
    kernel_job_await(&builder->naming->kernel);
}

struct collector *collector_new(const struct session *base, uint64_t interval, bool without_kernel,
                                struct error *err) {
    struct collector *collector = NEW(struct collector);
    collector->builder = profile_load_begin(&base->request.read, base->naming, &collector->err);
    // It has no path yet, or the age of an earlier file of that name would discredit perf maps.
    builder_begin_file(&collector->builder, "", "firefox");
    collector->builder.path = "recording";
    collector->recording.builder = &collector->builder;
    collector->machine.recording = &collector->recording;
    call_paths_init(&collector->paths, &collector->machine);
    collector->times = (struct thread_times){
        .machine = &collector->machine, .interval = interval, .without_kernel = without_kernel};
    if (!without_kernel)
        describe_kernel(collector);
    if (!thread_times_begin(&collector->times)) {
        *err = collector->err;
        collector_drop(&collector);
    }
    return collector;
}

// The machine takes changes in the form that perf.data has them.
static void tell_machine(struct collector *collector, uint32_t type, uint16_t misc,
                         struct text fields, struct text name) {
    struct buffer *body = &collector->record;
    buffer_truncate(body, 0);
    buffer_add(body, fields);
    buffer_add(body, name);
    struct record record = {
        .type = type, .misc = misc | MODE_USER, .body = cursor_over(buffer_text(body), false)};
    machine_apply(&collector->machine, &record);
}

#define BYTES_OF(variable) ((struct text){(const char *)&(variable), sizeof(variable)})

// Only newer kernels tell it, and without one a rebuilt binary would later pass for this one.
static void look_up_build_id(struct collector *collector, struct text path) {
    struct builder *builder = &collector->builder;
    struct id_map *known = &collector->recording.build_id_of_path;
    if (!text_starts_with(path, "/") || text_starts_with(path, "//") ||
        text_ends_with(path, " (deleted)"))
        return;
    string_id name = builder_string(builder, path);
    if (id_map_get(known, name))
        return;
    SCOPED(object_store_free) struct object_store store = {0};
    const struct object *file = object_store_open(&store, profile_string(builder->profile, name));
    if (file)
        *id_map_at(known, name) = builder_string(builder, buffer_text(&file->build_id));
}

static void take_mapping(struct collector *collector, const struct observation *seen) {
    struct text path = seen->parts[PART_NAME], build_id = seen->parts[PART_BUILD_ID];
    // A jitdump is still empty when it is mapped.
    if (text_starts_with(text_base_name(path), "jit-") && text_ends_with(path, ".dump")) {
        struct jitdump_mapping dump = {seen->of.pid, builder_string(&collector->builder, path)};
        VECTOR_PUSH(&collector->jitdumps, dump);
        return;
    }
    if (!build_id.len)
        look_up_build_id(collector, path);
    struct {
        struct thread_ids ids;
        uint64_t start, len, file_offset;
        uint32_t build_id_len;
        char build_id[BUILD_ID_BYTES];
        uint64_t protection_and_flags;
    } fields = {seen->of,
                seen->mapping.start,
                seen->mapping.len,
                seen->mapping.file_offset,
                (uint32_t)MIN(build_id.len, BUILD_ID_BYTES),
                {0},
                0};
    memcpy(fields.build_id, build_id.data, fields.build_id_len);
    tell_machine(collector, RECORD_MMAP2, MISC_MMAP_BUILD_ID, BYTES_OF(fields), path);
}

static void take_change(struct collector *collector, const struct observation *seen) {
    if (seen->kind == SEEN_MAPPING) {
        take_mapping(collector, seen);
    } else if (seen->kind == SEEN_FORK) {
        uint32_t ids[] = {seen->of.pid, seen->parent.pid, seen->of.tid, seen->parent.tid};
        tell_machine(collector, RECORD_FORK, 0, BYTES_OF(ids), text_of(""));
    } else if (seen->kind == SEEN_EXEC || seen->kind == SEEN_NAME) {
        tell_machine(collector, RECORD_COMM, seen->kind == SEEN_EXEC ? MISC_COMM_EXEC : 0,
                     BYTES_OF(seen->of), seen->parts[PART_NAME]);
    }
}

void collector_take(struct collector *collector, const struct observation *seen) {
    if (seen->kind == SEEN_PAUSE) {
        record_clock_pause(&collector->clock, seen->time);
    } else if (seen->kind == SEEN_RESUME) {
        record_clock_resume(&collector->clock, seen->time);
    } else if (seen->kind != SEEN_RUNNING || seen->time >= collector->clock.zero) {
        // Samples from while profq was still attaching would be more than the duration can hold.
        take_change(collector, seen);
        bool has_stack = seen->kind == SEEN_RUNNING || seen->kind == SEEN_WAITING;
        thread_times_note(&collector->times, seen, record_clock_read(&collector->clock, seen->time),
                          has_stack ? call_paths_find(&collector->paths, seen) : 0);
    }
}

static void warn_of_unsampled(struct collector *collector, const char *code, uint64_t time,
                              const char *where) {
    const struct thread_times *times = &collector->times;
    uint64_t all = times->sampled_time + times->kernel_time + times->remainder_time;
    double percent = 100 * (double)time / (double)MAX(all, 1);
    if (percent <= UNSAMPLED_PERCENT_TOLERATED ||
        time < UNSAMPLED_INTERVALS_TOLERATED * times->interval)
        return;
    VECTOR_EACH (kept, &collector->builder.kept) {
        if (record_weights[kept->offer].unit == UNIT_SAMPLES)
            builder_warn_of(&collector->builder, kept->column, code,
                            "%.0f%% of the CPU time was %s", percent, where);
    }
}

static void warn_of_gaps(struct collector *collector, struct sampler_gaps gaps) {
    struct builder *builder = &collector->builder;
    if (gaps.lost)
        builder_warn(builder, "lost-samples",
                     "%" PRIu64 " samples and switches were lost, and %" PRIu64 " samples kept; "
                     "record with a lower --rate, or raise 'ulimit -l'",
                     gaps.lost, collector->paths.counts.all);
    if (gaps.throttled)
        builder_warn(builder, "throttled",
                     "the kernel held sampling back %" PRIu64 " times; record with a --rate below "
                     "kernel.perf_event_max_sample_rate",
                     gaps.throttled);
    if (gaps.wait_stacks)
        builder_warn(
            builder, "no-wait-stacks", "waits have no stacks, since %s",
            proc_is_mounted()
                ? "this user may not trace the process; have profq start it, or record as root"
                : "/proc is not mounted");
    if (gaps.threads)
        builder_warn(builder, "missed-threads",
                     "%" PRIu64 " threads of the process and its descendants could not be watched; "
                     "record as root, or raise 'ulimit -n'",
                     gaps.threads);
    warn_of_unsampled(collector, "kernel-unsampled", collector->times.kernel_time,
                      "in the kernel, which this user may not sample; --weight cpu counts it as "
                      "[kernel], and root sees its stacks");
    warn_of_unsampled(collector, "brief-threads", collector->times.remainder_time,
                      "in threads that ended before their next sample; --weight cpu counts it as "
                      "[unsampled], and a higher --rate sees more of it");
    call_paths_warn(&collector->paths);
}

static void describe_source(struct builder *builder, const struct recording_facts *facts,
                            uint64_t interval) {
    LOCAL_BUFFER(producer);
    buffer_printf(&producer, RECORDER_NAME " (%s)", facts->sampler);
    struct source *source = builder_source(builder);
    source->producer = builder_string(builder, buffer_text(&producer));
    source->product = builder_string(builder, text_of(facts->product));
    source->interval = (double)interval;
    source->duration = (double)facts->duration;
    builder_set_clock(builder, (struct file_clock){true, 0, source->duration});
}

// Leaves only the builder.
static void free_parts(struct collector *collector) {
    thread_times_free(&collector->times);
    call_paths_free(&collector->paths);
    machine_free(&collector->machine);
    recording_free(&collector->recording);
    vector_free(&collector->jitdumps);
    buffer_free(&collector->record);
}

struct profile *collector_finish(struct collector **handle, const struct recording_facts *facts,
                                 struct error *err) {
    OWNED struct collector *collector = *handle;
    *handle = NULL;
    struct builder *builder = &collector->builder;
    builder->path = facts->path;
    builder->err = err;
    thread_times_finish(&collector->times, facts->duration);
    describe_source(builder, facts, collector->times.interval);
    warn_of_gaps(collector, facts->gaps);
    // The check for cut stacks expects one first frame in each thread, and Go has several.
    builder->profile->unwound = !collector->paths.met_go;
    VECTOR_EACH (dump, &collector->jitdumps) {
        naming_notice_mapping(builder->naming, builder->profile, dump->pid,
                              profile_string(builder->profile, dump->path));
    }
    free_parts(collector);
    string_id path = builder_string(builder, text_of(facts->path));
    builder_warn_of_empty_weights(builder);
    struct profile *profile = profile_load_finish(builder, builder_end_file(builder));
    if (profile)
        profile->sources.items[0].path = path;
    return profile;
}

void collector_drop(struct collector **handle) {
    if (!*handle)
        return;
    free_parts(*handle);
    profile_load_finish(&(*handle)->builder, false);
    memory_free(*handle);
    *handle = NULL;
}
