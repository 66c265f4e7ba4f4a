import struct

import pytest
from fixtures.jfr import (
    SAMPLED,
    TICKS_PER_SECOND,
    Chunk,
    async_profiler_chunk,
    event,
    frame,
    jdk_chunk,
    varint,
)
from harness import USAGE, codes, refusal, stacks, top, warning, weights


def weighed(chunk, *args):
    result = top(chunk if isinstance(chunk, bytes) else chunk.bytes(), *args)
    return result["unit"], weights(result)


def test_names_are_dotted_and_frames_are_stored_leaf_first():
    chunk = Chunk().sample("java/lang/Thread.run;app/Outer$Inner.work")
    assert stacks(chunk.bytes()) == {"java.lang.Thread.run;app.Outer$Inner.work": 1}


def test_each_chunk_has_its_own_ids_and_pools():
    data = Chunk().sample("A.one").bytes() + Chunk(first_id=25).sample("B.two").bytes()
    assert weighed(data) == ("samples", {"A.one": 1, "B.two": 1})


def test_keys_take_all_64_bits():
    chunk = Chunk(first_key=2**63 + 5).sample("A.one")
    chunk.next_key = 2**56 + 5
    assert weighed(chunk.sample("B.two"))[1] == {"A.one": 1, "B.two": 1}


def test_fields_are_found_by_the_metadata():
    types = {"jdk.ExecutionSample": "load:float note:String " + SAMPLED + " spanId:long"}
    assert weighed(Chunk(types=types).sample("A.one", note="x", spanId=-1))[1] == {"A.one": 1}


def test_every_string_encoding():
    chunk = Chunk()
    units = struct.unpack("<3H", "é🙂".encode("utf-16-le"))
    pooled = b"\2" + varint(chunk.constant("java.lang.String", "pooled"))
    for name in b"\4\3" + b"".join(map(varint, units)), b"\5\2\xfcb", pooled:
        chunk.sample([{"method": {"type": {"name": "A"}, "name": name, "descriptor": "()V"}}])
    assert weighed(chunk)[1] == {"A.é🙂": 1, "A.üb": 1, "A.pooled": 1}


def test_overloads_lines_and_frame_types_share_a_function():
    chunk = Chunk().sample([frame("A.f", 3)]).sample([frame("A.f", -1, "JIT compiled", "(I)V")])
    assert [row["self"] for row in top(chunk.bytes())["functions"]] == [2]
    assert weighed(chunk, "--by", "category")[1] == {"Interpreted": 1, "JIT compiled": 1}


def test_inlined_methods_take_the_self_weight():
    assert weighed(jdk_chunk())[1] == {"app.Grid.at": 1, "app.Main.run": 1}


def test_native_code_is_named_by_symbol_and_library():
    chunk = async_profiler_chunk()
    chunk.sample([frame("java/io/File.open0", 0, "Native")], "profiler.WallClockSample", samples=1)
    rows = {row["name"]: row["library"] for row in top(chunk.bytes())["functions"]}
    assert rows["read"] == "libc.so.6" and not rows["java.io.File.open0"]


def test_only_execution_samples_count_by_default():
    chunk = Chunk().sample("A.java").sample("A.native", "jdk.NativeMethodSample")
    assert weighed(chunk)[1] == {"A.java": 1}
    assert weighed(chunk, "--weight", "jdk.NativeMethodSample")[1] == {"A.native": 1}


def test_jdk_samples_are_not_offered_as_time():
    assert "samples, alloc, " in refusal(jdk_chunk().bytes(), "--weight", "cpu", status=USAGE)


def test_allocation_samples_win_over_buffer_events():
    chunk = Chunk().sample("A.in", "jdk.ObjectAllocationInNewTLAB", allocationSize=8, tlabSize=512)
    chunk.sample("A.out", "jdk.ObjectAllocationOutsideTLAB", allocationSize=9000)
    assert weighed(chunk) == ("bytes", {"A.in": 512, "A.out": 9000})
    chunk.sample("A.sampled", "jdk.ObjectAllocationSample", weight=2**33)
    assert weighed(chunk, "--weight", "alloc") == ("bytes", {"A.sampled": 2**33})


def test_the_default_weight_may_first_appear_in_a_later_chunk():
    early = Chunk().sample("A.new", "jdk.ObjectAllocationSample", weight=64).bytes()
    data = early + Chunk().sample("A.run").bytes() + early
    assert weighed(data) == ("samples", {"A.run": 1})
    assert weighed(data, "--weight", "alloc") == ("bytes", {"A.new": 128})


def test_wall_clock_events_stand_for_several_samples():
    assert weighed(async_profiler_chunk()) == ("samples", {"read": 3})
    assert weighed(async_profiler_chunk(), "--weight", "wall") == ("nanoseconds", {"read": 3e6})


def test_cpu_time_events_have_their_own_period():
    chunk = Chunk().sample("A.f", "jdk.CPUTimeSample", samplingPeriod=TICKS_PER_SECOND // 100)
    assert weighed(chunk, "--weight", "cpu") == ("nanoseconds", {"A.f": 10**7})


@pytest.mark.parametrize("engine, other", [("cpu", "wall"), ("wall", "cpu")])
def test_async_profilers_engine_says_what_time_it_is(engine, other):
    chunk = Chunk().setting("jdk.ActiveRecording", "event", engine).sample("A.f")
    chunk.setting("jdk.ExecutionSample", "interval", "5000")
    assert weighed(chunk, "--weight", engine) == ("nanoseconds", {"A.f": 5000})
    refusal(chunk.bytes(), "--weight", other, status=USAGE)


def test_selection_by_state_thread_and_time():
    first = Chunk().sample("A.run", thread={"osName": "GC", "osThreadId": 9})
    first.sample("A.nap", seconds=1.5, state="STATE_SLEEPING")
    data = first.bytes() + Chunk(start_seconds=3).sample("A.late").bytes()
    assert weighed(data, "--on-cpu")[1] == {"A.run": 1, "A.late": 1}
    assert weighed(data, "--thread", "GC")[1] == {"A.run": 1}
    assert weighed(data, "--time", "1s..2s")[1] == {"A.nap": 1}


def test_truncated_stacks_are_warned_about():
    chunk = Chunk().sample("A.f", truncated=True).sample("A.f").sample("A.g").sample("A.h")
    message = warning(top(chunk.bytes()), "truncated-stacks")
    assert "25%" in message and "stackdepth" in message
    assert "truncated-stacks" not in codes(top(jdk_chunk().bytes()))


def test_losses_are_warned_about():
    result = top(jdk_chunk().sample("A.f", stackTrace=7).add("jdk.DataLoss", amount=640).bytes())
    assert result["total"] == 2 and "1 events" in warning(result, "missing-stacks")
    assert "640 bytes" in warning(result, "lost-samples")


def test_an_unfinished_chunk_is_read_as_far_as_it_goes():
    whole, unfinished = Chunk().sample("A.f").bytes(), Chunk().sample("B.g").bytes(finished=False)
    for data in whole + unfinished + b"\x99", unfinished + whole:
        assert weighed(data)[1] == {"A.f": 1, "B.g": 1}
        assert "cut-short" in codes(top(data))
    for length in 2, 40, 200:
        result = top(whole + whole[:length])
        assert result["total"] == 1 and str(len(whole)) in warning(result, "cut-short")


def test_a_recording_cut_before_its_pools_is_refused():
    chunk = Chunk().sample("A.f")
    length = 68 + len(chunk.metadata()) + len(chunk.events[0])
    assert "cut short" in refusal(chunk.bytes()[:length])


def test_a_stack_of_100000_frames():
    chunk = Chunk()
    method = chunk.constant("jdk.types.Method", frame("A.f")["method"])
    assert weighed(chunk.sample([{"method": method}] * 100_000))[1] == {"A.f": 1}


def with_pool(types, name, entries):
    chunk = Chunk(types=types).sample("A.f")
    chunk.used |= set(types)
    chunk.events.append(event(1, bytes(4) + b"\1" + varint(chunk.ids.get(name, 999)) + entries))
    return chunk.bytes()


@pytest.mark.parametrize(
    "data, cause",
    [
        (with_pool({"Loop": "next:Loop"}, "Loop", b"\1\1"), "constant pool"),
        (with_pool({"E": "", "L": "all:E[]"}, "L", b"\1\1" + varint(2**60)), "constant pool"),
        (with_pool({}, "long", varint(2**60)), "constant pool"),
        (with_pool({}, "Undeclared", b"\1\1\1"), "metadata lacks"),
        (Chunk().sample("A.f").bytes() + b"garbage", "start of a JFR chunk"),
        (b"FLR\0\0\0\0\x09" + bytes(80), "version"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_refused(data, cause):
    assert cause in refusal(data)


def allocate(chunk, stack, weight, seconds, thread="main"):
    return chunk.sample(stack, "jdk.ObjectAllocationSample", thread, seconds, weight=weight)


def test_a_threads_first_allocation_sample_is_cut_to_a_usual_weight():
    early, late = Chunk(), Chunk(start_seconds=10)
    allocate(early, "A.large", 200, 2)
    allocate(early, "A.small", 2**32, 1)  # the earliest, though not the first written
    allocate(late, "A.large", 9000, 1)
    allocate(late, "A.large", 200, 2)
    result = top(early.bytes() + late.bytes())
    assert weights(result) == {"A.small": 200, "A.large": 9400}
    assert "4.00 GiB" in warning(result, "before-recording")


@pytest.mark.parametrize("parent, weight", [({"osThreadId": 4}, 5000), (0, 10)])
def test_a_thread_that_began_in_the_recording_keeps_its_first_allocation(parent, weight):
    worker = {"javaName": "worker", "osThreadId": 77}
    chunk = allocate(allocate(Chunk(), "A.main", 10, 1), "A.main", 10, 2)
    allocate(chunk, "A.task", 5000, 3, worker)
    chunk.add("jdk.ThreadStart", thread=worker, parentThread=parent)
    assert weighed(chunk)[1] == {"A.main": 20, "A.task": weight}


def test_virtual_threads_have_no_first_allocation_of_their_own():
    chunk = Chunk()
    for number, weight in enumerate([10, 10, 10, 5000], 1):
        allocate(chunk, "A.task", weight, number, {"javaThreadId": number})
    assert weighed(chunk)[1] == {"A.task": 5030}


@pytest.mark.parametrize(
    "engine, wall, kind, total",
    [
        ("cpu", "0", "profiler.WallClockSample", 50e6),
        (None, "0", "profiler.WallClockSample", 50e6),
        (None, "7000000", "jdk.ExecutionSample", 7e6),
    ],
)
def test_the_wall_option_sets_the_interval(engine, wall, kind, total):
    chunk = Chunk().setting("jdk.ActiveRecording", "event", engine)
    chunk.setting("jdk.ExecutionSample", "wall", wall).sample("A.nap", kind, samples=1)
    assert weighed(chunk, "--weight", "wall") == ("nanoseconds", {"A.nap": total})


def test_a_run_of_sleeping_samples_is_spread_over_its_time():
    span = 10 * TICKS_PER_SECOND
    chunk = Chunk().sample("A.nap", "profiler.WallClockSample", samples=200, timeSpan=span)
    assert weighed(chunk, "--time", "4s..5s")[1] == {"A.nap": 20}
