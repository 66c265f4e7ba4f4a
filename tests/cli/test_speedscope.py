"""speedscope files, sampled and evented."""

import json
import random
import re
from collections import Counter

import pytest
from fixtures.speedscope import document, evented, frames, py_spy, recursive, sampled
from harness import USAGE, as_bytes, codes, refusal, run, stacks, top, warning, weights

MS = 1_000_000


def test_frames_of_one_function_merge_and_files_keep_namesakes_apart():
    result = top(py_spy())
    rows = {(row["name"], row["file"]): row["self"] for row in result["functions"]}
    assert rows == {("work", "app.py"): 30 * MS, ("work", "lib.py"): 20 * MS, ("main", "app.py"): 0}
    assert (result["unit"], result["total"]) == ("nanoseconds", 50 * MS)


@pytest.mark.parametrize(
    "name, rows", [("(anonymous)", 2), ("outer/<", 2), ("(anonymous namespace)::f", 1), ("<<", 1)]
)
def test_only_anonymous_functions_are_told_apart_by_line(name, rows):
    listed = [{"name": name, "file": "a", "line": line} for line in (3, 9)]
    assert len(top(document(listed, sampled([[0], [1]])))["functions"]) == rows


def test_a_frames_line_is_where_execution_was():
    by_line = weights(top(py_spy(), "--by", "line"))
    assert sorted(by_line.values()) == [10 * MS, 20 * MS, 20 * MS]


@pytest.mark.parametrize("choice", [("--thread", "pool 1"), ("--thread", "0x8A"), ("--pid", 5)])
def test_threads_are_known_by_name_and_id(choice):
    assert top(py_spy(), *choice)["total"] == 10 * MS


def test_samples_can_be_counted():
    result = top(py_spy(), "--weight", "samples")
    assert (result["unit"], result["total"]) == ("samples", 5)


@pytest.mark.parametrize(
    "unit, weight, expected",
    [
        ("seconds", 1e-05, ("nanoseconds", 10_000)),
        ("milliseconds", 0.29, ("nanoseconds", 290_000)),
        ("microseconds", 2, ("nanoseconds", 2000)),
        ("nanoseconds", 2**40, ("nanoseconds", 2**40)),
        ("bytes", 512, ("bytes", 512)),
        ("none", 1.5, ("samples", 1.5)),
        ("furlongs", 3, ("samples", 3)),
    ],
)
def test_units(unit, weight, expected):
    result = top(document(["a"], sampled([[0]], [weight], unit, endValue=777)))
    assert (result["unit"], result["total"]) == expected
    assert ("unknown-unit" in codes(result)) == (unit == "furlongs")


def test_time_units_add_up_and_others_stay_apart():
    units = ("seconds", "milliseconds", "bytes")
    profile = document(["a"], *(sampled([[0]], [2], unit) for unit in units))
    assert top(profile)["total"] == 2002 * MS
    assert "--weight bytes" in warning(top(profile), "mixed-units")
    assert top(profile, "--weight", "bytes")["total"] == 2


def test_own_frames_and_a_missing_type():
    own = sampled([[0, 1]], frames=frames(["x", "y"]))
    untyped = evented([("O", 0, 0), ("C", 0, 4)])
    del own["type"], untyped["type"]
    assert stacks(document(["a"], own, untyped)) == {"x;y": 1, "a": 4}


def test_unusable_profiles_are_left_out_with_a_warning():
    uneven = sampled([[0]], [1, 1], name="rbspy")
    result = top(document(["a"], uneven, sampled([[0]], type="novel"), sampled([[0]], [5])))
    assert result["total"] == 5
    assert "1 samples but 2 weights" in warning(result, "skipped-profile")
    assert "'novel'" in warning(result, "skipped-profile")


@pytest.mark.parametrize("style", [{"separators": (",", ":")}, {}, {"indent": 1, "sort_keys": 1}])
def test_long_runs_of_similar_samples_match_a_plain_count(style):
    chance = random.Random(1)
    listed, stack = [], []
    for _ in range(20_000):
        if chance.random() < 0.6:
            stack = stack[: chance.randint(0, 9)]
            stack += chance.choices([1, 11, 111, 2], k=chance.randint(0, 3))
        listed.append(stack)
    amounts = chance.choices([1, 11, 1.5], [20, 1, 1], k=len(listed))
    expected = Counter()
    for stack, amount in zip(listed, amounts):
        expected[";".join(map(str, stack))] += amount
    del expected[""]
    profile = document(map(str, range(112)), sampled(listed, amounts))
    assert stacks(json.dumps(profile, **style)) == expected


def test_time_range_goes_by_the_running_sum():
    profile = document(["a", "b"], sampled([[0], [0], [1]], [1, 1, 2], "seconds"))
    result = top(profile, "--time", "1.5s..3s")
    assert weights(result) == {"a": 500 * MS, "b": 1000 * MS}
    assert "running sum" in warning(result, "estimated-times")
    assert "no sample times" in refusal(
        document(["a"], sampled([[0]])), "--time", "0s..1s", status=USAGE
    )


def test_evented_recursion_gaps_and_calls():
    result = top(recursive())
    rows = {row["name"]: (row["self"], row["total"], row["count"]) for row in result["functions"]}
    assert rows == {"fib": (11 * MS, 11 * MS, 3), "main": (4 * MS, 10 * MS, 1)}
    assert result["total"] == 15 * MS


def test_time_range_cuts_spans():
    assert weights(top(recursive(), "--time", "5ms..20ms")) == {"fib": 3 * MS, "main": 3 * MS}


def test_times_are_rounded_before_they_are_subtracted():
    events = [(kind, 0, 0.1 * (at + (kind == "C"))) for at in range(30) for kind in "OC"]
    assert top(document(["a"], evented(events, "seconds")))["total"] == 3000 * MS


@pytest.mark.parametrize(
    "events, expected, code",
    [
        ("O00 O11 C03 C17", {"a": 1, "a;b": 2, "b": 4}, "misnested-events"),
        ("O00 O01 O12 C03 C15 C06", {"a": 2, "a;a": 1, "a;a;b": 1, "a;b": 2}, "misnested-events"),
        ("O00 C12 C04", {"a": 4}, "unopened-frames"),
        ("O00 O15", {"a": 5, "a;b": 4}, "unclosed-frames"),
        ("O00 O15 C13 C06", {"a": 6}, "unordered-events"),
    ],
)
def test_bad_events_are_mended(events, expected, code):
    listed = [(kind, int(frame), int(at)) for kind, frame, at in events.split()]
    profile = document(["a", "b"], evented(listed, endValue=9))
    assert {path: weight for path, weight in stacks(profile).items() if weight} == expected
    assert code in codes(top(profile))


def test_endless_overlap_is_refused():
    count = 5000
    events = [("O", at, at) for at in range(count)] + [("C", at, count + at) for at in range(count)]
    assert "overlap" in refusal(document(map(str, range(count)), evented(events)))


def test_dotnet_pseudo_leaves_go_to_their_callers():
    events = [("O", 0, 5), ("O", 1, 5), ("C", 1, 7), ("O", 2, 7), ("C", 2, 8), ("C", 0, 8)]
    names = ["App!Main()", "CPU_TIME", "UNMANAGED_CODE_TIME"]
    profile = document(names, evented(events, "milliseconds", "Thread (42)"))
    rows = top(profile, "--thread", "42")["functions"]
    assert [(row["name"], row["self"], row["count"]) for row in rows] == [("App!Main()", 3 * MS, 1)]


@pytest.mark.parametrize(
    "profile, cause",
    [
        (sampled([[0], [0, 1]]), "frame 1"),
        (sampled([[-1]]), "frame -1"),
        (sampled([[0], [2**32]]), "frame 4294967296"),
        (sampled([[0]], [1e300]), "too large"),
        (evented([("O", 3, 0)]), "frame 3"),
        (evented([("X", 0, 0)]), '"X"'),
    ],
)
def test_refusals(profile, cause):
    assert cause in refusal(document(["a"], profile))


@pytest.mark.parametrize(
    "exporter, has_calls",
    [
        ("pyinstrument", False),
        ("Microsoft.Diagnostics.Tracing.TraceEvent@3.1", False),
        ("speedscope@1.20.0", False),
        ("a tracer", True),
    ],
)
def test_events_made_from_samples_are_not_calls(exporter, has_calls):
    text = as_bytes(recursive() | {"exporter": exporter})
    assert ("Calls" in run("top", "-", stdin=text).stdout) == has_calls
    assert stacks(text) == stacks(recursive())


@pytest.mark.parametrize(
    "unit, start",
    [
        ("seconds", "1760000000.000000"),
        ("microseconds", "1760000000000000."),
        ("nanoseconds", "1760000000000000"),
    ],
)
def test_epoch_times_keep_their_nanoseconds(unit, start):
    events = [("O", 0, "@101"), ("O", 1, "@150"), ("C", 1, "@163")]
    text = as_bytes(document(["a", "b"], evented(events, unit, endValue="@200"))).decode()
    for spelling in (rf"{start}\1", rf'"{start}\1"'):
        assert stacks(re.sub(r'"@(\d+)"', spelling, text)) == {"a": 86, "a;b": 13}


def test_threads_share_one_time_axis():
    late = evented([("O", 0, 9), ("C", 0, 10)], "seconds")
    early = evented([("O", 1, 2000), ("C", 1, 3000)], "milliseconds", "other")
    assert stacks(document(["a", "b"], late, early), "--time", "0..2s") == {"b": 1e9}


def test_a_weight_that_is_nan_counts_as_nothing():
    profile = document(["a", "b"], sampled([[0], [1], [1]], [2, float("nan"), 3], "bytes"))
    assert stacks(profile) == {"a": 2, "b": 3}
    assert ": 1;" in warning(top(profile), "missing-weights")


def test_processes_with_the_weights_of_all_are_counted():
    gaps = [0, 0.01, 0.02, 0.01]
    first, second = sampled([[0], [0], [1]], gaps, "seconds"), sampled([[1]], gaps, "seconds", "2")
    result = top(document(["a", "b"], first, second))
    assert (result["unit"], weights(result)) == ("samples", {"a": 2, "b": 2})
    assert codes(result).count("shared-weights") == 1
