"""DTrace, bpftrace, bcc, Go's texts and JVM thread dumps."""

import gzip

import pytest
from fixtures.stack_text import (
    BCC,
    BPFTRACE,
    DTRACE,
    DTRACE_BANNER,
    GO_GOROUTINES,
    GO_MUTEX,
    GO_PANIC,
    JVM,
    bcc,
    bpftrace,
    dtrace,
    go_record,
    goroutine,
    java_thread,
    jvm_dump,
)
from harness import codes, refusal, stacks, top, warning, weights

ONE_FRAME = {
    "dtrace": lambda name: dtrace([f"app`{name}"], 1),
    "bpftrace": lambda name: bpftrace([name], 1),
    "bcc": lambda name: bcc([name], 1),
    "go-text": lambda name: "goroutine profile: total 1\n" + go_record(1, [name]),
    "go-dump": lambda name: goroutine([f"{name}()"]),
    "jvm-dump": lambda name: jvm_dump(java_thread("main", [name])),
}


def by(profile, grouping, *args):
    return weights(top(profile, "--by", grouping, *args))


def only_function(profile):
    (row,) = top(profile)["functions"]
    return row


def test_dtrace_joins_kernel_and_user_frames():
    assert stacks(DTRACE) == {
        "main;read;copyout": 3,
        "main;Vec::operator+(Vec const&, int);0x7f001040": 5,
    }
    assert by(DTRACE, "library")["unix"] == 3


def test_dtrace_keys_are_neither_frames_nor_counts():
    frame = " " * 14 + "app`main+0x4\n"
    before = f"\n  {'bash':50} {4711:8}\n{frame}{1:17}\n\n {4712:8}\n{frame}{2:17}\n"
    after = f"\n{frame}  {'Web Content':50} {4:16}\n\n{frame} {4713:8} {8:16}\n"
    assert stacks(before + after) == {"main": 15}
    threads = by(before + after, "thread")
    assert threads == {"bash 4711": 1, "4712": 2, "Web Content": 4, "4713": 8}


def test_dtrace_keeps_what_a_ustack_helper_printed():
    frames = ["node`0x87e2010", "(anon) as doit at /app.js position 360", "<< entry >>"]
    (stack,) = stacks(dtrace(frames, 2))
    assert stack.startswith("<< entry >>;(anon) as doit at /app.js position 360;")


def test_dtrace_frames_without_a_count_join_no_other_stack():
    traced = "  0   4711      read:entry \n" + " " * 14 + "app`traced\n\n"
    profile = traced + DTRACE_BANNER + dtrace(["app`main"], 2)
    assert stacks(profile) == {"main": 2}
    assert "line 2" in warning(top(profile), "skipped-lines")


def test_histograms_are_not_stacks():
    buckets = "           value  ------------- Distribution ------------- count\n"
    quantized = f"\n{'':14}app`slow\n{buckets}{8:16} |@@@@ 4\n{16:16} |     0\n"
    assert "count()" in refusal(quantized)
    assert stacks(quantized + dtrace(["app`main"], 2)) == {"main": 2}
    hist = bpftrace(["slow+1"], "", "@h") + "[2, 4)      3 |@@@@|\n"
    assert "hist()" in refusal(hist)
    assert stacks(hist + bpftrace(["main+1"], 2)) == {"main": 2}
    assert "skipped-lines" in codes(top(hist + bpftrace(["main+1"], 2)))


def test_bpftrace_maps_are_weights():
    first = {"main;read;vfs_read": 3, "main;Map<int, long>::operator+": 5}
    assert stacks(BPFTRACE) == stacks(BPFTRACE, "--weight", "@") == first
    assert "@, @slow" in warning(top(BPFTRACE), "several-maps")
    assert stacks(BPFTRACE, "--weight", "@slow") == {"main;wait": 900}
    assert "several-maps" not in codes(top(BPFTRACE, "--weight", "@slow"))
    assert by(BPFTRACE, "thread", "--weight", "@slow") == {"app 7": 900}
    assert "more than 64 maps" in refusal("".join(bpftrace("f", 1, f"@m{n}") for n in range(65)))


def test_bpftrace_entries_with_empty_stacks_are_reported():
    result = top("@[, app]: 7\n@[\n    main+1\n, app]: 9\n")
    assert result["total"] == 9 and "no-stack" in codes(result)
    assert "nothing is readable" in refusal("@calls[bash]: 7\n@calls[sshd]: 9\n")


@pytest.mark.parametrize(
    "spelled, name, library",
    [
        ("add+12", "add", None),
        ("operator+", "operator+", None),
        ("operator+(A, B)+0x1f", "operator+(A, B)", None),
        ("_ZN4demo1fEv+8", "demo::f()", None),
        ("7f89d3f0 f(int, long)+12 (/lib/libc (1).so)", "f(int, long)", "libc (1).so"),
        ("ffffffff817b05c1 tcp_sendmsg", "tcp_sendmsg", None),
        ("#3  0x7f89d3f0 read+0x1f (libc.so.6+0x2f)", "read", None),
        ("rg`_$LT$a..B$GT$::f::h0123456789abcdef (.llvm.1)+0x1", "<a::B>::f", "rg"),
        ("b'vfs_read'", "vfs_read", None),
        ("vfs_read_[k]", "vfs_read", None),
        ("f+4@./src/a.c:18", "f", None),
        ("pthread_create@@GLIBC_2.2.5", "pthread_create@@GLIBC_2.2.5", None),
    ],
)
def test_spellings_of_a_frame(spelled, name, library):
    row = only_function(bcc([spelled], 1))
    assert (row["name"], row["library"]) == (name, library)


def test_bcc():
    assert stacks(BCC) == {"main;read;vfs_read": 3, "main;[unknown]": 5}
    assert weights(top(BCC, "--pid", 8)) == {"[unknown]": 5}
    assert by(BCC, "thread") == {"app (7)": 3, "Web Content (8)": 5}


def test_stackcount():
    banner = 'Tracing 1 functions for "f"... Hit Ctrl-C to end.\n^C\n'
    profile = f"{banner}  f\n  main\n    tar [15]\n    5\n\n  f\n    2\n\nDetaching...\n"
    assert stacks(profile) == {"main;f": 5, "f": 2}
    assert "skipped-lines" not in codes(top(profile))


def test_go_contention_is_in_cycles_and_already_scaled():
    assert weights(top(GO_MUTEX)) == {"sync.(*Mutex).Unlock": 3000, "runtime.unlock": 250}
    assert top(GO_MUTEX, "--weight", "contentions")["total"] == 9
    assert "5 times too low" in warning(top(GO_MUTEX), "sampling-period")
    assert "line 3" in refusal(GO_MUTEX.replace("cycles/second=2000000000\n", ""))
    assert "no-samples" in codes(top("--- contention:\ncycles/second=1\n"))


def test_go_goroutines_and_their_labels():
    assert stacks(GO_GOROUTINES) == {"main.consume;main.take": 4, "main.main": 1}
    assert top(GO_GOROUTINES, "--tag", 'user="x"')["total"] == 4
    assert top(GO_GOROUTINES * 2)["total"] == 10
    assert "another kind" in refusal(GO_GOROUTINES + GO_MUTEX)
    fewer = GO_GOROUTINES.replace("total 5", "total 8")
    assert "lists only 5" in warning(top(fewer), "cut-short")


def test_go_dump():
    assert stacks(GO_PANIC) == {"main.main;main.f;main.(*Queue[...]).take": 1, "main.nap": 1}
    assert by(GO_PANIC, "tag:state") == {"running": 1, "sleep": 1}
    assert not {"skipped-lines", "cut-short"} & set(codes(top(GO_PANIC)))
    damaged = top(GO_PANIC.replace("goroutine 1 [sleep", "INFOgoroutine 1 [sleep"))
    assert damaged["total"] == 1 and "line 11" in warning(damaged, "skipped-lines")


@pytest.mark.parametrize("kind", ["go-text", "go-dump"])
def test_go_places(kind):
    assert by(ONE_FRAME[kind]("main.f"), "line") == {"/src/my app/main.go:12": 1}


def test_go_crash():
    profile = (
        "goroutine 1 gp=0xc02 m=0 mp=0x5 [running]:\n"
        "main.f(0x1)\n\t/a.go:3 +0x1d fp=0xc1 sp=0xc0 pc=0x4\n"
        "...51 frames elided...\nmain.main()\n\t/a.go:9 +0x1d fp=0xc2 sp=0xc1 pc=0x5\n\n"
        "runtime stack:\nruntime.throw({0x1, 0x2})\n\t/panic.go:1 +0x48\n\nrax    0xca\n"
    )
    assert stacks(profile) == {"main.main;main.f": 1}
    assert "1 of 1 stacks" in warning(top(profile), "truncated-stacks")


def test_jvm_threads_and_states():
    assert stacks(JVM) == {"App.main;App.spin": 2, "java.lang.Thread.run;App.lock": 2}
    assert by(JVM, "thread") == {"main (16)": 2, 'say "hi" (18)': 2}
    assert by(JVM, "tag:state") == {"RUNNABLE": 2, "BLOCKED": 2}
    assert weights(top(JVM, "--on-cpu")) == {"App.spin": 2}


def test_jvm_deadlock_reports_and_exceptions_are_not_threads():
    frame = "\tat App.lock(App.java:1)\n"
    deadlock = f'Found one Java-level deadlock:\n"a":\n  waiting to lock\n"a":\n{frame}\n'
    profile = f'Oops\n{frame}{JVM}{deadlock}"quoted" failed\n{frame}{JVM}'
    assert top(profile)["total"] == 8 and "skipped-lines" not in codes(top(profile))


def test_jvm_locks_between_frames_and_output_amid_them():
    thread = java_thread("main", ["App.f", "App.main"]).replace(
        "\tat App.main", "\t- locked <0x1> (a App)\nINFO served\n\tat App.main"
    )
    profile = jvm_dump(thread + "   Locked ownable synchronizers:\n\t- None\n\n")
    assert stacks(profile) == {"App.main;App.f": 1}
    assert "skipped 1 unreadable line," in warning(top(profile), "skipped-lines")


def test_a_virtual_thread_runs_inside_its_carrier():
    carrier = (
        '"worker-1" #21 [99] daemon tid=0x00007f00  [0x00007f10]\n   Carrying virtual thread #20\n'
        "\tat Pool.run(Pool.java:1)\n\tat Pool.main(Pool.java:2)\n   Mounted virtual thread #20\n"
        "\tat App.spin(App.java:1)\n\tat App.task(App.java:2)\n\n"
    )
    assert stacks(jvm_dump(carrier)) == {"Pool.main;Pool.run;App.task;App.spin": 1}
    assert by(jvm_dump(carrier), "thread") == {"worker-1 (99)": 1}


@pytest.mark.parametrize("dump", [GO_PANIC, JVM], ids=["go", "jvm"])
@pytest.mark.parametrize("line", ["served a request\n", '{"level":"info","msg":"served"}\n'])
def test_a_dump_after_a_long_log(dump, line):
    assert stacks(line * 5000 + dump) == stacks(dump)


@pytest.mark.parametrize(
    "profile, last",
    [(DTRACE, "const&, int)"), (BPFTRACE, "wait+33"), (BCC, "[unknown]"), (JVM, "App.java:7)")]
    + [(GO_PANIC, "main.nap()")],
    ids=["dtrace", "bpftrace", "bcc", "jvm", "go"],
)
def test_a_stack_that_is_cut_is_left_out(profile, last):
    cut = profile[: profile.rindex(last) + len(last)]
    assert "cut-short" in codes(top(cut))
    assert set(stacks(cut)) <= set(stacks(profile))


@pytest.mark.parametrize("kind", ONE_FRAME)
def test_limits(kind):
    profile = ONE_FRAME[kind]("n" * 1000)
    assert top(gzip.compress(profile.encode()), "--input-format", kind)["total"] == 1
    for limit in ("name-length", "line-length"):
        assert f"--limit {limit}=N" in refusal(profile, "--limit", f"{limit}=900")
    assert "nothing is readable" in refusal("main;f 1\n", "--input-format", kind)


@pytest.mark.parametrize("profile", [DTRACE, BPFTRACE, BCC, GO_MUTEX, GO_PANIC, JVM], ids=range(6))
def test_stack_depth(profile):
    assert "--limit stack-depth=N" in refusal(profile, "--limit", "stack-depth=1")


@pytest.mark.parametrize("record", [dtrace(["app`f"], 1), bcc(["f"], 1)], ids=["dtrace", "bcc"])
def test_prose_that_quotes_a_stack_is_no_profile(record):
    assert "not a profile" in refusal(record + "This shows where the time went.\n" * 30)


def test_a_go_record_without_lines_has_its_addresses():
    profile = "threadcreate profile: total 3\n2 @ 0x11 0x21\n" + go_record(1, ["f"])
    assert stacks(profile) == {"0x20;0x10": 2, "f": 1}


def test_an_old_offcputime_has_its_command_on_a_bare_line():
    banner = "Tracing off-CPU time (us) of all threads by kernel stack for 5 secs.\n\n"
    old = banner + "    schedule\n    sys_read\n    dd\n        44\n\n"
    new = banner + bcc(["schedule", "sys_read"], 44)
    assert stacks(old) == stacks(new) == {"sys_read;schedule": 44}
    assert by(old, "thread") == {"dd": 44}


def test_the_stacks_of_offcputime_are_waits():
    asleep, working = bcc(["__schedule", "do_nanosleep"], 9), bcc(["work"], 2)
    assert "record with a CPU profiler" in warning(top(asleep), "off-cpu")
    assert top(asleep, "--on-cpu")["total"] == 0
    assert top("Tracing off-CPU time (us)\n" + working, "--on-cpu")["total"] == 0
    assert top(asleep + working, "--on-cpu")["total"] == 11
