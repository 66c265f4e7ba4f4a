"""Raw Gecko profiles."""

import json

import pytest
from fixtures.gecko import LIBRARY, process, samples, small, table, thread, version_3
from harness import USAGE, refusal, stacks, top, weights

MS = 1_000_000


def test_every_process_counts_and_callers_are_inside_their_calls():
    assert stacks(small()) == {"(root);run": 2, "(root);0x10f;0x120": 1, "paint": 1}


def test_wall_is_the_gap_since_the_sample_before():
    assert weights(top(small(), "--weight", "wall")) == {
        "run": 4 * MS,
        "0x120": 2 * MS,
        "paint": MS,
    }


def test_cpu_time_and_state():
    assert weights(top(small(), "--weight", "cpu")) == {"0x120": 1.5 * MS}
    assert weights(top(small(), "--on-cpu")) == {"run": 1, "0x120": 1, "paint": 1}


def test_cycles_are_not_offered_as_time():
    profile = small()
    profile["meta"]["sampleUnits"]["threadCPUDelta"] = "variable CPU cycles"
    assert "samples, wall" in refusal(profile, "--weight", "cpu", status=USAGE)


def test_each_process_has_its_own_start():
    assert weights(top(small(), "--time", "50ms..200ms")) == {"paint": 1}
    assert weights(top(small(), "--pid", 20)) == {"paint": 1}


def test_categories_are_inherited():
    assert weights(top(small(), "--by", "category")) == {"Layout": 1, "Other": 3}


def test_version_3():
    rows = top(version_3())["functions"]
    assert {row["name"]: row["library"] or "" for row in rows} == {
        "label": "",
        "0x110": "libxul.so",
    }
    assert weights(top(version_3(), "--by", "category")) == {"JavaScript": 1, "Other": 1}


def test_devtools_wrapper():
    assert top({"label": "", "frames": [None], "profile": small()}) == top(small())


@pytest.mark.parametrize(
    "location, expected",
    [
        ("0x7fff", ("0x10ff", "libxul.so", "", 0)),
        ("0x8000", ("0x8000", "", "", 0)),
        ("f(int) (in XUL) + 12", ("f(int)", "XUL", "", 0)),
        ("f (in XUL) (f.cpp:12)", ("f", "XUL", "f.cpp", 0)),
        ("non-virtual thunk to f (in XUL)", ("f", "XUL", "", 0)),
        ("get x (http://h:80/a.js:3)", ("get x", "", "http://h:80/a.js", 3)),
        ("f (loader.js -> file:///a.js:3:9)[2]", ("f", "", "/a.js", 3)),
        ("http://h/a.js:3:9", ("(root scope) http://h/a.js", "", "http://h/a.js", 3)),
        ("Reflow (in progress) now", ("Reflow (in progress) now", "", "", 0)),
        ("js::RunScript", ("js::RunScript", "", "", 0)),
    ],
)
def test_locations(location, expected):
    (row,) = top(process(thread([([location], 0)]), libs=[LIBRARY]))["functions"]
    assert (row["name"], row["library"] or "", row["file"] or "", row["line"] or 0) == expected


def test_positions_come_from_the_schema():
    sampled = table("time responsiveness stack", [[1, {"any": []}, 1], [2, 0, 0], [3]])
    profile = process(thread([(["a", "b"], 0)], samples=sampled))
    assert stacks(profile) == {"a;b": 1, "a": 1}


@pytest.mark.parametrize("name", samples())
def test_any_key_order(name):
    plain = samples()[name]
    assert top(json.dumps(json.loads(plain), sort_keys=True, indent=1)) == top(plain)
    assert top(json.loads(plain, object_pairs_hook=lambda pairs: dict(pairs[::-1]))) == top(plain)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"stackTable": table("prefix frame", [[0, 0]])}, "cycle"),
        ({"stackTable": table("prefix frame", [[None, 4]])}, "frame 4"),
        ({"frameTable": table("location", [[4]])}, "location 4"),
        ({"samples": table("stack time", [[4, 0]])}, "stack 4"),
        ({"samples": {"data": [[0, 0]]}}, "no number for its stack"),
        ({"samples": table("stack time", [["0", 0]])}, "no number for its stack"),
        ({"samples": table("stack time", [[0, "soon"]])}, "not a number"),
    ],
)
def test_bad_indexes_are_refused(change, cause):
    assert cause in refusal(process(thread([(["a"], 0)], **change)))


def test_a_bare_nan_is_an_absent_cell():
    def with_cpu(cell):
        return top(process(thread([(["a"], 0, 0), (["b"], 1, cell), (["a"], 2, 5)])))

    assert with_cpu(float("nan")) == with_cpu(None)
