"""diff: the totals of callers, and which caller it names for a change."""

import random

import pytest
from fixtures.runs import callers, changed, diff, rows, write_runs
from harness import run


def spread(path, each, count=50):
    return {f"{path};step{i}": each for i in range(count)}


REST = {"main;idle": 40000}
BEFORE = REST | spread("main;serve;render", 40) | {"main;serve;log": 500}
AFTER = BEFORE | spread("main;serve;render", 56)


def test_a_spread_slowdown_is_named_at_the_deepest_caller_that_holds_it(tmp_path):
    result = diff(tmp_path, [BEFORE] * 3, [AFTER] * 3)
    assert not changed(result) and callers(result) == {"render": (2000, 2800)}
    assert result["callers"][0]["verdict"] == "slower"
    assert diff(tmp_path, [AFTER], [BEFORE])["callers"][0]["verdict"] == "faster"


def test_a_caller_fails_the_gate_though_the_whole_is_the_same(tmp_path):
    after = AFTER | {"main;idle": 39200}
    gate = diff(tmp_path, [BEFORE], [after], "--fail-above", 1, status=1)["gate"]
    assert (gate["failed"], gate["failed_callers"], gate["whole_failed"]) == (0, 1, False)
    done = run("diff", *write_runs(tmp_path, [BEFORE], [after]), "--fail-above", 1, status=1)
    assert "'render' with its callees is slower by 1.88%" in done.stderr
    assert "Caller, with its callees" in done.stdout
    diff(tmp_path, [BEFORE], [after], "--fail-above", 2)


def test_the_flame_graph_marks_the_caller(tmp_path):
    run("diff", *write_runs(tmp_path, [BEFORE], [AFTER]), "-o", tmp_path / "diff.svg")
    text = (tmp_path / "diff.svg").read_text()
    assert text.count("s total weight: ") == text.count("; slower") == 1


def test_the_callers_of_one_slow_function_are_not_named(tmp_path):
    result = diff(tmp_path, [BEFORE], [BEFORE | {"main;serve;log": 5000}])
    assert changed(result) == {"log": "slower"} and not callers(result)


def test_a_slower_library_function_is_traced_to_own_code(tmp_path):
    before, after = (REST | {"main;parse;std::make;malloc": count} for count in (100, 3000))
    result = diff(tmp_path, [before], [after])
    assert changed(result) == {"malloc": "slower"} and callers(result) == {"parse": (100, 3000)}


def test_functions_that_call_each_other_are_named_once(tmp_path):
    before, after = (REST | spread("main;a;b;a;b", each) for each in (40, 60))
    assert callers(diff(tmp_path, [before], [after])) == {"b": (2000, 3000)}


@pytest.mark.parametrize("path", ["main;serve;draw", "main;serve;wrapper;render", "main;serve;log"])
def test_work_that_moves_to_another_caller_is_no_slowdown(tmp_path, path):
    after = REST | spread(path, 40) | {"main;serve;log": 500}
    result = diff(tmp_path, [BEFORE], [after], "--fail-above", 1)
    assert not callers(result) and result["gate"]["passed"]


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_counts_once_in_a_total_however_rows_are_merged(tmp_path, seed):
    row_of = {"f": "f", "f.isra.0": "f", "f.part.1": "f", "g": "g", "g.cold": "g", "h": "h"}
    row_of |= dict.fromkeys(["0x1a2b", "0x2b3c", "0x3c4d"], "[unnamed]")
    chance = random.Random(seed)
    stacks = [chance.choices(list(row_of), k=chance.randint(1, 7)) for _ in range(60)]
    counts = {";".join(stack): chance.randint(1, 99) for stack in stacks}
    expected = {
        row: sum(n for stack, n in counts.items() if row in map(row_of.get, stack.split(";")))
        for row in row_of.values()
    }
    found = rows(diff(tmp_path, [counts], [counts], "--metric", "total"))
    assert found == {row: (total, total) for row, total in expected.items()}
