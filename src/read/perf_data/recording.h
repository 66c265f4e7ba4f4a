// What a recording says about itself: its events, its machine and the build ids of its binaries.
// A file keeps these in sections around the records; a pipe sends them as records.
#pragma once

#include "read/builder.h"
#include "read/perf_data/events.h"

struct recording {
    struct builder *builder;
    struct input *in;
    bool big_endian;
    struct events events;
    string_id architecture; // as uname spells it; 0 if unknown
    string_id kernel_build_id;
    struct id_map build_id_of_path;
};

void recording_free(struct recording *recording);

// Whether recording_read_feature has a use for it.
bool recording_wants_feature(uint64_t feature);
// `offset` is for messages.
bool recording_read_feature(struct recording *recording, uint64_t feature, struct cursor bytes,
                            uint64_t offset);
// Takes an ATTR, BUILD_ID, EVENT_UPDATE or FEATURE record.
bool recording_read_record(struct recording *recording, const struct record *record);

// The recorded processor, if it is one whose code profq can follow.
enum unwind_machine recording_machine(const struct recording *recording, const struct event *event);

// In hex; 0 if it is empty.
string_id recording_build_id(struct recording *recording, struct text bytes);

// Sets the error for a record that ends before its fields do. Always returns false.
bool recording_refuse_record(struct recording *recording, const struct record *record);
