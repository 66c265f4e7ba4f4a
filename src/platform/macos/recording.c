// Recording needs Linux. `record` and `compare` stop at host_can_record, so of all this only
// launch_serve is ever called. The rest lets them link, and fails wherever it can say so.
#include "platform/notice.h"
#include "platform/perf_rings.h"
#include "platform/proc.h"
#include "platform/signals.h"
#include "platform/tracer.h"

#include <errno.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// clang-format off

void launch_serve(int argc, char **argv) {}
int launch_hold(struct process *process, const struct launch_command *command) { return ENOSYS; }
int launch_release(struct process *process) { return ENOSYS; }

void process_adopt(struct process *process, uint32_t pid) {}
void process_await(struct process *process, uint64_t timeout) {}
bool process_wants_terminal(const struct process *process) { return false; }
void process_signal(const struct process *process, int number) {}
void process_close(struct process *process) {}

bool notice_open(struct notice *notice) { return false; }
void notice_close(struct notice *notice) {}
void notice_give(struct notice *notice) {}
void notice_await(const struct notice *notice) {}
bool notices_await(const struct notice *const *notices, size_t count, uint64_t timeout) {
    return false;
}

struct own_cpus *own_cpus_new(void) { return NULL; }
void own_cpus_give_way(struct own_cpus *own) {}
void own_cpus_drop(struct own_cpus **own) {}

int perf_rings_add_thread(struct perf_rings *rings, uint32_t tid) { return ENOSYS; }
uint64_t perf_rings_capacity(const struct perf_rings *rings) { return 0; }
void perf_rings_drain(struct perf_rings *rings, observer *observe, void *context) {}
uint64_t perf_rings_lost(const struct perf_rings *rings) { return 0; }
void perf_rings_close(struct perf_rings *rings) {}

uint32_t proc_process_of(uint32_t tid) { return 0; }
void proc_list_family(uint32_t pid, thread_vector *threads) {}
bool proc_name(struct thread_ids thread, struct buffer *name) { return false; }
bool proc_folder(uint32_t pid, struct buffer *path) { return false; }
void proc_list_code(struct thread_ids thread, uint64_t time, observer *observe, void *context) {}
enum proc_state proc_state(struct thread_ids thread) { return PROC_GONE; }
struct proc_usage proc_usage(struct thread_ids thread) { return (struct proc_usage){0}; }
int proc_blocked_registers(struct thread_ids thread, struct registers *registers) { return ENOSYS; }
void proc_copy_stack(struct snapshot *snapshot, struct observation *seen) {}
long proc_setting(const char *name, long if_absent) { return if_absent; }
uint64_t proc_kernel_anchor(struct buffer *symbol) { return 0; }

const char *registers_architecture(void) { return NULL; }
bool registers_of_tracee(uint32_t tid, struct registers *registers) { return false; }

void signals_catch(void) {}
void signals_defer_broken_pipe(void) {}
void signals_restore(void) {}
unsigned signals_continuations(void) { return 0; }
struct caught_signal signals_take(void) { return (struct caught_signal){0}; }

int tracer_seize(uint32_t tid) { return ENOSYS; }
void tracer_interrupt(uint32_t tid) {}
bool tracer_next(struct process *root, struct tracee_event *event) { return false; }
void tracer_resume(uint32_t tid) {}
void tracer_sleep(uint64_t timeout) {}
