"""`timeline`. tests/unit/test_episodes.c measures how often its findings are wrong."""

import csv
import io
import shlex

import pytest

from fixtures import firefox
from fixtures.firefox import Thread
from fixtures.schedules import SERVING, program, staged, stalling
from harness import USAGE, as_bytes, codes, on, run, top, weights
from terminal import Terminal

MS = 1e6


def timeline(profile, *args):
    return on("timeline", profile, *args)


def story(result, kind):
    return [
        (each["name"], each["start"] / MS, each["end"] / MS)
        for each in result["phases"]
        if each["kind"] == kind
    ]


def lines(result):
    return {row["name"]: row["weights"] for row in result["rows"] if any(row["weights"])}


def sums(result):
    return {name: sum(line) for name, line in lines(result).items()}


def text(profile, *args, **how):
    return run("timeline", "-", *args, stdin=as_bytes(profile), **how)


def test_slices_and_lines_hold_what_ran_in_them():
    result = timeline(staged(), "--slices", 10)
    assert result["duration"] == 2000 * MS and not result["thinned"]
    assert [each["start"] for each in result["slices"]] == [200 * MS * i for i in range(10)]
    assert [each["weight"] for each in result["slices"]] == [400] * 3 + [200] * 2 + [400] * 4 + [
        402
    ]
    assert [each["busy"] for each in result["slices"]][2:6] == [2, 1, 1, 2]
    assert lines(result)["merge"] == [0] * 3 + [200] * 2 + [0] * 5
    by_thread = lines(timeline(staged(), "--slices", 10, "--by", "thread"))
    assert by_thread["t11 (11)"] == [200] * 3 + [0] * 2 + [200] * 4 + [201]


@pytest.mark.parametrize("sort", ["self", "total"])
@pytest.mark.parametrize(
    "options",
    ["", "--by category", "--focus lookup", "--hide hash", "--time 1s..1.5s", "--weight cpu"],
)
def test_lines_add_up_to_the_figures_of_top(options, sort):
    result, ranked = (
        on(name, stalling(), *options.split(), "--sort", sort) for name in ("timeline", "top")
    )
    assert sums(result) == weights(ranked, sort)
    assert sum(each["weight"] for each in result["slices"]) == ranked["total"]


def test_a_spike_is_named_by_its_own_function_and_not_by_the_helper():
    result = timeline(stalling())
    assert story(result, "spike") == [("rebuild", 1200, 1300)] and len(story(result, "phase")) == 1


def test_every_range_selects_exactly_its_episode():
    for profile in (staged(), stalling()):
        for episode in timeline(profile)["phases"]:
            assert top(profile, "--time", episode["time"])["total"] == episode["weight"]


def test_phases_and_the_stretch_on_one_core():
    result = timeline(staged())
    assert story(result, "phase") == [("scan", 0, 600), ("merge", 600, 1000), ("write", 1000, 2000)]
    assert [each["serial"] for each in result["phases"]] == [False, True, False]
    within = timeline(staged(), "--time", "0.5s..0.8s")
    assert story(within, "phase") == [("scan", 500, 600), ("merge", 600, 800)]


def test_a_stretch_on_one_core_is_found_where_the_functions_stay_the_same():
    result = timeline(program([(3000, SERVING)], [(1000, SERVING), (1000, []), (1000, SERVING)]))
    (serial,) = (each for each in result["phases"] if each["serial"])
    assert (serial["start"], serial["end"]) == pytest.approx((1000 * MS, 2000 * MS), abs=50 * MS)


def at_100_hz(ticks_by_thread):
    return "".join(
        f"app 1/{tid} {100 + tick / 100:.6f}: 10000000 cpu-clock:\n\t400 work+0x1 (/app)\n\n"
        for tick in range(100)
        for tid, ticks in enumerate(ticks_by_thread, 1)
        if tick in ticks
    )


def test_a_stretch_on_one_core_is_found_among_few_samples():
    pausing = [*range(30), *range(70, 100)]
    result = timeline(at_100_hz([range(100), pausing, pausing]))
    (serial,) = (each for each in result["phases"] if each["serial"])
    assert (serial["start"], serial["end"]) == pytest.approx((300 * MS, 700 * MS), abs=20 * MS)


@pytest.mark.parametrize("options", [[], ["--time", "0.5s..0.6s"]])
def test_a_thread_uses_one_core_however_short_the_slices(options):
    result = timeline(at_100_hz([range(100)]), *options)
    assert [each["busy"] for each in result["slices"]] == pytest.approx([1] * 48, abs=0.001)


def test_a_thread_that_is_kept_waiting_for_a_moment_is_no_news():
    paused = [(1500, ["produce", "pack"]), (150, []), (1350, ["produce", "pack"])]
    assert len(timeline(program([(3000, SERVING)], paused))["phases"]) == 1


def test_repeats_are_grouped_with_their_period():
    profile = program([(230, SERVING), (20, ["flush"]), (250, SERVING)] * 8)
    spikes = [each for each in timeline(profile)["phases"] if each["kind"] == "spike"]
    assert [each["start"] / MS for each in spikes] == list(range(230, 4000, 500))
    assert {(each["name"], each["repeats"], each["period"]) for each in spikes} == {
        ("flush", 8, 500 * MS)
    }
    assert "8 500 ms 160 ms 20.0 ms 0.23s..0.25s 100.0% flush" in " ".join(
        text(profile).stdout.split()
    )


def test_the_steps_of_a_slow_loop_are_no_spikes():
    profile = program([(50, ["physics"]), (35, ["draw"]), (12, ["input"])] * 40)
    assert "One phase, and no spike" in text(profile).stdout


def test_stages_that_come_back_are_phases():
    result = timeline(program([(400, ["load"]), (600, ["solve"])] * 3))
    assert [name for name, *_ in story(result, "phase")] == ["load", "solve"] * 3


def test_many_phases_make_way_for_the_calls_that_they_are_parts_of():
    parts = [(300, [f"{stage};{stage}_{part}"]) for stage in ("parse", "check") for part in "ab"]
    others = [(300, [name]) for name in ("bind", "fold", "emit", "link")]
    names = [name for name, *_ in story(timeline(program(parts + others)), "phase")]
    assert names == ["parse", "check", "bind", "fold", "emit", "link"]


def test_among_many_bursts_only_the_far_longer_is_a_spike():
    lengths = [25] * 5 + [200] + [25] * 5
    steps = [[(300, SERVING), (length, [f"job{i}"])] for i, length in enumerate(lengths)]
    result = timeline(program([step for pair in steps for step in pair] + [(300, SERVING)]))
    assert [name for name, *_ in story(result, "spike")] == ["job5"]


def test_a_blocked_stall_is_found_beside_idle_threads():
    main = [(1000, SERVING), (150, ["save;wait"]), (1000, SERVING)]
    result = timeline(program(main, *[[(2150, ["pool;wait"])]] * 5))
    assert story(result, "spike") == [("save", 1000, 1150)] and result["phases"][-1]["waiting"]


def test_a_phase_is_named_by_what_runs_and_not_by_what_waits():
    worker = [(1000, ["map"]), (1000, ["take;wait"])]
    result = timeline(program([(1000, ["map"]), (1000, ["reduce"])], *[worker] * 3))
    assert [name for name, *_ in story(result, "phase")] == ["map", "reduce"]


def test_a_long_silence_is_a_phase_without_a_function():
    result = timeline(program([(500, SERVING), (1000, []), (500, SERVING)]))
    assert story(result, "phase")[1] == (None, 500, 1500)


def test_bursts_in_a_program_that_mostly_sleeps():
    calm = [(1, SERVING), (49, [])] * 9
    result = timeline(program((calm + [(50, ["compact"])]) * 5 + calm))
    assert story(result, "spike") == [("compact", at, at + 50) for at in range(450, 2500, 500)]


def test_a_sleep_written_as_one_sample_is_spread_over_its_time():
    columns = {"time": [0, 1, 100], "weight": [1, 1, 99], "threadCPUDelta": [1000, 0, 0]}
    profile = firefox.profile([Thread([["work"], ["sleep"], ["sleep"]], columns=columns)])
    assert lines(timeline(profile, "--slices", 4))["sleep"] == pytest.approx([25] * 4, abs=1)


def test_the_spans_of_a_trace_are_phases_however_few():
    spans = [("parse", 0, 300), ("check", 300, 500), ("emit", 800, 200)]
    events = [
        {"ph": "X", "name": name, "ts": start * 1000, "dur": length * 1000, "pid": 1, "tid": 1}
        for name, start, length in spans
    ]
    result = timeline({"traceEvents": events})
    assert story(result, "phase") == [
        (name, start, start + length) for name, start, length in spans
    ]
    assert result["busy"] is None


def test_a_long_thread_is_thinned_and_keeps_its_sums():
    profile = as_bytes(program([(30000, SERVING), (300, ["rebuild;hash"]), (20001, SERVING)]))
    result = timeline(profile, "--slices", 10)
    assert result["thinned"] and result["duration"] == 50300 * MS
    assert sums(result) == pytest.approx(weights(top(profile)), abs=0.01)
    assert sum(each["weight"] for each in result["slices"]) == 50301
    assert [each["busy"] for each in result["slices"]] == pytest.approx([1] * 10, abs=0.001)
    ((name, *span),) = story(result, "spike")
    assert name == "rebuild" and span == pytest.approx([30000, 30300], abs=5)
    for exact in ("--focus=hash", "--time=10s.."):
        assert not timeline(profile, exact)["thinned"]


@pytest.mark.parametrize("weight", ["cpu", "wall"])
def test_a_long_thread_keeps_each_weight_over_time(weight):
    # Of every eight samples, one takes as long as the other seven.
    heavy = [at % 8 == 0 for at in range(140_000)]
    columns = {
        "timeDeltas": [7 if each else 1 for each in heavy],
        "threadCPUDelta": [7000 if each else 1000 for each in heavy],
    }
    samples = [["heavy" if each else "light"] for each in heavy]
    profile = as_bytes(firefox.profile([Thread(samples, columns=columns)]))
    thinned = timeline(profile, "--weight", weight, "--slices", 4)
    exact = timeline(profile, "--weight", weight, "--slices", 4, "--time=0s..")
    assert thinned["thinned"] == (weight != "wall") and not exact["thinned"]
    assert sums(thinned) == pytest.approx(sums(exact), rel=1e-9)
    for name, line in lines(exact).items():
        assert lines(thinned)[name] == pytest.approx(line, rel=0.05)
    assert weights(top(profile, "--weight", weight)) == pytest.approx(sums(exact), rel=1e-9)


def test_a_file_without_times_is_refused_with_advice():
    done = text("main;work 5\n", status=USAGE)
    assert done.stdout == "" and "has no sample times" in done.stderr and "record" in done.stderr


def test_running_sums_serve_as_times_with_a_warning():
    sampled = {"type": "sampled", "name": "main", "unit": "seconds", "startValue": 0, "endValue": 4}
    sampled |= {"samples": [[0]] * 200 + [[1]] * 200, "weights": [0.01] * 400}
    frames = [{"name": "read"}, {"name": "solve"}]
    schema = "https://www.speedscope.app/file-format-schema.json"
    result = timeline({"$schema": schema, "shared": {"frames": frames}, "profiles": [sampled]})
    assert [name for name, *_ in story(result, "phase")] == ["read", "solve"]
    assert "estimated-times" in codes(result) and result["busy"] is None


@pytest.mark.parametrize("options", ["--focus nothing", "--time 9s..", "--time 1s..1.0001s"])
def test_little_or_nothing_left_is_no_error(options):
    assert len(timeline(staged(), *options.split())["phases"]) <= 1
    text(staged(), *options.split())


def test_the_text_fits_a_screen_and_its_command_runs(tmp_path):
    (tmp_path / "run.json").write_bytes(as_bytes(staged()))
    shown = run("timeline", "run.json", "--slices", 20, cwd=tmp_path).stdout
    assert "······████··········  merge" in shown and "A─────B───C─────────  [phases]" in shown
    assert "B 400 ms 0.6s..1s 1.0 100.0% merge [one core]" in " ".join(shown.split())
    command = shlex.split(shown.splitlines()[-1])
    assert command == ["profq", "tree", "run.json", "--time", "0.6s..1s"]


def test_csv_has_a_row_for_every_slice_and_episode():
    rows = list(csv.DictReader(io.StringIO(text(stalling(), "--format=csv", "--slices=4").stdout)))
    assert sum(float(row["weight"]) for row in rows if row["section"] == "slices") == 2001
    spikes = [(row["name"], row["start"]) for row in rows if row["section"] == "spikes"]
    assert spikes == [("rebuild", "1200000000")]


def test_a_range_from_the_explorer_applies_to_all_screens(tmp_path):
    (tmp_path / "run.json").write_bytes(as_bytes(staged()))
    with Terminal(tmp_path) as view:
        view.view("run.json")
        view.keys("8")
        view.wait("$ profq timeline run.json", "merge one core")
        view.keys("End", "Up", "Enter", "1")
        view.wait("400 100.0% 400 100.0% merge", "top run.json --time 0.6s..1s", without="scan")
        view.keys("8", "0", "Home", "Right", "Space", "Right", "Right", "Enter")
        view.wait("All screens show 0.036s..0.143s")
        view.keys("u")
        view.wait("Undone", without="--time")
        view.resize(60, 24)
        view.wait("merge one core")


def test_the_explorer_says_how_to_get_times(tmp_path):
    (tmp_path / "app.folded").write_text("main;work 5\n")
    with Terminal(tmp_path) as view:
        view.view("app.folded")
        view.keys("8", "Enter", "Right", "0")
        view.wait("app.folded: has no sample times")
