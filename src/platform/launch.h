// Starting a program that is to be measured, and seeing it end.
#pragma once

#include "base/vector.h"

// Descriptors for a program's standard streams, beside real ones.
enum { STREAM_SHARED = 0, STREAM_NULL = -1 };

struct launch_command {
    const char *const *arguments; // the first is looked up in PATH; ends in NULL
    string_vector environment;    // "NAME=VALUE", set in this order on top of profq's own
    int input, output, errors;    // a descriptor, STREAM_SHARED for profq's own, or STREAM_NULL
    bool is_pinned;               // to `cpu`
    unsigned cpu;
    // In a process group of its own, so that signals reach its descendants too. It then cannot read
    // the terminal or get its Ctrl-C, and is killed if profq is.
    bool own_group;
};

// Of a process and the descendants that it waited for.
struct process_end {
    int code;                        // what it exited with, if `signal` is 0
    int signal;                      // that ended it
    uint64_t user_time, system_time; // nanoseconds
    uint64_t peak_memory;            // resident bytes of the largest process
};

struct process {
    uint32_t pid;
    bool is_child, own_group;
    bool has_ended;
    uint64_t ended_at;      // by clock_now
    struct process_end end; // only of a child

    // The rest is private.
    int gate, end_notice;
};

// main calls this first. It returns at once, unless this process is launch_hold's go-between.
void launch_serve(int argc, char **argv);

// Makes the process, which waits just before it would run the program. Returns 0 or an errno value.
int launch_hold(struct process *process, const struct launch_command *command);
// Lets it run the program. Returns 0, or the errno value that says why it could not.
int launch_release(struct process *process);

// For one that is already running.
void process_adopt(struct process *process, uint32_t pid);
// Sleeps until it ends, or for `timeout` nanoseconds, and updates `has_ended`.
void process_await(struct process *process, uint64_t timeout);
// For a tracer, which gets the results of wait4 itself.
struct rusage;
void process_note_end(struct process *process, int status, const struct rusage *usage);
// Whether it was stopped for using the terminal from a group of its own.
bool process_wants_terminal(const struct process *process);
// To its group, if it has its own.
void process_signal(const struct process *process, int number);
// Kills it if it is still held, or has its own group.
void process_close(struct process *process);
