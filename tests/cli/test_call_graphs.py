"""pstats, callgrind and Xdebug: exact figures from edges, and stacks estimated from them."""

import cProfile
import marshal
import pstats
import random
from collections import Counter

import pytest
from fixtures import call_graph as graphs
from fixtures.call_graph import PROGRAM, call, callgrind, xdebug
from harness import as_bytes, codes, on, refusal, run, run_json, stacks, top, warning, weights

# With what a cost of 1 weighs.
WRITERS = {"pstats": (graphs.pstats, 1000), "callgrind": (callgrind, 1), "xdebug": (xdebug, 10)}


def random_calls(pick, names, with_cycles, depth=0, lowest=0):
    index = pick.randrange(0 if with_cycles else lowest, len(names)) if depth else 0
    has_callees = depth < 5 and (with_cycles or index + 1 < len(names))
    callees = range(pick.randrange(depth == 0, 4) * has_callees)
    below = (random_calls(pick, names, with_cycles, depth + 1, index + 1) for _ in callees)
    return call(names[index], pick.randrange(1, 10**6), *below)


def scaled(figures, scale):
    return {name: weight * scale for name, weight in figures.items()}


def edges(result, key, column="weight"):
    return {edge["name"]: edge[column] for edge in result[key]}


def saved(folder, *contents):
    paths = [folder / f"run{at}" for at in range(len(contents))]
    for path, content in zip(paths, contents):
        path.write_bytes(as_bytes(content))
    return paths


@pytest.mark.parametrize("with_cycles", [False, True])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", WRITERS)
def test_figures_are_those_of_the_true_stacks(kind, seed, with_cycles):
    root = random_calls(random.Random(seed), "abcdefghijkl", with_cycles)
    write, scale = WRITERS[kind]
    profile, truth = write(root), top(graphs.folded(root))
    counts = Counter(each.name for each, above in graphs.walk(root) if above or kind != "callgrind")
    exact = top(profile)
    assert "estimated-stacks" not in codes(exact)
    spread = top(profile, "--hide", "nothing")
    assert "estimated-stacks" in codes(spread)
    for result in (exact, spread):
        assert weights(result) == scaled(weights(truth), scale)
        assert weights(result, "count") == counts
    totals = scaled(weights(truth, "total"), scale)
    if "cycle-totals" in codes(exact):
        assert with_cycles and kind == "xdebug"
        for name, total in weights(exact, "total").items():
            assert totals[name] <= total <= exact["total"]
    else:
        assert weights(exact, "total") == totals
    assert with_cycles or weights(spread, "total") == totals
    real = {(above[-1], each.name) for each, above in graphs.walk(root) if above}
    for stack in stacks(profile):
        names = stack.split(";")
        assert names[0] == "a" and set(zip(names, names[1:])) <= real


@pytest.mark.parametrize("kind", WRITERS)
def test_a_shared_callee_is_split_by_cost_and_not_by_calls(kind):
    write, scale = WRITERS[kind]
    result = on("calls fill", write(PROGRAM))
    assert edges(result, "callers") == scaled({"load": 300, "warm": 15}, scale)
    assert edges(result, "callers", "count") == {"load": 1, "warm": 3}
    assert result["function"]["count"] == 4 and "estimated-stacks" not in codes(result)
    assert stacks(write(PROGRAM))["main;warm;fill"] == 15 * scale
    assert weights(top(write(PROGRAM), "--focus", "warm"), "count") == {"warm": 1, "fill": 3}


def test_calls_within_a_cycle():
    exact = on("calls fib", graphs.pstats(PROGRAM))
    assert edges(exact, "callees") == {"fib": 60_000} and not exact["warnings"]
    bounded = on("calls fib", callgrind(PROGRAM))
    assert edges(bounded, "callees") == {"fib": 70} and codes(bounded) == ["cycle-totals"]
    assert edges(bounded, "callers", "count") == {"main": 1, "fib": 2}


def test_a_cycle_without_levels_has_no_more_than_its_whole():
    nested = call("leaf", 1000)
    for name in "ba" * 10:
        nested = call(name, 1, nested)
    result = top(callgrind(call("main", 980, nested), levels=False))
    assert weights(result, "total") == {"main": 2000, "a": 1020, "b": 1020, "leaf": 1000}
    assert "51.0%" in warning(result, "cycle-totals")


def test_a_budget_for_several_functions_is_said_to_be_a_bound():
    profile = graphs.pstats(call("main", 1, call("a1", 2, call("b", 4, call("a2", 8)))))
    assert "matches 2 functions" in warning(top(profile, "--budget", "^a=100"), "cycle-totals")
    assert not top(profile, "--budget", "^a1=100")["warnings"]


@pytest.mark.parametrize("command", ["summary", "tree", "stacks"])
def test_stacks_are_said_to_be_estimates(command):
    assert codes(on(command, callgrind(PROGRAM))) == ["estimated-stacks"]


def test_the_summary_has_exact_totals_beside_its_estimated_path():
    profile = graphs.pstats(call("a", 1, call("b", 2, call("a", 4))))
    assert weights(on("summary", profile), "total") == {"a": 7000, "b": 6000}


def test_a_root_that_is_also_called():
    inner = call("import", 2, call("exec", 1, call("library", 50)))
    profile = graphs.pstats(call("exec", 1, call("program", 10, inner)))
    assert {stack.split(";")[0] for stack in stacks(profile)} == {"exec"}


def test_exponentially_many_paths_take_bounded_time():
    text = f"events: Ir\nfn=a60\n1 {2**50}\nfn=b60\n1 {2**50}\n"
    for level in range(60):
        for name in "ab":
            text += f"fn={name}{level}\n"
            text += "".join(f"cfn={to}{level + 1}\ncalls=1 1\n1 {2**49}\n" for to in "ab")
    result = top(text, "--hide", "nothing")
    assert weights(result) == {"a60": 2**50, "b60": 2**50}
    assert weights(result, "total")["a30"] == pytest.approx(2**50, rel=0.05)


def test_a_long_chain_needs_no_recursion():
    links = (f"fn=f{n}\n1 1\ncfn=f{(n + 1) % 20000}\ncalls=1 1\n1 9\n" for n in range(20000))
    profile = "events: Ir\n" + "".join(links)
    assert run_json("tree", "-", "--depth", 2, stdin=profile.encode())["total"] == 20000
    assert "--limit stack-depth" in refusal(profile, "--mine", "--limit", "stack-depth=99")


LINES = """\
# callgrind format
cmd: python3 -c import os
print(os.name)
positions: instr line
events: Ir Dr
ob=(1) /srv/app
fl=(1) app.c
fn=(1) main
0x10 10 1
jfi=(2) mix.h
jfn=(3) (below main)
jcnd=2/4 +53 +12
* *
fi=(2)
+4 3 2 1
cfn=(2) helper
calls=2 0x99 +40
+1 +1 4
fe=(1)
-1 +8 8 .
cob=(2) /lib/libc.so.6
cfi=(3) ???
cfn=(3)
calls=0 0 0
* * 0x10
fl=(2)
fn=(2)
0x99 44 4
ob=(2)
fl=(3)
fn=(3)
0 0 16
"""


def test_positions_inlined_files_and_the_defaults_of_a_call():
    result = top(LINES)
    rows = {row["name"]: (row["library"], row["file"], row["total"]) for row in result["functions"]}
    assert rows == {
        "main": ("app", "app.c", 31),
        "helper": ("app", "mix.h", 4),
        "(below main)": ("libc.so.6", None, 16),
    }
    assert not result["warnings"] and top(LINES, "--weight", "Dr")["total"] == 1
    result = on("annotate main", LINES)
    lines = {(row["file"], row["line"]): (row["self"], row["total"]) for row in result["lines"]}
    assert lines == {
        ("app.c", 10): (1, 1),
        ("app.c", 12): (8, 24),
        ("mix.h", 3): (2, 2),
        ("mix.h", 4): (0, 4),
    }
    assert "estimated-stacks" not in codes(result)
    assert weights(top(LINES, "--by", "file"), "total")["app.c"] == 31
    assert weights(top(LINES, "--by", "library"), "total") == {"app": 31, "libc.so.6": 16}


def test_a_group_that_is_entered_again_counts_once():
    text = "events: Ir\n"
    chain = [("ld", "start"), ("app", "main"), ("libc", "qsort"), ("app", "compare")]
    chain += [("libc", "strcmp")]
    for at, (library, name) in enumerate(chain):
        text += f"ob={library}\nfn={name}\n1 10\n"
        for library, name in chain[at + 1 : at + 2]:
            text += f"cob={library}\ncfn={name}\ncalls=1 1\n1 {40 - 10 * at}\n"
    assert weights(top(text, "--by", "library"), "total") == {"ld": 50, "app": 40, "libc": 30}


def test_a_callee_without_its_file_is_its_only_namesake():
    text = "events: Ir\nfl=a.c\nfn=main\n1 1\ncfn=work\ncalls=3 1\n2 9\nfl=b.c\nfn=work\n1 9\n"
    assert [(row["name"], row["count"]) for row in top(text)["functions"]] == [
        ("work", 3),
        ("main", 0),
    ]
    assert stacks(text) == {"main": 1, "main;work": 9}


def test_xdebug_2_has_microseconds_and_memory_that_falls():
    old = xdebug(call("{main}", 5, call("free", 2)), "Time Memory").replace(" 2 2\n", " 2 -2\n")
    assert (top(old)["unit"], top(old)["total"]) == ("nanoseconds", 7000)
    assert stacks(old, "--weight", "Memory") == {"{main}": 5, "{main};free": -2}
    appended = f"\n==== NEW PROFILING FILE ======\n{old}" * 2
    assert top(appended)["total"] == 14000 and not top(appended)["warnings"]


def test_xdebug_2_has_its_summary_before_the_last_costs():
    start = "version: 1\ncreator: xdebug 2.5.5\nevents: Time\nfl=a.php\nfn=f\n3 2\n"
    whole = start + "fl=a.php\nfn={main}\n\nsummary: 7\n\n0 5\ncfn=f\ncalls=1 0 0\n9 2\n"
    assert weights(top(whole), "total") == {"{main}": 7000, "f": 2000}
    assert [codes(top(text)) for text in (whole, whole + start)] == [[], ["cut-short"]]


def test_cachegrind_has_no_calls():
    text = "desc: I1 cache: 32768 B\ncmd: ls\nevents: Ir I1mr\nfl=a.c\nfn=f\n3 7 1\nsummary: 7 1\n"
    assert weights(top(text), "total") == {"f": 7} and not top(text)["warnings"]


@pytest.mark.parametrize("version", range(5))
def test_every_version_of_marshal(version):
    stats = graphs.pstats_dictionary(PROGRAM)
    stats["~", 0, "<größe>"] = (1, 2**40, 1, 1, {})
    result = top(marshal.dumps(stats, version))
    assert weights(result) == weights(top(graphs.pstats(PROGRAM))) | {"<größe>": 10**9}
    assert weights(result, "count")["<größe>"] == 2**40


def test_a_real_recording_agrees_with_pstats(tmp_path):
    with cProfile.Profile() as profiler:
        random.Random(1).sample(range(1000), 500)
        repr(PROGRAM), callgrind(PROGRAM)
    profiler.dump_stats(tmp_path / "real")
    result = top(tmp_path / "real")
    rows = {(row["file"] or "~", row["line"] or 0, row["name"]): row for row in result["functions"]}
    for key, (_, calls, own, total, _) in pstats.Stats(str(tmp_path / "real")).stats.items():
        expected = (calls, own * 1e9, min(total * 1e9, result["total"]))
        assert (rows[key]["count"], rows[key]["self"], rows[key]["total"]) == pytest.approx(
            expected, abs=1
        )


def test_several_files_add_up(tmp_path):
    one, other = call("a", 1, call("b", 2)), call("b", 4, call("a", 8))
    paths = saved(tmp_path, graphs.pstats(one), graphs.pstats(other))
    result = run_json("top", *paths)
    assert weights(result, "total") == {"a": 11_000, "b": 14_000} and not result["warnings"]
    assert run_json("tree", *paths)["total"] == 15_000


def test_a_call_graph_beside_real_stacks(tmp_path):
    austin = "# austin: 3.6.0\n# interval: 100\n# mode: wall\n\nP7;T0:8;x.py:run:1;x.py:f:2 6\n"
    result = run_json("top", *saved(tmp_path, graphs.pstats(PROGRAM), austin))
    totals = weights(result, "total")
    assert (totals["main"], totals["run"]) == (PROGRAM.total * 1000, 6000)
    assert "estimated-stacks" in codes(result)


@pytest.mark.parametrize("metric", ["self", "total"])
def test_diff_of_counted_events_needs_one_run(tmp_path, metric):
    before, after = (call("main", 900, call("a", 5, call("b", 5, call("a", n)))) for n in (50, 99))
    paths = saved(tmp_path, callgrind(before), callgrind(after))
    result = run_json("diff", *paths, "--metric", metric, "--fail-above", 1, status=1)
    changes = {row["name"]: row["delta"] for row in result["changes"] if row["delta"]}
    assert changes == dict.fromkeys(["a"] if metric == "self" else ["main", "a", "b"], 49)
    assert "estimated-stacks" not in codes(result)


def test_damage():
    text = callgrind(PROGRAM)
    assert "closing sums" in warning(top(text[: text.index("fn=(4)")]), "cut-short")
    assert "at line 14" in warning(top(text.replace("0x1f0 1 ", "0x1f0 ? ", 1)), "skipped-lines")
    assert "line 2: this number was not given a name" in refusal("events: Ir\nfn=(3)\n1 1\n")
    assert "other events" in refusal(text + "events: Dr\n")
    assert "before its line of events" in refusal("# callgrind format\nversion: 1\n")
    binary = graphs.pstats(PROGRAM)
    assert "ends inside its dictionary" in refusal(binary[:-9])
    assert "more follows" in refusal(binary * 2)
    assert "--limit name-length" in refusal(binary, "--limit", "name-length=4")
    pure = {graphs.key("f"): (1, 1, 0.5, 0.5, {graphs.key("g"): 1})}
    assert "python3 -m cProfile" in refusal(marshal.dumps(pure))


VALGRIND = "creator: callgrind-3.19.0\nevents: Ir\n"


@pytest.mark.parametrize("cost", ["+4", "*"])
def test_relative_costs_are_refused(cost):
    assert "line 4: a cost is relative" in refusal(f"events: Ir\nfn=f\n1 -3\n2 {cost}\n")


def test_a_library_without_a_name_is_unknown():
    result = top("events: Ir\nob=(1) /a.so\nfn=f\n1 2\nob=(8)\nfl=(3)\nfn=g\n1 5\n")
    libraries = {row["name"]: row["library"] or None for row in result["functions"]}
    assert libraries == {"f": "a.so", "g": None} and result["total"] == 7
    assert "line 5" in warning(result, "undefined-names")


@pytest.mark.parametrize("name", ["???", "0x0000000000001100"])
def test_unnamed_code_is_warned_of(name):
    assert "25.0%" in warning(top(f"events: Ir\nfn=f\n1 3\nfn={name}\n0 1\n"), "unresolved")
    assert "unresolved" not in codes(top(f"events: Ir\nfn=f\n1 300\nfn={name}\n0 1\n"))


def test_separate_callers_are_joined():
    text = VALGRIND + "fn=f'a'main\n1 2\ncfn=f'2'f'a\ncalls=1 1\n1 3\nfn=f'2'f'a\n1 3\n"
    result = top(text + "fn=f'b'main\n1 4\nfn=g<&'a T, 'x'>'main\n1 1\n")
    assert weights(result) == weights(result, "total") == {"f": 9, "g<&'a T, 'x'>": 1}


def test_a_python_name_with_an_address_is_one_function_in_all_runs(tmp_path):
    def profile(*addresses):
        names = (f"<built-in method __new__ of type object at {at:#x}>" for at in addresses)
        return marshal.dumps({("~", 0, name): (1, 1, 1.0, 1.0, {}) for name in names})

    paths = saved(tmp_path, profile(0x7F01A20, 0x7F02B40), profile(0x7E55A20))
    assert list(weights(run_json("top", *paths)).values()) == [2e9, 1e9]


def test_a_copy_says_that_it_holds_estimates(tmp_path):
    (path,) = saved(tmp_path, callgrind(PROGRAM))
    for name in ("copy.pb", "copy.json"):
        assert "keep the call graph" in run("convert", path, "-o", tmp_path / name).stderr
    assert "made from a call graph" in warning(run_json("top", tmp_path / name), "estimated-stacks")


def test_xdebugs_tick_is_not_shown_beside_milliseconds():
    shown = run("summary", "-", stdin=as_bytes(xdebug(PROGRAM))).stdout
    assert " of Time" in shown and "10ns" not in shown


@pytest.mark.parametrize("event, word", [("Ir", "slower"), ("inuse_objects", "larger")])
def test_counts_of_things_grow_larger(tmp_path, event, word):
    head = VALGRIND.replace("Ir", event)
    paths = saved(tmp_path, *(f"{head}fn=f\n1 {n}\nfn=g\n1 {n}\ntotals: 0\n" for n in (100, 900)))
    assert f"2 {word}" in run("diff", *paths).stdout
    assert ("lengths-differ" in codes(run_json("diff", *paths))) == (event == "Ir")
    picture = tmp_path / "diff.svg"
    run("diff", *paths, "-o", picture)
    assert f"; {word}" in picture.read_text() and f"{word}, mostly" in picture.read_text()
