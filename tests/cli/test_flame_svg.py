"""Reading flame graphs: each picture must give the stacks that it was drawn from."""

import random
import re

import pytest
from fixtures import all_samples
from fixtures.flame_svg import ROUNDED_TIMES, STACKS, STYLES, draw, own
from harness import ROOT, as_bytes, codes, refusal, run, stacks, top, warning, weights

EXAMPLE = ROOT / "examples" / "logdigest.json.gz"


def drawn_by_profq(profile, *args):
    return run("flame", "-", "--to", "svg", *args, stdin=as_bytes(profile)).stdout


def random_lines(seed, counts):
    rng = random.Random(seed)
    return [
        (";".join(rng.choices("abc", k=rng.randint(1, 6))), rng.choice(counts)) for _ in "." * 150
    ]


def summed(lines):
    return stacks("".join(f"{stack} {count}\n" for stack, count in lines))


@pytest.mark.parametrize("step", [-16, 24])
@pytest.mark.parametrize("style", STYLES)
def test_every_style_and_direction(style, step):
    assert stacks(draw(STACKS, style, step)) == STACKS
    assert codes(top(draw(STACKS, style, step))) == []


@pytest.mark.parametrize("style", STYLES)
def test_a_flame_chart_of_narrow_neighbours(style):
    lines = random_lines(1, [1, 1, 2, 250])
    assert stacks(draw(lines, style)) == summed(lines)


def test_a_frame_without_width_is_never_given_to_the_wrong_caller():
    truth = summed(random_lines(2, [1, 2, 3, 10**5]))
    picture = draw(truth)
    found = stacks(picture)
    assert sum(found.values()) == sum(truth.values())
    assert all(any(f"{real};".startswith(f"{stack};") for real in truth) for stack in found)
    assert "too narrow to tell" in warning(top(picture), "narrow-frames")
    assert stacks(draw(truth, "exact")) == truth
    alone = {"a;b": 10**5, "a;c": 1}
    assert stacks(draw(alone)) == alone


def test_narrow_frames_become_self_weight_and_are_told_of():
    picture = draw({"a;b": 500, "a;c": 2, "a;d": 7, "e": 3}, least=5)
    assert stacks(picture) == {"a": 2, "a;b": 500, "a;d": 7}
    assert "narrowest is 7 samples" in warning(top(picture), "narrow-frames")


def test_a_differential_graph():
    picture = draw(STACKS, change="; -1.25%")
    assert stacks(picture) == STACKS and codes(top(picture)) == ["differential-graph"]


@pytest.mark.parametrize(
    "word, unit, size",
    [("ms", "nanoseconds", 1e6), ("bytes", "bytes", 1), ("hits (L1), net", "samples", 1)],
)
def test_count_names(word, unit, size):
    result = top(draw(STACKS, unit=word))
    assert (result["unit"], result["total"]) == (unit, 3501 * size)


def test_counts_that_were_rounded_still_add_up():
    truth = {"a;b": 1, "a;c": 1}
    for style in ("pixels", "exact"):
        assert stacks(draw(truth, style, factor=1.5)) == {"a;b": 1.5, "a;c": 1.5}


def test_a_title_without_a_count():
    picture = draw({"a;b": 60, "a": 40}).replace(b"b (60 samples, 60.00%)", b"See the wiki")
    assert stacks(picture) == {"a": 40, "a;See the wiki": 60}
    assert stacks(picture.replace(b"la..", b"b")) == {"a": 40, "a;b": 60}
    assert "1 frame has" in warning(top(picture), "estimated-weights")


def test_frames_and_threads_are_read_as_in_folded_stacks():
    picture = all_samples()["py-spy.svg"]
    assert weights(top(picture, "--thread", "Main")) == {"run": 90}
    assert weights(top(picture, "--by", "line")) == {"app.py:3": 90, "app.py:4": 30}
    assert weights(top(draw({"P1;T2;app.py:run:3": 5}))) == {"run": 5}
    assert stacks(draw({"a;": 5})) == {"a": 5}


@pytest.mark.parametrize("args", [[], ["--invert"]])
@pytest.mark.parametrize("name", ["pixels.svg", "handlers.svg", "small.cpuprofile", "xctrace.xml"])
def test_profq_reads_what_it_draws(name, args):
    profile = all_samples()[name]
    picture = drawn_by_profq(profile, "--min-pct", 0, *args)
    assert stacks(picture) == stacks(profile)
    assert top(picture)["unit"] == top(profile)["unit"]
    assert not {"narrow-frames", "estimated-weights"} & set(codes(top(picture)))


def test_its_own_pictures_keep_where_functions_are_from():
    def rows(result):
        return sorted((row["name"], row["library"], row["file"]) for row in result["functions"])

    picture = run("flame", EXAMPLE, "--to", "svg", "--min-pct", 0).stdout
    assert rows(top(picture)) == rows(top(EXAMPLE))
    assert "narrow-frames" in codes(top(drawn_by_profq("a;b 999\na;c 1\n", "--min-pct", 1)))


def test_its_own_pictures_without_exact_weights():
    found = stacks(own(*ROUNDED_TIMES))
    assert found == pytest.approx({"main;mix": 8e8, "main;read": 4e8}, rel=1e-4)
    assert "estimated-weights" in codes(top(own(*ROUNDED_TIMES)))
    profile = all_samples()["small.cpuprofile"]
    older = re.sub(r' data-weight="\d+"', "", drawn_by_profq(profile))
    assert stacks(older) == pytest.approx(stacks(profile), rel=0.005)


def test_its_own_picture_of_a_diff_is_refused(tmp_path):
    run("diff", EXAMPLE, EXAMPLE, "-o", tmp_path / "diff.svg")
    assert "difference between profiles" in refusal(tmp_path / "diff.svg")
    assert "difference between profiles" in refusal(drawn_by_profq("a;b 5\na;c -2\n"))


def test_an_inverted_ladder_is_bounded():
    frames = [(at, 1, "f", f"This path: {4000 - at} samples (1.0%)") for at in range(4000)]
    picture = own(*frames, note="Inverted: each function stands above its callers.")
    assert "--limit stack-depth=N" in refusal(picture)
    assert top(picture, "--limit", "stack-depth=9000000")["total"] == 3999


WHOLE = draw({"a;b": 60, "c": 40}, "exact")


@pytest.mark.parametrize(
    "content, cause",
    [
        (b'<svg><g><title>Logo</title><rect width="3" height="4"/></g></svg>', "no flame graph"),
        (b'<?xml version="1.0"?><!-- <svg> --><project/>', "this is XML"),
        (WHOLE[:-20], "cut off"),
        (WHOLE + WHOLE, f"byte {len(WHOLE)}: bad XML"),
        (WHOLE.replace(b"b (60", b"b (90"), "'a' counts less than"),
        (re.sub(rb"<g><title>a .*\n", b"", WHOLE), "'b' has no caller"),
        (WHOLE.replace(b' y="67"', b""), "'b' lacks its place"),
        (WHOLE.replace(b"b (", b"&nbsp; ("), "'nbsp' is not defined"),
        (WHOLE.replace(b'.dtd">', b'.dtd" [<!ENTITY a "b">]>'), "declarations"),
        (WHOLE.replace(b"</svg>", b"<g>" * 500_000), "--limit json-depth=N"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, cause):
    assert cause in refusal(content)
