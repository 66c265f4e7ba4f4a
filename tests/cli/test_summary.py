"""The summary, and the warnings that say when an answer cannot be trusted."""

import json
import random
import shlex

import pytest
from fixtures.firefox import Frame, Thread, library, profile, rich
from harness import as_bytes, codes, on, run, run_json, top, warning, weights

LIBS = [library("/nowhere/app"), library("/usr/lib/libnowhere.so")]
MAIN, WORK = Frame("main", 0, 1), Frame("work", 0, 2)


def troubled():
    """Deep, wide, with long names and with every kind of warning."""
    rng = random.Random(1)
    frames = [
        Frame(f"crate{i % 9}::{'long_name_' * 12}{i}", 0, i, "a.rs", i + 1) for i in range(99)
    ]
    frames += [Frame(lib=i, address=5) for i in range(2, 12)] + [Frame(address=0xFFFF << 48)]
    stacks = [frames[: rng.choice([0, 40])] + rng.choices(frames[90:], k=3) for _ in range(80)]
    libs = LIBS + [library(f"/nowhere/{'deep/' * 9}lib{i}.so") for i in range(10)]
    thread = Thread(stacks + [None] * 9, columns={"threadCPUDelta": rng.choices([0, 9], k=89)})
    return as_bytes(profile([thread], libs, version=99))


def test_the_summary_always_fits_one_screen():
    lines = run("-", stdin=troubled()).stdout.splitlines()
    assert (
        len(lines) <= 50 and max(len(line) for line in lines if "long_name_" * 9 not in line) <= 100
    )
    for part in ("Findings", "Top functions", "Hot path", "Next"):
        assert any(part in line for line in lines)
    narrow = run("-", stdin=troubled(), env={"COLUMNS": "60"}).stdout
    assert len(narrow.splitlines()) <= 50 and "more; 'profq info'" in narrow


def test_the_suggested_commands_run(tmp_path):
    path = tmp_path / "it's here.json"
    path.write_bytes(as_bytes(rich(49)))
    suggestions = on("summary", path, "--hide", "mix|x y")["next"]
    assert " --weight cpu " in suggestions[0]["command"] and len(suggestions) == 3
    for suggestion in suggestions:
        assert "--hide 'mix|x y'" in run(*shlex.split(suggestion["command"])[1:]).stdout


def test_suggested_commands_give_the_weight_before_the_filters():
    suggestions = on("summary", rich(49), "--hide", "mix", "--weight", "cpu")["next"]
    assert suggestions[0]["command"].endswith(" --weight cpu --hide mix")


def test_suggested_commands_keep_limits_and_operands_that_look_like_options(tmp_path):
    (tmp_path / "-odd").write_bytes(b"main;-[View draw] 100\n")
    args = ["summary", "--json", "--limit", "stack-depth=9", "--", "-odd"]
    commands = [each["command"] for each in json.loads(run(*args, cwd=tmp_path).stdout)["next"]]
    assert "profq calls --limit stack-depth=9 -- '-[View draw]' -odd" in commands
    for command in commands:
        assert "-[View draw]" in run(*shlex.split(command)[1:], cwd=tmp_path).stdout


def test_a_long_command_is_broken_as_a_shell_would_join_it(tmp_path):
    path = tmp_path / "it's a name with spaces"
    path.write_bytes(b"main;operator new(unsigned long) 100\n")
    args = [path.name, "--hide", "one 'pattern' | or another", "--ignore", "and a third one"]
    text = run(*args, cwd=tmp_path).stdout
    assert " \\\n" in text and max(map(len, text.splitlines())) <= 100
    lines = text.replace("\\\n", "").splitlines()
    shown = [shlex.split(line) for line in lines if line.startswith("  profq ")]
    result = run_json(*args, cwd=tmp_path)
    meant = result["findings"] + result["next"]
    assert shown == [shlex.split(each["command"]) for each in meant]


def test_groups_are_the_first_kind_that_divides_the_weight():
    def grouped_by(*threads):
        return on("summary", profile(list(threads), LIBS))["grouped_by"]

    start = Frame("start", 1, 1)
    assert grouped_by(Thread([[start, MAIN], [start]])) == "libraries"
    assert grouped_by(Thread([[Frame("a::f", 0, 1)], [Frame("b::f", 0, 2)]])) == "crates"
    assert grouped_by(Thread([[start, MAIN]]), Thread([[start, WORK]], tid="2")) == "threads"


def test_the_hot_path_follows_the_heaviest_callee():
    path = on("summary", b"a;b;c 5\na;b;d 4\na;e 6\n")["hot_path"]
    assert [(step["name"], step["total"]) for step in path] == [("a", 15), ("b", 9), ("c", 5)]


def test_the_hot_path_takes_recursion_as_one_step():
    path = on("summary", b"a;f 1\na;f;x 4\na;f;g 3\na;f;f;g 3\na;f;f;f 2\n")["hot_path"]
    steps = [(step["name"], step["total"], step["self"]) for step in path]
    assert steps == [("a", 13, 0), ("f", 13, 3), ("g", 6, 6)]


def test_weight_in_libraries_is_charged_to_own_code():
    folded = b"app::run;app::load;std::fs::read 70\napp::run;std::sort 30\n"
    charged = on("summary", folded)["own_code"]
    assert [(row["name"], row["weight"]) for row in charged] == [
        ("app::load", 70),
        ("app::run", 30),
    ]


def test_samples_and_cpu_time_are_both_shown_when_threads_sleep():
    shown = run("-", stdin=as_bytes(rich(49))).stdout
    assert "11 samples at 1,000 Hz (6.50 ms of CPU)" in shown and "Self CPU" in shown


@pytest.mark.parametrize("option", [("--tag", "a=b"), ("--time", "100s..")])
def test_no_cpu_time_is_shown_where_a_filter_leaves_no_sample(option):
    shown = run("-", *option, stdin=as_bytes(rich(49))).stdout
    assert "0 samples at 1,000 Hz" in shown and "of CPU" not in shown


@pytest.mark.parametrize(
    "frame, heading",
    [
        ("{1} ({0}.py:1)", "Top packages of 2\n"),
        ("{0}::{1}", "Top namespaces of 2 (--by package)"),
        ("{0}::{1};core::{1}", "Top crates of"),
    ],
)
def test_groups_go_by_the_language_s_own_word(frame, heading):
    names = [("a", "f"), ("a", "g"), ("b", "h")]
    stacks = [frame.format(*name) for name in names] + [frame.format("b", "i").split(";")[0]]
    assert heading in run("-", stdin="".join(f"{each} 50\n" for each in stacks).encode()).stdout


def test_groups_that_only_repeat_the_functions_are_left_out():
    assert "Top packages" not in run("-", stdin=b"f (a.py:1) 60\ng (b.py:1) 50\n").stdout


def test_own_code_has_its_hottest_line_and_what_is_left_over():
    lib = "encode (/usr/lib/python3.11/json/encoder.py:9)"
    folded = f"save (app.py:3);{lib} 10\nsave (app.py:7);{lib} 50\n{lib} 40\n".encode()
    result = on("summary", folded)
    assert [(row["weight"], row["hottest_line"]) for row in result["own_code"]] == [(60, 7)]
    assert result["outside_own_code"] == 40
    shown = run("-", stdin=folded).stdout.split("Your code")[1].split("\n\n")[0]
    assert "app.py:7" in shown and "40.0%  [other]\n" in shown and "led by encode" in shown


def test_unnamed_addresses_of_one_library_are_one_row():
    unnamed = [[MAIN, Frame(lib=1, address=1), Frame(lib=1, address=i)] for i in range(2, 62)]
    document = as_bytes(profile([Thread(unnamed + [[MAIN, WORK]] * 40)], LIBS))
    table = run("-", stdin=document).stdout.split("Top functions")[1].split("\n\n")[0]
    assert [line.split() for line in table.splitlines()[2:]] == [
        ["60", "60.0%", "60", "60.0%", "libnowhere.so![61", "unnamed]"],
        ["40", "40.0%", "40", "40.0%", "work"],
    ]


def test_the_header_names_the_event():
    text = b"app 7 1.0: 4508 page-faults:u:\n\t10 main (/bin/app)\n\n"
    assert "4,508 page faults in" in run("-", "--weight", "period", stdin=text).stdout


def test_native_frames_of_py_spy_belong_to_their_library():
    folded = b"pack (app.py:3);deflate (libz.so.1.2.13);0x7f12 (libc.so.6) 7\n"
    assert weights(top(folded, "--by", "crate")) == {"libc.so.6": 7}
    assert weights(top(folded, "--mine")) == {"pack": 7}


def test_unmarked_kernel_frames_are_not_own_code():
    folded = b"load;entry_SYSCALL_64_after_hwframe;do_syscall_64;vfs_read 7\nload;parse 2\n"
    assert weights(top(folded, "--mine")) == {"load": 7, "parse": 2}


def test_functions_without_self_weight_do_not_pad_the_table():
    table = run("-", stdin=b"aa;bb;cc 100\n").stdout.split("Top functions of 3")[1].split("\n\n")[0]
    assert "cc" in table and "aa" not in table


def test_an_idle_engine_is_not_what_to_ask_about():
    names = ["(root)", "(idle)", "work"]
    nodes = [{"id": i, "callFrame": {"functionName": name}} for i, name in enumerate(names, 1)]
    nodes[0]["children"] = [2, 3]
    times = {"startTime": 0, "endTime": 4000, "timeDeltas": [0, 1000, 1000, 1000]}
    document = as_bytes({"nodes": nodes, "samples": [2, 2, 2, 3], **times})
    shown = run("-", stdin=document).stdout
    assert "4.00 ms of wall time in 4 samples" in shown
    assert "Idle threads are 75.0%" in shown and "(idle)" not in shown
    assert "profq calls work PROFILE --no-idle" in shown
    result = on("summary", document)
    assert (result["total"], result["idle"]) == (4e6, 3e6)
    assert weights(top(document, "--no-idle")) == {"work": 1e6}


def test_a_sound_profile_has_no_warning():
    assert codes(top(profile([Thread([[MAIN, WORK]] * 100)], LIBS))) == []


@pytest.mark.parametrize(
    "odd_stack, code, words",
    [
        (
            [MAIN, Frame(lib=1, address=9)],
            "unresolved",
            ["libnowhere.so", "/usr/lib", "--symbol-path"],
        ),
        ([MAIN, Frame(address=0x7000)], "unresolved", ["--jit-map"]),
        ([MAIN, Frame(address=0xFFFF << 48)], "unresolved", ["--kallsyms"]),
        ([WORK], "truncated-stacks", ["frame pointers"]),
        (None, "no-stack", []),
    ],
)
def test_each_warning_gives_the_share_and_the_fix(odd_stack, code, words):
    result = top(profile([Thread([[MAIN, WORK]] * 150 + [odd_stack] * 50)], LIBS))
    assert codes(result) == [code]
    assert all(word in warning(result, code) for word in ["25.0%", *words])


def test_an_own_binary_without_symbols_matters_as_a_caller_too():
    result = top(profile([Thread([[Frame(lib=0, address=9), Frame("read", 1, 1)]] * 100)], LIBS))
    assert "100.0% with callees" in warning(result, "unresolved")


def test_too_few_samples_and_none():
    assert "only 25 samples, so any share may be off by 20" in warning(
        top(b"a 25\n"), "few-samples"
    )
    empty = as_bytes(profile([Thread([])]))
    assert codes(top(empty)) == ["no-samples"]
    for command in ("summary", "info", "tree", "stacks", "report", "analyze"):
        assert run(command, "-", stdin=empty).stdout


def test_suggestions_do_not_repeat_or_point_at_trifles():
    def commands(profile):
        return [each["command"].split()[1:3] for each in on("summary", profile)["next"]]

    assert commands(b"main;work 60\nmain;malloc 40\n").count(["calls", "work"]) == 1
    assert ["calls", "main"] not in commands(b"start_thread;memcpy 999\nmain 1\n")
