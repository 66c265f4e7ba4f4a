#include "names/waiting_code.h"

enum { WAITS_ON_CONDITION = WAITS_PARKED | WAITS_FOR_SIGNAL };

// Each list is of words with spaces between them. Names are compared without leading underscores
// and glibc's GI_. A word that ends in * is the start of a name.
static const struct {
    unsigned traits;
    const char *names;
} by_name[] = {
    {WAITS_ON_CONDITION,
     "pthread_cond_wait* pthread_cond_timedwait* pthread_cond_clockwait* psynch_cvwait "
     "std::condition_variable::wait* std::sync::condvar::Condvar::wait* "
     "std::sync::poison::condvar::Condvar::wait* SleepConditionVariable* java.lang.Object.wait* "
     "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await*"},
    {WAITS_PARKED,
     "futex_wait* do_futex futex_abstimed_wait* epoll_wait epoll_pwait* do_epoll_wait poll ppoll "
     "do_sys_poll select pselect* do_select kevent* mach_msg* nanosleep clock_nanosleep* "
     "do_nanosleep semwait_signal sem_wait* new_sem_wait* sigwait* sigtimedwait do_sigtimedwait "
     "pause accept accept4 inet_csk_accept workq_kernreturn ulock_wait* NtWaitFor* ZwWaitFor* "
     "NtRemoveIoCompletion* jdk.internal.misc.Unsafe.park sun.misc.Unsafe.park "
     "java.lang.Thread.sleep* sun.nio.ch.EPoll.wait sun.nio.ch.KQueue.poll sun.nio.ch.Net.accept "
     "java.lang.ref.Reference.waitForReferencePendingList runtime.gopark runtime.selectgo "
     "runtime.chanrecv* runtime.futex runtime.usleep"},
    {WAITS_FOR_LOCK,
     "lll_lock_wait* pthread_mutex_lock* pthread_mutex_timedlock pthread_rwlock_* psynch_mutexwait "
     "take_gil std::sys::sync::mutex::* std::sys::sync::rwlock::* parking_lot::raw_* "
     "java.util.concurrent.locks.ReentrantLock.lock* "
     "java.util.concurrent.locks.ReentrantReadWriteLock$* java.util.concurrent.Semaphore.* "
     "ObjectMonitor::enter* sync.(*Mutex).* sync.(*RWMutex).*"},
    {WAITS_FOR_THREAD,
     "pthread_join* pthread_clockjoin* pthread_timedjoin* std::thread::join* "
     "std::thread::JoinHandle<T>::join std::thread::JoinInner<T>::join java.lang.Thread.join "
     "java.util.concurrent.ThreadPoolExecutor.awaitTermination sync.(*WaitGroup).Wait"},
    {WAITS_FOR_CHILD, "wait4 waitpid waitid kernel_wait4 kernel_waitid"},
    {WAITS_FOR_WORK,
     "java.util.concurrent.ThreadPoolExecutor.getTask java.util.concurrent.ForkJoinPool.awaitWork "
     "java.lang.ref.ReferenceQueue.remove* rayon_core::sleep::Sleep::sleep gomp_barrier_wait_end "
     "gomp_team_barrier_wait_end tokio::runtime::scheduler::multi_thread::park::Parker::park* "
     "node::TaskQueue<* uv_cond_wait uv_sem_wait runtime.stopm runtime.sysmon "
     "runtime.templateThread runtime.netpoll worker_thread smpboot_thread_fn rcu_gp_kthread "
     "kcompactd kswapd_try_to_sleep"},
    {WAITS_AS_IDLE_TASK,
     "(idle) native_safe_halt pv_native_safe_halt default_idle intel_idle* mwait_idle* poll_idle "
     "cpu_do_idle acpi_idle_do_entry acpi_safe_halt"},
    {SERVES_INTERRUPT, "do_softirq handle_softirqs handle_irq_event"},
    {STARTS_THREAD, "start start_thread clone clone3 thread_start pthread_start libc_start_* "
                    "kthread RtlUserThreadStart"},
};

// Python's profilers name a function without its module, and show no frame below it.
static const struct {
    unsigned traits;
    const char *file, *names;
} by_file[] = {
    {WAITS_ON_CONDITION, "threading.py", "wait Condition.wait"},
    {WAITS_FOR_THREAD, "threading.py",
     "join Thread.join wait_for_tstate_lock Thread._wait_for_tstate_lock shutdown"},
    {WAITS_FOR_WORK, "thread.py", "worker"},
    {WAITS_FOR_WORK, "pool.py",
     "worker handle_tasks handle_results handle_workers Pool._handle_tasks Pool._handle_results "
     "Pool._handle_workers"},
    {WAITS_PARKED, "connection.py", "recv Connection._recv"},
    {WAITS_PARKED, "selectors.py", "select EpollSelector.select KqueueSelector.select"},
};

static bool is_listed(const char *list, struct text name) {
    struct text words = text_of(list);
    for (struct text word; text_split(&words, ' ', &word);) {
        bool is_start = text_strip_suffix(&word, "*");
        if (text_equal(is_start ? text_head(name, word.len) : name, word))
            return true;
    }
    return false;
}

unsigned waiting_traits(struct text name, struct text file) {
    while (text_strip_prefix(&name, "_") || text_strip_prefix(&name, "GI_"))
        continue;
    unsigned traits = 0;
    for (size_t i = 0; i < COUNT_OF(by_name); i++)
        traits |= is_listed(by_name[i].names, name) ? by_name[i].traits : 0;
    for (size_t i = 0; i < COUNT_OF(by_file); i++)
        if (text_is(text_base_name(file), by_file[i].file) && is_listed(by_file[i].names, name))
            traits |= by_file[i].traits;
    return traits;
}
