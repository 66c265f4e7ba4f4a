"""perf.data: its layouts, its events, and what is mapped where at each moment."""

import gzip
import random

import pytest
from fixtures import perf_data as perf
from fixtures.jit import Jitdump
from fixtures.perf_data import KERNEL, PID, TEXT, USER, USUAL, Event, Recording, busy, simple
from harness import USAGE, codes, refusal, run, stacks, top, warning, weights

BUSY = {"0x5020;0x8010": 5, "0x5010;[kernel];[kernel]": 7}


def saved(folder, content, name="perf.data"):
    (folder / name).write_bytes(content)
    return folder / name


def libraries(profile, *args):
    return weights(top(profile, "--by", "library", *args))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("attr_size", [80, 136])
def test_every_way_in_gives_the_same(tmp_path, order, attr_size):
    recording = busy(order=order, attr_size=attr_size)
    for content in (recording.file(), recording.file(word_bits=32), recording.pipe()):
        for profile in (content, gzip.compress(content), saved(tmp_path, content)):
            assert stacks(profile) == BUSY


def test_an_old_pipe_may_not_state_the_size_of_an_attr():
    content = bytearray(busy(attr_size=64).pipe())
    assert content[28:32] == bytes([64, 0, 0, 0])
    content[28] = 0
    assert stacks(bytes(content)) == BUSY


@pytest.mark.parametrize("how", [{}, {"order": ">"}])
def test_event_names_behind_the_records_are_found_without_seeking(how):
    recording = simple(Event("mine", perf.CYCLES), **how).sample(0x1010, period=3)
    for content in (recording.file(), recording.file(word_bits=32), recording.pipe()):
        assert top(content, "--weight", "mine")["total"] == 3


@pytest.mark.parametrize("kind", [81, 83])
def test_compressed_records_are_one_stream(kind):
    assert stacks(busy().compress(kind, piece=37).file()) == BUSY
    assert "cut-short" not in codes(top(busy().compress(kind).pipe()))


def test_compressed_records_are_bounded():
    # Zeros are no records, so the filler is a byte that makes a header of an unknown type.
    bomb = perf.ZSTD_START + perf.zstd_block(b"\x70", kind=1, size=0x7070) * 200
    assert "--max-input" in refusal(simple().record(81, bomb).pipe(), "--max-input", "1M")
    assert "damaged" in refusal(simple().record(81, b"not zstd").pipe())


def test_fields_are_in_file_order():
    every = USUAL | perf.IDENTIFIER | perf.ADDR | perf.ID | perf.STREAM_ID | perf.CPU | perf.RAW
    event = Event(fields=every | perf.READ | perf.BRANCHES, read_fields=perf.READ_TIMES)
    recording = simple(event).sample(0x1010, 0x1021, period=9, counters=[1, 2, 3], calls=[0x1030])
    assert stacks(recording.file()) == {"0x5020;0x5010": 9}


def test_bytes_outside_a_record_are_passed_over():
    recording = simple()
    recording.record(66, recording.pack("II", 16, 0), payload=b"\xff" * 16)
    recording.record(71, recording.words(8, 0), payload=bytes(8)).record(200, bytes(8))
    result = top(recording.sample(0x1010).pipe())
    assert result["total"] == 1 and "8 bytes" in warning(result, "hardware-trace")


def test_a_sample_without_a_chain_is_its_own_address():
    recording = simple(Event(fields=perf.IP | perf.TID | perf.TIME, rate=250)).sample(0x1010)
    result = top(recording.file())
    assert weights(result) == {"0x5010": 4_000_000} and result["unit"] == "nanoseconds"
    assert "perf record -g" in warning(result, "no-call-chains")


def test_a_fixed_period_stands_in():
    event = Event("cycles", perf.CYCLES, USUAL & ~perf.PERIOD, rate=77, by_frequency=False)
    result = top(simple(event).sample(0x1010).file())
    assert (result["total"], result["unit"]) == (77, "count")


def test_stray_numbers_in_a_user_chain_are_not_the_kernel():
    content = simple().sample(0x1010, TEXT + 0x111, KERNEL, 0).file()
    assert stacks(content) == {"0x0;[unknown];0x5010": 1}


def test_guest_addresses_are_not_looked_up_in_the_host():
    assert stacks(simple().sample(perf.GUEST_KERNEL, 0x1010).file()) == {"[guest kernel]": 1}


def test_deferred_user_chains_join_their_samples():
    recording = simple().sample(KERNEL, TEXT, perf.DEFERRED, 5, period=1)
    recording.sample(KERNEL, TEXT, perf.DEFERRED, 6, period=2, tid=PID + 1)
    recording.deferred_chain(5, 0x1010, 0x1021)
    assert stacks(recording.file()) == {"0x5020;0x5010;[kernel]": 1, "[kernel]": 2}


def test_the_processors_record_of_calls_replaces_frame_pointers():
    event = Event(fields=USUAL | perf.BRANCHES, branch_fields=1 << 11)
    recording = simple(event).sample(0x1010, 0xBAD, calls=[0x1020, 0x1030])
    assert stacks(recording.file()) == {"0x5030;0x5020;0x5010": 1}


def several_events(id_field):
    kinds = {"dummy:HG": perf.DUMMY, "idle": (0, 3), "cycles:Pu": perf.CYCLES}
    kinds |= {"cpu-clock": perf.CPU_CLOCK, "sched:sched_switch": perf.TRACEPOINT}
    recording = simple(*(Event(name, kind, USUAL | id_field) for name, kind in kinds.items()))
    recording.sample(0x1030, event=3, period=1000).sample(0x1040, event=4)
    return recording.sample(0x1010, event=2, period=20).sample(0x1020, event=2, period=30)


@pytest.mark.parametrize("id_field", [perf.ID, perf.IDENTIFIER])
def test_events_are_never_added_together(id_field):
    content = several_events(id_field).file()
    result = top(content)
    assert weights(result) == {"0x5010": 20, "0x5020": 30} and result["unit"] == "count"
    assert "cpu-clock (1 samples)" in warning(result, "other-events")
    totals = {"samples": 2, "cycles": 50, "cycles:Pu": 50, "cpu": 1000, "sched:sched_switch": 1}
    assert {name: top(content, "--weight", name)["total"] for name in totals} == totals
    assert "other-events" not in codes(top(content, "--weight", "cpu-clock"))
    assert "cycles:Pu" in refusal(content, "--weight", "sched", status=USAGE)


def test_a_name_without_modifiers_must_be_unambiguous():
    events = [Event(name, perf.CYCLES, USUAL | perf.ID) for name in ("cycles:u", "cycles:k")]
    content = simple(*events).sample(0x1010).file()
    assert "cycles:u, cycles:k" in refusal(content, "--weight", "cycles", status=USAGE)


def hybrid(*names, kinds=None):
    """Each event has one sample, of period 1, 10, 100 and so on. The last comes first."""
    kinds = kinds or [perf.CYCLES] * len(names)
    recording = simple(*(Event(name, kind, USUAL | perf.ID) for name, kind in zip(names, kinds)))
    for index in reversed(range(len(names))):
        recording.sample(0x1010, event=index, period=10**index)
    return recording


@pytest.mark.parametrize(
    "names",
    [
        ("cpu_atom/cycles/P", "cpu_core/cycles/P"),
        ("cpu_core/cycles:Pu/", "cpu_atom/cycles:Pu/"),
        ("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"),
    ],
)
def test_kinds_of_core_are_one_event(names):
    content = hybrid(*names).file()
    assert top(content)["total"] == 11 and "other-events" not in codes(top(content))
    totals = {"samples": 2, "cycles": 11, names[0]: 1, names[1]: 10}
    assert {name: top(content, "--weight", name)["total"] for name in totals} == totals


def test_kinds_of_core_are_known_without_the_names_of_events():
    kinds = [(0, 10 << 32), (0, 4 << 32), (0, 4 << 32 | 1)]
    content = hybrid("a", "b", "c", kinds=kinds).file(finished=False)
    assert top(content)["total"] == top(content, "--weight", "cycles")["total"] == 11


def test_only_the_same_event_is_added_across_cores():
    atom, core = "cpu_atom/cycles/", "cpu_core/cycles/"
    assert top(hybrid(atom, core, atom, core).file())["total"] == 11
    assert top(hybrid(atom + "u", core + "k", core + "u").file())["total"] == 101
    assert top(hybrid("cpu_atom/event=0x3c/", "cpu_core/event=0x3c/").file())["total"] == 1
    assert top(hybrid("uncore_imc_0/reads/", "uncore_imc_1/reads/").file())["total"] == 1


def test_waits_may_be_inside_the_raw_field():
    fields = perf.IP | perf.TID | perf.TIME | perf.PERIOD | perf.RAW
    recording = simple(Event("offcpu-time", (1, 10), fields))
    wait = recording.pack("II", PID, PID) + recording.words(900, 3, USER, 0x1010, 0x1021, 0)
    recording.sample(KERNEL, TEXT, pid=PID + 5, raw=wait + bytes(4))
    result = top(recording.file(), "--pid", PID)
    assert (result["unit"], result["total"]) == ("nanoseconds", 900)
    assert stacks(recording.file()) == {"0x5020;0x5010": 900}
    assert "no-call-chains" not in codes(result)
    assert "too short" in refusal(recording.sample(0x1010, raw=wait[:28]).file())


@pytest.mark.parametrize(
    "limit, depth, is_cut",
    [
        (0, 127, True),
        (0, 126, False),
        (0, 200, False),
        (0, 512, True),
        (20, 20, True),
        (200, 127, False),
    ],
)
def test_chains_that_stop_at_the_limit(limit, depth, is_cut):
    recording = simple(Event(chain_limit=limit)).sample(0x1020)
    result = top(recording.sample(KERNEL, TEXT, USER, *[0x1010] * (depth - 1)).file())
    messages = [w["message"] for w in result["warnings"] if "perf_event_max_stack" in w["message"]]
    assert len(messages) == is_cut
    if is_cut:
        assert codes(result).count("truncated-stacks") == 1
        assert "50.0% of stacks" in messages[0] and f"{depth} frames" in messages[0]


def test_samples_of_no_known_event_are_reported():
    recording = several_events(perf.IDENTIFIER)
    recording.events = recording.events[:4]
    assert "1 samples" in warning(top(recording.file()), "skipped-samples")


def test_group_reads_weigh_what_each_counter_gained():
    layout = perf.READ_GROUP | perf.READ_ID | perf.READ_TIMES | perf.READ_LOST
    fields = USUAL | perf.ID | perf.READ
    recording = simple(Event("a", perf.CYCLES, fields, layout), Event("b", (0, 1), fields, layout))
    for address, a, b in [(0x1010, 10, 100), (0x1020, 30, 100), (0x1030, 60, 500)]:
        recording.sample(address, counters=[2, 0, 0, a, 100, 0, b, 101, 0])
    assert stacks(recording.file()) == {"0x5010": 10, "0x5020": 20, "0x5030": 30}
    assert stacks(recording.file(), "--weight", "b") == {"0x5010": 100, "0x5030": 400}


def test_losses_are_counted_once():
    recording = simple().sample(0x1010)
    recording.side_record(2, recording.words(100, 3), 0, None)
    recording.side_record(13, recording.words(3), 0, 0)
    assert "3 samples (75.0%)" in warning(top(recording.file()), "lost-samples")


def test_records_are_replayed_in_time_order():
    recording = Recording().sample(0x1010, time=20, period=1).sample(0x1010, time=40, period=2)
    recording.end_round().mmap("/missing/old", 0x1000, time=10).mmap(
        "/missing/new", 0x1000, time=30
    )
    assert libraries(recording.end_round().file()) == {"old": 1, "new": 2}


def test_a_fork_copies_mappings_and_an_exec_clears_them():
    child = PID + 1
    recording = simple().fork(child, child).mmap("/missing/later (deleted)", 0x1000)
    recording.sample(0x1010, period=1).sample(0x1010, pid=child, period=2)
    recording.comm("next", child, is_exec=True).sample(0x1010, pid=child, period=4)
    assert stacks(recording.file()) == {"0x10": 1, "0x5010": 2, "0x1010": 4}
    assert {"later": 1, "app": 2}.items() <= libraries(recording.file()).items()


def test_mappings_overlay_each_other_as_in_a_simple_model():
    chance, recording, spaces, expected = random.Random(1), Recording(), {PID: {}}, {}
    for step in range(3000):
        pid, start = chance.choice(list(spaces)), chance.randrange(1, 200)
        if step % 100 == 99:
            spaces[PID + step] = dict(spaces[pid])
            recording.fork(PID + step, PID + step, parent=pid)
        elif step % 2:
            size, offset = chance.randrange(1, 30), step * 1000
            spaces[pid] |= {start + at: offset + at for at in range(size)}
            recording.mmap("/missing/app", start, size, offset, pid=pid)
        else:
            name = hex(spaces[pid].get(start, start))
            expected[name] = expected.get(name, 0) + 1
            recording.sample(start, pid=pid)
    assert stacks(recording.file()) == expected


def test_threads_are_named_as_they_were_at_the_time():
    worker = PID + 1
    recording = simple().fork(PID, worker).sample(0x1010, tid=worker, period=1)
    recording.comm("worker", tid=worker).sample(0x1010, tid=worker, period=2)
    assert top(recording.file(), "--thread", "worker")["total"] == 2
    assert top(recording.file(), "--pid", PID)["total"] == 3


def test_times_select_samples():
    recording = simple().sample(0x1010, time=10**9).sample(0x1020, time=3 * 10**9)
    assert stacks(recording.file(), "--time", "1s..5s") == {"0x5020": 1}


def test_categories():
    content = busy().sample(0x1010, period=11).file()
    assert weights(top(content, "--by", "category")) == {"JIT": 5, "Kernel": 7, "User": 11}


def test_generated_code_has_the_name_it_had_at_the_time(tmp_path):
    dump = Jitdump(PID).load(5000, 0x8000, "first").load(7000, 0x8000, "second", index=1)
    path = saved(tmp_path, bytes(dump), f"jit-{PID}.dump")
    recording = simple().mmap(str(path), 0x9000).mmap("//anon", 0x8000)
    recording.sample(0x8010, time=6000, period=1).sample(0x8010, time=8000, period=2)
    assert stacks(recording.file()) == {"first": 1, "second": 2}


@pytest.mark.parametrize("junk", [b"", bytes(24), b"\x09\0\0"])
def test_a_recording_that_was_killed_is_read(tmp_path, junk):
    content = busy().file(finished=False) + junk
    for profile in (content, saved(tmp_path, content)):
        result = top(profile)
        assert result["total"] == 12 and "did not finish" in warning(result, "cut-short")


def test_a_cut_file_is_read_as_far_as_it_goes(tmp_path):
    records_end = len(busy().file(finished=False))
    cuts = [(busy().file()[: records_end - 20], 5), (busy().file()[: records_end + 20], 12)]
    for content, total in cuts + [(busy().pipe()[:-20], 5)]:
        for profile in (content, saved(tmp_path, content)):
            result = top(profile)
            assert result["total"] == total and codes(result).count("cut-short") == 1


def test_refusals_name_the_cause():
    assert "directory format" in refusal(busy().file(more_features={24: bytes(8)}))
    assert "first version" in refusal(b"PERFFILE" + bytes(200))
    assert "inside its header" in refusal(busy().file()[:50])
    assert "too short for its fields" in refusal(simple().record(9, bytes(16)).file())
    damaged = simple()
    damaged.data += bytes(8)
    assert "cannot have 0 bytes" in refusal(damaged.file())


def in_kernel(shift=0):
    recording = simple().kernel_mmap(start=TEXT + shift)
    recording.kernel_mmap("/lib/modules/snd-pcm.ko.xz", 0xFFFFFFFFC0000000)
    recording.sample(KERNEL, TEXT + shift + 0x200, TEXT + shift + 0x200, USER, 0x1010, period=1)
    recording.sample(KERNEL, TEXT + shift + 0x310, period=2)
    return recording.sample(KERNEL, 0xFFFFFFFFC0001010, period=4)


@pytest.fixture
def kallsyms(tmp_path):
    return "--kallsyms", saved(tmp_path, perf.KALLSYMS.encode(), "kallsyms")


def test_kallsyms_names_the_kernel_and_its_modules(kallsyms):
    content = in_kernel().file()
    assert stacks(content, *kallsyms) == {
        "0x5010;do_syscall;read_file": 1,
        "[kernel]": 2,
        "play": 4,
    }
    assert libraries(content, *kallsyms)["snd-pcm.ko.xz"] == 4
    assert weights(top(content, *kallsyms, "--no-symbols")) == {"[kernel]": 7}


@pytest.mark.parametrize("shift", [0x200000, -0x200])
def test_kallsyms_of_another_boot_is_shifted(kallsyms, shift):
    named = stacks(in_kernel(shift).file(), *kallsyms)
    assert named == {"0x5010;do_syscall;read_file": 1, "[kernel]": 6}


def test_kallsyms_serves_other_formats(kallsyms):
    text = "app 1 1.0: 3 cycles:\n\tffffffff81000210 [unknown] ([kernel.kallsyms])\n\n"
    assert weights(top(text, *kallsyms)) == {"read_file": 3}


def test_this_machines_kernel_does_not_name_another():
    content = in_kernel().build_id("[kernel.kallsyms]", b"\x42" * 20).file()
    assert weights(top(content)) == weights(top(in_kernel().file())) == {"[kernel]": 7}


def test_bpf_programs_bring_their_names():
    start = 0xFFFFFFFFC0100000
    recording = simple().kernel_symbol("bpf_prog_1_filter", start, 0x40).sample(KERNEL, start + 8)
    assert stacks(recording.file()) == {"bpf_prog_1_filter": 1}


def test_unusable_kallsyms_is_refused(tmp_path):
    cases = {
        b"0000000000000000 T _text\n": "every address is 0",
        b"text\n": "line 1",
        b"": "no sym",
    }
    for content, cause in cases.items():
        assert cause in refusal(in_kernel().file(), "--kallsyms", saved(tmp_path, content))
    run("top", "-", "--kallsyms", tmp_path / "absent", stdin=in_kernel().file(), status=3)
