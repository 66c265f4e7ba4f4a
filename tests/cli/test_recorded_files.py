"""What is read from the files of `profq record`, which have all of each thread's time."""

import random

import pytest
from fixtures import firefox
from fixtures.firefox import Thread
from harness import USAGE, as_bytes, codes, on, run, top, warning, weights

MS = 10**6
JOIN = ["main", "pthread_join"]


def ran(ms, stack, ready=0, kernel=0):
    """Milliseconds. With `kernel` it is time that gave no sample."""
    cpu = kernel or 1
    return {"ms": ms, "stack": stack, "samples": int(not kernel), "cpu": cpu, "wall": cpu + ready}


def waited(ms, stack, length):
    return {"ms": ms, "stack": stack, "samples": 0, "wait": length, "wall": length}


def thread(rows, number):
    def column(key):
        return [row[key] * MS if key in row else None for row in rows]

    columns = {"weight": [row["samples"] for row in rows]}
    times = [row["ms"] for row in rows]
    columns["timeDeltas"] = [now - last for last, now in zip([0, *times], times)]
    columns["threadCPUDelta"] = [cpu or 0 for cpu in column("cpu")]
    columns["profq"] = {
        "state": [2 if "wait" in row else 1 for row in rows],
        "duration": column("wait"),
        "weights": [{}, *({"weight": column(key)} for key in ("cpu", "wait", "wall"))],
    }
    return Thread([row["stack"] for row in rows], columns=columns, name=f"t{number}")


def recorded(*threads, ms=1000, warnings=()):
    described = [{"name": "samples", "unit": "samples", "cpu": True, "warnings": warnings}]
    for name in "cpu", "wait", "wall":
        described.append({"name": name, "unit": "nanoseconds", "cpu": name != "wait"})
    extension = {"times": True, "interval": MS, "duration": ms * MS, "unwound": True}
    return firefox.profile(
        [thread(rows, number) for number, rows in enumerate(threads)],
        version=60,
        profq=extension | {"weights": described},
        importedFrom="profq record (perf_event_open)",
        sampleUnits={"threadCPUDelta": "ns"},
    )


def sleeper(**how):
    work = [ran(600, ["main", "a"]), ran(700, ["main", "b"]), ran(750, ["[kernel]"], kernel=48)]
    return recorded([waited(0, ["main", "nap"], 600), *work], **how)


def test_all_weights_count_from_the_start_of_the_recording():
    for weight in "samples", "cpu", "wall":
        assert [*weights(top(sleeper(), "--weight", weight, "--time", "650ms..710ms"))] == ["b"]
    spans = "--before-time", "0..1s", "--after-time", "2s..3s"
    refused = run("diff", "-", *spans, stdin=as_bytes(sleeper()), status=USAGE)
    assert "lasts 1.00 s" in refused.stderr


def test_a_converted_span_starts_at_zero():
    words = "convert", "-", "--to", "firefox", "--time", "650ms.."
    copy = run(*words, stdin=as_bytes(sleeper())).stdout
    assert weights(top(copy, "--time", "40ms..60ms")) == {"b": 1}


@pytest.mark.parametrize("weight", ["samples", "cpu", "wait", "wall"])
def test_each_weight_converts_to_json_lines_with_its_times(weight):
    copy = run("convert", "-", "--to", "jsonl", "--weight", weight, stdin=as_bytes(sleeper()))
    for span in "0s..", "300ms..650ms":
        expected = weights(top(sleeper(), "--weight", weight, "--time", span))
        assert expected and weights(top(copy.stdout, "--time", span)) == expected


def test_unsampled_kernel_time_counts_as_cpu():
    result = on("summary", sleeper(warnings=[["kernel-unsampled", "96% was in the kernel"]]))
    assert "only 50.0 ms of CPU" in warning(result, "mostly-waiting")
    in_kernel = recorded([ran(1, ["main"]), ran(999, ["[kernel]"], kernel=990)])
    assert "mostly-waiting" not in codes(on("summary", in_kernel))


def starved(main):
    work = [ran(ms, ["start", "crunch"], ready=9) for ms in range(0, 1000, 10)]
    return recorded(main, work)


def test_starved_threads_beside_an_idle_one_are_a_busy_machine():
    profile = starved([waited(0, JOIN, 1000)])
    assert {"busy-machine", "mostly-waiting"} & {*codes(on("summary", profile))} == {"busy-machine"}
    assert "on 1 of 2 threads" in run("-", stdin=as_bytes(profile)).stdout
    wall = codes(on("summary", starved([ran(0, ["main"])]), "--weight", "wall"))
    assert {"busy-machine", "mostly-waiting"} & {*wall} == {"busy-machine"}


def test_a_program_that_only_idles_is_not_starved():
    profile = recorded([ran(0, ["main"]), waited(1, JOIN, 990)])
    assert "mostly-waiting" in codes(on("summary", profile))


def test_off_cpu_goes_by_what_no_idle_leaves():
    profile = starved([waited(0, JOIN, 1000)])
    assert "off-cpu" in codes(top(profile, "--weight", "wall"))
    assert "off-cpu" not in codes(top(profile, "--weight", "wall", "--no-idle"))


def test_timed_waits_are_not_few_samples():
    assert "few-samples" in codes(top(sleeper()))
    for weight in "wait", "wall":
        assert "few-samples" not in codes(top(sleeper(), "--weight", weight))


def test_the_viewers_markers_of_long_waits_are_not_listed():
    copy = run("convert", "-", "--to", "firefox", stdin=as_bytes(sleeper())).stdout
    assert '"Waiting"' in copy and on("timeline", copy)["markers"] == []


def test_a_second_first_frame_is_not_taken_for_a_cut_stack():
    profile = recorded([ran(0, ["_dl_start"]), ran(1, ["_start"])])
    assert "truncated-stacks" not in codes(top(profile))


def test_a_starved_program_has_no_spike_when_it_gets_a_core():
    chance = random.Random(1)
    times = sorted({*range(0, 10000, 10), *range(5000, 5100)})
    rows = [
        ran(now, ["main", chance.choice("ab")], ready=max(now - last - 1, 0))
        for last, now in zip([0, *times], times)
    ]
    phases = on("timeline", recorded(rows, ms=10000))["phases"]
    assert [phase["kind"] for phase in phases] == ["phase"]
