"""--during selects the samples inside markers."""

import random

import pytest
from fixtures import chrome, firefox, markers
from harness import USAGE, as_bytes, codes, refusal, run, run_json, top, warning, weights

MOZILLA = {f"v{version}": markers.processed(version) for version in (24, 41, 58, 75)}
MOZILLA |= {"jslb": firefox.jslb(markers.processed(75))}
MOZILLA |= {f"gecko-{version}": markers.raw(version) for version in (19, 27)}


def during(profile, *names, options=()):
    return weights(top(profile, *(f"--during={name}" for name in names), *options))


@pytest.mark.parametrize("name", MOZILLA)
def test_a_marker_covers_its_own_thread_from_its_start_to_before_its_end(name):
    assert during(MOZILLA[name], "Paint") == {"f2": 1, "f3": 1, "f4": 1}
    assert during(MOZILLA[name], "Load", "Idle") == {"f0": 1, "f9": 1}


@pytest.mark.parametrize("name", MOZILLA)
def test_a_users_label_names_a_marker_too(name):
    assert during(MOZILLA[name], "checkout") == {"f6": 1, "f7": 1}


def test_a_label_may_be_an_index_of_a_string():
    profile = markers.processed()
    main = profile["threads"][0]
    main["markers"]["data"][6]["name"] = len(main["stringArray"])
    main["stringArray"].append("by index")
    assert during(profile, "by index") == {"f6": 1, "f7": 1}


def test_time_narrows_it():
    assert during(MOZILLA["v58"], "Paint", options=["--time", "3ms.."]) == {"f3": 1, "f4": 1}


def test_a_pause_covers_every_thread_and_an_applications_event_its_own():
    assert during(markers.recording(), "GC pause") == {"Main.f2": 1, "Main.aside": 1}
    assert during(markers.recording(), "shop.Order") == {"Main.f4": 1, "Main.f5": 1}


def test_an_async_span_covers_its_process_if_it_changes_threads():
    assert during(markers.trace(), "measure") == {"measure": 10_000}
    assert during(markers.trace(), "hop") == {"step": 10_000, "main": 15_000, "other": 25_000}


@pytest.mark.parametrize("seed", range(5))
def test_a_span_is_cut_to_the_union_of_the_markers(seed):
    """Markers of the thread and of the process overlap each other, and cut one long span."""
    chance, events, covered = random.Random(seed), [chrome.span("long", 0, 300)], set()
    for number in range(12):
        start = chance.randrange(280)
        end = start + chance.randrange(1, 40)
        events.append(chrome.event("S", "job", start, id=number))
        events.append(chrome.event("F", "job", end, tid=chance.choice([1, 2]), id=number))
        covered |= set(range(start, end))
    expected = 1000 * len(covered & set(range(20, 290)))
    assert during(events, "job", options=["--time", "20us..290us"]) == {"long": expected}


def test_each_file_has_its_own_markers(tmp_path):
    paths = tmp_path / "a.json", tmp_path / "b.json"
    paths[0].write_bytes(as_bytes(markers.processed()))
    paths[1].write_bytes(as_bytes(markers.processed(main=[("Paint", 1008, 1009, 1, None)])))
    result = run_json("top", *paths, "--during", "Paint")
    assert weights(result) == {"f2": 1, "f3": 1, "f4": 1, "f8": 1}


def test_names_that_select_nothing_say_why():
    result = top(MOZILLA["v58"], "--during", "paimt")
    assert result["total"] == 0 and "did you mean 'Paint'" in warning(result, "no-match")
    assert "only instants" in warning(top(MOZILLA["v58"], "--during", "Tick"), "no-match")
    bare = top(firefox.rich(49), "--during", "Paint")
    assert "none is recorded" in warning(bare, "no-match")
    elsewhere = top(markers.processed(other=[("Gap", 1002.2, 1002.8, 1, None)]), "--during", "Gap")
    assert "own thread" in warning(elsewhere, "no-match")


def test_a_file_without_times_is_refused():
    assert "which --during needs" in refusal("a;b 1\n", "--during", "x", status=USAGE)


def test_damaged_markers_are_left_out_with_a_warning_where_markers_are_read():
    damaged = [("Paint", None, 1009, 1, None), ("Paint", 1007, 1009, 7, None)]
    profile = markers.processed(main=markers.ROWS + damaged)
    result = top(profile, "--during", "Paint")
    assert result["total"] == 3 and ": 2;" in warning(result, "skipped-markers")
    assert "skipped-markers" not in codes(top(profile))


@pytest.mark.parametrize("meta, total", [({}, 3), ({"profilingEndTime": 1002.5}, 2)])
def test_markers_outside_the_recorded_time_are_left_out(meta, total):
    rows = [("Paint", 990, 995), ("Paint", 999, 1002), ("Paint", 1009, 1020), ("Paint", 1011, 1012)]
    profile = markers.processed(main=[(*row, 1, None) for row in rows])
    profile["meta"] |= meta and {"profilingStartTime": 1000} | meta
    result = top(profile, "--during", "Paint")
    assert result["total"] == total
    assert f"recorded time: {5 - total};" in warning(result, "skipped-markers")


def test_the_output_names_the_filter():
    done = run("top", "-", "--during", "GC pause", stdin=markers.recording())
    assert "--during 'GC pause'" in done.stdout
