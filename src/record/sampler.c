#include "record/sampler.h"

#include <errno.h>

int sampler_watch_family(struct sampler *sampler, const struct process *process,
                         thread_watcher *watch) {
    if (process->is_child)
        return watch(sampler, (struct thread_ids){process->pid, process->pid});
    SCOPED(vector_free) thread_vector threads = {0};
    proc_list_family(process->pid, &threads);
    int first_code = ESRCH;
    VECTOR_EACH (thread, &threads) {
        int code = watch(sampler, *thread);
        if (code && proc_state(*thread) == PROC_GONE)
            continue;
        if (first_code && (code || thread->pid != process->pid))
            return code ? code : ESRCH;
        first_code = 0;
        sampler->gaps.threads += code != 0;
    }
    return first_code;
}
