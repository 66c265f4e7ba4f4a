"""diff: its figures, verdicts, gate and output. A unit test simulates its error rates."""

import json
import csv
import io
import itertools

import pytest
from fixtures import all_samples, chrome, firefox, speedscope
from fixtures.pprof import Pprof
from fixtures.runs import callers, changed, diff, folded, rows, run_recipe, write_runs
from harness import BAD_INPUT, USAGE, codes, run, run_json, top, warning, weights

BASE = {"main;parse": 3000, "main;work": 5000, "main;emit": 2000}
SLOW = BASE | {"main;work": 6000}


def timed(counts, period=10**6):
    profile = Pprof("samples/count", "cpu/nanoseconds").period("cpu/nanoseconds", period)
    for stack, count in counts.items():
        profile.sample(stack, count, count * period)
    return profile.bytes()


def heap(sizes):
    profile = Pprof("alloc_space/bytes")
    for stack, size in sizes.items():
        profile.sample(stack, size)
    return profile.bytes()


def test_a_change_stands_out_from_noise(tmp_path):
    result = diff(tmp_path, [BASE], [SLOW | {"main;parse": 3050, "main;emit": 1960}])
    assert changed(result) == {"work": "slower"} and result["total"] == 10000
    work = result["changes"][0]
    assert (work["before"], work["after"], work["delta"]) == (5000, 6000, 1000)
    assert work["high"] - 1000 == pytest.approx(1000 - work["low"])
    assert 2 < (work["high"] - 1000) / 11000**0.5 < 3.2
    assert codes(result) == ["counts-assumed", "one-run"]
    assert changed(diff(tmp_path, [SLOW], [BASE])) == {"work": "faster"}


def test_no_change_comes_with_the_least_that_could_have_shown(tmp_path):
    least = diff(tmp_path, [BASE], [BASE])["detectable"]
    for factor, found in (0.9, {}), (1.1, {"work": "slower"}):
        after = BASE | {"main;work": 5000 + round(least * factor)}
        assert changed(diff(tmp_path, [BASE], [after])) == found
    text = run("diff", *write_runs(tmp_path, [BASE], [BASE]), "--full-names").stdout
    assert "no significant change" in text and f"work is about {least:.0f} samples" in text


def test_runs_are_averaged_and_their_spread_widens_the_interval(tmp_path):
    def runs(*amounts):
        return [BASE | {"main;work": amount} for amount in amounts]

    steady = diff(tmp_path, runs(4990, 5000, 5010), runs(5490, 5500, 5510, 5500))
    noisy = diff(tmp_path, runs(4000, 5000, 6000), runs(4500, 5500, 6500, 5500))
    assert rows(steady)["work"] == rows(noisy)["work"] == (5000, 5500)
    assert changed(steady) == {"work": "slower"} and not changed(noisy)
    assert codes(steady) == ["counts-assumed"] and steady["after"] == {"runs": 4, "total": 10500}
    two = diff(tmp_path, runs(5000), runs(5900, 6100))
    assert changed(two) == {"work": "slower"} and "few-runs" in codes(two)


def test_more_functions_take_more_evidence(tmp_path):
    others = {f"f{i}": 100 for i in range(500)}
    assert changed(diff(tmp_path, [{"a": 100}], [{"a": 145}]))
    assert not changed(diff(tmp_path, [others | {"a": 100}], [others | {"a": 145}]))
    rare = diff(tmp_path, [dict.fromkeys(others, 1) | {"a": 100}], [{"a": 145}])
    assert changed(rare) == {"a": "slower"} and rare["tested"] == 1


def test_noise_follows_the_samples_behind_a_time(tmp_path):
    few = diff(tmp_path, [timed({"a": 50}, 10**8)], [timed({"a": 60}, 10**8)])
    many = diff(tmp_path, [timed({"a": 5000})], [timed({"a": 6000})])
    assert rows(few) == rows(many) == {"a": (5e9, 6e9)} and many["unit"] == "nanoseconds"
    assert not changed(few) and changed(many) and codes(many) == ["one-run"]
    # Three coarse samples are what 1,000 fine ones often come to.
    assert not changed(diff(tmp_path, [timed({"a": 1000})], [timed({"a": 3}, 10**9)]))
    assert not changed(diff(tmp_path, [timed({"a": 1000, "b": 9000})], [timed({"b": 10}, 10**9)]))


def test_folded_periods_are_not_taken_for_samples(tmp_path):
    before, after = ({f"f{i}": i + extra for i in range(1, 30)} for extra in (0, 2))
    sides = [[{k: v * 1001001 for k, v in side.items()}] for side in (before, after)]
    result = diff(tmp_path, *sides)
    assert not changed(result) and result["counts_known"]
    cycles = [[{k: v * 10**7 + v * v + 1 for k, v in side.items()}] for side in (before, after)]
    assert "counts-unknown" in codes(diff(tmp_path, *cycles))
    assert "counts-unknown" in codes(diff(tmp_path, [{"a": 1.5}], [{"a": 900.5}]))


@pytest.mark.parametrize(
    "count, rows_beside", [(51234, 0), (10**6, 1), (1000, 50), (10**5, 50)]
)
def test_large_or_round_counts_are_still_samples(tmp_path, count, rows_beside):
    before = {f"f{i}": count for i in range(rows_beside + 1)}
    assert changed(diff(tmp_path, [before], [before | {"f0": count * 3 // 2 + 1}])) == {
        "f0": "slower"
    }


def test_without_counts_only_several_runs_give_a_verdict(tmp_path):
    before = [heap({"grow": 9000 + i, "keep": 500 - i}) for i in (0, 40, 80)]
    after = [heap({"grow": 12000 + i, "keep": 510 - i}) for i in (0, 40, 80)]
    one = diff(tmp_path, before[:1], after[:1])
    assert not changed(one) and one["changes"][0]["low"] is None and one["detectable"] is None
    assert "one run a side" in warning(one, "counts-unknown")
    assert changed(diff(tmp_path, before, after)) == {"grow": "slower"}
    files = write_runs(tmp_path, before[:1], after[:1])
    done = run("diff", *files, "--fail-above", 2, status=BAD_INPUT)
    assert "cannot decide" in done.stderr and "no significant" not in done.stdout
    run("diff", *files, "--fail-above", 50)


def test_normalize_compares_shares(tmp_path):
    longer = {stack: 3 * count for stack, count in BASE.items()}
    plain = diff(tmp_path, [BASE], [longer])
    assert len(changed(plain)) == 3 and "--normalize" in warning(plain, "lengths-differ")
    shares = diff(tmp_path, [BASE], [longer], "--normalize", "--metric", "total")
    assert not changed(shares) and rows(shares)["work"] == (50, 50) and shares["normalized"]
    slow = diff(tmp_path, [longer], [SLOW], "--normalize", "--fail-above", 4, status=1)
    assert changed(slow)["work"] == "slower"
    assert rows(slow)["work"] == pytest.approx((50, 600 / 11))


def test_samples_at_different_rates_are_pointed_out(tmp_path):
    sides = [timed(BASE)], [timed(BASE, 10**7)]
    assert "1000 Hz" in warning(diff(tmp_path, *sides, "--weight", "samples"), "rates-differ")
    assert "rates-differ" not in codes(diff(tmp_path, *sides))


def test_total_counts_a_sample_once_in_a_row(tmp_path):
    after = {"main;f.isra.0;f;f.isra.0;g": 700, "main": 10}
    result = diff(tmp_path, [{"main;f;f;g": 500, "main": 10}], [after], "--metric", "total")
    assert rows(result) == {"main": (510, 710), "f": (500, 700), "g": (500, 700)}
    assert len(changed(result)) == 3


def test_new_and_vanished_functions(tmp_path):
    result = diff(tmp_path, [{"main;old": 90, "main;kept;leaf": 5}], [{"main;new": 80, "kept": 2}])
    presence = {row["name"]: row["presence"] for row in result["changes"]}
    assert presence == {"new": "new", "old": "vanished", "leaf": "vanished", "kept": "both"}
    assert changed(result) == {"new": "slower", "old": "faster"}


@pytest.mark.parametrize("limit, status", [(0, 1), (9.9, 1), (10, 0), ("15%", 0)])
def test_the_gate_is_a_share_of_the_whole_before(tmp_path, limit, status):
    result = diff(tmp_path, [BASE], [SLOW], "--fail-above", limit, status=status)
    assert result["gate"]["failed"] == status and result["gate"]["passed"] == (not status)


def test_the_gate_passes_noise_and_gains_but_not_an_empty_file(tmp_path):
    diff(tmp_path, [{"a": 20}], [{"a": 26}], "--fail-above", 2)
    diff(tmp_path, [SLOW], [BASE], "--fail-above", 0)
    files = write_runs(tmp_path, [timed(BASE)], [timed({})])
    assert "no samples" in run("diff", *files, "--fail-above", 2, status=BAD_INPUT).stderr
    assert warning(run_json("diff", *files), "no-samples").startswith("after: ")


def test_the_gate_sees_rows_that_are_not_shown(tmp_path):
    files = write_runs(tmp_path, [BASE], [SLOW | {"main;emit": 2600}])
    done = run("diff", *files, "--fail-above", 2, "--top", 1, "--quiet", status=1)
    assert "'work' is slower by 10.00%" in done.stderr and "1 more" in done.stderr
    assert "Gate failed at 2%: 'work'" in done.stdout and "emit" not in done.stdout


def times(counts, factor):
    return {stack: round(count * factor) for stack, count in counts.items()}


def test_a_slowdown_of_the_whole_fails_the_gate(tmp_path):
    before = {f"f{i}": 40 for i in range(200)}
    files = write_runs(tmp_path, [before], [times(before, 1.2)])
    result = run_json("diff", *files, "--fail-above", 5, status=1)
    assert not changed(result) and result["whole"]["verdict"] == "slower"
    gate = result["gate"]
    assert (gate["verdict"], gate["passed"], gate["whole_failed"]) == ("failed", False, True)
    done = run("diff", *files, "--fail-above", 5, status=1)
    assert done.stdout.startswith("Result: slower, +20.0% in all")
    assert "the whole profile is slower by 20.00%" in done.stderr
    assert run_json("diff", *files, "--fail-above", 21)["gate"]["verdict"] == "passed"


def test_an_undecided_gate_says_how_many_runs_would_decide(tmp_path):
    files = [*write_runs(tmp_path, [{"a": 200}], [{"a": 230}]), "--fail-above", 2]
    gate = run_json("diff", *files)["gate"]
    assert (gate["verdict"], gate["passed"], gate["cause"]) == ("undecided", False, "a")
    runs = gate["runs_needed"]
    text = " ".join(run("diff", *files).stdout.split())
    assert "Gate undecided" in text and "passed" not in text and f"about {runs} runs" in text
    assert "cannot decide" in run("diff", *files, "--undecided", "fail", status=1).stderr
    run("diff", *files, "--undecided", "pass")
    run("diff", *files[:-1], 20, "--undecided", "fail")
    run("diff", *files[:-2], "--undecided", "fail", status=USAGE)
    diff(tmp_path, [{"a": 200}] * runs, [{"a": 230}] * runs, "--fail-above", 2, status=1)
    diff(tmp_path, [{"a": 200}] * (runs // 4), [{"a": 230}] * (runs // 4), "--fail-above", 2)


def test_pairs_cancel_the_noise_that_they_share(tmp_path):
    speeds = [1, 1.6, 0.7, 1.3, 0.9]
    before, after = ([times(side, speed) for speed in speeds] for side in (BASE, SLOW))
    assert not changed(diff(tmp_path, before, after))
    result = diff(tmp_path, before, after, "--paired")
    assert changed(result) == {"work": "slower"} and result["paired"]
    assert not changed(diff(tmp_path, before, after[::-1], "--paired"))
    done = run("diff", *write_runs(tmp_path, before, after[1:]), "--paired", status=USAGE)
    assert "5 before and 4 after" in done.stderr


def test_what_the_machine_does_to_every_function_is_taken_out(tmp_path):
    base = {f"f{i}": 20000 + 1000 * i for i in range(8)}
    before = [times(base, speed) for speed in (1, 1.3, 0.8, 1.1)]
    after = [times(base | {"f0": 23000}, speed) for speed in (1.2, 0.8, 1.25, 0.95)]
    assert changed(diff(tmp_path, before, after)) == {"f0": "slower"}
    one = diff(tmp_path, [base], [times(base | {"f0": 26000}, 1.2)])
    assert changed(one) == {"f0": "slower"} and one["whole"]["verdict"] == "slower"
    assert len(changed(diff(tmp_path, [base], [times(base, 2)]))) == 8


def test_no_interval_reaches_below_no_weight(tmp_path):
    before = [{"a": 900, "b": 2, "gone": 40}, {"a": 5}, {"a": 300, "b": 1}]
    after = [{"a": 10, "new": 1}, {"a": 2000, "b": 7}, {"a": 1}]
    for options in [], ["--paired"], ["--normalize"]:
        result = diff(tmp_path, before, after, *options)
        for row in [*result["changes"], result["whole"]]:
            assert -row["before"] <= row["low"] <= row["delta"] <= row["high"] < 1e6


def test_one_long_sample_among_short_ones_is_uncertain(tmp_path):
    def side(steps):
        nodes = [chrome.node(1, "(root)", [2]), chrome.node(2, "f")]
        return [chrome.cpuprofile(nodes, [2] * len(steps), [0, *steps[:-1]])]

    before = side([1000] * 2000)
    for options in [], ["--time", "0..100s"], ["--focus", "f"]:
        even = diff(tmp_path, before, side([1500] * 2000), *options)
        uneven = diff(tmp_path, before, side([1001000] + [1000] * 1999), *options)
        assert rows(even)["f"] == pytest.approx(rows(uneven)["f"], rel=0.01)
        assert changed(even) and not changed(uneven)


def test_goroutines_are_counted_exactly(tmp_path):
    def goroutines(stuck):
        profile = Pprof("goroutine/count").period("goroutine/count", 1)
        profile.sample("main.main;runtime.gopark", 2)
        return profile.sample("main.stuck;runtime.chanrecv;runtime.gopark", stuck).bytes()

    result = diff(tmp_path, [goroutines(1)], [goroutines(3)])
    assert (result["whole"]["low"], result["whole"]["high"]) == (2, 2)
    assert callers(result) == {"main.stuck": (1, 3)}


def test_a_sampled_heap_has_the_noise_of_its_period(tmp_path):
    def snapshot(megabytes, period=2**19):
        profile = Pprof("inuse_space/bytes").period("space/bytes", period)
        return profile.sample("keep", megabytes * 2**20).bytes()

    assert not changed(diff(tmp_path, [snapshot(10)], [snapshot(12)]))
    assert changed(diff(tmp_path, [snapshot(10, 2**10)], [snapshot(12, 2**10)]))
    before, after = ([snapshot(size + grown) for size in (1, 30, 8)] for grown in (0, 20))
    assert changed(diff(tmp_path, before, after, "--paired")) == {"keep": "slower"}


def test_preemption_in_go_is_its_callers_time(tmp_path):
    before, after = (
        timed({"main.f": 600 - cut, "main.f;runtime.asyncPreempt": cut}) for cut in (50, 400)
    )
    result = diff(tmp_path, [before], [after], "--fail-above", 2)
    assert rows(result) == {"main.f": (6e8, 6e8)} and not result["filters"]
    assert weights(top(after))["runtime.asyncPreempt"] == 4e8


def test_benchmarks_that_run_for_a_fixed_time_get_a_warning(tmp_path):
    def bench(count):
        return [timed({"testing.(*B).runN;shop.BenchmarkPrice": count})]

    assert "-benchtime 5000x" in warning(diff(tmp_path, bench(500), bench(480)), "fixed-time")
    assert "fixed-time" not in codes(diff(tmp_path, bench(500), bench(1250)))
    assert "fixed-time" not in codes(diff(tmp_path, bench(500), [timed({"main": 500})]))


def test_filters_apply_to_both_sides(tmp_path):
    result = diff(tmp_path, [BASE], [SLOW], "--hide", "work", "--ignore", "emit")
    assert rows(result) == {"main": (5000, 6000), "parse": (3000, 3000)}
    assert result["total"] == 8000 and "--hide work" in result["filters"]
    nothing = diff(tmp_path, [BASE] * 2, [SLOW] * 2, "--focus", "nowhere", "--metric", "total")
    assert nothing["changes"] == [] and codes(nothing).count("no-match") == 2


def test_formats_mix_but_units_do_not(tmp_path):
    recorded = firefox.profile([firefox.Thread([["main", "work"]] * 150)])
    listed = speedscope.document(["main", "work"], speedscope.sampled([[0, 1]] * 50))
    assert rows(diff(tmp_path, [recorded, listed], [{"main;work": 300}])) == {"work": (100, 300)}
    files = write_runs(tmp_path, [BASE], [timed(SLOW)])
    assert "is in nanoseconds, but" in run("diff", *files, status=BAD_INPUT).stderr
    assert changed(run_json("diff", *files, "--weight", "samples")) == {"work": "slower"}


@pytest.mark.parametrize("name", all_samples())
def test_a_profile_equals_itself_and_agrees_with_top(tmp_path, name):
    content = all_samples()[name]
    expected = top(content)
    groupings = ["function", "line", "file", "library", "crate", "thread", "category"]
    for by, metric in zip(groupings, itertools.cycle(["self", "total"])):
        result = diff(tmp_path, [content], [content], "--by", by, "--metric", metric)
        assert {(row["delta"], row["presence"]) for row in result["changes"]} <= {(0, "both")}
        assert not changed(result) and result["total"] == expected["total"]
        if metric == "self":
            figures = [row["before"] for row in result["changes"]]
            assert sum(figures) == pytest.approx(sum(weights(expected).values()))


def test_markdown_is_a_whole_comment(tmp_path):
    files = write_runs(tmp_path, [BASE], [BASE | {"main;a|<b>@team": 900}])
    comment = tmp_path / "comment.md"
    done = run("diff", *files, "--format", "markdown", "--fail-above", 2, "-o", comment, status=1)
    text = comment.read_text()
    assert text.startswith("### Result: slower, +9.0% in all (+")
    assert "Significant changes in functions: 1 slower, 0 faster\n" in text
    assert "| 0 | 900 | **+900** | new |" in text and "| **slower** | `a\\|<b>@team` |" in text
    assert "Gate failed" in text and "> **Warning:** one run a side" in text
    assert "warning" not in done.stderr


def test_csv_has_the_figures_of_json(tmp_path):
    files = write_runs(tmp_path, [BASE], [SLOW])
    table = list(csv.DictReader(io.StringIO(run("diff", *files, "--format", "csv").stdout)))
    for line, row in zip(table, run_json("diff", *files)["changes"], strict=True):
        assert all(line[key] == row[key] for key in ("name", "verdict", "presence"))
        assert all(float(line[key]) == row[key] for key in "before after delta low high".split())


def test_usage(tmp_path):
    _, a, _, b = write_runs(tmp_path, [BASE], [SLOW])
    for words in [], [a], [a, b, b], ["--before", a], [a, "--after", b], ["-", "-"]:
        assert run("diff", *words, status=USAGE).stdout == ""
    assert "missing" in run("diff", a, tmp_path / "missing", status=BAD_INPUT).stderr
    assert "also an input" in run("diff", "--before", a, "--after", b, "-o", b, status=USAGE).stderr
    assert changed(run_json("diff", "-", b, stdin=folded(BASE).encode())) == {"work": "slower"}


@pytest.mark.parametrize(
    "new, status, verdict",
    [
        (BASE, 0, "Gate passed"),
        (SLOW, 1, "Gate failed"),
        (BASE | {"main;malloc": 100}, 0, "Gate passed"),
    ],
)
def test_the_ci_recipe(tmp_path, new, status, verdict):
    _, old, _, new = write_runs(tmp_path, [BASE], [new])
    done, comment = run_recipe(tmp_path, f"cp {old} {{out}}", f"cp {new} {{out}}", "--runs=5")
    assert done.returncode == status and verdict in comment and "5 pairs of runs" in comment


def two_runs(tmp_path, before, after):
    (tmp_path / "before").write_text(before)
    (tmp_path / "after").write_text(after)
    return ["diff", tmp_path / "before", tmp_path / "after", "--fail-above", 2]


@pytest.mark.parametrize("filters", [["--thread", "old"], ["--focus", "typo"], ["--tag", "a=b"]])
def test_a_gate_does_not_pass_on_what_its_filters_emptied(tmp_path, filters):
    words = two_runs(tmp_path, "thread (1): old;work 500\n", "thread (1): new;work 900\n")
    assert "nothing to judge" in run(*words, *filters, status=3).stderr


def test_a_function_that_is_gone_passes_a_gate_on_it(tmp_path):
    words = two_runs(tmp_path, "main;work 500\nmain;copy 200\n", "main;work 500\n")
    assert "Gate passed" in run(*words, "--focus", "copy").stdout


def test_a_gate_on_shares_speaks_of_points(tmp_path):
    words = two_runs(tmp_path, "a 5000\nb 5000\n", "a 21000\nb 9000\n")
    shown = run(*words, "--normalize", status=1).stdout
    assert "'a' is larger in share by 20.00 points" in shown and "does not judge" in shown


def gate_on(tmp_path, before, after, *args):
    sides = []
    for side, runs in (("before", before), ("after", after)):
        sides.append(f"--{side}")
        for number, text in enumerate(runs):
            sides.append(tmp_path / f"{side}{number}")
            sides[-1].write_text(text)
    return json.loads(run("diff", *sides, "--json", *args, status=None).stdout)["gate"]


def test_a_caller_over_the_limit_fails_though_a_callee_under_it_is_named(tmp_path):
    def program(hot, small, rest):
        callees = "".join(f"main;parse;f{number} {small}\n" for number in range(10))
        return [f"main;parse;hot {hot + run}\n{callees}main;other {rest}\n" for run in range(3)]

    gate = gate_on(
        tmp_path, program(10000, 1000, 80000), program(14500, 1350, 76000), "--fail-above", 5
    )
    assert (gate["verdict"], gate["cause"]) == ("failed", "parse")


def test_one_slow_run_before_does_not_pass_a_regression(tmp_path):
    before, after = (
        [f"main;work {count}\n" for count in counts]
        for counts in ([3001, 1002, 1003, 1004, 1005], range(1401, 1406))
    )
    assert gate_on(tmp_path, before, after, "--fail-above", 5)["verdict"] == "undecided"
