"""diff between two spans of time."""

import random

import pytest
from fixtures import firefox
from harness import USAGE, as_bytes, run, run_json


def recording(*stretches):
    """Each stretch is its milliseconds, and the names that are sampled in turn, one in each."""
    names = [cycle[at % len(cycle)] for length, cycle in stretches for at in range(length)]
    return as_bytes(firefox.profile([firefox.Thread([["main", name] for name in names])]))


SHIFT = recording((2000, "aaab"), (1000, "abbb"))


def spans(before, after):
    return "--before-time", before, "--after-time", after


def piped(profile, *args, **how):
    return run_json("diff", "-", *args, stdin=profile, **how)


def figures(result):
    return {row["name"]: (row["before"], row["after"], row["verdict"]) for row in result["changes"]}


def test_one_pipe_gives_both_sides():
    result = piped(SHIFT, *spans("1s..2s", "2s..3s"))
    assert figures(result) == {"a": (750, 250, "faster"), "b": (250, 750, "slower")}
    assert result["scaled_to"] is None
    assert result["after"] == {"runs": 1, "total": 1000, "time": "2s..3s", "length": 10**9}


def test_the_later_span_may_be_before():
    assert figures(piped(SHIFT, *spans("2s..", "..1s")))["a"] == (250, 750, "slower")


@pytest.mark.parametrize("after", ["2s..", "2s..9s"])
def test_spans_are_scaled_to_the_first_as_far_as_the_file_goes(after):
    result = piped(SHIFT, *spans("..2s", after))
    assert figures(result) == {"a": (1500, 500, "faster"), "b": (500, 1500, "slower")}
    assert (result["scaled_to"], result["after"]["length"]) == (2 * 10**9, 10**9)
    assert result["whole"]["verdict"] == "same"


def test_the_text_says_how_lengths_were_treated():
    scaled = run("diff", "-", *spans("..2s", "2s.."), stdin=SHIFT).stdout
    assert "during 2s.. (1.00 s, scaled to 2.00 s)" in scaled and "per 2.00 s" in scaled
    summed = run("diff", "-", *spans("..2s", "2s.."), "--spans", "sum", stdin=SHIFT).stdout
    assert "1,000 samples" in summed and "compared as they are" in summed


def test_scaling_a_short_span_does_not_make_its_noise_a_change():
    alarms = 0
    for seed in range(20):
        names = random.Random(seed).choices("abcdef", k=2100)
        result = piped(recording((2100, names)), *spans("..2s", "2s.."))
        alarms += result["slower"] + result["faster"] > 0
    assert alarms <= 1


def test_two_runs_to_their_ends_keep_their_sums(tmp_path):
    paths = tmp_path / "old.json", tmp_path / "new.json"
    paths[0].write_bytes(recording((500, "w"), (1000, "a")))
    paths[1].write_bytes(recording((100, "w"), (2000, "a")))
    skipped = spans("500ms..", "100ms..")
    gated = run_json("diff", *paths, *skipped, "--fail-above", 10, status=1)
    assert figures(gated) == {"a": (1000, 2000, "slower")} and gated["scaled_to"] is None
    assert figures(run_json("diff", *paths, *skipped, "--spans", "rate"))["a"][:2] == (1000, 1000)
    whole = run_json("diff", *paths, "--after-time", "100ms..")
    assert (whole["before"]["total"], whole["after"]["total"]) == (1500, 2000)


def test_shares_are_not_scaled():
    result = piped(SHIFT, *spans("..2s", "2s.."), "--normalize")
    assert figures(result)["b"] == (25, 75, "slower") and result["scaled_to"] is None


def test_a_flame_graph_names_the_spans(tmp_path):
    out = tmp_path / "diff.svg"
    run("diff", "-", *spans("..2s", "2s.."), "-o", out, stdin=SHIFT)
    assert "scaled to 2.00 s" in out.read_text()


@pytest.mark.parametrize(
    "profile, args, message",
    [
        (SHIFT, ["--before-time", "..1s"], "usage: profq diff"),
        (SHIFT, spans("..1s", "soon"), "--after-time: 'soon' is not a range"),
        (SHIFT, spans("..1s", "5s..6s"), "--after-time is 5s..6s, but"),
        (SHIFT, [*spans("..1s", "1s.."), "--time", "..2s"], "--time is for both sides"),
        (SHIFT, ["other.json", "--spans", "sum"], "--spans needs"),
        (b"a;b 1\n", spans("..1s", "1s.."), "no sample times, which --before-time needs"),
    ],
    ids=range(6),
)
def test_mistakes(profile, args, message):
    assert message in run("diff", "-", *args, stdin=profile, status=USAGE).stderr
