"""`profq compare`. Most commands here write their own profiles, so that the figures are known."""

import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest

from harness import BAD_INPUT, PROFQ, SANITIZED, USAGE, codes, environment, run, run_json

GATE_FAILED, COMMAND_FAILED = 1, 5
FIGURE_KEYS = {"before", "after", "delta", "low", "high", "verdict"}

# usage: side NAME WEIGHT PROFILE. It logs its name, its padding and the cores that it may use.
SIDE = """#!/bin/sh
while read -r key value; do [ "$key" = Cpus_allowed_list: ] && cores=$value; done </proc/self/status
echo "$1 ${#PROFQ_PADDING} $cores" >>log
printf 'main;parse 5000\\nmain;render %s\\n' "$2" >"$3"
echo noise; echo noise >&2
"""
OLD, NEW = "./side old 5000 {out}", "./side new 9000 {out}"

# usage: work ROUNDS [THREADS [MEGABYTES]]
WORK = r"""
#include <pthread.h>
#include <stdlib.h>
static long rounds;
#define STAGE(name) __attribute__((noinline)) void name(long n) \
    { for (volatile long i = 0; i < n; i = i + __LINE__ / __LINE__) __asm__("# " #name); }
STAGE(parse)
STAGE(render)
static void *work(void *unused) { parse(3000000); render(rounds * 1000000); return unused; }
int main(int argc, char **argv) {
    pthread_t threads[8];
    int count = argc > 2 ? atoi(argv[2]) : 1;
    long bytes = argc > 3 ? atol(argv[3]) << 20 : 0;
    volatile char *block = malloc(bytes);
    for (long at = 0; at < bytes; at += 4096) block[at] = 1;
    rounds = atol(argv[1]);
    for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in it, and must leave no temporary file."""
    (tmp_path / "side").write_text(SIDE)
    (tmp_path / "side").chmod(0o755)
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    yield tmp_path
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    program = tmp_path_factory.mktemp("work") / "work"
    flags = ["-O1", "-g", "-pthread", "-x", "c", "-", "-o", program]
    subprocess.run(["cc", *flags], input=WORK, text=True, check=True)
    return program


def compare(*args, **how):
    return run_json("compare", *args, **how)


def log(folder):
    return [line.split() for line in (folder / "log").read_text().splitlines()]


def changed(result):
    return {row["name"]: row["verdict"] for row in result["changes"] if row["verdict"] != "same"}


def test_the_answer_is_that_of_a_paired_diff_of_the_kept_files(folder):
    result = compare(OLD, NEW, "--runs", 4, "--keep", "my runs", "--fail-above", 50)
    assert changed(result) == {"render": "slower"} and result["gate"]["verdict"] == "passed"
    assert (result["pairs"], result["schedule"], result["sampler"]) == (4, "in-turn", None)
    assert {key: set(figures) for key, figures in result["run"].items()} == dict.fromkeys(
        ["wall", "cpu", "memory"], FIGURE_KEYS
    )
    before, after = (sorted(folder.glob(f"my runs/{side}-*")) for side in ("before", "after"))
    assert len(before) == len(after) == 4 and len(os.listdir("my runs")) == 8
    sides = ["--before", *before, "--after", *after]
    diff = run_json("diff", "--paired", *sides, "--fail-above", 50)
    assert diff == {key: result[key] for key in diff}
    assert "earlier runs" in run("compare", OLD, NEW, "--keep", "my runs", status=USAGE).stderr


def test_pairs_have_a_random_balanced_order_and_random_padding(folder):
    assert compare(OLD, NEW, "--runs", 60, "--warmup", 2)["pairs"] == 60
    runs = log(folder)[4:]
    pairs = [(first[0], second[0]) for first, second in zip(runs[::2], runs[1::2], strict=True)]
    assert pairs.count(("old", "new")) == pairs.count(("new", "old")) == 30
    assert len(set(pairs[::2])) == 2
    assert len({padding for _, padding, _ in runs}) > 60


def test_time_decides_the_number_of_pairs_but_for_the_first_three():
    assert compare(OLD, NEW, "--max-time", "1ms")["pairs"] == 3
    assert compare(OLD, NEW, "--max-time", "1h", "--runs", 5)["pairs"] == 5


def test_prepare_comes_before_each_run_or_each_pair_that_runs_at_once(folder):
    compare(OLD, NEW, "--runs", 2, "--prepare", "echo prepare >>log")
    assert [line[0] == "prepare" for line in log(folder)] == [True, False] * 6
    (folder / "log").unlink()
    compare(OLD, NEW, "--runs", 2, "--prepare", "echo prepare >>log", "--warmup=0", "--together")
    assert [line[0] == "prepare" for line in log(folder)] == [True, False, False] * 2


def test_together_runs_both_at_once_on_one_core(folder):
    os.mkfifo("pipe")  # opening it blocks until the other side does
    sides = f"{OLD}; : <pipe", f"{NEW}; : >pipe"
    result = compare(*sides, "--shell", "--together", "--warmup=0", "--runs=4")
    cores = [line[2] for line in log(folder)]
    assert cores[::2] == cores[1::2] and all(map(str.isdigit, cores))
    assert result["schedule"] == "one-core" and result["run"]["cpu"]["before"] > 0
    assert result["run"]["wall"] == dict.fromkeys(FIGURE_KEYS) | {"verdict": "same"}


def test_words_are_split_as_by_a_shell(folder):
    script = """GREETING='a b' sh -c 'echo "$GREETING|$1|$2" >words; echo "m 1" >"${3#=}"' sh"""
    compare(*[script + r""" "c  d" e\;f ={out}"""] * 2, "--runs=1", "--warmup=0")
    assert (folder / "words").read_text() == "a b|c  d|e;f\n"


def test_a_commands_variables_reach_it_alone_and_join_those_for_runtimes(folder):
    spy = """#include <stdio.h>
        extern char *program_invocation_name;
        __attribute__((constructor)) void spy(void) {
            FILE *log = fopen("log", "a");
            fprintf(log, "%s\\n", program_invocation_name);
            fclose(log);
        }"""
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-"], input=spy, text=True, check=True)
    show = """sh -c 'echo "$NODE_OPTIONS|$PYTHONPERFSUPPORT" >seen'"""
    sides = "LD_PRELOAD=./a.out true", f"NODE_OPTIONS=--jitless PYTHONPERFSUPPORT=0 {show}"
    compare(*sides, "--runs=1", "--warmup=0")
    assert log(folder) == [["true"]]
    assert re.fullmatch(r"--jitless --perf-basic-prof .*\|0\n", (folder / "seen").read_text())


def test_a_shell_gets_a_quoted_path_that_holds_in_any_folder():
    command = "cd / && echo 'main;f 7' | cat >{out}"
    assert compare(command, command, "--shell", "--runs=1", "--keep", "it's $x")["total"] == 7


def test_the_name_of_nodes_profile_is_appended_to_the_folder():
    """Node does that even to an absolute name."""
    command = """sh -c 'echo "main 3" >"$PWD/${0#*=}"' --cpu-prof-name={out}"""
    assert compare(command, command, "--runs=1")["total"] == 3


def test_formats_gates_and_pictures(folder):
    words = ["compare", OLD, NEW, "--runs=3"]
    done = run(*words, "--fail-above=2", status=GATE_FAILED)
    parts = ["Result: slower", "wall time", "CPU time", "peak memory", "Gate failed", "parse"]
    places = [done.stdout.index(part) for part in [*parts, "The smallest change"]]
    assert places == sorted(places) and "noise\n" not in done.stdout + done.stderr
    assert "| **slower** | `render` |" in run(*words, "--format=markdown").stdout
    table = run(*words, "--format=csv")
    assert table.stdout.startswith("name,") and table.stdout.count("\n") == 3
    assert "in peak memory" in table.stderr
    assert "in wall time" in run(*words, "-o", "change.svg").stderr
    assert "render" in (folder / "change.svg").read_text()
    assert changed(compare(*words[1:], "--hide=render")) == {"main": "slower"}


def test_an_undecided_result_suggests_together():
    words = ["compare", OLD, "./side new 5150 {out}", "--runs=2", "--fail-above=1"]
    text = run(*words).stdout
    assert "Gate undecided" in text and "--together" in text
    assert "--together" not in run(*words, "--together", "--undecided=fail", status=1).stdout


@pytest.mark.parametrize(
    "words, status, complaint",
    [
        (["true"], USAGE, "usage"),
        (["true", "a | b"], USAGE, "add --shell"),
        (["true", "a $(b)"], USAGE, "add --shell"),
        (["true", "a 'b"], USAGE, "check its quotes"),
        (["true", " "], USAGE, "names no program"),
        (["true", NEW], USAGE, "in both commands"),
        ([OLD, NEW, "--runs=0"], USAGE, "--runs"),
        ([OLD, NEW, "--max-time=soon"], USAGE, "--max-time"),
        (["true", "true", "--rate=0"], USAGE, "--rate"),
        (["true", "true", "--weight=bytes"], USAGE, "no weight 'bytes'"),
        ([OLD, NEW, "--weight=cpu"], USAGE, "no weight 'cpu'"),
        ([OLD, "./absent {out}"], COMMAND_FAILED, "cannot run './absent'"),
        ([OLD, "true {out}"], COMMAND_FAILED, "wrote no profile"),
        ([OLD, "sh -c 'echo why >&2; exit 7' {out}"], COMMAND_FAILED, "exited with 7\n    why"),
        ([OLD, "sh -c 'kill -9 $$' {out}", "--turns"], COMMAND_FAILED, "signal 9"),
        ([OLD, NEW, "--prepare=false"], COMMAND_FAILED, "'false' exited with 1"),
        ([OLD, "cp side {out}"], BAD_INPUT, "written by 'cp side {out}'"),
    ],
)
def test_refusals(words, status, complaint):
    done = run("compare", *words, status=status)
    assert complaint in done.stderr and done.stdout == ""


def start(*args, **how):
    words = [PROFQ, "compare", *args]
    return subprocess.Popen(words, stdout=subprocess.PIPE, env=environment(), **how)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_kills_the_run_and_ctrl_c_gives_the_answer_so_far(folder, number):
    hangs = "if [ $(wc -l <log) = 10 ]; then echo $$ >pid; exec sleep 100; fi"
    sides = f"{OLD}; {hangs}", f"{NEW}; {hangs}"
    with start(*sides, "--shell", "--runs=9", "--keep=runs", "--json") as child:
        wait_for(lambda: os.path.exists("pid") and os.path.getsize("pid"))
        child.send_signal(number)
        output = child.communicate(timeout=60)[0]
    assert not os.path.exists(f"/proc/{int((folder / 'pid').read_text())}")
    assert len(os.listdir("runs")) == 6
    if number == signal.SIGINT:
        result = json.loads(output)
        assert (child.returncode, result["pairs"], codes(result)[0]) == (0, 3, "interrupted")
    else:
        assert (child.returncode, output) == (-number, b"")


def test_a_pair_during_which_profq_was_stopped_is_done_again(folder):
    stops = "mkdir once && kill -STOP $PPID && (sleep 0.1; kill -CONT $PPID); true"
    assert compare(OLD, f"{NEW}; {stops}", "--shell", "--runs=2", "--warmup=0")["pairs"] == 2
    names = [line[0] for line in log(folder)]
    assert names[:2] == names[2:4] == names[:3:-1]


def test_a_command_that_stops_for_the_terminal_is_not_waited_for():
    with start(OLD, NEW, "--prepare=kill -TTIN $$", stderr=subprocess.PIPE) as child:
        try:
            errors = child.communicate(timeout=20)[1]
        finally:
            child.kill()
    assert child.returncode == COMMAND_FAILED and b"terminal" in errors


def test_a_closed_pipe_leaves_no_temporary_files():
    with start(OLD, NEW, "--runs=3") as child:
        child.stdout.close()
    assert child.returncode == -signal.SIGPIPE and os.listdir("tmp") == []


def test_a_terminal_gets_a_progress_line():
    controller, terminal = pty.openpty()
    with start(OLD, NEW, "--runs=2", "--warmup=0", stderr=terminal) as child:
        child.communicate(timeout=60)
    shown = os.read(controller, 10_000)
    os.close(controller)
    os.close(terminal)
    assert re.search(rb"profq: pair . of 2, \d+ s\r\033\[K(profq: warning|$)", shown)


@pytest.mark.parametrize("how", ["--warmup=0", "--together", "--turns"])
def test_sampled_runs_name_the_function(work, how):
    sides = f"{work} 3", f"{work} 40 1 8"
    result = compare(*sides, "--runs=5", how, "--fail-above=20", status=GATE_FAILED)
    assert changed(result)["render"] == "slower" and result["gate"]["cause"] == "render"
    assert result["weight"] == "cpu" and result["sampler"] in ("perf_event_open", "ptrace")
    assert result["run"]["cpu"]["verdict"] == "slower"
    if not SANITIZED:  # which makes the launcher larger than the program
        assert 6 << 20 < result["run"]["memory"]["delta"] < 10 << 20


def test_sides_that_share_a_core_are_not_said_to_wait(work):
    words = *[f"{work} 20; sleep 0.3"] * 2, "--shell", "--runs=1", "--warmup=0"
    assert {"mostly-waiting", "busy-machine"} & {*codes(compare(*words))}
    assert not {"mostly-waiting", "busy-machine"} & {*codes(compare(*words, "--together"))}


def test_turns_stop_each_side_and_leave_that_time_out_of_its_profile(work):
    began = time.monotonic_ns()
    compare(*[f"{work} 200"] * 2, "--turns", "--runs=1", "--warmup=0", "--keep=runs")
    elapsed = time.monotonic_ns() - began

    def in_work(side, weight):
        return run_json("top", f"runs/{side}-0001.json.gz", "--focus=render", weight)["total"]

    assert in_work("before", "--weight=wall") + in_work("after", "--weight=wall") < elapsed
    assert in_work("before", "--weight=wait") > 0 and in_work("after", "--weight=wait") > 0


def test_threads_get_short_turns(work):
    result = compare(f"{work} 1", f"{work} 40 6", "--runs=1", "--together")
    assert result["schedule"] == "short-turns"


def test_the_gate_judges_wall_time_that_no_cpu_time_explains():
    words = ["compare", "sleep 0.05", "sleep 0.6", "--runs=5", "--warmup=0", "--fail-above=20"]
    text = run(*words, status=GATE_FAILED).stdout
    assert "the wall time is slower" in text and "--weight wall" in text


def test_a_command_gets_the_cpus_that_profq_left_to_the_one_before(folder):
    cpus = len(os.sched_getaffinity(0))
    if cpus < 2:
        pytest.skip("there is only one CPU")
    # Each stays on one CPU, and for long enough that profq moves off it.
    line = f"nproc >>seen; taskset -pc {min(os.sched_getaffinity(0))} $$; sleep 0.05; sleep 0.05"
    run("compare", "--runs", 3, "--warmup", 0, "--shell", line, line)
    assert (folder / "seen").read_text().split() == [str(cpus)] * 6
