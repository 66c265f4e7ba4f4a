#include "record/gatherer.h"

#include "base/time_units.h"

#include <errno.h>
#include <inttypes.h>

enum { UNSAMPLED_STEP = 10 * NANOSECONDS_PER_MILLISECOND, PARANOIA_TOLERATED = 2 };

static struct sampler *open_sampler(struct gatherer *gatherer) {
    struct sampler *sampler = perf_sampler_open(gatherer->task, &gatherer->perf_refusal);
    gatherer->kind = sampler ? SAMPLER_PERF_EVENT : SAMPLER_PTRACE;
    if (!sampler)
        sampler = ptrace_sampler_open(gatherer->task, &gatherer->ptrace_refusal);
    if (sampler)
        gatherer->gaps = sampler->gaps;
    return sampler;
}

static void gather(struct gatherer *gatherer, struct sampler *sampler) {
    struct process *process = gatherer->task.process;
    while (!process->has_ended && !gatherer->must_stop) {
        if (sampler)
            sampler->step(sampler);
        else
            process_await(process, UNSAMPLED_STEP);
        feed_end_round(gatherer->task.feed);
    }
    if (sampler && sampler->stop)
        sampler->stop(sampler);
}

static void run(void *context) {
    struct gatherer *gatherer = context;
    struct sampler *sampler = gatherer->unsampled ? NULL : open_sampler(gatherer);
    notice_give(&gatherer->opened);
    if (sampler || gatherer->unsampled)
        gather(gatherer, sampler);
    if (sampler) { // `kernel` may be being read
        gatherer->gaps.wait_stacks = sampler->gaps.wait_stacks;
        gatherer->gaps.lost = sampler->gaps.lost;
        gatherer->gaps.throttled = sampler->gaps.throttled;
    }
    notice_give(&gatherer->done);
    if (sampler)
        sampler->drop(sampler);
}

void gatherer_explain_refusal(const struct gatherer *gatherer, struct buffer *out) {
    int code = gatherer->perf_refusal;
    long paranoia = proc_setting("kernel/perf_event_paranoid", 0);
    buffer_printf(out, "perf_event_open: %s; ", strerror(code));
    if (code == ENOMEM)
        buffer_add_string(out, "raise 'ulimit -l', or end this user's other recordings");
    else if (code == EMFILE)
        buffer_add_string(out, "raise 'ulimit -n'");
    else if (code == EACCES && paranoia > PARANOIA_TOLERATED)
        buffer_add_string(out, "allow it with 'sudo sysctl kernel.perf_event_paranoid=2'");
    else if (code == EACCES && !gatherer->task.process->is_child)
        buffer_add_string(out, "attach as the process's own user, or as root");
    else
        buffer_add_string(out, "allow it in the container or sandbox, as with 'docker run "
                               "--cap-add PERFMON'");
}

static bool refuse(const struct gatherer *gatherer, struct error *err) {
    const struct process *process = gatherer->task.process;
    if (gatherer->ptrace_refusal == ESRCH)
        return error_set(err, STATUS_BAD_INPUT, "process %" PRIu32 " has ended", process->pid);
    LOCAL_BUFFER(perf);
    gatherer_explain_refusal(gatherer, &perf);
    long scope = proc_setting("kernel/yama/ptrace_scope", 0);
    const char *fix = !proc_is_mounted() ? "mount /proc"
                      : scope > process->is_child
                          ? "record as root, or allow it with 'sudo sysctl "
                            "kernel.yama.ptrace_scope=0'"
                          : "end any debugger that traces it, or allow it as with 'docker run "
                            "--cap-add SYS_PTRACE'";
    return error_set(
        err, STATUS_NO_RESOURCE,
        "cannot record, since both ways to sample are denied; either fix will do" ERROR_NEW_LINE
        "%s" ERROR_NEW_LINE "ptrace: %s; %s",
        buffer_string(&perf), strerror(gatherer->ptrace_refusal), fix);
}

static void close_notices(struct gatherer *gatherer) {
    notice_close(&gatherer->opened);
    notice_close(&gatherer->done);
}

bool gatherer_start(struct gatherer *gatherer, struct error *err) {
    bool has_opened = notice_open(&gatherer->opened), has_done = notice_open(&gatherer->done);
    if (!has_opened || !has_done || !task_start(&gatherer->thread, run, gatherer)) {
        close_notices(gatherer);
        return error_set(err, STATUS_NO_RESOURCE, "cannot start a thread to record with");
    }
    notice_await(&gatherer->opened);
    return !gatherer->ptrace_refusal || refuse(gatherer, err);
}

void gatherer_stop(struct gatherer *gatherer) {
    if (gatherer->thread.running && !atomic_exchange(&gatherer->must_stop, true))
        notice_await(&gatherer->done);
}

void gatherer_free(struct gatherer *gatherer) {
    if (!gatherer->thread.running)
        return;
    gatherer_stop(gatherer);
    task_join(&gatherer->thread);
    close_notices(gatherer);
}
