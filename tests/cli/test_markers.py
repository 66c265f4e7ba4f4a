"""The markers and counters that `timeline` lists."""

import pytest
from fixtures import chrome, firefox, markers
from harness import as_bytes, on, run

MS, US = 10**6, 10**3
MOZILLA = {f"v{version}": markers.processed(version) for version in (24, 41, 58, 75)}
MOZILLA |= {"jslb": firefox.jslb(markers.processed(75))}
MOZILLA |= {f"gecko-{version}": markers.raw(version) for version in (19, 27)}


def listed(profile, *args, unit=MS):
    """Maps each name to its count, its total, and the start and duration of the longest."""
    found = {}
    for row in on("timeline", profile, *args)["markers"]:
        times = row["total"], row["longest"]["start"], row["longest"]["duration"]
        found[row["name"]] = (row["count"], *(time / unit for time in times))
    return found


def counters(profile, *args):
    rows = on("timeline", profile, *args)["counters"]
    return {row["name"]: (row["first"], row["last"], row["min"], row["max"]) for row in rows}


@pytest.mark.parametrize("name", MOZILLA)
def test_every_version_gives_the_same(name):
    assert listed(MOZILLA[name]) == {
        "Paint": (2, 4, 2, 3),
        "UserTiming": (1, 2, 6, 2),
        "Load": (1, 1, 0, 1),
        "Idle": (1, 1, 9, 1),
        "Tick": (1, 0, 3.5, 0),
    }
    assert counters(MOZILLA[name]) == {"malloc": (100, 200, 100, 500)}


def test_markers_that_lack_an_end_are_counted_as_incomplete():
    rows = on("timeline", markers.processed())["markers"]
    assert [row["name"] for row in rows if row["incomplete"]] == ["Idle", "Load"]


def test_requests_and_messages_are_joined():
    assert listed(markers.traffic()) == {
        "Load 1": (1, 5, 1, 5),
        "Load 2": (1, 4, 0, 4),
        "Load 3": (1, 3, 7, 3),
        "IPCOut": (1, 3, 2, 3),
        "IPCIn": (1, 3, 2, 3),
        "SyncIPCOut": (1, 0, 8, 0),
    }


def test_thread_filters():
    assert list(listed(markers.traffic(), "--thread", "other")) == ["IPCIn"]
    assert counters(markers.traffic(), "--thread", "other") == {}
    assert list(counters(markers.traffic(), "--pid", 10)) == ["malloc"]
    assert set(listed(markers.trace(), "--thread", "worker")) == {"other", "hop", "all"}
    assert list(listed(markers.recording(), "--thread", "worker")) == ["GC pause", "VM pause"]


def test_time_filters_cut_markers():
    profile = markers.processed()
    expected = {"Paint": (1, 1, 4, 1), "UserTiming": (1, 1, 6, 1)}
    assert listed(profile, "--time", "4ms..7ms") == expected
    assert counters(profile, "--time", "4ms..7ms") == {"malloc": (500, 500, 500, 500)}
    assert listed(profile, "--during", "Paint") == {"Paint": (2, 4, 2, 3), "Tick": (1, 0, 3.5, 0)}


def test_during_in_a_file_that_has_only_markers():
    profile = markers.processed(main=markers.ROWS[1:])
    for thread in profile["threads"]:
        thread["samples"] = firefox.table({"stack": [], "time": []})
    assert listed(profile, "--during", "Paint") == {"Paint": (2, 4, 1, 3), "Tick": (1, 0, 2.5, 0)}


def test_trace_events():
    found = listed(markers.trace(), unit=US)
    assert {name: found[name] for name in found.keys() - {"main", "other", "far"}} == {
        "step": (2, 23, 10, 20),
        "tail": (1, 10, 90, 10),
        "measure": (1, 10, 50, 10),
        "hop": (1, 25, 20, 25),
        "legacy": (1, 2, 1, 2),
        "mark": (1, 0, 40, 0),
        "all": (1, 0, 41, 0),
    }
    assert counters(markers.trace()) == {"heap.used": (4, 2.5, 2.5, 9)}


def test_spans_beside_samples_are_on_the_samples_clock():
    assert listed(chrome.devtools_trace(), unit=US) == {"RunTask": (1, 500, -10, 500)}


def test_a_samplers_spans_are_no_markers():
    events = [chrome.event(phase, "f", at, cat="py-spy") for at, phase in enumerate("BE")]
    assert listed(events) == {}


def test_a_trace_without_spans_or_samples_still_lists_its_counters():
    events = [chrome.event("C", "queue", at, args={"value": at}) for at in (3, 7)]
    assert counters(events) == {"queue": (3, 7, 3, 7)}
    assert "queue" in run("timeline", "-", stdin=as_bytes(events)).stdout


def test_a_collectors_pause_is_not_also_the_vms():
    assert listed(markers.recording()) == {
        "shop.Order": (1, 200, 350, 200),
        "GC pause": (2, 120, 150, 100),
        "VM pause": (1, 5, 810, 5),
    }
    assert counters(markers.recording()) == {"Heap used": (102400, 20480, 20480, 102400)}


def test_text_and_csv():
    text = run("timeline", "-", stdin=markers.recording()).stdout
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "2 120 ms 100 ms 150 ms GC pause longest: Pause Young" in lines
    assert "100 KiB 20.0 KiB 20.0 KiB 100 KiB Heap used" in lines
    assert "GC pause" in run("timeline", "-", "--format", "csv", stdin=markers.recording()).stdout
