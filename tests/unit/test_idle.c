// Which waits are idling, and which hold work up.
#include "unit.h"

#include "select/idle.h"

struct wait {
    const char *stack; // outermost first; a name that starts with "my_" is the program's own
    double count;
    thread_id thread;
    bool idles, runs;
};

static stack_id add_stack(struct profile *profile, struct text names) {
    struct library libc = {.name = profile_add_string(profile, text_of("libc.so.6"))};
    library_id library = profile_add_library(profile, libc);
    stack_id stack = 0;
    for (struct text name; text_split(&names, ';', &name);) {
        struct function function = {.name = profile_add_string(profile, name),
                                    .library = text_starts_with(name, "my_") ? 0 : library};
        struct frame frame = {.site.function = profile_add_function(profile, function),
                              .library = function.library};
        stack = stack_tree_child(&profile->stacks, stack, profile_add_frame(profile, frame));
    }
    return stack;
}

// Each wait weighs another power of two, so their sum tells which were found.
static void check(const struct wait *waits, size_t count, bool unwound) {
    SCOPED(profile_drop) struct profile *profile = profile_new();
    profile->kept = KEEP_CPU;
    profile->unwound = unwound;
    profile->weights.items[0].name = profile_add_string(profile, text_of("wait"));
    profile->weights.items[0].unit = UNIT_NANOSECONDS;
    VECTOR_PUSH(&profile->sources, (struct source){0});
    VECTOR_PUSH(&profile->weights.items[0].parts, (struct weight_part){.offered = true});
    VECTOR_EXTEND(&profile->threads, 8);
    uint64_t expected = 0;
    for (size_t i = 0; i < count; i++) {
        struct row row = row_make(add_stack(profile, text_of(waits[i].stack)), waits[i].thread, 0,
                                  waits[i].runs ? CPU_RUNNING : CPU_WAITING);
        weight_column_add(&profile->samples.columns.items[0],
                          row_table_index(&profile->samples.keys, row), 1U << i, waits[i].count, 0);
        expected |= (uint64_t)waits[i].idles << i;
    }
    profile_freeze(profile);
    for (int mine = 0; mine < 2; mine++) {
        struct limits limits = DEFAULT_LIMITS;
        SCOPED(subset_drop)
        struct subset *subset =
            subset_new(profile, &(struct selection){.mine = mine}, &limits, &(struct error){0});
        SCOPED(idle_free) struct idle idle = idle_find(subset);
        assert_int_equal((uint64_t)idle.weight, expected);
        for (size_t row = 0; row < subset->row_count; row++)
            assert_int_equal(idle_has_row(&idle, row),
                             (expected & (uint64_t)subset->weights[row]) != 0);
    }
}

TEST(native_threads) {
    const struct wait waits[] = {
        {.stack = "_start;my_main;std::thread::join();__pthread_clockjoin_ex", .idles = true},
        {.stack = "clone3;start_thread;loop;epoll_wait", .idles = true},
        {.stack = "clone3;start_thread;pool;___pthread_cond_wait", .idles = true},
        {.stack = "clone3;start_thread;pool;my_job;__GI___clock_nanosleep"},
        {.stack = "clone3;start_thread;pool;__GI___lll_lock_wait;futex_wait"},
        {.stack = "clone3;start_thread;pool;read"},
        {.stack = "clone3;start_thread;worker_thread;my_job;poll"},
        {.stack = "__GI___clock_nanosleep"}, // its callers were lost
        {.stack = "_start;my_main;waitpid"}, // for a child that is not in the profile
        {.stack = "clone3;start_thread;loop;epoll_wait", .runs = true},
        {.stack = WAITING_NAME},
    };
    check(waits, COUNT_OF(waits), true);
}

TEST(java_and_v8) {
    const struct wait waits[] = {
        {.stack = "my_factory;java.util.concurrent.ThreadPoolExecutor.getTask;"
                  "jdk.internal.misc.Unsafe.park",
         .idles = true},
        {.stack = "java.util.TimerThread.run;java.lang.Object.wait", .idles = true},
        {.stack = "(root);(idle)", .idles = true},
        {.stack = "my_job;java.lang.Object.wait"},
        {.stack = "java.util.concurrent.locks.ReentrantLock.lock;jdk.internal.misc.Unsafe.park"},
        {.stack = "java.lang.Thread.run;java.io.PrintStream.write"}, // enters a monitor
    };
    check(waits, COUNT_OF(waits), false);
}

TEST(an_interpreter_that_sleeps_does_not_idle) {
    check(&(struct wait){.stack = "_start;time_sleep;clock_nanosleep"}, 1, true);
}

TEST(the_spare_threads_of_an_own_pool_idle_beside_one_that_works) {
    struct wait waits[] = {
        {.stack = "clone3;my_pool;pthread_cond_wait", .thread = 2, .count = 50},
        {.stack = "clone3;my_pool;pthread_cond_wait", .idles = true, .thread = 1, .count = 1},
    };
    check(waits, 2, true);
    waits[1].idles = false;
    check(&waits[1], 1, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_threads),
        cmocka_unit_test(java_and_v8),
        cmocka_unit_test(an_interpreter_that_sleeps_does_not_idle),
        cmocka_unit_test(the_spare_threads_of_an_own_pool_idle_beside_one_that_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
