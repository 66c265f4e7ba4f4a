"""V8's CPU and heap profiles."""

import json

import pytest
from fixtures.chrome import (
    call_frame,
    cpuprofile,
    heapprofile,
    node,
    old_cpuprofile,
    samples,
    small_cpuprofile,
)
from harness import refusal, stacks, top, warning, weights

US = 1000


def test_a_sample_lasts_until_the_next():
    expected = {"main;work": 70 * US, "(idle)": 30 * US, "(garbage collector)": 50 * US}
    assert stacks(small_cpuprofile()) == expected


def test_samples_are_counted_and_hit_counts_are_not():
    counted = weights(top(small_cpuprofile(), "--weight", "samples"))
    assert counted == {"work": 3, "(idle)": 1, "(garbage collector)": 1}


def test_files_lose_their_scheme_and_lines_count_from_one():
    row = top(small_cpuprofile())["functions"][0]
    assert (row["name"], row["file"], row["line"]) == ("work", "/my app/a.js", 5)


def test_idle_is_off_the_cpu():
    assert top(small_cpuprofile(), "--on-cpu")["total"] == 120 * US


def test_time_range_cuts_samples():
    cut = weights(top(small_cpuprofile(), "--time", "20us..40us"))
    assert cut == {"work": 10 * US, "(idle)": 10 * US}


def test_a_negative_delta_shifts_no_later_sample():
    nodes = [node(1, "(root)", [2, 3, 4]), node(2, "a"), node(3, "b"), node(4, "c")]
    profile = cpuprofile(nodes, [2, 3, 4], [10, -4, 9], end=1020)
    assert weights(top(profile)) == {"b": 5 * US, "c": 5 * US}


def test_a_function_has_many_nodes_and_anonymous_ones_stay_apart():
    first, second = call_frame("", "a.js", 1, 5), call_frame("", "a.js", 1, 50)
    nodes = [node(2**40, first, parent=7), node(7, second, parent=0), node(0, "(root)")]
    nodes.append(node(3, first, parent=0))
    rows = top(cpuprofile(nodes, [2**40, 3, 7]), "--weight", "samples")["functions"]
    assert [(row["name"], row["self"]) for row in rows] == [("(anonymous)", 2), ("(anonymous)", 1)]


def test_braces_in_names_do_not_make_frames_alike():
    nodes = [node(1, "(root)", [2, 3, 4]), node(2, "a}b"), node(3, "a}c"), node(4, "a}b")]
    assert stacks(cpuprofile(nodes, [2, 3, 4]), "--weight", "samples") == {"a}b": 2, "a}c": 1}


def test_lines_share_a_nodes_weight_exactly():
    by_line = top(small_cpuprofile(), "--by", "line", "--focus", "work")
    assert sorted(weights(by_line).values()) == [23_333, 46_667]
    timed = top(small_cpuprofile(), "--by", "line", "--focus", "work", "--time", "0s..1s")
    assert (timed["total"], len(weights(timed))) == (70 * US, 2)


def test_old_form():
    assert stacks(old_cpuprofile()) == {"main": 200 * US, "main;work": 700 * US}


def test_an_extra_timestamp_ends_the_last_sample():
    profile = old_cpuprofile()
    profile["timestamps"].append(2000650)
    assert stacks(profile) == {"main": 200 * US, "main;work": 350 * US}


@pytest.mark.parametrize("unrecorded", [{}, {"samples": [], "timestamps": []}])
def test_hit_counts_serve_where_there_are_no_samples(unrecorded):
    result = top({"head": old_cpuprofile()["head"]} | unrecorded)
    assert (result["unit"], weights(result)) == ("samples", {"main": 1, "work": 2})


def test_heap_profile_uses_the_tree():
    assert stacks(heapprofile()) == {"main": 64, "main;grow": 4096, "grow": 32}
    assert top(heapprofile())["unit"] == "bytes"


def test_deep_nesting():
    opening = '{"callFrame":{"functionName":"f"},"selfSize":1,"children":['
    assert top('{"head":' + opening * 100_000 + "]}" * 100_000 + "}")["total"] == 100_000


def reversed_keys(pairs):
    return dict(reversed(pairs))


@pytest.mark.parametrize("name", samples())
def test_any_key_order_and_spelling(name):
    plain = samples()[name]
    respelled = json.loads(plain, object_pairs_hook=reversed_keys, parse_int=float)
    assert top(json.dumps(respelled, indent=1)) == top(plain)


@pytest.mark.parametrize(
    "nodes, leaves, cause",
    [
        ([node(1, "a", [2]), node(2, "b", [1])], [1], "cycle"),
        ([node(1, "(root)"), node(2, "b", parent=2)], [1], "cycle"),
        ([node(1, "a", [9])], [1], "child 9"),
        ([node(1, "a", parent=9)], [1], "parent 9"),
        ([node(1, "a", [3]), node(2, "b", [3]), node(3, "c")], [1], "two parents"),
        ([node(1, "a"), node(1, "b")], [1], "two nodes"),
        ([node(1, "a")], [9], "node 9"),
    ],
)
def test_broken_graphs_are_refused(nodes, leaves, cause):
    assert cause in refusal(cpuprofile(nodes, leaves))


def test_samples_and_times_must_match():
    assert "2 samples but 1 times" in refusal(cpuprofile([node(1, "a")], [1, 1], [5]))


def test_a_time_that_is_nan_takes_the_one_before():
    profile = small_cpuprofile()
    profile["timeDeltas"][1] = float("nan")
    assert weights(top(profile))["(idle)"] == 30_000
    assert ": 1;" in warning(top(profile), "missing-times")


def test_epoch_times_keep_their_nanoseconds():
    times = {"startTime": 1760000000, "endTime": "1760000000.0000009"}
    times["timestamps"] = [f"1760000000000000.{part}" for part in (101, 150, 163)]
    assert stacks(old_cpuprofile() | times) == {"main": 49, "main;work": 750}
