#include "read/speedscope/names.h"

#include "names/anonymous.h"

static string_id name_or_number(struct builder *builder, struct speedscope_frame frame,
                                size_t index) {
    if (frame.name)
        return frame.name;
    if (frame.file)
        return builder_string(builder, text_of("(anonymous)"));
    LOCAL_BUFFER(name);
    buffer_printf(&name, "frame_%zu", index);
    return builder_string(builder, buffer_text(&name));
}

// dotnet-trace and PerfView end every stack in one of these.
static bool is_kind_of_time(struct text name) {
    return text_is(name, "CPU_TIME") || text_is(name, "UNMANAGED_CODE_TIME");
}

void speedscope_frames_add(struct speedscope_frames *frames, struct builder *builder,
                           const speedscope_frame_vector *listed, string_id exporter) {
    struct profile *profile = builder->profile;
    bool converted = text_starts_with(profile_text(profile, exporter), "profq");
    // Most samplers give the line that was running, and no column.
    bool lists_starts = text_starts_with(profile_text(profile, exporter), "pyinstrument");
    VECTOR_EXTEND(&frames->ids, listed->len + 1);
    for (size_t i = 0; i < listed->len; i++) {
        struct speedscope_frame frame = listed->items[i];
        struct function function = {.name = name_or_number(builder, frame, i),
                                    .file = frame.file,
                                    .line = frame.line,
                                    .column = frame.column,
                                    .has_start = lists_starts || frame.column};
        struct text name = profile_text(profile, function.name);
        function.by_position = name_is_anonymous(name);
        struct site site = {profile_add_function(profile, function), frame.file, frame.line};
        frame_id id = builder_frame(builder, (struct frame){.site = site});
        frames->ids.items[i + 1] = id;
        if (!converted && !frame.file && is_kind_of_time(name))
            *id_map_at(&frames->merged, id) = true;
    }
}

void speedscope_frames_free(struct speedscope_frames *frames) {
    vector_free(&frames->ids);
    id_map_free(&frames->merged);
}

// speedscope itself saves whatever it has opened as events.
bool speedscope_events_are_sampled(struct text exporter) {
    static const char *const samplers[] = {"pyinstrument", "Microsoft.Diagnostics.", "dotnet-trace",
                                           "speedscope@"};
    for (size_t i = 0; i < COUNT_OF(samplers); i++)
        if (text_starts_with(exporter, samplers[i]))
            return true;
    return false;
}

// Takes `Word 12`, `word 0x7F` or `Word (12)`, and the space after it. Else the result is empty.
static struct text take_id(struct text *rest, const char *word, const char *lower_case_word) {
    struct text after = *rest;
    struct text id;
    if ((!text_strip_prefix(&after, word) && !text_strip_prefix(&after, lower_case_word)) ||
        !text_split(&after, ' ', &id))
        return text_of("");
    if (text_strip_prefix(&id, "("))
        text_strip_suffix(&id, ")");
    uint64_t number;
    if (!(text_starts_with(id, "0x") ? text_to_hex : text_to_u64)(id, &number))
        return text_of("");
    *rest = after.data ? after : text_of("");
    return id;
}

// py-spy writes `Process 1 Thread 2 "name"`, and dotnet-trace `Thread (2)`.
thread_id speedscope_thread_add(struct builder *builder, string_id profile_name) {
    struct text rest = profile_text(builder->profile, profile_name);
    struct thread thread = {.name = profile_name};
    thread.pid = builder_string(builder, take_id(&rest, "Process ", "process "));
    thread.tid = builder_string(builder, take_id(&rest, "Thread ", "thread "));
    if (thread.tid && text_strip_prefix(&rest, "\"") && text_strip_suffix(&rest, "\""))
        thread.name = builder_string(builder, rest);
    return builder_thread(builder, thread);
}
