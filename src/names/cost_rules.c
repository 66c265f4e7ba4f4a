// A rule names only functions that run none of the program's work beneath them. Insides are listed
// beside entry points, because a stack without frame pointers may hold nothing else.
#include "names/cost_rules.h"

const struct cost_rule cost_rules[] = {
    // glibc, musl and macOS
    {COST_ALLOCATION, IN_ANY_CODE,
     "malloc calloc realloc reallocarray cfree memalign posix_memalign aligned_alloc _int_malloc "
     "_int_free* _int_realloc _int_memalign _mid_memalign malloc_consolidate unlink_chunk "
     "sysmalloc* systrim heap_trim tcache_* arena_get2 alloc_perturb checked_request2size "
     "mremap_chunk munmap_chunk _malloc_zone_* szone_* nanov2_* tiny_malloc* tiny_free* "
     "small_malloc* free_tiny free_small"},
    {COST_ALLOCATION, IN_LIBRARIES, "free"},
    {COST_COPYING, IN_LIBRARIES,
     "memcpy memmove mempcpy strcpy strncpy stpcpy strcat strdup __memcpy* __memmove* __mempcpy* "
     "__strcpy* __strncpy* __stpcpy* __strcat* _platform_memmove*"},
    {COST_LOCKING, IN_LIBRARIES,
     "pthread_mutex_lock* pthread_mutex_unlock* pthread_mutex_trylock pthread_mutex_timedlock "
     "pthread_mutex_clocklock pthread_rwlock_* pthread_spin_* lll_mutex_* lll_lock_* "
     "psynch_mutexwait psynch_mutexdrop os_unfair_lock_* _os_unfair_lock_*"},
    {COST_SYSTEM_CALLS, IN_LIBRARIES,
     "syscall read write readv writev pread pread64 pwrite pwrite64 open open64 openat openat64 "
     "close lseek lseek64 stat stat64 lstat lstat64 fstat fstat64 fstatat fstatat64 statx access "
     "getdents64 fsync fdatasync fcntl fcntl64 ioctl mmap mmap64 munmap mprotect madvise send "
     "sendto sendmsg recv recvfrom recvmsg accept accept4 connect getpid getppid sched_yield "
     "read_nocancel write_nocancel open64_nocancel close_nocancel syscall_cancel*"},

    // jemalloc, tcmalloc and mimalloc
    {COST_ALLOCATION, IN_ANY_CODE,
     "je_malloc* je_calloc je_realloc je_free* je_mallocx je_rallocx je_sdallocx je_arena_* "
     "je_tcache_* je_large_* je_extent_* _rjem_* mallocx rallocx dallocx sdallocx imalloc* ifree "
     "isfree free_fastpath "
     "tc_malloc* tc_free* tc_calloc tc_realloc tc_memalign tc_new tc_new_* tc_newarray* tc_delete* "
     "tcmalloc::* "
     "TCMallocInternal* mi_malloc* mi_zalloc* mi_calloc* mi_realloc* mi_free* mi_heap_* mi_page_* "
     "mi_segment_* mi_new* _mi_*"},

    // C++; copy constructors are known by their signature
    {COST_ALLOCATION, IN_ANY_CODE, "operator+new* operator+delete*"},
    {COST_COPYING, IN_LIBRARIES,
     "std::char_traits::copy std::uninitialized_copy std::__uninitialized_copy* "
     "std::__do_uninit_copy std::__copy_move* *::_M_assign *::_S_copy *::_S_move *::_M_copy"},
    {COST_LOCKING, IN_LIBRARIES,
     "std::mutex::* std::recursive_mutex::* std::shared_mutex::* std::timed_mutex::* "
     "std::__shared_mutex_pthread::* __gthread_mutex_* absl::Mutex::*"},

    // Rust
    {COST_ALLOCATION, IN_ANY_CODE,
     "__rust_alloc* __rust_dealloc __rust_realloc __rdl_* __rustc::__rust_alloc* "
     "__rustc::__rust_dealloc __rustc::__rust_realloc __rustc::__rdl_* alloc::alloc::* "
     "alloc::raw_vec::finish_grow"},
    {COST_COPYING, IN_ANY_CODE, "*>::clone *>::clone_from"},
    {COST_COPYING, IN_LIBRARIES, "*::copy_nonoverlapping *::to_vec *::to_owned *::copy_from_slice"},
    {COST_LOCKING, IN_LIBRARIES,
     "*::Mutex::lock *::Mutex::lock_contended *::Mutex::unlock *::Mutex::wake *::RwLock::read "
     "*::RwLock::write *::RwLock::read_contended *::RwLock::write_contended "
     "parking_lot::raw_mutex::* parking_lot::raw_rwlock::*"},

    // Go
    {COST_ALLOCATION, IN_LIBRARIES,
     "runtime.mallocgc* runtime.newobject runtime.newarray runtime.makeslice* runtime.growslice "
     "runtime.(*mcache).* runtime.(*mcentral).* runtime.(*mheap).alloc*"},
    {COST_COPYING, IN_LIBRARIES,
     "runtime.memmove runtime.typedmemmove runtime.typedslicecopy runtime.duffcopy"},
    {COST_LOCKING, IN_LIBRARIES,
     "sync.(*Mutex).* sync.(*RWMutex).* internal/sync.(*Mutex).* sync.runtime_SemacquireMutex "
     "runtime.lock2 runtime.unlock2"},
    {COST_GC, IN_LIBRARIES,
     "runtime.gcBgMarkWorker* runtime.gcDrain* runtime.gcAssistAlloc* runtime.gcStart* "
     "runtime.gcMark* runtime.gcWriteBarrier* runtime.wbBufFlush* runtime.bgsweep runtime.sweepone "
     "runtime.bgscavenge runtime.scanobject runtime.markroot* runtime.GC runtime._GC "
     "gcWriteBarrier"},
    {COST_SYSTEM_CALLS, IN_LIBRARIES,
     "syscall.Syscall* syscall.RawSyscall* syscall.syscall* runtime/internal/syscall.* "
     "internal/runtime/syscall* runtime.futex"},

    // The JVM
    {COST_ALLOCATION, IN_LIBRARIES,
     "MemAllocator::* OptoRuntime::new_* InstanceKlass::allocate* TypeArrayKlass::allocate* "
     "ObjArrayKlass::allocate* _new_instance_Java _new_array_Java _new_array_nozero_Java"},
    {COST_COPYING, IN_LIBRARIES,
     "java.lang.System.arraycopy java.util.Arrays.copyOf* java.lang.Object.clone *_arraycopy"},
    {COST_LOCKING, IN_LIBRARIES,
     "java.util.concurrent.locks.Reentrant* java.util.concurrent.locks.StampedLock* "
     "ObjectMonitor::enter* ObjectMonitor::exit ObjectMonitor::Enter* ObjectMonitor::TrySpin "
     "ObjectSynchronizer::enter SharedRuntime::complete_monitor_* InterpreterRuntime::monitor* "
     "SpinPause"},
    {COST_GC, IN_LIBRARIES,
     "G1ParScanThreadState::* G1ParEvacuate* G1Evacuate* G1CM* G1Concurrent* G1FullGC* G1RemSet::* "
     "G1CollectedHeap::do_collection* VM_G1* VM_Parallel* VM_GenCollect* PSPromotionManager::* "
     "PSScavenge::* PSParallelCompact::* DefNewGeneration::collect GenMarkSweep::* GangWorker::* "
     "ConcurrentGCThread::run GC_active"},
    {COST_COMPILING, IN_LIBRARIES,
     "CompileBroker::* C2Compiler::* Compiler::compile_method Compile::Compile"},

    // V8
    {COST_ALLOCATION, IN_LIBRARIES,
     "v8::internal::Runtime_AllocateIn* v8::internal::HeapAllocator::* "
     "v8::internal::Heap::AllocateRaw* v8::internal::Factory::Allocate*"},
    {COST_GC, IN_LIBRARIES,
     "(garbage+collector) v8::internal::Heap::CollectGarbage v8::internal::Heap::PerformGarbage* "
     "v8::internal::Scavenger* v8::internal::MarkCompactCollector::* v8::internal::Sweeper::* "
     "v8::internal::ConcurrentMarking::* v8::internal::IncrementalMarking::* MinorGC MajorGC"},
    {COST_COMPILING, IN_LIBRARIES,
     "v8::internal::Compiler::* v8::internal::compiler::* v8::internal::maglev::* "
     "v8::internal::baseline::* v8::internal::Runtime_Compile* v8::internal::Parser::* "
     "v8::internal::OptimizingCompileDispatcher::* v8::ScriptCompiler::* compileFunction "
     "compileForInternalLoader v8.compile V8.CompileCode"},
    {COST_COMPILING, IN_SCRIPTS,
     "vm:internalCompileFunction loader:wrapSafe utils:compileSourceTextModule"},

    // CPython
    {COST_ALLOCATION, IN_LIBRARIES,
     "_PyObject_Malloc _PyObject_Free _PyObject_Realloc _PyObject_Calloc PyObject_Malloc "
     "PyObject_Free PyObject_Realloc PyMem_Malloc PyMem_Free PyMem_Realloc PyMem_Calloc "
     "pymalloc_* _PyObject_GC_New* gc_alloc PyType_GenericAlloc _PyType_AllocNoTrack"},
    {COST_LOCKING, IN_LIBRARIES, "take_gil drop_gil"},
    {COST_GC, IN_LIBRARIES,
     "gc_collect_main gc_collect_with_callback gc_collect_generations gc_collect_region "
     "collect_generations _PyGC_Collect* _Py_RunGC <built-in+method+gc.collect>"},
    {COST_COMPILING, IN_LIBRARIES,
     "_PyAST_Compile _PyParser_AST* _PyPegen_* Py_CompileString* "
     "<built-in+method+builtins.compile>"},
    {COST_COPYING, IN_SCRIPTS, "copy.py:*"},
    {COST_COMPILING, IN_SCRIPTS, "*:source_to_code _compiler.py:compile sre_compile.py:compile"},

    // Linux
    {COST_SYSTEM_CALLS, IN_LIBRARIES,
     "entry_SYSCALL_* do_syscall_64 x64_sys_call system_call_fastpath syscall_return_via_sysret "
     "__x64_sys_* __arm64_sys_* el0_svc*"},
    {COST_PAGE_FAULTS, IN_LIBRARIES,
     "asm_exc_page_fault exc_page_fault page_fault async_page_fault do_page_fault "
     "do_user_addr_fault handle_mm_fault el0_da do_mem_abort"},

    // No cost of their own, and not answerable for what is beneath them
    {COST_OTHER, IN_ANY_CODE,
     "*alloc *_free *+as+Drop>::drop *::operator= *_lock *::lock *.lock *.Lock"},
};

const size_t cost_rule_count = COUNT_OF(cost_rules);
