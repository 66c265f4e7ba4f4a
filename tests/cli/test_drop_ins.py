"""report, tables, analyze and match: their scripts' layouts, with the right numbers."""

import pytest
from fixtures.firefox import Frame, Thread, library, profile, rich
from harness import ROOT, USAGE, as_bytes, run, run_json

RICH = as_bytes(rich(49))


def section(text, title):
    return text.split(title)[1].split("\n\n")[1].splitlines()


def test_report_has_every_section():
    text = run("report", "-", "--label", "my run", "--top", 2, "--stacks", 1, stdin=RICH).stdout
    assert text.splitlines()[:3] == [
        "my run",
        "11 samples at 1000 Hz: 0.01 s of CPU across 2 thread(s) in 1 process(es); "
        "0.01 s with the time spent waiting",
        "100.0% of stacks unwound to their thread's first frame",
    ]
    assert section(text, "## self time by crate (top 2 of 3)")[0] == " 54.55%        6  app"
    assert section(text, "## self time by symbol (top 2 of 4)") == [
        " 36.36%        4  [kernel.kallsyms]!do_syscall",
        " 36.36%        4  work  app.c:22",
    ]
    assert section(text, "## time on the stack, inclusive (top 2 of 5)")[0].endswith("11  main")
    hottest = section(text, "## hottest stacks, by self time (top 1 of 5)")
    assert hottest == [" 36.36%        4  main;[kernel.kallsyms]!do_syscall"]


def test_report_counts_only_threads_that_ran_the_binary():
    shell = Thread([[Frame("wait", 1, 1)]], name="sh", pid="7")
    app = Thread([[Frame("main", 0, 1)]] * 3)
    document = as_bytes(
        profile([shell, app], [library("/no/app"), library("/no/sh")], product="sh")
    )
    assert run_json("report", "-", stdin=document)["total"] == 1
    text = run("report", "-", "--binary", "app", stdin=document).stdout
    assert "left out: 1 sample (25.0%), on threads that never ran app" in text
    assert "no frames" in run("report", "-", "--binary", "x", stdin=document, status=USAGE).stderr
    assert run_json("report", "-", stdin=b"a;b 4\n")["total"] == 4


def tables(folder, document, *args, **how):
    out = folder / "new" / "out"
    run("tables", "--profile", "-", "--out-dir", out, "--label", "x", *args, stdin=document, **how)
    return {path.name: path.read_text() for path in out.glob("*")}


def test_tables_writes_the_three_files(tmp_path):
    files = tables(tmp_path, RICH, "--top-n", 2)
    assert files["top_leaves_x_cpu.md"] == (
        "| # | CPU ms | % | Leaf |\n"
        "| -: | --: | --: | --- |\n"
        "| 1 | 3.5 |  53.8% | work |\n"
        "| 2 | 2.0 |  30.8% | mix |\n"
    )
    assert files["top_inclusive_x_cpu.md"].startswith(
        "| # | Inclusive CPU ms | Samples % | Function |\n"
        "| -: | --: | --: | --- |\n| 1 | 6.5 | 100.0%"
    )
    assert (
        "#### Leaf: `work` (3.5 ms, 53.8%)\n"
        "| # | Caller CPU ms | Caller % of leaf | Caller |\n"
        "| -: | --: | --: | --- |\n"
        "| 1 | 3.0 |  85.7% | main |\n"
        "| 2 | 0.5 |  14.3% | work |\n"
    ) in files["leaf_callers_x.md"]
    leaves = tables(tmp_path, RICH)["top_leaves_x_cpu.md"]
    assert "| libc.so.6 @ 0x94cee |" in leaves and "| 0.0 |   0.0% | do_syscall |" in leaves


def test_tables_calls_samples_samples(tmp_path):
    files = tables(tmp_path, b"a 4\n")
    assert files["top_leaves_x_cpu.md"].startswith("| # | Samples |")
    assert "(4 samples, 100.0%)" in files["leaf_callers_x.md"]
    assert "| 1 | 4 | 100.0% | (root) |" in files["leaf_callers_x.md"]


def test_tables_keeps_names_as_text(tmp_path):
    folded = b"Vec<T>::push 4\noperator| 3\n<img src=x onerror=y> 2\n[x](http:y) 1\n"
    rows = tables(tmp_path, folded)["top_leaves_x_cpu.md"].splitlines()[2:]
    assert [row.split("% | ")[1] for row in rows] == [
        "Vec<T>::push |",
        "operator\\| |",
        "&lt;img src=x onerror=y> |",
        "[x\\](http:y) |",
    ]


@pytest.mark.parametrize("label", ["../up", "a/b", "/abs"])
def test_a_label_cannot_leave_the_folder(tmp_path, label):
    tables(tmp_path, RICH, "--label", label, status=USAGE)
    assert not list(tmp_path.iterdir())


def test_analyze_uses_weights_and_counts_a_library_once():
    result = run_json("analyze", "-", stdin=RICH)
    assert result["total_samples"] == 11
    assert result["libraries"]["app"] == {"self": 6, "total": 11, "functions": 3}
    assert result["functions"][1] == {
        "name": "work",
        "library": "app",
        "self_samples": 4,
        "total_samples": 6,
        "self_pct": 36.36,
        "total_pct": 54.55,
    }


def test_analyze_finds_a_thread_by_its_id_in_several_files(tmp_path):
    copies = [tmp_path / "a.json.gz", tmp_path / "b.json.gz"]
    for copy in copies:
        copy.write_bytes((ROOT / "examples" / "logdigest.json.gz").read_bytes())
    assert run_json("analyze", *copies, "--thread", 18529)["total_samples"] == 3398
    assert run_json("top", *copies, "--thread", 18529)["total"] == 3398


def test_analyze_modes():
    def body(*args):
        return run("analyze", "-", *args, stdin=RICH).stdout.split("=" * 70 + "\n")[-1].splitlines()

    assert body("-l", "LIBC")[2:] == ["       1    9.1%    9.1%  0x94cee"]
    assert body("-t", "SLEEP", "-n1")[2:] == ["       4   80.0%   80.0%  do_syscall"]
    assert body("-c", "WOR") == ["       6 ( 54.5%)  main"]
    assert body("--callees", "i")[0] == "       6 ( 54.5%)  work"
    assert body("-c", "nothing") == ["No function matching 'nothing' found."]
    assert body("--tree", "--tree-depth", 2, "--min-pct", 15) == [
        "100.0% ( 0.0% self) main",
        "└──  54.5% (27.3% self) work",
        "    └──  18.2% (18.2% self) mix",
        "└──  36.4% (36.4% self) do_syscall",
        "",
    ]


@pytest.mark.parametrize(
    "after, summary",
    [("a 1015\nb 985\n", "0 functions improved, 0 regressed"), ("a 1400\nb 600\n", "1 regressed")],
)
def test_analyze_diff_knows_noise(tmp_path, after, summary):
    (tmp_path / "after").write_text(after)
    text = run("analyze", "-", "-d", tmp_path / "after", stdin=b"a 1000\nb 1000\n").stdout
    assert (
        " Before%   After%     Diff  Function" in text and "   50.0% " in text and summary in text
    )


def speedscope(unit, **data):
    frames = [
        {"name": "process", "file": file} for file in ("app/enc.py", "app/dec.py", "lib/x.py")
    ]
    return as_bytes({"shared": {"frames": frames}, "profiles": [{"unit": unit} | data]})


def test_match_keeps_files_apart_in_the_files_own_unit():
    document = speedscope(
        "milliseconds", type="sampled", samples=[[0], [0, 1], [2], []], weights=[1500, 2.5, 1, 9]
    )
    result = run_json("match", "-", "^APP/", "-i", stdin=document)
    assert {
        key: result[key] for key in ("unit", "total_self_time", "total_count", "profile_time")
    } == {
        "unit": "milliseconds",
        "total_self_time": 1502.5,
        "total_count": 3,
        "profile_time": 1503.5,
    }
    assert run("match", "-", "app", "-n", 1, stdin=document).stdout.splitlines()[-3:] == [
        "Name     File           Self Time    Total Time     Count   Self %",
        "-" * 66,
        "process  app/enc.py        1.500s        1.502s         2    99.8%",
    ]
    assert "No frames found" in run("match", "-", "^APP/", stdin=document).stdout


def test_match_counts_evented_recursion_once():
    steps = [("O", 0, 0), ("O", 0, 1), ("O", 1, 2), ("C", 1, 3), ("C", 0, 4), ("C", 0, 6)]
    events = [{"type": kind, "frame": frame, "at": at} for kind, frame, at in steps]
    result = run_json("match", "-", ".", stdin=speedscope("seconds", type="evented", events=events))
    rows = [(row["self_time"], row["total_time"], row["count"]) for row in result["frames"]]
    assert rows == [(5, 6, 2), (1, 1, 1)]
