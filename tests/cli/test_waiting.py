"""The weights of waiting, elapsed time, and the warning that a program mostly waited."""

import random
from collections import Counter

import pytest
from fixtures import jfr
from fixtures import perf_data as perf
from fixtures.perf_data import ID, PID, RAW, USUAL, Event, simple
from harness import USAGE, codes, on, refusal, run, stacks, top, warning, weights

MS = 10**6
START = 1000 * MS
A, B = PID, PID + 1
STATES = {"R": 0, "R+": 256, "S": 1, "D": 2, "Z": 32}


def at(place):
    return f"{0x5000 + place:#x}"


def as_data(history, order="<", word="Q"):
    """A history is of (milliseconds, tid, what, ...). Functions are numbers, named by `at`."""
    has_records = any(what == "in" for _, _, what, *_ in history)
    clock = Event(fields=USUAL | ID, switches=has_records)
    recording = simple(
        clock, Event("sched:sched_switch", perf.TRACEPOINT, USUAL | ID | RAW), order=order
    )
    for ms, tid, what, *rest in history:
        time = START + ms * MS
        if what == "run":
            recording.sample(0x1000 + rest[0], tid=tid, time=time, period=MS)
        elif what in STATES:
            raw = recording.switch_payload(tid, STATES[what], rest[1], word)
            recording.sample(0x1000 + rest[0], event=1, tid=tid, time=time, raw=raw)
        elif what == "exit":
            recording.exit(tid, time)
        else:
            recording.switch(what, tid, time, cpu_wide=bool(rest))
    return recording.file()


def as_script(history, plugin=False):
    text = ""
    for ms, tid, what, *rest in history:
        text += f"my app {tid} [001] {1 + ms / 1000:.6f}: "
        if what == "run":
            text += f"   {MS} cpu-clock: \n"
        elif what in STATES and plugin:
            text += f"sched:sched_switch: my app:{tid} [120] {what} ==> b 1:{rest[1]} [120]\n"
        elif what in STATES:
            text += f"sched:sched_switch: prev_comm=my app prev_pid={tid} prev_prio=120 "
            text += f"prev_state={what} ==> next_comm=b 1 next_pid={rest[1]} next_prio=120\n"
        elif what == "exit":
            text += f"PERF_RECORD_EXIT({PID}:{tid}):(1:1)\n"
        else:
            way = {"in": "IN ", "out": "OUT", "preempt": "OUT preempt"}[what]
            wide = f"_CPU_WIDE {way}  next pid/tid:     9/9"
            text += f"PERF_RECORD_SWITCH{wide if rest else ' ' + way}\n"
        if what == "run" or what in STATES:
            text += f"\t            1000 {at(rest[0])} (/missing/app)\n\n"
    return text


either_format = pytest.mark.parametrize("write", [as_data, as_script])


def in_ms(content, weight, *args):
    return {name: time / MS for name, time in stacks(content, "--weight", weight, *args).items()}


HISTORY = [
    (0, A, "run", 1),
    (2, A, "S", 2, 9),
    (2, A, "out"),
    (12, A, "in"),
    (13, A, "R+", 3, 9),
    (13, A, "preempt"),
    (17, A, "in"),
    (18, A, "run", 4),
    (20, A, "out"),
    (50, A, "in"),
]


@either_format
def test_a_wait_goes_to_the_stack_at_its_switch_and_preemption_is_none(write):
    assert in_ms(write(HISTORY), "wait") == {at(2): 10, "[waiting]": 30}
    assert "75.0%" in warning(top(write(HISTORY), "--weight", "wait"), "no-wait-stacks")


@either_format
def test_wall_adds_running_and_ready_time(write):
    assert in_ms(write(HISTORY), "wall") == {at(1): 1, at(2): 10, at(4): 10, "[waiting]": 30}
    assert in_ms(write(HISTORY), "wall", "--on-cpu") == {at(1): 1, at(4): 10}
    unsampled = [(0, A, "in"), (3, A, "out"), (5, A, "in")]
    assert in_ms(write(unsampled), "wall") == {"[running]": 3, "[waiting]": 2}
    unsampled.insert(1, (3, A, "S", 1, 9))
    assert "truncated-stacks" not in codes(top(write(unsampled), "--weight", "wall"))


@either_format
def test_waits_are_cut_by_time(write):
    for weight in "wait", "wall":
        assert in_ms(write(HISTORY), weight, "--time", "9ms..14ms") == {at(2): 3}
    timeline = on("timeline", write(HISTORY), "--weight", "wait")
    assert sum(each["weight"] for each in timeline["slices"]) == pytest.approx(40 * MS)


@either_format
def test_the_default_weight_stays_and_a_converted_file_has_the_others(write, tmp_path):
    assert stacks(write(HISTORY)) == {at(1): MS, at(4): MS}
    content = write(HISTORY)
    (tmp_path / "in").write_bytes(content if write is as_data else content.encode())
    run("convert", tmp_path / "in", "-o", tmp_path / "out.json")
    for weight in "wait", "wall":
        assert in_ms(tmp_path / "out.json", weight) == in_ms(content, weight)


@either_format
def test_a_thread_that_is_still_blocked_waits_until_the_end_unless_it_ended(write):
    history = [(0, A, "in", 1), (1, A, "S", 1, 0), (1, A, "out", 1), (2, B, "in", 1)]
    history += [(3, B, "exit"), (4, B, "out", 1), (5, B + 1, "Z", 2, 0), (5, B + 1, "out", 1)]
    assert in_ms(write([*history, (9, B + 2, "in", 1)]), "wait") == {at(1): 8}


def test_a_text_that_hides_exits_leaves_unfinished_waits_out():
    history = [(0, A, "out", 1), (2, A, "in", 1), (3, A, "out", 1), (9, B, "in", 1)]
    result = top(as_script(history), "--weight", "wait")
    assert result["total"] == 2 * MS
    assert "--show-task-events" in warning(result, "untimed-waits")


@either_format
def test_a_lost_switch_makes_no_long_wait(write):
    history = [(0, A, "out"), (90, A, "out"), (95, A, "in")]
    result = top(write(history), "--weight", "wait")
    assert result["total"] == 5 * MS and "90.0 ms" in warning(result, "untimed-waits")


@either_format
def test_a_file_that_cannot_time_waits_says_how_to_record(write):
    only_outs = [(0, A, "S", 1, 9), (5, A, "S", 1, 9), (6, A, "run", 2)]
    for history in only_outs, [(0, A, "run", 1)]:
        assert "--switch-events" in refusal(write(history), "--weight", "wait", status=USAGE)
        assert "wait" not in [each["name"] for each in on("info", write(history))["weights"]]


@pytest.mark.parametrize(
    "write",
    [
        as_data,
        lambda history: as_data(history, order=">", word="I"),
        as_script,
        lambda history: as_script(history, plugin=True),
    ],
)
def test_the_tracepoint_alone_times_the_waits_of_a_whole_machine(write):
    chance = random.Random(5)
    history, expected, blocked, tid, now = [], Counter(), {}, A, 0
    for _ in range(200):
        now += chance.randint(1, 9)
        next_tid = chance.choice([each for each in range(A, A + 4) if each != tid])
        state, place = chance.choice(["R", "R+", "S", "D"]), chance.randint(1, 5)
        history.append((now, tid, state, place, next_tid))
        if state in "SD":
            blocked[tid] = now, at(place)
        since, name = blocked.pop(next_tid, (now, None))
        expected[name] += now - since
        tid = next_tid
    for since, name in blocked.values():
        expected[name] += now - since
    assert in_ms(write(history), "wait") == +expected


@either_format
def test_little_cpu_in_a_long_time_is_said(write):
    sleepy = [(ms, A, "run", 1) for ms in range(0, 1001, 100)]
    result = on("summary", write(sleepy))
    assert (result["elapsed"], result["busy"]) == (1000 * MS, 0.011)
    assert "'profq record'" in warning(result, "mostly-waiting")
    assert "mostly-waiting" in codes(top(write(sleepy), "--weight", "samples"))
    assert "mostly-waiting" not in codes(top(write(sleepy), "--thread", A))
    with_switches = write([*sleepy, (1000, A, "out"), (1000, A, "in")])
    assert "--weight wait" in warning(top(with_switches), "mostly-waiting")
    busy = on("summary", write([(ms, A, "run", 1) for ms in range(301)]), "--time", "0..260ms")
    assert (busy["elapsed"], busy["busy"]) == (260 * MS, 1)
    assert "mostly-waiting" not in codes(busy)


@pytest.mark.parametrize("leaves, code", [("preempt", "busy-machine"), ("out", "mostly-waiting")])
def test_waiting_for_a_core_is_told_from_being_blocked(leaves, code):
    history = [(0, A, "run", 1), (1, A, leaves), (999, A, "in"), (1000, A, "run", 1)]
    told = {"busy-machine", "mostly-waiting"} & set(codes(on("summary", as_data(history))))
    assert told == {code}


def test_elapsed_time_lasts_until_the_exit(tmp_path):
    (tmp_path / "perf.data").write_bytes(as_data([(0, A, "run", 1), (2000, A, "exit")]))
    assert "over 2.00 s; 0.00 cores in use" in run("summary", tmp_path / "perf.data").stdout


def test_lost_samples_are_not_taken_for_waiting():
    recording = simple().sample(0x1010, time=START).sample(0x1010, time=2 * START)
    assert "mostly-waiting" in codes(top(recording.file()))
    assert "mostly-waiting" not in codes(top(recording.record(13, recording.words(900)).file()))


def test_the_idle_task_uses_no_core():
    lines = [f"swapper 0 {ms / 1000:.6f}: {MS} cpu-clock: 1 f (/a)\n" for ms in range(500)]
    result = top("".join(lines) + f"app 7 0.500000: {MS} cpu-clock: 1 f (/a)\n")
    assert result["total"] == 501 * MS and result["busy"] == 0.002


def test_what_is_not_known_is_null():
    folded = on("summary", "main;work 5\n")
    assert (folded["elapsed"], folded["busy"]) == (None, None)
    java = on("summary", jfr.jdk_chunk().bytes())  # the JDK samples only some threads
    assert (java["elapsed"], java["busy"]) == (1000 * MS, None)
    assert "mostly-waiting" not in codes(java)


def test_java_waits_weigh_their_duration():
    content = jfr.waiting_chunk().sample([], "jdk.ThreadPark", duration=8).bytes()
    lock, io = {"app.Shop.take": 1000}, {"app.Shop.query": 200, "app.Shop.save": 100}
    assert stacks(content) == {"app.Shop.price": 1}
    assert stacks(content, "--weight", "lock") == lock
    assert stacks(content, "--weight", "io") == io
    assert stacks(content, "--weight", "wait") == lock | io | {"app.Shop.nap": 30, "[waiting]": 4}
    assert stacks(content, "--weight", "wait", "--tag", "class=app.Stock") == lock
    assert "off-cpu" not in codes(top(content, "--weight", "lock"))
    live = top(content, "--weight", "live", "--by", "tag:class")
    assert (live["unit"], weights(live)) == ("count", {"app.Row[][]": 1})
    assert "settings=profile" in refusal(jfr.jdk_chunk().bytes(), "--weight", "wait", status=USAGE)


def test_classes_are_spelled_as_in_source():
    spellings = {"[B": "byte[]", "[[J": "long[][]", "B": "B", "[LB;": "B[]", "a/L$M": "a.L$M"}
    chunk = jfr.Chunk()
    for name in spellings:
        chunk.sample("A.f", "jdk.ObjectAllocationSample", weight=8, objectClass={"name": name})
    found = weights(top(chunk.bytes(), "--by", "tag:class"))
    assert found == dict.fromkeys(spellings.values(), 8)


@either_format
def test_perf_counts_all_weights_from_the_first_sample(write):
    history = [(0, A, "in"), (1, A, "out"), (31, A, "in"), (40, A, "run", 1), (50, A, "S", 2, 9)]
    history += [(50, A, "out"), (70, A, "in"), (90, A, "run", 3)]
    # perf script's own event is the first that it prints.
    assert in_ms(write(history), "wait", "--time", "5ms..25ms") == {at(2): 15}
    event = ("--weight", "sched:sched_switch")
    assert top(write(history), *event, "--time", "5ms..15ms")["total"] > 0
    assert top(write(history), *event, "--time", "0..5ms")["total"] == 0
    assert "60.0%" in warning(on("timeline", write(history), "--weight", "wait"), "before-zero")


def java_wait(chunk, stack, start, seconds, kind="jdk.ThreadSleep", thread="main"):
    chunk.sample(stack, kind, thread, start, duration=int(seconds * jfr.TICKS_PER_SECOND))


def test_java_counts_all_weights_from_the_first_sample():
    chunk = jfr.Chunk()
    java_wait(chunk, "app/A.early", 0, 0.1)
    java_wait(chunk, "app/A.late", 0.7, 0.1)
    java_wait(chunk, "app/A.take", 0.8, 0.1, "jdk.JavaMonitorEnter")
    content = chunk.sample("app/A.f", seconds=0.5).sample("app/A.f", seconds=1).bytes()
    assert in_ms(content, "wait", "--time", "0..250ms") == {"app.A.late": 50}
    assert in_ms(content, "lock", "--time", "350ms..") == {"app.A.take": 50}
    assert "few-samples" not in codes(top(content, "--weight", "lock"))
    assert "few-samples" in codes(top(content))
    copy = run("convert", "-", "--to", "firefox", stdin=content).stdout
    assert in_ms(copy, "wait", "--time", "0..250ms") == {"app.A.late": 50}


def test_a_stall_is_significant_however_few_its_waits():
    chunk = jfr.Chunk().sample("app/A.f")
    java_wait(chunk, "app/A.poll", 0, 1)
    java_wait(chunk, "app/A.stall", 1, 1)
    spans = "--before-time", "0..0.9s", "--after-time", "1.333s..1.583s"
    result = on("diff", chunk.bytes(), "--weight", "wait", *spans)
    verdicts = {row["name"]: row["verdict"] for row in result["changes"]}
    assert verdicts == {"app.A.poll": "faster", "app.A.stall": "slower"}


SLEEP = ";java/lang/Thread.sleep"


def service(kind="jdk.ThreadSleep", leaf=SLEEP, seconds=10, thread="service", works=True):
    chunk = jfr.Chunk().sample("app/A.f")
    for step in range(20):
        java_wait(chunk, "app/A.serve" + leaf, step * seconds / 20, seconds / 20, kind, thread)
    if works:
        java_wait(chunk, "app/A.load" + SLEEP, 0, 5, thread="worker")
        java_wait(chunk, "app/A.save" + SLEEP, 5, 5, thread="worker")
    return chunk.bytes()


@pytest.mark.parametrize(
    "how, idles",
    [
        ({}, True),
        ({"works": False}, False),
        ({"seconds": 5}, False),
        ({"thread": "main"}, False),
        ({"kind": "jdk.SocketRead", "leaf": ";java/net/Socket.read"}, False),
        ({"leaf": ";java/util/concurrent/locks/ReentrantLock.lock" + SLEEP}, False),
    ],
)
def test_a_thread_that_waits_in_one_place_throughout_idles(how, idles):
    for span in [], ["--time", "1s..2s"]:
        left = weights(top(service(**how), "--weight", "wait", "--no-idle", *span), "total")
        assert ("app.A.serve" not in left) == idles
        assert ("app.A.load" in left) == how.get("works", True)


def test_episodes_are_not_named_after_idle_threads():
    chunk = jfr.Chunk().sample("app/A.f")
    java_wait(chunk, "app/A.load" + SLEEP, 0, 10)
    for thread in "a", "bb", "ccc":
        pool = "java/util/concurrent/ThreadPoolExecutor.getTask;jdk/internal/misc/Unsafe.park"
        java_wait(chunk, pool, 5, 5, "jdk.ThreadPark", thread)
    phases = on("timeline", chunk.bytes(), "--weight", "wait")["phases"]
    assert [phase["name"] for phase in phases] == ["app.A.load"]


def test_a_python_pool_idles_in_its_helper_threads():
    lib = "/usr/lib/python3.13/multiprocessing/"
    folded = f"_handle_tasks ({lib}pool.py:531) 50\n"
    folded += f"_handle_results ({lib}pool.py:579);_recv ({lib}connection.py:396) 50\n"
    folded += f"ask (/srv/app.py:3);_recv ({lib}connection.py:396) 7\n"
    assert top(folded, "--no-idle")["total"] == 7


def test_java_wording():
    content = jfr.waiting_chunk().sample("app/A$$Lambda$1+0x00007f00c0009a20.296347592.apply")
    assert "1 sampled live object" in run("-", "--weight", "live", stdin=content.bytes()).stdout
    assert "9a20" not in run("top", "-", "--by", "line", stdin=content.bytes()).stdout
