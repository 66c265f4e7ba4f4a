"""macOS's `sample`, and `xctrace export`."""

import pytest
from fixtures.apple import HEADER, REPORT, TABLES, TREE, UUID, Export, busy, chain
from harness import codes, refusal, run, stacks, top, warning, weights

SAMPLED = {
    "main": 5,
    "main;-[Oven heat:]": 20,
    "main;-[Oven heat:];mix(int, char)": 55,
    "main;0x57": 6,
    "main;0x57;0x344e": 4,
    "<T as a::B>::go;__psynch_cvwait": 90,
}


def test_sample_gives_each_line_what_its_children_leave():
    assert stacks(REPORT) == SAMPLED
    assert stacks("Call graph:\n" + TREE + "\n") == SAMPLED
    assert stacks(REPORT * 2) == {stack: 2 * count for stack, count in SAMPLED.items()}


def test_sample_has_threads_lines_and_binaries():
    assert top(REPORT, "--thread", "main-thread")["total"] == 90
    assert weights(top(REPORT, "--thread", "pool: 1")) == {"__psynch_cvwait": 90}
    assert weights(top(REPORT, "--by", "line"))["main.c:12"] == 5
    assert weights(top(REPORT, "--by", "library"))["My App (Beta)"] == 31
    saved = run("convert", "-", "--to", "firefox", stdin=REPORT.encode()).stdout
    assert UUID.replace("-", "").lower() in saved and "/no/such/My App (Beta)" in saved


def test_sample_tells_waiting_from_work():
    assert "50.0%" in warning(top(REPORT), "off-cpu")
    assert top(REPORT, "--on-cpu")["total"] == 90


def test_an_old_sample_has_only_names():
    tree = "    9 Thread_2507\n      9 start\n        4 0x2f3a\n        5 -[A b]\n\n"
    assert stacks(HEADER + tree) == {"start;0x2f3a": 4, "start;-[A b]": 5}


def test_a_sample_that_is_cut_short():
    cut = REPORT[: REPORT.index("x(int")]
    assert stacks(cut) == {"main": 40, "main;-[Oven heat:]": 50}
    assert "cut-short" in codes(top(cut)) and "cut-short" not in codes(top(REPORT))
    assert "no line 'Call graph:'" in refusal(HEADER[:-12])


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("! 30", "! 51", "line 9: its count does not fit"),
        ("! 30", "!  30", "line 9: its indentation"),
        ("! 30", "!   30", "line 9: its indentation"),
        ("! 30", "! 3o", "line 9: expected a count"),
        ("Thread_502", "worker", "line 14: expected a thread"),
    ],
)
def test_a_damaged_sample(old, new, cause):
    assert cause in refusal(HEADER + TREE.replace(old, new) + TABLES)


def test_the_limits_hold_for_sample():
    assert "stack-depth" in refusal(chain("abc"), "--limit", "stack-depth=2")
    assert "name-length" in refusal(chain(["n" * 999]), "--limit", "name-length=900")
    assert "line-length" in refusal(chain(["n" * 999]), "--limit", "line-length=900")


@pytest.mark.parametrize(
    "wrap", [("backtrace",), ("tagged-backtrace", "backtrace"), ("tagged-backtrace",)]
)
def test_xctrace_of_each_xcode(wrap):
    export = busy(wrap=wrap)
    assert stacks(export) == {"main;mix(A&)": 1_500_000, "main;0x58;0x20": 1_000_000}
    assert stacks(export, "--weight", "samples") == {"main;mix(A&)": 2, "main;0x58;0x20": 1}
    assert "no-stack" in codes(top(export))


def test_xctrace_has_threads_states_times_and_lines():
    export = busy()
    assert weights(top(export, "--thread", "worker")) == {"0x20": 1_000_000}
    assert weights(top(export, "--by", "thread"))["Main Thread (501)"] == 1_500_000
    assert top(export, "--weight", "cpu")["total"] == top(export, "--on-cpu")["total"] == 1_500_000
    assert top(export, "--time", "0.5ms..1.5ms")["total"] == 500_000
    assert weights(top(export, "--by", "line"))["/src/a.c:9"] == 1_500_000


@pytest.mark.parametrize(
    "schema, element, name",
    [("cpu-profile", "cycle-weight", "cycles"), ("counters-profile", "pmc-event", "events")],
)
def test_xctrace_tables_of_counters(schema, element, name):
    result = top(busy(schema=schema, weight=element), "--weight", name)
    assert (result["unit"], result["total"]) == ("count", 2_500_000)


def test_xctrace_that_is_cut_short_keeps_its_whole_rows():
    result = top(busy()[: busy().index(b"Blocked")])
    assert result["total"] == 1_500_000 and "cut-short" in codes(result)


def test_xctrace_with_several_runs_or_no_rows():
    result = top(busy().replace(b"</row>\n", b"</row></node><node>", 1))
    assert result["total"] == 2_500_000 and "2 tables" in warning(result, "several-tables")
    assert "no-samples" in codes(top(Export().bytes()))


@pytest.mark.parametrize(
    "content, cause",
    [
        (b'<?xml version="1.0"?>\n<trace-toc><run/></trace-toc>', "table of contents"),
        (b"<trace-query-result/>", "has no table; export with --xpath"),
        (busy(schema="time-sample"), "table 'time-sample'"),
        (busy().replace(b"<sentinel/>", b"<text-addresses>1</text-addresses>"), "Xcode 14.3"),
        (busy().replace(b'<thread ref="2"', b'<thread ref="1"'), "no earlier 'thread'"),
        (busy().replace(b">500000<", b">1 ms<"), "whole number"),
        (busy(weight="other"), "no weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_xctrace_refusals(content, cause):
    assert cause in refusal(content)
