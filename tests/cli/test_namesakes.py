"""Functions of one name in one file, which only their starting lines tell apart."""

import pytest
from fixtures import chrome, gecko, pprof, speedscope
from harness import as_bytes, run, top


def rows(profile, *args):
    functions = top(profile, *args)["functions"]
    return {row["line"]: (row["self"], row["total"]) for row in functions if row["name"] == "run"}


def nested(exporter, **extra):
    """The `run` of line 18 calls those of lines 2 and 10."""
    frames = [{"name": "run", "file": "a.py", "line": line} | extra for line in (18, 2, 10)]
    events = [("O", 0, 0), ("O", 1, 0), ("C", 1, 7), ("O", 2, 7), ("C", 2, 9), ("C", 0, 10)]
    return speedscope.document(frames, speedscope.evented(events), exporter=exporter)


APART = {18: (1, 10), 2: (7, 7), 10: (2, 2)}


def test_speedscope_splits_only_by_lines_that_are_starts():
    assert rows(nested("pyinstrument")) == APART
    assert rows(nested("other", col=4)) == APART
    assert rows(nested("py-spy@0.4.0", col=None)) == {2: (10, 10)}


def test_each_has_a_label_that_selects_it():
    text = as_bytes(nested("pyinstrument"))
    assert "run (a.py:10)" in run("calls", "run (a.py:18)", "-", stdin=text).stdout
    assert "matches 3 functions" in run("calls", "run", "-", stdin=text, status=2).stderr


@pytest.mark.parametrize("target", ["speedscope", "pprof", "firefox"])
def test_they_stay_apart_when_converted(target, tmp_path):
    text = as_bytes(nested("pyinstrument"))
    run("convert", "-", "--to", target, "-o", tmp_path / "out", stdin=text)
    assert rows(tmp_path / "out") == APART


def v8_nodes(*places):
    frames = [chrome.call_frame("run", "a.js", *place) for place in places]
    nodes = [chrome.node(number, frame) for number, frame in enumerate(frames, 2)]
    return [chrome.node(1, "(root)", range(2, len(nodes) + 2)), *nodes]


def test_v8_goes_by_line_and_column():
    profile = chrome.cpuprofile(v8_nodes((0, 5), (0, 90), (7, 5), (0, 5)), [2, 3, 3, 4, 5, 5])
    result = top(profile, "--weight", "samples")["functions"]
    assert [(row["line"], row["self"]) for row in result] == [(1, 3), (1, 2), (8, 1)]


def test_a_heap_profile():
    root, *children = v8_nodes((0, 5), (7, 5))
    sized = [child | {"selfSize": 8 * child["id"]} for child in children]
    head = {"selfSize": 0, "callFrame": root["callFrame"], "children": sized}
    assert rows({"head": head}) == {1: (16, 16), 8: (24, 24)}


def test_hermes():
    trace = chrome.hermes_trace()
    for number, frame in trace["stackFrames"].items():
        frame |= {"name": "run", "funcLine": number, "funcColumn": "1"}
    assert rows(trace, "--weight", "samples") == {1: (1, 3), 2: (2, 2)}


def test_a_name_that_is_alone_keeps_its_plain_label():
    text = as_bytes(chrome.cpuprofile(v8_nodes((3, 5), (3, 5)), [2, 3]))
    assert "run (" not in run("top", "-", stdin=text).stdout


@pytest.mark.parametrize(
    "file, expected", [("a.py", {3: (1, 1), 9: (2, 2)}), ("a.go", {3: (3, 3)})]
)
def test_pprof_splits_all_but_compiled_code(file, expected):
    profile = pprof.Pprof("samples/count")
    for weight, start in enumerate((3, 9), 1):
        profile.sample([profile.location((profile.function("run", file, start), 10))], weight)
    assert rows(profile.bytes()) == expected


def test_gecko():
    outer, inner = "run (a.js:3:9)", "run (a.js:8:9)"
    profile = gecko.process(gecko.thread([([outer], 0), ([outer, inner], 1)]))
    assert rows(profile, "--weight", "samples") == {3: (1, 2), 8: (1, 1)}
