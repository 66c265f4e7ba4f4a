"""`profq record`, as an ordinary user, with each sampler."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import (
    BAD_INPUT,
    NO_RESOURCE,
    PROFQ,
    ROOT,
    USAGE,
    codes,
    environment,
    run,
    stacks,
    top,
    warning,
    weights,
)
from pytest import approx
from tools import need

COMMAND_FAILED = 5
MS = 1e6
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


@contextmanager
def open_folder():
    """Unlike pytest's own, it can be reached by any user."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@pytest.fixture(scope="module")
def programs():
    with open_folder() as folder:
        shutil.copy(PROFQ, folder / "profq")
        for name in ("recorded", "deny"):
            source = ROOT / "tests" / "fixtures" / f"{name}.c"
            flags = ["-O2", "-g", "-D_GNU_SOURCE", "-fomit-frame-pointer", "-pthread"]
            subprocess.run(["cc", *flags, source, "-o", folder / name], check=True)
        yield folder


@dataclass
class Recorder:
    programs: Path
    folder: Path
    launcher: list

    @property
    def app(self):
        return self.programs / "recorded"

    @property
    def file(self):
        return self.folder / "profq.json.gz"

    @contextmanager
    def start(self, *words, env=None):
        """In a process group of its own, which ends with the block."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        how = {"cwd": self.folder, "env": environment(**(env or {})), "start_new_session": True}
        with subprocess.Popen(list(map(str, words)), text=True, **pipes, **how, **NOBODY) as child:
            try:
                yield child
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)

    def recording(self, *args, env=None):
        return self.start(*self.launcher, self.programs / "profq", "record", *args, env=env)

    def run(self, *args, status=0, stdin="", env=None):
        with self.recording(*args, env=env) as child:
            output, errors = child.communicate(stdin, timeout=120)
        assert child.returncode == status, errors
        return output, errors

    def json(self, *args, **how):
        return json.loads(self.run("--json", "--top", 0, *args, **how)[0])


def recorder_for(sampler, programs, folder):
    recorder = Recorder(programs, folder, [programs / "deny", "perf"] * (sampler == "ptrace"))
    with recorder.recording("--json", "-o", "trial", "true") as trial:
        output, errors = trial.communicate()
    if "denied" in errors or json.loads(output)["sampler"] != sampler:
        assert "Invalid argument" not in output + errors  # which would be profq's own fault
        pytest.skip(f"this machine denies {sampler}")
    (folder / "trial").unlink()
    return recorder


@pytest.fixture
def folder():
    with open_folder() as path:
        yield path


@pytest.fixture(params=["perf_event_open", "ptrace"])
def each(request, programs, folder):
    return recorder_for(request.param, programs, folder)


@pytest.fixture
def perf(programs, folder):
    return recorder_for("perf_event_open", programs, folder)


def under(paths, *names):
    """The weight of the stacks that have these functions, one after the other."""
    return sum(weight for path, weight in paths.items() if f";{';'.join(names)};" in f";{path};")


@pytest.mark.elfutils
def test_code_without_frame_pointers_is_unwound_and_weighed(each):
    summary = each.json("--", each.app, "shares")
    assert (summary["output"], summary["exit_status"]) == ("profq.json.gz", 0)
    assert summary["sampler"] == ("ptrace" if each.launcher else "perf_event_open")
    assert ("ptrace-sampler" in codes(summary)) == bool(each.launcher)
    paths = stacks(each.file)
    assert sum(paths.values()) == summary["total"]
    assert under(paths, "main") >= 0.97 * summary["total"]
    assert under(paths, "main", "heavy", "burn") > under(paths, "main", "light", "burn") > 0
    cpu = stacks(each.file, "--weight", "cpu")
    assert under(cpu, "heavy") == approx(300 * MS, rel=0.25)
    assert under(cpu, "light") == approx(100 * MS, rel=0.4)


def test_the_rate_is_in_samples_for_each_second_of_cpu_time(perf):
    assert perf.json("--rate", 250, perf.app, "shares")["total"] == approx(100, rel=0.2)


@pytest.mark.elfutils
def test_threads_forks_and_execs_are_followed(each):
    shown, _ = each.run(each.app, "family")
    assert "profq.json.gz" in shown.split("Next")[1] and "PROFILE" not in shown
    paths = stacks(each.file)
    assert under(paths, "in_thread", "burn") and under(paths, "main", "family", "in_fork", "burn")
    assert under(paths, "main", "light", "burn")
    helper = stacks(each.file, "--thread", "helper")
    assert under(helper, "in_thread") and not under(helper, "main")
    assert len(top(each.file, "--by", "process")["groups"]) == 2


def test_a_thread_that_execs_is_counted_once(each):
    summary = each.json("--weight", "cpu", each.app, "exec-in-thread")
    assert summary["total"] == approx(400 * MS, rel=0.25)


def test_threads_that_end_before_a_sample_keep_their_cpu_time(perf):
    assert "[unsampled]" in warning(perf.json("--rate", 250, perf.app, "brief"), "brief-threads")
    assert 180 * MS < top(perf.file, "--weight", "cpu")["total"] < 400 * MS


@pytest.mark.elfutils
def test_waits_have_stacks_and_do_not_wake_the_thread(each):
    output, errors = each.run("--json", "--weight", "wait", "--mine", each.app, "naps")
    assert "slept 1\n" in errors or each.launcher  # a stop by ptrace counts as a sleep
    assert json.loads(output)["functions"][0]["name"] == "long_nap"
    assert "off-cpu" not in codes(json.loads(output))
    waits = stacks(each.file, "--weight", "wait")
    assert under(waits, "main", "naps", "long_nap") == approx(600 * MS, rel=0.2)
    assert under(waits, "main", "naps", "short_nap") == approx(200 * MS, rel=0.4)
    wall = stacks(each.file, "--weight", "wall")
    assert under(wall, "long_nap") == approx(under(waits, "long_nap"), rel=0.05)
    assert under(wall, "light") > 60 * MS
    assert under(stacks(each.file), "long_nap") <= 2


def test_each_brief_wait_is_counted(perf):
    perf.run(perf.app, "blinks")
    rows = top(perf.file, "--weight", "wait")["functions"]
    assert sum(row["count"] for row in rows if row["self"]) == approx(500, rel=0.1)


@pytest.mark.elfutils
def test_the_file_has_the_weights_and_times_of_the_recording(perf):
    for weight in ("samples", "cpu", "wait", "wall"):
        summary = perf.json("--weight", weight, perf.app, "naps")
        assert weights(top(perf.file, "--weight", weight)) == approx(weights(summary), rel=1e-3)
    early = stacks(perf.file, "--weight", "wall", "--time", "..300ms")
    assert under(early, "long_nap") and not under(early, "light")


@pytest.mark.elfutils
def test_a_selection_changes_the_summary_and_not_the_file(perf):
    summary = perf.json("--focus", "light", perf.app, "shares")
    assert "heavy" not in weights(summary, "total") and under(stacks(perf.file), "heavy")


def test_the_file_outlives_the_binary(each):
    copy = shutil.copy(each.app, each.folder / "copy")
    each.run("-o", "saved.json", copy, "light")
    os.unlink(copy)
    hottest = top(each.folder / "saved.json")["functions"][0]
    assert (hottest["name"], Path(hottest["file"]).name) == ("burn", "recorded.c")
    libraries = json.loads((each.folder / "saved.json").read_text())["libs"]
    assert [library["codeId"] for library in libraries if library["name"] == "copy"] > [""]


def test_time_in_the_kernel_is_counted_where_it_may_not_be_sampled(perf):
    summary = perf.json(perf.app, "kernel")
    if summary["total"] > 150:
        pytest.skip("this machine lets any user sample the kernel")
    assert "--weight cpu" in warning(summary, "kernel-unsampled")
    assert weights(top(perf.file, "--weight", "cpu"))["[kernel]"] == approx(300 * MS, rel=0.3)


@pytest.mark.skipif(not NOBODY, reason="needs root")
@pytest.mark.elfutils
def test_root_gets_kernel_frames_under_their_callers(perf):
    summary = json.loads(run("record", "--json", "-o", perf.file, perf.app, "kernel").stdout)
    libraries = weights(top(perf.file, "--by", "library", "--focus", "in_kernel"))
    assert max(libraries, key=libraries.get) == "[kernel.kallsyms]"
    assert summary["total"] > 150


@pytest.mark.elfutils
def test_stacks_that_are_too_deep_are_warned_of(perf):
    summary = perf.json(perf.app, "deep")
    assert "KiB" in warning(summary, "unwind-dump-too-small")
    assert summary["functions"][0]["name"] == "burn"


def test_lost_samples_are_counted(perf):
    summary = perf.json(perf.app, "outrun")
    assert summary["lost"] > 150 and str(summary["lost"]) in warning(summary, "lost-samples")


def test_the_program_keeps_its_streams_and_options(each):
    script = 'cat; echo "$1"; echo complaint >&2'
    output, errors = each.run("sh", "-c", script, "sh", "--json", stdin="typed\n")
    assert output.startswith("typed\n--json\nprofq.json.gz: ") and errors == "complaint\n"
    output, errors = each.run("--json", "sh", "-c", script, "sh", "word", stdin="typed\n")
    assert json.loads(output)["exit_status"] == 0 and errors == "typed\nword\ncomplaint\n"


def test_the_program_inherits_no_descriptor_or_blocked_signal(each):
    script = "grep SigBlk /proc/self/status; ls /proc/self/fd"
    with each.start("sh", "-c", script) as plain:
        assert each.run("--json", "sh", "-c", script)[1] == plain.communicate()[0]


def test_the_program_gets_its_signals(each):
    script = "trap 'echo caught' USR1; kill -USR1 $$; (sleep 0.3; kill -CONT $$) & kill -STOP $$"
    output, errors = each.run("--json", "--weight", "wait", "--thread", "sh", "sh", "-c", script)
    assert errors == "caught\n" and json.loads(output)["total"] > 500 * MS


@pytest.mark.elfutils
def test_a_failed_command_is_exit_5_with_its_profile(each):
    output, errors = each.run("--json", each.app, "light", 7, status=COMMAND_FAILED)
    assert json.loads(output)["exit_status"] == 7 and "exited with 7" in errors
    assert under(stacks(each.file), "light")
    output, errors = each.run("--json", "sh", "-c", "kill -KILL $$", status=COMMAND_FAILED)
    assert json.loads(output)["exit_status"] == 128 + signal.SIGKILL and "signal 9" in errors


def test_a_command_that_cannot_start_leaves_an_earlier_file(each):
    each.run("true")
    earlier = each.file.read_bytes()
    output, errors = each.run("./absent", status=COMMAND_FAILED)
    assert (output, errors) == ("", "profq: cannot run './absent': No such file or directory\n")
    assert list(each.folder.iterdir()) == [each.file] and each.file.read_bytes() == earlier


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
@pytest.mark.elfutils
def test_a_signal_ends_the_recording_and_the_program(each, send, number):
    with each.recording("--json", each.app, "serve") as child:
        child.stderr.readline()
        send(child.pid, number)
        summary = json.loads(child.communicate(timeout=60)[0])
    assert (child.returncode, summary["exit_status"]) == (0, 128 + number)
    assert under(stacks(each.file), "serve", "light")


def test_a_duration_ends_the_program(each):
    summary = each.json("--duration", "300ms", "--weight", "wall", "sleep", 60)
    assert summary["exit_status"] == 128 + signal.SIGTERM
    assert 100 * MS < summary["total"] < 400 * MS


def test_a_program_that_will_not_end_is_left_running(each):
    with each.recording("--json", each.app, "stubborn") as child:
        pid = int(child.stderr.readline())
        child.terminate()
        assert child.wait(timeout=60) == 0
        assert "\nState:\tR" in Path(f"/proc/{pid}/status").read_text()
        os.kill(pid, signal.SIGKILL)
        summary = json.loads(child.stdout.read())
    assert summary["exit_status"] is None and "still-running" in codes(summary)


@pytest.mark.elfutils
def test_attaching_sees_old_threads_and_children_and_leaves_them_running(each):
    with each.start(each.app, "serve") as server:
        server.stderr.readline()
        summary = each.json("--attach", server.pid, "--duration", "500ms")
        assert server.poll() is None and summary["exit_status"] is None
        assert "\nTracerPid:\t0" in Path(f"/proc/{server.pid}/status").read_text()
    assert under(stacks(each.file), "main", "serve", "burn") > 0.9 * summary["total"] > 0
    assert under(stacks(each.file, "--weight", "wait"), "sleeper") == approx(500 * MS, rel=0.3)
    if not each.launcher:  # tracing the shell may take a right that it has not given
        with each.start("sh", "-c", f"{each.app} serve; true") as shell:
            shell.stderr.readline()
            each.run("--attach", shell.pid, "--duration", "300ms")
        assert under(stacks(each.file), "main", "serve", "burn")


def test_an_attached_recording_ends_with_its_process(each):
    with each.start(each.app, "serve") as server:
        server.stderr.readline()
        with each.recording("--attach", server.pid) as child:
            assert "Ctrl-C" in child.stderr.readline()
            server.kill()
            assert child.wait(timeout=60) == 0 and each.file.exists()


def test_where_both_samplers_are_denied_the_fixes_are_named(programs, folder):
    recorder = Recorder(programs, folder, [programs / "deny", "both"])
    no_leak_check = {"ASAN_OPTIONS": "exitcode=99:detect_leaks=0"}  # it needs ptrace itself
    errors = recorder.run("touch", "ran", status=NO_RESOURCE, env=no_leak_check)[1]
    assert "--cap-add PERFMON" in errors and "ptrace: Operation not permitted" in errors
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    "args, status, message",
    [
        ([], USAGE, "usage: profq record"),
        (["--attach", 1 << 30, "touch", "ran"], USAGE, "usage: profq record"),
        (["--attach", 1 << 30], BAD_INPUT, "there is no process"),
        (["--rate", 0, "touch", "ran"], USAGE, "--rate"),
        (["--duration", "soon", "touch", "ran"], USAGE, "--duration"),
        (["--weight", "alloc", "touch", "ran"], USAGE, "samples, cpu, wait, wall"),
        (["--focus", "(", "touch", "ran"], USAGE, "--focus"),
        (["-o", "absent/out.json", "touch", "ran"], NO_RESOURCE, "cannot write"),
    ],
)
def test_a_slip_does_not_cost_a_run(tmp_path, args, status, message):
    assert message in run("record", *args, status=status, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_runtimes_are_asked_for_names_unless_the_user_has_chosen(perf):
    show = ["sh", "-c", 'echo "$PYTHONPERFSUPPORT|$NODE_OPTIONS"']
    errors = perf.run("--json", *show, env={"NODE_OPTIONS": "--no-warnings"})[1]
    assert errors.startswith("1|--no-warnings --perf-basic-prof")
    chosen = {"PYTHONPERFSUPPORT": "0", "NODE_OPTIONS": "--perf-prof"}
    assert perf.run("--json", *show, env=chosen)[1] == "0|--perf-prof\n"
    assert perf.run("--json", "--native-only", *show, env={"NODE_OPTIONS": ""})[1] == "|\n"


def test_node_shows_its_functions_and_leaves_no_files(each):
    need("nodejs")
    script = """function spin() { let x = 0; for (let i = 0; i < 2e8; i++) x ^= i * 3; return x; }
                function outer() { return spin() + 1; } outer(); console.error(process.pid)"""
    pid = int(each.run("--json", "node", "-e", script)[1])
    paths = stacks(each.file)
    hottest = max(paths, key=paths.get)
    assert "main" in hottest and "spin" in hottest.partition("outer")[2]
    assert list(each.folder.iterdir()) == [each.file] and not Path(f"/tmp/perf-{pid}.map").exists()


def test_a_closed_pipe_leaves_no_files_of_node(perf):
    need("nodejs")
    with perf.recording("node", "-e", "console.error(process.pid)") as child:
        child.stdout.close()
        pid = int(child.stderr.readline())
        assert child.wait(timeout=60) == -signal.SIGPIPE
    assert list(perf.folder.iterdir()) == [perf.file] and not Path(f"/tmp/perf-{pid}.map").exists()


# Does as Python 3.12 does: it calls each function through a copy of this code, and writes a map.
TRAMPOLINES = r"""
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
typedef void trampoline(int, int, int, void (*)(int));
char *code;
volatile unsigned sink;
__attribute__((noinline)) void evaluate(int depth) {
    if (depth < 2)
        ((trampoline *)(code + 16 * depth))(depth + 1, 0, 0, evaluate);
    for (unsigned i = 0; depth == 2 && i < 100000000; i++)
        sink += i;
    sink++;
}
int main(void) {
    char path[64];
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 2; i++) {
        memcpy(code + 16 * i, "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3", 11);
        fprintf(map, "%lx b py::%s:app.py\n", (long)code + 16 * i, i ? "inner" : "outer");
    }
    evaluate(0);
    fprintf(stderr, "%s", path);
    return 0;
}
"""


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="holds x86 code")
@pytest.mark.elfutils
def test_stacks_pass_through_the_trampolines_of_python(each):
    python = each.folder / "python3.12"
    subprocess.run(["cc", "-O1", "-xc", "-", "-o", python], input=TRAMPOLINES.encode(), check=True)
    map_path = each.run("--json", python)[1]
    frames = Counter(stacks(each.file)).most_common(1)[0][0].split(";")
    names = frames[frames.index("main") + 1 :]
    assert names[::2] == ["evaluate"] * 3 and "outer" in names[1] and "inner" in names[3]
    assert not Path(map_path).exists()


# Go keeps frame pointers, and nothing says that its stacks end at this function.
GOROUTINE = r"""
__attribute__((section(".go.buildinfo"), used)) const char build_info[] = "Go";
volatile unsigned sink;
__attribute__((noinline)) void work(void) {
    for (unsigned i = 0; i < 100000000; i++)
        sink += i;
}
void start(void) __asm__("runtime.goexit.abi0");
__attribute__((noinline)) void start(void) {
    work();
    sink++;
}
int main(void) {
    start();
    return 0;
}
"""


@pytest.mark.elfutils
def test_a_stack_of_go_ends_where_its_goroutine_starts(perf):
    program = perf.folder / "app"
    subprocess.run(["cc", "-O1", "-xc", "-", "-o", program], input=GOROUTINE.encode(), check=True)
    assert not [code for code in codes(perf.json(program)) if "unwind" in code or "stacks" in code]
    assert Counter(stacks(perf.file)).most_common(1)[0][0] == "runtime.goexit.abi0;work"


def test_profq_keeps_off_the_cpu_of_the_program_and_leaves_it_its_choice(perf):
    cpus = os.sched_getaffinity(0)
    if len(cpus) < 2:
        pytest.skip("there is only one CPU")
    taken, deadline = min(cpus), time.monotonic() + 60
    with perf.recording("--", "sh", "-c", "echo $$; read go; while :; do :; done") as profq:
        program = int(profq.stdout.readline())
        assert os.sched_getaffinity(program) == cpus
        os.sched_setaffinity(program, {taken})
        print("go", file=profq.stdin, flush=True)
        while os.sched_getaffinity(profq.pid) != cpus - {taken}:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        os.kill(program, signal.SIGKILL)
