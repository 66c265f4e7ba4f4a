// The events that a recording sampled. Each decides the layout of its own records.
#pragma once

#include "base/hash.h"
#include "base/string_pool.h"
#include "read/clock.h"
#include "read/perf_data/format.h"
#include "read/perf_switches.h"

enum event_kind {
    EVENT_ON_CPU,  // counts something that running code does
    EVENT_CLOCK,   // nanoseconds of running
    EVENT_OFF_CPU, // nanoseconds of waiting
    EVENT_TRACE,   // may just as well mark the start of a sleep
    EVENT_DUMMY,   // only carries mappings and task changes
};

struct event {
    string_id name;
    enum event_kind kind;
    // A CPU with several kinds of core has an event for each, and together they are a family.
    uint32_t family;       // the index of its first member
    string_id family_name; // 0 unless `name` tells the kind of core
    uint32_t core_kind;    // 0 unless the attr does
    uint64_t fields, read_fields, branch_fields, user_registers;
    uint64_t period;              // for samples that state none
    double interval;              // nanoseconds between samples; 0 if they are not taken by time
    uint32_t chain_limit;         // in frames; 0 if it is the kernel's setting
    bool is_precise;              // the processor notes the address, and interrupts later
    bool inherited;               // by child tasks, each of which then has its own counter
    bool has_trailer;             // its records other than samples end with ids and a time
    bool has_switches;            // it asked for switch records, and they can be told apart
    enum switch_kind switch_kind; // of its samples
    uint64_t samples;             // seen so far
    struct file_clock times;      // of those
};

// A zeroed list is empty.
struct events {
    VECTOR(struct event) list;
    struct id_map of_id; // counted from 1
};

void events_free(struct events *events);

// Takes a perf_event_attr, and the event's ids as words. False if the attr is too short.
bool events_add(struct events *events, struct string_pool *strings, struct cursor attr,
                struct cursor ids);
void event_set_name(struct event *event, struct string_pool *strings, struct text name);
// The `count` events from `first` on were opened as a group.
void events_note_group(struct events *events, uint32_t first, uint32_t count);
// Once all have their names.
void events_find_families(struct events *events, struct string_pool *strings);

// After that, sets each `switch_kind`. False if no event can tell of switches.
bool events_find_switches(struct events *events, const struct string_pool *strings);

bool event_has_callers(const struct event *event);

// NULL if no event has the id.
struct event *events_find(const struct events *events, uint64_t id);
// The event that a record of the kernel belongs to. NULL if there is none.
struct event *events_owner(const struct events *events, const struct record *record);

// When a record of the kernel was made; 0 if it cannot be put in order.
uint64_t event_record_time(const struct event *event, const struct record *record);
// The pid and tid in the trailer of a record other than a sample. They read as 0 if it has none.
struct cursor event_record_ids(const struct event *event, const struct record *record);

// Its cursors point into the record, and are empty for what the sample lacks.
struct perf_sample {
    const struct event *event;
    enum cpu_mode mode;
    uint32_t pid, tid;
    uint64_t address, time, period;
    bool is_precise;
    struct cursor counters; // each read by event_take_counter
    struct cursor chain, branches, raw;
    struct cursor registers; // a word for each bit of the event's `user_registers`
    bool registers_are_64_bit;
    struct text stack;  // from the stack pointer up
    bool stack_is_full; // the dump used all the room it had
};

// False if the record is too short for the event's fields.
bool event_parse_sample(const struct event *event, const struct record *record,
                        struct perf_sample *sample);

struct counter {
    uint64_t id, value;
};
struct counter event_take_counter(const struct event *event, struct cursor *counters);
